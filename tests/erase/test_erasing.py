"""An erasure takes exactly what its preview shows."""

import contextlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from afterword import Afterword, BadInput
from afterword.erase import erasure, redaction
from afterword.ingest import repository
from afterword.store import archive, scrub

EVERYDAY = "Now let me run the tests to verify everything works."
PRIVATE = "My colleague Quokka is on sick leave until March, so reassign the tickets."


def rows(user, sql):
    with contextlib.closing(sqlite3.connect(user.store / "memory.db")) as db, db:
        return db.execute(sql).fetchall()


def said(user):
    return [text for (text,) in rows(user, "SELECT text FROM turns WHERE text != '' ORDER BY number")]


def turn_with(user, word):
    return rows(user, f"SELECT id FROM turns WHERE instr(text, '{word}') ORDER BY number")[0][0]


def shell(command):
    return ("Bash", {"command": command}, "", False)


def test_a_turn_goes_with_its_calls_and_quotes_and_spares_everyday_wording(user, plain):
    turns = [
        ("user", PRIVATE),
        ("assistant", f"You said: {PRIVATE} Done."),
        ("assistant", f"Quokka is off. {EVERYDAY}"),
    ]
    plain.ingest(user.talk(*turns, shell("grep quokka rota"), ("user", "Thanks."), shell("make test")))
    plain.ingest(user.talk(("assistant", EVERYDAY), session="two", day="2026-06-02"))
    plain.forget(turn_with(user, "sick leave"), erase=True, also=[turn_with(user, "is off")])
    plain.ingest(user.talk(("assistant", EVERYDAY), session="three", day="2026-06-03"))
    assert said(user) == ["You said: [erased]. Done.", "Thanks.", EVERYDAY, EVERYDAY]
    assert rows(user, "SELECT summary FROM tool_calls WHERE name != ''") == [("make test",)]
    assert user.files_holding("quokka") == []


def test_a_copy_of_a_conversation_loses_the_turn_whether_it_came_before_or_comes_after(user, plain):
    turns = [("user", "Hello."), ("assistant", "Quokka owes us money."), shell("dun quokka")]
    plain.ingest([user.talk(*turns), user.talk(*turns, session="before")])
    plain.forget(turn_with(user, "Quokka"), erase=True)
    plain.ingest(user.talk(*turns, session="after"))
    assert (said(user), user.files_holding("quokka")) == (["Hello."] * 3, [])


def test_other_memories_and_projects_are_named_and_stay_unless_chosen(user, plain):
    other = user.project("other")
    chosen, near = plain.remember(PRIVATE).id, plain.remember(f"Badges are blue. {PRIVATE}", kind="note").id
    far = plain.remember(PRIVATE, project=other).id
    plain.ingest(user.talk(("assistant", PRIVATE), cwd=other))
    plan = plain.forget(chosen, erase=True, dry_run=True)
    assert {one.id for one in plan.look_alikes} == {near, far, turn_with(user, "Quokka")}
    assert "--also" in user.run("forget", chosen, "--erase", "--dry-run").stdout
    user.ask("forget", chosen, "--erase", "--also", near)
    plain.ingest(user.talk(("assistant", PRIVATE), cwd=other, session="later", day="2026-07-01"))
    assert ([one.id for one in plain.memories(all_projects=True)], said(user)) == ([far], [PRIVATE] * 2)


def test_an_old_version_goes_and_the_current_stays_also_in_the_wiki(user, plain):
    start = "The staging deploy needs the VPN to be connected first."
    old = plain.remember(f"{start} Ask Quokka for access.").id
    new = plain.edit(old, f"{start} Ask the platform team.").id
    plain.compile_wiki()
    plain.forget(old, erase=True)
    assert ([one.id for one in plain.memories()], user.files_holding("quokka")) == ([new], [])
    assert not any("[erased]" in page.read_text() for page in plain.wiki_path().rglob("*.md"))


def test_a_remembered_command_is_not_erased_from_the_calls_that_run_it(user, plain):
    command = "pnpm vitest run packages core coverage"
    plain.ingest(user.talk(("user", "Test it."), shell(command)))
    plain.forget(plain.remember(command).id, erase=True)
    plain.ingest(user.talk(("user", "Again."), shell(command), session="two", day="2026-07-01"))
    assert rows(user, "SELECT summary FROM tool_calls") == [(command,)] * 2


