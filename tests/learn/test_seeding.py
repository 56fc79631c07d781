"""`seed` and `profile`."""

import json

import pytest

from afterword import Moment

FILES = {
    "README.md": "# Shop\n[![ci](https://example.com/b.svg)](https://example.com)\nSells kites.\n"
    + "".join(f"## Part {number}\n" + "Filler words. " * 100 + "\n" for number in range(5)),
    "AGENTS.md": "Run the linter before committing.",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask>=3"]\n[project.scripts]\nshop = "shop.cli:main"',
    "web/package.json": json.dumps({"name": "web", "scripts": {"test": "vitest"}, "dependencies": {"vue": "3"}}),
    "broken/package.json": "[1",
    "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire (\n\texample.com/a v1.0.0\n\texample.com/b v1.0.0 // indirect\n)",
    ".github/workflows/ci.yml": "name: CI\njobs:\n  a:\n    steps:\n      - run: |\n          ruff check\n          pytest\n"
    "        env:\n          MODE: hidden\n      - run: mypy\n",
    "src/shop/__main__.py": "",
}


@pytest.fixture(autouse=True)
def without_models(user):
    user.configure('models.embedder = "none"')


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def changes(seeds):
    return {seed.name: seed.outcome for seed in seeds if seed.outcome != "unchanged"}


def test_seed_summarises_the_project(memory, user):
    write(user.folder, FILES)
    preview = memory.seed(dry_run=True)
    assert memory.log() == []
    texts = {seed.name: seed.text for seed in memory.seed()}
    assert texts == {seed.name: seed.text for seed in preview}
    assert all(len(found.text) <= 2000 for found in memory.memories())
    assert texts["README.md"].startswith("From README.md: # Shop Sells kites.")
    assert "Part 4" in texts["README.md"]
    assert texts["pyproject.toml"].endswith("Name: shop. Scripts: shop (`shop.cli:main`). Dependencies: flask.")
    assert texts["go.mod"].endswith("Dependencies: example.com/a.")
    assert texts[".github/workflows/ci.yml"].endswith("Runs: `ruff check`, `pytest`, `mypy`.")
    assert {"layout", "entry points", "AGENTS.md", "web/", "web/package.json"} <= texts.keys()
    assert [found.text for found in memory.memories(tag="loaded-by:codex")] == [texts["AGENTS.md"]]
    assert memory.recall("vitest")[0].text == texts["web/package.json"]


def test_a_rerun_changes_only_what_changed(memory, user):
    write(user.folder, FILES)
    memory.seed()
    before = memory.log()
    assert (changes(memory.seed()), memory.log()) == ({}, before)
    write(user.folder, {"AGENTS.md": "Ask first.", "pyproject.toml": FILES["pyproject.toml"].replace(">=3", ">=4")})
    (user.folder / "go.mod").unlink()
    assert changes(memory.seed()) == {"AGENTS.md": "updated", "layout": "updated", "go.mod": "removed"}
    assert not [found for found in memory.memories() if found.stale or "linter" in found.text]
    write(user.folder, {"go.mod": FILES["go.mod"]})
    assert changes(memory.seed()) == {"layout": "updated", "go.mod": "created"}


def test_a_forgotten_seed_stays_forgotten(memory, user):
    write(user.folder, FILES)
    memory.forget(next(seed.id for seed in memory.seed() if seed.name == "AGENTS.md"))
    assert changes(memory.seed(dry_run=True)) == changes(memory.seed()) == {"AGENTS.md": "skipped"}


@pytest.mark.parametrize("in_git", [True, False])
def test_seed_leaves_out_what_is_ignored_or_secret(user, in_git):
    folder, token = user.folder if in_git else user.root / "plain", "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    hidden = ["walrus/README.md", ".env", "walrus.pem", "node_modules/walrus/package.json", "app/walrus/CLAUDE.md"]
    write(folder, dict.fromkeys(hidden, "walrus") | {".gitignore": "/walrus/", "app/.gitignore": "walrus"})
    write(folder, {"README.md": f"Log in with {token} today.", "ARCHITECTURE.md": "\0\1\2walrus"})
    (folder / "CLAUDE.md").symlink_to(folder / ".env")
    assert "README.md" in [seed["name"] for seed in user.ask("seed", "--project", folder)]
    assert user.files_holding("walrus") == user.files_holding(token) == []


def test_seed_refuses_the_home_folder(user):
    assert "not a project" in user.refused("seed", cwd=user.home)


def test_the_profile_gathers_preferences_across_projects(memory, user):
    other = user.project("other")
    for session, folder in (("one", user.folder), ("two", other)):
        memory.ingest(user.talk(("user", "I prefer small commits."), session=session, cwd=folder))
    chat = ["I work as a data engineer.", "I'm new to Rust.", "I like the second option", "I think it is broken"]
    memory.ingest(user.talk(*[("user", text) for text in chat], ("assistant", "I prefer tabs."), session="three"))
    memory.remember("Ana prefers rebasing.", kind="preference")
    found = memory.profile()
    stated = {attribute.text: attribute for attribute in found.attributes if not attribute.derived}
    assert stated.keys() == {"I prefer small commits.", *chat[:2]}
    assert len(stated["I prefer small commits."].projects) == 2
    assert memory.show(stated[chat[0]].evidence[0]).text == chat[0]
    assert [attribute.text for attribute in found.attributes if attribute.derived] == [
        "The user probably wants this in every project: I prefer small commits.",
        "The user seems to be new to Rust, and a data engineer.",
    ]
    assert found.summary.startswith("I prefer small commits.")
    assert [attribute.text for attribute in memory.profile("ana").attributes] == ["Ana prefers rebasing."]
    assert "derived, not stated" in user.run("profile").stdout


def test_a_forgotten_preference_leaves_the_profile(memory, user):
    memory.ingest(user.talk(("user", "I always want small commits.")))
    memory.forget(memory.memories()[0].id)
    assert memory.profile().attributes == []


def test_beliefs_can_be_saved_and_go_when_their_evidence_is_erased(memory):
    saved = [memory.remember(f"I like {what}.", tags=["testing"]) for what in ("fuzzing", "golden files", "coverage")]
    memory.profile(save=True)
    memory.profile(save=True)
    [belief] = memory.memories(kind="belief")
    assert (belief.text, belief.source.verified) == ("The user seems to care about testing.", False)
    memory.forget(saved[0].id, erase=True)
    assert memory.memories(kind="belief") == []


def test_seed_and_profile_are_tools(user):
    write(user.folder, {"README.md": "Sells kites."})
    with user.mcp("--tools", "all") as client:
        assert "Sells kites." in client.call("seed")
        assert "Nothing is known" in client.call("profile")


def test_a_folders_listing_is_found_but_never_injected(memory, user):
    (user.folder / "walrusctl").mkdir()
    (user.folder / "walrusctl/drain.py").write_text("")
    memory.seed()
    asked = "what is in the folder walrusctl, is drain.py there?"
    assert any("The folder walrusctl/" in hit.text for hit in memory.recall(asked))
    moment = Moment(kind="prompt", host="claude", conversation="c", folder=str(user.folder), prompt=asked)
    assert "The folder walrusctl/" not in memory.respond(moment).context
