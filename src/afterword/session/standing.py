"""Standing rules: what the user wants in every conversation, whatever it is about."""

from __future__ import annotations

from afterword.home import Home
from afterword.records import STANDING, Memory
from afterword.session.block import Block, Budget, may_brief, offer_memory, pack
from afterword.session.scene import Scene
from afterword.store import curation, usage

_BUDGET = Budget(items=12, characters=1200, tokens=350)
_WIDTH = 200


def in_order(home: Home, project: str) -> list[Memory]:
    """The most often repeated first; then what a person saved; then the newest. A teammate's is never a rule here.

    A prompt that a rule fits counts as half a repeat, since the person had to raise its subject.
    """
    found = home.until_changed(("standing", project), lambda: curation.most_repeated(home.db, project, STANDING, 100))
    used = usage.of(home.db, (one.id for one in found)) if len(found) > 1 else {}

    def rank(memory: Memory) -> tuple[float, bool]:
        use = used.get(memory.id, usage.Usage())
        return -(len(memory.repeats) + min(use.uses, 10) / 2 + use.helpful - 2 * use.wrong), memory.source.by_model

    return sorted((one for one in found if not one.author), key=rank)


def rules(scene: Scene, seen: set[str]) -> Block:
    found = (one for one in in_order(scene.home, scene.project.key) if may_brief(one, scene.moment.host))
    checked = (one for memory in found for one in scene.checked([memory]))
    return pack((offer_memory(one, "a standing rule", _WIDTH, dated=False) for one in checked), _BUDGET, seen)
