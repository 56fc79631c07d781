"""Reading Gemini CLI's chats: one JSON document in older releases, and since then a log of changes to it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from afterword.hosts.entries import Called, Entry, Returned, Said, Thread, Titled
from afterword.hosts.paths import whole_path
from afterword.hosts.reader import (
    SHELL,
    Record,
    UnknownRecord,
    added_lines,
    answers_text,
    object_in,
    text_in,
    without_our_block,
)
from afterword.records import NOTE, SUMMARY
from afterword.times import read_time

_ROLES = {"user": "user", "gemini": "assistant"}
_NOTICES = ("info", "warning", "error")
_INJECTED = re.compile(r"<(hook_context|session_context|state_snapshot)>.*?(?:</\1>|\Z)", re.DOTALL)
# A compression is stored as a user's message, with the model's notes to itself before it, and then this made-up reply.
_SNAPSHOT = re.compile(
    r"\s*(?:<scratchpad>.*?</scratchpad>\s*)?(?:```\w*\s*)?<state_snapshot>(.*?)(?:</state_snapshot>|\Z)", re.DOTALL
)
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_MEMORY_FILE = re.compile(r"[/\\]\.gemini[/\\](?:GEMINI|tmp[/\\][^/\\]+[/\\]memory[/\\][^/\\]+)\.md$")
_NOT_TYPED = re.compile(
    r"\s*(?:/[\w-]+(?::[\w-]+\b|\s*$)|System: |This is the Gemini CLI\. We are setting up"
    r"|Here is the user's editor context|I ran the following shell command:)"
)
_ATTACHMENTS = "--- Content from referenced files ---"
_SUBJECT_FIELDS = ("command", "pattern", "query", "prompt", "objective")
_EDITORS = ("replace", "write_file")
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
_WRAPPING = re.compile(r"</?untrusted_context>|^(?:Output: |(?:Process Group PGID|Background PIDs|Signal): .*)", re.M)
_ABSOLUTE_PATH = re.compile(r"(?<![\w/])/[^\s\"`\\]+")
# How many of the latest messages a later line can still revise by id alone.
_REVISABLE = 50


def typed_text(text: str) -> str:
    """What is left of a user message without the host's additions."""
    text = without_our_block(_INJECTED.sub("", text.partition(_ATTACHMENTS)[0]))
    return "" if _NOT_TYPED.match(text) else text.strip()


def describe_call(name: str, arguments: object, folder: str | None) -> tuple[str, str, str | None]:
    """A tool call's name, summary and file."""
    summary = next(filter(None, (text_in(arguments, field) for field in _SUBJECT_FIELDS)), "")
    file = text_in(arguments, "file_path") or text_in(arguments, "absolute_path")
    return SHELL if name == "run_shell_command" else name, summary, whole_path(file, folder)


def outcome(name: str, output: str) -> tuple[bool, str]:
    """Whether a command failed, which only its output tells, and that output without its wrapping."""
    codes = _EXIT_CODE.findall(output) if name == SHELL else []
    return bool(codes) and codes[-1] != "0", _WRAPPING.sub("", _INJECTED.sub("", output)).strip()


