"""Workflows: a short phrase that hands the agent the user's whole procedure. Nothing is executed."""

from __future__ import annotations

from collections.abc import Iterator

from afterword.items import Workflow
from afterword.session.block import Offer
from afterword.session.scene import Scene
from afterword.session.user_items import listed
from afterword.text.phrases import occurrences


def called_for(scene: Scene, said: str) -> Iterator[Offer]:
    """The longest phrase wins, and a project's own wins over a global one."""
    named = [one for one in listed(scene.home, Workflow, scene.project.key) if occurrences(one.phrase, said)]
    for workflow in sorted(named, key=lambda one: (-len(one.phrase), one.project is None))[:1]:
        text = f'The user saved these steps for "{workflow.phrase}":\n{workflow.steps}'
        yield Offer(workflow.id, text, "the prompt holds a workflow's phrase", always=True)
