"""What is wrong with each agent program's connection, and what has really happened through it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts.host import Host
from afterword.hosts.registry import HOSTS
from afterword.ingest import files
from afterword.records import Check
from afterword.setup import probe, profiles
from afterword.store import captures, transcripts
from afterword.text.sizes import count
from afterword.times import from_ms, minute, read_time

# The time of a hook is noted once a minute, a host writes a little after its last one, and reading is left to the worker.
_LAG = timedelta(minutes=5)


def checks(home: Home, folder: Path) -> list[Check]:
    found: list[Check] = []
    connected: list[Host] = []
    unconnected: list[Check] = []
    for usual in HOSTS.values():
        before = len(found)
        for host in profiles.known(home.path, usual):
            if settings := _settings(home.path, host, folder):
                found += (_placed(check, host, usual) for check in (*settings, *_activity(home, host)))
                connected.append(host)
        if len(found) == before and usual.is_installed():
            unconnected.append(
                Check(usual.title, "ok", f"Not connected. `afterword setup --host {usual.name}` does that.")
            )
    if not connected:
        return [Check("Hosts", "fault", "No agent program is connected.", "Run `afterword setup`.")]
    tried: dict[str, Check] = {}
    # Some programs take seconds to tell their version. The trials come last, because they start the worker.
    with ThreadPoolExecutor() as pool:
        found += filter(None, pool.map(_version, {host.name: host for host in connected}.values()))
    found += (
        _placed(check, host, HOSTS[host.name]) for host in connected for check in probe.trials(home.path, host, tried)
    )
    titles = [host.title for host in HOSTS.values()]
    return sorted(found + unconnected, key=lambda check: [check.name.startswith(title) for title in titles].index(True))


def _placed(check: Check, host: Host, usual: Host) -> Check:
    """For a profile that this shell does not use, the fix has to be run with that profile's variables."""
    if host is usual:
        return check
    variables = " ".join(f"{name}={value}" for name, value in host.moves().items())
    how = f"with {variables}" if variables else f"without {' or '.join(host.variables)}"
    return replace(check, name=f"{check.name} in {host.folder()}", fix=check.fix and f"{check.fix} Do so {how}.")


def _settings(home: Path, host: Host, folder: Path) -> list[Check]:
    """Nothing for a host that Afterword is not set up in."""
    name = f"{host.title} settings"
    try:
        if not any(host.registered()):
            return [Check(name, "ok", "The plugin is enabled."), *_obstacles(host, folder)] if host.has_plugin() else []
        outdated = [str(edit.path) for edit in host.edits(home, remove=False) if edit.before != edit.after]
    except BadInput as error:
        return [Check(name, "fault", str(error), "Correct the file.")]
    if outdated:
        detail = f"Entries are missing or outdated in {', '.join(outdated)}."
        return [Check(name, "fault", detail, f"Run `afterword setup --host {host.name}`."), *_obstacles(host, folder)]
    return [Check(name, "ok", "Hooks and server are registered."), *_obstacles(host, folder)]


def _obstacles(host: Host, folder: Path) -> Iterator[Check]:
    try:
        yield from host.obstacles(folder)
    except BadInput as error:
        yield Check(f"{host.title} hooks", "warning", str(error))


def _version(host: Host) -> Check | None:
    name, version = f"{host.title} version", probe.version_of(host)
    if version is None:
        return None
    if _numbers(version) < _numbers(host.oldest):
        detail = f"{version} is older than {host.oldest}, the first that is known to run all of Afterword's hooks."
        return Check(name, "warning", detail, f"Upgrade {host.title}.")
    return Check(name, "ok", version)


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", version))]


def _activity(home: Home, host: Host) -> Iterator[Check]:
    name = f"{host.title} activity"
    fired, captured = read_time(home.db.meta(f"hook fired {host.name}")), captures.latest(home.db, host.name)
    told = f"A hook last fired at {_shown(fired)}." if fired else "No hook has fired yet."
    told += f" The last captured conversation is from {_shown(captured)}." if captured else " Nothing is captured yet."
    try:
        paths = [path for folder in host.transcript_folders() for path in files.transcripts_in(folder)]
    except BadInput as error:
        yield Check(name, "warning", f"{told} {error}")
        return
    stamps, read = {path: files.stamp_of(path) for path in paths}, transcripts.stamps(home.db)
    written = {path: from_ms(int(stamp.partition(":")[2]) // 10**6) for path, stamp in stamps.items() if stamp}
    expected_from = max(filter(None, (profiles.since(home.path, host), fired and fired + _LAG)), default=None)
    unhooked = [time for time in written.values() if expected_from and time > expected_from]
    unread = [
        path
        for path, time in written.items()
        if stamps[path] != read.get(path) and time < home.now() - _LAG and (captured is None or time > captured)
    ]
    if unhooked:
        detail = f"{told} It has written {count(len(unhooked), 'transcript')} without a hook firing, the last at "
        fix = f"Restart {host.title}, and see to any other warning about it. Then run `afterword setup --host {host.name}`."
        yield Check(name, "warning", f"{detail}{_shown(max(unhooked))}, so it was given no memories.", fix)
    elif unread and home.settings.capture.enabled:
        detail = f"{told} {count(len(unread), 'newer transcript')} still to read."
        yield Check(name, "warning", detail, "Run `afterword ingest`.")
    else:
        yield Check(name, "ok", told)


def _shown(time: datetime) -> str:
    return minute(time)
