"""Consolidation does each thing once, says so, and can be undone."""

import pytest

from afterword import Afterword, BadInput
from afterword.memory.consolidate.results import last_run
from afterword.memory.consolidate.run import consolidate_when_idle


def actions(memory, **options):
    """Consolidate, having checked that a dry run foretells it and that a second run has nothing left to do."""
    log = memory.log(limit=None)
    planned = memory.consolidate(dry_run=True, **options)
    assert memory.log(limit=None) == log
    done = memory.consolidate(**options)
    assert [step.action for step in planned.changes] == [step.action for step in done.changes]
    log = memory.log(limit=None)
    assert memory.consolidate(**options).changes == []
    assert memory.log(limit=None) == log
    assert all(entry.reason for entry in log if entry.run)
    return [step.action for step in done.changes]


def with_hidden_repeat(memory, first, second, **options):
    """Two memories that never met, as after an import or a sync."""
    one = memory.remember(first, **options)
    memory.forget(one.id)
    hiding = memory.log()[0].id
    other = memory.remember(second, tags=["second"], **options)
    memory.undo(hiding)
    return one.id, other.id


def test_repeats_are_folded_and_an_undone_fold_stays_undone(memory):
    ids = with_hidden_repeat(memory, "Secrets are stored in Vault.", "Secrets live in Vault.")
    assert actions(memory) == ["fold"]
    [kept] = memory.memories()
    assert kept.tags == ("second",)
    assert {kept.id, memory.show(kept.id).versions[0].id} == set(ids)
    memory.undo(memory.log()[0].run)
    memory.remember("Secrets live in Vault.")
    assert actions(memory) == []
    assert {found.id for found in memory.memories()} == set(ids)


def test_erasing_reaches_a_folded_repeat(memory, user):
    with_hidden_repeat(memory, "Secrets are stored in Zanzivault.", "Secrets live in Zanzivault.")
    memory.consolidate()
    memory.forget(memory.memories()[0].id, erase=True)
    assert user.files_holding("zanzivault") == []


def test_related_memories_are_linked_and_a_deep_pass_looks_further(memory):
    first = memory.remember("Invoices are exported as CSV.")
    memory.remember("The CSV export of invoices needs a byte order mark.")
    memory.remember("Login cookies are signed.")
    memory.remember("Authentication sessions need HTTPS in the browser.")
    for number in range(3):
        memory.remember(f"note {number} from writer 1")
    assert actions(memory) == ["link"]
    assert [link.relation for link in memory.show(first.id).links] == ["related"]
    assert actions(memory, deep=True) == ["connect"]


def test_what_recurs_on_several_occasions_becomes_a_belief(memory, clock):
    ids = []
    for ending in ("after the cache was cleared", "on a cold cache", "with an empty cache"):
        assert "promote" not in actions(memory)
        ids.append(memory.remember(f"The checkout test timed out {ending}.", kind="observation").id)
        clock.advance(days=1)
    assert "promote" in actions(memory)
    [belief] = memory.memories(kind="belief")
    assert set(belief.derived_from) == set(ids) and belief.source.by_model
    memory.forget(belief.id)
    memory.remember("The checkout test timed out without a warm cache.", kind="observation")
    assert "promote" not in actions(memory)


def test_importance_follows_use_once_and_doubtful_memories_retire(memory, clock):
    used = memory.remember("Invoices are exported as CSV.", confidence=0.9)
    doubtful = memory.remember("Perhaps the printer is haunted.", confidence=0.2)
    for _ in range(6):
        memory.recall("invoices", limit=1, rerank=False)
    clock.advance(days=10)
    assert actions(memory) == ["raise", "retire"]
    assert memory.show(used.id).salience == 0.6
    assert memory.show(doubtful.id).data == {"retired": True}
    assert memory.recall("haunted printer", rerank=False, record=False)[0].id == doubtful.id
    assert memory.confirm(doubtful.id).data == {}
    assert actions(memory) == []


def test_tool_activity_is_summarised_and_kept_up_to_date(memory, user):
    calls = [("Bash", {"command": "make zanzitest"}, "ok", False)] * 2
    edit = ("Edit", {"file_path": str(user.folder / "a.py")}, "ok", False)
    memory.ingest(user.talk(("user", "Make the tests pass please"), *calls, edit))
    assert actions(memory) == ["summarise"]
    memory.ingest(user.talk(*calls))
    assert actions(memory) == ["summarise"]
    [episode] = memory.memories(kind="episode")
    assert "5 tool calls (Bash 4, Edit 1). Changed: a.py. Ran: make zanzitest." in episode.text
    memory.forget(episode.id)
    memory.ingest(user.talk(*calls))
    assert actions(memory) == []


def test_a_claim_from_independent_sources_is_proposed_and_promoted_on_request(memory, user):
    def claim(text, source, value="postgres"):
        return memory.remember(text, claim=("DB.engine", value), source=source, confidence=0.9)

    first = claim("The database is Postgres.", "compose.yaml")
    claim("The database is Postgres.", " Compose.YAML")
    claim("A model thinks so too.", "model:guess")
    with pytest.raises(BadInput, match="only one source"):
        memory.promote(first.id)
    claim("The database is Postgres.", "runbook")
    rival = claim("The database is MySQL.", "rumour", "mysql")
    with pytest.raises(BadInput, match="other memories say mysql"):
        memory.promote(first.id)
    memory.forget(rival.id)
    [proposal] = user.ask("consolidate", "--dry-run")["proposals"]
    assert (proposal["sources"], proposal["confidence"], proposal["eligible"]) == (
        ["compose.yaml", "runbook"],
        0.63,
        True,
    )
    assert memory.memories(kind="belief") == []
    belief = memory.show(user.ask("promote", proposal["id"])["id"])
    assert (belief.kind, belief.derived_from, belief.source.verified) == ("belief", (first.id,), False)
    assert memory.consolidate().proposals == []


@pytest.mark.parametrize("enabled", [True, False])
def test_the_idle_pass_covers_every_project_unless_it_is_off(user, enabled):
    user.configure(f'models.embedder = "none"\nupkeep.consolidate = {str(enabled).lower()}')
    with Afterword(user.store) as memory:
        with_hidden_repeat(memory, "Secrets live in Vault.", "Secrets live in Vault.", project=user.project("other"))
        consolidate_when_idle(memory._home)
        assert len(memory.memories(all_projects=True)) == (1 if enabled else 2)
        last = last_run(memory._home)
        assert (last and last.counts) == ({"fold": 1} if enabled else None)
