"""Erasing: the text leaves the ledger, the archive, the indexes and every file in the home, and cannot come back."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from afterword import backups
from afterword.home import Home
from afterword.memory.details import earlier_versions
from afterword.records import Item, Memory, Turn, new_id
from afterword.store import archive, fold, graph, items, ledger, memories, tombstones
from afterword.store.changes import Change
from afterword.store.scrub import (
    Rewrite,
    empty_calls,
    empty_conversations,
    forget_traces,
    leave_no_trace,
    rewrite_json,
    rewrite_local_tables,
    rewritten_turns,
    subjects_holding,
)
from afterword.text.erased import ERASED, Scrubber, Tombstone, tombstones_for
from afterword.text.split import passage_spans
from afterword.text.terms import terms

Among = Callable[[str], bool]  # which memories and items may be rewritten


@dataclass(frozen=True, slots=True)
class Removed:
    memories: list[str]
    turns: int
    warnings: list[str] = field(default_factory=list)  # about copies that could not be reached


@dataclass(frozen=True, slots=True)
class Extent:
    """What else goes when much is erased at once."""

    conversations: Sequence[int] = ()
    items: Sequence[Item] = ()
    calls: Sequence[int] = ()


def reach(home: Home, chosen: Sequence[Memory], turns: Sequence[Turn]) -> list[Memory]:
    """The chosen memories and those from the chosen turns, with their earlier versions and what was derived from them."""
    db = home.db
    cited = {(turn.source.conversation, turn.source.turn) for turn in turns}
    learned = memories.from_turns(db, [str(turn.source.turn) for turn in turns])
    waiting = [*chosen, *(memory for memory in learned if (memory.source.conversation, memory.source.turn) in cited)]
    found: dict[str, Memory] = {}
    for memory in waiting:
        if memory.id not in found and memory.status != "erased":
            found[memory.id] = memory
            links = memories.links_of(db, memory.id)
            derived = (link.memory for link in links if link.relation == "derived_from" and link.other == memory.id)
            waiting += [*earlier_versions(db, memory), *memories.get_many(db, derived).values()]
    return list(found.values())


def erase(home: Home, chosen: Sequence[Memory], turns: Sequence[Turn] = (), extent: Extent | None = None) -> Removed:
    db = home.db
    doomed = reach(home, chosen, turns)
    marks = {memory.id: [mark for text in _wordings(memory) for mark in tombstones_for(text)] for memory in doomed}
    # Turns that go in bulk are not hunted elsewhere: most of what they say is everyday wording.
    of_turns = [] if extent else [mark for turn in turns for mark in tombstones_for(turn.text)]
    scrub = Scrubber([*of_turns, *(mark for listed in marks.values() for mark in listed)])
    quoting, last_seen = rewritten_turns(db, scrub)
    with home.change("erased on request") as change:
        texts = quoting | rewritten_turns(db, scrub, last_seen)[0]
        for memory in doomed:
            for source in (memory.source, *memory.repeats):
                if cited := archive.cited_turn(db, source):
                    texts[cited.id] = scrub(_without_passage(cited.text, source.quote or memory.text))
            _erase_subject(home, change, memory.id, marks[memory.id])
        for identifier, text in (texts | {turn.id: "" for turn in turns}).items():
            archive.set_text(db, identifier, "" if text.strip(" .\n") == ERASED else text)
        if extent:
            empty_conversations(db, extent.conversations)
            empty_calls(db, extent.calls)
            for item in extent.items:
                _erase_subject(home, change, item.id, [])
        forget_traces(db, [*texts, *(turn.id for turn in turns)])
        tombstones.add(db, of_turns)
        copies = rewrite_ledger(home, change, scrub)
        rewrite_local_tables(db, scrub)
    touched = len(texts.keys() | {turn.id for turn in turns})
    return Removed([memory.id for memory in doomed] + copies, touched, clear_files(home, scrub))


def finish_erasure(
    home: Home, rewrite: Rewrite | None = None, reason: str = "quoted erased text", among: Among = lambda _: True
) -> Removed:
    """Apply every tombstone, or another rewrite, to all that is stored. For erasures that arrive from elsewhere."""
    rewrite = rewrite or Scrubber(tombstones.every(home.db))
    texts, _ = rewritten_turns(home.db, rewrite)
    with home.change(reason) as change:
        for identifier, text in texts.items():
            archive.set_text(home.db, identifier, text)
        changed = rewrite_ledger(home, change, rewrite, among)
        rewrite_local_tables(home.db, rewrite)
    return Removed(changed, len(texts), clear_files(home, rewrite))


def rewrite_ledger(home: Home, change: Change, rewrite: Rewrite, among: Among = lambda _: True) -> list[str]:
    """An event cannot be edited, so whatever holds the text is erased and goes on as a copy without it."""
    changed = []
    for subject in filter(among, subjects_holding(home.db, rewrite)):
        memory, item = memories.get(home.db, subject), items.get(home.db, subject)
        _erase_subject(home, change, subject, [])
        if item:
            change.set_item(item.family, item.project, rewrite_json(item.data, rewrite))
        elif memory:
            changed.append(subject)
            copy = msgspec.convert(rewrite_json(fold.snapshot(memory), rewrite), Memory)
            if memory.status == "active" and terms(copy.text.replace(ERASED, "")):
                change.save(replace(copy, id=new_id()))
    return changed


def clear_files(home: Home, rewrite: Rewrite) -> list[str]:
    from afterword.wiki.erase import remove_erased

    shutil.rmtree(home.path / "spool", ignore_errors=True)
    (home.path / "errors.log").unlink(missing_ok=True)
    warnings = remove_erased(home, rewrite)
    with home.db.write():
        graph.clear(home.db)
    try:
        leave_no_trace(home.db)
    finally:
        backups.start_afresh(home)
    return warnings


def _erase_subject(home: Home, change: Change, subject: str, marks: list[Tombstone]) -> None:
    """In each stream that the subject travelled in, so that the erasure goes wherever the text went."""
    events = ledger.about(home.db, subject)
    family = next((found for event in events if (found := event.content().get("family"))), None)
    for visibility, project in dict.fromkeys((event.visibility, event.project) for event in events):
        change.append(subject, project, visibility, ledger.ERASED, {"tombstones": marks, "family": family})


def _without_passage(text: str, quote: str) -> str:
    wanted = set(terms(quote))
    start, stop = max(passage_spans(text), key=lambda span: len(wanted.intersection(terms(text[span[0] : span[1]]))))
    return f"{text[:start]}{ERASED}\n{text[stop:]}".strip()


def _wordings(memory: Memory) -> set[str]:
    return {memory.text, *(source.quote for source in (memory.source, *memory.repeats) if source.quote)}
