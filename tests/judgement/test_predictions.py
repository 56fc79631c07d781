import json

import pytest
from mock_llm import SILENCE, mock_llm

from afterword import Afterword, BadInput
from afterword.judgement.examples import EXAMPLES

ANSWERS = [
    {"id": "breaks", "type": "boolean", "probability": 0.7},
    {"id": "next", "type": "choice", "choice": "revise", "distribution": {"merge": 0.2, "revise": 0.8}},
    {"id": "risk", "type": "score", "score": 1.4, "distribution": {"low": 0.1, "medium": 0.4, "high": 0.5}},
]


@pytest.fixture(autouse=True)
def without_models(user):
    user.configure('models.embedder = "none"')


def forecast(memory, probability, value, **fields):
    saved = memory.predict({"question": "It ships on time", "probability": probability, **fields})
    memory.outcome({"prediction": saved.id, "value": value})
    return saved.id


def test_the_figures_of_a_small_sample(memory):
    for probability, value in [(0.8, True), (0.8, False), (0.2, False), (1, True)]:
        forecast(memory, probability, value)
    [group] = memory.calibration().groups
    assert (group.n, group.base_rate, group.verdict) == (4, 0.5, "anecdotal")
    assert (group.brier, group.ece, group.skill, group.z) == pytest.approx((0.18, 0.2, 0.28, 0.24 / 0.1728**0.5))
    assert [bin.n for bin in group.bins] == [0, 1, 0, 0, 3]


def test_a_zero_denominator_gives_none(memory):
    forecast(memory, 0.5, True)
    [group] = memory.calibration().groups
    assert (group.brier, group.skill, group.z) == (0.25, None, None)


@pytest.mark.parametrize(("high", "low", "verdict"), [(0.8, 0.2, "calibrated"), (0.99, 0.01, "measurable")])
def test_a_verdict_needs_fifty_outcomes(memory, high, low, verdict):
    for number in range(25):
        assert all(group.verdict == "anecdotal" for group in memory.calibration().groups)
        forecast(memory, high, number % 5 > 0)
        forecast(memory, low, number % 5 == 0)
    assert [group.verdict for group in memory.calibration().groups] == [verdict]


def test_forecasters_families_and_types_are_kept_apart(memory):
    forecast(memory, 0.9, True)
    forecast(memory, 0.9, True, source="model:x")
    forecast(memory, 0.9, True, family="dates")
    forecast(memory, 0.9, "april", options=["March", "April"], answer="March")
    memory.remember("It will rain", kind="prediction")
    assert [(g.source, g.engine, g.family, g.type, g.base_rate, g.unscored) for g in memory.calibration().groups] == [
        ("model:x", True, "general", "boolean", 1, 0),
        ("user", False, "dates", "boolean", 1, 0),
        ("user", False, "general", "boolean", 1, 1),
        ("user", False, "general", "choice", 0, 0),
    ]
    assert len(memory.calibration(source="user", family="dates").groups) == 1


def test_only_active_predictions_count_with_their_latest_outcome(memory):
    corrected, forgotten = forecast(memory, 0.9, True), forecast(memory, 0.9, True)
    assert memory.outcome({"prediction": corrected, "value": "no"}).outcome == "superseded"
    assert memory.outcome({"prediction": corrected, "value": False}).outcome == "duplicate"
    memory.forget(forgotten)
    memory.rebuild()
    assert [(group.n, group.base_rate) for group in memory.calibration().groups] == [(1, 0)]


