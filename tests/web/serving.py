"""`afterword ui`, running for a throwaway user."""

import http.client
import json
import subprocess
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode, urlsplit

from people import COMMAND


class Server:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().removesuffix("\n")
        assert self.url, process.stderr.read()
        self.port, [self.token] = urlsplit(self.url).port, parse_qs(urlsplit(self.url).query)["token"]

    def request(self, path, method="GET", body=None, headers=None, **fields):
        """The status, the text and the headers. A field that is None is left out, the token too."""
        query = urlencode(
            {name: value for name, value in ({"token": self.token} | fields).items() if value is not None}
        )
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, f"{path}?{query}", body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers
        finally:
            connection.close()

    def get(self, name, **fields):
        status, text, _ = self.request(f"/api/{name}", **fields)
        assert status == 200, text
        return json.loads(text)


@contextmanager
def serving(user, *arguments, env=None):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": user.folder}
    with subprocess.Popen([COMMAND, "ui", *arguments], env=user.env | (env or {}), **options) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
