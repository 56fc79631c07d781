"""Reading transcript files into the archive, from wherever the last reading stopped."""

from __future__ import annotations

import contextlib
import hashlib
import io
import itertools
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from afterword import projects
from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts import documents
from afterword.hosts.copilot import transcript as copilot
from afterword.hosts.entries import Entry
from afterword.hosts.opencode import database as opencode
from afterword.hosts.reader import Reader, UnknownRecord, lines
from afterword.hosts.registry import READERS
from afterword.ingest.archiver import Archiver
from afterword.projects import Project
from afterword.store import archive, transcripts
from afterword.store.transcripts import Cursor
from afterword.text.clean import clean, encoding_of, read_text
from afterword.text.sizes import count

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much
_FORMATS = "Claude Code, Codex, Gemini CLI, OpenCode and Copilot CLI transcripts, and JSON Lines of {conversation, id, role, text}"
_SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.zst")
# What Claude Code and Gemini CLI keep among their transcripts.
_BOOKKEEPING = re.compile(r"(?:\.meta|^custom-title|^sessions-index|^logs|^projects)\.json$|^\.|^shell_history$")
_NOT_CONVERSATIONS = frozenset("memory tool-results tool-outputs bin .git".split())
_MOST_NAMED = 10
# Short enough that another writer waits some milliseconds at most.
_BATCH = 600


class NotATranscript(BadInput):
    """In a folder such a file is passed over, and named."""


@dataclass
class Ingested:
    """Counts of what was new."""

    files: int = 0
    turns: int = 0
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)


def transcript_files(folder: Path) -> list[Path]:
    """Newest first, so that an import is useful before it ends."""
    try:
        return transcripts_in(folder)
    except BadInput:
        return []  # `doctor` tells of it


def transcripts_in(folder: Path) -> list[Path]:
    """Raises `BadInput` if the folder is OpenCode's database, and that cannot be read."""
    return opencode.sessions(folder) if opencode.is_database(folder) else _transcripts_among(_files_under(folder))


def _transcripts_among(files: list[Path]) -> list[Path]:
    found = {path.resolve() if path.is_symlink() else path for path in files if path.name.lower().endswith(_SUFFIXES)}
    return sorted(filter(Path.is_file, found), key=lambda path: (-_modified(path), path))


def _files_under(folder: Path) -> list[Path]:
    """Links to folders are followed, and each folder is entered once."""
    found: list[Path] = []
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in entered:
            folders.clear()
            continue
        entered.add(real)
        if copilot.FILE in names and "workspace.yaml" in names:  # the rest are the agent's working files
            folders[:], names = [], [copilot.FILE]
        folders[:] = sorted(set(folders) - _NOT_CONVERSATIONS)
        found += [real / name for name in sorted(names) if not _BOOKKEEPING.search(name)]
    return found


def stamp_of(path: Path) -> str:
    """Empty for a file that has gone, and then it is simply not read: its turns stay."""
    try:
        status = path.stat()
    except OSError:
        return opencode.stamp_of(path) if opencode.is_session(path) else ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def ingest(home: Home, paths: Iterable[Path], project: Project | None, progress: Progress | None = None) -> Ingested:
    """A named file must be a transcript. In a folder, other files are passed over and named."""
    files: list[Path] = []
    others: list[Path] = []
    total = Ingested()
    for path in paths:
        if databases := [one for one in (path, *sorted(path.glob("opencode*.db"))) if opencode.is_database(one)]:
            files += [session for database in databases for session in opencode.sessions(database)]
        elif path.is_dir():
            files += (found := _transcripts_among(held := _files_under(path)))
            others += [other for other in held if not other.name.lower().endswith(_SUFFIXES)]
            total.problems += [] if found else [f"{path} holds no file that ends in {', '.join(_SUFFIXES)}."]
        elif not path.is_file():
            raise BadInput(f"{path} does not exist or is not an ordinary file. Check the path.")
        else:
            with open_transcript(path) as file:
                reader_for(path, file)
            files.append(path)
    for done, path in enumerate(files, 1):
        try:
            read_file(home, path.resolve(), project, total)
        except BadInput as error:
            if path.suffix.lower() == ".json" and isinstance(error, NotATranscript):
                others.insert(0, path)
            else:
                total.problems.append(str(error))
        if progress:
            progress("Reading", done, len(files))
    if others:
        names = ", ".join(map(str, others[:_MOST_NAMED])) + (", …" if len(others) > _MOST_NAMED else "")
        total.problems.append(clean(f"Passed over {count(len(others), 'file')}: {names}. Afterword reads {_FORMATS}."))
    return total


