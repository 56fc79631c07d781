"""Turning conversations into memories by rule, as they grow."""

from __future__ import annotations

from afterword.english.lessons.timeline import said_by
from afterword.home import Home
from afterword.learn import keep
from afterword.records import Turn, new_id
from afterword.store import archive, distilled
from afterword.store.database import hash64
from afterword.system import file_lock

# In turns and tool calls. New entries can confirm or take back what lies this far behind them,
_UNSETTLED = 200
# and the rules need this much more to understand it.
_CONTEXT = 60


def learn(home: Home) -> None:
    """Distil whatever the archive has gained since the last call, unless that is switched off."""
    if home.settings.learning.enabled:
        by_rules(home, new_id())


def by_rules(home: Home, run: str) -> list[str]:
    """The ids of the new memories."""
    if not distilled.for_rules(home.db):
        return []
    with file_lock(home.path / "distilling.lock"):
        return [created for backlog in distilled.for_rules(home.db) for created in _catch_up(home, backlog, run)]


def _catch_up(home: Home, backlog: distilled.Backlog, run: str) -> list[str]:
    # Compiling the rules takes longer than most commands do.
    from afterword.english.lessons import rules

    db, conversation, start = home.db, backlog.conversation, max(0, backlog.done - _UNSETTLED)
    timeline = archive.timeline(db, conversation, max(0, start - _CONTEXT))
    positions = {entry.id: position for position, entry in timeline if isinstance(entry, Turn)}
    lessons = rules.lessons([entry for _, entry in timeline])
    found = {(positions[lesson.turn.id], hash64(lesson.label)): lesson for lesson in lessons}
    known = distilled.lessons_from(db, conversation, start)
    # Until the user speaks again the agent is still at work, and a lesson that has gone may come back.
    answered = max((position for position, entry in timeline if said_by(entry, "user")), default=0)
    for key, memory in known.items():
        if memory and key not in found and key[0] < answered and key[0] in positions.values():
            keep.withdraw(home, memory, run)
            with db.write():
                distilled.note_lesson(db, conversation, key, None)
    created = []
    for key, lesson in found.items():
        if key not in known and key[0] >= start:
            memory = keep.keep(home, lesson, keep.BY_RULES, run)
            created += [memory] if memory else []
            with db.write():
                distilled.note_lesson(db, conversation, key, memory)
    with db.write():
        distilled.advance_rules(db, conversation, backlog.length)
    return created
