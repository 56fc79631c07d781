"""Which part of a prompt is the person's own words."""

from __future__ import annotations

import re

# Programs that wrap an agent put their own instructions ahead of the first prompt.
_PREAMBLE = re.compile(r"<(system[_-]instructions?)>.*?</\1>", re.DOTALL)
_PASTED = re.compile(r"<pasted_content\b[^>]{0,100}>.*?(?:</pasted_content[^>]{0,100}>|\Z)", re.DOTALL)
_ANSWER = re.compile(r'(?:^|, )"(.*?)"="(.*?)"(?=, "|$)', re.DOTALL)
# Claude Code opens a fresh conversation with the plan that was approved in the last one.
_HANDED_PLAN = re.compile(
    r"Implement the following plan:\s*(.*?)(?:\n+If you need specific details from before.*)?$", re.DOTALL
)


def without_preamble(prompt: str) -> str:
    """A prompt that only speaks of the tag keeps it."""
    if "<system" not in prompt:
        return prompt
    rest = prompt.lstrip()
    while found := _PREAMBLE.match(rest):
        rest = rest[found.end() :].lstrip()
    return rest if len(rest) < len(prompt.lstrip()) else prompt


def handed_plan(prompt: str) -> str:
    """The plan, if the prompt is one that the host wrote."""
    return found[1] if (found := _HANDED_PLAN.match(prompt)) else ""


def answers_in(prompt: str) -> list[tuple[str, str]]:
    """Questions and their answers, if the turn is a person's answer to an agent's form."""
    return _ANSWER.findall(prompt[:8000]) if prompt.startswith('"') and '"="' in prompt else []


def own_words(prompt: str) -> str:
    """Without a wrapper's preamble, marked pastes, an agent's plan or an agent's questions."""
    if answers := answers_in(prompt):
        return "\n".join(answer for _, answer in answers)
    return "" if handed_plan(prompt) else without_pastes(without_preamble(prompt)).strip()


def without_pastes(prompt: str) -> str:
    return _PASTED.sub(" ", prompt)
