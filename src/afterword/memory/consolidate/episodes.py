"""One episode for each recent conversation that used tools. It is found by searching, and never injected."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from afterword.home import Home
from afterword.memory.consolidate.results import Tidied
from afterword.memory.consolidate.steps import SOURCE, TidyStep
from afterword.memory.save import write
from afterword.records import Conversation, Memory, Source, ToolCall, Turn, new_id
from afterword.store import archive, curation
from afterword.text.erased import ERASED
from afterword.text.sizes import count, one_line
from afterword.times import day

_FEWEST_CALLS = 3
# Reading in years of history should not bury a project's notes under its episodes.
_RECENT = 10
_SAMPLES = 5


def summaries(home: Home, project: str, ended_by: datetime | None) -> Iterator[TidyStep]:
    numbers = curation.busy_conversations(home.db, project, _FEWEST_CALLS, _RECENT)
    for conversation in archive.conversations_by_number(home.db, numbers):
        if ended_by and conversation.updated and conversation.updated > ended_by:
            continue
        key = f"activity:{conversation.host}:{conversation.id}"
        earlier = curation.ever_with_key(home.db, project, key)
        # Only a summary that still stands as it was written is brought up to date.
        if earlier and (earlier[-1].status, earlier[-1].source.name) != ("active", SOURCE):
            continue
        episode = _episode(home, conversation, key)
        if episode and ERASED not in episode.text and all(old.text != episode.text for old in earlier):
            report = Tidied("summarise", [episode.id], "tool activity of one conversation")
            yield TidyStep(report, partial(write, home, memory=episode))


def _episode(home: Home, conversation: Conversation, key: str) -> Memory | None:
    entries = [entry for _, entry in archive.timeline(home.db, conversation.number)]
    calls = [entry for entry in entries if isinstance(entry, ToolCall)]
    cited = next((entry for entry in reversed(entries) if isinstance(entry, Turn)), None)
    if cited is None:
        return None
    tools = ", ".join(f"{name} {times}" for name, times in Counter(call.name for call in calls).most_common(8))
    parts = [f"Activity on {day(conversation.updated)}: {count(len(calls), 'tool call')} ({tools})."]
    changed = Counter(call.file for call in calls if call.file and call.changes_file)
    commands = Counter(one_line(call.summary, 80) for call in calls if call.summary and not call.file)
    for verb, seen in (("Changed", changed), ("Ran", commands)):
        parts += [f"{verb}: {'; '.join(name for name, _ in seen.most_common(_SAMPLES))}."] if seen else []
    source = Source(
        name=SOURCE,
        host=conversation.host,
        conversation=conversation.id,
        turn=cited.source.turn,
        time=conversation.updated,
    )
    return Memory(
        id=new_id(),
        kind="episode",
        text=home.storable(conversation.project)(" ".join(parts)),
        created=home.now(),
        source=source,
        project=conversation.project,
        salience=0.2,
        key=key,
    )
