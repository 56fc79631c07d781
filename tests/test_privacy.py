"""Secrets, erasure and the network."""

import json
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword import BadInput
from afterword.text.secrets import redact

# Made up, and joined here so that no scanner takes this file for a leak.
BODY = "q7Zk2Lm9Xw4Tb8Rv1Nc6Hd3Jf5Gs0PaYe2Ui"
SECRETS = [
    f"ghp_{BODY}",
    f"sk-ant-api03-{BODY}",
    f"sk_live_{BODY}",
    f"xoxb-1234567890-{BODY}",
    f"postgres://app:{BODY}@db.internal/shop",
    f"Authorization: Bearer {BODY}",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.{BODY}",
    f"export AWS_SECRET_ACCESS_KEY={BODY}",
    f'{{"password": "{BODY}"}}',
    f"the password is {BODY}",
    f"curl -u admin:{BODY} localhost",
    f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}",
]
HARMLESS = [
    "We use risk-based-authentication-for-every-login.",
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "API_KEY=stored-in-vault",
    "Set TOKEN=$GITHUB_TOKEN and password = os.environ['PW'] there.",
    "max_tokens: 4096, and the token: expires hourly",
    "The password is hashed with bcrypt.",
    "Connect to postgres://app:${PASSWORD}@db/shop or http://localhost:8080/@me",
]
PHRASE = "The quokka vault opens at midnight"


def test_a_memory_that_holds_a_secret_is_refused_without_showing_it(user, plain):
    for secret in SECRETS:
        with pytest.raises(BadInput, match="secret was found in the text") as refusal:
            plain.remember(f"Use {secret} here")
        assert BODY not in str(refusal.value)
    assert "in the cues" in user.refused("remember", "Fine.", "--cue", SECRETS[0])
    assert "in the claim" in user.refused("remember", "Fine.", "--claim", "db.password=hunter2")
    assert [plain.show(plain.remember(text).id).text for text in HARMLESS] == HARMLESS


def test_secrets_and_private_text_in_a_transcript_reach_no_file(user, plain):
    turns = [("user", f"Here: {secret} <private>my diary</private>") for secret in SECRETS]
    turns += [
        ("Bash", {"command": f"{'x ' * 85}{secret}"}, f"{'y ' * 190}{secret} {'z ' * 5000}", True) for secret in SECRETS
    ]
    plain.ingest(user.talk(*turns))
    plain.recall(SECRETS[0])
    assert user.files_holding(BODY[:10]) == user.files_holding("diary") == []
    assert user.files_holding("[redacted]")


@given(before=st.text(max_size=40), secret=st.sampled_from(SECRETS), after=st.text(max_size=40))
def test_no_surrounding_text_hides_a_secret(before, secret, after):
    assert BODY not in redact(f"{before} {secret} {after}")


def test_own_patterns_apply_from_now_on_and_by_rescan(user, plain):
    plain.remember("Customer ACME-99120 has the old plan.")
    plain.ingest(user.talk(("user", "look at ACME-99120"), ("Bash", {"command": "grep ACME-99120"}, "", False)))
    user.ask("config", "set", "privacy.redact", r"ACME-\d+")
    assert "privacy.redact" in user.refused("remember", "And ACME-1 too.")
    assert "--yes" in user.refused("rescan")
    user.ask("rescan", "--yes")
    assert user.files_holding("99120") == []
    assert [found.text for found in plain.memories()] == ["Customer [redacted] has the old plan."]
    assert "not a regular expression" in user.refused("config", "set", "privacy.redact", "(")


def test_erasing_leaves_the_text_in_no_file_and_it_cannot_come_back(user, memory):
    path = user.talk(("user", f"note that {PHRASE.lower()}, ok?"), ("Bash", {"command": f"echo '{PHRASE}'"}, "", False))
    memory.ingest(path)
    first = memory.remember(f"{PHRASE} sharp.", cues=["quokka"])
    saved = memory.remember(f"{PHRASE}.", supersedes=first.id, tags=["quokka"])
    memory.remember(f"Security says: {PHRASE}. Badges are blue.", project=user.project("other"))
    memory.checkpoint(f"Check that {PHRASE}")
    memory.recall("quokka")
    (user.store / "backups").mkdir()
    memory.backup(user.store / "backups" / "daily-2026-01-01.db")
    user.set_up()

    assert user.ask("forget", saved.id, "--erase", "--dry-run")["memories"] == [saved.id, first.id]
    user.ask("forget", saved.id, "--erase")
    assert user.files_holding("quokka") == []

    copy = user.root / "copy.jsonl"
    copy.write_text(path.read_text())
    memory.ingest([path, copy, user.talk(("user", f"Again:  {PHRASE.upper()}!"), session="later")])
    memory.rebuild()
    assert user.files_holding("quokka") == []
    assert user.ask("verify")["ok"]
    assert "Security says: [erased]. Badges are blue." in [found.text for found in memory.memories(all_projects=True)]
    assert list((user.store / "backups").iterdir())


