"""Guards for lessons that keep being broken, and the past calls that a guard would have stopped."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from afterword.english.orders import orders
from afterword.errors import BadInput
from afterword.guards.match import Matcher, progress
from afterword.home import Home
from afterword.hosts.reader import SHELL
from afterword.ingest.work import since_last_edit
from afterword.items import Guard, encode
from afterword.memory.visibility import visible_to
from afterword.records import Memory, ToolCall
from afterword.store import calls, items, memories
from afterword.text.sizes import one_line

_LESSONS = ("constraint", "preference", "procedure", "pitfall", "correction", "decision", "fact", "note")
# Weeks of steady work, which keeps a listing within a second.
_RECENT_CALLS = 20_000
_SHOWN = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class StoppedCall:
    text: str  # the command, or the file that was edited
    conversation: str
    time: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ProposedGuard(Guard):
    times: int  # how many past calls it would have stopped
    would_have_stopped: tuple[StoppedCall, ...]  # the latest of them, newest first


def proposed(home: Home, project: str) -> list[ProposedGuard]:
    """Those that someone has proposed, and then those for lessons, of which the most broken come first."""
    kept = items.of_kind(home.db, Guard, project)
    waiting = [guard for guard in kept if guard.state == "proposed"]
    lessons = dict(_for_lessons(home, project, kept))
    stopped = _stopped(home, project, [*waiting, *lessons])
    broken = [guard for guard, lesson in lessons.items() if _keeps_being_broken(lesson, stopped[guard.id])]
    return [
        ProposedGuard(
            **asdict(guard),
            times=len(stopped[guard.id]),
            would_have_stopped=tuple(stopped[guard.id][:_SHOWN]),
        )
        for guard in (*waiting, *sorted(broken, key=lambda guard: -len(stopped[guard.id])))
    ]


def _keeps_being_broken(lesson: Memory, stopped: Sequence[StoppedCall]) -> bool:
    """Twice since it was learned, or in two conversations. Several tries in the one that taught it are one mistake."""
    since = [call for call in stopped if call.time and call.time > lesson.observed]
    return len(since) >= 2 or len({call.conversation for call in stopped}) >= 2


def _for_lessons(home: Home, project: str, kept: Sequence[Guard]) -> Iterator[tuple[Guard, Memory]]:
    """None that the user has already, or has declined, whichever lesson it came from."""
    taken = {(form, guard.after) for guard in kept for form in (*guard.commands, *guard.paths)}
    for lesson in memories.listed(home.db, memories.Scope(project=project, kinds=_LESSONS)):
        if not visible_to(lesson, "agent"):  # a guard's reason is told to the agent
            continue
        for order in orders(lesson.text):
            if (order.subject, order.after) in taken:
                continue
            guard = Guard(
                id=hashlib.sha256(f"guard {lesson.id} {order.subject} {order.after}".encode()).hexdigest()[:24],
                say=one_line(order.sentence, 400),
                after=order.after,
                ask=order.has_exceptions,
                proposed_by="lesson",
                memory=lesson.id,
                project=lesson.project,
            )
            forms = (order.subject,)
            guard = replace(guard, paths=forms) if order.is_edit else replace(guard, commands=forms)
            try:
                encode(guard)
            except BadInput:
                continue
            taken.add((order.subject, order.after))
            yield guard, lesson


def _stopped(home: Home, project: str, guards: Sequence[Guard]) -> dict[str, list[StoppedCall]]:
    found: dict[str, list[StoppedCall]] = defaultdict(list)
    matcher = Matcher(guards)
    for conversation, made in calls.recent(home.db, project, _RECENT_CALLS) if guards else ():
        for at, call in enumerate(made):
            file = call.file or ""
            matches = matcher.command(call.summary) if call.name == SHELL else matcher.edit(file, file)
            for guard, words in {match.guard: match.words for match in matches}.items():
                if not guard.after or _was_too_early(guard.after, made[:at]):
                    # In a long line, the command that matters would be out of sight.
                    text = one_line((call.summary if len(call.summary) <= 100 else " ".join(words)) or file, 200)
                    found[guard.id].append(StoppedCall(text=text, conversation=conversation, time=call.time))
    for stopped in found.values():
        stopped.sort(key=lambda call: call.time.timestamp() if call.time else 0, reverse=True)
    return found


def _was_too_early(after: str, earlier: Sequence[ToolCall]) -> bool:
    """Only where the archive shows it. It lacks the output of a piped run, and earlier work may be elsewhere."""
    return since_last_edit(earlier)[0] is not None and progress(after, earlier) in (None, "failed")
