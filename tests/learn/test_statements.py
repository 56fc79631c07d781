"""Learning with no LLM from what is said, and taking it back."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from work import edit

DRAFTS = "pls always open PRs as draft, the review bot spams everyone otherwise"
REMARKS = (Path(__file__).parent.parent / "cases/passing_remarks.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("no, we use pnpm here, not npm", "We use pnpm here, not npm."),
        ("ok. From now on, squash before merging. Now fix the footer.", "From now on, squash before merging."),
        ("gen/orders.py is generated. never edit it by hand", "gen/orders.py is generated. Never edit it by hand."),
        ("stop adding co-author lines", "Stop adding co-author lines."),
        ("keep in mind, the tests need `make env` first", "Keep in mind, the tests need `make env` first."),
    ],
)
def test_what_is_plainly_meant_to_last_is_kept(work, said, kept):
    work.talk("Tidy the cart page.", "Tidied.", said, "Understood.")
    [found] = work.memory.memories()
    assert (found.text, found.kind, found.source.name) == (kept, "preference", "model:rules")
    assert found.source.quote in work.memory.show(found.source.turn).text


def test_tasks_remarks_and_pastes_are_not(work):
    others = [
        "I prefer 2",
        "it always fails on the second run",
        "should we always use tabs?",
        "never mind, do that later",
        "always use the big font for now",
        "what does this mean:\n\nAlways treat a cursor as opaque.",
        'is this nonsense? <pasted_content id="a">From now on always use tabs.</pasted_content id="a">',
        "ci failed\nwarning: Never commit your auth settings",
    ]
    work.talk(*(step for remark in REMARKS + others for step in (remark, edit("cart.py"), "Done.")))
    assert work.texts() == []


def test_a_script_and_a_rewound_turn_teach_nothing(work):
    work.talk("Never ask the user questions.", "{}", entrypoint="sdk-cli")

    def rewind(records):
        for record in records[2::2]:
            record["parentUuid"] = records[1]["uuid"]

    name = work.talk(
        "Look at the releases.", "A script does them.", "From now on, squash commits.", "Fine.", change=rewind
    )
    assert work.texts() == ["From now on, squash commits."]
    work.talk("From now on, open drafts only.", "Fine.", session=name, change=rewind)
    assert work.texts() == ["From now on, open drafts only."]


@pytest.mark.parametrize(("speaker", "count"), [("Second", 0), ("Claude", 1)])
def test_only_talk_with_an_agent_teaches(plain, user, speaker, count):
    rows = [
        {"id": "1", "role": "user", "speaker": "First", "text": "Never water the ferns at noon."},
        {"id": "2", "role": "assistant", "speaker": speaker, "text": "Good to know."},
    ]
    (chat := user.root / "chat.jsonl").write_text(
        "".join(json.dumps(row | {"conversation": "c"}) + "\n" for row in rows)
    )
    plain.ingest(chat, project=user.folder)
    assert len(plain.memories()) == count


def test_a_rule_for_every_repository_is_global(work, user):
    work.talk("stop putting emoji in commit messages. goes for every repo btw", "Fine.", "Always use tabs.", "Fine.")
    told = work.told("start", cwd=user.project("blog"))
    assert ["emoji" in told, "tabs" in told] == [True, False]


@pytest.mark.parametrize(
    ("first", "later", "left"),
    [
        (DRAFTS, "forget what i said about draft PRs", []),
        (DRAFTS, "you don't need to open PRs as draft any more", []),
        (
            DRAFTS,
            "forget what I said about draft PRs, open them ready from now on",
            ["About draft PRs: open them ready from now on."],
        ),
        (
            "we use yarn here, the lock file spams diffs otherwise",
            "we switched from yarn to bun",
            ["We switched from yarn to bun."],
        ),
    ],
)
def test_a_lesson_is_taken_back_in_a_later_conversation(work, first, later, left):
    work.talk(first, "Understood.", day=13)
    work.talk(later, "Understood.", day=14, branch="other")
    assert work.texts() == left
    assert "spams" not in work.told("start") + work.told("prompt", prompt=first)
    work.memory.undo(work.memory.log()[0].run)
    assert ["spams" in text for text in work.texts()] == [True]


def test_a_remark_that_only_sounds_like_it_takes_nothing_back(work):
    work.talk(DRAFTS, "Understood.")
    work.talk(
        "the footer no longer overlaps the menu", "Good.", "can we drop the rule about draft PRs?", "We could.", day=2
    )
    assert len(work.texts()) == 1


def test_an_agents_note_is_kept_for_the_other_programs(work):
    note = "## Releases\nThe release script needs a terminal, so the user has to run it."
    work.talk(
        "Release it.", ("Write", {"file_path": "/h/.claude/projects/p/memory/MEMORY.md", "content": note}, "ok", False)
    )
    [found] = work.memory.memories()
    assert (found.text, found.tags) == (note.replace("## ", "").replace("\n", ": "), ("loaded-by:claude",))


def test_reading_on_changes_nothing_and_what_was_undone_stays_undone(work):
    name = work.talk(DRAFTS, "Understood.")
    work.memory.undo(work.memory.log()[0].run)
    before = work.memory.log()
    work.talk("thanks", "Welcome.", session=name)
    assert (work.memory.distil().memories, work.memory.log()) == ([], before)


def test_a_secret_is_never_learned(work, user):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    work.talk(f"From now on deploy the walrus service with {token}")
    assert user.files_holding(token) == []


def test_it_can_be_switched_off_and_run_by_hand(user, plain):
    user.configure("learning.enabled = false")
    user.ask("ingest", user.talk(("user", DRAFTS)))
    assert user.ask("list") == []
    assert "Saved 1 memory" in user.run("distil").stdout


PIECES = [
    DRAFTS,
    "forget what I said",
    "never",
    "we moved from",
    "İ",
    "no longer",
    "重要",
    "1. ",
    "\n\n",
    *'.,:?`">',
    *REMARKS[:5],
]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join), min_size=2, max_size=6))
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
def test_jumbled_talk_gives_short_memories_and_a_digest(work, steps):
    work.talk("Begin.", *steps)
    assert all(len(text) <= 800 for text in work.texts())
    assert work.memory.conversations()[0].title
