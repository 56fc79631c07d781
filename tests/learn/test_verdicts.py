"""What an LLM is shown of a conversation, and what its verdicts on lessons do."""

import re

import pytest
from mock_llm import mock_llm

from afterword import Afterword
from afterword.store import digests

DRAFTS = "Open pull requests as drafts."


@pytest.fixture
def llm(user):
    user.configure('models.embedder = "none"\nlearning.enabled = false')
    with mock_llm(user, {"lessons": []}) as server:
        yield server


@pytest.fixture
def memory(user, llm, clock):
    with Afterword(user.store, clock=clock) as opened:
        yield opened


@pytest.fixture
def hear(user, llm, memory):
    """Has the model read one turn, and give a verdict on the known memory whose text starts with `about`."""

    def hear(said, *, day, text="", verdict="new", about=None, role="user", kind="preference", **more):
        def reply(prompt):
            number = (
                int(re.search(rf"^(\d+)\. \(.{{10}}\) {re.escape(about)}", prompt, re.MULTILINE)[1]) if about else 0
            )
            lesson = {"line": 1, "quote": said, "kind": kind, "verdict": verdict, "memory": number, "text": text}
            return {"lessons": [lesson | more]}

        llm.replies = [reply]
        turns = [("user", "have a look at the open branch for me"), (role, said)]
        memory.ingest(user.talk(*turns, session=f"day{day}", day=f"2026-06-{day:02}"))
        return memory.distil(f"day{day}")

    return hear


def texts(memory, **where):
    return [found.text for found in memory.memories(**where)]


def test_the_same_lesson_adds_a_repeat_with_its_source(memory, hear):
    hear("hm, that PR could be a draft", day=1, text=DRAFTS)
    hear("a draft again, please", day=2, verdict="same", about=DRAFTS)
    hear("I have made it a draft", day=3, verdict="same", about=DRAFTS, role="assistant")
    [found] = memory.memories()
    assert [(source.conversation, source.quote) for source in found.repeats] == [("day2", "a draft again, please")]
    edited = memory.show(memory.edit(found.id, "Always open pull requests as drafts.").id)
    assert [source.conversation for source in edited.repeats] == ["day1", "day2"]


def test_erasing_a_turn_takes_its_quote_from_the_lesson_that_it_repeated(user, memory, hear):
    hear("hm, that PR could be a draft", day=1, text=DRAFTS)
    hear("a draft again, you old walrus", day=2, verdict="same", about=DRAFTS)
    memory.forget(next(hit.id for hit in memory.recall("walrus") if hit.type == "turn"), erase=True)
    assert user.files_holding("walrus") == []


def test_a_later_conversation_replaces_a_lesson_and_an_earlier_one_does_not(memory, hear):
    hear("hm, that PR could be a draft", day=5, text=DRAFTS)
    hear("PRs go out ready, not as a draft", day=2, text="Mark pull requests ready.", verdict="replaces", about=DRAFTS)
    assert texts(memory) == [DRAFTS]
    done = hear("no more draft PRs", day=8, text="Open PRs ready for review.", verdict="replaces", about=DRAFTS)
    assert texts(memory) == ["Open PRs ready for review."]
    memory.undo(done.run)
    assert texts(memory) == [DRAFTS]


@pytest.mark.parametrize("text", ["", "Pull requests may be opened either way."])
def test_the_person_lifts_their_own_rule_and_an_agent_cannot(memory, hear, text):
    memory.remember(DRAFTS, kind="preference")
    hear("the draft rule is obsolete", day=16, text=text, verdict="lifts", about=DRAFTS, role="assistant", kind="fact")
    assert texts(memory) == [DRAFTS]
    hear("the draft thing is off", day=17, text=text, verdict="lifts", about=DRAFTS)
    assert texts(memory) == ([text] if text else [])


