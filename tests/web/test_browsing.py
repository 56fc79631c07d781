"""The library's ways to look through the archive."""

from datetime import date

import pytest

from afterword import BadInput


def test_conversations_are_listed_by_project_and_latest_first(memory, user):
    blog = user.project("blog")
    assert memory.overview().is_empty
    memory.ingest(user.talk(("user", "Plan the sale"), ("assistant", "Planned."), session="early", day="2026-05-01"))
    memory.ingest(user.talk(("user", "Count the stock"), session="late", day="2026-05-03"))
    memory.ingest(user.talk(("user", "Draft a post"), session="elsewhere", cwd=blog, day="2026-05-03"))

    assert [(one.title, one.turns) for one in memory.conversations()] == [("Count the stock", 1), ("Plan the sale", 2)]
    assert [one.id for one in memory.conversations(limit=1, offset=1)] == ["early"]
    assert len(memory.conversations(all_projects=True)) == 3
    assert (memory.overview().is_empty, memory.overview().name, memory.overview().hosts) == (False, "shop", ["claude"])

    memory.remember("Stock is counted on Mondays.")
    days = [(one.day, one.memories, one.conversations) for one in memory.daily_counts()]
    assert days == [(date(2026, 5, 1), 0, 1), (date(2026, 5, 3), 0, 1), (date(2026, 6, 15), 1, 0)]

    memory.forget_all(conversation="late", erase=True)
    assert [one.id for one in memory.conversations()] == ["early"]


def test_a_transcript_is_paged_and_keeps_each_call_with_its_turn(memory, user):
    said = [[("assistant", f"Part {n} begins"), ("Bash", {"command": f"make part{n}"}, "ok", False)] for n in range(5)]
    memory.ingest(user.talk(*(entry for pair in said for entry in pair)))

    pages = [memory.transcript("one", limit=2, offset=offset).steps for offset in (0, 2, 4, 6)]
    assert [len(steps) for steps in pages] == [2, 2, 1, 0]
    read = [(step.turn.text, [call.summary for call in step.calls]) for steps in pages for step in steps]
    assert read == [(f"Part {n} begins", [f"make part{n}"]) for n in range(5)]
    assert memory.transcript(pages[1][1].turn.id, limit=2).steps == pages[1]
    with pytest.raises(BadInput, match="no conversation or turn"):
        memory.transcript("other")


def test_only_an_unfinished_last_word_is_completed(memory):
    memory.remember("The portal listens on one port, behind the gateway.")
    assert memory.complete("behind the port") == "behind the port"
    assert memory.complete("behind the Porta") == "behind the portal"
    for left_alone in ("", "porta ", "po", "zebra", "porta*"):
        assert memory.complete(left_alone) == left_alone
