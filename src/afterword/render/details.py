"""Details, conflicts and consolidation as plain text."""

from __future__ import annotations

from afterword.ingest.details import ConversationDetails
from afterword.memory.conflicts import Conflict
from afterword.memory.consolidate.results import Consolidated
from afterword.memory.details import MemoryDetails, TurnDetails
from afterword.projects import name_of
from afterword.records import marks, short
from afterword.render.conversations import conversation_text
from afterword.render.memories import memory_line, origin, turn_text
from afterword.search.heat import is_retired
from afterword.text.sizes import count, one_line
from afterword.times import minute

_SHOWN = 40


def details_text(found: MemoryDetails | TurnDetails | ConversationDetails) -> str:
    if isinstance(found, ConversationDetails):
        return conversation_text(found)
    if isinstance(found, TurnDetails):
        before, after = ([turn_text(turn, 400) for turn in side] for side in (found.before, found.after))
        return "\n\n".join([*before, f">>> {turn_text(found)}", *after])
    links = [link for link in found.links if link.relation not in ("supersedes", "conflicts")]
    states = {"pinned": found.pinned, "protected": found.protected, "retired": is_retired(found)}
    use = found.usage
    facts = {
        "id": found.id,
        "kind": ", ".join([found.kind, *(name for name, holds in states.items() if holds), *marks(found)]),
        "project": name_of(found.project),
        "source": origin(found.source),
        "confidence": f"{found.confidence:g}",
        "privacy": found.privacy,
        "key": found.key,
        "claim": found.claim and f"{found.claim.key} = {found.claim.value}",
        "deadline": found.deadline and minute(found.deadline),
        "cues": "; ".join(found.cues),
        "tags": ", ".join(found.tags),
        "files": ", ".join(found.files),
        "repeated": len(found.repeats),
        "also put as": "; ".join(dict.fromkeys(one_line(r.quote, 200) for r in found.repeats[-5:] if r.quote)),
        "heat": f"{found.heat:.2f}",
        "used": use.uses,
        "rated": (use.helpful or use.wrong) and f"{use.helpful} helpful, {use.wrong} wrong",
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


def consolidated_text(done: Consolidated) -> str:
    lines = [
        f"{step.action:<10} {', '.join(map(short, step.memories))}: {step.reason}" for step in done.changes[:_SHOWN]
    ]
    lines += [f"… and {len(done.changes) - _SHOWN:,} more."] if len(done.changes) > _SHOWN else []
    changes = count(len(done.changes), "change")
    if not done.changes:
        lines.append("Nothing to tidy.")
    elif done.run:
        lines.append(f"Made {changes}. `afterword undo {short(done.run)}` reverses the whole run.")
    else:
        lines.append(f"Would make {changes}. Nothing was changed.")
    return "\n".join(
        lines
        + [
            f"Proposed: {found.key} = {found.value}, from {', '.join(found.sources)}. "
            f"Accept it with `afterword promote {short(found.id)}`."
            for found in done.proposals
            if found.eligible
        ]
    )
