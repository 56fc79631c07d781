"""Exporting, and importing from other tools."""

import contextlib
import csv
import json
import sqlite3
from contextlib import closing

import pytest

from afterword import Afterword, BadInput

AWKWARD = ["=SUM(A1) is off", "'+1 means yes", '# Not a heading\n\n- kind: x\n> "quoted", 重要; ok', "@here - all"]


@pytest.fixture(autouse=True)
def _without_models(user):
    user.do_without_models()


@pytest.fixture
def elsewhere(user):
    (user.root / "other").mkdir()
    (user.root / "other/config.toml").write_text('models.embedder = "none"')
    with Afterword(user.root / "other") as opened:
        yield opened


ALL_BUT_GEMINI = tuple(f"loaded-by:{host}" for host in ("claude", "codex", "copilot", "opencode"))


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(memory, path, **options):
    """The memories by text, after checking that a dry run foretells the import and that a second one adds nothing."""
    events = memory.log()
    foretold = memory.import_from(path, dry_run=True, **options)
    assert memory.log() == events
    assert memory.import_from(path, **options).imported == foretold.imported
    events = memory.log()
    assert memory.import_from(path, **options).imported == 0
    assert memory.log() == events
    return {found.text: found for found in memory.memories(all_projects=True)}


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv", "all.md"])
def test_each_export_comes_back_the_same(user, memory, elsewhere, name):
    for text in AWKWARD:
        memory.remember(text, kind="pitfall", cues=["one; two"], tags=["a, b"], files=["src/a.py"], pin=True)
    memory.remember("Tabs, not spaces.", everywhere=True, claim=("indent", "a=b"), key="indent")
    memory.remember("Send the report.", kind="commitment", deadline="2030-01-02")

    def essentials(m):
        return m.kind, m.cues, m.tags, m.files, m.project, m.pinned, m.claim, m.key, m.deadline, m.source.name

    assert memory.export(name) == 6
    arrived = imported(elsewhere, name)

    assert {text: essentials(m) for text, m in arrived.items()} == {m.text: essentials(m) for m in memory.memories()}
    assert memory.import_from(name).imported == 0


def test_no_exported_cell_starts_like_a_formula(user, memory):
    for text in AWKWARD:
        memory.remember(text, tags=["-x"], source="+me")
    memory.export("out.txt", format="csv")
    with (user.folder / "out.txt").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_the_full_export_keeps_history_and_tells_when_it_is_cut_off(user, memory, elsewhere):
    old = memory.remember("We use Postgres.").id
    memory.remember("We moved to MySQL.", supersedes=old)
    memory.forget(memory.remember("Lunch is at noon.").id)
    memory.export("all.jsonl")
    whole = (user.folder / "all.jsonl").read_text()

    cut = elsewhere.import_from(put(user.root / "cut.jsonl", "".join(whole.splitlines(keepends=True)[:-1])))
    elsewhere.import_from("all.jsonl")

    assert cut.problems == ["The file is cut off: it has 2 of its 3 records."]
    assert {m.id: m.status for m in elsewhere.memories(history=True)} == {
        m.id: m.status for m in memory.memories(history=True)
    }
    assert elsewhere.verify().ok


def test_an_instruction_file_becomes_statements_that_its_own_host_is_not_told_again(user, memory):
    blog = user.project("blog")
    text = (
        "# Blog\n@docs/more.md\n\n## Testing\n- Run `make test`,\n  not pytest.\n\nNever do these:\n- Push to main\n\n"
        "Build with\n```sh\n# not a heading\n\nmake\n```\n<!-- afterword:start -->\nours\n<!-- afterword:end -->\n"
    )
    found = imported(memory, put(blog / "CLAUDE.md", text))
    assert set(found) == {
        "Testing: Run `make test`,\n  not pytest.",
        "Testing: Never do these: Push to main",
        "Testing: Build with\n```sh\n# not a heading\n\nmake\n```",
    }
    assert {(m.tags, m.source.name) for m in memory.memories(project=blog)} == {
        (("loaded-by:claude", "loaded-by:copilot", "loaded-by:opencode"), "import:CLAUDE.md")
    }

    found = imported(memory, put(blog / "AGENTS.md", text))
    assert {frozenset(m.tags) for m in found.values()} == {frozenset(ALL_BUT_GEMINI)}


