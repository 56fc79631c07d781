"""What Afterword needs from each agent program."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from afterword import skills
from afterword.hosts.moment import Kind, Moment, Response
from afterword.hosts.reader import Record, text_in
from afterword.hosts.settings_files import Document, FileEdit
from afterword.records import Check

Command = list[str] | str  # arguments, or a line for the shell


@dataclass(frozen=True, slots=True)
class HookEvent:
    kind: Kind
    matcher: str | None = None  # the tools, or the triggers, that it is wanted for
    is_heard: bool = True  # False if context that is given here never reaches the model


class Host(ABC):
    """Methods that read settings raise `BadInput` for a file that cannot be parsed."""

    name: ClassVar[str]
    title: ClassVar[str]
    events: ClassVar[dict[str, HookEvent]]
    resume: ClassVar[tuple[str, ...]]  # the command that continues a conversation, without the id
    variables: ClassVar[tuple[str, ...]]  # of the environment, that move its folders
    oldest: ClassVar[str]  # the first version that is known to run all our hooks
    can_ask: ClassVar[bool] = True  # a hook can have the person decide on a tool call

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self.environment = os.environ if environment is None else environment

    def with_variables(self, variables: Mapping[str, str]) -> Self:
        """The same program with another of the user's profiles."""
        return type(self)(variables)

    def moved_by(self, variable: str) -> Path | None:
        return Path(value).expanduser().absolute() if (value := self.environment.get(variable)) else None

    def moves(self) -> dict[str, str]:
        return {variable: str(path) for variable in self.variables if (path := self.moved_by(variable))}

    @abstractmethod
    def folder(self) -> Path:
        """Where it keeps the user's settings."""

    @abstractmethod
    def transcript_folders(self) -> list[Path]: ...

    @abstractmethod
    def edits(self, home: Path, *, remove: bool) -> list[FileEdit]:
        """What setting up, or undoing that, would change in its settings."""

    @abstractmethod
    def command_files(self) -> dict[str, str]:
        """The slash commands in its own format, by their paths in its folder."""

    @abstractmethod
    def registered(self) -> tuple[Command | None, list[str] | None]:
        """The session-start hook and the MCP server, as the host would start them."""

    @abstractmethod
    def obstacles(self, project: Path | None) -> Iterator[Check]:
        """What keeps registered hooks or the server from running: in the user's own settings, and in that folder."""

    @abstractmethod
    def hook(self, home: Path, event: str) -> Document:
        """The entry that starts our hook."""

    @abstractmethod
    def particulars(self, kind: Kind, payload: Record) -> dict[str, Any] | None:
        """The fields of a `Moment` that each host gives in its own way. None if the event is of no interest."""

    def has_plugin(self) -> bool:
        return False

    def skill_files(self) -> dict[str, str]:
        """What `setup` adds unasked."""
        return skills.as_folders(skills.for_memory(), "skills/") | self.command_files()

    def coaching_files(self) -> dict[str, str]:
        return skills.as_folders(skills.for_coaching(), "skills/")

    def switched_off(self, what: Literal["hooks", "tools"], fix: str) -> Check:
        return Check(f"{self.title} {what}", "fault", f"Afterword's {what} are switched off.", fix)

    def is_installed(self) -> bool:
        return self.folder().is_dir() or shutil.which(self.name) is not None

    def hook_groups(self, home: Path) -> dict[str, Document]:
        return {
            name: ({"matcher": event.matcher} if event.matcher else {}) | {"hooks": [self.hook(home, name)]}
            for name, event in self.events.items()
        }

    def moment(self, event: str, payload: Record) -> Moment | None:
        particulars = self.particulars(self.events[event].kind, payload) if event in self.events else None
        if particulars is None:
            return None
        usual: dict[str, Any] = {
            "conversation": text_in(payload, "session_id"),
            "folder": text_in(payload, "cwd"),
            "transcript": text_in(payload, "transcript_path") or None,
            "agent": text_in(payload, "agent_id"),
            "source": text_in(payload, "source") or "startup",
            "sent_back": bool(payload.get("stop_hook_active")),
        }
        return Moment(kind=self.events[event].kind, host=self.name, **usual | particulars)

    def caught_up(self, moment: Moment) -> Moment:
        """Called before a decision rests on the end of the transcript, by a host that must wait for that."""
        return moment

    def reply(self, event: str, response: Response) -> Record:
        """What the hook prints. Nothing is printed for an empty one."""
        if response.refusal or response.question:
            return self._hold(event, "deny" if response.refusal else "ask", response.refusal or response.question)
        output: Record = {"systemMessage": response.notice} if response.notice else {}
        if response.send_back:
            output |= {"decision": "block", "reason": response.send_back}
        # At the other moments, context is an error or forces another turn.
        if response.context and self.events[event].kind in ("start", "prompt", "subagent", "before_tool", "after_tool"):
            output |= self._give(event, response.context)
        return output

    def _give(self, event: str, context: str) -> Record:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}

    def _hold(self, event: str, decision: Literal["deny", "ask"], reason: str) -> Record:
        verdict = {"permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **verdict}}