def read_file(home: Home, path: Path, project: Project | None, total: Ingested) -> None:
    stamp = stamp_of(path)
    cursor = transcripts.cursor(home.db, path) or Cursor()
    current = any((reader.host, reader.version) == (cursor.host, cursor.reader_version) for reader in READERS)
    if not stamp or (stamp == cursor.stamp and current):
        return
    with open_transcript(path) as file:
        reader = reader_for(path, file)
        if reader is None:
            _note_unfinished(path, file, 0, total)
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
        if not cursor.offset:
            _read_muted_beside(home, path)
        archiver, skipped = Archiver(home, project, from_start=not cursor.offset), Counter[str]()
        state: dict[str, Any] = json.loads(cursor.state)
        file.seek(cursor.offset)
        for entries, finished in _batches(reader(path, state), file, cursor, skipped):
            cursor.state, cursor.stamp = json.dumps(state), stamp if finished else ""
            cursor.fingerprint = _fingerprint(file, cursor.offset)
            with archiver.writing(entries):
                transcripts.advance(home.db, path, cursor)
        _note_unfinished(path, file, cursor.offset, total)
    total.files += bool(archiver.conversations)
    total.turns += archiver.turns
    total.skipped_lines += skipped.total()
    total.problems += [clean(f"{path}: skipped {times} × {what[:100]}") for what, times in skipped.most_common(3)]


def _read_muted_beside(home: Home, path: Path) -> None:
    """A new file may be a fork of one that capture was off for. Reading that stores only which of its ids to keep out."""
    if archive.is_muted(home.db, clean(path.stem)) or not (muted := set(archive.muted(home.db))):
        return
    with contextlib.suppress(OSError):
        for name in {f"{one}.jsonl" for one in muted}.intersection(os.listdir(path.parent)):  # noqa: PTH208
            with contextlib.suppress(BadInput):
                read_file(home, path.with_name(name), None, Ingested())


def _note_unfinished(path: Path, file: BinaryIO, offset: int, total: Ingested) -> None:
    file.seek(offset)
    if file.read(4096).strip(b"\xef\xbb\xbf \t\r\n\x1a"):
        total.problems.append(clean(f"{path}: the last line is incomplete. It will be read if it is ever finished."))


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


def open_transcript(path: Path) -> BinaryIO:
    """The file as UTF-8 with one record on each line."""
    try:
        if opencode.is_session(path):
            return io.BytesIO(opencode.as_lines(path))
        if path.suffix.lower() == ".zst":
            return _decompressed(path)
        with path.open("rb") as file:
            head = file.read(4096)
        encoding = encoding_of(head)
        if encoding is None and not head.startswith(b"{"):
            raise NotATranscript(f"{path} is a binary file. Afterword reads {_FORMATS}.")
        if encoding in (None, "utf-8", "utf-8-sig") and not documents.is_spread(head) and not _ends_lines_with_cr(head):
            return path.open("rb", buffering=1 << 18)  # lines are long
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    text = read_text(path)
    if not documents.is_spread(text[:4096].encode()):
        return io.BytesIO(text.encode())
    converted, broken_at = documents.as_lines(text)
    if broken_at:
        raise BadInput(f"{path} is cut off or damaged at line {broken_at}, so nothing was read. Give a whole copy.")
    return io.BytesIO(converted)


def _decompressed(path: Path) -> BinaryIO:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        return io.BytesIO(zstd.decompress(path.read_bytes()))
    except zstd.ZstdError as error:
        raise BadInput(f"{path} is cut off or damaged ({error}), so nothing was read. Give a whole copy.") from error


def _ends_lines_with_cr(head: bytes) -> bool:
    return b"\r" in head.rstrip(b"\r") and b"\n" not in head


def reader_for(path: Path, file: BinaryIO) -> type[Reader] | None:
    """None for a file that holds nothing yet."""
    seen = False
    for records, _ in itertools.islice(lines(file), 200):
        seen = seen or records != []
        for record in records or ():
            if reader := next((reader for reader in READERS if reader.recognises(record)), None):
                return reader
    file.seek(0)
    if seen or file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"", b"{"):
        raise NotATranscript(f"{path} is not a conversation that Afterword can read. It reads {_FORMATS}.")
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
