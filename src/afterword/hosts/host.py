"""What Afterword needs from each agent program."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from afterword.briefing.moment import Moment, Response
from afterword.hosts.reading import Record


@dataclass(frozen=True, slots=True)
class Edit:
    """A settings file's text now and as it should be. None: there is no such file."""

    path: Path
    before: str | None
    after: str | None


class Host(Protocol):
    name: str
    title: str

    def is_installed(self) -> bool: ...

    def transcript_folder(self) -> Path: ...

    def edits(self, home: Path, *, remove: bool) -> list[Edit]:
        """What setting up, or undoing that, would change. Raises `BadInput` for a file that cannot be parsed."""

    def registered(self) -> tuple[list[str] | str | None, list[str] | None]:
        """The session-start hook (arguments, or a shell line) and the MCP server, as the host would start them."""

    def moment(self, event: str, payload: Record) -> Moment | None: ...

    def reply(self, event: str, response: Response) -> Record:
        """What the hook prints. Nothing is printed for an empty one."""
