"""Each moment's memory arrives in the request that the real Claude Code sends to its model."""

import json
import os
import pty
import select
import subprocess
import time

import pytest
from agent_programs import Program

pytestmark = pytest.mark.real_host

FAILING = ("Bash", {"command": "sh check.sh"})


def test_a_workflow_a_file_note_a_known_fix_and_the_checkpoint_arrive(user, plain):
    (user.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": ["Bash"]}}))
    (user.folder / "check.sh").write_text(
        'test -n "$REGION" || { echo "Error: no region is configured, job $$"; exit 1; }'
    )
    (user.folder / "money.py").write_text("cents = 1\n")
    plain.set_config("learning.enabled", False)
    plain.add_workflow("ship it", "Tag the pelican release.")
    claude = Program(user, "claude")
    user.set_up()

    claude.talk("run the check", FAILING, ("Bash", {"command": "REGION=north sh check.sh"}), "It needed a region.")
    user.ask("worker", "wait")
    for number in range(6):
        plain.remember(f"Filler {number} keeps the note out of the briefing.", pin=number < 5)
    plain.remember("Amounts here are integer cents.", files=["money.py"])
    read = ("Read", {"file_path": str(user.folder / "money.py")})
    requests = claude.talk("rewrite the walrus exporter and ship it", read, FAILING, "Stopping here.")
    arrivals = ["Tag the pelican release", "integer cents", "What fixed it: ran `REGION=north"]
    assert [[text in request for text in arrivals] for request in requests] == [
        [True, False, False],
        [True, True, False],
        [True, True, True],
    ]

    claude.talk("/compact", "A summary that says nothing.", arguments=["--continue"])
    assert "Task: rewrite the walrus exporter" in claude.talk("go on", arguments=["--continue"])[0]


def talk_in_a_terminal(claude, user, prompt, reply):
    """As a person does, so that Claude Code does not mark the conversation as a script's."""
    path = user.home / ".claude.json"
    settings = json.loads(path.read_text()) | {"hasCompletedOnboarding": True, "theme": "dark"}
    settings |= {"customApiKeyResponses": {"approved": ["dummy"], "rejected": []}}
    path.write_text(json.dumps(settings | {"projects": {str(user.folder): {"hasTrustDialogAccepted": True}}}))
    ours, theirs = pty.openpty()
    # It also asks the model for a title and for suggestions.
    with claude.scripted(*[reply] * 5) as (variables, _):
        env, streams = claude.env | variables | {"TERM": "xterm"}, {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen([claude.path, prompt], cwd=user.folder, env=env, **streams) as program:
            deadline, screen = time.monotonic() + 120, b""
            try:
                while not any(
                    f'"text":"{reply}' in one.read_text() for one in user.home.glob(".claude/projects/*/*.jsonl")
                ):
                    assert time.monotonic() < deadline, screen[-1500:]
                    screen += os.read(ours, 1 << 16) if select.select([ours], [], [], 0.3)[0] else b""
            finally:
                program.terminate()
                while program.poll() is None:
                    if select.select([ours], [], [], 0.1)[0]:
                        os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


def test_a_second_conversation_on_a_branch_is_given_the_outcome_of_the_first(user, plain):
    user.git("-C", user.folder, "commit", "--allow-empty", "-m", "Start")
    user.git("-C", user.folder, "switch", "-c", "refunds")
    claude = Program(user, "claude")
    user.set_up()
    talk_in_a_terminal(
        claude, user, "add partial refunds", "Partial refunds work. Still to do: the narwhal ledger test."
    )
    claude.talk("summarise the diff as JSON", "A script ran here.")
    user.ask("worker", "wait")
    [request] = claude.talk("carry on")
    assert "Last conversation on this branch" in request
    assert ["Partial refunds work." in request, "narwhal" in request, "A script ran" in request] == [True, True, False]
