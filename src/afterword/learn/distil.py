"""Distilling finished conversations with the LLM. A conversation stays in the backlog until a call for it succeeds."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from afterword import llm, projects
from afterword.home import Home
from afterword.learn import backlog, excerpt, known, request, verdicts
from afterword.learn.excerpt import Line
from afterword.records import Conversation, new_id
from afterword.store import archive, digests, distilled, spend
from afterword.store.distilled import Unread
from afterword.system import file_lock
from afterword.text.sizes import one_line


class _Room(NamedTuple):
    """In tokens, for one call."""

    conversation: int
    memories: int
    instructions: int


# A server of the user's own often has a context of 8,000 tokens.
_SMALL, _LARGE = _Room(3500, 900, 300), _Room(12_000, 1800, 600)
# In turns and tool calls: how far back the turn is looked for that a continued conversation's failure is cited by.
_CONTEXT = 50


@dataclass
class Outcome:
    conversations: int = 0
    memories: list[str] = field(default_factory=list)
    rejected: int = 0  # proposals that quoted no line, or were too many or too long


def learn_with_llm(home: Home) -> bool:
    """For the worker: distil one finished conversation, and say whether more are due. `doctor` shows any failure."""
    on = home.settings.learning.enabled and backlog.is_on(home)
    backlog.note_switch(home, on)
    due = backlog.due(home) if on else []
    try:
        by_llm(home, due[:1], new_id())
    except llm.LlmError:
        return bool(backlog.due(home))
    return len(due) > 1


def by_llm(home: Home, waiting: Sequence[Unread], run: str) -> Outcome:
    """Neither a bad answer nor one program's refusal holds up the rest. The last error is raised at the end."""
    outcome, failure, failed = Outcome(), None, dict[str, int]()
    with file_lock(home.path / "llm.lock") if waiting else contextlib.nullcontext():
        for unread in waiting:
            provider = str(llm.provider_for(home, unread.host))
            if failed.get(provider, 0) >= distilled.MOST_FAILURES:
                continue
            try:
                _distil(home, unread.conversation, provider, run, outcome)
                failed[provider] = 0
            except llm.LlmCapped:
                backlog.note_capped(home)
                raise
            except llm.LlmError as error:
                failure, is_down = error, isinstance(error, llm.LlmUnavailable)
                failed[provider] = failed.get(provider, 0) + (distilled.MOST_FAILURES if is_down else 1)
                backlog.note_failure(home, provider, error)
                if not is_down:
                    with home.db.write():
                        distilled.note_llm_failure(home.db, unread.conversation)
    if failure:
        raise failure
    return outcome


def _distil(home: Home, number: int, provider: str, run: str, outcome: Outcome) -> None:
    db, room = home.db, _SMALL if provider == "openai" else _LARGE
    # Whoever held the lock may have paid for it already.
    done = distilled.read_by_llm(db, number)
    for conversation in (found for found in archive.conversations_by_number(db, [number]) if found.length > done):
        lines = _lines(home, conversation, done)
        parts = list(excerpt.parts(lines, room.conversation)) if excerpt.is_worth_a_call(lines) else []
        for at, part in enumerate(parts, 1):
            end = parts[at][0].position if at < len(parts) else conversation.length
            if not _read(home, conversation, part, end, room, run, outcome):
                return
            with db.write():
                distilled.advance_llm(db, number, end)
                spend.resume(db, provider)
        with db.write():
            distilled.advance_llm(db, number, conversation.length)
        outcome.conversations += 1


def _lines(home: Home, conversation: Conversation, done: int) -> list[Line]:
    start = max(0, done - _CONTEXT)
    timeline = archive.timeline(home.db, conversation.number, start, conversation.length - start)
    return [line for line in excerpt.lines_of(timeline) if line.position >= done]


def _read(
    home: Home, conversation: Conversation, lines: Sequence[Line], end: int, room: _Room, run: str, outcome: Outcome
) -> bool:
    """False if text was erased while the model read it, so that its reply cannot be kept."""
    db, host, place = home.db, conversation.host, projects.by_key(home.db, conversation.project)
    shown = archive.timeline(db, conversation.number, lines[0].position, end - lines[0].position)
    memories = known.memories_near(home, place.key, lines, room.memories)
    written = known.instructions_near(place, host, lines, room.instructions)
    prompt = request.prompt(lines, memories, written, digests.retelling(db, conversation.number))
    reply = llm.ask(home, "distil", request.INSTRUCTIONS, prompt, request.LessonsReply, host=host)
    if shown != archive.timeline(db, conversation.number, lines[0].position, end - lines[0].position):
        return False
    believed = request.believed(reply, lines, memories)
    outcome.rejected += len(reply.lessons) - len(believed)
    source = f"model:{llm.engine(home, 'distil', host)}"
    created = (verdicts.act_on(home, found, memories, place, source, run) for found in believed)
    outcome.memories += filter(None, created)
    storable = home.storable()
    title, result = one_line(storable(reply.title), 100), one_line(storable(reply.outcome), 400)
    still_open = [line for item in reply.open[:5] if (line := one_line(storable(item), 160))]
    if title and result:
        with db.write():
            digests.retell(db, conversation.number, digests.Retelling(end, title, result, still_open))
    return True
