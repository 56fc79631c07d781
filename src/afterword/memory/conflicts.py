"""Listing disagreements, and settling one when a person says which side is right."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.errors import BadInput
from afterword.home import Home
from afterword.records import Memory, short
from afterword.store import fold, memories


@dataclass(frozen=True, slots=True)
class Side:
    value: str | None  # the claimed value, if the conflict is about a claim
    memories: list[Memory]


@dataclass(frozen=True, slots=True)
class Conflict:
    key: str | None
    ids: list[str]
    sides: list[Side]  # newest first


def open_conflicts(home: Home, project: str | None) -> list[Conflict]:
    """Computed from current state, so superseding or forgetting a side clears its conflict."""
    rivals = memories.conflicts(home.db)
    found = {
        m.id: m for m in memories.get_many(home.db, rivals).values() if project is None or m.project in (project, None)
    }
    conflicts, placed = [], set[str]()
    for start in sorted(found.values(), key=lambda memory: memory.created, reverse=True):
        group = [] if start.id in placed else [start.id]
        placed.add(start.id)
        for member in group:
            joining = [other for other in rivals[member] if other in found and other not in placed]
            group += joining
            placed.update(joining)
        if len(group) > 1:
            conflicts.append(
                _conflict(sorted(map(found.__getitem__, group), key=lambda memory: memory.observed, reverse=True))
            )
    return conflicts


def _conflict(group: list[Memory]) -> Conflict:
    claims = [memory.claim for memory in group if memory.claim]
    about_claim = len(claims) == len(group) and len({c.key for c in claims}) == 1 and len({c.value for c in claims}) > 1
    if not about_claim:
        return Conflict(None, [memory.id for memory in group], [Side(None, [memory]) for memory in group])
    values = dict.fromkeys(claim.value for claim in claims)
    sides = [
        Side(value, [m for m, claim in zip(group, claims, strict=True) if claim.value == value]) for value in values
    ]
    return Conflict(claims[0].key, [memory.id for memory in group], sides)


def choose(home: Home, one: Memory, by: str | None, writer: str | None) -> Memory:
    """The winner of the conflict that a memory is in: the `latest` or `longest`, among one writer's if one is named."""
    if by not in (None, "latest", "longest"):
        raise BadInput(f"There is no way {by!r} to settle a conflict. Use latest or longest.")
    sides = [one, *memories.get_many(home.db, memories.conflicts(home.db, [one.id]).get(one.id, [])).values()]
    writers = {side.id: side.author or side.source.name for side in sides}
    theirs = [side for side in sides if writer is None or writers[side.id].casefold() == writer.strip().casefold()]
    if not theirs:
        raise BadInput(f"No side is by {writer!r}. The writers are: {', '.join(sorted(set(writers.values())))}.")
    return max(theirs, key=lambda side: (len(side.text) if by == "longest" else 0, side.observed, side.id))


def resolve(home: Home, winner: Memory, *, keep_both: bool) -> list[str]:
    """The winner supersedes its rivals, whose ids are returned. `keep_both` says that they do not disagree after all."""
    with home.change() as change:
        rivals = memories.get_many(home.db, memories.conflicts(home.db, [winner.id]).get(winner.id, []))
        if not rivals:
            raise BadInput(
                f"The memory {short(winner.id)} is in no conflict. `afterword conflicts` lists the open ones."
            )
        for rival in rivals.values():
            if keep_both:
                change.add(winner, fold.LINKED, other=rival.id, relation="compatible")
            else:
                change.add(rival, fold.SUPERSEDED, by=winner.id)
        # With three sides, the other two disagree with each other as well.
        for one, others in memories.conflicts(home.db, list(rivals)).items() if keep_both else ():
            for other in (other for other in others if other in rivals and one < other):
                change.add(rivals[one], fold.LINKED, other=other, relation="compatible")
    return list(rivals)
