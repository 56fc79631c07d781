"""Distilling finished conversations with the LLM. A conversation stays in the backlog until a call for it succeeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from afterword import llm, lookup
from afterword.english.lessons.timeline import Lesson
from afterword.home import Home
from afterword.learn import keep, request
from afterword.records import new_id
from afterword.store import archive, distilled, memories
from afterword.store.distilled import Backlog
from afterword.system import file_lock
from afterword.text.terms import terms
from afterword.times import to_ms

_SINCE = "llm_distils_since"
_MOST_KEYS = 30


@dataclass
class Outcome:
    conversations: int = 0
    memories: list[str] = field(default_factory=list)
    rejected: int = 0  # proposals that quoted no turn, or were too many or too long


def learn_with_llm(home: Home) -> bool:
    """For the worker: distil one finished conversation, and say whether more wait. Raises `LlmError`."""
    backlog = finished(home) if home.settings.learning.enabled else _switched_off(home)
    by_llm(home, backlog[:1], new_id())
    return len(backlog) > 1


def finished(home: Home, project: str | None = None, *, backfill: bool = False) -> list[Backlog]:
    """Without `backfill`, only conversations that were going on when the LLM was turned on, or began later."""
    if not llm.available(home) or not (backfill or home.settings.learning.with_llm):
        return _switched_off(home)
    db, until = home.db, to_ms(home.now() - timedelta(minutes=home.settings.learning.quiet_minutes))
    if db.meta(_SINCE) is None:
        with db.write():
            db.set_meta(_SINCE, until)
    return distilled.for_llm(db, None if backfill else db.meta(_SINCE), until, project)


def named(home: Home, given: str) -> list[Backlog]:
    """One conversation, finished or not."""
    mains = [
        found for found in archive.conversations_starting_with(home.db, lookup.prefix_of(given)) if not found.subagent
    ]
    number = lookup.only(mains, given, "conversation", "recall").number
    return [waiting for waiting in distilled.for_llm(home.db, None, None) if waiting.conversation == number]


def _switched_off(home: Home) -> list[Backlog]:
    """What is said in the meantime is not sent when it is switched on again."""
    if home.db.meta(_SINCE) is not None:
        with home.db.write():
            home.db.set_meta(_SINCE, None)
    return []


def by_llm(home: Home, backlog: Sequence[Backlog], run: str) -> Outcome:
    """A conversation that is answered badly does not hold up the rest. Its error is raised at the end."""
    outcome, failure = Outcome(), None
    if not backlog:
        return outcome
    wanted = {waiting.conversation for waiting in backlog}
    with file_lock(home.path / "llm.lock"):
        # Whoever held the lock may have paid for some of them already.
        for waiting in (
            waiting for waiting in distilled.for_llm(home.db, None, None) if waiting.conversation in wanted
        ):
            try:
                _distil(home, waiting, run, outcome)
            except llm.LlmUnavailable:
                raise
            except llm.LlmError as error:
                failure = error
                with home.db.write():
                    distilled.note_llm_failure(home.db, waiting.conversation)
    if failure:
        raise failure
    return outcome


def _distil(home: Home, waiting: Backlog, run: str, outcome: Outcome) -> None:
    db, source = home.db, f"model:{llm.engine(home, 'distil')}"
    project = archive.conversations_by_number(db, [waiting.conversation])[0].project
    for chunk in request.chunks(archive.timeline(db, waiting.conversation, waiting.done)):
        if request.is_worth_a_call(chunk):
            prompt = request.prompt(chunk, _claim_keys(home, project))
            reply = llm.ask(home, "distil", request.INSTRUCTIONS, prompt, request.Proposals)
            lessons = request.believed(reply, chunk)
            outcome.rejected += len(reply.memories) - len(lessons)
            for lesson in lessons:
                created = keep.keep(home, lesson, source, run, _rougher(home, lesson))
                outcome.memories += [created] if created else []
        with db.write():
            distilled.advance_llm(db, waiting.conversation, chunk[-1][0] + 1)
    with db.write():
        distilled.advance_llm(db, waiting.conversation, waiting.length)
    outcome.conversations += 1


def _claim_keys(home: Home, project: str) -> list[str]:
    recent = memories.listed(home.db, memories.Scope(project=project), 500)
    return list(dict.fromkeys(found.claim.key for found in recent if found.claim and found.privacy != "sensitive"))[
        :_MOST_KEYS
    ]


def _rougher(home: Home, lesson: Lesson) -> tuple[str, ...]:
    """What the rules made of the same words, which the LLM's wording replaces."""
    quoted, source = set(terms(lesson.quote)), lesson.turn.source
    return tuple(
        old.id
        for old in memories.from_turns(home.db, [str(source.turn)])
        if old.source.conversation == source.conversation
        and keep.is_untouched(old)
        and old.project is not None
        and 2 * len(quoted.intersection(terms(old.source.quote or ""))) > len(quoted)
    )
