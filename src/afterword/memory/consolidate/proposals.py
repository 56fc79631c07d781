"""Claims that independent sources agree on. Nothing is promoted until someone asks."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean

from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory.consolidate.results import Proposal
from afterword.memory.details import earlier_versions
from afterword.records import Claim, Memory, Saved, Source, new_id, short
from afterword.store import curation

_PROMOTED = "promotion"  # the source of an accepted proposal
_ENOUGH_CONFIDENCE = 0.6


def proposals(home: Home, project: str | None) -> list[Proposal]:
    """For a project and the global claims, or for every project. Eligible ones first, then the most confident."""
    groups: dict[str, dict[tuple[str | None, str], list[Memory]]] = defaultdict(lambda: defaultdict(list))
    for memory in curation.claiming(home.db, project):
        if memory.claim and memory.kind != "prediction" and not memory.source.by_model:
            groups[memory.claim.key][memory.project, memory.claim.value].append(memory)
    found = []
    for key, sides in groups.items():
        for (place, value), members in sides.items():
            if all(member.source.name != _PROMOTED for member in members):
                rivals = {
                    other for where, other in sides if other != value and (place == where or None in (place, where))
                }
                found.append(_proposal(home, Claim(key, value), members, sorted(rivals)))
    return sorted(found, key=lambda proposal: (not proposal.eligible, -proposal.confidence))


def _proposal(home: Home, claim: Claim, members: list[Memory], rivals: list[str]) -> Proposal:
    """A repeat that was folded away supports the claim as much as a memory of its own."""
    voices = [
        (source, version.confidence)
        for member in members
        for version in (member, *earlier_versions(home.db, member))
        if version.claim == claim
        for source in (version.source, *version.repeats)
        if not source.by_model
    ]
    sources = sorted({source.name.strip().lower() for source, _ in voices})
    confidence = round(0.7 * fmean(c for _, c in voices) + 0.3 * fmean(source.verified for source, _ in voices), 4)
    return Proposal(
        id=members[0].id,
        key=claim.key,
        value=claim.value,
        supporters=[member.id for member in members],
        sources=sources,
        rivals=rivals,
        confidence=confidence,
        eligible=len(sources) >= 2 and confidence >= _ENOUGH_CONFIDENCE and not rivals,
    )


def promote(home: Home, supporter: Memory) -> Saved:
    """Accept the proposal that a memory supports, as a protected belief that cites its supporters."""
    from afterword.memory.save import save

    found = next((p for p in proposals(home, supporter.project) if supporter.id in p.supporters), None)
    if found is None:
        raise BadInput(
            f"The memory {short(supporter.id)} supports no open proposal. `afterword consolidate --dry-run` lists them."
        )
    if not found.eligible:
        raise BadInput(f"{found.key} = {found.value} cannot be promoted yet: {_obstacle(found)}.")
    now = home.now()
    supporters = [memory for memory in curation.claiming(home.db, supporter.project) if memory.id in found.supporters]
    belief = Memory(
        id=new_id(),
        kind="belief",
        text=f"{found.key} is {found.value}, according to {len(found.sources)} independent sources.",
        created=now,
        source=Source(name=_PROMOTED, time=now),
        project=supporter.project,
        cues=tuple(dict.fromkeys(cue for memory in supporters for cue in memory.cues))[:10],
        salience=0.8,
        confidence=found.confidence,
        privacy="sensitive" if any(memory.privacy == "sensitive" for memory in supporters) else "private",
        protected=True,
        claim=Claim(found.key, found.value),
        derived_from=tuple(found.supporters),
    )
    return save(home, belief, reason=f"promoted from {', '.join(map(short, found.supporters))}")


def _obstacle(found: Proposal) -> str:
    if found.rivals:
        return f"other memories say {', '.join(found.rivals)}. Settle that with `afterword resolve`"
    if len(found.sources) < 2:
        return "only one source says so. Save it from another with --source"
    return f"its confidence is {found.confidence:.2f}, under {_ENOUGH_CONFIDENCE}. Check it and save it with --verified"
