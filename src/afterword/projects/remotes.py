"""One name for a git remote, however its address is spelled."""

from __future__ import annotations

import re
from pathlib import Path

_ADDRESS = re.compile(r"(?:([\w+]+)://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]+@)?([^/:]{2,}):(?!//))(.+)")
_SETTING = re.compile(r"^\s*(host|hostname|include|match)[\s=]+(.+)", re.IGNORECASE | re.MULTILINE)
# `github.com-work` is the usual name for a second account's key, and `ssh.github.com` the way through a firewall.
_DISGUISED = re.compile(r"(?:(?:alt)?ssh\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_][\w-]+)?")


def normalise_remote(url: str) -> str | None:
    """The same for ssh and https spellings, and without credentials. None for a path."""
    match = _ADDRESS.fullmatch(url.strip())
    if not match:
        return None
    host = (match[2] or match[3]).lower()
    host = _behind_alias(host) if "ssh" in (match[1] or "ssh") else host
    host = known[1] if (known := _DISGUISED.fullmatch(host)) else host
    return f"{host}/{match[4].strip('/').removesuffix('.git')}".lower()


def _behind_alias(host: str) -> str:
    """A real domain keeps its name even if ssh sends it elsewhere, because clones over https know it by that name."""
    if _DISGUISED.fullmatch(host):
        return host
    real = _host_names(Path("~/.ssh/config").expanduser()).get(host, host)
    return real if "." not in host or real in host else host


def _host_names(config: Path, depth: int = 0) -> dict[str, str]:
    try:
        text = config.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return {}
    found: dict[str, str] = {}
    aliases: list[str] = []
    for name, value in _SETTING.findall(text):
        words = value.partition("#")[0].replace('"', "").split()
        if name.lower() == "include" and depth < 2:
            patterns = (
                Path("~/.ssh", word if word[0] != "~" else Path(word).expanduser()).expanduser() for word in words
            )
            for path in (path for pattern in patterns for path in sorted(pattern.parent.glob(pattern.name))):
                found = _host_names(path, depth + 1) | found
        elif name.lower() == "hostname":
            found = {alias: real.lower() for alias in aliases for real in words[:1] if "%" not in real} | found
        else:
            aliases = [word.lower() for word in words] if name.lower() == "host" else []
    return found
