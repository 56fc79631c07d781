"""Reading Codex's rollout files.

There are three generations. The first has bare model items. The second wraps each in a `response_item` and repeats most
messages as events. The third numbers its lines, and only its events tell what was said from what the host added.
"""

from __future__ import annotations

import hashlib
import re
import shlex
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
    last_records,
    object_in,
    text_in,
    without_our_block,
)
from afterword.records import SUMMARY
from afterword.times import read_time

_IGNORED = frozenset(
    "world_state token_usage_record session_state retained_context inter_agent_communication_metadata".split()
)
_IGNORED_ITEMS = frozenset(
    """reasoning ghost_snapshot compaction compaction_summary context_compaction tool_search_call tool_search_output
    web_search_call image_generation_call additional_tools other Reasoning ContextCompaction WebSearch HookPrompt ImageView
    ImageGeneration McpToolCall DynamicToolCall CollabAgentToolCall EnteredReviewMode ExitedReviewMode""".split()
)
_ROLES = {"user_message": "user", "UserMessage": "user", "agent_message": "assistant", "AgentMessage": "assistant"}
_SHELLS = frozenset("shell shell_command exec_command container.exec local_shell_call".split())
_INJECTED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|user_action|user_shell_command|turn_aborted|skill|hook_prompt"
    r"|subagent_notification|recommended_plugins)\b|</?image\b[^>]*>\s*$|# AGENTS\.md instructions"
    r"|Another language model started to solve|Warning: apply_patch was requested)"
)
# An editor puts its open files and selection above this heading.
_REQUEST = "## My request for Codex:"
_SUMMARY_FRAME = re.compile(r"\AAnother language model started[^\n]*\n")
_FOLDER = re.compile(r"<cwd>(.+?)</cwd>|Current working directory: (.+)")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)


def typed_text(text: str) -> str:
    """What is left of a user message without the host's additions."""
    return "" if _INJECTED.match(text) else without_our_block(text.rpartition(_REQUEST)[2]).strip()


