"""Reading Claude Code's transcripts, from version 1.0 on."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from afterword.hosts.entries import Called, Described, Entry, Returned, Rewound, Said, Thread, Titled
from afterword.hosts.paths import whole_path
from afterword.hosts.reader import SHELL, Record, UnknownRecord, added_lines, answers_text, text_in, without_our_block
from afterword.records import NOTE, PLAN, PULL_REQUEST, SUMMARY
from afterword.times import read_time

# Bookkeeping. Several of these repeat the conversation's text, which must count once.
_IGNORED = frozenset(
    """progress system file-history-snapshot queue-operation last-prompt call-started api-request api-request-blob
    api-request-shape api-request-route cost-state tools-used mode permission-mode atis-latch agent-name frame-link""".split()
)
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_NOT_TYPED = re.compile(
    r"\s*(?:<(?:command-(?:name|message|args)|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification"
    r"|teammate-message|[\w-]+-hook)\b|\[Request interrupted by user|This session is being continued from a previous"
    r"|Caveat: The messages below|Operation stopped by hook|Stop hook feedback|Warmup$|Tool loaded\.$)"
)
_INJECTED = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
# What a person types when refusing a tool call or answering a question is only stored inside the tool's result.
_REFUSAL = "The user doesn't want to proceed"
_FEEDBACK = re.compile(r"the user said:\n(.+)", re.DOTALL)
_ANSWERS = re.compile(r'[^":\n]{0,60}\bquestions?\b[^":\n]{0,40}: (".+")\. You can now continue', re.DOTALL)
_NUMBERED = re.compile(r"^\d+\. (.+)", re.MULTILINE)
_COMMAND = re.compile(
    r"<command-name>/?([\w:.-]+)</command-name>.{0,300}?<command-args>(.+?)</command-args>", re.DOTALL
)
# Their arguments steer the host, and say nothing of the work.
_HOST_COMMANDS = frozenset(
    """add-dir agents clear color config copy effort export fast login logout mcp model output-style permissions plugin
    rename resume theme""".split()
)
_SUMMARY_FRAME = re.compile(
    r"\AThis session is being continued[^\n]*\n|^Analysis:\n.*?^Summary:\n|<analysis>.*?</analysis>|</?summary>"
    r"|^(?:If you need specific details from before|Please continue the conversation|Continue the conversation from).*",
    re.DOTALL | re.MULTILINE,
)
_MEMORY_FILE = re.compile(r"[/\\]projects[/\\][^/\\]+[/\\]memory[/\\][^/\\]+\.md$")
_SCRIPTS = ("sdk-cli", "sdk-py", "claude-code-github-action")
# How many prompts back a rewind is noticed.
_REWINDABLE = 30
_SUBJECT_FIELDS = ("command", "pattern", "query", "url", "description", "skill", "subject")
_EDITORS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})


def typed_text(text: str) -> str:
    """What is left of a user message without the host's additions."""
    if "<" in text:
        text = without_our_block(_INJECTED.sub("", text))
    return "" if _NOT_TYPED.match(text) else text.strip()


def describe_call(name: str, arguments: object) -> tuple[str, str, str | None, bool]:
    """A tool call's name, its summary, its file, and whether it changes that file."""
    given = arguments if isinstance(arguments, dict) else {}
    file = whole_path(text_in(given, "file_path") or text_in(given, "notebook_path"))
    summary = next((given[field] for field in _SUBJECT_FIELDS if isinstance(given.get(field), str)), "")
    return SHELL if name == "PowerShell" else name, summary, file, name in _EDITORS


