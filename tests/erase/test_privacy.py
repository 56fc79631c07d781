"""Secrets, erasure and the network."""

import json
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword import Afterword, BadInput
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
    *(
        shape.replace("{}", BODY)
        for shape in (
            "mysqldump -u root -p{} shop", "sshpass -p '{}' ssh prod", "podman login -u me -p {} host", "redis-cli -a {} ping",
            "deploy --auth-token {}", "git clone https://{}@host/shop.git", "ALTER USER app IDENTIFIED BY '{}'",
            "Authorization: Token {}", "X-Api-Key: {}", "Cookie: theme=dark; sessionid={}", "root:{}@tcp(db:3306)/shop",
            "postgres://me@shop.test:%40{}@db/shop", "https://host/map?key={}&zoom=2", "**Password:** `{}`",
            "| API key | `{}` |", "the token for staging is {}", "SESSION_KEY={}", "SECRET_FOR_PROD: {}",
            "- name: DB_PASSWORD\n  value: {}", "api_key: >-\n  {}", 'token: str = "{}"', 'os.environ["API_KEY"] = "{}"',
            "<password>{}</password>", "machine host login me password {}", "dckr_pat_{}", "tskey-auth-{}",
            "here's my key: {}", "API key (prod): **{}**", "echo {} | docker login --password-stdin", 'auth=("me", "{}")',
            "npm config set //host/:_authToken {}", '"auth": "{}"',
        )
    ),
]  # fmt: skip
HARMLESS = [
    "We use risk-based-authentication-for-every-login.",
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "API_KEY=stored-in-vault",
    "Set TOKEN=$GITHUB_TOKEN and password = os.environ['PW'] there.",
    "max_tokens: 4096, and the token: expires hourly",
    "The password is hashed with bcrypt.",
    "Connect to postgres://app:${PASSWORD}@db/shop or http://localhost:8080/@me",
    "Signing key: ed25519, and the password is argon2id hashed. Access token: 15min.",
    "Use const token = res?.data?.token and postgres://USER:PASSWORD@HOST/db there.",
    "Run docker run -p 8080:80, mkdir -p build, and docker login --password-stdin.",
    "**Token:** refreshed hourly. The key is src/settings/keys.py and key: user-profile-v2.",
    "The commit for the token refresh is in `useAccessTokenRefresher2`.",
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
    assert list((user.store / "backups").iterdir())


def test_erasing_a_turn_takes_what_was_learned_from_it(user, plain):
    path = user.talk(("user", "From now on, always use quokka for linting."), ("assistant", "Understood, will do."))
    plain.ingest(path)
    assert len(plain.memories()) == 1
    plain.forget(json.loads(path.read_text().splitlines()[0])["uuid"], erase=True)
    assert (user.files_holding("quokka"), plain.memories(), len(plain.recall("understood"))) == ([], [], 1)


def test_a_person_may_overrule_a_refusal_for_that_value_only(user, plain, monkeypatch):
    text = f"The fixture signs with password={BODY} in tests."
    saved = plain.remember(text, not_secret=True)
    edited = plain.edit(saved.id, f"{text} It is public.")
    assert plain.rescan().memories == []
    with pytest.raises(BadInput, match="secret was found"):
        plain.edit(edited.id, f"{text} And password={BODY[::-1]}")
    monkeypatch.setenv("CLAUDECODE", "1")
    with Afterword(user.store) as agent, pytest.raises(BadInput, match="Only a person"):
        agent.remember(f"Use password={BODY}", not_secret=True)


def test_redacting_keeps_ids_status_history_and_links(user, plain):
    done = plain.remember("Send the ACME-77 report to BIG-1.", kind="commitment", cues=["ACME-77 audit"]).id
    plain.fulfil(done)
    old = plain.remember("Shard ACME-5 by region.").id
    new = plain.edit(old, "Do not shard.").id
    for patterns in ([r"ACME-\d+", r"\b[0-9a-f]{20,}\b", r"\d{4}-\d\d-\d\d"], [r"BIG-\d", "[a-z]+cted"]):
        plain.set_config("privacy.redact", patterns)
        plain.rescan()
    plain.rebuild()
    assert {(one.id, one.text, one.status) for one in plain.memories(history=True)} == {
        (done, "Send the [redacted] report to [redacted].", "fulfilled"),
        (old, "Shard [redacted] by region.", "superseded"),
        (new, "Do not shard.", "active"),
    }
    assert [version.id for version in plain.show(new).versions] == [old]
    assert (user.files_holding("ACME-77"), user.files_holding("BIG-1"), plain.verify().ok) == ([], [], True)
    plain.undo(plain.log(memory=new)[-1].id)
    assert [one.id for one in plain.memories()] == [old]


def test_every_field_of_a_call_is_redacted(user, plain):
    plain.ingest(user.talk(("user", "Look."), ("Read", {"file_path": f"/cache/ghp_{BODY}.json"}, "", False)))
    assert user.files_holding(BODY) == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <PRIVATE reason='hr'>x</private > b", "a  b"),
        ("Wrap it in `<private>` and `</private>` tags.", None),
        ('The "<private>" option, and `javadoc <private> off`, stay.', None),
        ("Run `login <private>x</private>` now.", "Run `login ` now."),
        ("a <private>x `</private>` y</private> b", "a  b"),
    ],
)
def test_private_tags_are_parsed(plain, text, kept):
    assert plain.show(plain.remember(text).id).text == (kept or text)


def test_an_unclosed_private_tag_is_refused_in_a_save_and_hides_the_rest_of_a_turn(user, plain):
    assert "</private>" in user.refused("remember", "The <private> tag hides things.")
    plain.ingest(user.talk(("user", "The penguin <private>quokka")))
    assert (user.files_holding("quokka"), len(plain.recall("penguin"))) == ([], 1)


def test_capture_stays_off_through_links_and_letter_case_and_in_a_folder_entered_later(user, plain):
    real, linked = user.project("disk/clients/acme"), user.project("disk/elsewhere")
    (user.home / "clients").symlink_to(real.parent)
    (real.parent / "beta").symlink_to(linked)
    plain.set_config("capture.exclude", ["~/clients/*", str(user.root / "SHOUTED")])
    user.talk(("user", "The penguin stays."), session="moved")
    for session, folder in (("a", real), ("b", linked), ("c", user.root / "shouted"), ("moved", real)):
        plain.ingest(user.talk(("user", "The quokka merger."), session=session, cwd=folder))
    plain.ingest(user.talk(("assistant", "Back home, the quokka merger is clear."), session="moved"))
    assert (user.files_holding("quokka"), len(plain.recall("penguin"))) == ([], 1)


def test_a_fork_does_not_bring_what_was_said_while_capture_was_off(user, connected):
    path = user.talk(("user", "The quokka merger."), ("Bash", {"command": "open quokka"}, "", False), session="hush")
    connected.switch("capture", on=False)
    user.fire("UserPromptSubmit", session_id="hush", prompt="hello")
    user.ask("worker", "stop")
    path.with_stem("fork").write_text(path.read_text().replace('"hush"', '"fork"'))
    connected.switch("capture", on=True)
    connected.ingest(user.talk(("user", "The penguin stays."), session="fork"))
    assert (user.files_holding("quokka"), len(connected.recall("penguin"))) == ([], 1)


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
