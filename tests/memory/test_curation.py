"""Repeats, changed facts and distinct facts, and what an automatic save may do."""

from collections import Counter
from pathlib import Path

import pytest

from afterword.memory.save import save
from afterword.records import Memory, Source, new_id


def pairs(name):
    lines = (Path(__file__).parents[1] / "data" / name).read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


@pytest.fixture
def memory(user, memory, request):
    if "embedded" not in request.fixturenames:
        user.configure('models.embedder = "none"')
        memory._home.reload_settings()
    return memory


@pytest.fixture
def embedded():
    """Asks for the real embedder."""


@pytest.fixture
def distil(memory, clock):
    """Saves as a distiller does."""

    def distil(text, conversation="one", turn=None, time=None):
        source = Source(name="model:rules", conversation=conversation, turn=turn or new_id(), time=time or clock())
        project = memory._project(None, writing=True).key
        found = Memory(id=new_id(), text=text, created=clock(), source=source, project=project)
        return save(memory._home, found, reason="distilled", run=new_id())

    return distil


def texts(memory):
    return [found.text for found in memory.memories()]


@pytest.mark.parametrize(
    ("name", "folded", "flagged", "misflagged"),
    [("note_pairs.txt", 0.9, 0.8, 0.08), ("reworded_pairs.txt", 0.55, 0.6, 0.25)],
)
def test_labelled_pairs_lose_no_fact_and_most_are_told_apart(
    memory, embedded, tmp_path, name, folded, flagged, misflagged
):
    seen, total = Counter(), Counter(label for label, _, _ in pairs(name))
    for number, (label, first, second) in enumerate(pairs(name)):
        (folder := tmp_path / str(number)).mkdir()
        old, new = (memory.remember(text, project=folder) for text in (first, second))
        assert label == "repeat" or new.outcome != "duplicate", (first, second)
        assert label != "distinct" or new.outcome == "created", (first, second)
        seen[label, "folded"] += new.outcome == "duplicate"
        seen[label, "flagged"] += new.outcome == "superseded" or old.id in new.conflicts
    assert seen["repeat", "folded"] >= folded * total["repeat"]
    assert seen["change", "flagged"] >= flagged * total["change"]
    assert seen["distinct", "flagged"] <= misflagged * total["distinct"]


def test_notes_that_share_only_a_subject_do_not_conflict(memory, embedded):
    saved = [
        memory.remember(f"The API {said}.")
        for said in ("uses FastAPI", "runs on Fly", "is written in Python", "returns errors as JSON")
    ]
    assert [note.conflicts for note in saved] == [[]] * 4
    assert memory.remember("The API runs on Render.").conflicts == [saved[1].id]


def test_a_repeat_strengthens_the_memory_and_keeps_its_own_wording_as_a_quote(memory):
    first = memory.remember("Quotes expire after 72 hours.", tags=["sales"])
    again = memory.remember("A quote is valid for three days.", tags=["pricing"], cues=["old offer"], confidence=0.9)
    kept = memory.show(first.id)
    assert (again.id, again.outcome) == (first.id, "duplicate")
    assert (kept.text, kept.tags, kept.cues) == ("Quotes expire after 72 hours.", ("sales", "pricing"), ("old offer",))
    assert (kept.confidence, kept.repeats[0].quote) == (0.9, "A quote is valid for three days.")
    assert first.id[:8] in memory.log()[0].reason


def test_a_changed_fact_is_flagged_and_ranks_first_and_so_does_a_change_back(memory):
    for port in (8080, 9090, 8080):
        saved = memory.remember(f"The API listens on port {port}.")
        assert memory.recall("which port does the API listen on")[0].id == saved.id
    assert len(saved.conflicts) == 1
    assert len(texts(memory)) == 2


def test_a_note_that_ends_the_old_fact_by_name_supersedes_it_until_undone(memory):
    old = memory.remember("Secrets are stored in Vault.")
    assert memory.remember("Secrets are no longer stored in Vault.").outcome == "superseded"
    memory.undo(memory.log()[0].id)
    assert [found.id for found in memory.memories()] == [old.id]


@pytest.mark.parametrize("guard", [{"pin": True}, {"verified": True}, {"share": True}, {"everywhere": True}])
def test_a_guarded_memory_is_only_flagged(memory, guard):
    old = memory.remember("Secrets are stored in Vault.", **guard)
    new = memory.remember("Secrets are no longer stored in Vault.")
    assert (new.outcome, new.conflicts) == ("created", [old.id])


def test_a_reason_makes_a_new_version(memory):
    memory.remember("The queue is SQS.")
    assert memory.remember("The queue is SQS because it needs no server.").outcome == "superseded"
    assert memory.remember("The queue is SQS.").outcome == "duplicate"


@pytest.mark.parametrize(
    "template",
    ["note {n} from writer {m}", "Service {name} listens on port 800{n}", "Fact {n}", "Customer {n} is on plan {m}."],
)
def test_templated_notes_all_stay_without_conflicts(memory, template):
    for n, name in enumerate(["alpha", "beta", "gamma", "delta", "omega", "sigma"]):
        saved = memory.remember(template.format(n=n, m=n % 2, name=name))
        assert (saved.outcome, saved.conflicts) == ("created", [])