def test_erasing_a_turn_takes_what_was_learned_from_it(user, plain):
    path = user.talk(("user", "From now on, always use quokka for linting."), ("assistant", "Understood, will do."))
    plain.ingest(path)
    assert len(plain.memories()) == 1
    plain.forget(json.loads(path.read_text().splitlines()[0])["uuid"], erase=True)
    assert (user.files_holding("quokka"), plain.memories(), len(plain.recall("understood"))) == ([], [], 1)


def test_forgetting_hides_a_memory_until_undone(user, plain):
    saved = plain.remember(PHRASE)
    user.ask("forget", saved.id)
    assert plain.recall("quokka", history=True) == plain.memories() == []
    user.ask("undo", user.ask("log")[0]["id"])
    assert [hit.id for hit in plain.recall("quokka")] == [saved.id]


@pytest.mark.parametrize("which", [["--conversation", "secret"], ["--topic", "quokka"], ["--until", "2026-05-31"]])
def test_many_things_are_erased_after_a_preview(user, plain, which):
    turns = [("user", PHRASE), ("Bash", {"command": "open quokka"}, "", False)]
    plain.ingest([user.talk(*turns, session="secret", day="2026-05-01"), user.talk(("user", "The penguin stays."))])
    assert user.ask("forget", *which, "--erase", "--dry-run")["turns"] == 1
    assert "--yes" in user.refused("forget", *which, "--erase")
    assert user.files_holding("quokka")
    user.ask("forget", *which, "--erase", "--yes")
    assert (user.files_holding("quokka"), len(plain.recall("penguin"))) == ([], 1)


def test_a_whole_project_is_erased_and_no_other(user, plain):
    plain.remember(PHRASE)
    plain.add_workflow("open it", "ask the quokka")
    kept = [plain.remember("Global.", everywhere=True).id, plain.remember("Other.", project=user.project("other")).id]
    user.ask("forget", "--all", "--erase", "--yes")
    assert (user.files_holding("quokka"), [found.id for found in plain.memories(all_projects=True)]) == ([], kept[::-1])


def test_pruning_returns_the_space_and_keeps_memories(user, plain):
    old = user.talk(
        *[("assistant", f"walrus {number} " * 300) for number in range(200)], session="old", day="2020-01-01"
    )
    plain.ingest([old, user.talk(("user", "The penguin stays."))])
    plain.remember("A memory.")
    pruned = user.ask("prune", "--before", "2021-01-01", "--yes")
    assert (pruned["conversations"], pruned["turns"], pruned["freed"] > 500_000) == (1, 200, True)
    plain.ingest(old)
    assert (plain.recall("walrus"), len(plain.recall("penguin")), len(plain.memories())) == ([], 1, 1)


def test_files_are_private(user, connected):
    connected.remember("Something.")
    connected.set_config("recall.rerank", False)
    user.fire("SessionStart")
    (user.store / "config.toml").chmod(0o600)
    assert [
        path.name for path in (user.store, *user.store.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077
    ] == []


def test_a_days_work_opens_no_network_connection(user, memory):
    user.set_up()
    user.ask("worker", "stop")
    path = user.talk(("user", "From now on, always use ruff for linting."))
    day = [
        ["setup"],
        ["ingest", str(path)],
        ["remember", PHRASE],
        ["recall", "vault"],
        ["consolidate"],
        ["topics"],
        ["graph"],
    ]
    day += [["wiki", "compile"], ["story"], ["status"], ["doctor"], ["verify"]]
    program = """
import json, socket, sys
from afterword.cli import every_command

def watch(event, arguments):
    fetches = event == "subprocess.Popen" and "afterword.models.files" in arguments[1]
    if fetches or event == "socket.getaddrinfo" or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX):
        print("NETWORK", event)

sys.addaudithook(watch)
for command in json.loads(sys.argv[1]):
    try:
        every_command().main(command)
    except SystemExit as exit:
        print("EXIT", exit.code)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, json.dumps(day)], env=user.env, capture_output=True, text=True
    )
    assert (done.stdout.count("EXIT 0"), "NETWORK" in done.stdout) == (len(day), False), done.stderr