@pytest.mark.parametrize("made_in_a_conversation", [True, False])
def test_an_erased_commit_is_not_read_from_git_again(user, plain, made_in_a_conversation):
    subject, body = (
        "Refund the quokka account",
        "It was charged twice in May, because the retry job did not check the ledger.",
    )

    def commit(name, *message):
        (user.folder / name).write_text(name)
        user.git("-C", user.folder, "add", name)
        user.git(
            "-C", user.folder, "-c", "user.name=x", "-c", "user.email=x@x.test", "commit", "-m", "\n\n".join(message)
        )
        return (user.folder / ".git" / (user.folder / ".git/HEAD").read_text().split()[1]).read_text()[:7]

    def read_git():
        repository.read(plain._home, plain._project(None, writing=True))

    made = commit("a.py", subject, body)
    if made_in_a_conversation:
        call = ("Bash", {"command": f'git commit -m "{subject}\n\n{body}"'}, f"[main {made}] {subject}", False)
        plain.ingest(user.talk(("user", "Commit it."), call))
    read_git()
    plain.forget(turn_with(user, "quokka"), erase=True)
    commit("b.py", "Round to cents", "The penguin totals drifted, because each line was rounded before summing.")
    read_git()
    assert (user.files_holding("quokka"), len(plain.recall("penguin"))) == ([], 1)


def test_an_episode_goes_alone_and_does_not_come_back(user, plain):
    turns = [("user", "Build it."), *(shell(f"make part{n}") for n in range(3)), ("assistant", "All parts are built.")]
    plain.ingest(user.talk(*turns, day="2026-05-01"))
    plain.consolidate()
    [episode] = plain.memories(kind="episode")
    plain.forget(episode.id, erase=True)
    plain.consolidate()
    assert (said(user), plain.memories()) == (["Build it.", "All parts are built."], [])


def test_our_own_labels_are_no_topic(user, plain):
    plain.ingest(user.talk(("user", "From now on, always use ruff for linting."), shell("make")))
    plain.edit(plain.remember("Timeouts are five seconds.").id, "Timeouts are six seconds.")
    for topic in ("model", "user", "edited", "bash"):
        assert plain.forget_all(topic=topic, erase=True, dry_run=True).erased == []


def test_a_plan_that_no_longer_holds_is_refused(user, plain):
    plain.remember("Quokka pays late.")
    plan = plain.forget_all(topic="quokka", erase=True, dry_run=True)
    plain.remember("The quokka enclosure needs paint.")
    with pytest.raises(BadInput, match="changed since the preview"):
        plain.forget_all(topic="quokka", erase=True, expect=plan.plan)
    assert len(plain.memories()) == 2


def test_only_our_own_files_are_deleted(user, plain):
    theirs = [user.store / name for name in ("backups/thesis.db", "damaged/photo.jpg", "wiki/mine/page.md")]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text(PRIVATE)
    plain.forget(plain.remember(PRIVATE).id, erase=True)
    assert [path.read_text() for path in theirs] == [PRIVATE] * 3


def test_an_agent_cannot_erase_a_guard(user, plain, monkeypatch):
    guard = plain.add_guard(["quokka deploy"], say="Ask first.")
    monkeypatch.setenv("CLAUDECODE", "1")
    with Afterword(user.store) as agent:
        assert "guard" in agent.forget_all(erase=True).warnings[0]
        agent.forget(guard.id, erase=True)
        agent.set_config("privacy.redact", ["quokka"])
        agent.rescan()
    assert [one.commands for one in plain.guards()] == [("quokka deploy",)]
    assert [one.id for one in plain.forget_all(topic="quokka", erase=True).erased] == [guard.id]


