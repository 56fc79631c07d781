"""Which project a conversation's work was done in, when its folder does not say: it has gone, or it is no repository."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.records import Conversation
from afterword.store import archive
from afterword.store import projects as known
from afterword.text.references import TRUNKS

# Tools that make a folder for each task keep them under a name such as these.
_TASK_FOLDERS = re.compile(r"\.?(?:worktrees?|workspaces|tasks)")
_BESIDE = re.compile(r"(.+)[._-]worktrees?")
_MOST_OF_THE_WORK = 2 / 3


@dataclass(frozen=True, slots=True)
class Misfiled:
    conversation: str
    project: str  # where it is
    belongs_to: str
    reason: str


@dataclass(frozen=True, slots=True)
class _Place:
    reason: str
    root: Path | None = None
    key: str | None = None  # if no folder has it
    inside: str = ""


class _Evidence:
    def __init__(self, home: Home) -> None:
        self._db = home.db
        self._repository = cache(_repository)

    @cached_property
    def _roots(self) -> dict[str, Path]:
        return {key: Path(root) for key, root in known.roots(self._db).items() if not key.startswith("dir:")}

    @cached_property
    def _worktrees(self) -> dict[Path, Path]:
        return {tree: root for root in self._roots.values() for tree in projects.worktrees_of(root)}

    def place_of(self, one: Conversation) -> _Place | None:
        recorded = known.known_as(self._db, one.remote) if one.remote else None
        if not one.project.startswith("dir:") and one.project != "unknown":
            # The folder is another repository today.
            return _Place("its transcript names that remote", key=recorded) if recorded else None
        if one.folder and os.path.isdir(one.folder):  # noqa: PTH112 - never raises
            return self._entered(one, Path(one.folder))
        by_remote = _Place("its transcript names that remote", key=recorded or one.remote) if one.remote else None
        # Codex records the remote itself. Other hosts only show one that was pushed to, which may be a fork's.
        if not one.folder or (by_remote and one.host == "codex"):
            return by_remote
        folder = Path(one.folder.replace("\\", "/"))
        return self._deleted(one, folder) or by_remote or _with_its_siblings(folder)

    def _entered(self, one: Conversation, folder: Path) -> _Place | None:
        used = archive.files_used(self._db, one.number)
        places = [(folder / file).parent for file, changed in used if changed] or [
            (folder / file).parent for file, _ in used
        ]
        places = [place for place in places if place.is_relative_to(folder)] or [Path(one.entered or folder)]
        [(root, count)] = Counter(map(self._repository, places)).most_common(1)
        real = folder.resolve()
        if root is None or not root.is_relative_to(real) or count < _MOST_OF_THE_WORK * len(places):
            return None
        return _Place(
            "its work was done in that repository", root, inside=root.relative_to(real).as_posix().removesuffix(".")
        )

    def _deleted(self, one: Conversation, folder: Path) -> _Place | None:
        for part in (folder, *folder.parents):
            beside = _BESIDE.fullmatch(part.name)
            if root := self._worktrees.get(part) or (beside and self._root_at(part.with_name(beside[1]))):
                return _Place("it ran in a worktree that was deleted", root)
        names = {name.lower() for name in _after_task_folder(folder)[:2]}
        named = [key for key, root in self._roots.items() if names & {root.name.lower(), projects.name_of(key).lower()}]
        if len(named) == 1:
            return _Place("it ran in a task's folder that is named after that project", key=named[0])
        # `git worktree add ../shop-refunds`. Only its files tell it from an unrelated `shop-admin`.
        for cut in reversed([found.start() for found in re.finditer(r"(?<=\w)[._-]", folder.name)]):
            if (root := self._root_at(folder.with_name(folder.name[:cut]))) and self._shares_work(one, root):
                return _Place("it ran in a worktree that was deleted", root)
        return None

    def _root_at(self, folder: Path) -> Path | None:
        return root if (root := self._repository(folder)) == folder.resolve() else None

    def _shares_work(self, one: Conversation, root: Path) -> bool:
        branch = archive.last_branch(self._db, one.number)
        if branch and branch not in TRUNKS and projects.has_branch(root, branch):
            return True
        files = [
            file for file, _ in archive.files_used(self._db, one.number) if projects.is_inside(file) and "/" in file
        ]
        return len(files) >= 2 and sum(os.path.exists(root / file) for file in files) >= _MOST_OF_THE_WORK * len(files)  # noqa: PTH110


def _repository(folder: Path) -> Path | None:
    existing = next((part for part in (folder, *folder.parents) if os.path.isdir(part)), folder)  # noqa: PTH112
    root = projects.checkout_of(str(existing)).root
    return root if os.path.exists(root / ".git") else None  # noqa: PTH110


def _after_task_folder(folder: Path) -> tuple[str, ...]:
    marks = [at for at, name in enumerate(folder.parts) if _TASK_FOLDERS.fullmatch(name.lower())]
    return folder.parts[marks[-1] + 1 :] if marks else ()


def _with_its_siblings(folder: Path) -> _Place | None:
    """`workspaces/REPO/TASK`, of a repository that is not on this machine. Its tasks at least are one project."""
    after = _after_task_folder(folder)
    if len(after) != 2 or re.search(r"\d", after[0]):
        return None
    return _Place("it ran in one of a project's task folders", key=f"dir:{folder.parent}")


def misfiled(home: Home, *, mend: bool, unasked: bool = False) -> list[Misfiled]:
    """`unasked` leaves alone what the user filed, or an earlier release: memories may have been learned under that project."""
    db, evidence, found = home.db, _Evidence(home), []
    for one in archive.loosely_filed(db, movable_only=unasked):
        place = evidence.place_of(one)
        key = place and (projects.of_folder(db, place.root, register=mend).key if place.root else place.key)
        if not place or not key or (key := known.canonical(db, key)) == one.project:
            continue
        found.append(Misfiled(one.id, one.project, key, place.reason))
        if mend:
            with db.write():
                if not known.place(db, key):
                    known.register(
                        db, key, key.removeprefix("dir:") if key.startswith("dir:") else one.folder or "", None, []
                    )
                archive.refile(db, one, key, place.inside)
                # What was learned in a folder that has gone goes with its last conversation.
                is_gone = one.project.startswith("dir:") and not os.path.isdir(one.folder or "")  # noqa: PTH112
                if is_gone and not archive.count_conversations(db, one.project):
                    known.merge(db, one.project, key)
    return found
