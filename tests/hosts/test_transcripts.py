"""Each host's transcripts, whole and in the odd states in which they are found."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from afterword import BadInput
from afterword.records import ToolCall, Turn
from afterword.store import archive

SAMPLES = Path(__file__).parents[1] / "samples"
STORY = [
    ("user", "We decided to store money as integer cents, never floats. Update total()."),
    ("assistant", "total() now sums integer cents. Tests pass with PYTHONPATH=src."),
    ("user", "No, don't use pip here. We always use uv."),
    ("assistant", "Understood: uv, not pip."),
]


@pytest.fixture(autouse=True)
def _without_models(user):
    user.do_without_models()


def stored(memory, kind):
    db = memory._home.db
    conversations = sorted(archive.conversations(db, None), key=lambda one: one.number)
    return [row for one in conversations for _, row in archive.timeline(db, one.number) if isinstance(row, kind)]


def said(memory):
    return [(turn.role, turn.text) for turn in stored(memory, Turn)]


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def claude(number, text, role="user", **more):
    record = {"type": role, "uuid": f"{number:032}", "sessionId": "s", "cwd": "/home/dev/shop"}
    return record | {"message": {"role": role, "content": text}} | more


def sample(user, host):
    path = user.root / "tmp/shop/chats/session.jsonl"
    path.parent.mkdir(parents=True)
    (path.parent.parent / ".project_root").write_text("/home/dev/shop")
    return Path(shutil.copy(SAMPLES / f"{host}.jsonl", path))


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_words_and_tool_calls_are_kept_once_without_what_the_host_added(user, memory, host):
    path = sample(user, host)

    first, second = memory.ingest(path), memory.ingest(path)

    assert (first.turns, first.skipped_lines, first.problems, second.turns) == (4, 0, [], 0)
    assert said(memory) == STORY
    calls = stored(memory, ToolCall)
    assert [(call.summary or call.file, call.changes_file, call.failed) for call in calls] == [
        ("src/money.py", True, False),
        ("python3 -m unittest -q", False, True),
        ("PYTHONPATH=src python3 -m unittest -q", False, False),
    ]
    assert "FAILED (errors=1)" in calls[1].output
    assert memory.recall("pip", project="/home/dev/shop")[0].source.host == host


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_file_read_while_it_grows_gives_the_same_as_the_whole(user, memory, host):
    path = sample(user, host)
    whole = path.read_bytes()
    for end in [*range(0, len(whole), 997), len(whole)]:
        path.write_bytes(whole[:end])
        assert memory.ingest(path).skipped_lines == 0
    assert said(memory) == STORY
    assert [call.failed for call in stored(memory, ToolCall)] == [False, True, False]


def test_the_summary_that_codex_writes_when_compacting_is_not_a_turn(memory):
    memory.ingest(SAMPLES / "codex-compacted.jsonl")
    assert [text for role, text in said(memory) if role == "assistant"] == ["Noted: UTC everywhere.", "Still UTC."]


def codex_message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def test_codex_files_that_repeat_messages_as_events_count_each_once(user, memory):
    def item(role, text):
        return {"type": "response_item", "payload": codex_message(role, text)}

    def event(kind, text):
        return {"type": "event_msg", "payload": {"type": kind, "message": text}}

    from_editor = "# Context from my IDE setup:\n## Open tabs: a.py\n\n## My request for Codex:\nrename it"
    path = write(
        user.root / "rollout.jsonl",
        {"type": "session_meta", "payload": {"id": "one", "cwd": "/home/dev/shop", "git": {"branch": "fix"}}},
        item("user", "# AGENTS.md instructions for /home/dev/shop\nBe brief."),
        *[item("user", "go on"), event("user_message", "go on"), event("agent_message", "Done.")],
        *[item("assistant", "Done."), item("user", "go on"), event("user_message", "go on")],
        *[event("user_message", from_editor), item("assistant", "Renamed.")],
    )
    memory.ingest(path)
    assert [text for _, text in said(memory)] == ["go on", "Done.", "go on", "rename it", "Renamed."]
    assert stored(memory, Turn)[0].branch == "fix"


def test_the_first_codex_format_has_no_envelope(user, memory):
    output = json.dumps({"output": "no such target", "metadata": {"exit_code": 2}})
    path = write(
        user.root / "rollout.jsonl",
        {"id": "one", "timestamp": "2025-08-01T08:00:00Z", "instructions": None},
        {"record_type": "state"},
        codex_message("user", f"<environment_context><cwd>{user.folder}</cwd></environment_context>"),
        codex_message("user", "build the docs"),
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "1",
            "arguments": '{"command": ["bash", "-lc", "make x"]}',
        },
        {"type": "function_call_output", "call_id": "1", "output": output},
    )
    assert memory.ingest(path).skipped_lines == 0
    assert [hit.text for hit in memory.recall("docs")] == ["build the docs"]
    assert [(call.summary, call.failed) for call in stored(memory, ToolCall)] == [("make x", True)]


def old_gemini_chat(user, *texts):
    call = {"id": "c", "name": "read_file", "status": "success", "args": {"file_path": str(user.root / "blog/a.py")}}
    messages = [{"id": str(number), "type": "user", "content": text} for number, text in enumerate(texts)]
    messages += [
        {"id": "i", "type": "info", "content": "Update ready"},
        {"id": "g", "type": "gemini", "toolCalls": [call]},
    ]
    chat = {
        "sessionId": "one",
        "projectHash": hashlib.sha256(bytes(user.root / "blog")).hexdigest(),
        "messages": messages,
    }
    path = user.root / "chats/session-one.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(chat, indent=2))
    return path


def test_an_old_gemini_chat_finds_its_project_by_hash_and_may_be_rewritten(user, memory):
    blog = user.project("blog")
    memory.ingest(old_gemini_chat(user, "tidy the footer"))
    assert memory.ingest(old_gemini_chat(user, "tidy the footer", "and the header")).turns == 1
    assert len(memory.recall("footer", project=blog)) >= 1
    assert said(memory) == [("user", "tidy the footer"), ("user", "and the header")]


def test_a_cut_off_document_is_named_alone_and_in_a_folder(user, memory):
    path = old_gemini_chat(user, "tidy the footer")
    path.write_text(path.read_text()[:-200])
    write(path.with_name("logs.json"), [{"sessionId": "one", "type": "user", "message": "tidy the footer"}])
    with pytest.raises(BadInput, match="cut off or damaged at line"):
        memory.ingest(path)
    [problem] = memory.ingest(path.parent).problems
    assert "session-one.json is cut off" in problem


def test_the_last_version_of_a_gemini_message_wins(user, memory):
    thought = {"text": "Hmm.", "thought": True}
    path = write(
        user.root / "session.jsonl",
        {"sessionId": "one", "projectHash": "0"},
        {"id": "a", "type": "user", "content": "see @a.py\n--- Content from referenced files ---\nprint(1)"},
        {"id": "b", "type": "gemini", "content": "It pri"},
        {"id": "b", "type": "gemini", "content": [thought, {"text": "It prints."}]},
        {"id": "c", "type": "gemini", "content": "Any"},
        {"$patch": {"updates": [{"id": "c", "content": [{"text": "Anything else?"}]}], "removeIds": ["a"]}},
    )
    memory.ingest(path)
    assert [text for _, text in said(memory)] == ["see @a.py", "It prints.", "Anything else?"]


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_unknown_records_are_counted_and_doctor_suspects_a_new_format(user, memory, host):
    path = sample(user, host)
    with path.open("a") as file:
        file.write('{"type": "hologram", "id": "h", "payload": {}}\n' * 30)
    done = memory.ingest(path)
    assert (done.turns, done.skipped_lines) == (4, 30)
    assert "hologram" in done.problems[0]
    assert any("format may have changed" in check.detail for check in memory.doctor())


def test_only_what_people_and_claude_said_is_kept(user, memory):
    typed_meanwhile = {"type": "queued_command", "prompt": "not that file", "origin": {"kind": "human"}}
    blocks = [{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "text", "text": "fix it"}]
    reply = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Fixed."}]
    path = write(
        user.root / "s.jsonl",
        {"type": "queue-operation", "content": "fix it"},
        claude(1, blocks),
        claude(2, "the body of a skill", isMeta=True),
        claude(3, "<command-name>/clear</command-name>"),
        claude(4, "An agent has finished.", origin={"kind": "task-notification"}),
        claude(5, "", "attachment", attachment=typed_meanwhile),
        claude(6, "What happened so far", isCompactSummary=True),
        claude(7, "[Request interrupted by user]"),
        claude(8, reply, "assistant"),
        claude(9, "<afterword>we use pnpm</afterword>"),
        claude(10, "Search the docs.", isSidechain=True, agentId="a"),
    )
    assert memory.ingest(path).skipped_lines == 0
    expected = [
        ("user", "fix it"),
        ("user", "not that file"),
        ("summary", "What happened so far"),
        ("assistant", "Fixed."),
        ("assistant", "Search the docs."),
    ]
    assert said(memory) == expected


def test_a_fork_a_rewritten_file_and_a_deleted_one_neither_repeat_nor_lose(user, memory):
    path = write(user.root / "a.jsonl", claude(1, "one"), claude(2, "two"))
    memory.ingest(path)
    memory.ingest(
        write(user.root / "b.jsonl", claude(2, "two", sessionId="fork"), claude(3, "three", sessionId="fork"))
    )
    memory.ingest(write(path, claude(4, "four")))
    path.unlink()
    memory.ingest(user.root)
    assert sorted(text for _, text in said(memory)) == ["four", "one", "three", "two"]


ONE, TWO, THREE = (json.dumps(claude(number, text)) for number, text in enumerate(["één", "two", "three"]))
PRETTY = [json.dumps(json.loads(line), indent=2) for line in (ONE, TWO, THREE)]


@pytest.mark.parametrize(
    ("content", "texts", "message"),
    [
        (b"", "", None),
        (f"{ONE}\n\n{TWO}".encode(), "één two", None),
        (f"{ONE}{TWO}\n".encode(), "één two", None),
        (f"{ONE}\r\n{TWO}\r\n".encode("utf-8-sig"), "één two", None),
        (f"{ONE}\r{TWO}\r".encode(), "één two", None),
        (f"{ONE}\r\n{TWO}\r\n".encode("utf-16"), "één two", None),
        (f"[{ONE}, {TWO}]".encode(), "één two", None),
        (f"[{ONE},\n{TWO}]".encode(), "één two", None),
        ("\n".join(PRETTY).encode(), "één two three", None),
        ("\n".join(PRETTY)[:-30].encode(), "één two", "skipped 1"),
        (f"{PRETTY[0]}\n{PRETTY[1][:40]}\n{PRETTY[2]}".encode(), "één three", "skipped 1"),
        (f"[{ONE},\n{TWO},\n{THREE[:40]}".encode(), "één two", "skipped 1"),
        (ONE[:40].encode(), "", "incomplete"),
        (f"{ONE}\n{TWO[:40]}".encode(), "één", "incomplete"),
        (f"{ONE}\n{TWO[:40]}{THREE}\n".encode(), "één three", "skipped 1"),
        (f"{ONE}{TWO[:40]}\n{THREE}\n".encode(), "één three", "skipped 1"),
        (f"{ONE}\n{'[' * 100_000}\n{TWO}\n".encode(), "één two", "skipped 1"),
        (f'{ONE}\n{{"type": "user", "message": 3}}\n'.encode(), "één", "unexpected shape"),
        (ONE.replace("\\u00e9", "\\ud83d", 1).encode(), "\ufffdén", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_file_gives_the_right_turns_or_a_message(user, memory, content, texts, message):
    path = user.root / "odd.jsonl"
    path.write_bytes(content)
    problems = memory.ingest(path).problems
    assert [text for _, text in said(memory)] == texts.split()
    assert message in problems[0] if message else problems == []


def test_a_very_long_line_is_capped_and_keeps_both_ends(user, memory):
    memory.ingest(write(user.root / "s.jsonl", claude(1, f"start {'log line ' * 60_000} finish")))
    [(_, text)] = said(memory)
    assert (text[:5], text[-6:], len(text) < 40_000) == ("start", "finish", True)


@pytest.mark.parametrize("content", [b"\x89PNG\0\0\x01\x02\0", b"plain words\n", b'{"name": "package"}\n'])
def test_a_file_that_is_no_transcript_is_refused_with_the_formats(user, memory, content):
    (user.root / "x.jsonl").write_bytes(content)
    with pytest.raises(BadInput, match="OpenCode and Copilot CLI transcripts"):
        memory.ingest(user.root / "x.jsonl")


def test_a_chat_keeps_its_good_rows_and_names_what_is_wrong_with_the_others(user, memory):
    row = {"Conversation": "c", "ID": 1, "Role": "Human", "Text": "hello", "time": "3 March 2026"}
    done = memory.ingest(write(user.root / "c.jsonl", row, row | {"ID": 2, "time": "03/04/2026"}, {"text": "lost"}))
    assert said(memory) == [("user", "hello")]
    assert done.skipped_lines == len(done.problems) == 2


def calls(memory):
    return [(call.name, call.summary or call.file, call.failed) for call in stored(memory, ToolCall)]


def test_gemini_compression_gives_a_summary_and_repeats_no_turn(user, memory):
    memory.ingest(sample(user, "gemini-compressed"))
    assert said(memory) == [
        *(("user", "first"), ("user", "kept question"), ("assistant", "kept reply")),
        *(("summary", "<overall_goal>Move invoices</overall_goal>"), ("user", "third"), ("assistant", "third reply")),
    ]


def test_what_gemini_adds_to_its_own_memory_is_a_note(user, memory):
    change = {
        "file_path": "/home/dev/.gemini/tmp/shop/memory/MEMORY.md",
        "old_string": "- old",
        "new_string": "- old\n- new",
    }
    call = {"id": "c", "name": "replace", "args": change, "status": "success"}
    memory.ingest(write(user.root / "g.jsonl", {"id": "m", "type": "gemini", "content": "", "toolCalls": [call]}))
    assert said(memory) == [("note", "- new")]


def test_codex_plan_answers_and_summary_are_kept_even_if_the_answer_is_read_later(user, memory):
    records = [json.loads(line) for line in (SAMPLES / "codex-planned.jsonl").read_text().splitlines()]
    asked = next(at for at, record in enumerate(records) if record["payload"].get("name") == "request_user_input")

    for part in (records[: asked + 1], records):
        assert memory.ingest(write(user.root / "rollout.jsonl", *part)).skipped_lines == 0

    assert ("user", '"Which database?"="Postgres; with pgbouncer"') in said(memory)
    assert ("assistant", "# Plan\n- move invoices to Postgres") in said(memory)
    assert said(memory)[-1] == ("summary", "We moved invoices; tests remain.")


def test_copilots_folder_gives_its_words_calls_and_subagent_without_what_hooks_added(user, memory):
    folder = user.home / ".copilot/session-state/one"
    write(folder / "files/chat.jsonl", {"conversation": "c", "id": 1, "role": "user", "text": "a working file"})
    (folder / "workspace.yaml").touch()
    shutil.copy(SAMPLES / "copilot.jsonl", folder / "events.jsonl")

    read = memory.ingest()

    assert (read.skipped_lines, read.problems) == (0, [])
    assert said(memory) == [
        *(("user", "hello prompt"), ("assistant", "All done."), ("summary", "Again done."), ("user", "second")),
        *(("assistant", "OK."), ("assistant", "sub brief"), ("assistant", "sub done")),
    ]
    assert calls(memory)[:2] == [("Bash", "ls nope", True), ("Bash", "touch forbid", None)]
    assert ("create", "a.py", False) in calls(memory)
    assert "CTX" not in str(stored(memory, ToolCall))


def test_opencodes_database_is_read_as_it_grows_and_is_not_changed(user, memory):
    path = user.home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as theirs:
        theirs.executescript(f"PRAGMA journal_mode = WAL; {(SAMPLES / 'opencode.sql').read_text()}")
        change = "UPDATE part SET data = ?, time_updated = time_updated + 1000 WHERE data LIKE '%All do%'"
        theirs.execute(change, ['{"type": "reasoning", "text": "All doubts"}'])
        assert memory.ingest().turns == 3
        theirs.execute(change, ['{"type": "text", "text": "All done."}'])
        before = path.read_bytes()
        assert [memory.ingest(given).turns for given in (path, path.parent)] == [1, 0]
        assert path.read_bytes() == before

    assert said(memory) == [
        ("user", "hello prompt"),
        *(("assistant", text) for text in ("All done.", "sub brief", "sub done")),
    ]
    assert calls(memory)[0] == ("Bash", "ls nope", True) and ("write", "b.py", False) in calls(memory)

    path.write_bytes(b"damaged" * 1000)
    with pytest.raises(BadInput, match="cannot be read as OpenCode's database"):
        memory.ingest(path)


def test_an_opencode_export_of_a_fork_gives_only_what_is_new(user, memory):
    def message(time, text):
        return {
            "info": {"id": f"m{time}", "role": "user", "time": {"created": time}},
            "parts": [{"type": "text", "text": text}],
        }

    about = {
        "id": "ses_1",
        "title": "Refunds (fork #1)",
        "directory": "/home/dev/shop",
        "time": {"created": 1790000001000},
    }
    export = {"info": about, "messages": [message(1790000000000, "copied"), message(1790000002000, "new")]}
    (user.root / "export.json").write_text(json.dumps(export, indent=2))
    memory.ingest(user.root / "export.json")
    assert said(memory) == [("user", "new")]


def test_windows_transcripts_of_one_folder_are_one_project_with_relative_files(user, memory):
    def use(name, **given):
        return {"type": "tool_use", "id": name, "name": name, "input": given}

    tools = [use("PowerShell", command="npm test"), use("Edit", file_path="C:/Users/Some User/shop/src/a.py")]
    shell = {"type": "function_call", "call_id": "s", "name": "shell"}
    shell["arguments"] = json.dumps({"command": ["pwsh.exe", "-NoProfile", "-Command", "npm test"]})
    patch = {"type": "custom_tool_call", "call_id": "p", "name": "apply_patch"}
    patch["input"] = "*** Update File: src\\a.py\r\n*** Add File: C:\\Users\\Some User\\shop\\b.py"
    header = {"type": "session_meta", "payload": {"id": "x", "cwd": "\\\\?\\C:\\Users\\Some User\\shop"}}

    memory.ingest(write(user.root / "c.jsonl", claude(1, tools, "assistant", cwd="c:\\Users\\Some User\\shop")))
    memory.ingest(
        write(user.root / "x.jsonl", header, *({"type": "response_item", "payload": one} for one in (shell, patch)))
    )

    assert [what for _, what, _ in calls(memory)] == ["npm test", "src/a.py", "npm test", "b.py", "src/a.py"]
    assert calls(memory)[0][0] == "Bash"
    assert [project.name for project in memory.projects()] == ["shop"]
