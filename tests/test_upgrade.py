"""What the first release left behind works after an upgrade: its store, and its hooks and server in the host's settings.

`data/upgrade` was written by that release, which read the transcript and then erased the second conversation's first turn.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import afterword
from afterword import Afterword

DATA = Path(__file__).parent / "data/upgrade"
DRAFTS, SHOP = "From now on, open PRs as drafts.", "shop"


@pytest.fixture
def upgraded(user):
    user.configure('models.embedder = "none"')
    shutil.copyfile(DATA / "memory.db", user.store / "memory.db")
    places = {"PYTHON": sys.executable, "PACKAGES": Path(afterword.__file__).parent.parent, "STORE": user.store}
    for name, target in (("settings.json", ".claude/settings.json"), ("claude.json", ".claude.json")):
        text = (DATA / name).read_text()
        for mark, place in places.items():
            text = text.replace(f'"{mark}"', json.dumps(str(place)))
        (user.home / target).write_text(text)


def test_the_transcript_is_read_again_for_what_was_missed_and_nothing_erased_comes_back(user, upgraded):
    with Afterword(user.store) as memory:
        memory.ingest(DATA / "transcript.jsonl")
        roles = [step.turn.role for step in memory.transcript("7c1e4b20").steps]
        assert roles == ["user", "plan", "assistant", "user", "assistant", "user", "assistant"]
        assert memory.show("7c1e4b20").title == "Sessions"
        assert "application" in memory.recall("application", project=SHOP)[0].text
        assert memory.verify().ok
    assert user.files_holding("quokka") == []
    assert (user.store / "backups/before-format-2.db").exists()


def test_what_the_looser_rules_learned_is_retired_in_one_run_that_can_be_undone(user, upgraded):
    with Afterword(user.store) as memory:
        memory.distil()
        assert [found.text for found in memory.memories(project=SHOP)] == [DRAFTS]
        [run] = {event.run for event in memory.log() if event.reason == "learned by rules that proved too loose"}
        memory.undo(run)
        memory.distil()
        assert [found.text for found in memory.memories(project=SHOP)] == [DRAFTS, "I prefer dashes."]


def test_the_old_hooks_and_server_still_answer(user, upgraded):
    user.fire("SessionStart")
    user.ask("worker", "wait")
    user.ask("projects", "--merge", "dir:/home/dev/shop", user.folder, "--yes")
    assert DRAFTS in user.fire("SessionStart", session="next")
    entry = json.loads((user.home / ".claude.json").read_text())["mcpServers"]["afterword"]
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting})
    options = {"input": f"{request}\n", "env": user.env | entry["env"], "capture_output": True, "text": True}
    assert "long-term memory" in subprocess.run([entry["command"], *entry["args"]], check=True, **options).stdout
