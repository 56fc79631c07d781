import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from afterword import BadInput


def chain(length, **limits):
    actions = [
        {"name": f"step {n}", "requires": [str(n)], "adds": [str(n + 1)], "removes": [str(n)]} for n in range(length)
    ]
    return {"initial": ["0"], "goal": [str(length)], "actions": actions, **limits}


def test_a_plan_gives_its_steps_and_final_facts(memory):
    plan = memory.plan(chain(2) | {"initial": ["z", "0"]})
    assert (plan.found, plan.actions, plan.final_facts, plan.explored) == (True, ["step 0", "step 1"], ["2", "z"], 3)


def test_a_goal_that_is_met_needs_no_action(memory):
    plan = memory.plan({"initial": ["a"], "goal": ["a"], "max_states": 1})
    assert (plan.found, plan.actions) == (True, [])


@pytest.mark.parametrize(
    ("change", "found", "budget", "depth"),
    [
        ({"max_states": 4, "max_depth": 3}, True, False, False),
        ({"max_states": 3}, False, True, False),
        ({"max_depth": 2}, False, False, True),
        ({"goal": ["elsewhere"], "max_states": 4, "max_depth": 3}, False, False, False),
    ],
)
def test_running_out_is_told_apart_from_impossible(memory, change, found, budget, depth):
    plan = memory.plan(chain(3) | change)
    assert (plan.found, plan.budget_exhausted, plan.depth_exhausted) == (found, budget, depth)
    assert plan.final_facts == (["3"] if found else ["0"])


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"goal": []}, "goal"),
        ({"max_depth": 65}, "max_depth"),
        ({"max_states": 0}, "max_states"),
        ({"initial": "0"}, "initial"),
        ({"actions": [{"name": "a"}, {"name": "a"}]}, r"actions\[1\].name"),
    ],
)
def test_a_bad_problem_is_refused(memory, change, path):
    with pytest.raises(BadInput, match=f"^{path}: "):
        memory.plan(chain(1) | change)


def facts(most, least=0):
    return st.lists(st.sampled_from("abcde"), min_size=least, max_size=most)


def reaches(initial, actions, goal):
    state = set(initial)
    for action in actions:
        if not state >= set(action["requires"]):
            return False
        state = state - set(action["removes"]) | set(action["adds"])
    return state >= set(goal)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(
    facts(2),
    facts(3, 1),
    st.lists(
        st.fixed_dictionaries({"requires": facts(1), "adds": facts(2, 1), "removes": facts(1)}), min_size=2, max_size=5
    ),
)
def test_every_plan_is_the_first_shortest_that_brute_force_finds(memory, initial, goal, effects):
    actions = [{"name": str(n), **effect} for n, effect in enumerate(effects)]
    plan = memory.plan({"initial": initial, "goal": goal, "actions": actions, "max_depth": 4})
    sequences = (sequence for length in range(5) for sequence in itertools.product(actions, repeat=length))
    valid = ([action["name"] for action in sequence] for sequence in sequences if reaches(initial, sequence, goal))
    assert (plan.actions if plan.found else None) == next(valid, None)


@pytest.mark.parametrize(
    ("counts", "blocking"),
    [
        ({"unverified_claims": 2, "open_conflicts": 1, "missing_acceptance_criteria": 2}, []),
        ({"unverified_claims": 3}, ["evidence"]),
        ({"open_conflicts": 2}, ["memory"]),
        ({"missing_acceptance_criteria": 9}, ["delivery"]),
        ({"irreversible_actions": 1, "human_impact_questions": 1}, ["risk", "human_impact"]),
    ],
)
def test_each_lane_blocks_by_itself(memory, counts, blocking):
    result = memory.challenge(counts)
    assert (result.can_proceed, result.blocking) == (not blocking, blocking)
    assert all(lane.severity == 1 for lane in result.lanes if lane.blocks)


def test_conflicts_are_counted_in_the_store_unless_given(user, memory):
    user.configure('models.embedder = "none"')
    memory._home.reload_settings()
    for text, claim in [("MySQL", "db"), ("Postgres", "db"), ("Frankfurt", "region"), ("Dublin", "region")]:
        memory.remember(text, claim=(claim, text))
    assert memory.challenge({}).blocking == ["memory"]
    assert memory.challenge({"open_conflicts": 0}).can_proceed
    assert memory.challenge({}, project=user.project("other")).can_proceed
