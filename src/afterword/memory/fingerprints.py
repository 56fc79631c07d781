"""Digests of the files that memories cite."""

from __future__ import annotations

import hashlib
import stat
import time
from pathlib import Path

from afterword import projects
from afterword.home import Home
from afterword.projects import Project
from afterword.records import Memory
from afterword.store import staleness

MISSING = "missing"
# A hook may be waiting, so a larger file is known by its size and its first part.
_MOST_BYTES = 16 << 20
# A file can change twice within one tick of the disk's clock, so a newer stamp proves nothing.
_SETTLED_SECONDS = 2


class Fingerprints:
    """One look at the disk. It reads each file at most once, and not at all if its size and times are as before."""

    def __init__(self, home: Home, place: Project | None) -> None:
        self._home = home
        self._roots: dict[str | None, Path | None] = {place.key: place.root} if place else {}
        self._digests: dict[Path, str | None] = {}
        self.learned: dict[Path, tuple[str, str]] = {}  # stamps and digests that are worth keeping

    def of(self, project: str | None, file: str) -> str | None:
        """The file's SHA-256, `MISSING`, or None if this machine cannot tell."""
        if project and project not in self._roots:
            root = projects.by_key(self._home.db, project).root
            self._roots[project] = root if root and root.is_dir() else None
        path = Path(self._roots.get(project) or "", file)
        if path not in self._digests:
            self._digests[path] = self._read(path) if path.is_absolute() else None
        return self._digests[path]

    def _read(self, path: Path) -> str | None:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                return MISSING
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            if known := staleness.digest_at(self._home.db, path, stamp):
                return known
            with path.open("rb") as file:
                content = file.read(min(status.st_size, _MOST_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            return MISSING
        except (OSError, ValueError):
            return None
        digest = hashlib.sha256(content + (b"%d" % status.st_size if status.st_size > _MOST_BYTES else b"")).hexdigest()
        if time.time() - status.st_ctime > _SETTLED_SECONDS:
            self.learned[path] = (stamp, digest)
        return digest


def hashes_for(home: Home, memory: Memory, place: Project | None) -> dict[str, str]:
    """The digests of the memory's files as they are now. A folder, or a file that is not there, has none."""
    files = list(dict.fromkeys([*memory.files, *memory.file_hashes]))
    if memory.project is None:
        # A global memory is read from every project, so its files need their whole paths.
        earlier = tuple(memory.file_hashes)
        files = list(earlier) or [str(Path((place and place.root) or "", file)) for file in memory.files]
    disk = Fingerprints(home, place)
    return {file: digest for file in files if (digest := disk.of(memory.project, file)) and digest != MISSING}
