"""Reading what names a target. A password is split off at once, and lives only in memory."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from afterword.errors import BadInput

UNREADABLE = "That URL cannot be read. Write postgresql://user@host:port/database, percent-encoding odd characters."
_SCHEME = re.compile(r"postgres(?:ql)?://", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"(?<=[?&])((?:ssl)?password)=([^&]*)&?", re.IGNORECASE)
# A password that was not percent-encoded may hold any of @ / ? and #, so it runs to the last @ before the parameters.
_USER = re.compile(r"([^:/?]*):((?:(?![?&][a-z_]+=).)*)@", re.DOTALL)
_HOST = r"(?:\[[^\]]*\]|[^:/?,@]*)(?::\d*)?"
_PLACE = re.compile(rf"(?:[^:/?]*@)?{_HOST}(?:,{_HOST})*(?:[/?].*)?")


@dataclass(frozen=True, slots=True)
class Address:
    text: str  # safe to store and to show
    secrets: dict[str, str] = field(default_factory=dict, repr=False)


def is_server(address: str) -> bool:
    return bool(_SCHEME.match(address))


def parse(given: str | os.PathLike[str]) -> Address:
    text = os.fspath(given)
    if scheme := _SCHEME.match(text.strip()):
        return _server(text.strip()[scheme.end() :])
    if not text.strip() or re.search(r"://|\0|(?:^|\s)password\s*=", text):
        raise BadInput("A target is a folder, or a URL such as postgresql://user@host/database. Give one of the two.")
    return Address(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111 - Path's raises on "~x"


def _server(rest: str) -> Address:
    secrets = {name.lower(): unquote(value) for name, value in _SECRET_PARAMETER.findall(rest)}
    rest = _SECRET_PARAMETER.sub("", rest).rstrip("?&")
    if user := _USER.match(rest):
        secrets["password"] = unquote(user[2])
        rest = f"{user[1]}@{rest[user.end() :]}"
    if not _PLACE.fullmatch(rest) or not rest.isprintable():
        raise BadInput(UNREADABLE)
    return Address(f"postgresql://{rest}", secrets)
