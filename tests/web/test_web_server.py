"""`afterword ui` over plain HTTP."""

import json
import re
import signal
import time
from pathlib import Path

import pytest
from serving import serving

import afterword

STATIC = Path(afterword.__file__).parent / "web" / "static"


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node["children"]))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_it_prints_its_address_and_ends_quietly(server, stop):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32,}", server.url)
    status, text, headers = server.request("/")
    assert (status, headers.get_content_type()) == (200, "text/html")
    assert "<title>Afterword</title>" in text
    server.process.send_signal(stop)
    assert server.process.communicate(timeout=30) == ("", "")
    assert server.process.returncode == 0


def test_it_opens_the_browser_at_that_address(user):
    browser, opened = user.root / "browser", user.root / "opened"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o700)
    with serving(user, env={"BROWSER": str(browser)}) as server:
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert opened.read_text() == server.url


def test_a_port_in_use_or_an_unknown_project_is_explained(user, server):
    assert f"port {server.port}: it is in use" in user.refused("ui", "--no-open", "--port", server.port, code=1)
    assert "nowhere is not a folder" in user.refused("ui", "--no-open", "--project", "nowhere")


def test_only_its_own_page_with_the_token_is_answered(server, memory):
    files = [f"/static/{path.relative_to(STATIC)}" for path in STATIC.rglob("*.*") if path.suffix != ".html"]
    for path in ["/", "/api/memories", *files]:
        status, _, headers = server.request(path)
        assert status == 200, path
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert (headers["Cache-Control"], headers["Set-Cookie"]) == ("no-store", None)
        for token in (None, "", "é", server.token[:-1]):
            status, text, _ = server.request(path, token=token)
            assert (status, server.token in text) == (403, False), path

    own, body = f"127.0.0.1:{server.port}", json.dumps({"text": "Invoices are numbered by year."})
    hosts = ["example.com", f"example.com:{server.port}", f"{own}.example.com", "127.0.0.1", ""]
    origins = ["http://example.com", "null", "http://127.0.0.1:1", f"https://{own}"]
    for headers in [{"Host": host} for host in hosts] + [{"Origin": origin} for origin in origins]:
        assert server.request("/", headers=headers)[0] == 403, headers
        assert server.request("/api/remember", "POST", body, headers)[0] == 403, headers
    assert server.request("/api/remember", text="Invoices are numbered by year.")[0] == 405
    assert memory.memories() == []
    assert server.request("/", headers={"Host": f"localhost:{server.port}"})[0] == 200
    assert server.request("/api/remember", "POST", body, {"Origin": f"http://{own}"})[0] == 200
    assert len(memory.memories()) == 1


def test_a_bad_request_gets_its_cause(server, user):
    for path, fields, status, cause in [
        ("/nothing", {}, 404, "nothing at this address"),
        ("/static/../server.py", {}, 404, "nothing at this address"),
        ("/api/search", {}, 400, "missing required field `q`"),
        ("/api/search", {"q": "tax", "since": "soon"}, 400, "'soon' is not a date"),
        ("/api/memories", {"page": "0"}, 400, "$.page"),
        ("/api/memories", {"page": "9" * 30}, 400, "$.page"),
        ("/api/memories", {"colour": "red"}, 400, "unknown field `colour`"),
        ("/api/memories", {"kind": "rumour"}, 400, "rumour"),
        ("/api/memories", {"project": "no\0where"}, 400, "project"),
        ("/api/show", {"id": "ffff"}, 400, "no memory, turn or conversation"),
        ("/api/conversation", {"id": "ffff"}, 400, "no conversation or turn"),
        ("/api/graph", {"limit": "0"}, 400, "limit"),
        ("/api/wiki", {"slug": "../../config"}, 400, "../../config"),
    ]:
        answer = server.request(path, **fields)
        assert (answer[0], cause in answer[1]) == (status, True), answer
    for body, cause in [
        ("{", "not JSON"),
        (b'{"text": "\xff"}', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "Expected `object`"),
        ('{"text": 3}', "$.text"),
        ('{"text": " "}', "empty"),
        (json.dumps({"text": "x" * (1 << 20)}), "Send less"),
    ]:
        answer = server.request("/api/remember", "POST", body)
        assert (answer[0], cause in answer[1]) == (400, True), answer
    assert not (user.store / "errors.log").exists()


def test_looking_changes_nothing(server, memory, user):
    saved = memory.remember("Refunds go through `billing/refunds.py`.")
    memory.ingest(user.talk(("user", "How do refunds work?"), ("assistant", "They are queued.")))
    before = memory.log(), memory.show(saved.id).usage
    assert len(server.get("search", q="refunds", finished="true")) > 1
    assert server.get("show", id=saved.id)["found"]["id"] == saved.id
    for name in (
        "context",
        "memories",
        "conflicts",
        "conversations",
        "changes",
        "injections",
        "graph",
        "trends",
        "status",
    ):
        assert server.get(name)
    assert server.get("wiki") is None
    assert (memory.log(), memory.show(saved.id).usage) == before


def test_matches_are_marked_in_any_script_and_far_into_a_text(server, memory):
    memory.remember("🎉 Deploying needs two approvals.")
    memory.remember("修复了用户身份验证的问题")
    memory.remember(" ".join(f"Step {number} is routine." for number in range(60)) + " The migration locks orders.")
    for query, marked in [
        ("deployed", "Deploying"),
        ("用户身份", "用户身份"),
        ("migr", "migration"),
        ("migratio", "migration"),
    ]:
        [found] = server.get("search", q=query)
        assert "".join(text_of(node) for node in found["excerpt"] if isinstance(node, dict)) == marked
        assert "".join(map(text_of, found["excerpt"])).strip("…") in found["hit"]["text"]

    memory.remember("**Never** call `glob(**kwargs)` on `src/**/old`.")
    [found] = server.get("search", q="kwargs")
    assert "".join(map(text_of, found["excerpt"])) == "Never call glob(**kwargs) on src/**/old."
