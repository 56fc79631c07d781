"""Afterword's own export format: JSON Lines, a header and then one memory or item on each line."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from typing import Annotated

import msgspec

from afterword.errors import BadInput
from afterword.home import Home
from afterword.items import Guard, decode, encode
from afterword.memory.validation import refuse_secrets, validated
from afterword.records import Item, Memory
from afterword.store import items, ledger, memories
from afterword.store.changes import Change
from afterword.transfer.rows import Imported

_VERSION = 1
_HEADER = re.compile(r'\s*\{\s*"afterword_export": ?(\d{1,9})(?:,\s*"records": ?(\d{1,12}))?')
_Name = Annotated[str, msgspec.Meta(max_length=100)]
_Links = Annotated[list[tuple[_Name, _Name, float]], msgspec.Meta(max_length=10_000)]  # relation, other memory, weight
# Short enough that another writer waits a moment at most.
_BATCH = 200


def written(home: Home, found: list[Memory], project: str | None) -> bytes:
    links, known = defaultdict[str, _Links](list), {memory.id: memory for memory in found}
    for link in memories.links_by(home.db):
        # The others are fields of the memory.
        if (own := known.get(link.memory)) and link.other not in getattr(
            own, link.relation if link.relation in ("supersedes", "derived_from") else "", ()
        ):
            links[link.memory].append((link.relation, link.other, link.weight))
    rows = [
        *(msgspec.to_builtins(memory) | {"links": links[memory.id]} for memory in found),
        *items.every(home.db, project),
    ]
    header = {"afterword_export": _VERSION, "records": len(rows)}
    return b"".join(msgspec.json.encode(row) + b"\n" for row in (header, *rows))


def recognises(text: str) -> bool:
    return bool(_HEADER.match(text))


def restore(home: Home, text: str, project: str | None, *, dry_run: bool) -> Imported:
    """Ids are kept, so importing twice adds nothing. `project` takes the place of each row's own."""
    header = _HEADER.match(text)
    if not header or int(header[1]) != _VERSION:
        raise BadInput("This export is from a newer Afterword. Upgrade, and try again.")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()][1:]
    result = Imported()
    for start in range(0, len(lines), _BATCH):
        with home.change("imported") as change:
            for number, line in lines[start : start + _BATCH]:
                try:
                    fields = msgspec.json.decode(line, type=dict)
                    row, links = _record(home, fields, project), msgspec.convert(fields.get("links", []), _Links)
                    result.count(row.project, is_new=(is_new := not ledger.about(home.db, row.id)))
                    if is_new and not dry_run:
                        _write(change, row, links)
                except (msgspec.DecodeError, RecursionError, BadInput) as error:
                    result.problems.append(f"line {number}: {error}")
    if len(lines) < int(header[2] or 0):
        result.problems.append(f"The file is cut off: it has {len(lines):,} of its {int(header[2]):,} records.")
    return result


def _record(home: Home, fields: dict[str, object], project: str | None) -> Memory | Item:
    row = msgspec.convert(fields, Item) if "family" in fields else msgspec.convert(fields, Memory)
    if not re.fullmatch(r"[0-9a-f]{8,64}", row.id):
        raise BadInput("Its id is not one of Afterword's.")
    place = row.project and (project or row.project)
    if isinstance(row, Item):
        refuse_secrets(home, row.data)
        item = decode(replace(row, project=place))
        if isinstance(item, Guard) and item.state != "declined":
            # A file can come from anyone, so the user turns its guards on.
            item = replace(item, state="proposed", proposed_by="import")
        return replace(row, project=place, data=encode(item)[1])
    if not all(
        time.tzinfo for time in (row.created, row.observed, row.deadline, *(one.time for one in row.repeats)) if time
    ):
        raise BadInput("One of its times has no zone. End it with Z.")
    source = replace(row.source, verified=row.source.verified and not home.agent)
    return validated(home, replace(row, project=place, source=source))


def _write(change: Change, row: Memory | Item, links: _Links) -> None:
    if isinstance(row, Item):
        change.set_item(row.family, row.project, row.data, row.id)
    else:
        change.restore(row, links)
