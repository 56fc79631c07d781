"""Where each host was set up. A variable such as `CLAUDE_CONFIG_DIR` moves its settings, and may not be set next time."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from afterword.errors import BadInput
from afterword.files import write_atomically
from afterword.hosts.host import Host
from afterword.hosts.registry import HOSTS
from afterword.store import foreign
from afterword.times import utc_now

RECORD = "profiles.json"
# The first release kept no record, but the folders that it watches lie this far below what a variable named.
_WATCHED = {"claude": "projects", "codex": "sessions", "gemini": ".gemini/tmp"}


class _Profile(msgspec.Struct):
    host: str
    variables: dict[str, str]
    since: datetime

    def opened(self) -> Host:
        return HOSTS[self.host].with_variables(self.variables)


def known(home: Path, host: Host) -> list[Host]:
    """The host as this environment has it, and then in every other place where it may have been set up."""
    found = [host, *(one.opened() for one in _read(home) if one.host == host.name), *_watched(home, host)]
    unique: dict[Path, Host] = {}
    for one in found:
        unique.setdefault(one.folder(), one)
    return list(unique.values())


def since(home: Path, host: Host) -> datetime | None:
    return next((one.since for one in _read(home) if _is_of(one, host)), None)


def record(home: Path, hosts: Sequence[Host]) -> None:
    """Setting up again starts the time anew, so that `doctor` stops telling of what that has mended."""
    others = [one for one in _read(home) if not any(_is_of(one, host) for host in hosts)]
    _write(home, others + [_Profile(host.name, host.moves(), utc_now()) for host in hosts])


def forget(home: Path, names: Sequence[str]) -> None:
    _write(home, [one for one in _read(home) if one.host not in names])


def _is_of(profile: _Profile, host: Host) -> bool:
    return profile.host == host.name and profile.opened().folder() == host.folder()


def _watched(home: Path, host: Host) -> Iterator[Host]:
    with contextlib.suppress(BadInput):
        for row in foreign.tables(home / "memory.db", ["transcripts"]).get("transcripts", ()):
            if row["is_folder"] and (below := _WATCHED.get(host.name)):
                folder = Path(os.fsdecode(row["path"]))
                if folder in host.with_variables({}).transcript_folders():
                    yield host.with_variables({})
                elif folder.match(below):
                    yield host.with_variables({host.variables[0]: str(folder.parents[below.count("/")])})


def _read(home: Path) -> list[_Profile]:
    try:
        return msgspec.json.decode((home / RECORD).read_bytes(), type=list[_Profile])
    except (OSError, msgspec.DecodeError):
        return []


def _write(home: Path, profiles: list[_Profile]) -> None:
    if profiles:
        write_atomically(home / RECORD, msgspec.json.encode(profiles))
    else:
        (home / RECORD).unlink(missing_ok=True)