def test_a_reader_that_holds_the_log_only_delays_the_end(user, plain, monkeypatch):
    saved, leave = plain.remember(PRIVATE).id, scrub.leave_no_trace
    monkeypatch.setattr(scrub, "leave_no_trace", lambda db, patience: leave(db, 0))
    with contextlib.closing(sqlite3.connect(user.store / "memory.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        assert "next command" in plain.forget(saved, erase=True).warnings[0]
    assert erasure.is_unfinished(plain._home)
    user.ask("list")
    assert (erasure.is_unfinished(plain._home), user.files_holding("quokka")) == (False, [])


def test_a_rescan_is_offered_after_an_upgrade_until_it_has_run(plain, tmp_path):
    assert redaction.offer(plain._home) is None
    (home := tmp_path / "upgraded").mkdir()
    shutil.copyfile(Path(__file__).parents[1] / "data/upgrade/memory.db", home / "memory.db")
    with Afterword(home) as upgraded:
        assert "afterword rescan" in redaction.offer(upgraded._home)
        upgraded.rescan()
        assert redaction.offer(upgraded._home) is None


# Every column that can hold text is in one of these, or in `scrub.PLACES`.
ERASED_DIRECTLY = "events.payload turns.text tool_calls.name tool_calls.summary tool_calls.file tool_calls.output"
MADE_AGAIN = """memories.* memory_files.* memory_passages.* links.* items.* vectors.* graph_mentions.* graph_links.* digests.*
    wiki_records.*"""
# Ids, hashes, our own labels and messages, and the names of projects, sync targets and transcript files.
NO_WORDS = """*.project heads.* own_replicas.* meta.* origins.* erasures_awaited.* tombstones.* projects.* project_aliases.*
    events.id events.replica events.visibility events.type events.subject events.operation events.run events.digest
    events.previous events.hash events.salt transcripts.path transcripts.host transcripts.fingerprint transcripts.stamp
    conversations.key conversations.host conversations.id turns.id turns.host_id turns.role muted.conversation usage.memory
    stale.memory searches.top jobs.kind jobs.subject jobs.error sessions.conversation sessions.successor
    injections.conversation injections.agent injections.moment injections.subject injections.origin firings.item
    lessons.memory embedders.identity llm_spending.day llm_spending.task llm_pauses.provider llm_pauses.problem
    reviewed.memory reviewed.step file_digests.stamp file_digests.digest wikis.id wikis.folder sync_targets.address
    sync_targets.error sync_targets.set_aside sync_projects.key sync_marks.* sync_files.path sync_files.summary"""


def test_erasing_knows_every_text_column(plain):
    known = {*f"{ERASED_DIRECTLY} {MADE_AGAIN} {NO_WORDS}".split()}
    known |= {f"{place.table}.{column}" for place in scrub.PLACES for column in place.columns}
    unknown = [
        f"{table}.{column}"
        for table, columns in plain._home.db.plain_tables().items()
        for column, kind in columns
        if kind not in ("INTEGER", "REAL") and known.isdisjoint([f"{table}.{column}", f"{table}.*", f"*.{column}"])
    ]
    assert unknown == []


@pytest.mark.parametrize("conditions", [{"topic": "quokka"}, {}])
def test_a_topic_or_a_project_leaves_every_table(user, plain, conditions):
    plain.ingest(user.talk(("user", "The penguin stays."), ("assistant", "Yes."), shell("make quokka")))
    plain.checkpoint("Draft the quokka contract")
    plain.remove_workflow(plain.add_workflow("ship it", "Mail quokka").id)
    plain.add_guard(["quokka deploy"])
    plain.tried("calling quokka", worked=False)
    plain.recall("quokka")
    [(project,)] = rows(user, "SELECT project FROM conversations")
    for sql in (
        "UPDATE conversations SET title = 'Quokka', remote = 'host/quokka', entered = '/quokka', folder = '/quokka'",
        "UPDATE turns SET branch = 'fix-quokka', speaker = 'Quokka'",
        """UPDATE transcripts SET state = '{"branch": "fix-quokka"}'""",
        "INSERT INTO retellings VALUES (1, 3, 'A title', 'Quokka paid.', '[]')",
        f"INSERT INTO mentions VALUES ('{project}', 'quokka', 0, 1)",
        f"INSERT INTO injections VALUES (1, 0, '{project}', 'two', '', 'prompt', 'x', 'fits', 1, 1, 'On quokka', NULL)",
        "DELETE FROM digests",
    ):
        rows(user, sql)
    assert plain.show("one").branch == "fix-quokka"
    plain.forget_all(erase=True, **conditions)
    assert user.files_holding("quokka") == []
    assert said(user) == (["The penguin stays.", "Yes."] if conditions else [])


KILLED = """
import os, sys
from afterword import Afterword
from afterword.store.database import Database

left, run = [int(sys.argv[1])], Database.run

def dying(db, sql, *values):
    left[0] -= sql in ("COMMIT", "VACUUM") or sql.startswith("UPDATE turns")
    if left[0] < 0:
        os._exit(9)
    return run(db, sql, *values)

with Afterword() as memory:
    Database.run = dying
    eval(sys.argv[2])
"""


def contents(user):
    found = dict(rows(user, "SELECT id, text FROM turns"))
    found |= {archive.call_id(key): text for key, text in rows(user, "SELECT key, summary FROM tool_calls")}
    found |= dict(rows(user, "SELECT id, iif(status = 'erased', '', record) FROM memories"))
    return {key: text for key, text in (found | dict(rows(user, "SELECT id, record FROM items"))).items() if text}


def fill(user, memory, dice):
    """Each text has a word of its own, and may have everyday wording or a quote of an earlier text."""
    places, texts = [user.folder, user.project("other")], []

    def text():
        own = f"The {dice.choice(['walrus', 'otter'])} ledger of own{len(texts)}x was closed for the year today."
        texts.append(" ".join([own, *dice.choice([[], [], [EVERYDAY], texts[-3:][:1]])]))
        return texts[-1]

    for number in range(4):
        turns = [("user", text())]
        turns += [dice.choice([("assistant", text()), shell(f"cat own{len(texts) - 1}x.log")]) for _ in range(4)]
        place, day = dice.choice(places), f"2026-05-0{number + 1}"
        for session in [f"talk{number}", f"fork{number}"][: dice.choice([1, 1, 2])]:
            memory.ingest(user.talk(*turns, session=session, cwd=place, day=day))
        saved = memory.remember(dice.choice([text(), texts[-2]]), project=place, kind="note").id
        if dice.random() < 0.5:
            memory.edit(saved, text(), project=place)
        memory.checkpoint(dice.choice(texts), project=place)
    memory.compile_wiki()
    (user.store / "backups").mkdir()
    memory.backup(user.store / "backups" / "daily-2026-01-01.db")
    return len(texts)


@pytest.mark.parametrize("seed", range(int(os.environ.get("AFTERWORD_TEST_SEEDS", "8"))))
def test_what_is_gone_equals_the_preview_whenever_the_process_is_killed(user, plain, seed):
    dice = random.Random(seed)
    words = [f"own{number}x" for number in range(fill(user, plain, dice))]
    before = contents(user)
    by_id = f"forget({sorted(before, key=lambda key: before[key].count('own'))[dice.randrange(len(before))]!r}, "
    many = ["", "topic='walrus', ", "conversation='talk2', ", "until='2026-05-02', all_projects=True, "]
    call = "memory." + dice.choice([by_id, f"forget_all({dice.choice(many)}"]) + "erase=True"
    plan = eval(f"{call}, dry_run=True)", {"memory": plain})
    assert contents(user) == before

    ended = subprocess.run([sys.executable, "-c", KILLED, str(dice.randrange(14)), f"{call})"], env=user.env)
    assert ended.returncode in (0, 9)
    if contents(user) == before:
        eval(f"{call})", {"memory": plain})
    Afterword(user.store).close()

    after = contents(user)
    erased, changed = ({one.id for one in listed} for listed in (plan.erased, plan.changed))
    assert {key for key in before if after.get(key) != before[key]} == erased | changed
    assert after.keys() <= before.keys() - erased
    kept = " ".join(after.values())
    assert [word for word in words if word not in kept and user.files_holding(word)] == []
    assert plain.verify().ok


def test_checking_an_erasure_by_search_stores_nothing(user, plain):
    plain.ingest(user.talk(("user", PRIVATE), ("assistant", "Done.")))
    [hit, *_] = plain.recall("Quokka sick leave", record=False)
    assert "own transcript is not changed" in user.run("forget", hit.id, "--erase").stdout
    assert "Quokka" not in user.run("recall", "Quokka", "sick").stdout
    assert rows(user, "SELECT query FROM searches") == []
