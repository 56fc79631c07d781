"""Topic triggers: load a note when its subject is raised, at once or after some mentions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from afterword.home import Home
from afterword.items import Trigger
from afterword.records import Memory
from afterword.session import user_items
from afterword.session.block import Offer, as_use, may_inject, offer_memory
from afterword.session.scene import MENTION_WINDOW, Scene
from afterword.store import injections, memories
from afterword.text.phrases import occurrences, plain


@dataclass(frozen=True, slots=True, kw_only=True)
class CountedTrigger(Trigger):
    mentions: int  # in the last ten minutes


def listed(home: Home, project: str) -> list[Trigger]:
    configured = [
        Trigger(word=word, memory=memory, after=after) for word, memory, after in home.settings.triggers.parsed
    ]
    return [*user_items.listed(home, Trigger, project), *configured]


def fired(scene: Scene, said: str) -> Iterator[Offer]:
    home = scene.home
    active = [
        trigger for trigger in listed(home, scene.project.key) if trigger.enabled and home.settings.triggers.enabled
    ]
    counts = {plain(trigger.word): found for trigger in active if (found := len(occurrences(trigger.word, said)))}
    earlier = injections.mentions(scene.db, scene.project.key, scene.now - MENTION_WINDOW) if counts else {}
    scene.notes.mentions = counts
    for trigger in active:
        word = plain(trigger.word)
        if word in counts and counts[word] + earlier.get(word, 0) >= trigger.after:
            for memory in scene.checked(_notes(scene, trigger)):
                yield as_use(offer_memory(memory, "a topic trigger", 600))


def _notes(scene: Scene, trigger: Trigger) -> list[Memory]:
    if trigger.memory:
        found = [user_items.latest_version(scene.home, trigger.memory)]
    else:
        from afterword.search.rank import search

        hits = search(
            scene.home, trigger.word, memories.Scope(project=scene.project.key), 3, pools=("memory",), rerank=False
        )
        found = [memories.get(scene.db, hit.id) for hit in hits if not hit.weak]
    return [memory for memory in found if memory and may_inject(memory, scene.moment.host)][:1]
