"""A folder as a target: `team` or `personal`, then a folder for each project and stream, then segments.

Segments are believed for what they hold, never for their names, so a duplicate adds nothing and a half-copied one gives
what it has. Whatever the folder lacks is written again, in a new file, by any replica that has it.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from afterword.errors import AfterwordError, BadInput
from afterword.files import replacing
from afterword.projects import name_of
from afterword.store import replica, sync
from afterword.store.database import Database
from afterword.store.ledger import ERASED, REDACTED, Event, Stream
from afterword.store.sync import Target
from afterword.sync import segments
from afterword.sync.transport import StreamOffer, printable, stream_name

_LARGEST_FILE = 64 << 20
_RANGE = re.compile(r"\d{8}-(\d{8,18})-.*\.jsonl")
_ORIGINAL = re.compile(r"(.*-[0-9a-f]{10})(?![0-9a-f]).*")  # of a folder that a cloud drive has copied
# Enough of a hash to see whether two segments agree. The events themselves are verified in full.
_MARK = 12


class _Summary(msgspec.Struct, array_like=True):
    stamp: list[int]
    with_text: set[str]
    damage: str | None
    erases: set[str] = set()
    author: str = ""
    stream: Stream | None = None
    first: int = 0
    marks: list[str] = []
    hash: str = ""
    redacts: set[str] = set()

    @property
    def last(self) -> int:
        return self.first + len(self.marks) - 2


@dataclass
class _Chain:
    """The segments that make up a stream from its start."""

    marks: list[str] = field(default_factory=lambda: [""])
    paths: list[str] = field(default_factory=list)


class SharedFolder:
    def __init__(self, db: Database, target: Target) -> None:
        self.problems: list[str] = []
        self._db, self._root = db, Path(target.address)
        self._base = self._root / ("personal" if target.personal else "team")
        self._files: dict[str, _Summary] = {}
        self._shelves: set[str] = set()
        self._chains: dict[tuple[str, Stream], _Chain] = {}
        self._remembered = sync.file_summaries(db, target.number)
        if not self._root.is_dir():
            state = "is a file" if self._root.exists() else "does not exist"
            raise AfterwordError(f"The folder {self._root} {state}. Create or mount it, then sync again.")
        other = self._root / ("team" if target.personal else "personal")
        if not target.number and any(other.glob("*/*/[0-9]*-*.jsonl")):
            advice = (
                "Private memories need a folder of their own." if target.personal else "Add --personal if it is yours."
            )
            raise BadInput(f"{self._root} is a {other.name} sync folder. {advice}")
        # On a shared drive, whoever may use the folder must be able to read each file and to erase from it.
        self._mode = 0o700 if target.personal else stat.S_IMODE(self._root.stat().st_mode)

    def offers(self, shelves: Sequence[str]) -> list[StreamOffer]:
        self._shelves.update(shelves)
        return [offer for shelf in shelves for offer in self._offers_on(shelf)]

    def _offers_on(self, shelf: str) -> list[StreamOffer]:
        folder = self._base / _shelf_folder(shelf)
        # A cloud drive makes "name (1)" when two machines create one folder at the same time.
        copies = sorted(self._base.glob(f"{folder.name}*/"))
        found = {path: self._summary(path) for copy in copies for path in _files_under(copy)}
        self._files = {path: old for path, old in self._files.items() if not path.startswith(str(folder))} | found
        for known in [known for known in self._chains if known[0] == shelf]:
            del self._chains[known]
        offers: dict[Stream, StreamOffer] = {}
        for path, summary in sorted(found.items(), key=lambda entry: (entry[1].first, entry[0])):
            if summary.stream is None:
                continue
            chain = self._chains.setdefault((shelf, summary.stream), _Chain())
            held = chain.marks[summary.first - 1 : summary.last + 1]
            if held and held == summary.marks[: len(held)]:
                chain.paths.append(path)
                if more := summary.marks[len(held) :]:
                    chain.marks += more
                    offers[summary.stream] = StreamOffer(
                        shelf, summary.stream, summary.author, summary.last, summary.hash
                    )
        return list(offers.values())

    def _summary(self, path: str) -> _Summary:
        try:
            status = os.lstat(path)
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            known = self._files.get(path)
            if known is None and path in self._remembered:
                known = msgspec.json.decode(self._remembered[path], type=_Summary)
            if known and known.stamp == stamp:
                return known
            data = _read(path)
        except OSError as error:
            return _Summary([], set(), f"it cannot be read ({error.strerror})")
        segment = segments.decode(data)
        summary = _Summary(stamp, segments.subjects_with_text(data), segment.damage, author=segment.author)
        if events := segment.events:
            summary.stream, summary.first, summary.hash = events[0].stream, events[0].position, events[-1].hash
            summary.marks = [events[0].previous[:_MARK], *(event.hash[:_MARK] for event in events)]
            summary.erases = {event.subject for event in events if event.type == ERASED}
            summary.redacts = {event.subject for event in events if event.type == REDACTED}
        return summary

    def read(self, offer: StreamOffer, after: int) -> list[Event]:
        chain = self._chains[offer.shelf, offer.stream]
        found: list[Event] = []
        for path in chain.paths:
            if self._files[path].first <= after + 1 <= self._files[path].last:
                with contextlib.suppress(OSError):
                    events = [event for event in segments.decode(_read(path)).events if event.position > after]
                    found = max(found, events, key=len)
        return found

    def erased(self, subjects: set[str]) -> set[str]:
        return {
            subject for summary in self._files.values() for subject in (summary.erases | summary.redacts) & subjects
        }

    def write(self, shelf: str, author: str, events: list[Event]) -> None:
        first, last = events[0], events[-1]
        folder = self._base / _shelf_folder(shelf) / _stream_folder(first.stream)
        with self._db.write():
            writer = replica.current(self._db)
        try:
            for part in (self._base, folder.parent, folder):
                if part.is_symlink():
                    raise AfterwordError(f"{part} is a link, which sync does not follow. Remove it.")
                if not part.is_dir():
                    part.mkdir(exist_ok=True)
                    with contextlib.suppress(OSError):
                        part.chmod(self._mode | 0o700)
        except OSError as error:
            raise AfterwordError(f"Cannot write to {self._root}: {error.strerror}. Check its permissions.") from error
        name = f"{first.position:08}-{last.position:08}-{last.hash[:8]}-{writer[:8]}.jsonl"
        self._put(folder / name, segments.encode(shelf, author, events))

    def _put(self, path: Path, data: bytes) -> None:
        if path.is_symlink():
            path.unlink()
        with replacing(path) as scratch:
            scratch.write_bytes(data)
            with contextlib.suppress(OSError):
                scratch.chmod(self._mode & 0o666 | 0o600)

    def other_shelves(self) -> list[str]:
        asked = set(map(_shelf_folder, self._shelves))
        folders = [folder for folder in sorted(self._base.glob("*/")) if not folder.name.startswith(tuple(asked))][:5]
        firsts = [path for folder in folders for path in sorted(_files_under(folder))[:1]]
        return [printable(shelf, 200) for path in firsts if (shelf := segments.decode(_read(path)).shelf)]

    def finish(self, target: int) -> None:
        # Looked at afresh: what this sync wrote may hold an erasure, or mend a gap.
        self.offers(list(self._shelves))
        self._drop_erased_text()
        self.problems += self._damage()
        summaries = {path: msgspec.json.encode(summary, order="deterministic") for path, summary in self._files.items()}
        with self._db.write():
            for path in summaries.keys() | self._remembered.keys():
                if summaries.get(path) != self._remembered.get(path):
                    sync.set_file_summary(self._db, target, path, summaries.get(path))

    def _drop_erased_text(self) -> None:
        erased = {subject for summary in self._files.values() for subject in summary.erases}
        for path, summary in self._files.items():
            if not erased.isdisjoint(summary.with_text):
                try:
                    self._put(Path(path), segments.without_text(_read(path), erased))
                except (OSError, AfterwordError):
                    self.problems.append(
                        f"{self._shown(path)} holds erased text and cannot be changed. Its owner must sync."
                    )

    def _damage(self) -> Iterator[str]:
        """Only what still keeps events from arriving."""
        used = {path for chain in self._chains.values() for path in chain.paths}
        reached = {
            (_shelf_folder(shelf), _stream_folder(stream)): len(chain.marks) - 1
            for (shelf, stream), chain in self._chains.items()
        }
        for path, summary in sorted(self._files.items()):
            *_, shelf, stream, name = Path(path).parts
            own = (_ORIGINAL.sub(r"\1", shelf), _ORIGINAL.sub(r"\1", stream))
            end, claimed = reached.get(own, 0), _RANGE.fullmatch(name)
            if summary.stream and path not in used:
                gap = f"events {end + 1} to {summary.first - 1} are missing"
                why = gap if summary.first > end + 1 else "it forks: another file has other events in the same places"
            elif claimed and int(claimed[1]) > end:
                why = summary.damage or "it is cut off"
            else:
                continue
            writer = stream_name(summary.stream or Stream(stream, "", ""), summary.author)
            yield f"{writer} is set aside at {self._shown(path)}: {why}."

    def _shown(self, path: str) -> str:
        return printable(os.path.relpath(path, self._root), 300)


def _shelf_folder(shelf: str) -> str:
    readable = re.sub(r"[^a-z0-9]+", "-", name_of(shelf).lower()).strip("-")[:40] or "project"
    return f"{readable}-{_tag(shelf)}"


def _stream_folder(stream: Stream) -> str:
    return f"{re.sub(r'[^a-z0-9]', '_', stream.replica[:24])}-{_tag(repr(tuple(stream)))}"


def _tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _files_under(folder: Path) -> Iterator[str]:
    """Links are not followed: the folder may be in a repository that others write to."""
    if folder.is_symlink() or folder.parent.is_symlink() or not folder.is_dir():
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise AfterwordError(f"Cannot read {folder}: {error.strerror}. Check its permissions.") from error
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield entry.path
        elif entry.is_dir(follow_symlinks=False):
            yield from _files_under(Path(entry.path))


def _read(path: str) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, _LARGEST_FILE))
