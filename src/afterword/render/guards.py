"""Guards and proposals for them as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from afterword.items import Guard
from afterword.records import short
from afterword.text.sizes import count, one_line
from afterword.times import day

if TYPE_CHECKING:
    from afterword.guards.proposals import ProposedGuard

_SHOWN = 3
_PROPOSERS = {"agent": "by an agent", "import": "by an import", "lesson": "for the lesson"}


def guard_text(guard: Guard) -> str:
    forms = [*(f"`{one_line(form, 1000)}`" for form in guard.commands), *(f"edits to `{path}`" for path in guard.paths)]
    text = f"[{short(guard.id)}] {'ask about' if guard.ask else 'refuse'} {' or '.join(forms)}"
    text += f" until `{guard.after}` has succeeded" if guard.after else ""
    notes = [*([] if guard.project else ["global"]), *(["off"] if guard.state == "off" else [])]
    return text + (f" ({', '.join(notes)})" if notes else "") + (f": {one_line(guard.say, 1000)}" if guard.say else "")


def added_text(guard: Guard) -> str:
    if guard.state == "proposed":
        return (
            f"Proposed {guard_text(guard)}\nIt is not in force, because only a person may turn a guard on. "
            f"They can run `afterword guard accept {short(guard.id)}` in their own terminal."
        )
    if guard.state == "declined":
        return f"The user has declined {guard_text(guard)}"
    return f"{'In force' if guard.state == 'on' else 'The user has turned this off'}: {guard_text(guard)}"


def proposal_text(guard: ProposedGuard) -> str:
    origin = _PROPOSERS.get(guard.proposed_by or "", "earlier") + (f" {short(guard.memory)}" if guard.memory else "")
    stopped = guard.would_have_stopped[:_SHOWN]
    calls = [f"    {f'{day(call.time)} ' if call.time else ''}{one_line(call.text, 100)}" for call in stopped]
    ending = "." if not stopped else ":" if guard.times == len(stopped) else ", most recently:"
    heading = f"  Proposed {origin}. It would have stopped {count(guard.times, 'past call')}{ending}"
    return "\n".join([guard_text(guard), heading, *calls])


def guards_text(guards: Sequence[Guard], proposals: Sequence[ProposedGuard]) -> str:
    text = "\n".join(map(guard_text, guards)) or "No guard here yet."
    if not proposals:
        return text
    advice = "Turn one on with `afterword guard accept ID`, or decline it with `afterword guard remove ID`."
    return "\n".join([text, "", "Proposed, and not in force:", *map(proposal_text, proposals), advice])
