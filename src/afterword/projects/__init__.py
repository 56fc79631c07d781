"""Which project a folder belongs to.

A project's key is its normalised git remote, else `git:` and its git common directory, else `dir:` and the folder.
Git's files are read directly: starting git would cost a hook more than all its other work.
"""

from __future__ import annotations

import fnmatch
import glob
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from afterword.errors import BadInput
from afterword.projects.remotes import normalise_remote
from afterword.store import projects as known
from afterword.store.database import Database
from afterword.system import birthmark
from afterword.text.clean import clean

Folder = str | os.PathLike[str] | None
_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+)', re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Project:
    key: str
    root: Path | None  # None if it is only known from another machine

    @property
    def name(self) -> str:
        return name_of(self.key)

    def relative(self, path: str, folder: Folder = None) -> str:
        """A file as memories name it: from the root if it lies inside, so that it fits every worktree."""
        whole = Path(folder or self.root or "", os.path.expanduser(path))  # noqa: PTH111 - Path's raises on "~x"
        for candidate in (Path(os.path.normpath(whole)), Path(os.path.realpath(whole))):
            if self.root and candidate.is_relative_to(self.root):
                return candidate.relative_to(self.root).as_posix()
        return Path(os.path.normpath(whole)).as_posix()


@dataclass(frozen=True, slots=True)
class Checkout:
    """One working copy of a project."""

    root: Path
    branch: str | None
    is_linked: bool  # a worktree beside the main one


@dataclass(frozen=True, slots=True)
class _Place:
    root: Path
    anchor: Path  # the git common directory, or the folder
    local_key: str
    remote: str | None = None


def name_of(key: str | None) -> str:
    return Path(key.removesuffix("/.git")).name or key if key else "global"


def is_inside(path: str) -> bool:
    """Whether a path runs from the project's root."""
    return not re.match(r"[/~\\]|\w:[/\\]|\.\./", path) and "worktrees/" not in path


def find(db: Database, given: Folder, *, register: bool = False) -> Project:
    """The project of a folder (by default the current one), or the known project with that key or name."""
    try:
        folder = Path(given or Path.cwd()).expanduser()
        if folder.is_dir():
            return of_folder(db, folder, register=register)
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(
            f"Cannot use {given or 'the current folder'} as the project: {error}. Give --project DIR."
        ) from error
    name, roots = clean(str(given)), known.roots(db)
    aliases = (name, normalise_remote(name) or "", f"dir:{clean(str(folder.absolute()))}")
    keys = [key for alias in aliases if (key := known.known_as(db, alias))][:1]
    keys = keys or [key for key in {*roots, *known.with_memories(db)} if name in (key, name_of(key))]
    if len(keys) != 1:
        raise BadInput(f"The project {name} is not a folder or one known project. `afterword projects` lists them.")
    return by_key(db, keys[0])


def by_key(db: Database, key: str) -> Project:
    place = known.place(db, key)
    return Project(key, Path(place[0]) if place else None)


def of_folder(db: Database, folder: Path, *, register: bool = False) -> Project:
    """The folder need not exist: a transcript outlives its worktree. Only `register` writes."""
    folder = Path(os.path.realpath(folder))
    if not os.path.isdir(folder) and (key := known.known_as(db, _key("dir", folder))):  # noqa: PTH112 - never raises
        return Project(key, folder)
    place = _locate(folder)
    mark = birthmark(place.anchor)
    earlier = _known_here(db, place, mark)
    wanted = known.known_as(db, place.remote) if place.remote else None
    key = wanted or earlier or place.remote or _unused(db, place.local_key, mark)
    if register:
        if place.remote and not wanted and earlier:
            key = place.remote
        names = [place.local_key, _key("dir", place.root), *filter(None, [place.remote])]
        if known.place(db, key) != (clean(str(place.root)), mark) or any(known.known_as(db, n) != key for n in names):
            with db.write():
                if earlier and earlier != key:
                    known.merge(db, earlier, key)
                known.register(db, key, clean(str(place.root)), mark, names)
    return Project(key, place.root)


def worktrees_of(root: Path) -> list[Path]:
    """Git remembers one whose folder was deleted until it is pruned."""
    return [Path(_read(link)).parent for link in (root / ".git" / "worktrees").glob("*/gitdir")]