def text_of(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    spoken = (part for part in parts if not (isinstance(part, dict) and part.get("thought")))
    return "\n".join(part if isinstance(part, str) else text_in(part, "text") for part in spoken)


class GeminiReader:
    host = "gemini"
    version = 2

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._path, self._state = path, state

    @staticmethod
    def recognises(record: Record) -> bool:
        is_header = "sessionId" in record and ("projectHash" in record or isinstance(record.get("messages"), list))
        return is_header or record.get("type") == "gemini"

    def read(self, record: Record) -> Iterator[Entry]:
        if not self._state:
            self._state |= {"id": text_in(record, "sessionId") or self._path.stem, "roles": {}}
            self._state |= {
                "subagent": record.get("kind") == "subagent",
                "folder": whole_path(_folder_of(self._path, record) or ""),
            }
        # After a compression the turns that it keeps are written again under new ids, and then the old ones are removed.
        if self._state.pop("repeats", False) and "type" in record:
            self._state["repeats"] = True
        elif "$patch" in record:
            # Removals are not followed: resuming removes messages that were really said.
            for update in record["$patch"].get("updates") or [record["$patch"]]:
                if "content" in update and (kind := self._state["roles"].get(update.get("id"))):
                    yield from self._message(update | {"type": kind})
        elif "$set" in record or ("sessionId" in record and "type" not in record):
            yield from self._whole(record.get("$set", record))
        elif "$rewindTo" not in record:
            self._state["repeats"] = bool(_snapshot(record))
            yield from self._message(record)

    def _whole(self, chat: Record) -> Iterator[Entry]:
        """One message that is not understood must not cost the others."""
        problem = None
        for message in chat.get("messages", ()):
            try:
                yield from self._message(message)
            except UnknownRecord as unknown:
                problem = unknown
        if title := text_in(chat, "summary").strip():
            yield Titled(self._thread, title)
        if problem:
            raise problem

    def _message(self, message: Any) -> Iterator[Entry]:
        kind = text_in(message, "type")
        if kind in _NOTICES:
            return
        if kind not in _ROLES or "id" not in message:
            raise UnknownRecord(f"a record of the unknown type {kind!r}")
        thread, folder, roles = self._thread, self._state["folder"], self._state["roles"]
        identifier, time = str(message["id"]), read_time(message.get("timestamp"))
        if snapshot := _snapshot(message):
            text = ""
        elif kind == "user":
            text = typed_text(text_of(message.get("displayContent") or message.get("content")))
        else:
            text = without_our_block(text_of(message.get("content"))).strip()
        if text and text != _ACKNOWLEDGEMENT:
            roles[identifier] = kind
            if len(roles) > _REVISABLE:
                del roles[next(iter(roles))]
            role = "assistant" if thread.agent else _ROLES[kind]
            yield Said(thread, identifier, role, text, time, folder, id_is_global=len(identifier) >= 32, revises=True)
        aside = partial(Said, thread, identifier, time=time, folder=folder, id_is_global=len(identifier) >= 32)
        if snapshot:
            yield aside(SUMMARY, snapshot, part=SUMMARY)
        for call in message.get("toolCalls") or ():
            name, summary, file = describe_call(text_in(call, "name"), call.get("args"), folder)
            yield Called(thread, str(call.get("id")), name, summary, file, name in _EDITORS, time, folder)
            if call.get("status") in ("success", "error"):
                failed, output = outcome(name, _result_of(call))
                yield Returned(thread, str(call.get("id")), failed or call["status"] == "error", output)
            if call.get("status") == "success" and (note := _note(name, call.get("args"), file)):
                yield aside(NOTE, note, part=str(call.get("id")))
            elif call.get("status") == "success" and name == "ask_user" and not thread.agent:
                yield aside("user", _answers(call), part=str(call.get("id")))

    @property
    def _thread(self) -> Thread:
        return Thread(self.host, self._state["id"], "subagent" if self._state["subagent"] else "")


def _snapshot(message: Record) -> str:
    found = _SNAPSHOT.match(text_of(message.get("content"))) if message.get("type") == "user" else None
    return without_our_block(found[1]).strip() if found else ""


def _note(tool: str, arguments: object, file: str | None) -> str:
    """What a call adds to the agent's own memory. Older releases have a tool for that, and newer ones edit files."""
    if tool in _EDITORS and _MEMORY_FILE.search(file or ""):
        return added_lines(
            text_in(arguments, "old_string"), text_in(arguments, "content") or text_in(arguments, "new_string")
        )
    return text_in(arguments, "fact") if tool == "save_memory" else ""


def _answers(call: Record) -> str:
    """They are keyed by the number of their question."""
    answers = object_in(_result_of(call)).get("answers") or {}
    questions = enumerate(call["args"].get("questions") or ())
    return answers_text((text_in(question, "question"), answers.get(str(at))) for at, question in questions)


def _result_of(call: Record) -> str:
    parts = (part for part in call.get("result") or () if isinstance(part, dict))
    responses = (part.get("functionResponse", {}).get("response") for part in parts)
    return "\n".join(text_in(response, "output") or text_in(response, "error") for response in responses)


def _folder_of(path: Path, header: Record) -> str | None:
    """A file beside the chats names it. An older chat has only its hash, which one of the paths in the chat may fit."""
    for parent in path.parents[:3]:
        with contextlib.suppress(OSError):
            if folder := (parent / ".project_root").read_text(encoding="utf-8", errors="replace").strip():
                return folder
    mentioned = set(_ABSOLUTE_PATH.findall(json.dumps(header, ensure_ascii=False))[:2000])
    with contextlib.suppress(OSError):
        mentioned.add(str(Path.cwd()))
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        mentioned.update(json.loads((path.parents[3] / "projects.json").read_bytes())["projects"])
    for name in mentioned:
        for place in map(str, (PurePosixPath(name[:1000]), *PurePosixPath(name[:1000]).parents)):
            if hashlib.sha256(place.encode(errors="replace")).hexdigest() == header.get("projectHash"):
                return place
    return None
