"""The plan of an erasure, as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from afterword.erase.plan import Affected, Removed
from afterword.records import short
from afterword.text.sizes import count, one_line

_SHOWN = 15


def amount_text(removed: Removed) -> str:
    whole, part = _counted(removed.erased), _counted(removed.changed)
    parts = [*filter(None, [whole, part and f"text in {part}"])]
    return " and ".join(parts) or _cleared(removed) or "nothing"


def plan_text(plan: Removed, *, whole: bool) -> str:
    limit = None if whole else _SHOWN
    lines = [
        *_listed("Erased whole:", plan.erased, limit),
        *_listed("Losing a passage:", plan.changed, limit),
        *([f"Cleared: {_cleared(plan)}."] if plan.cleared and (plan.erased or plan.changed) else []),
        *(["Backups deleted and wikis written again:", *(f"  {file}" for file in plan.files)] if plan.files else []),
        *_listed("These look alike and stay. Add --also ID to erase one too:", plan.look_alikes, limit),
        *plan.warnings,
    ]
    return "\n".join(lines)


def transcripts_text(removed: Removed) -> str:
    in_a_conversation = any(one.type in ("turn", "tool call") for one in (*removed.erased, *removed.changed))
    return (
        "The agent's own transcript is not changed. What was erased will not be read from it again." * in_a_conversation
    )


def look_alikes_text(removed: Removed) -> str:
    heading = "These look alike and were kept. `afterword forget ID --erase` erases one:"
    return "\n".join(_listed(heading, removed.look_alikes, _SHOWN, rest=""))


def _counted(listed: list[Affected]) -> str:
    return ", ".join(count(number, kind) for kind, number in Counter(one.type for one in listed).items())


def _cleared(plan: Removed) -> str:
    return ", ".join(f"{kind} ×{number:,}" for kind, number in plan.cleared.items())


def _listed(
    heading: str, listed: list[Affected], limit: int | None, rest: str = "; --dry-run lists all"
) -> Iterator[str]:
    yield from [heading] if listed else []
    for one in listed[:limit]:
        yield f"  [{short(one.id)}] {one.type} ({one.reason})" + (f": {one_line(one.text, 90)}" if one.text else "")
    if limit and len(listed) > limit:
        yield f"  … and {len(listed) - limit:,} more{rest}"
