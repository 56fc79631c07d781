"""Telling which tool wrote a file, and saving what it holds."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from afterword import projects
from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.save import save
from afterword.memory.validation import claim_of, validated
from afterword.projects import Project, name_of
from afterword.records import LOADED_BY, Memory, Source, new_id
from afterword.store import foreign, ledger, memories
from afterword.store import projects as known
from afterword.text.clean import clean, read_text
from afterword.transfer import markdown, native, notes, tables, tools
from afterword.transfer.rows import GLOBAL, Imported, Row, Unreadable

_FORMATS = (
    "Afterword reads its own exports, Claude Code's memory folder, CLAUDE.md and AGENTS.md, Markdown notes, CSV, "
    "claude-mem's database, mem0's JSON and the MCP memory server's JSON Lines."
)
_MARKDOWN = (".md", ".markdown")
Found = tuple[Path, Row | Unreadable]


def import_path(
    home: Home, path: Path, project: Project | None, *, dry_run: bool, progress: Callable[[str, int, int], None] | None
) -> Imported:
    """`project` takes the place of any that a row names."""
    if not path.is_dir() and not path.is_file():
        raise BadInput(f"{path} does not exist or is not an ordinary file. Check the path.")
    importer = _Importer(home, path, project, dry_run)
    try:
        text = None if path.is_dir() or _is_database(path) else read_text(path)
        if text is not None and native.recognises(text):
            result = native.restore(home, text, project.key if project else None, dry_run=dry_run)
        else:
            name, found = _read_folder(path, importer.root) if path.is_dir() else _read_file(path, text, importer.root)
            result = importer.take(name, found, progress)
        if result.problems and not result.imported and not result.duplicates:
            raise BadInput("\n".join([f"Nothing in {path} could be imported:", *result.problems[:20], ""]))
    except BadInput as error:
        raise BadInput(f"{error} {_FORMATS}".replace("\n ", "\n")) from error
    return result


def _is_database(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(foreign.SIGNATURE)) == foreign.SIGNATURE
    except OSError:
        return False


def _read_file(path: Path, text: str | None, root: Path | None) -> tuple[str, list[Found]]:
    name, rows = _rows(path, text, root)
    return name, [(path, row) for row in rows]


def _rows(path: Path, text: str | None, root: Path | None) -> tuple[str, list[Row | Unreadable]]:
    if text is None:
        return "claude-mem", list(tools.claude_mem(path))
    if not text.strip():
        raise BadInput(f"{path} is empty.")
    if text.lstrip().startswith(markdown.EXPORT_MARK):
        return "markdown", list(markdown.read_export(path.name, text))
    if path.suffix.lower() in _MARKDOWN:
        name, rows = notes.read(path.absolute(), text, root)
        return name, list(rows)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[")):
        return tools.json_rows(path, text)
    return "csv", list(tables.read(path.name, text))


def _read_folder(folder: Path, root: Path | None) -> tuple[str, list[Found]]:
    if (database := folder / "claude-mem.db").is_file():
        return _read_file(database, None, root)
    names: set[str] = set()
    found: list[Found] = []
    for path in _pages(folder):
        try:
            if (text := read_text(path)).strip():
                name, rows = _read_file(path, text, root)
                names.add(name)
                found += rows
        except BadInput as error:
            found.append((path, Unreadable("whole file", str(error))))
    if not found:
        raise BadInput(f"{folder} holds no Markdown notes.")
    return ", ".join(sorted(names)), found


def _pages(folder: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        paths = (Path(place, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in _MARKDOWN and path.is_file())


class _Importer:
    def __init__(self, home: Home, path: Path, project: Project | None, dry_run: bool) -> None:
        self._home, self._path, self._chosen, self._dry_run = home, path, project, dry_run
        self._projects: dict[str | None, Project] = {}
        self._seen: set[str] = set()
        self._run = new_id()
        self._default = project or self._project_beside(path) or projects.find(home.db, None, register=not dry_run)
        self.root = self._default.root

    def _project_beside(self, path: Path) -> Project | None:
        """An instruction file belongs to the repository that holds it."""
        found = projects.of_folder(self._home.db, path.absolute().parent)
        if notes.is_instruction_file(path) and found.root and (found.root / ".git").exists():
            return projects.of_folder(self._home.db, found.root, register=not self._dry_run)
        return None

    def take(self, name: str, found: list[Found], progress: Callable[[str, int, int], None] | None) -> Imported:
        result = Imported(name)
        for done, (path, row) in enumerate(found, 1):
            try:
                if isinstance(row, Unreadable):
                    raise BadInput(row.cause)
                memory = self._memory(path, row)
                result.count(memory.project, is_new=self._save(memory))
            except BadInput as error:
                file = f"{path.relative_to(self._path)}, " if path != self._path else ""
                result.problems.append(clean(f"{file}{row.where}: {error}"))
            if progress:
                progress("Importing", done, len(found))
        result.run = self._run if result.imported and not self._dry_run else None
        return result

    def _memory(self, path: Path, row: Row) -> Memory:
        project = None if (row.project or "").lower() == GLOBAL else self._project(row.project)
        key = project.key if project else None
        # The same row always gets the same id, which is how one that has been erased is known.
        identity = hashlib.sha256(f"import:{key}:{memories.wording(clean(row.text))}".encode()).hexdigest()[:24]
        memory = Memory(
            id=identity,
            kind=row.kind,
            text=row.text,
            created=self._home.now(),
            source=Source(name=row.source, time=row.time, locator=f"{path.absolute()}, {row.where}"),
            project=key,
            cues=row.cues,
            tags=row.tags,
            files=tuple(map(project.relative, row.files)) if project else row.files,
            privacy=row.privacy,
            pinned=row.pinned,
            key=row.key,
            deadline=row.deadline,
            claim=claim_of(*row.claim.partition("=")[::2]) if row.claim else None,
        )
        return validated(self._home, memory)

    def _project(self, named: str | None) -> Project:
        """One that is not known here keeps its name, under which it can be searched and merged."""
        if self._chosen or named is None or named in (self._default.key, self._default.name):
            return self._default
        if named not in self._projects:
            db = self._home.db
            if Path(named).is_absolute():
                self._projects[named] = projects.of_folder(db, Path(clean(named)), register=not self._dry_run)
            else:
                keys = [key for key in known.roots(db) if name_of(key) == named]
                key = known.known_as(db, clean(named)) or (keys[0] if len(keys) == 1 else clean(named))
                self._projects[named] = projects.by_key(db, key)
        return self._projects[named]

    def _save(self, memory: Memory) -> bool:
        """Whether it is new."""
        home, is_repeat = self._home, memory.id in self._seen
        self._seen.add(memory.id)
        twins = [twin for twin in memories.with_wording(home.db, memory.project, memory.text) if not self._undone(twin)]
        loaded = {tag for tag in memory.tags if tag.startswith(LOADED_BY)}
        if not self._dry_run and any(twin.status == "active" and not loaded <= set(twin.tags) for twin in twins):
            save(home, replace(memory, id=new_id(), key=None), reason="imported", run=self._run)
        earlier = memories.get(home.db, memory.id)
        was_erased = (earlier and earlier.status == "erased") or home.scrubber(memory.project).matches(memory.text)
        if is_repeat or twins or was_erased:
            return False
        fresh = replace(memory, id=new_id()) if earlier else memory
        return self._dry_run or save(home, fresh, reason="imported", run=self._run).outcome != "duplicate"

    def _undone(self, memory: Memory) -> bool:
        """Undoing an import hides its memories, but unlike forgetting does not ask that they stay away."""
        events = ledger.about(self._home.db, memory.id) if memory.status == "forgotten" else []
        return bool(events) and events[0].id in ledger.undone(events)
