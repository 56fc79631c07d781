"""The judgement commands and tools, and the skills that teach them."""

import json
import os
import re
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest
from people import COMMAND

from afterword.judgement.examples import EXAMPLES

SKILLS = ["operator", "radar", "decisions", "shipping", "orchestrator", "memory"]


@pytest.fixture(autouse=True)
def without_models(user):
    user.do_without_models()


@pytest.mark.parametrize(
    ("name", "shown"),
    [("decide", "Recommended: Postgres"), ("plan", "3. backfill"), ("challenge", "VETO"), ("judge", "abstains"),
     ("calibration", "No predictions")],
)  # fmt: skip
def test_an_example_is_a_valid_input(user, name, shown):
    assert shown in user.run(name, "-", stdin=user.run(name, "--example").stdout).stdout


def test_from_a_decision_to_its_calibration(user):
    (user.folder / "queue.json").write_text(json.dumps(EXAMPLES["decide"]), encoding="utf-16")
    decision = user.ask("decide", "queue.json", "--save")
    assert (decision["recommended"], decision["decisive"], len(decision["options"])) == ("Postgres table", False, 3)
    saved = user.ask("predict", "It keeps up", "--probability", "0.8", "--decision", decision["saved"]["id"])
    assert "a model cannot" in user.refused("outcome", saved["id"], "true", env={"CLAUDECODE": "1"})
    user.ask("outcome", saved["id"][:8], "yes")
    table = user.run("calibration").stdout
    assert "too few to tell (1 outcome)" in table and "Brier 0.040" in table and "█|█" in table


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(EXAMPLES["decide"]).replace("0.9", "NaN", 1), "options[0].scores.reliability"),
        ('{"question": "a", "question": "b"}', "appears twice"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "JSON object"),
    ],
    ids=["NaN", "repeated key", "deep", "list"],
)
def test_bad_json_exits_2(user, text, cause):
    assert cause in user.refused("decide", "--save", stdin=text)


def test_every_tool(user):
    with user.mcp("--tools", "all") as mcp:
        assert "Saved as" in mcp.call("decide", **EXAMPLES["decide"], save=True)
        assert "5 steps" in mcp.call("plan", **EXAMPLES["plan"])
        assert "Blocked by: risk" in mcp.call("challenge", **EXAMPLES["challenge"])
        assert "abstains" in mcp.call("judge", **EXAMPLES["judge"])
        prediction = re.search(r"Saved as (\w+)", mcp.call("predict", **EXAMPLES["predict"]))[1]
        assert "a model cannot" in mcp.call(
            "outcome", prediction=prediction, value="true", source="model:me", fails=True
        )
        mcp.call("outcome", prediction=prediction, value=True, source="load test")
        assert "agent · performance" in mcp.call("calibration")
        assert mcp.call("explain_gate", message="Done. TODO: tests").startswith("Block")


@pytest.mark.parametrize("name", SKILLS)
def test_a_skills_example_runs_and_prints_what_it_shows(user, name):
    text = (files("afterword") / "skills" / f"afterword-{name}" / "SKILL.md").read_text(encoding="utf-8")
    assert re.match(rf"---\nname: afterword-{name}\ndescription: [^:\n]{{50,1024}}\n---\n", text)
    [script], [shown] = (re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL) for kind in ("sh", "text"))
    environment = user.env | {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.defpath}", "CLAUDECODE": "1"}
    done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    assert [line for line in shown.splitlines() if line.strip(" …") not in done.stdout] == [], done.stdout
