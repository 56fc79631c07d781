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
    call: str = ""  # the id of the tool call, from a host whose transcript lags behind its hooks
    command: str = ""
    files: tuple[str, ...] = ()  # that the tool reads or edits
    edits: bool = False  # the tool changes those files
    error: str | None = None  # the output of a tool that failed
    last_message: str = ""
    sent_back: bool = False  # a stop hook has already made the agent go on
    shows_notices: bool = True  # False if no person would see one


@dataclass(frozen=True, slots=True)
class Response:
    context: str = ""  # for the model
    notice: str = ""  # for the person
    send_back: str = ""  # why the agent may not stop yet
    refusal: str = ""  # why the tool may not run
    question: str = ""  # why the person is to decide whether it runs


# `doctor` starts a conversation with this id, and gets it back as proof that the hook reached the store.
PROBE = "afterword-doctor-probe"
