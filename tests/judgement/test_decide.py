import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mock_llm import mock_llm

from afterword import Afterword, BadInput
from afterword.judgement.examples import EXAMPLES
from afterword.judgement.weigh import read_choice, weigh

CRITERIA = ["a", "b", "c", "d"]


@pytest.fixture
def memory(user, clock):
    user.configure('models.embedder = "none"')
    with Afterword(user.store, clock=clock) as opened:
        yield opened


def choice(*options, weights=(1, 1, 1, 1)):
    criteria = [{"id": name, "weight": weight} for name, weight in zip(CRITERIA, weights, strict=False)]
    return {"question": "Which one?", "criteria": criteria, "options": list(options)}


def even(name, score, **fields):
    return {"name": name, "scores": dict.fromkeys(CRITERIA, score), **fields}


def test_what_is_unknown_stays_an_interval(memory):
    decision = memory.decide(choice({"name": "A", "scores": {"a": 1.0}}, even("B", 0.6)))
    b, a = decision.options
    assert (decision.recommended, decision.decisive) == ("B", False)
    assert (a.score_interval, a.coverage, a.missing) == ((0.25, 1), 0.25, ["b", "c", "d"])
    assert (b.score_interval, b.coverage) == ((0.6, 0.6), 1)


def test_an_estimate_ranks_but_never_makes_a_result_decisive(memory):
    guessed = {"name": "A", "scores": {"a": 0.8}, "model_scores": dict.fromkeys(CRITERIA, 1)}
    decision = memory.decide(choice(guessed, even("B", 0.3)))
    a = decision.options[0]
    assert (decision.recommended, decision.decisive) == ("A", False)
    assert (a.score_interval, a.evidence_interval, a.estimated) == ((0.95, 0.95), (0.2, 0.95), ["b", "c", "d"])


@pytest.mark.parametrize(("rival", "decisive"), [(0.59, True), (0.6, False)])
def test_decisive_means_strictly_ahead_of_every_unblocked_option(memory, rival, decisive):
    decision = memory.decide(choice(even("A", 0.6), even("B", rival), even("C", 1, hard_blocks=["licence"])))
    assert (decision.recommended, decision.decisive) == ("A", decisive)


@pytest.mark.parametrize(
    ("confidence", "rival", "winner"), [(0.69, 0.78, "back"), (0.7, 0.78, "final"), (0.69, 0.779, "final")]
)
def test_a_close_reversible_option_replaces_a_poorly_founded_leader(memory, confidence, rival, winner):
    decision = memory.decide(
        choice(even("final", 0.8, evidence_confidence=confidence), even("back", rival, reversible=True))
    )
    assert (decision.recommended, decision.preferred_reversible) == (winner, winner == "back")


def test_nothing_is_recommended_or_saved_when_all_are_blocked(memory):
    decision = memory.decide(choice(even("A", 1, hard_blocks=["cost"])), save=True)
    assert (decision.recommended, decision.decisive, memory.memories()) == (None, False, [])


def test_flips_name_the_missing_score_and_the_weight(memory):
    options = {"name": "A", "scores": {"a": 0.9}}, {"name": "B", "scores": {"a": 0.6, "b": 0.6}}
    flips = memory.decide(choice(*options, weights=(1, 1))).flips
    assert [(flip.option, flip.criterion, flip.direction, flip.value, flip.winner) for flip in flips] == [
        ("A", "b", "at least", 0.3, "A"),
        (None, "a", "at least", 2, "A"),
        (None, "b", "at most", 0.5, "A"),
    ]


def test_a_saved_decision_answers_why_and_is_shown_beside_the_next(memory):
    constraint = memory.remember("Order emails must go through a job queue that we host", kind="constraint")
    memory.remember("Buttons are blue", kind="decision")
    saved = memory.decide(EXAMPLES["decide"], save=True).saved
    [hit] = memory.recall("why did we choose the Postgres table?", limit=1)
    assert (hit.id, hit.kind) == (saved.id, "decision")
    assert "Redis streams" in hit.text and "order data must stay on site" in hit.text and "estimate" in hit.text
    assert {old.id for old in memory.decide(EXAMPLES["decide"]).earlier} == {saved.id, constraint.id}


def test_deciding_again_replaces_the_earlier_answer(memory):
    first = memory.decide(choice(even("A", 1), even("B", 0)), save=True).saved
    assert memory.decide(choice(even("A", 1), even("B", 0)), save=True).saved.outcome == "duplicate"
    memory.decide(choice(even("A", 0), even("B", 1)), save=True)
    assert [kept.supersedes for kept in memory.memories()] == [(first.id,)]


