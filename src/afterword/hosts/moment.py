"""A moment in a conversation, in the same terms for every host."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["start", "prompt", "subagent", "before_tool", "after_tool", "stop", "before_compaction", "end"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    kind: Kind
    host: str
    conversation: str
    folder: str
    transcript: str | None = None
    agent: str = ""  # set inside a subagent, which has a context of its own
    source: str = "startup"  # of a start: startup, resume, fork, clear or compact
    prompt: str = ""  # only what a person typed
    brief: str = ""  # what a subagent that is about to start is asked to do
    agent_type: str = ""  # of that subagent, or of the one that has just started
    tool: str = ""
    command: str = ""
    files: tuple[str, ...] = ()  # that the tool reads or edits
    error: str | None = None  # the output of a tool that failed
    last_message: str = ""
    failed_test: str | None = None  # the command of the last test run, if that failed; only looked up for the gate
    sent_back: bool = False  # a stop hook has already made the agent go on


@dataclass(frozen=True, slots=True)
class Response:
    context: str = ""  # for the model
    notice: str = ""  # for the person
    send_back: str = ""  # why the agent may not stop yet


# `doctor` starts a conversation with this id, and gets it back as proof that the hook reached the store.
PROBE = "afterword-doctor-probe"
