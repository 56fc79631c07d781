"""The MCP server, as clients meet it."""

import http.client
import json
import subprocess
import sys
from urllib.parse import quote, urlsplit

import pytest
from people import COMMAND

CLIENT = {"name": "test", "version": "1"}
HELLO = ("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT})
META = {"protocolVersion": "2026-07-28", "clientInfo": CLIENT, "clientCapabilities": {}}
STATELESS = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in META.items()}}
LISTINGS = ["tools/list", "resources/list", "resources/templates/list"]


@pytest.fixture(autouse=True)
def _without_models(user):
    user.do_without_models()


def message(number, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def exchange(user, requests, *, before="", cwd=None):
    """Send everything and close the input. Returns the replies in the order asked, and the modules imported."""
    code = f"import sys, atexit\n{before}\nfrom afterword.cli import main\n"
    code += "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\nmain()"
    lines = [message(number, *request) for number, request in enumerate(requests)]
    if requests[0] == HELLO:
        lines.insert(1, '{"jsonrpc": "2.0", "method": "notifications/initialized"}')
    options = {"cwd": cwd or user.folder, "env": user.env, "capture_output": True, "text": True, "timeout": 120}
    done = subprocess.run([sys.executable, "-c", code, "mcp"], input="\n".join(lines) + "\n", check=True, **options)
    replies = sorted(map(json.loads, done.stdout.splitlines()), key=lambda reply: reply["id"])
    assert [reply["id"] for reply in replies] == list(range(len(requests)))
    return [reply.get("result", reply) for reply in replies], done.stderr.split()


@pytest.mark.parametrize("opening", [HELLO, ("server/discover", STATELESS)], ids=["handshake", "stateless"])
def test_the_opening_is_answered_without_the_sdk_and_as_the_sdk_would(user, opening):
    requests = [opening, *((method, {} if opening == HELLO else STATELESS) for method in LISTINGS)]
    quick, modules = exchange(user, requests)
    sdk_only = "from afterword.mcp import opening; opening._known_result = lambda *_, **__: None"

    assert not {"mcp", "numpy"} & set(modules)
    assert quick == exchange(user, requests, before=sdk_only)[0]


def test_the_registered_server_opens_without_the_library_unless_its_copy_is_outdated(user):
    user.ask("setup", "--host", "claude")
    entry = json.loads((user.home / ".claude.json").read_text())["mcpServers"]["afterword"]

    def start():
        command = [entry["command"], "-X", "importtime", *entry["args"]]
        asked = message(1, "tools/list", STATELESS)
        done = subprocess.run(command, input=asked, capture_output=True, text=True, check=True)
        return '"recall"' in done.stdout, "afterword.api" in done.stderr

    assert start() == (True, False)
    (user.store / "mcp-opening.json").write_text('{"0.0.1": {"listings": {}}}')
    assert [start(), start()] == [(True, True), (True, False)]


def test_few_small_tools_say_when_to_call_them_and_what_they_may_change(user):
    (greeting, listed), _ = exchange(user, [HELLO, ("tools/list", {})])
    tools = {tool["name"]: tool for tool in listed["tools"]}
    assert len(tools) <= 8
    assert len(json.dumps(listed["tools"])) < 6000
    assert [name for name, tool in tools.items() if tool.get("_meta")] == ["recall", "remember"]
    assert tools["recall"]["annotations"] == {"readOnlyHint": True, "destructiveHint": False}
    assert tools["forget"]["annotations"] == {"readOnlyHint": False, "destructiveHint": True}
    assert "last time" in tools["recall"]["description"]
    assert "before you guess" in greeting["instructions"]


def test_loose_arguments_are_understood_and_wrong_ones_are_explained(user, memory):
    blog = user.project("blog")
    with user.mcp("--tools", "all") as agent:
        agent.call("remember", text="Feeds need dates.", tags="a,b", cues='["rss"]', project="../blog")
        assert "Feeds need dates." in agent.call("recall", query="feeds", limit="5", project="blog")
        assert "Feeds" not in agent.call("recall", query="feeds", project="")
        for project in ("missing/folder", "~nobody/x", "a\0b", "x" * 5000, {"a": 1}):
            assert "project" in agent.call("recall", query="feeds", project=project, fails=True)
        assert "needs text" in agent.call("remember", fails=True)
        assert "limit" in agent.call("recall", query="x", limit="many", fails=True)
        assert "recall" in agent.call("erase", fails=True)
        assert agent.request("no/such/method")["error"]["code"] == -32601
    [saved] = memory.memories(project=blog)
    assert (saved.tags, saved.cues, saved.source.name) == (("a", "b"), ("rss",), "agent")
    assert not (user.store / "errors.log").exists()


def test_a_client_without_a_folder_names_the_project_and_stray_output_misses_the_wire(user, memory):
    memory.remember("Prices are in cents.")
    noisy = "from afterword import background; import os; background.ensure = lambda *_, **__: os.write(1, b'noise')"
    calls = [
        ("remember", {"text": "Lost?"}),
        ("remember", {"text": "Kept.", "project": "shop"}),
        ("recall", {"query": "prices"}),
    ]

    replies, modules = exchange(
        user, [HELLO, *(("tools/call", {"name": n, "arguments": a}) for n, a in calls)], before=noisy, cwd="/"
    )

    assert "Name the project (known: shop)" in replies[1]["content"][0]["text"]
    assert "in cents" in replies[3]["content"][0]["text"]
    assert {found.text for found in memory.memories(all_projects=True)} == {"Prices are in cents.", "Kept."}
    assert "onnxruntime" not in modules


def test_resources_show_the_state_and_change_nothing(user):
    (user.folder / "a.py").write_text("one")
    saved = user.ask("remember", "We decided to keep totals in a.py.", "--kind", "decision", "--file", "a.py")["id"]
    (user.folder / "b.py").write_text("one")
    outdated = user.ask("remember", "Rates are listed in b.py.", "--file", "b.py")["id"]
    (user.folder / "b.py").write_text("changed")
    events = user.ask("log")
    with user.mcp() as agent:

        def read(uri):
            return agent.request("resources/read", uri=uri)["contents"][0]["text"]

        found = {one["name"]: json.loads(read(one["uri"])) for one in agent.request("resources/list")["resources"]}
        assert "keep totals" in read(f"memory://narrative/{quote(str(user.folder), safe='')}")
        assert "memory://stats" in agent.request("resources/read", uri="memory://nothing")["error"]["message"]
    assert found["processes"]["domains"]["decisions"]["memories"] == 1
    assert found["stats"]["by_kind"] == {"decision": 1, "fact": 1}
    assert [[entry["id"] for entry in found[name]] for name in ("hot", "stale")] == [[saved], [outdated]]
    assert user.ask("log") == events


def test_http_needs_the_token_and_refuses_other_sites(user):
    command = [COMMAND, "mcp", "--http", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=user.folder, env=user.env, text=True) as server:
        try:
            address, token = urlsplit(server.stdout.readline().strip()), server.stdout.readline().split()[-1]

            def post(request=HELLO, **headers):
                connection = http.client.HTTPConnection(address.netloc, timeout=60)
                usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
                connection.request("POST", address.path, message(1, *request), usual | headers)
                with connection.getresponse() as response:
                    return response.status, response.read().decode()

            bearer = f"Bearer {token}"
            assert address.hostname == "127.0.0.1"
            assert (post()[0], post(Authorization="Bearer wrong")[0]) == (401, 401)
            assert post(Authorization=bearer, Origin="https://example.com")[0] == 403
            assert post(Authorization=bearer, Host="example.com")[0] == 421
            call = ("tools/call", {"name": "remember", "arguments": {"text": "Over HTTP."}})
            assert "Saved as" in post(call, Authorization=bearer)[1]
            assert "another --port" in user.refused("mcp", "--http", "--port", address.port, code=1)
        finally:
            server.terminate()
    assert (user.store / "mcp-token").read_text() == token
    assert (user.store / "mcp-token").stat().st_mode & 0o077 == 0
