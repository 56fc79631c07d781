"""Details and conflicts as plain text."""

from __future__ import annotations

from afterword.describing import marks, memory_line, origin, turn_text
from afterword.projects import name_of
from afterword.records import short
from afterword.upkeep.conflicts import Conflict
from afterword.upkeep.details import MemoryDetails, TurnDetails


def details_text(found: MemoryDetails | TurnDetails) -> str:
    if isinstance(found, TurnDetails):
        before, after = ([turn_text(turn, 400) for turn in side] for side in (found.before, found.after))
        return "\n\n".join([*before, f">>> {turn_text(found)}", *after])
    links = [link for link in found.links if link.relation not in ("supersedes", "conflicts")]
    facts = {
        "id": found.id,
        "kind": ", ".join([found.kind, *(["pinned"] if found.pinned else []), *marks(found)]),
        "project": name_of(found.project),
        "source": origin(found.source),
        "confidence": f"{found.confidence:g}",
        "privacy": found.privacy,
        "key": found.key,
        "claim": found.claim and f"{found.claim.key} = {found.claim.value}",
        "deadline": found.deadline and f"{found.deadline:%Y-%m-%d %H:%M} UTC",
        "cues": "; ".join(found.cues),
        "tags": ", ".join(found.tags),
        "files": ", ".join(found.files),
        "repeated": len(found.repeats),
        "used": found.usage.uses,
        "replaced by": ", ".join(map(short, found.superseded_by)),
        "conflicts": ", ".join(map(short, found.conflicts)),
        "links": ", ".join(
            f"{short(link.other if link.memory == found.id else link.memory)} ({link.relation})" for link in links
        ),
    }
    parts = [found.text or "(erased)", "\n".join(f"{name:<12}{value}" for name, value in facts.items() if value)]
    parts += ["Earlier versions:\n" + "\n".join(map(memory_line, found.versions))] if found.versions else []
    return "\n\n".join(parts + ([f"From this turn:\n{turn_text(found.turn, 600)}"] if found.turn else []))


def conflicts_text(conflicts: list[Conflict]) -> str:
    blocks = []
    for conflict in conflicts:
        lines = [f"About {conflict.key}:" if conflict.key else "These disagree:"]
        for side in conflict.sides:
            value = f"{side.value}: " if side.value else ""
            lines += [f"  {value}{memory_line(memory)} from {memory.source.name}" for memory in side.memories]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) or "No conflicts."
