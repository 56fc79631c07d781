"""The real agent programs, run as a throwaway user against a scripted model on 127.0.0.1."""

import json
import os
import shutil
import socket
import subprocess
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

# Read now, because each test replaces the environment.
_FOLDER = os.environ.get("AFTERWORD_TEST_PROGRAMS")
_NODE = shutil.which("node")


def _claude_reply(step):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    ending = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _codex_reply(step):
    unique = uuid.uuid4().hex
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{unique}", "content": content}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{unique}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": unique}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": unique}},
    ]


def _gemini_reply(step):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _chat_reply(step):
    if isinstance(step, str):
        delta, ending = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        delta, ending = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}], "usage": usage},
    ]


@contextmanager
def _model(reply, steps, keys):
    """Gives its address and the requests that it has had.

    A step is a text, a tool's name and arguments, or an HTTP status that is given from then on.
    """
    requests, steps = [], list(steps)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if "count" in self.path:
                return self.send_error(404)
            # OpenCode asks for a title on the side.
            if "You are a title generator" in body:
                return self.send(
                    "text/event-stream", "".join(f"data: {json.dumps(one)}\n\n" for one in reply("A title"))
                )
            requests.append(body)
            keys.append(self.headers.get("x-api-key") or self.headers.get("authorization"))
            if steps and isinstance(steps[0], int):
                return self.send_error(steps[0])
            events = reply(steps.pop(0) if steps else "OK.")
            if ":generateContent" in self.path:
                return self.send("application/json", json.dumps(events[0]))
            names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
            text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
            return self.send("text/event-stream", text)

        def send(self, kind, text):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


class Program:
    def __init__(self, user, name):
        if not _FOLDER or not _NODE:
            pytest.fail("Set AFTERWORD_TEST_PROGRAMS to the folder that holds the agent programs, and install node.")
        self.user, self.name, self.path = user, name, str(Path(_FOLDER, name))
        (user.root / "tmp").mkdir(exist_ok=True)
        self.env = user.env | {"PATH": f"{Path(_NODE).parent}:{os.defpath}", "TMPDIR": str(user.root / "tmp")}
        self.env |= {"DO_NOT_TRACK": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        self.env |= dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "MOCK_API_KEY"), "dummy")
        self.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        # Codex looks for its plugin catalogue at each start. A proxy that refuses keeps every program on this machine.
        self._closed_port = socket.socket()
        self._closed_port.bind(("127.0.0.1", 0))
        self._nowhere = f"http://127.0.0.1:{self._closed_port.getsockname()[1]}"
        self.env |= {"https_proxy": self._nowhere, "HTTPS_PROXY": self._nowhere, "NO_PROXY": "127.0.0.1"}
        self.keys = []  # that the model has been shown
        self._config = user.home / ".codex/config.toml"
        (user.home / (".config/opencode" if name == "opencode" else f".{name}")).mkdir(parents=True, exist_ok=True)
        if name == "codex":
            self._config.write_text(
                'model = "gpt-5.5"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
                "[analytics]\nenabled = false\n[features]\napps = false\nremote_plugin = false\n"
                f'[model_providers.mock]\nname = "mock"\nenv_key = "MOCK_API_KEY"\nbase_url = "{self._nowhere}"\n'
            )
        elif name == "gemini":
            settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "telemetry": {"enabled": False}}
            settings |= {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
            (user.home / ".gemini/settings.json").write_text(f"// mine\n{json.dumps(settings, indent=2)}")
        elif name == "opencode":
            off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
            self.env |= {f"OPENCODE_DISABLE_{what}": "1" for what in off} | {"npm_config_offline": "true"}
            options = {"baseURL": "{env:MOCK_URL}", "apiKey": "dummy"}
            provider = {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}}
            config = json.dumps({"model": "mock/mock", "provider": provider})
            (user.home / ".config/opencode/opencode.json").write_text(config)
        elif name == "copilot":
            self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
            self.env["COPILOT_PROVIDER_API_KEY"] = "dummy"

    @property
    def with_programs(self):
        """An environment in which `doctor` finds the programs, and they stay on this machine."""
        quiet = {"COPILOT_OFFLINE": "true", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        return self.env | quiet | {"PATH": f"{_FOLDER}:{self.env['PATH']}"}

    def run(self, *arguments, env=None, stdin=""):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.user.folder,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def scripted(self, *steps):
        """Gives the variables that point the program at a scripted model, and the text of each request that it gets."""
        reply = {"claude": _claude_reply, "codex": _codex_reply, "gemini": _gemini_reply}.get(self.name, _chat_reply)
        with _model(reply, steps, self.keys) as (url, requests):
            if self.name == "codex":
                self._config.write_text(self._config.read_text().replace(self._nowhere, url))
            names = ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "COPILOT_PROVIDER_BASE_URL", "MOCK_URL")
            yield dict.fromkeys(names, url), requests
            if self.name == "codex":
                self._config.write_text(self._config.read_text().replace(url, self._nowhere))

    def talk(self, prompt, *steps, arguments=()):
        """Run one turn, and return the text of each request that the model got."""
        opening = {"claude": [*arguments, "-p"], "codex": ["exec"], "gemini": ["-m", "gemini-2.5-pro", "-p"]}
        opening |= {"opencode": ["run", *arguments], "copilot": ["--allow-tool=afterword", *arguments, "-p"]}
        with self.scripted(*steps) as (variables, requests):
            self.run(*opening[self.name], prompt, env=variables)
        return requests

    def approve_hooks(self):
        """What Codex's screen does when a person approves the hooks that /hooks lists."""
        pipe = subprocess.PIPE
        with subprocess.Popen([self.path, "app-server"], stdin=pipe, stdout=pipe, env=self.env, text=True) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            hooks = ask("hooks/list", cwds=[str(self.user.folder)])["data"][0]["hooks"]
            trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}])