def test_nothing_is_folded_across_projects_audiences_or_claims(memory, user):
    memory.remember("Secrets are stored in Vault.", share=True)
    assert memory.remember("Secrets are stored in Vault.", project=user.project("other")).outcome == "created"
    assert memory.remember("Secrets live in Vault.").outcome == "created"
    one = memory.remember("The engine is set here.", claim=("engine", "postgres"))
    assert memory.remember("The engine is set here.", claim=("engine", "mysql")).conflicts == [one.id]


def test_the_same_text_as_another_kind_is_a_new_version_that_keeps_its_labels(memory):
    memory.remember("Never force push.", cues=["rewrite history"], pin=True)
    kept = memory.show(memory.remember("Never force push.", kind="constraint").id)
    assert (kept.kind, kept.cues, kept.pinned, len(kept.versions)) == ("constraint", ("rewrite history",), True, 1)


@pytest.mark.parametrize(
    ("text", "firm"),
    [
        ("We chose Postgres over MySQL.", True),
        ("Decided to use Redis for locks.", True),
        ("We have not decided to use Redis.", False),
        ("Are we going with Redis?", False),
    ],
)
def test_a_firm_decision_is_protected(memory, text, firm):
    found = memory.show(memory.remember(text).id)
    assert (found.protected, found.salience == 1) == (firm, firm)


def test_a_model_adds_weight_only_from_another_conversation(memory, distil):
    first = distil("We use pnpm for installs.")
    for conversation in ("one", "two", "two"):
        assert distil("Use pnpm for installs.", conversation).id == first.id
    assert [source.conversation for source in memory.show(first.id).repeats] == ["two"]


def test_a_model_displaces_only_an_older_text_of_a_model(memory, distil, clock):
    mine = memory.remember("Secrets are stored in Vault.")
    assert distil("Secrets are no longer stored in Vault.").conflicts == [mine.id]
    distil("Logs are stored in Loki.")
    assert distil("Logs are no longer stored in Loki.").outcome == "superseded"
    earlier, later = clock(), distil("Traces are stored in Tempo.")
    assert distil("Traces are no longer stored in Tempo.", time=earlier).conflicts == [later.id]


@pytest.mark.parametrize("way", ["forget", "undo", "edit"])
def test_a_model_does_not_bring_back_what_the_user_removed(memory, distil, way):
    old = distil("Deploys need two approvals.", turn="t1")
    if way == "edit":
        memory.edit(old.id, "Anyone may ship.")
    else:
        getattr(memory, way)(old.id if way == "forget" else memory.log()[0].run)
    before = memory.log()
    distil("Deploys need two approvals.", "two")
    distil("Every deploy requires 2 approvals.", "three")
    distil("Deploys need two approvals from leads.", turn="t1")
    assert memory.log() == before
    assert memory.remember("Deploys need two approvals.").outcome == "created"


def test_the_gate_thins_automatic_saves_only(memory, distil, embedded):
    known = memory.remember("The invoice export writes a CSV file with a byte order mark for Excel on Windows.")
    less = "The invoice export writes a CSV file with a byte order mark."
    assert distil(less).id == known.id
    assert distil("The invoice export writes a TSV file with a byte order mark.").outcome == "created"
    assert memory.remember(less, source="model:me").outcome == "created"


def test_a_freely_reworded_repeat_folds_unless_that_is_switched_off(memory, embedded):
    old = memory.remember("The mobile app talks to the backend through GraphQL.")
    assert memory.remember("GraphQL is how the mobile app communicates with the backend.").id == old.id
    memory.set_config("learning.fold_reworded", False)
    assert memory.remember("GraphQL is how the mobile app communicates with the backend.").outcome == "created"


def test_editing_a_cue_keeps_the_source_and_the_date(user, plain):
    plain.ingest(user.talk(("user", "From now on, always use ruff for linting."), day="2026-01-05"))
    [learned] = plain.memories()
    edited = plain.show(plain.edit(learned.id, cues=["lint"]).id)
    assert (edited.source, edited.observed, edited.cues) == (learned.source, learned.observed, ("lint",))


def test_the_loser_of_a_conflict_is_in_the_winners_history_and_is_not_erased_with_it(plain):
    loser, winner = (plain.remember(f"We use {name}.", claim=("db", name)).id for name in ("MySQL", "Postgres"))
    plain.resolve(winner)
    assert [version.id for version in plain.show(winner).versions] == [loser]
    assert plain.forget(winner, erase=True).memories == [winner]


def test_keeping_all_ends_a_conflict_of_three(plain):
    ids = [plain.remember(f"We use {name}.", claim=("db", name)).id for name in ("MySQL", "Postgres", "Redis")]
    plain.resolve(ids[0], keep_both=True)
    assert (plain.conflicts(), len(plain.memories())) == ([], 3)


def test_long_notes_that_share_a_subject_do_not_conflict(memory):
    for text in (
        "Work happens in git worktrees and main is checked out in another one, so checking out main fails.",
        "Cut a feature branch before making or committing changes; work does not go straight onto main.",
        "After fixing review feedback, reply directly on each PR comment and cite the sha of the fixing commit.",
        "Fetch PR review comments with pagination, or later comments are missed.",
        "Reply to a review comment by POST to its replies address; it gives 404 without the PR number.",
    ):
        memory.remember(text)
    assert (len(memory.memories()), memory.conflicts()) == (5, [])
