"""Saving, validating and correcting memories."""

import math
import shutil
from datetime import UTC, datetime

import pytest

from afterword import Afterword, BadInput


def test_a_memory_keeps_what_it_was_given(user):
    options = [
        "--kind",
        "pitfall",
        "--cue",
        "export opens wrongly",
        "--tag",
        "csv",
        "--source",
        "review",
        "--confidence",
        "0.9",
    ]
    saved = user.ask("remember", "Đà Nẵng → 重要 🎉", *options, "--file", "src/export.py", "--verified")
    shown = user.ask("show", saved["id"][:6])
    assert (saved["outcome"], shown["text"], shown["kind"], shown["status"]) == (
        "created",
        "Đà Nẵng → 重要 🎉",
        "pitfall",
        "active",
    )
    assert (shown["cues"], shown["tags"], shown["files"]) == (["export opens wrongly"], ["csv"], ["src/export.py"])
    assert (shown["source"]["name"], shown["source"]["verified"], shown["confidence"]) == ("review", True, 0.9)


def test_text_survives_an_ascii_locale(user):
    ascii_only = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    user.configure('models.embedder = "none"')
    user.ask("remember", "Đà Nẵng → 重要 🎉", cwd=user.project("проект 'x'"), env=ascii_only)
    assert "Đà Nẵng → 重要 🎉" in user.run("recall", "重要", "--all-projects", env=ascii_only).stdout


def test_saving_twice_is_a_duplicate_that_gains_the_new_tags(plain):
    first = plain.remember("Deploys go out on Tuesdays.")
    again = plain.remember("deploys  go out on tuesdays", tags=["release"])
    assert (again.outcome, again.id) == ("duplicate", first.id)
    assert [found.tags for found in plain.memories()] == [("release",)]


def test_a_key_replaces_its_memory_and_keeps_the_history(plain):
    old, new = (plain.remember(text, key="queue") for text in ("Jobs run on Redis.", "Jobs run on the database."))
    assert new.outcome == "superseded"
    assert [(found.id, found.confidence) for found in plain.memories()] == [(new.id, 0.8)]
    assert [version.id for version in plain.show(new.id).versions] == [old.id]


def test_opposing_claims_conflict_until_resolved(user, plain):
    old = plain.remember("The app lives in one place.", claim=("Deploy  Path", "/srv/App"))
    new = plain.remember("Ops say otherwise.", claim=("deploy path", "/srv/app"), everywhere=True)
    plain.remember("Another team's.", claim=("deploy path", "/srv/app"), project=user.project("other"))
    assert new.conflicts == [old.id]
    [conflict] = user.ask("conflicts")
    assert (conflict["key"], [side["value"] for side in conflict["sides"]]) == ("deploy path", ["/srv/app", "/srv/App"])
    user.ask("resolve", new.id)
    assert (plain.conflicts(), plain.show(old.id).status) == ([], "superseded")


@pytest.mark.parametrize(
    ("way", "winner"), [(["--by", "longest"], 0), (["--writer", "OPS"], 1), (["--by", "latest"], 2)]
)
def test_a_conflict_can_be_settled_by_length_writer_or_age(user, plain, way, winner):
    sides = [("The port has always been one.", "docs"), ("Try two.", "ops"), ("Three it is.", "chat")]
    ids = [plain.remember(text, source=source, claim=("port", source)).id for text, source in sides]
    assert "chat, docs, ops" in user.refused("resolve", ids[0], "--writer", "nobody")
    assert user.ask("resolve", ids[0], *way)["id"] == ids[winner]
    assert [found.id for found in plain.memories()] == [ids[winner]]


def test_a_model_cannot_displace_a_person(plain):
    person = plain.remember("Releases are tagged by hand.")
    model = plain.remember("A bot publishes everything.", source="model:small", supersedes=person.id)
    assert (model.outcome, model.conflicts, plain.show(person.id).status) == ("created", [person.id], "active")


def test_an_agents_session_is_recorded_and_cannot_verify(user, plain):
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "abc/1 2"}
    assert "own terminal" in user.refused("remember", "The cache is warm.", "--verified", env=agent)
    saved = user.ask("remember", "The cache is warm.", env=agent)
    assert plain.show(saved["id"]).source.locator == "agent-session:claude:abc12"
    assert user.ask("remember", "The cache is warm.", "--verified", env={"CODEX_HOME": "/x"})["outcome"] == "superseded"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": " \n"}, "text is empty"),
        ({"text": "<private>all of it</private>"}, "text is empty"),
        ({"text": "x" * 100_001}, "100,000"),
        ({"source": " "}, "source is empty"),
        ({"kind": "rumour"}, "no kind 'rumour'"),
        ({"confidence": math.nan}, "confidence"),
        ({"salience": 1.1}, "salience"),
        ({"claim": ("key", " ")}, "key and a value"),
        ({"supersedes": "feed"}, "no memory"),
        ({"deadline": "2026-02-30"}, "deadline"),
        ({"deadline": "1969-12-31"}, "deadline"),
        ({"sensitive": True}, "allow_sensitive"),
        ({"source": "model:x", "verified": True}, "cannot be verified"),
    ],
)
def test_a_bad_memory_is_refused_and_nothing_is_written(plain, options, cause):
    with pytest.raises(BadInput, match=cause):
        plain.remember(**{"text": "Something true."} | options)
    assert plain.log() == []


