"""Reading GitHub Copilot CLI's `events.jsonl`, which holds a conversation and its subagents."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.hosts.entries import Called, Described, Entry, Returned, Said, Thread
from afterword.hosts.paths import patched_files, whole_path
from afterword.hosts.reader import (
    SHELL,
    Record,
    ToolUse,
    UnknownRecord,
    answers_text,
    calls_of,
    object_in,
    text_in,
    without_our_block,
)
from afterword.records import PLAN, SUMMARY
from afterword.times import read_time

FILE = "events.jsonl"
# Each release adds events that only drive the screen, so only a new family of them counts as unknown.
_FAMILIES = frozenset(
    """abort agent assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode external_tool hook
    human_response mcp mcp_app model pending_messages permission prompt_cache_break sampling sandbox session
    session_limits_exhausted skill subagent system tool tool_search ui user user_input workflow""".split()
)
_SUBJECT_FIELDS = ("command", "pattern", "query", "url", "description", "skill")
_EXIT_CODE = re.compile(r"\s*<[^<>\n]{0,80}\bexit code (-?\d+)>\s*\Z")
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from .*', re.DOTALL)
_NOT_TYPED = re.compile(r"\s*<(?:system[_-](?:notification|reminder)|skill-context)\b")


def typed_text(text: str) -> str:
    """What is left of a user message without the host's additions."""
    return "" if _NOT_TYPED.match(text) else without_our_block(text).strip()


def describe_call(name: str, arguments: object, folder: str | None) -> ToolUse:
    """Older releases give the arguments as JSON text, and a patch comes as bare text."""
    given = object_in(arguments) if isinstance(arguments, str) else arguments
    if name == "apply_patch":
        patch = text_in(given, "input") or text_in(given, "patch") or str(arguments)
        return ToolUse(name, "", tuple(patched_files(patch, folder)), edits=True)
    if name == "str_replace_editor":
        name = "view" if text_in(given, "command") == "view" else "edit"
    if name in ("view", "create", "edit"):
        file = whole_path(text_in(given, "path"), folder)
        return ToolUse(name, "", (file,) if file else (), edits=name != "view")
    summary = next(filter(None, (text_in(given, field) for field in _SUBJECT_FIELDS)), "")
    return ToolUse(SHELL if name in ("bash", "powershell") else name, summary)


def outcome(output: str) -> tuple[bool, str]:
    """Whether a command failed, which only its last line tells, and the output without that line."""
    output = _FROM_HOOKS.sub("", output)
    code = _EXIT_CODE.search(output, max(0, len(output) - 200))
    return (code[1] != "0", output[: code.start()]) if code else (False, output)


class CopilotReader:
    host = "copilot"
    version = 1

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._name, self._state = path.parent.name if path.name == FILE else path.stem, state

    @staticmethod
    def recognises(record: Record) -> bool:
        is_known = record.get("type") in ("session.start", "user.message", "assistant.message")
        return is_known and isinstance(record.get("data"), dict)

    def read(self, record: Record) -> Iterator[Entry]:
        kind, data, state = text_in(record, "type"), record.get("data") or {}, self._state
        if kind.partition(".")[0] not in _FAMILIES:
            raise UnknownRecord(f"a record of the unknown type {kind!r}")
        if kind == "session.start":
            state["id"] = text_in(data, "sessionId")
        agent = text_in(record, "agentId") or text_in(data, "parentToolCallId")
        thread, time = Thread(self.host, state.get("id") or self._name, agent), read_time(record.get("timestamp"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            yield from self._place(thread, data.get("context") or data)
        elif kind == "tool.execution_start":
            use = describe_call(text_in(data, "toolName"), data.get("arguments"), state.get("folder"))
            call = Called(thread, str(data["toolCallId"]), "", "", time=time, folder=state.get("folder"))
            yield from calls_of(call, use)
        elif kind == "tool.execution_complete":
            failed, output = outcome(text_in(data.get("result"), "content") or text_in(data.get("error"), "message"))
            # A call that a person or a guard refused did not fail.
            if text_in(data.get("error"), "code") not in ("denied", "rejected"):
                yield Returned(thread, str(data["toolCallId"]), failed or data.get("success") is False, output)
        for role, text in _spoken(kind, data, in_subagent=bool(agent)):
            if text := without_our_block(text).strip():
                identifier, place = str(record["id"]), (state.get("folder"), state.get("branch"))
                part = PLAN if role == PLAN else ""
                yield Said(thread, identifier, role, text, time, *place, id_is_global=len(identifier) >= 32, part=part)

    def _place(self, thread: Thread, context: Record) -> Iterator[Entry]:
        if folder := whole_path(text_in(context, "cwd")):
            self._state |= {"folder": folder, "branch": text_in(context, "branch") or None}
        if (server := text_in(context, "repositoryHost")) and (repository := text_in(context, "repository")):
            yield Described(thread, remote=f"https://{server}/{repository}")


def _spoken(kind: str, data: Record, *, in_subagent: bool) -> Iterator[tuple[str, str]]:
    if kind == "user.message" and in_subagent:
        yield "assistant", data["content"]  # its brief
    elif kind == "user.message" and data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
        yield "user", typed_text(data["content"])
    elif kind == "assistant.message":
        yield "assistant", text_in(data, "content")
    elif kind == "session.task_complete":
        yield "assistant", text_in(data, "summary")
    elif kind == "session.compaction_complete":
        yield SUMMARY, text_in(data, "summaryContent")
    elif kind == "human_response.recorded" and data.get("actor") == "human_response":
        response = data["response"]
        if response.get("approved"):
            yield PLAN, text_in(response, "planContent")
        answer = response.get("answer") or "; ".join(map(str, (response.get("content") or {}).values()))
        question = text_in(response, "question") or text_in(response, "message")
        yield "user", text_in(response, "feedback") or answers_text([(question, answer)])