def has_branch(root: Path, branch: str) -> bool:
    refs = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
    packed = _read(root / ".git" / "packed-refs").split()
    return any(ref in packed or os.path.isfile(root / ".git" / ref) for ref in refs)  # noqa: PTH113 - never raises


def checkout_of(folder: str) -> Checkout:
    """A folder that has gone is taken to have been a checkout of its own."""
    path = Path(os.path.realpath(folder))
    for root in (path, *path.parents) if os.path.isdir(path) else ():  # noqa: PTH112 - never raises
        if os.path.exists(git := root / ".git"):  # noqa: PTH110
            head = _read((root / _read(git).removeprefix("gitdir:").strip() if git.is_file() else git) / "HEAD")
            # With the reftable format, HEAD names no real branch.
            branch = head.partition("refs/heads/")[2].removesuffix(".invalid")
            return Checkout(root, clean(branch) or None, is_linked=git.is_file())
    return Checkout(path, None, is_linked=False)


def is_excluded(patterns: Sequence[str], project: Project, folder: str | None) -> bool:
    """A pattern is a project's key, or a folder or glob that covers the folder or one above it.

    Either may be written through a link or in other letter case: storing too little is the smaller mistake.
    """
    if not patterns:
        return False
    starts = {Path(form) for start in (folder, project.root) if start for form in (start, os.path.realpath(start))}
    names = {_folded(name) for name in (project.key, *(str(up) for start in starts for up in (start, *start.parents)))}
    globs = {_folded(form) for pattern in patterns for form in _forms_of(pattern)}
    return any(name == one or fnmatch.fnmatchcase(name, one) for one in globs for name in names)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def _forms_of(pattern: str) -> list[str]:
    """As written, with the links on the way to it followed, and wherever the links that it matches lead."""
    written = os.path.expanduser(pattern).rstrip("/") or "/"  # noqa: PTH111
    if not Path(written).is_absolute():
        return [written]
    matched = glob.glob(written, include_hidden=True)  # noqa: PTH207
    return [written, *map(os.path.realpath, [written, *matched])]


def _known_here(db: Database, place: _Place, mark: str | None) -> str | None:
    """The project that this very folder was before it moved, gained git or changed its remote."""
    for sign in (mark, birthmark(place.root) if place.anchor != place.root else None):
        if sign and (key := known.with_mark(db, sign)):
            return key
    key = known.known_as(db, place.local_key) or known.known_as(db, _key("dir", place.root))
    if key is None or (place.remote and not key.startswith(("git:", "dir:"))):
        return None
    root = (known.place(db, key) or (str(place.root),))[0]
    moved_away = (
        key.startswith(("git:", "dir:")) and _key(key[:3], place.anchor) == key and _lives_elsewhere(root, place)
    )
    return None if moved_away else key


def _lives_elsewhere(root: str, place: _Place) -> bool:
    return Path(root).is_dir() and _locate(Path(root)).anchor != place.anchor


def _unused(db: Database, key: str, mark: str | None) -> str:
    """A new folder may stand where a project that has moved began, and whose key that path still is."""
    return f"{key[:4]}{mark}{key[4:]}" if known.known_as(db, key) else key


def _key(kind: str, path: Path) -> str:
    return f"{kind}:{clean(str(path))}"


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def _locate(folder: Path, depth: int = 0) -> _Place:
    for root in (folder, *folder.parents):
        git = root / ".git"
        if not os.path.exists(git):  # noqa: PTH110 - never raises
            continue
        if git.is_file():
            git = root / _read(git).removeprefix("gitdir:").strip()
            git = Path(os.path.realpath(git / _read(git / "commondir")))
        remotes = dict(_REMOTE.findall(_read(git / "config")))
        url = (remotes.get("origin") or next(iter(remotes.values()), "")).strip()
        remote = normalise_remote(url)
        if url and not remote:
            # A clone of a folder on this machine is that folder's project.
            origin = Path(os.path.realpath(root / url.removeprefix("file://")))
            if depth < 3 and (origin / ".git").exists():
                source = _locate(origin, depth + 1)
                return _Place(root, source.anchor, source.local_key, source.remote)
            remote = _key("git", origin)
        return _Place(root, git, _key("git", git), remote)
    return _Place(folder, folder, _key("dir", folder))
