"""Putting a transcript's entries into the archive: redacted, capped and each only once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from afterword import projects
from afterword.home import Home
from afterword.hosts.entries import Called, Described, Entry, Returned, Rewound, Said, Thread, Titled
from afterword.ingest import commits
from afterword.projects import Project
from afterword.projects.remotes import normalise_remote
from afterword.records import PULL_REQUEST, SUMMARY, Source, ToolCall, Turn
from afterword.store import archive, index
from afterword.store.database import hash64
from afterword.text.clean import clean, without_private
from afterword.text.erased import Scrubber
from afterword.text.prompts import without_preamble
from afterword.text.secrets import redact
from afterword.text.shell import failure_excerpt, is_our_own, is_test_run, shows_failure
from afterword.times import to_ms

LONGEST_TURN = 32_000
_LONGEST_SUMMARY = 200
_LONGEST_PATH = 1000
_OUTPUT_READ = 10_000
# Redaction sees this much beyond each cut, so that a cut never hides a secret's shape from it.
_MARGIN = 2000
_NESTED_WORKTREE = re.compile(r"^\.(?:\w+/)?worktrees/[^/]+/")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{400,}={0,2}")


class _Spoken(NamedTuple):
    turn: Turn
    passages: list[index.IndexedPassage]
    revises: bool
    origin: str | None


class _Done(NamedTuple):
    key: int
    call: ToolCall


@dataclass
class _Part:
    """One conversation's share of a batch, ready to be written."""

    key: str
    project: Project
    folder: str | None
    storable: Callable[[str], str]
    erased: Scrubber
    title: str | None = None
    titles_of_turns: list[tuple[str, str]] = field(default_factory=list)
    scripted: bool | None = None
    remote: str | None = None
    entered: str | None = None
    rows: list[_Spoken | _Done] = field(default_factory=list)
    outcomes: list[tuple[int, bool, str]] = field(default_factory=list)
    rewinds: list[Rewound] = field(default_factory=list)


