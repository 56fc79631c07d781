"""Setup's question, the line that tells of new lessons, and `review`."""

import json
import os
import pty
import select
import subprocess
import termios

import pytest
from mock_llm import mock_llm
from people import COMMAND

from afterword import Afterword

RULES = ["Squash commits before merging.", "Mention @docs/style.md in reviews.", "Keep answers short."]


def in_terminal(user, arguments, *exchanges):
    """Types each answer once its cue has been printed, and returns all that was."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([COMMAND, *arguments], cwd=user.folder, env=user.env, **streams) as child:
        os.close(theirs)
        printed, seen, waiting = "", 0, list(exchanges)
        try:
            while select.select([ours], [], [], 60)[0] and (part := os.read(ours, 4096)):
                printed += part.decode(errors="replace")
                if waiting and waiting[0][0] in printed[seen:]:
                    seen = len(printed)
                    # What is typed before a single key is asked for is thrown away.
                    while (
                        len(waiting[0][1].strip()) == len(waiting[0][1]) and termios.tcgetattr(ours)[3] & termios.ICANON
                    ):
                        select.select([], [], [], 0.01)
                    os.write(ours, waiting.pop(0)[1].encode())
            child.kill()
        except OSError:  # the child has closed the terminal
            pass
    os.close(ours)
    assert (child.returncode, waiting) == (0, []), printed
    return printed


def provider(user):
    return user.ask("config", "get", "llm.provider")


@pytest.fixture(autouse=True)
def without_models(user):
    user.do_without_models()


def learn(user, *rules, session="one"):
    lessons = [{"line": 0, "quote": "a few house rules", "kind": "preference", "text": rule} for rule in rules]
    with mock_llm(user, {"lessons": lessons}), Afterword(user.store) as memory:
        memory.ingest(user.talk(("user", "could we go over a few house rules?"), session=session))
        memory.distil(session)
    (user.store / "config.toml").write_text('models.embedder = "none"\n')


@pytest.mark.parametrize(("typed", "chosen"), [("\n", "agent"), ("n\n", "none")])
def test_setup_asks_once_and_says_what_a_yes_means(user, typed, chosen):
    printed = in_terminal(user, ["setup", "--host", "claude"], ("[Y/n]", typed))
    assert [word for word in ("30 days", "Anthropic", "300,000") if word not in printed] == []
    assert chosen in json.dumps(provider(user))
    assert "[Y/n]" not in in_terminal(user, ["setup", "--host", "claude"])


def test_a_yes_for_one_program_is_not_a_yes_for_the_next(user):
    user.ask("setup", "--host", "claude", "--learn-with", "agent")
    printed = in_terminal(user, ["setup", "--host", "codex"], ("[Y/n]", "n\n"))
    assert ("OpenAI" in printed, "Each conversation with Claude Code is read" in printed) == (True, True)


def test_only_an_explicit_choice_starts_spending_and_uninstalling_ends_it(user):
    in_terminal(user, ["setup", "--host", "claude", "--yes"])
    user.ask("setup", "--host", "claude", "--learn-with", "agent", "--dry-run")
    assert user.ask("status")["llm"] is None
    user.ask("setup", "--host", "claude", "--learn-with", "agent")
    assert "Backlog: 0 conversations" in user.run("status").stdout
    user.ask("uninstall")
    assert user.ask("status")["llm"] is None


def test_the_user_and_not_the_model_is_told_once_of_what_was_learned(user):
    learn(user, *RULES)
    user.set_up()
    first, second = (user.fire_raw("SessionStart", source="startup", session=name) for name in "ab")
    assert first["systemMessage"].startswith("Afterword learned 3 lessons, such as “")
    assert "afterword review" not in json.dumps(first["hookSpecificOutput"])
    assert "systemMessage" not in second


def test_review_keeps_edits_and_drops_and_then_writes_the_rules(user):
    (user.folder / "CLAUDE.md").write_bytes(b"# Shop\r\n\r\n## Standing rules\r\n\r\n- Be kind.\r\n\r\n## Layout\r\n")
    learn(user, *RULES)
    keys = [("[q]uit", "d"), ("[q]uit", "k"), ("[q]uit", "e"), ("merging.", " Always.\n"), ("[l]ater", "y")]
    printed = in_terminal(user, ["review"], *keys)
    assert "a few house rules" in printed
    rules = "- Be kind.\n- Squash commits before merging. Always.\n- Mention `@docs/style.md` in reviews.\n"
    expected = f"# Shop\n\n## Standing rules\n\n{rules}\n## Layout\n"
    assert (user.folder / "CLAUDE.md").read_bytes() == expected.replace("\n", "\r\n").encode()
    assert user.ask("review") == {"lessons": [], "rules": None}
    assert len(user.ask("list")) == 2
    user.set_up()
    assert "Squash" not in user.fire("SessionStart", source="startup")


def test_nothing_is_written_without_a_yes(user):
    user.ask("remember", RULES[0], "--kind", "preference")
    user.ask("remember", "Call me Sam.", "--kind", "preference", "--global")
    listed = user.run("review", "--yes").stdout
    assert (f"+- {RULES[0]}" in listed, "Sam" in listed) == (True, False)
    in_terminal(user, ["review"], ("[l]ater", "n"))
    assert (user.ask("review")["rules"], (user.folder / "CLAUDE.md").exists()) == (None, False)


@pytest.mark.parametrize(
    ("claude_md", "written", "hosts"),
    [
        (None, "AGENTS.md", "claude codex copilot opencode"),
        ("@AGENTS.md\n", "AGENTS.md", "claude codex copilot opencode"),
        ("# Ours\n", "CLAUDE.md", "claude copilot"),
    ],
)
def test_rules_go_to_the_file_that_most_agents_load(user, claude_md, written, hosts):
    (user.folder / "AGENTS.md").write_text("# Agents")
    if claude_md:
        (user.folder / "CLAUDE.md").write_text(claude_md)
    saved = user.ask("remember", RULES[0], "--kind", "constraint")
    user.ask("review", "--write-rules")
    assert (user.folder / written).read_text().endswith(f"\n\n## Standing rules\n\n- {RULES[0]}\n")
    assert user.ask("show", saved["id"])["tags"] == [f"loaded-by:{host}" for host in hosts.split()]
