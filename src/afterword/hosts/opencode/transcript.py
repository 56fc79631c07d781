"""Reading OpenCode's conversations, from its database or from `opencode export`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afterword.hosts.entries import Called, Described, Entry, Returned, Said, Thread, Titled
from afterword.hosts.paths import patched_files, whole_path
from afterword.hosts.reader import SHELL, Record, ToolUse, answers_text, calls_of, text_in, without_our_block
from afterword.records import SUMMARY
from afterword.times import read_time

_SUBJECT_FIELDS = ("command", "pattern", "query", "url", "description", "name")
_EDITORS = ("edit", "multiedit", "write")
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_FORK = re.compile(r"\(fork #\d+\)$")
_REFUSED = ("The user rejected permission", "The user dismissed", "Afterword guard [")
_FEEDBACK = re.compile(r"The user rejected permission.{0,60}?feedback: (.+)", re.DOTALL)


def describe_call(name: str, arguments: object, folder: str | None) -> ToolUse:
    if patch := text_in(arguments, "patchText"):
        return ToolUse(name, "", tuple(patched_files(patch, folder)), edits=True)
    summary = next(filter(None, (text_in(arguments, field) for field in _SUBJECT_FIELDS)), "")
    file = whole_path(text_in(arguments, "filePath"), folder)
    return ToolUse(SHELL if name == "bash" else name, summary, (file,) if file else (), name in _EDITORS)


def has_failed(metadata: object) -> bool:
    """A command that fails still counts as completed."""
    return isinstance(metadata, dict) and metadata.get("exit") not in (0, None)


class OpenCodeReader:
    host = "opencode"
    version = 1

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._state = state

    @staticmethod
    def recognises(record: Record) -> bool:
        return bool(text_in(record.get("info"), "id")) and isinstance(record.get("messages"), list)

    def read(self, record: Record) -> Iterator[Entry]:
        if "messages" in record:
            yield from self._begin(record["info"])
        for message in record.get("messages", [record]):
            yield from self._message(message["info"], message["parts"])

    def _begin(self, session: Record) -> Iterator[Entry]:
        title, parent = text_in(session, "title"), text_in(session, "parentID")
        self._state |= {
            "id": parent or session["id"],
            "agent": session["id"] if parent else "",
            "folder": whole_path(text_in(session, "directory")),
            # A fork repeats its origin's messages under new ids, with their old times.
            "begins": session["time"]["created"] if _FORK.search(title) else 0,
            # `opencode run` forbids the tools that need a person.
            "scripted": not parent and "plan_enter" in str(session.get("permission")),
        }
        yield Described(self._thread, scripted=self._state["scripted"])
        if title and not _UNTITLED.match(title):
            yield Titled(self._thread, title)

    def _message(self, info: Record, parts: list[Record]) -> Iterator[Entry]:
        if info["time"]["created"] < self._state["begins"]:
            return
        is_over = info["role"] == "user" or "completed" in info["time"]
        texts = [
            without_our_block(part["text"]).strip()
            for part in parts
            if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
            if is_over or "end" in part.get("time", ())
        ]
        text = "\n\n".join(filter(None, texts))
        if info["role"] == "user" and self._state["scripted"] and re.fullmatch(r'"(?:[^"\\]|\\.)*+"', text):
            text = text[1:-1].replace('\\"', '"')  # `run` puts an argument with spaces in quotes
        yield from self._said(info, SUMMARY if info.get("summary") is True else info["role"], text)
        for part in parts:
            if part.get("type") == "tool" and part["state"]["status"] != "pending":
                yield from self._call(info, part["callID"], part["tool"], part["state"])

    def _call(self, info: Record, call: str, name: str, state: Record) -> Iterator[Entry]:
        folder, time = self._state["folder"], read_time(state.get("time", {}).get("start"))
        use = describe_call(name, state.get("input"), folder)
        yield from calls_of(Called(self._thread, call, "", "", time=time, folder=folder), use)
        error, metadata = text_in(state, "error"), state.get("metadata") or {}
        if words := _FEEDBACK.match(error):
            yield from self._said(info, "user", words[1], call)
        if state["status"] != "running" and not error.startswith(_REFUSED):
            output = error or without_our_block(text_in(state, "output")).strip()
            yield Returned(self._thread, call, state["status"] == "error" or has_failed(metadata), output)
        if name == "question" and (answers := metadata.get("answers")):
            questions = (text_in(question, "question") for question in state["input"]["questions"])
            yield from self._said(
                info, "user", answers_text(zip(questions, map(", ".join, answers), strict=False)), call
            )

    def _said(self, info: Record, role: str, text: str, part: str = "") -> Iterator[Said]:
        if text:
            role, time = (
                "assistant" if self._state["agent"] and role == "user" else role,
                read_time(info["time"]["created"]),
            )
            yield Said(self._thread, info["id"], role, text, time, self._state["folder"], revises=True, part=part)

    @property
    def _thread(self) -> Thread:
        return Thread(self.host, self._state["id"], self._state["agent"])
