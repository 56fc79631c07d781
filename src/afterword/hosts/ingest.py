"""Reading transcript files into the archive, from wherever the last reading stopped."""

from __future__ import annotations

import hashlib
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from afterword import projects
from afterword.capture.archiving import Archiver
from afterword.capture.entries import Entry
from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts.reading import Reader, Record, UnknownRecord, lines, parse_line
from afterword.hosts.registry import READERS
from afterword.projects import Project
from afterword.store import transcripts
from afterword.store.database import as_json
from afterword.store.transcripts import Cursor
from afterword.text.cleaning import clean, encoding_of, read_text

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much
_FORMATS = "Claude Code, Codex and Gemini CLI transcripts, and JSON Lines of {conversation, id, role, text}"
_SUFFIXES = (".jsonl", ".ndjson", ".json")
# Short enough that another writer waits some milliseconds at most.
_BATCH = 600


@dataclass
class Ingested:
    """Counts of what was new."""

    files: int = 0
    turns: int = 0
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)


def transcript_files(folder: Path) -> list[Path]:
    """Newest first, so that an import is useful before it ends."""
    found = [path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file()]
    return sorted(found, key=lambda path: (-_modified(path), path))


def stamp_of(path: Path) -> str:
    """Empty for a file that has gone, and then it is simply not read: its turns stay."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def ingest(home: Home, paths: Iterable[Path], project: Project | None, progress: Progress | None = None) -> Ingested:
    """A named file must be a transcript. In a folder, other files are passed over."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += transcript_files(path)
        elif not path.is_file():
            raise BadInput(f"{path} does not exist or is not an ordinary file. Check the path.")
        else:
            with _open(path) as file:
                _reader_for(path, file)
            files.append(path)
    total = Ingested()
    for done, path in enumerate(files, 1):
        try:
            read_file(home, path.resolve(), project, total)
        except BadInput as error:
            if path.suffix.lower() != ".json":
                total.problems.append(str(error))
        if progress:
            progress("Reading", done, len(files))
    return total


def read_file(home: Home, path: Path, project: Project | None, total: Ingested) -> None:
    stamp = stamp_of(path)
    cursor = transcripts.cursor(home.db, path) or Cursor()
    current = any((reader.host, reader.version) == (cursor.host, cursor.reader_version) for reader in READERS)
    if not stamp or (stamp == cursor.stamp and current):
        return
    with _open(path) as file:
        reader = _reader_for(path, file)
        if reader is None:
            with home.db.write():
                transcripts.advance(home.db, path, Cursor(stamp=stamp))
            return
        if not current or _fingerprint(file, cursor.offset) != cursor.fingerprint:
            cursor = Cursor(cursor.project, reader.host, reader.version)
        if project is None and cursor.project:
            project = projects.by_key(home.db, cursor.project)
        elif project is None and reader.host == "chat":
            project = projects.find(home.db, None, register=True)
        cursor.project = project.key if project else None
        archiver, skipped = Archiver(home, project), Counter[str]()
        state: dict[str, Any] = msgspec.json.decode(cursor.state)
        file.seek(cursor.offset)
        for entries, finished in _batches(reader(path, state), file, cursor, skipped):
            cursor.state, cursor.stamp = as_json(state), stamp if finished else ""
            cursor.fingerprint = _fingerprint(file, cursor.offset)
            with archiver.writing(entries):
                transcripts.advance(home.db, path, cursor)
    total.files += bool(archiver.conversations)
    total.turns += archiver.turns
    total.skipped_lines += skipped.total()
    total.problems += [clean(f"{path}: skipped {count} × {what[:100]}") for what, count in skipped.most_common(3)]


def _batches(
    reader: Reader, file: BinaryIO, cursor: Cursor, skipped: Counter[str]
) -> Iterator[tuple[list[Entry], bool]]:
    entries: list[Entry] = []
    for records, cursor.offset in lines(file):
        cursor.lines += 1
        problem = None if records is not None else "a line that is not a JSON object"
        for record in records or ():
            try:
                entries += reader.read(record)
            except UnknownRecord as unknown:
                problem = str(unknown)
            except (KeyError, TypeError, AttributeError, ValueError, IndexError):
                problem = "a record of an unexpected shape"
        if problem:
            skipped[problem] += 1
            cursor.skipped += 1
        if len(entries) >= _BATCH:
            yield entries, False
            entries = []
    yield entries, True


def _open(path: Path) -> BinaryIO:
    """The file as UTF-8 with one record on each line."""
    try:
        with path.open("rb") as file:
            head = file.read(4096)
        encoding = encoding_of(head)
        if encoding is None and not head.startswith(b"{"):
            raise BadInput(f"{path} is a binary file. Afterword reads {_FORMATS}.")
        first_line = head.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0].strip()
        if encoding in (None, "utf-8", "utf-8-sig") and first_line not in (b"{", b"[", b"[{") and b"}\r{" not in head:
            return path.open("rb")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    text = read_text(path)
    # One JSON document spread over many lines is one record, or a list of them.
    if text.lstrip().partition("\n")[0].strip() in ("{", "[", "[{"):
        return io.BytesIO(b"".join(_as_line(record) for record in parse_line(text.encode()) or ()) or text.encode())
    return io.BytesIO(text.encode())


def _as_line(record: Record) -> bytes:
    import json

    return json.dumps(record).encode() + b"\n"


def _reader_for(path: Path, file: BinaryIO) -> type[Reader] | None:
    """None for a file that holds nothing yet."""
    seen = False
    for records, _ in itertools.islice(lines(file), 200):
        seen = seen or records != []
        for record in records or ():
            if reader := next((reader for reader in READERS if reader.recognises(record)), None):
                return reader
    file.seek(0)
    if seen or file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"", b"{"):
        raise BadInput(f"{path} is not a conversation that Afterword can read. It reads {_FORMATS}.")
    return None


def _fingerprint(file: BinaryIO, offset: int) -> str:
    """Of the start and the end of what was read, which tells a file that grew from one that was rewritten."""
    place = file.tell()
    file.seek(0)
    digest = hashlib.sha256(file.read(min(offset, 4096)))
    file.seek(max(0, offset - 4096))
    digest.update(file.read(min(offset, 4096)))
    file.seek(place)
    return digest.hexdigest()[:32]


def _modified(path: Path) -> int:
    return int(stamp_of(path).partition(":")[2] or 0)
