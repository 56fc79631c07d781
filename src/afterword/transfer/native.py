"""Afterword's own export format: JSON Lines, a header and then one memory or item on each line."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from afterword.capture.validation import refuse_secrets, validated
from afterword.errors import BadInput
from afterword.files import write_atomically
from afterword.home import Home
from afterword.records import Item, Memory
from afterword.store import folding, items, ledger, memories
from afterword.store.changes import Change
from afterword.text.cleaning import read_text

_HEADER = {"afterword_export": 1}
_ENDINGS = {"forgotten": folding.FORGOTTEN, "fulfilled": folding.FULFILLED}


@dataclass
class Imported:
    imported: int = 0
    duplicates: int = 0
    problems: list[str] = field(default_factory=list)


def export(home: Home, path: Path, project: str | None) -> int:
    found = memories.listed(home.db, memories.Scope(project=project, history=True))[::-1]
    rows: list[object] = [_HEADER, *found, *items.every(home.db, project)]
    write_atomically(path, b"".join(msgspec.json.encode(row) + b"\n" for row in rows))
    return len(found)


def import_file(home: Home, path: Path, project: str | None) -> Imported:
    """Ids are kept, so importing twice adds nothing. `project` takes the place of each row's own."""
    lines = read_text(path).split("\n")
    if "afterword_export" not in lines[0]:
        raise BadInput(f"{path} is not an Afterword export. Make one with `afterword export`.")
    result = Imported()
    with home.change("imported") as change:
        for number, line in enumerate(lines[1:], 2):
            try:
                if line.strip():
                    row = msgspec.json.decode(line, type=dict)
                    record = msgspec.convert(row, Item) if "family" in row else msgspec.convert(row, Memory)
                    _restore(home, change, record, project, result)
            except (msgspec.DecodeError, BadInput) as error:
                result.problems.append(f"line {number}: {error}")
    return result


def _restore(home: Home, change: Change, row: Memory | Item, project: str | None, result: Imported) -> None:
    if ledger.about(home.db, row.id):
        result.duplicates += 1
        return
    place = row.project and (project or row.project)
    if isinstance(row, Item):
        refuse_secrets(home, row.data)
        change.set_item(row.family, place, row.data, row.id)
    else:
        source = replace(row.source, verified=row.source.verified and not home.agent)
        memory = validated(home, replace(row, project=place, source=source))
        change.save(memory)
        for successor in memory.superseded_by:
            change.add(memory, folding.SUPERSEDED, by=successor)
        if memory.status in _ENDINGS:
            change.add(memory, _ENDINGS[memory.status])
    result.imported += 1