def command_line(command: object) -> str:
    """As a person would type it: without the `bash -lc` around it."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    flags = [word.lower() for word in words[1:-1] if word.lower() not in ("-noprofile", "-nologo", "-noninteractive")]
    return words[-1] if flags in (["-c"], ["-lc"], ["-command"], ["/c"]) else shlex.join(words)


class CodexReader:
    host = "codex"
    version = 2

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._name, self._state = path.name.partition(".")[0][-36:], state
        self._path = path
        self._asked: dict[str, Record] = {}
        self._record: Record = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        if isinstance(record.get("payload"), dict):
            return record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")
        return record.get("record_type") == "state" or record.keys() >= {"id", "timestamp", "instructions"}

    def read(self, record: Record) -> Iterator[Entry]:
        self._record = record
        kind, payload = record.get("type"), record.get("payload", record)
        if kind == "session_meta" or (kind is None and "id" in record):
            yield from self._begin(payload)
        elif kind == "compacted":
            yield from self._aside(SUMMARY, _SUMMARY_FRAME.sub("", text_in(payload, "message")))
        elif kind == "turn_context":
            self._state["folder"] = whole_path(text_in(payload, "cwd")) or self._state.get("folder")
        elif kind == "event_msg":
            yield from self._event(payload)
        elif kind in _IGNORED or "record_type" in record:
            return
        elif kind == "response_item" or payload is record:
            yield from self._model_item(payload)
        else:
            raise UnknownRecord(f"a record of the unknown type {kind!r}")

    def _begin(self, header: Record) -> Iterator[Entry]:
        if "id" in self._state:
            # An older fork repeats its origin's header after its own, and then its origin's turns with new times.
            if str(header["id"]) != self._state["id"]:
                self._state["origin"] = str(header["id"])
            return
        source, git = header.get("source"), header.get("git")
        self._state |= {
            "id": str(header["id"]),
            "folder": whole_path(text_in(header, "cwd")),
            "branch": text_in(git, "branch") or None,
            "started": text_in(header, "timestamp"),
            "subagent": isinstance(source, dict) and "subagent" in source,
        }
        yield Described(self._thread, scripted=source == "exec", remote=text_in(git, "repository_url") or None)

    def _event(self, event: Record) -> Iterator[Entry]:
        """Most events only drive the screen, and new ones appear with each release, so none counts as unknown."""
        item = event["item"] if event["type"] == "item_completed" else event
        kind, call = item["type"], str(item.get("call_id") or item.get("id"))
        if kind in _ROLES:
            yield from self._message(_ROLES[kind], item, item.get("message") or item.get("content"), "event")
        elif kind == "Plan":
            yield from self._aside("assistant", text_in(item, "text"))
        elif kind in ("CommandExecution", "exec_command_end"):
            yield self._called(call, SHELL, command_line(item.get("command")))
            if isinstance(item.get("exit_code"), int):
                yield Returned(self._thread, call, item["exit_code"] != 0, text_in(item, "aggregated_output"))
        elif kind in ("FileChange", "patch_apply_end"):
            yield from self._edits(call, sorted(filter(None, map(whole_path, item.get("changes") or ()))))
            failed = item.get("success") is False or item.get("status") == "failed"
            yield Returned(self._thread, call, failed, text_in(item, "stderr"))
        elif item is not event and kind not in _IGNORED_ITEMS:
            raise UnknownRecord(f"an item of the unknown type {kind!r}")

    def _model_item(self, item: Record) -> Iterator[Entry]:
        kind, call = item["type"], str(item.get("call_id") or item.get("id"))
        if kind == "message":
            if item["role"] in ("user", "assistant") and "ordinal" not in self._record:
                yield from self._message(item["role"], item, item["content"], "item")
        elif kind == "agent_message":  # a subagent's brief, or its report
            yield from self._aside("assistant", "\n\n".join(_texts(item.get("content"))))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            yield from self._call(call, item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._outcome(call, "\n".join(_texts(item.get("output"))))
        elif kind not in _IGNORED_ITEMS:
            raise UnknownRecord(f"an item of the unknown type {kind!r}")

    def _message(self, role: str, item: Record, content: object, channel: str) -> Iterator[Entry]:
        state, texts = self._state, _texts(content)
        if not state.get("folder") and role == "user" and texts and _INJECTED.match(texts[0]):
            found = _FOLDER.search(texts[0])
            state["folder"] = found and whole_path((found[1] or found[2]).strip())
        text = "\n\n".join(filter(None, map(typed_text if role == "user" else without_our_block, texts))).strip()
        if not text:
            return
        digest = _digest("".join(text.split()))
        earlier_channel, earlier_digest = state.pop(role, (channel, ""))
        if earlier_digest == digest and earlier_channel != channel:
            return
        state[role], state["count"] = (channel, digest), state.get("count", 0) + 1
        identifier = text_in(item, "id")
        # Some releases number items afresh in each turn.
        if len(identifier) < 12:
            identifier = f"{state['count']}-{digest[:8]}"
        yield self._said(identifier, role, text)

    def _aside(self, role: str, text: str) -> Iterator[Entry]:
        """Not counted among the messages, whose ids would otherwise differ from those of an earlier reading."""
        if text := without_our_block(text).strip():
            yield self._said(_digest(f"{self._state.get('count', 0)} {text}"), role, text)

    def _said(self, identifier: str, role: str, text: str) -> Said:
        state, thread = self._state, self._thread
        time = read_time(self._record.get("timestamp") or state.get("started"))
        role = "assistant" if thread.agent and role == "user" else role
        origin = state.get("origin", thread.conversation)
        return Said(thread, identifier, role, text, time, state.get("folder"), state.get("branch"), origin=origin)

    def _questions_of(self, call: str) -> dict[str, str]:
        """A person takes time to answer, so the call may have been read on an earlier occasion."""
        given = self._asked.pop(call, None)
        if given is None:
            earlier = (text_in(record.get("payload"), "arguments") for record in last_records(self._path, call))
            given = object_in(next(filter(None, earlier), ""))
        return {text_in(one, "id"): text_in(one, "question") for one in given.get("questions") or ()}

    def _call(self, call: str, item: Record) -> Iterator[Entry]:
        name = text_in(item, "name") or item["type"]
        given = item.get("action") or object_in(text_in(item, "arguments"))
        command = command_line(given.get("cmd") or given.get("command"))
        patch = text_in(item, "input") or text_in(given, "input") or command
        if "apply_patch" in name + command[:40] and (files := patched_files(patch, self._state.get("folder"))):
            yield from self._edits(call, files)
        elif name in _SHELLS:
            yield self._called(call, SHELL, command)
        elif name == "request_user_input":
            self._asked[call] = given
        elif name != "write_stdin":  # which mostly polls a command that is recorded already
            yield self._called(call, text_in(item, "namespace") + name, text_in(given, "query"))

    def _edits(self, call: str, files: list[str]) -> Iterator[Entry]:
        if files:
            yield from calls_of(self._called(call, "", ""), ToolUse("apply_patch", "", tuple(files), edits=True))

    def _outcome(self, call: str, output: str) -> Iterator[Entry]:
        if isinstance(answers := (wrapped := object_in(output)).get("answers"), dict):
            questions = self._questions_of(call)
            pairs = (
                (questions.get(name, name), "; ".join(text.removeprefix("user_note: ") for text in one["answers"]))
                for name, one in answers.items()
            )
            yield from self._aside("user", answers_text(pairs))
            return
        if isinstance(wrapped.get("metadata"), dict):
            yield Returned(self._thread, call, bool(wrapped["metadata"].get("exit_code")), text_in(wrapped, "output"))
            return
        heading, _, rest = output.partition("\nOutput:\n")
        if code := _EXIT_CODE.search(heading[:300]):
            yield Returned(self._thread, call, code[1] != "0", rest)
        elif "Process running" not in heading[:300]:
            yield Returned(self._thread, call, output.startswith("apply_patch verification failed"), output)

    def _called(self, call: str, name: str, summary: str) -> Called:
        time = read_time(self._record.get("timestamp"))
        return Called(self._thread, call, name, summary, time=time, folder=self._state.get("folder"))

    @property
    def _thread(self) -> Thread:
        return Thread(self.host, self._state.get("id", self._name), "subagent" if self._state.get("subagent") else "")


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [text for block in content or () if (text := text_in(block, "text"))]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
