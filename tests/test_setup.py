"""`setup`, `uninstall` and `doctor`, for every host."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword import BadInput, background
from afterword.hosts import json_text

HOSTS = ["claude", "codex", "gemini"]
THEIR_HOOK = '{"hooks": [{"type": "command", "command": "notify-me"}]}'
THEIRS = {
    ".claude/settings.json": f'{{\n\t"permissions": {{"allow": ["Bash(ls)"]}},\n\t"hooks": {{"Stop": [{THEIR_HOOK}]}}\n}}',
    ".claude.json": '{"mcpServers": {"other": {"command": "x"}}, "projects": {"/src/afterword": {}}, "n": 1.50}\n',
    ".codex/hooks.json": f'{{"hooks": {{"SessionStart": [{THEIR_HOOK}]}}}}\n',
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# looks\n[tui]\nbell = true\n',
    ".gemini/settings.json": '// mine\n{\n  /* é */ "url": "http://x//y",\n  "hooks": {\n    // none yet\n  },\n'
    '  "vim": true // why\n}\n',
}


@pytest.fixture(autouse=True)
def _without_models_or_worker(user, monkeypatch):
    user.configure('models.embedder = "none"\nmodels.reranker = "none"')
    monkeypatch.setattr(background, "start", lambda home: None)


def files(user):
    found = (path for path in user.home.rglob("*") if path.is_file() and user.store not in path.parents)
    return {str(path.relative_to(user.home)): path.read_bytes() for path in found}


def put(user, texts, encoding="utf-8", newline="\n"):
    for name, text in texts.items():
        (user.home / name).parent.mkdir(parents=True, exist_ok=True)
        (user.home / name).write_text(text, encoding=encoding, newline=newline)


def troubles(memory):
    return {check.name: check for check in memory.doctor() if check.state != "ok"}


def test_plain_setup_connects_the_hosts_that_are_installed(user, memory):
    (user.home / ".gemini").mkdir()
    assert memory.setup().hosts == ["claude", "gemini"]
    assert not (user.home / ".codex").exists()


@pytest.mark.parametrize("style", [None, ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_second_setup_changes_nothing_and_uninstall_gives_back_every_byte(user, memory, style):
    put(user, THEIRS if style else {}, *style or ())
    before = files(user)

    assert len(memory.setup(HOSTS).changed) == 5
    installed, again = files(user), memory.setup(HOSTS)
    assert (again.changed, again.skills, files(user)) == ([], [], installed)

    memory.uninstall()
    assert files(user) == before


def test_comments_order_and_layout_stay(user, memory):
    put(user, THEIRS)
    memory.setup(HOSTS)
    for name, theirs in THEIRS.items():
        written = iter((user.home / name).read_text())
        assert all(character in written for character in theirs), name
    assert list(tomllib.loads((user.home / ".codex/config.toml").read_text())["mcp_servers"]) == ["other", "afterword"]


def test_what_was_changed_after_setup_outlasts_uninstall(user, memory):
    put(user, THEIRS)
    memory.setup(HOSTS)
    changes = {".gemini/settings.json": ("// why", "// later"), ".codex/config.toml": ("bell = true", "bell = false")}
    changes[".claude/settings.json"] = ("Bash(ls)", "Bash(pwd)")
    put(user, {name: (user.home / name).read_text().replace(*change) for name, change in changes.items()})

    memory.uninstall()

    for name, change in changes.items():
        # An empty table goes, but not the comment in it.
        expected = THEIRS[name].replace(*change).replace('"hooks": {\n    // none yet\n  },', "// none yet")
        assert "".join((user.home / name).read_text().split()) == "".join(expected.split())


def test_an_outdated_entry_is_renewed_in_place_with_the_users_additions(user, memory):
    old = {"hooks": [{"command": "/old/python -c 'from afterword.hooks.client import main'"}]}
    server = {"command": "/old/python", "args": ["mcp", "--tools", "all"], "env": {"A": "1"}, "trust": False}
    settings = {"hooks": {"AfterAgent": [old, json.loads(THEIR_HOOK)]}, "mcpServers": {"afterword": server}}
    put(user, {".gemini/settings.json": json.dumps(settings)})

    memory.setup(["gemini"])

    text = (user.home / ".gemini/settings.json").read_text()
    server = json.loads(text)["mcpServers"]["afterword"]
    assert "/old/" not in text
    assert json.loads(text)["hooks"]["AfterAgent"][1:] == [json.loads(THEIR_HOOK)]
    assert (server["args"][-3:], server["env"]["A"], server["trust"]) == (["mcp", "--tools", "all"], "1", False)


@pytest.mark.parametrize(
    "config",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\nmodel = "m"\n[tui]\nbell = true',
        "[mcp_servers]\n",
    ],
)
def test_other_spellings_of_a_toml_table_are_kept_valid(user, memory, config):
    put(user, {".codex/config.toml": config})
    memory.setup(["codex"])
    written = tomllib.loads((user.home / ".codex/config.toml").read_text())
    assert written["mcp_servers"].pop("afterword")["args"][-1] == "mcp"
    assert written == tomllib.loads(config)
    memory.uninstall()
    assert files(user) == {".codex/config.toml": config.encode()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"model": "m",}'),
        (".claude/settings.json", "// Claude Code takes no comments\n{}"),
        (".claude/settings.json", '{"permissions": {"allow": "all"}}'),
        (".claude.json", "[]"),
        (".codex/hooks.json", '{"hooks": {"Stop": "x"}}'),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", "mcp_servers = 3"),
        (".gemini/settings.json", '{"hooks": []}'),
        (".gemini/settings.json", '{"vim": tr'),
    ],
)
def test_one_file_that_cannot_be_understood_stops_setup_before_any_is_written(user, memory, name, text):
    put(user, {name: text})
    with pytest.raises(BadInput, match=f"{name} .* left alone"):
        memory.setup(HOSTS)
    assert memory.uninstall().changed == []
    assert files(user) == {name: text.encode()}


def test_a_linked_settings_file_stays_a_link_with_its_mode(user, memory):
    target, link = user.root / "dotfiles.json", user.home / ".claude/settings.json"
    target.write_text("{}")
    target.chmod(0o644)
    link.symlink_to(target)
    memory.setup(["claude"])
    assert "SessionStart" in target.read_text()
    memory.uninstall()
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "{}", 0o644)


def test_each_hosts_variable_moves_its_settings(user, memory, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(user.root / variable))
    changed = [str(Path(change.path).relative_to(user.root)) for change in memory.setup(HOSTS).changed]
    assert changed == [
        *("CLAUDE_CONFIG_DIR/settings.json", "CLAUDE_CONFIG_DIR/.claude.json"),
        *("CODEX_HOME/hooks.json", "CODEX_HOME/config.toml", "GEMINI_CLI_HOME/.gemini/settings.json"),
    ]
    assert files(user) == {}
    assert [path.name for path in user.folder.iterdir()] == [".git"]


def test_a_dry_run_and_the_snippets_write_nothing(user):
    fresh = {"AFTERWORD_HOME": str(user.root / "fresh")}
    assert "SessionStart" in user.ask("setup", "--dry-run", env=fresh)["changed"][0]["diff"]
    snippets = user.ask("setup", "--print", env=fresh)
    assert snippets["vscode"]["servers"]["afterword"]["args"][-2:] == ["--project", "${workspaceFolder}"]
    assert Path(snippets["claude-desktop"]["mcpServers"]["afterword"]["command"]).is_absolute()
    assert json.loads(user.run("setup", "--print", "cursor", env=fresh).stdout) == snippets["cursor"]
    assert (files(user), (user.root / "fresh").exists()) == ({}, False)


def test_doctor_runs_each_hook_and_server_from_a_home_with_quotes_in_its_name(user):
    odd = {"AFTERWORD_HOME": str(user.root / 'it\'s "$x" 记'), "PATH": "/nowhere", "LANG": "C"}
    store = Path(odd["AFTERWORD_HOME"])
    store.mkdir(0o700)
    (store / "config.toml").write_text((user.store / "config.toml").read_text())
    user.store = store
    warnings = user.ask("setup", *(f"--host={host}" for host in HOSTS), env=odd)["warnings"]

    checks = user.ask("doctor", env=odd)["checks"]

    assert len([check for check in checks if check["detail"].startswith("Answered in")]) == 6
    assert [check["name"] for check in checks if check["state"] != "ok"] == ["Codex hooks"]
    assert "/hooks" in warnings[0]


def test_doctor_names_the_fix_for_a_vanished_interpreter_and_for_hooks_switched_off(user, memory):
    memory.setup(["claude"])
    settings = json.loads((user.home / ".claude/settings.json").read_text()) | {"disableAllHooks": True}
    settings["hooks"]["SessionStart"][0]["hooks"][0]["command"] = "/gone/python"
    put(user, {".claude/settings.json": json.dumps(settings), ".claude.json": "{}"})

    found = troubles(memory)

    assert "disableAllHooks" in found.pop("Claude Code hooks").fix
    assert found.keys() == {"Claude Code settings", "Claude Code hook", "Claude Code MCP server"}
    assert all("afterword setup --host claude" in check.fix for check in found.values())


def test_a_hook_whose_package_has_gone_still_exits_0(user, memory):
    memory.setup(["claude"])
    command = user.hook("UserPromptSubmit")
    command[5] = "/gone"
    assert subprocess.run(command, input=b"{}", capture_output=True).returncode == 0


def test_skills_and_commands_arrive_in_each_hosts_format_and_an_edited_one_is_kept(user, memory):
    memory.setup(HOSTS)
    for name in ("remember", "recall", "forget", "checkpoint", "why"):
        assert "$ARGUMENTS" in (user.home / f".claude/commands/afterword/{name}.md").read_text()
        assert (
            "{{args}}" in tomllib.loads((user.home / f".gemini/commands/afterword/{name}.toml").read_text())["prompt"]
        )
        assert f"name: afterword-{name}\n" in (user.home / f".codex/skills/afterword-{name}/SKILL.md").read_text()
    name = ".claude/skills/afterword-saving/SKILL.md"
    edited = (user.home / name).read_text().replace("Write three", "Write five")
    put(user, {name: edited})

    memory.setup(HOSTS)
    memory.uninstall()

    assert files(user) == {name: edited.encode()}


def test_exported_skills_are_standard_folders(user):
    import yaml

    names = user.ask("skills", "export", "a/b")["skills"]
    assert {"afterword-saving", "afterword-status"} <= set(names)
    for name in names:
        front = yaml.safe_load((user.folder / "a/b" / name / "SKILL.md").read_text().split("---\n")[1])
        assert (front["name"], 0 < len(front["description"]) <= 1024) == (name, True)


@pytest.mark.parametrize("theirs", [None, "# Rules\n\nBe brief.\n", "No line end"])
def test_the_instructions_block_is_written_once_and_goes_with_uninstall(user, memory, theirs):
    path = user.folder / ("AGENTS.md" if theirs is None else "CLAUDE.md")
    if theirs:
        path.write_text(theirs)
    for _ in range(2):
        memory.setup(instructions=user.folder)
    assert path.read_text().count("afterword recall") == 1
    assert path.read_text().startswith(theirs or "<!--")
    memory.uninstall()
    assert (path.read_text() if path.exists() else None) == theirs


def test_purging_asks_first_and_works_with_a_damaged_store(user, memory):
    memory.setup(["claude"])
    memory.close()
    (user.store / "memory.db").write_bytes(b"damaged" * 1000)
    assert "--yes" in user.refused("uninstall", "--purge")
    assert "--host" in user.refused("uninstall", "--purge", "--host", "codex", "--yes")
    assert (user.store / "memory.db").exists()
    user.ask("uninstall", "--purge", "--yes")
    assert (files(user), user.store.exists()) == ({}, False)


def test_purging_a_shared_folder_stops_the_worker_and_leaves_what_is_not_ours(user):
    user.store = user.store.rename(user.home / "documents")
    user.env["AFTERWORD_HOME"] = str(user.store)
    (user.store / "thesis.txt").write_text("mine")
    user.ask("remember", "We deploy on Tuesdays.")
    user.ask("worker", "wait")
    user.ask("uninstall", "--purge", "--yes")
    assert [path.name for path in user.store.iterdir()] == ["thesis.txt"]


VALUES = st.recursive(
    st.sampled_from([None, True, 1, "//", 'a"/*', ","]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@given(VALUES, VALUES, st.sampled_from(["\n", " // x, y\n", " /* , ] */ "]))
def test_rewritten_json_has_the_new_value(old, new, line_end):
    text = json.dumps({"kept": 1, "a": old}, indent=1).replace("\n", line_end)
    written = json_text.rewritten(text, {"kept": 1, "a": new})
    assert json.loads(json_text.without_comments(written)) == {"kept": 1, "a": new}
    assert written.startswith(text[: text.index('"a"')])