def test_personal_instructions_are_global_and_a_stray_copy_is_loaded_by_nobody(user, memory):
    memory.import_from(put(user.home / ".claude/CLAUDE.md", "- Answer briefly."))
    found = imported(memory, put(user.root / "downloads/AGENTS.md", "- Use uv."))
    assert (found["Answer briefly."].project, found["Answer briefly."].tags) == (None, ("loaded-by:claude",))
    assert found["Use uv."].tags == ()


def test_claude_codes_memory_folder_goes_to_the_project_of_its_transcripts(user, memory):
    blog = user.project("blog")
    folder = user.talk(("user", "hello"), cwd=blog).parent / "memory"
    put(folder / "MEMORY.md", "- [Use uv](use-uv.md) - uv, not pip\n- The port is 8080.\n")
    topic = (
        "---\nname: use-uv\ndescription: Packages: uv, not pip\nmetadata:\n  type: feedback\n---\n\nUse {}, not pip.\n"
    )
    put(folder / "use-uv.md", topic.format("uv"))

    found = imported(memory, folder)

    assert {text: (m.kind, m.cues, m.tags) for text, m in found.items()} == {
        "Use uv, not pip.": ("correction", ("Packages: uv, not pip",), ()),
        "The port is 8080.": ("fact", (), ("loaded-by:claude",)),
    }
    memory.import_from(put(folder / "use-uv.md", topic.format("poetry")))
    assert {m.text for m in memory.memories(project=blog)} == {"Use poetry, not pip.", "The port is 8080."}


def test_a_folder_of_notes(user, memory):
    vault = user.root / "vault"
    front = "---\ntitle: Auth\ntags: [backend]\ndate: 2025-02-03\n---\n"
    put(
        vault / "a/auth.md",
        f"{front}- [decision] Tokens last 15 minutes #security\n- [x] rotate keys\n- needs [[Users]]\n",
    )
    put(vault / "Long.md", "".join(f"## Part {number}\n\n{f'word{number} ' * 150}\n\n" for number in range(3)))
    put(vault / ".obsidian/hidden.md", "Not a note.")
    put(vault / "picture.md", b"\x89PNG\0\0\x01\0\0\x02")

    found = imported(memory, vault)

    decision = found.pop(next(text for text in found if text.startswith("Auth: Tokens last 15 minutes #")))
    assert (decision.kind, decision.tags, f"{decision.observed:%F}") == (
        "decision",
        ("backend", "security"),
        "2025-02-03",
    )
    assert found.pop("Auth\n- [x] rotate keys\n- needs [[Users]]").source.name == "import:auth.md"
    assert sorted(text[:17] for text in found) == [f"Long\nPart {number}\nword{number}" for number in range(3)]
    assert memory.import_from(vault).problems[0].startswith("picture.md")


def test_the_mcp_memory_servers_file(user, memory):
    entity = {
        "type": "entity",
        "name": "Billing",
        "entityType": "service",
        "observations": ["Runs nightly", "Uses cents"],
    }
    relation = {"type": "relation", "from": "Billing", "to": "Ledger", "relationType": "depends_on"}
    path = put(user.root / "memory.json", f'{json.dumps(entity)}\n{{"type": "ent\n{json.dumps(relation)}')
    assert set(imported(memory, path)) == {"Billing: Runs nightly", "Billing: Uses cents", "Billing depends on Ledger"}
    assert memory.import_from(path).problems == ["line 2: It is not valid JSON."]


