"""Learning with no LLM, from what is stated and from what comes back, as conversations grow."""

from __future__ import annotations

from collections.abc import Iterator

from afterword.home import Home
from afterword.ingest.fixes import REACH
from afterword.learn import habits, junk, keep, notes, pitfalls, statements
from afterword.records import NOTE, Conversation, ToolCall, Turn, new_id
from afterword.store import archive, distilled
from afterword.store.database import hash64
from afterword.system import file_lock

# In turns and tool calls: how far back a rewind is noticed.
_UNSETTLED = 200
_LABELS = [hash64(f"stated {number}") for number in range(20)]
_AGENTS = frozenset("claude codex gemini assistant chatgpt gpt copilot agent ai bot".split())


def learn(home: Home) -> None:
    """Learn from whatever the archive has gained since the last call, unless that is switched off."""
    if home.settings.learning.enabled:
        catch_up(home, new_id())


def catch_up(home: Home, run: str) -> list[str]:
    """The ids of the new memories."""
    db, created = home.db, list[str]()
    if not distilled.for_rules(db) and not junk.is_due(home):
        return []
    with file_lock(home.path / "distilling.lock"):
        junk.retire(home)
        backlogs = distilled.for_rules(db)
        talks = {one.number: one for one in archive.conversations_by_number(db, [one.conversation for one in backlogs])}
        asked, failed = set[str](), set[str]()
        for backlog in backlogs:
            talk = talks[backlog.conversation]
            recent = archive.timeline(db, talk.number, max(0, backlog.done - _UNSETTLED))
            turns = [(position, entry) for position, entry in recent if isinstance(entry, Turn)]
            created += _stated(home, talk, turns, backlog.done, run)
            # Looking for recurrence reads the whole project, so it waits for something that could recur.
            if any(position >= backlog.done and turn.role == "user" for position, turn in turns):
                asked.add(talk.project)
            if any(isinstance(call, ToolCall) and call.failed and at >= backlog.done - REACH for at, call in recent):
                failed.add(talk.project)
        created += [new for project in sorted(asked) for new in habits.learn(home, project, run)]
        created += [new for project in sorted(failed) for new in pitfalls.learn(home, project, run)]
        with db.write():
            for backlog in backlogs:
                distilled.advance_rules(db, backlog.conversation, backlog.length)
    return created


def _stated(
    home: Home, conversation: Conversation, turns: list[tuple[int, Turn]], done: int, run: str
) -> Iterator[str]:
    db = home.db
    known = distilled.lessons_from(db, conversation.number, max(0, done - _UNSETTLED))
    # People in a chat are talking to each other.
    speakers = {turn.source.speaker.lower() for _, turn in turns if turn.source.speaker}
    if len(speakers) > 1 and not _AGENTS.intersection(name.split()[0] for name in speakers if name.strip()):
        return
    for position, turn in turns:
        if turn.role != NOTE and (turn.role != "user" or conversation.scripted):
            continue
        seen = {label: memory for (at, label), memory in known.items() if at == position and label in _LABELS}
        if turn.rewound:
            for label, memory in ((label, memory) for label, memory in seen.items() if memory):
                keep.withdraw(home, memory, run)
                with db.write():
                    distilled.note_lesson(db, conversation.number, (position, label), None)
        elif position >= done and not seen:
            created = [*(notes if turn.role == NOTE else statements).learn(home, turn, run)]
            for label, memory in zip(_LABELS, created, strict=False):
                with db.write():
                    distilled.note_lesson(db, conversation.number, (position, label), memory)
                yield memory
