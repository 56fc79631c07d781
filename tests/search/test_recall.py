"""Searching memories and conversations."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from afterword import Afterword, BadInput

NOTES = [
    "修复了用户身份验证的问题",
    "重跑gen-schema后恢复",
    "デプロイは火曜日に行う",
    "결제는 서버에서 처리한다",
    "getUserName returns the display name",
    "The entry point is src/app.py",
    "ERR_PNPM_OUTDATED_LOCKFILE means the lock file is behind",
    "The engine is written in C++ and needs std::vector",
    "Pin the client to v1.2 for the multi-agent runner",
    "Le café est à côté",
]


def test_words_are_found_in_any_script_or_casing(plain):
    for note in NOTES:
        plain.remember(note)
    queries = {
        "用户": 0,
        "用户身份": 0,
        "schema": 1,
        "火曜": 2,
        "결제": 3,
        "get_user_name": 4,
        "GET-USER-NAME": 4,
        "getusername": 4,
    }
    queries |= {"app.py": 5, "err_pnpm_outdated_lockfile": 6, "C++": 7, "v1.2": 8, "multi-agent": 8, "cafe": 9}
    assert {query: plain.recall(query)[0].text for query in queries} == {
        query: NOTES[at] for query, at in queries.items()
    }


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    noise=st.text(st.characters(codec=None))
    | st.sampled_from(['"open', "foo AND", "*", "NEAR(a b)", "x:y", "'; --", "don't"])
)
def test_whatever_is_typed_is_text(plain, noise):
    saved = plain.remember("The walrus guards the gate.")
    assert [hit.id for hit in plain.recall(f"walrus {noise}")] == [saved.id]


def test_a_paraphrase_is_found_and_nonsense_is_called_weak(user, memory):
    wanted = memory.remember("The database rejects connections when too many workers start at once.")
    memory.remember("Buttons use the rounded style.")
    [best, *_] = memory.recall("postgres refuses clients under heavy load")
    assert (best.id, best.weak) == (wanted.id, False)
    assert sum(best.signals.values()) == pytest.approx(best.score)
    assert user.run("recall", "giraffe saxophone").stdout.startswith("Nothing")
    assert "reranker +0." in user.run("recall", "database connections", "--explain").stdout


def test_an_answer_is_found_through_its_question_with_its_source(user, plain):
    path = user.talk(
        ("user", "Why is the importer so slow?"), ("assistant", "Each row opens its own transaction, by mistake.")
    )
    plain.ingest(path)
    answer = next(hit for hit in plain.recall("importer slow") if hit.source.name == "assistant")
    record = json.loads(path.read_text().splitlines()[1])
    assert (answer.source.host, answer.source.conversation, answer.source.turn) == ("claude", "one", record["uuid"])
    assert [turn.text for turn in plain.show(answer.id).before] == ["Why is the importer so slow?"]


def test_a_long_turn_appears_once_as_its_best_passage(user, plain):
    filler = "Nothing of note happens in this sentence. " * 100
    plain.ingest(user.talk(("assistant", f"{filler}The zeppelin flag must stay off. {filler}")))
    [hit] = plain.recall("zeppelin")
    assert "zeppelin flag" in hit.text
    assert len(hit.text) <= 1500 < len(plain.show(hit.id).text)


def test_copies_are_folded_and_counted(user, plain):
    for session in "abc":
        plain.ingest(user.talk(("assistant", "The zeppelin flag is off in staging."), session=session))
    assert [hit.folded for hit in plain.recall("zeppelin")] == [2]


def test_filters_apply_before_the_limit(user, plain):
    for number in range(70):
        plain.remember(f"Cache cache cache note {number}")
    wanted = plain.remember(
        "A long way down, the cache is also warmed at boot.", kind="procedure", tags=["Boot"], files=["src/warm.py"]
    )
    plain.ingest(
        user.talk(
            ("assistant", "The cache was flushed."), ("Edit", {"file_path": f"{user.folder}/ops/flush.sh"}, "", False)
        )
    )
    for option in ({"kind": "procedure"}, {"tag": "boot"}, {"file": "src"}):
        assert [hit.id for hit in plain.recall("cache", limit=1, **option)] == [wanted.id]
    for option in (
        {"host": "claude"},
        {"branch": "main"},
        {"file": "ops/flush.sh"},
        {"type": "turn"},
        {"until": "2026-06-01"},
    ):
        assert [hit.text for hit in plain.recall("cache", limit=1, **option)] == ["The cache was flushed."]
    assert plain.recall("flushed", since="2026-06-02") == plain.recall("flushed", branch="other") == []


def test_history_and_as_of_show_what_was_once_true(plain, clock):
    old = plain.remember("The database is Postgres.")
    clock.advance(days=10)
    new = plain.remember("The database is MySQL.", supersedes=old.id)
    assert [hit.id for hit in plain.recall("database")] == [new.id]
    assert [hit.id for hit in plain.recall("database", history=True)] == [new.id, old.id]
    assert [hit.id for hit in plain.recall("database", as_of="2026-06-20")] == [old.id]


@pytest.mark.parametrize(
    ("when", "day"), [("last week", "2026-06-10"), ("in March", "2026-03-20"), ("on 2 May 2026", "2026-05-02")]
)
def test_a_date_in_the_query_counts(user, plain, when, day):
    for number, date in enumerate(("2026-03-20", "2026-05-02", "2026-06-10", "2026-01-01")):
        plain.ingest(user.talk(("assistant", f"Deployed build {number + 70}."), session=date, day=date))
    assert plain.recall(f"what was deployed {when}")[0].source.conversation == day


def test_a_speaker_named_in_the_query_counts(user, plain):
    rows = [
        {"conversation": name, "id": "1", "role": "user", "speaker": name, "text": f"I like {name[::-1]} tea."}
        for name in ("Ops", "Design")
    ]
    (chat := user.root / "chat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    plain.ingest(chat)
    assert [plain.recall(f"what tea does {name} like")[0].source.speaker for name in ("Ops", "Design")] == [
        "Ops",
        "Design",
    ]


def test_other_projects_are_searched_only_on_request(user, plain):
    plain.remember("The walrus is elsewhere.", project=user.project("other"))
    assert (len(plain.recall("walrus")), len(plain.recall("walrus", all_projects=True))) == (0, 1)


def test_searching_appends_nothing_and_rebuilding_changes_nothing(user, plain):
    plain.remember("The walrus guards the gate.", cues=["door"])
    plain.ingest(user.talk(("user", "Where is the walrus?"), ("assistant", "At the gate.")))
    log, before = plain.log(), [hit.id for hit in plain.recall("walrus")]
    plain.rebuild()
    assert (plain.log(), [hit.id for hit in plain.recall("walrus")]) == (log, before)


def test_offline_words_alone_answer_and_status_says_so(user):
    offline = {"HF_HOME": str(user.root / "empty"), "HF_HUB_OFFLINE": "1"}
    user.ask("remember", "The walrus guards the gate.", env=offline)
    assert len(user.ask("recall", "walrus", env=offline)) == 1
    assert "words only: the model is not downloaded" in user.run("status", env=offline).stdout


def test_changing_the_embedder_never_mixes_vectors_and_embeds_again(user, memory):
    wanted = memory.remember("The database rejects connections when too many workers start.")
    memory.remember("Buttons use the rounded style.")
    memory.set_config("models.embedder", "multilingual")
    assert memory.status().unembedded == 2
    assert memory.recall("database")[0].signals["vectors"] == 0
    user.ask("worker", "wait")
    with Afterword(user.store) as reopened:
        assert reopened.status().unembedded == 0
        assert reopened.recall("Die Datenbank lehnt Verbindungen ab")[0].id == wanted.id


class TestRules:
    def test_a_filter_applies_before_the_limit_and_can_be_switched_off(self, user, plain):
        for number in range(70):
            plain.remember(f"Cache cache cache note {number}", tags=["draft"])
        wanted = plain.remember("A long way down, the cache is warmed at boot.")
        rule = user.ask("rule", "add", "tag != DRAFT")
        assert [hit.id for hit in plain.recall("cache")] == [wanted.id]
        user.ask("rule", "turn", rule["id"], "off")
        assert len(plain.recall("cache")) == 5
        user.ask("rule", "remove", rule["id"])
        assert user.ask("rule", "list") == []

    def test_a_boost_applies_only_in_its_folder(self, user, plain):
        best = plain.remember("Cache cache cache.")
        lifted = plain.remember("A long way down, the cache is warmed at boot.", tags=["team:web"])
        (user.folder / "web").mkdir()
        plain.add_rule("team == web", boost=0.5, path="web")
        assert plain.recall("cache")[0].id == best.id
        [first, _] = plain.recall("cache", project=user.folder / "web")
        assert (first.id, first.signals["rules"]) == (lifted.id, 0.5)

    @pytest.mark.parametrize(
        "options", [{"condition": "tag"}, {"condition": "confidence > high"}, {"boost": -1}, {"path": "[a"}]
    )
    def test_a_malformed_rule_is_refused(self, plain, options):
        with pytest.raises(BadInput):
            plain.add_rule(**{"condition": "kind == fact"} | options)
        assert plain.rules() == []


def test_text_may_start_with_a_dash(user, plain):
    user.ask("remember", "--no-verify skips the hooks")
    assert [len(user.ask("recall", query)) for query in ("--no-verify", "-hooks")] == [1, 1]
    assert "No such option" in user.refused("recall", "--limt", "3", "hooks")


def test_a_memory_outranks_the_conversation_around_its_subject(user, memory):
    talk = [("user", "Why does the library ignore the global gitignore?")]
    talk += [
        ("assistant", f"Checking how the library reads the global gitignore, attempt {word}.") for word in "abcdef"
    ]
    memory.ingest(user.talk(*talk))
    saved = memory.remember("The git library does not read the global gitignore, so shell out for status.")
    assert saved.id in [hit.id for hit in memory.recall("library global gitignore", limit=2)]


def test_a_phrase_a_diagnosis_and_a_short_conversation_count_and_a_retelling_does_not(user, plain):
    cause = "The walrus export stalls because the backup holds its lock."
    commit = ("Bash", {"command": "git commit -m 'Mend walrus export'"}, "[main 1a2b3c4] Mend walrus export", False)
    plain.ingest(user.talk(("user", "What is wrong?"), commit, ("assistant", cause), session="short"))
    chatter = [("assistant", f"Step {number} is next.") for number in range(60)]
    plain.ingest(user.talk(("user", "Export the pictures of a walrus."), *chatter, session="long"))
    hits = plain.recall("walrus export", limit=20)
    [diagnosis, retelling, passing] = (
        next(hit.signals for hit in hits if words in hit.text) for words in (cause, "Mend walrus", "pictures")
    )
    assert [name for name in ("phrases", "conclusion", "focus") if diagnosis[name] <= passing[name]] == []
    assert retelling["firsthand"] < diagnosis["firsthand"]
