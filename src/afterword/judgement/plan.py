"""The shortest sequence of actions from a state to a goal."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.judgement.requests import Name, Request, check_unique, read


class _Action(Request, frozen=True):
    name: Name
    requires: tuple[Name, ...] = ()
    adds: tuple[Name, ...] = ()
    removes: tuple[Name, ...] = ()


class _Problem(Request, frozen=True):
    goal: Annotated[tuple[Name, ...], Meta(min_length=1)]
    initial: tuple[Name, ...] = ()
    actions: tuple[_Action, ...] = ()
    max_depth: Annotated[int, Meta(ge=0, le=64)] = 12
    max_states: Annotated[int, Meta(ge=1)] = 100_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """With no plan and neither limit met, every reachable state was seen: the goal is impossible."""

    found: bool
    actions: list[str]
    final_facts: list[str]
    explored: int
    budget_exhausted: bool = False  # `max_states` ended the search
    depth_exhausted: bool = False  # there are states beyond `max_depth`


def plan(given: object) -> Plan:
    """Breadth first. A state is an integer with one bit for each fact, and costs one dictionary entry."""
    problem = read(given, _Problem)
    check_unique((action.name for action in problem.actions), "actions[{}].name")
    positions: dict[str, int] = {}

    def bits(facts: Iterable[str]) -> int:
        return sum(1 << positions.setdefault(fact, len(positions)) for fact in set(facts))

    moves = [
        (action.name, bits(action.requires), ~bits(action.removes), bits(action.adds)) for action in problem.actions
    ]
    goal, start = bits(problem.goal), bits(problem.initial)
    came_from: dict[int, tuple[int, str]] = {start: (start, "")}

    def reached(state: int) -> Plan:
        facts, names = sorted(fact for fact, position in positions.items() if state >> position & 1), []
        while state != start:
            state, name = came_from[state]
            names.append(name)
        return Plan(found=True, actions=names[::-1], final_facts=facts, explored=len(came_from))

    def failed(**limit: bool) -> Plan:
        return Plan(found=False, actions=[], final_facts=sorted(set(problem.initial)), explored=len(came_from), **limit)

    if start & goal == goal:
        return reached(start)
    layer = [start]
    for depth in range(problem.max_depth + 1):
        states, layer = layer, []
        for state in states:
            for name, requires, keeps, adds in moves:
                if state & requires != requires or (after := state & keeps | adds) in came_from:
                    continue
                if depth == problem.max_depth:
                    return failed(depth_exhausted=True)
                if len(came_from) == problem.max_states:
                    return failed(budget_exhausted=True)
                came_from[after] = (state, name)
                if after & goal == goal:
                    return reached(after)
                layer.append(after)
    return failed()
