"""A folder of Claude Code transcripts, lived again record by record in a throwaway home."""

import contextlib
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from afterword import Afterword
from afterword.hosts.registry import HOSTS


@dataclass(frozen=True)
class Line:
    conversation: str
    time: datetime
    record: dict

    @property
    def turn(self):
        return self.record.get("uuid", "")[:8]

    @property
    def is_message(self):
        return self.record.get("type") in ("user", "assistant") and not self.record.get("isSidechain")

    @property
    def blocks(self):
        content = self.record["message"].get("content") or ""
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        """What a person typed, or nothing."""
        if self.record["type"] != "user" or self.record.get("isMeta") or self.record.get("isCompactSummary"):
            return ""
        texts = (
            block["text"].rpartition("</system_instruction>")[2].strip()
            for block in self.blocks
            if block["type"] == "text"
        )
        return "\n".join(
            text for text in texts if not text.startswith(("<", "[Request interrupted", "Caveat:"))
        ).strip()


def read_labels(folder, name):
    path = folder and folder / f"{name}.jsonl"
    return (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path and path.exists() else []
    )


def lines_of(folder):
    """In the order in which they happened. What a resumed conversation repeats counts once."""
    lines = []
    for path in sorted(folder.rglob("*.jsonl")):
        records = []
        for raw in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):
                records.append(json.loads(raw))
        time = next((record["timestamp"] for record in records if "timestamp" in record), None)
        for record in records if time and "subagents" not in path.parts else ():
            time = max(time, record.get("timestamp") or time)
            if record.get("type") != "progress":
                lines.append(Line(path.stem, datetime.fromisoformat(time), record))
    lines.sort(key=lambda line: (line.time, line.record.get("sessionId") != line.conversation))
    first = {}
    return [
        line for line in lines if not line.record.get("uuid") or first.setdefault(line.record["uuid"], line) is line
    ]


class Replay:
    """Records reach the archive only once they have happened, so the product never sees the future.

    All work is moved into one empty repository, and the hooks' events go to `Afterword.respond`.
    """

    def __init__(self, root, lines):
        self.project, self._folder, self.now = root / "project", root / "transcripts", lines[0].time
        self._folder.mkdir()
        subprocess.run(["git", "init", "-q", self.project], check=True)
        self.memory = Afterword(root / "home", clock=lambda: self.now)
        self._roots, self._unread = {}, defaultdict(list)
        for line in lines:
            if line.record.get("cwd"):
                self._roots.setdefault(line.conversation, line.record["cwd"])

    def moved(self, line):
        self.now, here = line.time, str(self.project)
        text = json.dumps(line.record)
        if root := self._roots.get(line.conversation):
            pattern = re.escape(json.dumps(root)[1:-1]) + r"((?:(?:\\\\|/)[\w.@-]+)*)"
            text = re.sub(pattern, lambda path: here + path[1].replace("\\\\", "/"), text)
        record = json.loads(text)
        record |= {name: value for name, value in (("sessionId", line.conversation), ("cwd", here)) if name in record}
        return Line(line.conversation, line.time, record)

    def write(self, line):
        self._unread[line.conversation].append(json.dumps(line.record) + "\n")

    def catch_up(self):
        for conversation, records in self._unread.items():
            with (self._folder / f"{conversation}.jsonl").open("a", encoding="utf-8") as file:
                file.writelines(records)
        self._unread.clear()
        if any(self._folder.iterdir()):
            self.memory.ingest(self._folder)

    def moment(self, line, event, **fields):
        (self.project / ".git/HEAD").write_text(f"ref: refs/heads/{line.record.get('gitBranch') or 'main'}\n")
        return HOSTS["claude"].moment(event, {"session_id": line.conversation, "cwd": str(self.project), **fields})

    def fire(self, line, event, **fields):
        """The text that the model would get."""
        return self.memory.respond(self.moment(line, event, **fields)).context


@contextlib.contextmanager
def replaying(lines, *, models=True):
    with tempfile.TemporaryDirectory(prefix="afterword-replay-") as root:
        replay = Replay(Path(root).resolve(), lines)
        with replay.memory:
            if not models:
                replay.memory.set_config("models.embedder", "none")
            yield replay