def test_an_engine_estimates_only_described_and_unblocked_options(user):
    def reply(prompt):
        asked = json.loads(prompt)
        answers = [
            {"id": q["id"], "type": "score", "score": 3, "distribution": {"good": 1}} for q in asked["questions"]
        ]
        return {"request_id": asked["request_id"], "answers": answers}

    user.configure('models.embedder = "none"')
    options = [
        {"name": "A", "description": "fast"},
        {"name": "B"},
        {"name": "C", "description": "x", "hard_blocks": ["no"]},
    ]
    with mock_llm(user, reply) as llm, Afterword(user.store) as memory:
        decision = memory.decide(choice(*options), estimate=True)
    assert len(llm.prompts) == 1
    assert [option.estimated for option in decision.options] == [CRITERIA, [], []]
    assert (decision.options[0].score_interval, decision.decisive) == ((0.75, 0.75), False)


@pytest.mark.parametrize(
    ("request_", "path"),
    [
        (choice(even("A", 1.1)), "options[0].scores.a"),
        (choice(even("A", 1), even("B", float("nan"))), "options[1].scores.a"),
        (choice(even("A", True)), "options[0].scores.a"),
        (choice({"name": "A", "model_scores": {"e": 1}}), "options[0].model_scores.e"),
        (choice(even("A", 1), even(" A", 0)), "options[1].name"),
        (choice(even(" ", 1)), "options[0].name"),
        (choice(even("A", 1, hard_block=["typo"])), "options[0].hard_block"),
        (choice(even("A", 1, evidence_confidence=float("nan"))), "options[0].evidence_confidence"),
        (choice(even("A", 1), weights=(1, -1, 1, 1)), "criteria[1].weight"),
        (choice(even("A", 1), weights=(1, float("inf"), 1, 1)), "criteria[1].weight"),
        (choice(even("A", 1), weights=(1, float("nan"), 1, 1)), "criteria[1].weight"),
        (choice(even("A", 1), weights=(1, 10**400, 1, 1)), "criteria[1].weight"),
        (choice(even("A", 1), weights=(0, 0, 0, 0)), "criteria[0].weight"),
        (choice({"name": "A"}) | {"criteria": [{"id": "a", "weight": 1}] * 2}, "criteria[1].id"),
        (choice(), "options"),
        ({"criteria": [{"id": "a", "weight": 1}], "options": [{"name": "A"}]}, "question"),
    ],
)
def test_bad_input_names_its_path_and_stores_nothing(memory, request_, path):
    with pytest.raises(BadInput) as refusal:
        memory.decide(request_, save=True)
    assert str(refusal.value).startswith(f"{path}: ")
    assert memory.log() == []


shares = st.integers(0, 10).map(lambda tenths: tenths / 10)
scores = st.dictionaries(st.sampled_from(CRITERIA), shares)
option_fields = st.fixed_dictionaries(
    {
        "scores": scores,
        "model_scores": scores,
        "evidence_confidence": shares,
        "reversible": st.booleans(),
        "hard_blocks": st.sampled_from([[], [], ["no"]]),
    }
)
choices = st.builds(
    lambda options, weights: choice(*({"name": f"o{n}", **one} for n, one in enumerate(options)), weights=weights),
    st.lists(option_fields, min_size=1, max_size=4),
    st.lists(st.integers(0, 5), min_size=4, max_size=4).filter(any),
)
patient = settings(suppress_health_check=list(HealthCheck))


def decide(request):
    return weigh(read_choice(request))


@patient
@given(choices, st.randoms(), st.sampled_from([1e-9, 0.1, 1 / 3, 7, 1e200]))
def test_order_and_scale_never_change_the_result(request, random, scale):
    other = copy.deepcopy(request)
    random.shuffle(other["options"])
    random.shuffle(other["criteria"])
    for criterion in other["criteria"]:
        criterion["weight"] *= scale
    one, two = decide(request), decide(other)
    assert (one.recommended, one.decisive) == (two.recommended, two.decisive)


@patient
@given(choices)
def test_a_blocked_option_never_wins_and_every_flip_flips(request):
    decision = decide(request)
    assert decision.recommended in ([one["name"] for one in request["options"] if not one["hard_blocks"]] or [None])
    for flip in decision.flips:
        changed = copy.deepcopy(request)
        if flip.option:
            changed["options"][int(flip.option[1:])]["scores"][flip.criterion] = flip.value
        else:
            changed["criteria"][CRITERIA.index(flip.criterion)]["weight"] = flip.value
        assert decide(changed).recommended == flip.winner != decision.recommended


def test_a_very_large_choice_is_ranked_without_its_flips(memory):
    decision = memory.decide(choice(*(even(str(n), n / 300) for n in range(300))))
    assert (decision.recommended, decision.flips) == ("299", []) and "too many" in decision.notes[0]
