"""What fixed a failure: what was said, edited and run between it and the command's next success."""

from __future__ import annotations

import re
from dataclasses import dataclass

from afterword.english.conclusions import claims_a_fix, kinds_of, passes_over, says_nothing, tells_of_a_fix
from afterword.projects import is_inside
from afterword.records import ToolCall, Turn
from afterword.store import archive
from afterword.store.attempts import Failure
from afterword.store.database import Database
from afterword.text.breakage import check_in
from afterword.text.diagnostics import Diagnostic, diagnostics
from afterword.text.prose import joined, prose
from afterword.text.shell import command_shape, is_shell, only_looks, without_noise
from afterword.text.sizes import one_line
from afterword.text.terms import overlap, terms

# A success later than this many turns and calls after the failure is probably about something else.
REACH = 30
# With its value, or a variable that is set for the command.
_OPTION = re.compile(r"(?<!\S)(?:(--?[a-z][\w-]*|[A-Z_]{3,}(?==))(?:=\S+| [a-z]+(?!\S))?)(?!\S)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    failed: ToolCall
    turn: Turn | None  # the agent's explanation, or else the turn before the failure
    explanation: str
    edited: tuple[str, ...]
    ran: tuple[str, ...]  # other commands
    instead: str  # the command that was tried in its place

    @property
    def options(self) -> str:
        return _other_options(without_noise(self.failed.summary), self.instead)

    @property
    def steps(self) -> str:
        steps = [f"edited {', '.join(self.edited[:3])}"] if self.edited else []
        ran = self.ran or ([self.instead] if self.instead and not steps else [])
        steps += [f"ran `{one_line(command, 140)}`" for command in ran]
        return "; ".join(steps)


def _other_options(failed: str, worked: str) -> str:
    """How the command that worked differs, if in a few options. Its other arguments are those of the task at hand."""
    before, after = (re.split("[|;&]", command)[0] for command in (failed, worked))
    added, dropped = (
        [found[0] for found in _OPTION.finditer(own) if found[1] not in other]
        for own, other in ((after, before), (before, after))
    )
    if _OPTION.sub("", before).split()[:2] != _OPTION.sub("", after).split()[:2] or not 0 < len(added + dropped) <= 3:
        return ""
    if not added:
        return f"without `{' '.join(one.split()[0] for one in dropped)}`"
    return f"with `{' '.join(added)}`" + (f" in place of `{' '.join(dropped)}`" if dropped else "")


def what_fixed(db: Database, failure: Failure, error: Diagnostic) -> Fix | None:
    entries = archive.timeline(db, failure.conversation, failure.position, REACH)
    failed, later = entries[0][1] if entries else None, [entry for _, entry in entries[1:]]
    if not isinstance(failed, ToolCall) or not is_shell(failed.name):
        return None
    worked = next((at for at, call in enumerate(later) if _gets_past(failed, call, error)), None)
    # With no retry, the agent's word that it is fixed, before the person speaks again, is the next best thing.
    answered = next(
        (at for at, entry in enumerate(later) if isinstance(entry, Turn) and entry.role == "user"), len(later)
    )
    replies = [turn for turn in later[: answered if worked is None else worked + 2] if isinstance(turn, Turn)]
    replies = [turn for turn in replies if turn.role == "assistant"]
    if worked is None and not any(claims_a_fix(one.text) for one in replies):
        return None
    between = [
        call
        for call in later[: answered if worked is None else worked]
        if isinstance(call, ToolCall) and not call.failed
    ]
    edited = tuple(
        dict.fromkeys(call.file for call in between if call.changes_file and call.file and is_inside(call.file))
    )
    cures = (call.summary for call in between if is_shell(call.name) and _may_cure(call.summary))
    ran = [*{command_shape(command)[:40]: command for command in cures}.values()][-2:]
    retry = later[worked] if worked is not None else None
    varied = [retry.summary] if isinstance(retry, ToolCall) else []
    varied = [command for command in varied if command_shape(command) != command_shape(failed.summary)]
    if not (edited or ran or varied):
        return None
    changed = [_other_options(failed.summary, command) for command in varied]
    turn, explanation = _explanation(replies, error, [] if edited else [*ran, *changed])
    # Many steps and no word of why: most were other work.
    if not explanation and not error.rule and (worked is None or len(edited) > 3):
        return None
    return Fix(
        failed=failed,
        turn=turn or archive.turn_before(db, failure.conversation, failure.position),
        explanation=explanation,
        edited=edited,
        ran=tuple(map(without_noise, [command for command in ran if _is_named(command, explanation)][:1] or ran)),
        instead=without_noise(varied[0]) if varied else "",
    )


def _is_named(command: str, explanation: str) -> bool:
    return len(set(terms(without_noise(command)[:60])) & set(terms(explanation))) >= 2


def _may_cure(command: str) -> bool:
    """A check only finds out, though a build may be what was missing."""
    return not only_looks(command) and not re.search(
        r"\b(?:test|lint|typecheck|check|vet|commit)\b", check_in(command) or ""
    )


def _gets_past(failed: ToolCall, call: Turn | ToolCall, error: Diagnostic) -> bool:
    """The same command, or a variation of it, no longer meets that error."""
    if not isinstance(call, ToolCall) or not is_shell(call.name) or call.failed is None:
        return False
    before, after = (command_shape(one.summary).split() for one in (failed, call))
    if call.failed:
        # A linter that goes on to other findings is past this one.
        others = diagnostics(call.output)
        return bool(
            error.rule and before == after and others and all(one.rule not in ("", error.rule) for one in others)
        )
    # Of `bun run test`, `bun run test:env` is a variation, and `bun run lint` is none.
    named = 3 if before[1:2] == ["run"] else 2
    same_program = [word.partition(":")[0] for word in before[:named]] == [
        word.partition(":")[0] for word in after[:named]
    ]
    is_alike = set(before) <= set(after) or overlap(set(before), set(after)) >= (0.35 if same_program else 0.6)
    return is_alike and (same_program or not only_looks(call.summary))


def _may_explain(sentence: str) -> bool:
    return not (sentence.endswith(("?", "[…]")) or passes_over(sentence) or says_nothing(sentence))


def _explanation(replies: list[Turn], error: Diagnostic, ran: list[str]) -> tuple[Turn | None, str]:
    """The sentence that says most of this error or its cure, with the next if that explains too."""
    wanted = set(terms(" ".join([error.text, *(command[:40] for command in ran)])))
    choices: list[tuple[float, Turn | None, str]] = [(-9, None, "")]
    for order, turn in enumerate(replies):
        leads = {one.lead for one in prose(turn.text)}  # which mean nothing without their lists
        said = [one for one in prose(turn.text)[:40] if _may_explain(one.text) and one.text.rstrip(":") not in leads]
        explains = [bool(kinds_of(one.text)) + tells_of_a_fix(one.text) for one in said]
        for at, sentence in enumerate(said):
            named = len(wanted.intersection(terms(sentence.text))) + 2 * bool(
                error.rule and error.rule in sentence.text
            )
            if explains[at] and named >= (2 if error.rule or order else 1):
                goes_on = at + 1 < len(said) and explains[at + 1] and said[at + 1].block == sentence.block
                text = re.sub(":$", ".", joined(said[at : at + 1 + goes_on]))
                choices.append((min(named, 4) + 1.5 * explains[at] - order / 2 - len(text) / 200, turn, text))
    _, turn_of, text = max(choices, key=lambda choice: choice[0])
    return turn_of, one_line(text, 240)