class ClaudeReader:
    host = "claude"
    version = 2

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._name, self._state = path.stem, state
        # Not in `state`, which is stored unredacted. A result that is read later repeats what matters of its call.
        self._calls: dict[str, Record] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return isinstance(kind, str) and (kind in _IGNORED or kind in _TITLES or kind in ("attachment", "pr-link"))

    def read(self, record: Record) -> Iterator[Entry]:
        kind = record.get("type")
        if kind in _IGNORED:
            return
        agent = str(record.get("agentId") or "subagent") if record.get("isSidechain") else ""
        thread = Thread(self.host, str(record.get("sessionId") or self._name), agent)
        if kind in _TITLES:
            yield Titled(thread, record[_TITLES[kind]].strip(), _text(record, "leafUuid"))
        elif kind == "attachment":
            yield from self._typed_meanwhile(thread, record)
        elif kind == "pr-link":
            address = record["prUrl"]
            yield Described(thread, remote=address)
            time = read_time(record.get("timestamp"))
            yield Called(thread, f"{thread.conversation} {address}", PULL_REQUEST, address, time=time)
        elif kind not in ("user", "assistant"):
            raise UnknownRecord(f"a record of the unknown type {kind!r}")
        elif record.get("isCompactSummary"):
            text = _SUMMARY_FRAME.sub("", "\n".join(_texts(record["message"]["content"])))
            yield _said(thread, record, SUMMARY, without_our_block(text).strip())
        elif not (record.get("isMeta") or record.get("isApiErrorMessage")):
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
            texts = [typed_text(text) or _command(text) for text in _texts(content)] if _from_person(record) else []
        is_prompt = record["type"] == "user" and any(texts) and not thread.agent
        for block in blocks:
            if block.get("type") == "tool_result":
                yield from self._result(thread, record, block, texts)
        if text := "\n\n".join(filter(None, texts)).strip():
            # A subagent's "user" is the agent that briefed it.
            yield _said(thread, record, "assistant" if thread.agent else record["type"], text)
        if is_prompt:
            yield from self._about_prompt(thread, record)
        for block in blocks:
            if block.get("type") == "tool_use":
                name, time = str(block.get("name")), read_time(record.get("timestamp"))
                self._calls[str(block.get("id"))] = block
                call = describe_call(name, block.get("input"))
                yield Called(thread, str(block.get("id")), *call, time, whole_path(text_in(record, "cwd")))

    def _about_prompt(self, thread: Thread, record: Record) -> Iterator[Entry]:
        if entrypoint := _text(record, "entrypoint"):
            self._state["attended"] = self._state.get("attended") or entrypoint not in _SCRIPTS
            yield Described(thread, scripted=not self._state["attended"])
        # A prompt that replaces another has the same parent.
        if parent := _text(record, "parentUuid"):
            prompts, own = self._state.setdefault("prompts", {}), str(record["uuid"])
            if prompts.get(parent, own) != own:
                yield Rewound(thread, prompts[parent], own)
            prompts[parent] = own
            if len(prompts) > _REWINDABLE:
                del prompts[next(iter(prompts))]

    def _result(self, thread: Thread, record: Record, block: Record, typed: list[str]) -> Iterator[Entry]:
        """What the person typed into the result is added to `typed`."""
        identifier, output = str(block.get("tool_use_id")), "\n".join(_texts(block.get("content")))
        call, failed = self._calls.pop(identifier, {}), bool(block.get("is_error"))
        if output.startswith(_REFUSAL):
            typed += [typed_text(words[1])] if (words := _FEEDBACK.search(output)) else []
            return
        yield Returned(thread, identifier, failed, output)
        if failed:
            return
        name = text_in(call, "name")
        given = {key: value for part in (call.get("input"), record.get("toolUseResult")) for key, value in _items(part)}
        if name.endswith("AskUserQuestion") or not name:
            typed.append(_answers(given, output))
        if name in ("ExitPlanMode", "") and (plan := text_in(given, "plan")):
            yield _said(thread, record, PLAN, plan, part=identifier)
        elif (name in _EDITORS or not name) and (note := _note(given)):
            yield _said(thread, record, NOTE, note, part=identifier)


def _items(part: object) -> Iterable[tuple[str, Any]]:
    return part.items() if isinstance(part, dict) else ()


def _command(text: str) -> str:
    """A slash command with its arguments, which are often the whole task."""
    found = _COMMAND.search(text) if text.lstrip().startswith("<command-") else None
    return f"/{found[1]} {found[2].strip()}" if found and found[2].strip() and found[1] not in _HOST_COMMANDS else ""


def _answers(given: Record, output: str) -> str:
    if isinstance(given.get("answers"), dict):
        return answers_text(given["answers"].items())
    if words := _ANSWERS.match(output):
        return words[1]
    # A wrapper's own tool for asking numbers the answers.
    questions = [text_in(question, "question") for question in given.get("questions") or ()]
    if questions or output.startswith("User responses:"):
        return answers_text(itertools.zip_longest(questions, _NUMBERED.findall(output), fillvalue=""))
    return ""


def _note(given: Record) -> str:
    """The lines that an edit adds to one of the agent's own memory files."""
    if not _MEMORY_FILE.search(text_in(given, "file_path") or text_in(given, "filePath")):
        return ""
    new = text_in(given, "content") or text_in(given, "new_string") or text_in(given, "newString")
    return added_lines(text_in(given, "old_string") or text_in(given, "oldString"), new)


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


def _said(thread: Thread, record: Record, role: str, text: str, part: str = "") -> Said:
    identifier, time = str(record["uuid"]), read_time(record.get("timestamp"))
    folder, branch = whole_path(text_in(record, "cwd")), _text(record, "gitBranch")
    return Said(thread, identifier, role, text, time, folder, branch, id_is_global=len(identifier) >= 32, part=part)
