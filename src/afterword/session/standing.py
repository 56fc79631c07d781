"""Standing rules: what the user wants in every conversation, whatever it is about."""

from __future__ import annotations

from afterword.home import Home
from afterword.records import Memory
from afterword.session.block import Block, Budget, may_brief, offer_memory, pack
from afterword.session.scene import Scene
from afterword.store import memories
from afterword.store.memories import Scope

KINDS = ("preference", "constraint", "correction")
_BUDGET = Budget(items=12, characters=1200, tokens=350)
_WIDTH = 200


def in_order(home: Home, project: str) -> list[Memory]:
    """The most often repeated first; then what a person saved; then the newest. A teammate's is never a rule here."""

    def read() -> list[Memory]:
        found = [one for one in memories.listed(home.db, Scope(project=project, kinds=KINDS), 500) if not one.author]
        return sorted(found, key=lambda one: (-len(one.repeats), one.source.by_model))[:40]

    return home.until_changed(("standing rules", project), read)


def rules(scene: Scene, seen: set[str]) -> Block:
    found = (one for one in in_order(scene.home, scene.project.key) if may_brief(one, scene.moment.host))
    checked = (one for memory in found for one in scene.checked([memory]))
    return pack((offer_memory(one, "a standing rule", _WIDTH, dated=False) for one in checked), _BUDGET, seen)
