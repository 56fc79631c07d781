"""The saved memories that fit a prompt, a brief or an error."""

from __future__ import annotations

from collections.abc import Iterator

from afterword.records import SEEDED, STANDING, short
from afterword.search import rules
from afterword.session.block import Offer, as_use, may_inject, offer_memory
from afterword.session.scene import Scene
from afterword.store import memories
from afterword.text.diagnostics import ERROR, diagnostics
from afterword.text.shell import paths_in

WIDTH = 420


def recalled(scene: Scene, text: str, reason: str, near: list[Offer], *, strict: bool = False) -> Iterator[Offer]:
    """What nearly fitted is added to `near`."""
    if not scene.home.until_changed(
        ("count", scene.project.key), lambda: memories.count_active(scene.db, scene.project.key)
    ):
        return
    from afterword.search import relevance

    scope = memories.Scope(project=scene.project.key, without_kinds=("prediction", "outcome", "episode"))
    in_force = rules.in_force(scene.home, scene.project, scene.moment.folder, paths_in(text))
    fits = [
        (m, fit + rules.shift(in_force, m))
        for m, fit in relevance.fitting(scene.home, rules.narrowed(scene.home, scope, in_force), text)
    ]
    bar = relevance.SURE if strict else relevance.SPEAK
    for memory, fit in sorted(fits, key=lambda pair: -pair[1]):
        # The agent has this rule, and the person still has to bring it up. That raises it in later briefings.
        if (
            memory.id in scene.seen
            and memory.kind in STANDING
            and fit >= relevance.SURE
            and scene.moment.kind == "prompt"
        ):
            scene.notes.used.append(memory.id)
        # A pitfall that was learned from one error is not for another that reads alike, nor for a stray word.
        is_for_another = ERROR in memory.data and (strict or memory.data[ERROR] not in _errors_in(text))
        # An agent can list a folder by itself.
        is_listing = memory.key and memory.key.startswith(SEEDED) and memory.key.endswith("/")
        if not may_inject(memory, scene.moment.host) or memory.id in scene.seen or is_for_another or is_listing:
            continue
        if fit >= bar:
            rivals = memories.conflicts(scene.db, [memory.id]).get(memory.id, [])
            notes = [f"conflicts with {', '.join(map(short, rivals[:3]))}"] if rivals else []
            yield from (
                as_use(offer_memory(one, f"{reason} ({fit:.2f})", WIDTH, *notes)) for one in scene.checked([memory])
            )
        elif fit >= bar / 2 and len(near) < 2:
            near.append(Offer(memory.id, "", f"{reason} too weakly ({fit:.2f}, needs {bar:.2f})"))


def _errors_in(text: str) -> set[str]:
    return {error.fingerprint for error in diagnostics(text)}
