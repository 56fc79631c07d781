"""Each moment's memory arrives in the request that the real Claude Code sends to its model."""

import json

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
