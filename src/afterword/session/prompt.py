"""What a prompt, or a subagent's brief, brings to mind."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from afterword.session import earlier, failures, reminders, triggers, workflows
from afterword.session.block import Block, Budget, Offer, line, pack, together
from afterword.session.recalled import recalled
from afterword.session.scene import Scene
from afterword.text import sizes
from afterword.text.phrases import plain
from afterword.text.prompts import without_pastes, without_preamble

_BUDGET = Budget(items=3, characters=1200, tokens=600)
_EARLIER = Budget(items=2, characters=1700, tokens=850)
_READ = 20_000


def at_prompt(scene: Scene) -> Block:
    prompt = _readable(scene.moment.prompt)
    if not prompt:
        return Block()
    # A phrase in pasted text was not said by the user.
    said, near = plain(without_pastes(prompt)), list[Offer]()
    workflow = list(workflows.called_for(scene, said))
    asked = [*triggers.fired(scene, said)]
    command = re.match(r"/[\w:-]+(?:\s+|$)", prompt)
    if command:
        offers: Iterator[Offer] = iter(workflow)
    else:
        warnings = failures.warnings(scene, failures.approaches_in(scene, said))
        offers = itertools.chain(
            workflow, reminders.due(scene, said), asked, warnings, recalled(scene, prompt, "fits the prompt", near)
        )
    extra = "".join(map(line, workflow))
    budget = Budget(
        _BUDGET.items + len(workflow), _BUDGET.characters + sizes.units(extra), _BUDGET.tokens + sizes.tokens(extra)
    )
    # A slash command's arguments are often the whole task.
    return _with_earlier_work(scene, pack(offers, budget, scene.seen), prompt[command.end() if command else 0 :], near)


def at_brief(scene: Scene, brief: str) -> Block:
    """An agent wrote it, so it sets off no workflow, trigger or reminder."""
    brief, near = _readable(brief), list[Offer]()
    fitting = recalled(scene, brief, "fits the brief", near) if brief else ()
    return _with_earlier_work(scene, pack(fitting, _BUDGET, scene.seen), brief, near)


def _readable(prompt: str) -> str:
    prompt = without_preamble(prompt)
    return prompt if len(prompt) <= _READ else f"{prompt[: _READ // 2]}\n{prompt[-_READ // 2 :]}"


def _with_earlier_work(scene: Scene, block: Block, prompt: str, near: list[Offer]) -> Block:
    work = pack(earlier.for_prompt(scene, prompt, near) if prompt else (), _EARLIER, scene.seen)
    return together([block, work, Block(missed=tuple(near))])
