"""The manual is true, and what programs rely on stays."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from people import COMMAND

from afterword import Afterword

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def script(user, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT / "scripts", env=user.env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def examples(page):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [command for block in blocks for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", block, re.MULTILINE)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(user, page):
    if page.name != "README.md":
        user.do_without_models()
    env = user.env | {"PATH": f"{Path(COMMAND).parent}:{user.env['PATH']}"}
    lines = "\n".join(["set -eo pipefail", *examples(page)])
    done = subprocess.run(
        ["bash", "-c", lines], cwd=user.folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        links = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name


def test_the_reference_is_current_and_everything_is_described(user):
    generated = script(user, "-c", "import reference; print(reference.page(), end='')")
    assert generated == (ROOT / "docs/reference.md").read_text(encoding="utf-8"), "run scripts/reference.py"
    assert not re.search(r"^\| `[^`]*` \|  \|(?:  \|)?$", generated, re.MULTILINE)


def test_nothing_public_is_taken_away(user):
    pinned, now = (
        set(text.splitlines()) for text in ((ROOT / "tests/data/surface.txt").read_text(), script(user, "surface.py"))
    )
    assert pinned - now == set()
    assert now - pinned == set(), "pin the additions: see scripts/surface.py"


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests/data").glob("format-*.db")), ids=lambda path: path.name)
def test_a_store_of_every_format_opens_whole(user, fixture):
    user.configure('models.embedder = "none"')
    shutil.copyfile(fixture, user.store / "memory.db")
    with Afterword(user.store) as memory:
        before = memory.memories(all_projects=True, history=True)
        assert sorted(found.status for found in before) == ["active", "active", "active", "forgotten", "superseded"]
        assert [one.steps for one in memory.workflows()] == ["Run the tests, then push."]
        assert "pelican" in memory.recall("thumbnails", all_projects=True)[0].text
        memory.rebuild()
        assert memory.memories(all_projects=True, history=True) == before
        memory.remember("Written by a later version.")
        assert memory.verify().ok


def test_help_leads_with_everyday_commands_and_the_shell_can_complete(user):
    assert re.search(r"Everyday:\n +remember", user.run("--help").stdout)
    completing = {"_AFTERWORD_COMPLETE": "bash_complete", "COMP_WORDS": "afterword reca", "COMP_CWORD": "1"}
    assert user.run(env=completing).stdout.strip() == "plain,recall"