@pytest.mark.parametrize("wrap", [lambda rows: {"count": 1, "results": rows}, lambda rows: rows])
def test_mem0s_export(user, memory, wrap):
    row = {"id": "1", "memory": "Prefers dark mode", "categories": ["ui"], "created_at": "2025-01-01T23:00:00-08:00"}
    [found] = imported(memory, put(user.root / "x.json", json.dumps(wrap([row]), indent=2))).values()
    assert (found.text, found.tags, found.source.name, found.observed.day) == (
        "Prefers dark mode",
        ("ui",),
        "model:mem0",
        2,
    )


def test_claude_mems_database_keeps_its_projects_apart_and_is_not_changed(user, memory):
    path = user.root / "claude-mem #1.db"
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            """CREATE TABLE observations (id, project, type, title, narrative, facts, files_modified, created_at_epoch);
            CREATE TABLE session_summaries (id, project, request, learned, created_at_epoch);
            INSERT INTO observations VALUES (1, 'shop', 'bugfix', 'Lock order', 'It hung.',
                '["Account first"]', '["a.py"]', 1.7e12);
            INSERT INTO session_summaries VALUES (1, 'diary', 'Add feeds', 'RSS needs dates', 1.7e12);"""
        )
    before = path.read_bytes()

    imported(memory, path)

    assert [(m.text, m.kind, m.files) for m in memory.memories()] == [
        ("Lock order\nIt hung.\n- Account first", "pitfall", ("a.py",))
    ]
    assert [m.text for m in memory.memories(project="diary")] == ["Request: Add feeds\nLearned: RSS needs dates"]
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        'text,kind,tags\n"Café, not tea",preference,"a,b"\n'.encode(),
        "Notes\r\n\r\n Text ;KIND;Tags;\r\nCafé, not tea;Preference;a, b;\r\n;;;\r\n".encode("cp1252"),
        "sep=\t\nContent\tType\tTags\nCafé, not tea\tpreference\ta|b".encode("utf-16"),
        'Note\n"memory", "kind", "tags"\n"Café, not tea", "preference", "a;b"\n'.encode("utf-8-sig"),
    ],
)
def test_csv_as_spreadsheets_save_it(user, memory, content):
    [found] = imported(memory, put(user.root / "x.csv", content)).values()
    assert (found.text, found.kind, found.tags) == ("Café, not tea", "preference", ("a", "b"))


@pytest.mark.parametrize("dates", [("04/03/2025", "23/11/2025"), ("3/4/2025", "11/23/2025"), ("4.3.2025", "")])
def test_a_column_of_dates_is_read_when_it_shows_its_order(user, memory, dates):
    found = imported(memory, put(user.root / "x.csv", "```csv\ntext,date\nOne,{}\nTwo,{}\n```".format(*dates)))
    assert (set(found), f"{found['One'].observed:%F}") == ({"One", "Two"}, "2025-03-04")


def test_a_partly_bad_file_imports_its_good_rows_and_lists_the_others_by_line(user):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    rows = [
        '"Two\nlines",,',
        "Odd kind,rumour,",
        "Odd date,,01/02/2024",
        f"Key {secret},,",
        "a,,,b",
        '"Unclosed,,',
        "Last,,",
    ]
    done = user.run("import", put(user.root / "x.csv", "\n".join(["text,kind,date", *rows])), "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["imported"]) == (0, 2)
    assert [problem.partition(":")[0] for problem in result["problems"]] == [f"line {n}" for n in range(4, 9)]
    assert secret not in done.stdout + done.stderr
    assert "claude-mem" in user.refused("import", put(user.root / "y.txt", "Some prose."))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.csv", ""),
        ("x.csv", "name,age\nA,3\n"),
        ("x.csv", "text,kind\nOnly row,rumour\n"),
        ("x.png", b"\x89PNG\0\0\x01\0\0\x02"),
        ("x.db", b"SQLite format 3\0" + b"damaged" * 100),
        ("x.json", '{"name": "package"}'),
        ("x.json", '[\n{"memory": "whole"}\n,{"memory": "cut'),
        ("x.json", "[" * 100_000),
        ("x.jsonl", '{"afterword_export": 99}\n'),
    ],
    ids=range(9),
)
def test_an_unknown_or_damaged_file_is_refused_with_the_formats(user, memory, name, content):
    with pytest.raises(BadInput, match="mem0's JSON"):
        memory.import_from(put(user.root / name, content))
    assert memory.log() == []


