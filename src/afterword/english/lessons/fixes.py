"""An error with the fix that worked: a command that had to change, or a cause that was found and then acted on.

Each stretch, from one turn of the user's to the next, gives at most one cause.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from afterword.english.lessons import causes, commands, grammar, limits, prose, references
from afterword.english.lessons.causes import Cause
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import (
    BRIEF,
    LONGEST_LESSON,
    Lesson,
    Timeline,
    calls_in,
    is_brisk,
    is_edit,
    opening_of,
    said_by,
)
from afterword.records import ToolCall, Turn
from afterword.text.sizes import one_line
from afterword.text.terms import terms

_CONDITION = pattern(
    words("""unless, by default, silently, only (?:when|if|after|\\w+s), (?:has|have) to be, must be, requires, cannot, can't,
        can only, caps, limits, always, never, every, each""")
)
_REFUTED = pattern(
    words("""i was wrong, (?:that|this|it)(?: wasn't| isn't| was not|'s not) (?:it|the), red herring, rules? (?:that|it) out,
        (?:didn't|did not|doesn't) (?:help|fix|work), same (?:error|problem|failure), no (?:change|difference|luck),
        still (?:fail|broken|happen|crash|see|get|the same|not|red|hang|slow)\\w*""")
)
_NEW_WORK = pattern("^" + words("add, create, write, implement, make, remove, rename"), r"\bcan we\b")
_REVIEW = pattern(words("lint\\w*, eslint, comments?, review\\w*, feedback, severity"))
# In entries. A longer stretch is about many things, and a cause in it must be announced to be believed.
_SHORT_STRETCH, _LONGEST_STRETCH = 14, 60


def lessons(timeline: Timeline) -> Iterator[Lesson]:
    starts = [at for at, entry in enumerate(timeline) if at == 0 or said_by(entry, "user")]
    for start, stop in pairwise([*starts, len(timeline)]):
        repairs = list(commands.repairs(timeline, start, stop))
        found = [cause for at in range(start, stop) if (cause := causes.cause_at(timeline, at))]
        for repair in repairs:
            near = [cause for cause in found if repair.failed_at < cause.at <= repair.fixed_at + 1]
            yield from filter(None, [_of_repair(timeline, repair, near[-1] if near else None)])
        if not repairs:
            lesson = _of_old_trouble(timeline, start, stop, found) or _of_condition(timeline, start, stop, found)
            yield from filter(None, [lesson or limits.limit_in(timeline[start:stop])])


def _of_repair(timeline: Timeline, repair: commands.Repair, cause: Cause | None) -> Lesson | None:
    # A tool call has no turn of its own, so the nearest words stand for it.
    turn = next((entry for entry in reversed(timeline[: repair.fixed_at]) if isinstance(entry, Turn)), None)
    error = f' with "{repair.error}"' if repair.error else ""
    text = f"`{repair.command}` failed{error}. {repair.remedy}"
    if turn is None or len(text) > LONGEST_LESSON:
        return None
    if cause and len(text + cause.text) < LONGEST_LESSON:
        text += f" {cause.text}"
    cues = tuple(filter(None, (repair.command, repair.error)))
    return Lesson(
        kind="pitfall", text=text, turn=turn, quote=opening_of(turn), label=repair.command, confidence=0.7, cues=cues
    )


def _of_old_trouble(timeline: Timeline, start: int, stop: int, found: list[Cause]) -> Lesson | None:
    """The cause of trouble that was there before the agent changed anything. What it broke itself teaches little."""
    edits = [at for at in range(start, stop) if is_edit(timeline[at])]
    looked = next((at for at in range(start, stop) if isinstance(timeline[at], ToolCall)), stop)
    failures = list(filter(commands.is_real_failure, calls_in(timeline[start : min(edits, default=stop)])))
    reported = _report_in(timeline[start])
    informed = [cause for cause in found if cause.at > looked or (looked < stop and is_brisk(timeline[:stop]))]
    fitting = [cause for cause in informed if cause.announced and stop - start <= _LONGEST_STRETCH]
    if not fitting and stop - start <= _SHORT_STRETCH and (remedies := edits or _runs(timeline, start, stop)):
        fitting = [cause for cause in informed if cause.at < remedies[-1]] or informed
    if not fitting or not (reported or failures) or _changed(timeline[:start]) & _changed(timeline[start:stop]):
        return None
    cause = fitting[-1]
    later = (entry.text[:300] for entry in timeline[cause.at + 1 : stop + 1] if isinstance(entry, Turn))
    if any(map(_REFUTED.search, later)) or any(call.failed for call in calls_in(timeline[cause.at : stop])[-1:]):
        return None
    return _of_cause(cause, reported or commands.error_line(failures[0].output), _changed(timeline[cause.at : stop]))


def _runs(timeline: Timeline, start: int, stop: int) -> list[int]:
    """Where a command did some work, as opposed to looking."""
    return [at for at in range(start, stop) if commands.did_work(timeline[at])]


def _report_in(entry: Turn | ToolCall) -> str | None:
    """The user's words for the trouble. Whoever describes something, and asks for nothing, is reporting it."""
    message, request = said_by(entry, "user"), references.request_behind([entry])
    if not request or len(message.partition("\n")[0]) > 250 or _REVIEW.search(message[:400]):
        return None
    describes = grammar.is_general(request) and not (grammar.is_unsettled(request) or grammar.ORDER.match(request))
    return request if (describes or grammar.TROUBLE.search(request)) and not _NEW_WORK.search(request) else None


def _of_condition(timeline: Timeline, start: int, stop: int, found: list[Cause]) -> Lesson | None:
    """A condition that the agent's own change ran into, once the failing command has passed."""
    for cause in reversed(found):
        failure = next(filter(commands.is_real_failure, reversed(calls_in(timeline[start : cause.at]))), None)
        if failure and len(cause.turn.text) <= BRIEF and _CONDITION.search(prose.masked(cause.text)):
            runs = [call for call in calls_in(timeline[start:stop]) if call.summary == failure.summary]
            if runs[-1].failed is False and not _REVIEW.search(failure.summary):
                return _of_cause(cause, commands.error_line(failure.output), set())
    return None


def _of_cause(cause: Cause, symptom: str, changed: set[str]) -> Lesson | None:
    text = cause.text + (f" (Symptom: {one_line(symptom, 110)})" if symptom else "")
    if len(text) > LONGEST_LESSON or not prose.is_specific(cause.text) or len(set(terms(cause.text))) < 5:
        return None
    files = tuple(file for file in changed if len(changed) == 1 and not file.startswith("/"))
    if files and len(text + files[0]) < LONGEST_LESSON - 12:
        text += f" Fixed in {files[0]}."
    cues = (symptom,) if symptom else ()
    return Lesson(kind="pitfall", text=text, turn=cause.turn, quote=opening_of(cause.turn), cues=cues, files=files)


def _changed(stretch: Timeline) -> set[str]:
    return {call.file for call in calls_in(stretch) if call.changes_file and call.file}
