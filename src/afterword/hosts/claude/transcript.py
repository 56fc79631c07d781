"""Reading Claude Code's transcripts, from version 1.0 on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.hosts.entries import Called, Entry, Returned, Said, Thread, Titled
from afterword.hosts.reader import Record, UnknownRecord, without_our_block
from afterword.times import read_time

# Bookkeeping. Several of these repeat the conversation's text, which must count once.
_IGNORED = frozenset(
    """progress system file-history-snapshot queue-operation last-prompt call-started api-request api-request-blob
    api-request-shape api-request-route cost-state tools-used mode permission-mode atis-latch agent-name pr-link""".split()
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:command-(?:name|message|args)|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification"
    r"|teammate-message|[\w-]+-hook)\b|\[Request interrupted by user|This session is being continued from a previous"
    r"|Caveat: The messages below|Operation stopped by hook|Stop hook feedback|Warmup$)"
)
_INJECTED = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
# What a person types when refusing a tool call or answering a question is only stored inside the tool's result.
_REFUSAL = "The user doesn't want to proceed"
_FEEDBACK = re.compile(r"the user said:\n(.+)", re.DOTALL)
_ANSWERS = re.compile(r"User has answered your questions?: (.+?)\. You can now continue", re.DOTALL)
_SUBJECT_FIELDS = ("command", "pattern", "query", "url", "description", "skill", "subject")
_EDITORS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})


def typed_text(text: str) -> str:
    """What is left of a user message without the host's additions."""
    if "<" in text:
        text = without_our_block(_INJECTED.sub("", text))
    return "" if _NOT_TYPED.match(text) else text.strip()


def describe_call(name: str, arguments: object) -> tuple[str, str | None, bool]:
    """A tool call's summary, its file, and whether it changes that file."""
    given = arguments if isinstance(arguments, dict) else {}
    file = given.get("file_path") or given.get("notebook_path")
    summary = next((given[field] for field in _SUBJECT_FIELDS if isinstance(given.get(field), str)), "")
    return summary, file if isinstance(file, str) else None, name in _EDITORS


class ClaudeReader:
    host = "claude"
    version = 1

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._name = path.stem

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return isinstance(kind, str) and (kind in _IGNORED or kind in _TITLES or kind == "attachment")

    def read(self, record: Record) -> Iterator[Entry]:
        kind = record.get("type")
        if kind in _IGNORED:
            return
        agent = str(record.get("agentId") or "subagent") if record.get("isSidechain") else ""
        thread = Thread(self.host, str(record.get("sessionId") or self._name), agent)
        if kind in _TITLES:
            yield Titled(thread, record[_TITLES[kind]].strip())
        elif kind == "attachment":
            yield from self._typed_meanwhile(thread, record)
        elif kind not in ("user", "assistant"):
            raise UnknownRecord(f"a record of the unknown type {kind!r}")
        elif not (record.get("isMeta") or record.get("isCompactSummary") or record.get("isApiErrorMessage")):
            yield from self._message(thread, record)

    def _typed_meanwhile(self, thread: Thread, record: Record) -> Iterator[Entry]:
        """A message typed while a tool runs, often a correction, gets no user record."""
        attachment = record["attachment"]
        if attachment.get("type") == "queued_command" and _from_person(attachment):
            text = "\n\n".join(filter(None, map(typed_text, _texts(attachment.get("prompt")))))
            if text:
                yield _said(thread, record, "user", text)

    def _message(self, thread: Thread, record: Record) -> Iterator[Entry]:
        message = record["message"]
        content = message["content"]
        blocks = [] if isinstance(content, str) else [block for block in content if isinstance(block, dict)]
        if record["type"] == "assistant":
            texts = [] if message.get("model") == "<synthetic>" else [without_our_block(t) for t in _texts(content)]
        else:
            texts = [typed_text(text) for text in _texts(content)] if _from_person(record) else []
        for block in blocks:
            if block.get("type") == "tool_result":
                output = "\n".join(_texts(block.get("content")))
                refused = output.startswith(_REFUSAL)
                if words := (_FEEDBACK.search(output) if refused else _ANSWERS.match(output)):
                    texts.append(typed_text(words[1]))
                if not refused:
                    yield Returned(thread, str(block.get("tool_use_id")), bool(block.get("is_error")), output)
        if text := "\n\n".join(filter(None, texts)).strip():
            # A subagent's "user" is the agent that briefed it.
            yield _said(thread, record, "assistant" if thread.agent else record["type"], text)
        for block in blocks:
            if block.get("type") == "tool_use":
                name, time = str(block.get("name")), read_time(record.get("timestamp"))
                call = describe_call(name, block.get("input"))
                yield Called(thread, str(block.get("id")), name, *call, time, _text(record, "cwd"))


def _from_person(record: Record) -> bool:
    origin = record.get("origin")
    return not isinstance(origin, dict) or origin.get("kind") == "human"


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    blocks = (block for block in content or () if isinstance(block, dict) and block.get("type") == "text")
    return [block["text"] for block in blocks if isinstance(block.get("text"), str)]


def _text(record: Record, field: str) -> str | None:
    value = record.get(field)
    return value if value and isinstance(value, str) else None


def _said(thread: Thread, record: Record, role: str, text: str) -> Said:
    identifier, time = str(record["uuid"]), read_time(record.get("timestamp"))
    folder, branch = _text(record, "cwd"), _text(record, "gitBranch")
    return Said(thread, identifier, role, text, time, folder, branch, id_is_global=len(identifier) >= 32)