def test_a_prediction_is_due_until_it_has_an_outcome(user, memory, clock):
    saved = memory.predict(EXAMPLES["predict"])
    assert memory.calibration().due == []
    clock.advance(days=15)
    assert [due.id for due in memory.calibration().due] == [saved.id]
    assert memory.calibration(project=user.project("other")).due == []
    memory.outcome(EXAMPLES["outcome"] | {"prediction": saved.id[:8]})
    assert memory.calibration().due == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"source": " Model:x"}, "^source"), ({"source": "agent"}, "^source"), ({"value": "maybe"}, "^value")],
)
def test_an_outcome_comes_from_no_model_and_lies_among_the_answers(memory, change, cause):
    saved = memory.predict(EXAMPLES["predict"])
    with pytest.raises(BadInput, match=cause):
        memory.outcome({"prediction": saved.id, "value": True} | change)
    assert memory.memories(kind="outcome") == []


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"probability": 1.5}, "probability"),
        ({"probability": float("nan")}, "probability"),
        ({"probability": 0.9, "answer": False}, "answer"),
        ({"type": "choice", "answer": "a"}, "options"),
        ({"options": ["a", "a"], "answer": "a"}, r"options\[1\]"),
        ({"options": ["a", "b"], "probability": 0.5}, "answer"),
        ({"options": ["a", "b"], "distribution": {"a": 0.5}}, "distribution"),
        ({"levels": ["a", "b"], "distribution": {"c": 1}}, "distribution.c"),
    ],
)
def test_a_bad_prediction_is_refused(memory, fields, path):
    with pytest.raises(BadInput, match=f"^{path}: "):
        memory.predict({"question": "Which?", **fields})
    assert memory.log() == []


def replying(answers, **fields):
    return lambda prompt: {"request_id": json.loads(prompt)["request_id"], "answers": answers, **fields}


def with_change(position, **fields):
    return replying([answer | fields if n == position else answer for n, answer in enumerate(ANSWERS)])


def test_with_no_engine_every_question_abstains(memory):
    judged = memory.judge(EXAMPLES["judge"])
    assert (judged.engine, [answer.abstained for answer in judged.answers]) == ("none", [True] * 3)
    assert memory.memories() == []


def test_an_engines_answers_become_unverified_predictions(user):
    with mock_llm(user, replying(ANSWERS)), Afterword(user.store) as memory:
        boolean, choice, score = memory.judge(EXAMPLES["judge"]).answers
        assert (boolean.probability, choice.answer, choice.probability) == (0.7, "revise", 0.8)
        assert (score.score, score.normalised, score.answer) == (1.4, 0.7, "medium")
        kept = {(one.kind, one.source.name, one.source.verified) for one in memory.memories()}
        assert kept == {("prediction", "model:openai/mock", False)}
        memory.outcome({"prediction": choice.prediction, "value": "merge"})
        assert memory.calibration(family="next").groups[0].brier == pytest.approx(0.64)


def test_an_unanswered_question_abstains_alone(user):
    with mock_llm(user, replying(ANSWERS[:1])), Afterword(user.store) as memory:
        judged = memory.judge(EXAMPLES["judge"], save=False)
        assert ([answer.abstained for answer in judged.answers], memory.memories()) == ([False, True, True], [])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (replying(ANSWERS, request_id="other"), "another request"),
        (replying([*ANSWERS, ANSWERS[0]]), "extra answer"),
        (with_change(0, id="other"), "extra answer"),
        (with_change(0, type="score"), "wrong type"),
        (with_change(0, choice="merge"), "malformed"),
        (with_change(0, probability=1.2), "out of range"),
        (with_change(0, probability=float("nan")), "out of range"),
        (with_change(1, choice="close"), "unknown option"),
        (with_change(1, choice="merge"), "mode"),
        (with_change(1, distribution={"merge": 0.17, "revise": 0.8}), "add up"),
        (with_change(2, score=0.5), "at odds"),
        ("I would rather not.", "no JSON"),
        (SILENCE, "did not answer"),
    ],
)
def test_one_violation_voids_the_whole_reply(user, reply, reason):
    with mock_llm(user, reply) as llm, Afterword(user.store) as memory:
        judged = memory.judge(EXAMPLES["judge"], timeout=0.2 if reply is SILENCE else 30)
        assert all(answer.abstained and reason in answer.reason for answer in judged.answers)
        assert memory.memories() == [] and len(llm.prompts) <= 1


def test_a_request_with_a_secret_is_not_sent(user):
    token = "ghp_" + "a1B2c3D4e5" * 4
    with mock_llm(user, replying(ANSWERS)) as llm, Afterword(user.store) as memory, pytest.raises(BadInput) as refusal:
        memory.judge(EXAMPLES["judge"] | {"state": f"We log in with {token}"})
    assert str(refusal.value).startswith("state: ") and token not in str(refusal.value) and llm.requests == []
