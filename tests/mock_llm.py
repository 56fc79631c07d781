"""A scripted LLM server on 127.0.0.1, which speaks OpenAI's and Anthropic's protocols.

    with mock_llm(user, {"answer": 42}) as llm:     # points the user's settings at it
        ...
        assert "question" in llm.prompts[0]

A home that is already open sees the settings after `memory._home.reload_settings()`, so open it inside the block.
"""

import json
import threading
from collections import namedtuple
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SILENCE = object()
Refusal = namedtuple("Refusal", "status message retry_after", defaults=[None])


class MockLlm(ThreadingHTTPServer):
    """Gives `replies` in order, and the last one from then on.

    A reply is a dictionary or list (sent as JSON), a string (sent as it is), an HTTP status, a `Refusal`,
    `SILENCE`, or a function from the prompt to one of those. With `ollama_models` it is Ollama.
    """

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.headers = list(replies), [], []
        self.ollama_models = None
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def next_reply(self):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return reply(self.prompts[-1]) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = self.server.ollama_models
        pages = {
            "/api/version": {"version": "0.40.0"},
            "/api/tags": {"models": [{"name": name} for name in models or ()]},
        }
        self._send(404 if models is None else 200, pages.get(self.path))

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.headers.append(self.headers)
        reply = self.server.next_reply()
        if reply is SILENCE:
            self.server.closing.wait()
        elif isinstance(reply, int):
            self._send(reply, {"error": {"message": "scripted"}})
        elif isinstance(reply, Refusal):
            self._send(reply.status, {"error": {"message": reply.message}}, reply.retry_after)
        elif self.path == "/api/chat":
            self._send(200, {"message": {"content": json.dumps(reply)}, "prompt_eval_count": 100, "eval_count": 20})
        elif self.path == "/v1/messages":
            block = {"type": "text", "text": reply if isinstance(reply, str) else json.dumps(reply)}
            self._send(200, {"content": [block], "usage": {"input_tokens": 100, "output_tokens": 20}})
        else:
            message = {"content": reply if isinstance(reply, str) else json.dumps(reply)}
            usage = {"prompt_tokens": 100, "completion_tokens": 20}
            self._send(
                200 if self.path == "/v1/chat/completions" else 404, {"choices": [{"message": message}], "usage": usage}
            )

    def _send(self, status, body, retry_after=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def mock_llm(user, *replies, provider="openai"):
    """Its engine is named `openai/mock`."""
    with MockLlm(replies) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        user.configure(f'llm.provider = "{provider}"\nllm.url = "{server.url}"\nllm.model = "mock"')
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