def test_what_was_forgotten_or_erased_stays_so_and_a_whole_import_can_be_undone(user, memory):
    path = put(
        user.root / "x.csv", "text\nThe staging host is called pelican.\nWe deploy on Tuesdays only.\nTabs, always\n"
    )
    memory.undo(memory.import_from(path).run)
    assert memory.memories() == []
    found = imported(memory, path)

    memory.forget(found["We deploy on Tuesdays only."].id)
    memory.forget(found["The staging host is called pelican."].id, erase=True)

    assert memory.import_from(path).imported == 0
    assert [m.text for m in memory.memories()] == ["Tabs, always"]
    assert user.files_holding("pelican") == []


def test_an_export_keeps_conflicts_and_repeats(user, memory, tmp_path):
    tabs = memory.remember("Use tabs for indentation in Go files.").id
    memory.remember("Use tabs for indentation in Go files.", source="review")
    memory.remember("Use spaces for indentation in Go files.")
    memory.export(tmp_path / "all.jsonl")
    with Afterword(tmp_path / "second") as second:
        second.import_from(tmp_path / "all.jsonl")
        assert len(second.conflicts(all_projects=True)) == len(memory.conflicts()) == 1
        assert [source.name for source in second.show(tabs).repeats] == ["review"]


def test_a_vault_is_read_for_what_it_says(user, memory, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "MEMORY.md").write_text("How much memory the harbour service needs.\n")
    (vault / "Style.md").write_text("- [decision] Buttons are #ff6600, as told in #releases\n")
    (vault / "Flow.md").write_text("Export queue\n\n%%\n## Drawing\n```compressed-json\nN4KAkARALg\n```\n%%\n")
    assert memory.import_from(vault).format == "notes"
    assert sorted((found.text, found.tags) for found in memory.memories()) == [
        ("Flow\nExport queue", ()),
        ("MEMORY\nHow much memory the harbour service needs.", ()),
        ("Style: Buttons are #ff6600, as told in #releases", ("releases",)),
    ]


def test_a_row_is_not_taken_for_the_header(user, tmp_path):
    (table := tmp_path / "notes.csv").write_text("summary,kind\nQueues retry,fact\nRound half up,decision\n")
    assert "no column called text" in user.refused("import", table)


def test_one_page_of_mem0_is_imported_with_a_warning(memory, tmp_path):
    (page := tmp_path / "mem0.json").write_text(json.dumps({"count": 2, "results": [{"memory": "Likes tea"}]}))
    result = memory.import_from(page)
    assert (result.imported, "one page" in result.problems[0]) == (1, True)


def test_claude_mem_keeps_its_worktrees_together_and_its_sensitive_mark(user, memory, tmp_path):
    with contextlib.closing(sqlite3.connect(source := tmp_path / "claude-mem.db")) as db, db:
        db.execute("CREATE TABLE observations (id, project, type, title)")
        db.execute("INSERT INTO observations VALUES (1, ?, 'sensitive', 'Salaries')", [f"{user.folder.name}/issue-12"])
    memory.set_config("privacy.allow_sensitive", True)
    memory.import_from(source)
    assert [(found.text, found.privacy) for found in memory.memories()] == [("Salaries", "sensitive")]


def test_rules_that_claude_code_loads_from_agents_md_are_marked_so(user, memory):
    (rules := user.folder / "AGENTS.md").write_text("- Never edit generated files.\n")
    memory.import_from(rules)
    assert memory.memories()[0].tags == ALL_BUT_GEMINI
