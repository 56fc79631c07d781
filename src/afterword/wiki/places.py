"""Where a project's wiki lies: in the home at first, then wherever the user moves it."""

from __future__ import annotations

import contextlib
import os
import shutil
from dataclasses import replace
from pathlib import Path

from afterword import projects
from afterword.errors import AfterwordError, BadInput
from afterword.files import write_atomically
from afterword.home import Home
from afterword.records import new_id
from afterword.store import wiki as stored
from afterword.store.database import hash64
from afterword.store.wiki import WikiPlace
from afterword.system import file_lock
from afterword.times import from_ms
from afterword.wiki.markup import slug_for

# It holds the wiki's id, by which a folder that was moved by hand is found again.
MARKER = ".afterword-wiki"
_DEEPEST_SEARCH = 4


def locked(home: Home) -> contextlib.AbstractContextManager[object]:
    """Held by whatever writes to a wiki."""
    return file_lock(home.path / "wiki.lock")


def of_project(home: Home, project: str) -> WikiPlace:
    """Its folder need not exist yet. Nothing is written."""
    known = stored.places(home.db, project)
    if found := next(filter(None, (followed(home, place) for place in known)), None):
        return found
    in_home = home.path / f"{slug_for('wiki', projects.name_of(project), ())}-{hash64(project) & 0xFFFFFFFF:08x}"
    if not known:
        return WikiPlace(new_id(), project, in_home, from_ms(0))
    last, root = known[0], projects.by_key(home.db, project).root
    # A wiki whose repository has gone starts again in the home, rather than bring the repository's folders back.
    stays = last.folder.parent.is_dir() or (root and root.is_dir() and last.folder.is_relative_to(root))
    return last if stays else replace(last, folder=in_home)


def followed(home: Home, place: WikiPlace) -> WikiPlace | None:
    """The wiki where it was, or where it now lies in the home or its project. None if it is gone."""
    if place.folder.is_dir():
        return place
    for root in filter(None, (home.path / "wiki", projects.by_key(home.db, place.project).root)):
        for parent, folders, files in os.walk(root):
            if MARKER in files and _marked(Path(parent)) == place.id:
                return replace(place, folder=Path(parent))
            deep = len(Path(parent).relative_to(root).parts) >= _DEEPEST_SEARCH
            folders[:] = [] if deep else sorted(set(folders) - {".git", ".venv", "node_modules"})
    return None


def settle(home: Home, place: WikiPlace) -> None:
    """Make sure that the folder exists and is on record."""
    try:
        place.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AfterwordError(f"Cannot create {place.folder}: {error.strerror}. Check what stands there.") from error
    if not _marked(place.folder):
        write_atomically(place.folder / MARKER, f"{place.id}\n")
    if place not in stored.places(home.db, place.project):
        stored.put_place(home.db, place)


def move(home: Home, project: str, target: Path) -> Path:
    """To a new or empty folder. If the wiki has no folder now, the target may be one that was moved or cloned by hand."""
    with locked(home):
        place = of_project(home, project)
        source = place.folder.resolve()
        try:
            target = target.resolve()
            if target != source:
                _check_target(home, place, target)
                _carry(source, target)
        except BadInput:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            raise BadInput(f"Cannot move the wiki to {target}: {error}. Choose another folder.") from error
        settle(home, replace(place, folder=target))
    return target


def _check_target(home: Home, place: WikiPlace, target: Path) -> None:
    for other in stored.places(home.db):
        if other.folder.is_dir() and target.is_relative_to(other.folder.resolve()):
            raise BadInput(f"{target} lies in the wiki of {projects.name_of(other.project)}. Choose another folder.")
    if target.exists() and not target.is_dir():
        raise BadInput(f"{target} is a file. Give a new or empty folder.")
    if target.exists() and any(target.iterdir()) and (place.folder.is_dir() or not _marked(target)):
        raise BadInput(f"{target} is not empty. Give a new or empty folder, such as {target / 'wiki'}.")


def _carry(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.rmdir()
        shutil.move(source, target)


def _marked(folder: Path) -> str | None:
    try:
        return (folder / MARKER).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return None
