"""Memories as CSV: read as spreadsheets save it, and written so that no cell runs as a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime

from afterword.errors import BadInput
from afterword.records import Memory
from afterword.times import read_time
from afterword.transfer.rows import GLOBAL, Row, Unreadable, kind_named

_TEXT_COLUMNS = ("text", "memory", "content", "note", "fact")
_TIME_COLUMNS = ("time", "date", "created", "created_at", "timestamp")
_OTHER_COLUMNS = frozenset(
    {*_TIME_COLUMNS, *"kind type category tag tags cue cues file files source project id".split()}
)
_YEAR_LAST = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2(\d{4})\b")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
# With the apostrophes, so that a text which has one there already comes back with it.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
_YES = ("yes", "y", "true", "1", "x")


def fields_of(memory: Memory) -> dict[str, str]:
    """What `row_of` reads back. Lists have one entry on each line."""
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "cues": "\n".join(memory.cues),
        "tags": "\n".join(memory.tags),
        "files": "\n".join(memory.files),
        "project": memory.project or GLOBAL,
        "source": memory.source.name,
        "time": memory.observed.isoformat(timespec="seconds"),
        "deadline": memory.deadline.isoformat(timespec="seconds") if memory.deadline else "",
        "claim": f"{memory.claim.key}={memory.claim.value}" if memory.claim else "",
        "key": memory.key or "",
        "pinned": "yes" if memory.pinned else "",
        "privacy": memory.privacy,
    }


def row_of(where: str, fields: dict[str, str], source: str) -> Row | Unreadable:
    def cell(*names: str) -> str:
        return next((fields[name].strip() for name in names if fields.get(name, "").strip()), "")

    def listed(name: str, separators: str) -> tuple[str, ...]:
        text = cell(f"{name}s", name)
        # Our own exports, which alone have these two columns, separate only by lines.
        by_line = "\n" in text or fields.keys() >= {"id", "privacy"}
        return tuple(part.strip() for part in re.split("\n" if by_line else f"[{separators}]", text) if part.strip())

    def time(*names: str) -> datetime | None:
        if (found := read_time(cell(*names))) is None and cell(*names):
            raise BadInput(f"The date {cell(*names)[:40]!r} is unclear. Write it as YYYY-MM-DD.")
        return found

    category = cell("type", "category")
    try:
        return Row(
            where=where,
            text=cell(*_TEXT_COLUMNS),
            source=cell("source") or source,
            kind=cell("kind") or kind_named(category, "fact"),
            tags=listed("tag", ",;|") + ((category,) if category and not kind_named(category, "") else ()),
            cues=listed("cue", ";|"),
            files=listed("file", ",;|"),
            time=time(*_TIME_COLUMNS),
            deadline=time("deadline"),
            claim=cell("claim"),
            key=cell("key") or None,
            pinned=cell("pinned").lower() in _YES,
            privacy=cell("privacy").lower() or "private",
            project=cell("project") or None,
        )
    except BadInput as error:
        return Unreadable(where, str(error))


def written(memories: list[Memory]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    rows = [fields_of(memory) for memory in memories]
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(rows[0] if rows else ["text"])
    writer.writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row.values()] for row in rows)
    return output.getvalue().encode("utf-8-sig")


def read(name: str, text: str) -> Iterator[Row | Unreadable]:
    lines = [f"{line}\n" for line in text.rstrip("\x1a\n").split("\n")]
    start, separator, header = _header(name, lines)
    records = list(_records(lines, start, separator))
    for column in (column for column, name in enumerate(header) if name in (*_TIME_COLUMNS, "deadline")):
        _spell_dates([cells for _, cells in records if isinstance(cells, list) and len(cells) > column], column)
    for number, cells in records:
        where = f"line {number}"
        if isinstance(cells, csv.Error):
            yield Unreadable(where, f"Its quotes do not pair up, or a cell is too long ({cells}).")
        elif any(cell.strip() for cell in cells[len(header) :]):
            yield Unreadable(
                where, f"It has more cells than the header. Put quotes round a text that holds {separator!r}."
            )
        elif any(cell.strip().strip("`") for cell in cells) and _names(cells) != header:
            plain = (cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells)
            yield row_of(where, dict(zip(header, plain, strict=False)), f"import:{name}")


def _spell_dates(rows: list[list[str]], column: int) -> None:
    """Put the year first, if the column shows whether days or months come first. Dots always mean days."""
    dates = [(cells, found) for cells in rows if (found := _YEAR_LAST.match(cells[column]))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for _, found in dates)
    if day_first != any(int(found[3]) > 12 for _, found in dates):
        for cells, found in dates:
            month, day = (found[3], found[1]) if day_first else (found[1], found[3])
            cells[column] = f"{found[4]}-{month}-{day}{cells[column][found.end() :]}"


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip("\ufeff\u200b\xa0 \t\n#").lower()) for cell in cells]


def _header(name: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line after it, the separator and the columns. A title may stand above it, and may even be one of the names."""
    found = [
        (number, separator, _names(cells))
        for number, line in enumerate(lines[:_HEADER_WITHIN], 1)
        for separator in _SEPARATORS
        for _, cells in _records([line], 0, separator)
        if isinstance(cells, list) and set(_names(cells)) & set(_TEXT_COLUMNS)
    ]
    if not found:
        raise BadInput(f"{name} has no header with a column called {' or '.join(_TEXT_COLUMNS)}.")
    number, separator, names = next((header for header in found if sum(map(bool, header[2])) > 1), found[0])
    for _, cells in (record for line in lines[: number - 1] for record in _records([line], 0, separator)):
        above = _names(cells) if isinstance(cells, list) else []
        is_data = any(name.count("_") > 2 for name in names) or len(set(above) & _OTHER_COLUMNS) > len(
            set(names) & _OTHER_COLUMNS
        )
        if len(above) == len(names) > 1 and all(above) and is_data:
            # "fact" and "note" are kinds too, so a row can pass for the header.
            raise BadInput(
                f"{name} has no column called {' or '.join(_TEXT_COLUMNS)}. Rename the one that holds the text."
            )
    # With one column there is nothing to separate, and people leave their commas unquoted.
    return number, separator if len(names) > 1 else "\x1f", names


def _records(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each with its first line's number. After an unclosed quote, reading goes on at the next line."""
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield start + 1, next(reader)
            start += reader.line_num
        except csv.Error as error:
            yield start + 1, error
            start += 1
