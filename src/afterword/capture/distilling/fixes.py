"""An error with the fix that worked: a command that had to change, or a cause that was found and then acted on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from afterword.capture.distilling import commands, grammar, prose, references
from afterword.capture.distilling.grammar import pattern
from afterword.capture.distilling.lessons import LONGEST_LESSON, Lesson, Timeline, said_by
from afterword.capture.distilling.signs import is_general
from afterword.records import ToolCall, Turn
from afterword.text.sizes import one_line
from afterword.text.terms import terms

_FOUND = pattern(r"""^(?:(?:ah|aha|ok|okay|so|right|yes|got it|i see)\W+)*(?:
    (?:i(?:'ve)? )?found (?:it|the (?:root |real )?(?:cause|culprit|problem|issue|bug|reason))|that(?:'s| was) (?:it|the (?:cause|culprit|problem))|there it is|confirmed|(?:fixed|got it)(?=[.:!])
    |(?:here|this)(?:'s| is) (?:what(?:'s| is)? (?:happen\w+|going on)|why|the (?:root )?(?:cause|problem|catch))|that explains it|mystery solved
    |(?:the )?(?:root |real |actual |underlying )?(?:cause|culprit|reason|problem|issue|bug|catch|gotcha|trap)(?: here)?(?: (?:is|was)(?: that)?|(?=:))
    |(?:it )?turn(?:s|ed) out(?: that)?|(?:this|that|it) (?:happens|fails) because)(?:\s*[:.!,—–-]+\s*|\s+|$)""")
_CAUSAL = pattern(r"""\b(?:because|so(?! i\b| let| we)|even though|although|unless|which (?:is why|means|makes|causes|breaks|leaves)|that's why|causes?|caused by
    |silently|by default|instead of|rather than|only (?:when|if|after|\w+s)|whereas|while|but|when|without|has to|must)\b""")
_OWN_DOING = pattern(r"""\b(?:i|i'm|i've|i'll|me|my|let's|you|your|typo|misspel\w+|unused|missing (?:import|comma|bracket|brace|paren\w*|semicolon)|syntax error|lint\w*
    |now|buggy|our changes|lines? \d+|blip|hiccup|transient|unrelated|pre-existing|the test (?:expects|is|was)|assertion)\b|\.\w+:\d+|:$|\?""")
_CONDITION = pattern(
    r"\b(?:unless|by default|silently|only (?:when|if|after|\w+s)|(?:has|have) to be|must be|requires|cannot|can't|can only|caps|limits|always|never|every|each)\b"
)
_LIMIT = re.compile(
    r"(?!(?i:the|this|that|these|those|it|they|we|our|an?|if|when|since|but|and|so|also|current|old|new|which|both|test\w*|code|does|do)\b)"
    r"[A-Za-z][\w./'-]*(?: [\w./'`()-]+){0,2} (?:(?:doesn't|does not|don't|do not) (?:support|respect|honou?r|provide|expand|preserve|accept|allow)"
    r"|only (?:supports|accepts|allows)|silently \w+s|has a (?:known )?(?:bug|limit))\b"
)
_WRONG_AFTER_ALL = pattern(r"""\b(?:i was wrong|(?:that|this|it) (?:wasn't|isn't|was not) (?:it|the)|(?:didn't|did not|doesn't) (?:help|fix|work)|red herring|rules? (?:that|it) out
    |still (?:fail|broken|happen|crash|see|get|the same|not|red|hang|slow)|same (?:error|problem|failure)|no (?:change|difference|luck))""")
_FLEETING = re.compile(
    r"\.\w+:\d+|/(?:Users|home)/|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b"
)  # line numbers, homes and hashes
_OWN_CHECK = pattern(r"\b(?:lint\w*|comments?|review\w*|feedback)\b")
_LONGEST_STRETCH = 60  # entries between a report and its fix


@dataclass(frozen=True, slots=True)
class _Cause:
    at: int
    turn: Turn
    text: str
    announced: bool


def lessons(timeline: Timeline) -> Iterator[Lesson]:
    starts = [at for at, entry in enumerate(timeline) if at == 0 or said_by(entry, "user")]
    for start, stop in pairwise([*starts, len(timeline)]):
        repairs = list(commands.repairs(timeline, start, stop))
        causes = [cause for at in range(start, stop) if (cause := _cause_at(timeline, at))]
        for repair in repairs:
            near = [cause for cause in causes if repair.failed_at < cause.at <= repair.fixed_at + 1]
            if lesson := _of_repair(timeline, repair, near[-1] if near else None):
                yield lesson
        if not repairs and (
            lesson := _of_cause(timeline, start, stop, causes)
            or _of_requirement(timeline, start, stop, causes)
            or _of_limit(timeline[start:stop])
        ):
            yield lesson


def _cause_at(timeline: Timeline, at: int) -> _Cause | None:
    turn = timeline[at]
    if not isinstance(turn, Turn) or turn.role != "assistant" or len(turn.text) > 2000:
        return None
    sentences = prose.narration(turn.text)
    for number, sentence in enumerate(sentences):
        lead = _FOUND.match(sentence)
        rest = [part for part in (sentence[lead.end() if lead else 0 :], *sentences[number + 1 : number + 3]) if part]
        if lead and rest:
            rest[0] = _FOUND.sub("", rest[0]) or rest[0]
        told = list(takewhile(_is_finding, rest[:2]))
        if not told or references.points_outside(told[0]) or len(told[0].split()) < 6:
            continue
        acts = at + 1 < len(timeline) and getattr(timeline[at + 1], "changes_file", False)
        if lead or (len(turn.text) < 400 and number < 2 and (acts or _CAUSAL.search(prose.masked(told[0])))):
            return _Cause(at, turn, " ".join(map(prose.finished, told)), bool(lead))
    return None


def _is_finding(sentence: str) -> bool:
    text = prose.masked(sentence)
    return not (
        grammar.GUESS.search(text)
        or _OWN_DOING.search(text)
        or _FLEETING.search(sentence)
        or re.match(r"(?:It's|[A-Z]\w+ing (?:it|that|now)|[A-Z]\w+ed|There|Actually|Currently)\b", text)
    )


def _is_report(request: str) -> bool:
    """It tells of trouble, or at least describes something instead of asking for something."""
    describes = not (grammar.ORDER.match(request) or grammar.QUESTION.search(request)) and is_general(request)
    return (describes or bool(grammar.TROUBLE.search(request))) and not _OWN_CHECK.search(request)


def _of_repair(timeline: Timeline, repair: commands.Repair, cause: _Cause | None) -> Lesson | None:
    # A tool call has no turn of its own, so the nearest words stand for it.
    earlier = (entry for entry in reversed(timeline[: repair.fixed_at]) if isinstance(entry, Turn))
    turn = next(earlier, None)
    if turn is None:
        return None
    error = f' with "{repair.error}"' if repair.error else ""
    text = f"`{repair.command}` failed{error}. {repair.remedy}"
    if cause and len(text) + len(cause.text) < LONGEST_LESSON:
        text += f" {cause.text}"
    if len(text) > LONGEST_LESSON:
        return None
    cues = tuple(filter(None, (repair.command, repair.error)))
    cited = cause.turn if cause else turn
    label = f"repair {turn.id} {repair.command}"
    return Lesson(kind="pitfall", text=text, turn=cited, quote=cited.text[:200], label=label, confidence=0.7, cues=cues)


def _of_cause(timeline: Timeline, start: int, stop: int, causes: list[_Cause]) -> Lesson | None:
    """The cause of trouble that was there before the agent changed anything. What it broke itself teaches nothing."""
    edits = [at for at in range(start, stop) if getattr(timeline[at], "changes_file", False)]
    looked = [at for at in range(start, stop) if isinstance(timeline[at], ToolCall)]
    request = said_by(timeline[start], "user")
    symptom = references.request_behind(timeline[start : start + 1])
    failures = [
        call
        for call in timeline[start : min(edits, default=stop)]
        if isinstance(call, ToolCall) and commands.is_real_failure(call)
    ]
    reported = len(request.partition("\n")[0]) < 250 and "Severity" not in request and symptom and _is_report(symptom)
    informed = [cause for cause in causes if looked and cause.at > looked[0]]
    acted_on = [cause for cause in informed if edits and cause.at < edits[-1]]
    announced = [cause for cause in informed if cause.announced]
    if not (reported or failures) or stop - start > _LONGEST_STRETCH or not (announced or (informed and edits)):
        return None
    cause = (announced or acted_on or informed)[-1]
    written_here = {getattr(entry, "file", None) for entry in timeline[:start] if getattr(entry, "changes_file", False)}
    if (not cause.announced and stop - start > 14) or any(
        getattr(timeline[at], "file", "") in written_here for at in edits
    ):
        return None
    following = timeline[cause.at + 1 : stop + 1]
    calls = [entry for entry in timeline[cause.at : stop] if isinstance(entry, ToolCall)]
    refuted = any(_WRONG_AFTER_ALL.search(getattr(entry, "text", "")[:300]) for entry in following)
    if refuted or (calls and calls[-1].failed) or not prose.is_specific(cause.text) or len(set(terms(cause.text))) < 5:
        return None
    symptom = symptom if reported else commands.error_line(failures[0].output)
    changed = list(dict.fromkeys(call.file for call in calls if call.changes_file and call.file))
    text = cause.text + (f" (Symptom: {one_line(symptom, 110)})" if symptom else "")
    if len(text) > LONGEST_LESSON:
        return None
    if len(changed) == 1 and len(text) + len(changed[0]) < LONGEST_LESSON - 12:
        text += f" Fixed in {changed[0]}."
    cues = (symptom,) if symptom else ()
    return Lesson(
        kind="pitfall",
        text=text,
        turn=cause.turn,
        quote=cause.turn.text[:300],
        label=f"cause {cause.turn.id}",
        cues=cues,
        files=tuple(changed) if len(changed) == 1 else (),
    )


def _of_requirement(timeline: Timeline, start: int, stop: int, causes: list[_Cause]) -> Lesson | None:
    """A condition that the agent's own change ran into, once the failing command has passed."""
    for cause in reversed(causes):
        earlier = (entry for entry in reversed(timeline[start : cause.at]) if isinstance(entry, ToolCall))
        failure = next(filter(commands.is_real_failure, earlier), None)
        if (
            failure is None
            or len(cause.turn.text) > 400
            or not _CONDITION.search(prose.masked(cause.text))
            or not prose.is_specific(cause.text)
        ):
            continue
        runs = [call for call in timeline[start:stop] if isinstance(call, ToolCall) and call.summary == failure.summary]
        error = commands.error_line(failure.output)
        text = cause.text + (f" (Symptom: {error})" if error else "")
        if runs[-1].failed is False and len(text) <= LONGEST_LESSON and not _OWN_CHECK.search(failure.summary):
            label, quote = f"cause {cause.turn.id}", cause.turn.text[:300]
            return Lesson(
                kind="pitfall", text=text, turn=cause.turn, quote=quote, label=label, cues=(error,) if error else ()
            )
    return None


def _of_limit(stretch: Timeline) -> Lesson | None:
    """What a named tool or library cannot do. The agent must have looked: from memory it may only be repeating us."""
    looked = next((at for at, entry in enumerate(stretch) if isinstance(entry, ToolCall)), len(stretch))
    for turn in stretch[looked:]:
        for sentence in prose.narration(said_by(turn, "assistant")):
            claim = re.sub(r"^(?:Unfortunately|However|Note)[,:] ", "", _FOUND.sub("", sentence))
            if isinstance(turn, Turn) and _LIMIT.match(claim) and _is_finding(claim) and 7 <= len(claim.split()) <= 45:
                alone = not re.search(r"\b(?:this|these|those|that\W*$)", claim)
                if alone:
                    return Lesson(kind="pitfall", text=prose.finished(claim), turn=turn, quote=sentence, label="limit")
    return None
