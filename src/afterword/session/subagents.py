"""What a subagent is given. It sees nothing of what its parent was told."""

from __future__ import annotations

from datetime import timedelta

from afterword.session import prompt, standing
from afterword.session.block import Block, together
from afterword.session.scene import Scene

# A brief whose subagent has not started by then was refused.
_PATIENCE = timedelta(minutes=2)


def note_brief(scene: Scene) -> None:
    """The host shows the brief to the hook of the parent's tool call, but only the subagent's own hook can reach it."""
    moment = scene.moment
    waiting = [entry for entry in scene.home.cache.get("briefs", []) if scene.now - entry[0] < _PATIENCE]
    scene.home.cache["briefs"] = [*waiting[-50:], (scene.now, moment.conversation, moment.agent_type, moment.brief)]


def at_start(scene: Scene) -> Block:
    rules = standing.rules(scene, scene.seen)
    scene.seen.update(offer.subject for offer in rules.shown)
    return together([rules, prompt.at_brief(scene, _take_brief(scene))])


def _take_brief(scene: Scene) -> str:
    """Subagents of one type start in the order in which they were briefed."""
    moment, waiting = scene.moment, scene.home.cache.get("briefs", [])
    for entry in waiting:
        time, conversation, agent_type, brief = entry
        if (
            conversation == moment.conversation
            and agent_type in ("", moment.agent_type)
            and scene.now - time < _PATIENCE
        ):
            waiting.remove(entry)
            return str(brief)
    return ""
