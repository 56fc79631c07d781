"""A throwaway user, and the things that tests do as one."""

import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("afterword"))
# Root may write anywhere, unless it gives that right up.
AS_ORDINARY = ["setpriv", "--bounding-set=-dac_override"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
# Only what is needed to reach the models, whose cache all tests share.
_INHERITED = ("HF_", "SSL_CERT", "REQUESTS_CA", "CURL_CA")
_MODEL_SETTINGS = {"HF_HOME": str(Path.home() / ".cache" / "huggingface")} | {
    name: value for name, value in os.environ.items() if name.startswith(_INHERITED)
}
_WINDOWS_SETTINGS = {name: os.environ.get(name, "") for name in ("SYSTEMROOT", "COMSPEC", "PATH", "PATHEXT", "TEMP")}


def eventually(condition):
    """A bound so that a fault fails the test instead of hanging it, and no measure of speed."""
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


class Clock:
    def __init__(self):
        self.time = datetime(2026, 6, 15, 12, tzinfo=UTC)

    def __call__(self):
        self.time += timedelta(milliseconds=1)
        return self.time

    def advance(self, **span):
        self.time += timedelta(**span)


class User:
    """Someone with an empty home folder and an environment built from scratch."""

    def __init__(self, root):
        self.root = root
        self.home = root / "some user"
        self.store = self.home / ".afterword"
        (self.home / ".claude").mkdir(parents=True)
        self.env = _MODEL_SETTINGS | {"HOME": str(self.home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.env |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "AFTERWORD_DEBUG": "1"}
        if sys.platform == "win32":
            self.env |= _WINDOWS_SETTINGS | {"USERPROFILE": str(self.home)}
        self.folder = self.project("shop")

    def project(self, name, remote=None):
        folder = self.root / name
        self.git("init", "-q", folder)
        if remote:
            self.git("-C", folder, "remote", "add", "origin", remote)
        return folder

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], env=self.env, check=True, capture_output=True)

    def configure(self, text):
        """Add lines such as `gate.enabled = true` to the settings."""
        self.store.mkdir(0o700, exist_ok=True)
        with (self.store / "config.toml").open("a") as file:
            file.write(f"{text}\n")

    def do_without_models(self):
        """Loading one costs each process about a second."""
        self.configure('models.embedder = "none"\nmodels.reranker = "none"')

    def run(self, *arguments, stdin="", cwd=None, env=None):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            input=stdin,
            cwd=cwd or self.folder,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )

    def ask(self, *arguments, **options):
        """Run a command that must succeed, and return its JSON."""
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refused(self, *arguments, code=2, **options):
        """Run a command that must fail cleanly, and return its message."""
        done = self.run(*arguments, **options)
        assert done.returncode == code, (done.returncode, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr
        return done.stderr

    def set_up(self):
        self.ask("setup", "--host", "claude")
        self.ask("worker", "wait")

    def hook(self, event, subject=""):
        """What Claude Code would start for an event, without the shell that looks whether Python is there, or None."""
        groups = json.loads((self.home / ".claude/settings.json").read_text())["hooks"].get(event, [])
        fitting = (group for group in groups if not subject or re.fullmatch(group.get("matcher", ".*"), subject))
        hook = next((hook for group in fitting for hook in group["hooks"]), None)
        words = hook and ([hook["command"], *hook["args"]] if "args" in hook else shlex.split(hook["command"]))
        return words and words[words.index("-I") - 1 :]

    def fire_raw(self, event, *, cwd=None, env=None, session="one", **fields):
        transcript = self.home / ".claude/projects/p" / f"{session}.jsonl"
        payload = {"session_id": session, "cwd": str(cwd or self.folder), "transcript_path": str(transcript), **fields}
        done = subprocess.run(
            self.hook(event, fields.get("tool_name", "")),
            input=json.dumps(payload).encode(),
            env=self.env | (env or {}),
            capture_output=True,
            timeout=30,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def fire(self, event, **fields):
        """Fire an event as Claude Code does, and return the text that the model would get."""
        return self.fire_raw(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def talk(self, *turns, session="one", cwd=None, day="2026-06-01"):
        """Append to a Claude Code transcript, and return its path.

        A turn is `("user", text)`, `("assistant", text)` or `(tool, input, output, failed)`.
        """
        path = self.home / ".claude/projects/p" / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        messages = []
        for who, what, *result in turns:
            if result:
                call = f"toolu_{uuid.uuid4().hex[:24]}"
                outcome = {"type": "tool_result", "tool_use_id": call, "content": result[0], "is_error": result[1]}
                messages += [("assistant", [{"type": "tool_use", "id": call, "name": who, "input": what}])]
                messages += [("user", [outcome])]
            else:
                messages.append((who, what if who == "user" else [{"type": "text", "text": what}]))
        start = len(path.read_text().splitlines()) if path.exists() else 0
        with path.open("a", encoding="utf-8") as file:
            for second, (role, content) in enumerate(messages, start):
                when = datetime.fromisoformat(f"{day}T09:00Z") + timedelta(seconds=second)
                record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session, "gitBranch": "main"}
                record |= {"cwd": str(cwd or self.folder), "timestamp": when.isoformat()}
                file.write(json.dumps(record | {"message": {"role": role, "content": content}}) + "\n")
        return path

    def files_holding(self, text):
        needle = text.lower().encode()
        return [path.name for path in self.store.rglob("*") if path.is_file() and needle in path.read_bytes().lower()]

    @contextmanager
    def store_locked(self):
        with closing(sqlite3.connect(self.store / "memory.db", isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def mcp(self, *arguments):
        pipe, command = subprocess.PIPE, [COMMAND, "mcp", *arguments]
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self.folder, env=self.env) as server:
            try:
                yield McpClient(server)
                server.stdin.close()
                assert server.wait(30) == 0
            finally:
                server.kill()

    def leave(self):
        from afterword import background

        if not self.store.is_dir():
            return
        # A worker that a hook has just started may not hold its lock yet. Without its home it cannot take it.
        background.stop(self.store)
        self.store.rename(self.store.with_name("gone"))
        background.stop(self.store.with_name("gone"))


class McpClient:
    def __init__(self, server):
        self._server, self._requests = server, 0
        client = {"name": "test", "version": "1"}
        self.greeting = self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._server.stdin.flush()

    def request(self, method, /, **params):
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        reply = json.loads(self._server.stdout.readline())
        return reply.get("result", reply)

    def call(self, tool, /, *, fails=False, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result.get("isError", False) == fails, result
        return result["content"][0]["text"]