class Archiver:
    """For the entries of one file. `project` overrides the folders that they name.

    A file that is read `from_start` may have been read before, by a reader that kept less.
    """

    def __init__(self, home: Home, project: Project | None, *, from_start: bool = False) -> None:
        self._home, self._project, self._from_start = home, project, from_start
        self._excluded: dict[str | None, bool] = {}
        self._folders: dict[str, Project] = {}
        self._running: dict[int, Called] = {}
        self._branch: str | None = None
        self._read_until: dict[int, datetime | None] = {}
        self._has_forks = False
        self._path = cache(partial(_safe_path, home.settings.privacy.patterns))
        self.turns = 0
        self.conversations: set[int] = set()

    @contextmanager
    def writing(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Writes the entries, and leaves the transaction open for the caller to move its cursor in."""
        threads: dict[Thread, list[Entry]] = defaultdict(list)
        for entry in entries:
            threads[entry.thread].append(entry)
        cuts = {thread: self._goes_off_at(thread, found) for thread, found in threads.items()}
        heard = {thread: self._on_the_record(found[: cuts[thread]]) for thread, found in threads.items()}
        parts = {thread: self._prepare(thread, found) for thread, found in heard.items() if found}
        db = self._home.db
        with db.write():
            for thread, part in parts.items():
                self._write(thread, part)
            for thread, cut in cuts.items():
                # Plain chats choose their own ids, which another chat may use too.
                if cut is not None and thread.host != "chat":
                    archive.mute(db, clean(thread.conversation))
                    archive.keep_off_the_record(db, [*filter(None, map(_lasting_key, threads[thread][cut:]))])
            yield

    def _goes_off_at(self, thread: Thread, entries: list[Entry]) -> int | None:
        """The first entry that capture is off for. It stays off, because what was seen there is talked about afterwards."""
        db = self._home.db
        origins = {entry.origin for entry in entries if isinstance(entry, Said) and entry.origin}
        if any(archive.is_muted(db, clean(name)) for name in {thread.conversation, *origins}):
            return 0
        patterns, known = self._home.settings.capture.exclude, archive.conversation_with_key(db, self._key(thread))
        filed = projects.by_key(db, known.project) if known else self._project
        if filed and projects.is_excluded(patterns, filed, known.folder if known else None):
            return 0
        located = [
            (at, entry.folder) for at, entry in enumerate(entries) if isinstance(entry, Said | Called) and entry.folder
        ]
        for at, folder in located if patterns else ():
            if folder not in self._excluded:
                project = projects.of_folder(db, Path("/", clean(folder)))
                self._excluded[folder] = projects.is_excluded(patterns, project, clean(folder))
            if self._excluded[folder]:
                return at if at > located[0][0] else 0
        return None

    def _on_the_record(self, entries: list[Entry]) -> list[Entry]:
        """Without what a fork repeats of a conversation that was not captured, and then without what sums that up."""
        if not archive.has_any_off_the_record(self._home.db):
            return entries
        keys = [*map(_lasting_key, entries)]
        off = archive.off_the_record(self._home.db, [*filter(None, keys)])
        return [
            entry
            for entry, key in zip(entries, keys, strict=True)
            if key not in off and not (off and isinstance(entry, Titled))
        ]

    def _prepare(self, thread: Thread, entries: list[Entry]) -> _Part:
        part = self._open(thread, entries)
        for entry in entries:
            if isinstance(entry, Said):
                self._add_turn(part, entry)
            elif isinstance(entry, Titled):
                title = _excerpt(part, entry.title, _LONGEST_SUMMARY)
                if entry.of_turn:
                    part.titles_of_turns.append((clean(entry.of_turn), title))
                else:
                    part.title = title or None
            elif isinstance(entry, Called):
                self._add_call(part, entry)
            elif isinstance(entry, Described):
                part.scripted = part.scripted if entry.scripted is None else entry.scripted
                self._note_remote(part, entry.remote)
            elif isinstance(entry, Rewound):
                part.rewinds.append(entry)
            else:
                self._add_outcome(part, entry)
        return part

    def _key(self, thread: Thread) -> str:
        # Plain chats choose their own ids, so two projects may well use the same ones.
        scope = self._project.key if self._project and thread.host == "chat" else ""
        return clean(f"{thread.host}:{thread.conversation}:{thread.agent}:{scope}")

    def _open(self, thread: Thread, entries: list[Entry]) -> _Part:
        db, key = self._home.db, self._key(thread)
        known = archive.conversation_with_key(db, key)
        folders = (entry.folder for entry in entries if isinstance(entry, Said | Called) and entry.folder)
        folder = known.folder if known else next(map(clean, folders), None)
        project = self._project or self._project_of(folder)
        if known and project.key != known.project:
            project = projects.by_key(db, known.project)
        storable = self._home.storable(project.key)
        return _Part(key, project, folder and self._path(folder), storable, self._home.scrubber(project.key))

    def _project_of(self, folder: str | None) -> Project:
        if folder is None:
            return Project("unknown", None)
        if folder not in self._folders:
            self._folders[folder] = projects.of_folder(self._home.db, Path("/", folder), register=True)
        return self._folders[folder]

    def _note_remote(self, part: _Part, address: str | None) -> None:
        remote = address and normalise_remote(commits.repository_of(address))
        part.remote = part.remote or (remote and _excerpt(part, remote, _LONGEST_SUMMARY))

    def _add_turn(self, part: _Part, said: Said) -> None:
        unwrapped = without_preamble(said.text) if said.role == "user" else said.text
        text = _excerpt(part, unwrapped, LONGEST_TURN)
        if len(text) > 400:
            text = _BASE64.sub("[binary data]", text)
        self._branch = said.branch or self._branch
        part.entered = self._path(said.folder) if said.folder else part.entered
        if not text or (said.time and part.erased.is_copy(text, to_ms(said.time))):
            return
        thread = said.thread
        scope = part.key.replace(clean(thread.conversation), clean(said.origin), 1) if said.origin else part.key
        name = f"{thread.host if said.id_is_global else scope}:{said.id}" + (f":{said.part}" if said.part else "")
        source = Source(turn=clean(said.id), time=said.time, speaker=said.speaker and _excerpt(part, said.speaker, 100))
        branch = said.branch and self._path(said.branch)
        turn = Turn(
            id=archive.turn_id(name), role=clean(said.role), text=text, source=source, project="", branch=branch
        )
        part.rows.append(_Spoken(turn, index.passages_of(text), said.revises or unwrapped != said.text, said.origin))

    def _add_call(self, part: _Part, called: Called) -> None:
        if is_our_own(called.name, called.summary[:_MARGIN]):
            return
        key = _call_key(called.thread, called.id)
        self._running[key] = called
        summary = _excerpt(part, called.summary, _LONGEST_SUMMARY, keep_end=False)
        file = called.file and self._path(self._relative(part, clean(called.file)))
        if called.time and part.erased.is_copy(summary or file or "", to_ms(called.time)):
            del self._running[key]
            return
        call = ToolCall(
            name=self._path(called.name),
            summary=summary,
            file=file,
            changes_file=called.changes_file,
            time=called.time,
        )
        part.rows.append(_Done(key, call))

    def _relative(self, part: _Part, file: str) -> str:
        """From the root of the checkout that the conversation ran in, which may since have gone."""
        for start in _starts_of_paths(part.project.root, part.folder):
            if file.startswith((f"{start}/", f"{start}\\")):
                inside = file[len(start) + 1 :]
                return _NESTED_WORKTREE.sub("", inside.replace("\\", "/") if "\\" in start else inside)
        return file

    def _add_outcome(self, part: _Part, returned: Returned) -> None:
        key = _call_key(returned.thread, returned.id)
        called = self._running.pop(key, None)
        if called is None and (stored := archive.call_with_key(self._home.db, key)):
            called = Called(returned.thread, returned.id, stored.name, stored.summary, time=stored.time)
        command = called.summary if called else ""
        # `pytest | tail` exits 0 whatever the tests did.
        failed = returned.failed or (is_test_run(command[:_LONGEST_SUMMARY]) and shows_failure(returned.output[-3000:]))
        output = failure_excerpt(_excerpt(part, returned.output, _OUTPUT_READ)) if failed else ""
        part.outcomes.append((key, failed, output))
        if called:
            for role, text in commits.made_by(called.name, command, returned.output, failed=failed):
                said = Said(called.thread, called.id, role, text, called.time, None, self._branch)
                self._add_turn(part, replace(said, id_is_global=len(called.id) >= 20, part=text[:40]))
                self._note_remote(part, commits.message_in(text).name if role == PULL_REQUEST else None)
            self._note_remote(part, commits.pushed_to(command, returned.output))

    def _write(self, thread: Thread, part: _Part) -> None:
        db = self._home.db
        if part.rows or archive.conversation_with_key(db, part.key):
            self._write_rows(thread, part)
        for outcome in part.outcomes:
            archive.set_outcome(db, *outcome)

    def _write_rows(self, thread: Thread, part: _Part) -> None:
        db = self._home.db
        identity = (part.key, thread.host, clean(thread.conversation), bool(thread.agent))
        number, first = archive.open_conversation(db, *identity, part.project.key, part.folder, not self._project)
        if number not in self._read_until:
            self._read_until[number] = archive.last_time(db, number) if first and self._from_start else None
        read_until = self._read_until[number]
        # What was missed may be part of what was erased, and a summary retells everything before it.
        wary = (
            read_until or part.title or any(isinstance(row, _Spoken) and row.turn.role == SUMMARY for row in part.rows)
        )
        erased = bool(wary) and thread.host != "chat" and archive.has_erasure(db, number)
        position, added, revised, times = first, [], [], []
        for row in part.rows:
            time = row.call.time if isinstance(row, _Done) else row.turn.source.time
            missed = bool(read_until and time and time <= read_until)
            if erased and (missed or (isinstance(row, _Spoken) and row.turn.role == SUMMARY)):
                continue
            if isinstance(row, _Done):
                is_new = archive.add_call(db, number, position, *row)
                is_new = is_new or (self._has_forks and archive.take_back(db, number, position, row.key, time))
            elif self._is_forks_copy(thread, number, row):
                continue
            elif turn_number := archive.add_turn(db, number, position, row.turn):
                is_new = True
                added.append((turn_number, row.passages))
            else:
                is_new = row.origin == thread.conversation and archive.take_back(
                    db, number, position, row.turn.id, time
                )
                self._has_forks |= is_new
                revised += [row.turn] if row.revises else []
            if is_new and time:
                times += [time] if isinstance(row, _Spoken) else []
                if missed:
                    archive.move_back(db, number, position, time)
            position += is_new
        index.add_turns(db, added)
        for turn in revised:
            archive.set_text(db, turn.id, turn.text)
        for rewound in part.rewinds:
            archive.rewind(db, number, clean(rewound.first), clean(rewound.replacement))
        archive.extend_conversation(db, number, position, times, None if erased else part.title)
        for host_id, title in part.titles_of_turns:
            archive.title_by_turn(db, number, host_id, title)
        archive.describe_conversation(db, number, part.scripted, part.remote, part.entered)
        if added:
            db.set_meta("last_capture", self._home.now())
        self.turns += len(added)
        if position > first:
            self.conversations.add(number)

    def _is_forks_copy(self, thread: Thread, number: int, row: _Spoken) -> bool:
        """Format 1 stored a fork's turns under ids of its own."""
        db, turn = self._home.db, row.turn
        if row.origin in (None, thread.conversation) or not archive.holds_message(db, number, turn.source.turn):
            return False
        archive.drop_copy(db, number, turn.source.turn, turn.id)
        return True


def _excerpt(part: _Part, text: str, limit: int, *, keep_end: bool = True) -> str:
    if len(text) > limit + 2 * _MARGIN:
        text = without_private(text)
    if len(text) > limit + 2 * _MARGIN:
        text = text[: limit + _MARGIN] + (f"\n{text[-limit // 2 - _MARGIN :]}" if keep_end else "")
    text = part.storable(text).strip()
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}" if keep_end else text[:limit]


def _safe_path(patterns: Sequence[re.Pattern[str]], path: str) -> str:
    """Without secrets. Erased wording stays in it, since a file is often named after what it is about."""
    return redact(clean(path)[: _LONGEST_PATH + _MARGIN], patterns)[:_LONGEST_PATH]


@lru_cache(maxsize=100)
def _starts_of_paths(root: Path | None, folder: str | None) -> list[str]:
    # A conversation that began above its repository was filed under that later.
    is_near = root and (not folder or Path(folder).is_relative_to(root) or root.is_relative_to(folder))
    return [*filter(None, [str(root) if is_near else None, folder])]


def _call_key(thread: Thread, identifier: str) -> int:
    return archive.call_key(thread.host, thread.conversation, identifier)


def _lasting_key(entry: Entry) -> int | None:
    """What the entry is known by in any fork."""
    if isinstance(entry, Called | Returned):
        return _call_key(entry.thread, entry.id)
    return hash64(f"{entry.thread.host}:{entry.id}") if isinstance(entry, Said) and entry.id_is_global else None
