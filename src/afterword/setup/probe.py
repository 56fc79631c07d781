"""Trying a host's hook and server for real, as the host would start them."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from afterword.errors import BadInput
from afterword.hosts.host import Host
from afterword.hosts.moment import PROBE
from afterword.records import Check

_SERVER_PATIENCE = 20
_OPENING = [
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "doctor", "version": "1"},
        },
    },
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    # The first request that needs the SDK.
    {"jsonrpc": "2.0", "id": 3, "method": "ping"},
]


def version_of(host: Host) -> str | None:
    """None if the program is not on the PATH, as when it is part of an editor, or does not say."""
    program = shutil.which(host.name)
    if program is None:
        return None
    try:
        said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=15).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"\d+\.\d+\.\d+", said)
    return found[0].decode() if found else None


def trials(home: Path, host: Host, tried: dict[str, Check]) -> Iterator[Check]:
    """None for a plugin, or for settings that cannot be read. Most hosts start the same server, which is `tried` once."""
    try:
        hook, server = host.registered()
    except BadInput:
        return
    if not hook and not server:
        return
    for part, command, attempt in (("hook", hook, _run_hook), ("MCP server", server, _run_server)):
        if (key := repr(command)) not in tried:
            started = time.monotonic()
            try:
                problem = attempt(home, command) if command else "It is not registered."
            except (OSError, subprocess.TimeoutExpired) as error:
                problem = f"It could not be run: {getattr(error, 'strerror', None) or 'it did not end in time'}."
            took = f"Answered in {1000 * (time.monotonic() - started):.0f} ms."
            tried[key] = Check("", "fault", problem) if problem else Check("", "ok", took)
        check = replace(tried[key], name=f"{host.title} {part}")
        yield check if check.state == "ok" else replace(check, fix=f"Run `afterword setup --host {host.name}`.")


def _run_hook(home: Path, command: list[str] | str) -> str | None:
    payload = json.dumps({"session_id": PROBE, "sessionId": PROBE, "cwd": str(home), "source": "startup"}).encode()
    done = subprocess.run(command, shell=isinstance(command, str), input=payload, capture_output=True, timeout=15)
    return None if PROBE.encode() in done.stdout else f"It ran (exit code {done.returncode}) and did not answer."


def _run_server(home: Path, command: list[str] | str) -> str | None:
    pipe, environment = subprocess.PIPE, os.environ | {"AFTERWORD_HOME": str(home)}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as server:
        assert server.stdin and server.stdout
        timer = threading.Timer(_SERVER_PATIENCE, server.kill)
        timer.start()
        try:
            server.stdin.write("".join(f"{json.dumps(message)}\n" for message in _OPENING).encode())
            server.stdin.close()
            replies = server.stdout.read()
        finally:
            timer.cancel()
            server.kill()
    return None if b'"recall"' in replies and b'"id":3' in replies else "It started and did not answer."
