"""`setup`, `uninstall` and `doctor`, for every host."""

import json
import os
import subprocess
import sys
import time
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword import AfterwordError, BadInput, background
from afterword.hosts import json_text

HOSTS = ["claude", "codex", "gemini", "opencode", "copilot"]
THEIR_HOOK = '{"hooks": [{"type": "command", "command": "notify-me"}]}'
THEIRS = {
    ".claude/settings.json": f'{{\n\t"permissions": {{"allow": ["Bash(ls)"]}},\n\t"hooks": {{"Stop": [{THEIR_HOOK}]}}\n}}',
    ".claude.json": '{"mcpServers": {"other": {"command": "x"}}, "projects": {"/src/afterword": {}}, "n": 1.50}\n',
    ".codex/hooks.json": f'{{"hooks": {{"SessionStart": [{THEIR_HOOK}]}}}}\n',
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# looks\n[tui]\nbell = true\n',
    ".gemini/settings.json": '// mine\n{\n  /* é */ "url": "http://x//y",\n  "hooks": {\n    // none yet\n  },\n'
    '  "vim": true // why\n}\n',
    ".copilot/mcp-config.json": '{"mcpServers": {"other": {"type": "local", "command": "x"}}}\n',
}


@pytest.fixture(autouse=True)
def _without_models_or_worker(user, monkeypatch):
    user.do_without_models()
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

    assert len(memory.setup(HOSTS).changed) == 8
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
        (".copilot/settings.json", "{"),
        (".config/opencode/plugins/afterword.js", "// mine"),
    ],
)
def test_one_file_that_cannot_be_understood_stops_setup_before_any_is_written(user, memory, name, text):
    put(user, {name: text})
    with pytest.raises(BadInput, match=f"{name} .* left alone") as refusal:
        memory.setup(HOSTS)
    others = [host for host in HOSTS if host not in name]
    assert f"`afterword setup --host {' --host '.join(others)}`" in str(refusal.value)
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
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "COPILOT_HOME"):
        monkeypatch.setenv(variable, str(user.root / variable))
    changed = [str(Path(change.path).relative_to(user.root)) for change in memory.setup(HOSTS).changed]
    assert changed == [
        *("CLAUDE_CONFIG_DIR/settings.json", "CLAUDE_CONFIG_DIR/.claude.json"),
        *("CODEX_HOME/hooks.json", "CODEX_HOME/config.toml", "GEMINI_CLI_HOME/.gemini/settings.json"),
        *("XDG_CONFIG_HOME/opencode/plugins/afterword.js", "COPILOT_HOME/hooks/afterword.json"),
        "COPILOT_HOME/mcp-config.json",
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

    assert len([check for check in checks if check["detail"].startswith("Answered in")]) == 10
    assert [check["name"] for check in checks if check["state"] != "ok"] == ["Codex hooks", "Gemini CLI trust"]
    assert "/hooks" in warnings[0]


def test_doctor_names_the_fix_for_a_vanished_interpreter_and_for_hooks_switched_off(user, memory):
    memory.setup(["claude"])
    settings = json.loads((user.home / ".claude/settings.json").read_text()) | {"disableAllHooks": True}
    put(
        user,
        {".claude/settings.json": json.dumps(settings).replace(sys.executable, "/gone/python"), ".claude.json": "{}"},
    )

    found = troubles(memory)

    assert "disableAllHooks" in found.pop("Claude Code hooks").fix
    assert found.keys() == {"Claude Code settings", "Claude Code hook", "Claude Code MCP server"}
    assert all("afterword setup --host claude" in check.fix for check in found.values())


@pytest.fixture
def untried(monkeypatch):
    """Starting each host's server takes seconds, and two tests above do that."""
    monkeypatch.setattr("afterword.setup.probe.trials", lambda *_: ())


@pytest.mark.parametrize("blocked", [".claude.json", ".copilot/mcp-config.json", ".copilot/skills"])
def test_a_file_that_cannot_be_written_takes_back_all_that_setup_did(user, memory, blocked):
    put(user, {name: text for name, text in THEIRS.items() if name != blocked})
    (user.home / ".copilot").mkdir(exist_ok=True)
    (user.home / blocked).symlink_to(user.root / "unmounted/there")
    before = files(user), sorted(user.home.glob(".c*/*"))

    with pytest.raises(AfterwordError, match=r"Nothing was changed. To leave .* out, run `afterword setup --host"):
        memory.setup(HOSTS)

    assert (files(user), sorted(user.home.glob(".c*/*"))) == before


@pytest.mark.parametrize("later", ["opus", "haiku"])
def test_what_the_user_had_written_about_afterword_outlasts_uninstall(user, memory, later):
    theirs = {
        ".claude/settings.json": '{"model": "opus", "permissions": {"allow": ["mcp__afterword"]}}',
        ".claude.json": '{"model": "opus", "mcpServers": {"afterword": {"command": "afterword", "args": ["mcp"]}}}',
        ".codex/config.toml": 'model = "opus"\n[mcp_servers.afterword]\ncommand = "afterword"\nargs = ["mcp"]\n',
    }
    put(user, theirs)
    memory.setup(["claude", "codex"])
    put(user, {name: (user.home / name).read_text().replace("opus", later) for name in theirs})

    for _ in range(2):
        memory.uninstall()

    for name, text in theirs.items():
        parse = tomllib.loads if name.endswith(".toml") else json.loads
        assert parse((user.home / name).read_text()) == parse(text.replace("opus", later))


@pytest.mark.parametrize("by_first_release", [False, True])
def test_doctor_and_uninstall_find_every_profile(user, memory, monkeypatch, untried, by_first_release):
    put(user, {"work/.config.json": "{}"})
    memory.setup(["claude"])
    with monkeypatch.context() as moved:
        moved.setenv("CLAUDE_CONFIG_DIR", str(user.home / "work"))
        memory.setup(["claude"])
    assert "afterword" in (user.home / "work/.config.json").read_text()
    if by_first_release:
        (user.store / "profiles.json").unlink()

    assert f"Claude Code settings in {user.home / 'work'}" in [check.name for check in memory.doctor()]
    memory.uninstall()
    assert files(user) == {"work/.config.json": b"{}"}


def test_doctor_notices_conversations_that_no_hook_saw(user, memory, untried):
    memory.ingest(user.talk(("user", "an old question"), session="old"))
    memory.setup(["claude"])
    [quiet] = [check for check in memory.doctor() if check.name == "Claude Code activity"]
    assert quiet.state == "ok" and "No hook has fired yet" in quiet.detail and "2026-06-01 09:00" in quiet.detail

    os.utime(user.talk(("user", "a new one"), session="new"), (time.time() + 5,) * 2)
    assert "1 transcript without a hook firing" in troubles(memory)["Claude Code activity"].detail

    for age, expected in ((0, set()), (60, {"Claude Code activity"})):
        with memory._home.db.write():
            memory._home.db.set_meta("hook fired claude", (datetime.now(UTC) - timedelta(minutes=age)).isoformat())
        assert troubles(memory).keys() == expected


def test_doctor_notices_the_first_releases_hooks_and_an_old_program(user, memory, monkeypatch, untried):
    memory.setup(["claude", "gemini"])
    for name, event in ((".claude/settings.json", "SubagentStart"), (".gemini/settings.json", "BeforeTool")):
        settings = json.loads((user.home / name).read_text())
        del settings["hooks"][event]
        put(user, {name: json.dumps(settings)})
    put(user, {"bin/claude": "#!/bin/sh\necho '2.0.9 (Claude Code)'"})
    (user.home / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(user.home / "bin"))

    found = troubles(memory)

    assert "2.0.9 is older" in found["Claude Code version"].detail
    assert all("afterword setup" in found[f"{title} settings"].fix for title in ("Claude Code", "Gemini CLI"))


def test_doctor_is_not_misled_by_trust_in_something_else(user, memory, untried):
    key = f"{user.home / '.codex/hooks.json'}:session_start:0:0"
    put(user, {".codex/config.toml": f'[hooks.state."{key}"]\ntrusted_hash = "sha256:00"\n'})
    memory.setup(["codex", "gemini"])
    assert "SessionStart" in troubles(memory)["Codex hooks"].detail

    trusted = {str(user.root / "sibling"): "TRUST_PARENT"}
    for rules, is_trusted in ((trusted, True), (trusted | {f"{user.folder}/./././": "DO_NOT_TRUST"}, False)):
        put(user, {".gemini/trustedFolders.json": json.dumps(rules)})
        assert ("Gemini CLI trust" not in troubles(memory)) == is_trusted


def test_doctor_and_status_name_each_off_switch(user):
    user.configure(f'inject.exclude = ["{user.folder}"]')
    for command in ("status", "doctor"):
        told = user.run(command, "--project", user.folder, cwd=user.home, env={"AFTERWORD_CAPTURE": "off"}).stdout
        assert "off in this folder" in told
    assert "Unset AFTERWORD_CAPTURE" in told


def test_coaching_skills_come_on_request_and_then_stay(user, memory):
    def skills():
        return len([*user.home.glob(".claude/skills/*/SKILL.md")])

    counts = []
    for coaching in (False, True, False):
        memory.setup(["claude"], coaching=coaching)
        counts.append(skills())
    memory.uninstall()
    assert [*counts, skills()] == [3, 7, 7, 0]


def test_a_yes_to_learning_never_covers_a_program_that_cannot_read_for_us(user, memory):
    with pytest.raises(BadInput, match="Leave out --learn-with agent"):
        memory.setup(["opencode"], learn_with="agent")
    assert files(user) == {}
    memory.setup(["copilot", "codex"], learn_with="agent")
    assert tomllib.loads((user.store / "config.toml").read_text())["llm"]["programs"] == ["codex"]


def test_a_hook_whose_package_has_gone_still_exits_0(user, memory):
    memory.setup(["claude"])
    command = user.hook("UserPromptSubmit")
    command[-4] = "/gone"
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
    (user.store / "backups").mkdir()
    (user.store / "backups/thesis.txt").write_text("mine")
    user.ask("remember", "We deploy on Tuesdays.")
    user.ask("worker", "wait")
    user.ask("uninstall", "--purge", "--yes")
    assert [path.name for path in user.store.rglob("*")] == ["backups", "thesis.txt"]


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