@pytest.mark.parametrize("deadline", ["2027-01-02T03:04Z", "2027-01-02T03:04:00", 1798859040000, "2027/1/2 03:04"])
def test_deadlines_are_read_as_utc(plain, deadline):
    saved = plain.remember("Renew the certificate.", kind="commitment", deadline=deadline)
    assert plain.show(saved.id).deadline == datetime(2027, 1, 2, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nothing"], "no memory, turn or conversation"),
        (["recall", " "], "query is empty"),
        (["recall", "x", "--since", "soon"], "not a date"),
        (["list", "--project", "/no/such/folder"], "not a folder"),
        (["config", "set", "recall.rerenk", "true"], "Did you mean recall.rerank"),
        (["config", "set", "worker.idle_seconds", "0"], "idle_seconds"),
        (["backup", "/no/such/folder/copy.db"], "does not exist"),
    ],
)
def test_bad_input_exits_2_with_its_cause(user, plain, arguments, cause):
    assert cause in user.refused(*arguments)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_by_any_editor_is_read_and_keeps_its_comments(user, encoding):
    user.store.mkdir()
    (user.store / "config.toml").write_bytes("# mine\r\n[recall]\r\nrerank = false\r\n".encode(encoding))
    user.ask("config", "set", "capture.exclude", "~/clients")
    assert (user.ask("config", "get", "recall.rerank"), user.ask("config", "get", "capture.exclude")) == (
        False,
        ["~/clients"],
    )
    assert "# mine" in (user.store / "config.toml").read_text()


def test_a_broken_config_is_named(user):
    user.configure("[recall")
    assert "config.toml is not valid TOML" in user.refused("list")


def test_a_backup_opens_with_everything(user, plain):
    plain.remember("Backups are tested.")
    (user.root / "restored").mkdir()
    user.ask("backup", user.root / "restored" / "memory.db")
    with Afterword(user.root / "restored") as restored:
        assert (restored.memories(), restored.verify().ok) == (plain.memories(), True)


class TestProjects:
    def texts(self, memory, folder):
        return [found.text for found in memory.memories(project=folder)]

    def test_two_folders_of_one_name_are_two_projects(self, user, plain):
        plain.remember("Only here.", project=user.project("a/api"))
        assert self.texts(plain, user.project("b/api")) == []

    def test_subfolders_worktrees_and_clones_are_one_project(self, user, plain):
        plain.remember("Everywhere in it.")
        user.git("-C", user.folder, "commit", "--allow-empty", "-m", "first")
        user.git("-C", user.folder, "worktree", "add", user.root / "tree")
        user.git("clone", user.folder, user.root / "clone")
        (user.folder / "packages/web").mkdir(parents=True)
        for folder in (user.folder / "packages/web", user.root / "tree", user.root / "clone"):
            assert self.texts(plain, folder) == ["Everywhere in it."]

    def test_a_remote_is_the_same_in_any_spelling_and_loses_its_password(self, user, plain):
        plain.remember("Shared by both.", project=user.project("one", "https://me:hunter2x@example.com/Acme/shop.git"))
        assert self.texts(plain, user.project("two", "git@example.com:acme/shop")) == ["Shared by both."]
        assert user.files_holding("hunter2x") == []

    def test_memories_follow_a_move_and_a_new_remote(self, user, plain):
        plain.remember("Still here.", project=user.project("before"))
        moved = shutil.move(user.root / "before", user.root / "after")
        plain.remember("And this.", project=moved)
        assert self.texts(plain, user.project("before")) == []
        user.git("-C", moved, "remote", "add", "origin", "git@example.com:acme/after.git")
        plain.remember("And a third.", project=moved)
        assert len(self.texts(plain, user.project("clone", "https://example.com/acme/after"))) == 3
        plain.rebuild()
        assert (len(self.texts(plain, moved)), plain.verify().ok) == (3, True)

    def test_projects_can_be_merged(self, user, plain):
        other = user.project("other")
        plain.remember("From the other.", project=other)
        user.ask("projects", "--merge", other, user.folder, "--yes")
        assert self.texts(plain, user.folder) == self.texts(plain, other) == ["From the other."]


@pytest.mark.parametrize("field", [{"key": "x " * 600}, {"claim": ("a", "x " * 600)}, {"source": "x " * 600}])
def test_every_field_has_a_limit(plain, field):
    with pytest.raises(BadInput, match="over 1,000 characters"):
        plain.remember("A note.", **field)


def test_a_script_that_repeats_one_save_does_not_grow_the_ledger(plain):
    for _ in range(40):
        saved = plain.remember("Use pnpm here.")
    assert len(plain.log(memory=saved.id)) <= 21
