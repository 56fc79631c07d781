"""Putting a transcript's entries into the archive: redacted, capped and each only once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.hosts.entries import Called, Entry, Returned, Said, Thread, Titled
from afterword.projects import Project
from afterword.records import Source, ToolCall, Turn
from afterword.store import archive, index
from afterword.store.database import hash64
from afterword.text.clean import clean, without_private
from afterword.text.shell import is_our_own, is_test_run, shows_failure

LONGEST_TURN = 32_000
_LONGEST_SUMMARY = 200
_LONGEST_OUTPUT = 800
# Redaction sees this much beyond each cut, so that a cut never hides a secret's shape from it.
_MARGIN = 2000
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{400,}={0,2}")


@dataclass
class _Part:
    """One conversation's share of a batch, ready to be written."""

    key: str
    project: Project
    folder: str | None
    title: str | None = None
    rows: list[tuple[Turn, list[index.Passage], bool] | tuple[int, ToolCall]] = field(default_factory=list)
    outcomes: list[tuple[int, bool, str]] = field(default_factory=list)


class Archiver:
    """For the entries of one file. `project` overrides the folders that they name."""

    def __init__(self, home: Home, project: Project | None) -> None:
        self._home, self._project = home, project
        self._storable = home.storable()
        self._folders: dict[str, Project] = {}
        self._commands: dict[int, str] = {}
        self.turns = 0
        self.conversations: set[int] = set()

    @contextmanager
    def writing(self, entries: Sequence[Entry]) -> Iterator[None]:
        """Writes the entries, and leaves the transaction open for the caller to move its cursor in."""
        threads: dict[Thread, list[Entry]] = defaultdict(list)
        for entry in entries:
            threads[entry.thread].append(entry)
        parts = {thread: self._prepare(thread, found) for thread, found in threads.items()}
        with self._home.db.write():
            for thread, part in parts.items():
                if part:
                    self._write(thread, part)
            yield

    def _prepare(self, thread: Thread, entries: list[Entry]) -> _Part | None:
        part = self._open(thread, entries)
        if part is None:
            return None
        for entry in entries:
            if isinstance(entry, Said):
                self._add_turn(part, entry)
            elif isinstance(entry, Titled):
                part.title = self._excerpt(entry.title, _LONGEST_SUMMARY) or None
            elif isinstance(entry, Called):
                self._add_call(part, entry)
            else:
                self._add_outcome(part, entry)
        return part

    def _open(self, thread: Thread, entries: list[Entry]) -> _Part | None:
        db = self._home.db
        # Plain chats choose their own ids, so two projects may well use the same ones.
        scope = self._project.key if self._project and thread.host == "chat" else ""
        key = clean(f"{thread.host}:{thread.conversation}:{thread.agent}:{scope}")
        known = archive.conversation_with_key(db, key)
        folders = (entry.folder for entry in entries if isinstance(entry, Said | Called) and entry.folder)
        folder = known.folder if known else next(map(clean, folders), None)
        project = self._project or self._project_of(folder)
        if known and project.key != known.project:
            project = projects.by_key(db, known.project)
        excluded = projects.is_excluded(self._home.settings.capture.exclude, project, folder)
        return None if excluded or archive.is_muted(db, clean(thread.conversation)) else _Part(key, project, folder)

    def _project_of(self, folder: str | None) -> Project:
        if folder is None:
            return Project("unknown", None)
        if folder not in self._folders:
            self._folders[folder] = projects.of_folder(self._home.db, Path("/", folder), register=True)
        return self._folders[folder]

    def _add_turn(self, part: _Part, said: Said) -> None:
        text = self._excerpt(said.text, LONGEST_TURN)
        if len(text) > 400:
            text = _BASE64.sub("[binary data]", text)
        if not text:
            return
        identifier = archive.turn_id(f"{said.thread.host if said.id_is_global else part.key}:{said.id}")
        source = Source(turn=clean(said.id), time=said.time, speaker=said.speaker and self._excerpt(said.speaker, 100))
        branch = said.branch and clean(said.branch)
        turn = Turn(id=identifier, role=clean(said.role), text=text, source=source, project="", branch=branch)
        part.rows.append((turn, index.passages_of(text), said.revises))

    def _add_call(self, part: _Part, called: Called) -> None:
        if is_our_own(called.name, called.summary):
            return
        key = _call_key(called.thread, called.id)
        self._commands[key] = summary = self._excerpt(called.summary, _LONGEST_SUMMARY, keep_end=False)
        file = called.file and self._relative(part, clean(called.file))
        call = ToolCall(
            name=clean(called.name), summary=summary, file=file, changes_file=called.changes_file, time=called.time
        )
        part.rows.append((key, call))

    def _relative(self, part: _Part, file: str) -> str:
        """From the root of the checkout that the conversation ran in, which may since have gone."""
        root = self._root(part)
        return file[len(root) + 1 :] if root and file.startswith(f"{root}/") else file

    def _root(self, part: _Part) -> str | None:
        root, folder = part.project.root, part.folder
        return str(root) if root and (not folder or f"{folder}/".startswith(f"{root}/")) else folder

    def _add_outcome(self, part: _Part, returned: Returned) -> None:
        key = _call_key(returned.thread, returned.id)
        command = self._commands.pop(key, None)
        if command is None:
            command = archive.call_summary(self._home.db, key)
        # `pytest | tail` exits 0 whatever the tests did.
        failed = returned.failed or (is_test_run(command) and shows_failure(returned.output[-3000:]))
        part.outcomes.append((key, failed, self._excerpt(returned.output, _LONGEST_OUTPUT) if failed else ""))

    def _excerpt(self, text: str, limit: int, *, keep_end: bool = True) -> str:
        if len(text) > limit + 2 * _MARGIN:
            text = without_private(text)
        if len(text) > limit + 2 * _MARGIN:
            text = text[: limit + _MARGIN] + (f"\n{text[-limit // 2 - _MARGIN :]}" if keep_end else "")
        text = self._storable(text).strip()
        if len(text) <= limit:
            return text
        return f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}" if keep_end else text[:limit]

    def _write(self, thread: Thread, part: _Part) -> None:
        db = self._home.db
        if part.rows or archive.conversation_with_key(db, part.key):
            self._write_rows(thread, part)
        for outcome in part.outcomes:
            archive.set_outcome(db, *outcome)

    def _write_rows(self, thread: Thread, part: _Part) -> None:
        db = self._home.db
        identity = (part.key, thread.host, clean(thread.conversation), bool(thread.agent))
        number, position = archive.open_conversation(db, *identity, part.project.key, part.folder)
        first = position
        times: list[datetime] = []
        added, revised = [], []
        for row in part.rows:
            if len(row) == 2:
                position += archive.add_call(db, number, position, *row)
                continue
            turn, passages, revises = row
            if turn_number := archive.add_turn(db, number, position, turn):
                added.append((turn_number, passages))
                times += [turn.source.time] if turn.source.time else []
                position += 1
            elif revises:
                revised.append(turn)
        index.add_turns(db, added)
        for turn in revised:
            archive.set_text(db, turn.id, turn.text)
        archive.extend_conversation(db, number, position, times, part.title)
        if added:
            db.set_meta("last_capture", self._home.now())
        self.turns += len(added)
        if position > first:
            self.conversations.add(number)


def _call_key(thread: Thread, identifier: str) -> int:
    # Long ids are random, and a fork repeats them. Short ones are only unique within their conversation.
    return hash64(f"{thread.host}:{'' if len(identifier) >= 20 else thread.conversation}:{identifier}")