def test_a_lifted_rule_can_be_laid_down_again_and_a_dropped_one_stays_away(memory, hear):
    hear("hm, that PR could be a draft", day=1, text=DRAFTS)
    hear("the draft thing is off", day=2, verdict="lifts", about=DRAFTS)
    [found] = hear("back to drafts after all", day=20, text=DRAFTS).memories
    memory.forget(found.id)
    assert hear("hm, a draft would be nice", day=21, text=DRAFTS).memories == []


@pytest.mark.parametrize("guard", [{"pin": True}, {"everywhere": True}])
def test_a_pinned_or_global_rule_is_only_disputed(memory, hear, guard):
    old = memory.remember(DRAFTS, kind="preference", **guard)
    [new] = hear("no more draft PRs", day=16, text="Mark PRs ready here.", verdict="replaces", about=DRAFTS).memories
    assert [set(conflict.ids) for conflict in memory.conflicts()] == [{old.id, new.id}]


def test_a_rule_that_is_said_to_hold_everywhere_becomes_global(user, memory, hear):
    hear("hm, that PR could be a draft", day=1, text=DRAFTS)
    hear("drafts, whichever repo it is", day=2, verdict="same", about=DRAFTS, everywhere=True)
    assert texts(memory) == texts(memory, project=user.project("blog")) == [DRAFTS]


def test_what_the_agent_saved_and_the_lesson_of_the_same_words_become_one(memory, hear):
    saved = memory.remember("User wants pull requests opened as drafts.", source="agent")
    hear("pull requests opened as drafts, hm", day=15, text="Pull requests get opened as drafts, the user wants.")
    assert [found.id for found in memory.memories()] == [saved.id]


def test_the_request_holds_what_matters_and_nothing_private(user, llm, memory):
    (user.folder / "CLAUDE.md").write_text("Build the site with make, never by hand.\nColours follow a brand guide.\n")
    user.ask("config", "set", "privacy.allow_sensitive", "true")
    user.ask("remember", "The site build needs the quokka account.", "--sensitive")
    memory.remember("The site build is slow on Mondays.")
    turns = [
        ("user", 'build the site <pasted_content id="a">always use tabs</pasted_content id="a">'),
        ("assistant", "Let me look around first."),
        ("Bash", {"command": "make site"}, "Error: locale is missing", True),
        ("Bash", {"command": "LC_ALL=C make site"}, "ok", False),
        ("assistant", "The site is built."),
    ]
    lessons = [
        {"line": 2, "quote": "locale is missing", "kind": "pitfall", "text": "`make site` needs LC_ALL=C."},
        {"line": 0, "quote": "always use tabs", "kind": "preference", "text": "Use tabs."},
    ]
    llm.replies = [{"lessons": lessons, "title": "Build the site", "outcome": "It builds.", "open": ["Deploy it"]}]
    memory.ingest(user.talk(*turns))
    assert "`make site` needs LC_ALL=C." in [found.text for found in memory.distil("one").memories]
    assert "Use tabs." not in texts(memory)
    [prompt] = llm.prompts
    assert [
        part for part in ("never by hand", "slow on Mondays", "LC_ALL=C make", "is built") if part not in prompt
    ] == []
    assert [part for part in ("quokka", "brand guide", "look around") if part in prompt] == []
    assert digests.retelling(memory._home.db, 1)[1:] == ("Build the site", "It builds.", ["Deploy it"])


def test_a_reply_is_not_kept_if_its_turn_was_erased_meanwhile(user, llm, memory):
    memory.ingest(user.talk(("user", "would the walrus account do for staging?"), ("assistant", "Yes.")))
    [hit] = memory.recall("walrus", limit=1)

    def reply(prompt):
        user.ask("forget", hit.id, "--erase", "--yes")
        return {"lessons": [], "title": "The walrus", "outcome": "Staging has a walrus."}

    llm.replies = [reply]
    memory.distil("one")
    assert user.files_holding("walrus") == []
