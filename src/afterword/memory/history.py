"""The log of what changed, and undoing any of it but an erasure."""

from __future__ import annotations

from afterword import lookup
from afterword.errors import BadInput
from afterword.home import Home
from afterword.records import LogEntry, short
from afterword.store import fold, items, ledger, memories, projects
from afterword.store.database import Database
from afterword.store.ledger import Event
from afterword.text.sizes import one_line
from afterword.times import from_ms


def log(home: Home, project: str | None, subject: str | None, limit: int, offset: int) -> list[LogEntry]:
    """Newest first."""
    db = home.db
    if subject:
        events = ledger.about(db, subject)[::-1][offset:][: limit if limit >= 0 else None]
    else:
        events = ledger.newest(db, ["", *projects.aliases(db, project)] if project else None, limit, offset)
    return [_entry(db, event) for event in events]


def _entry(db: Database, event: Event) -> LogEntry:
    content = event.content()
    if memory := memories.get(db, event.subject):
        summary = one_line(memory.text, 100)
    else:
        item = items.get(db, event.subject)
        data = item.data if item else content.get("data", {})
        summary = one_line(f"{content.get('family', '')} {_first_text(data)}", 100)
    return LogEntry(
        id=event.id,
        time=from_ms(event.time),
        type=event.type,
        subject=event.subject,
        summary=summary,
        reason=content.get("reason"),
        run=event.run or None,
        project=projects.canonical(db, event.project) or None,
        undone=event.id in ledger.undone(ledger.about(db, event.subject)),
    )


def _first_text(data: object) -> str:
    """What names an item, such as a workflow's phrase or a guard's command."""
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return data if isinstance(data, str) else next(filter(None, map(_first_text, parts)), "")


def undo(home: Home, given: str) -> list[str]:
    """Reverse an event with the rest of its operation, or a whole run. Returns the events that were reversed."""
    db, prefix = home.db, lookup.prefix_of(given).lower()
    with home.change(f"undo of {short(prefix)}") as change:
        groups = [ledger.written_with(db, event) for event in ledger.starting_with(db, "id", prefix)]
        groups += [ledger.of_run(db, run) for run in ledger.starting_with(db, "run", prefix)]
        events = lookup.only(groups, given, "event or run", "log")
        # A link that was made along with a save is a remark about the memory, and can be taken back alone.
        if links := [event for event in events if event.id.startswith(prefix) and event.type == fold.LINKED]:
            events = links if any(event.type == fold.SAVED for event in events) else events
        events = [next(same for same in ledger.about(db, event.subject) if same.id == event.id) for event in events]
        kept = [event for event in events if event.payload is not None]
        if not kept or any(event.type in (ledger.ERASED, ledger.REDACTED) for event in events):
            raise BadInput(f"The event {given} belongs to an erasure or to erased text. Erasing cannot be undone.")
        live = [event for event in kept if event.id not in ledger.undone(ledger.about(db, event.subject))]
        if not live:
            raise BadInput(f"The event {given} is undone already. To bring it back, undo the undo in `afterword log`.")
        live = _without_overtaken(db, live, is_run=any(event.run.startswith(prefix) for event in live))
        history = (other for event in live for other in ledger.about(db, event.subject))
        if home.agent and any(event.content().get("family") == "guard" for event in history):
            raise BadInput("Only a person may undo a change to a guard. Run this from your own terminal.")
        for event in reversed(live):
            change.append(event.subject, event.project, event.visibility, ledger.UNDO, {"event": event.id})
    return [event.id for event in live]


def _without_overtaken(db: Database, events: list[Event], *, is_run: bool) -> list[Event]:
    """Bringing back a version whose successor has been replaced in turn would leave two current ones."""
    saved = memories.get_many(db, (event.subject for event in events if event.type == fold.SAVED))
    later = {key: others for key, memory in saved.items() if (others := set(memory.superseded_by) - saved.keys())}
    overtaken = [event for event in events if event.type == fold.SUPERSEDED and event.content().get("by") in later]
    if overtaken and not is_run:
        middle = overtaken[0].content()["by"]
        raise BadInput(
            f"The version {short(middle)} has since been replaced by {short(min(later[middle]))}. "
            "Undo that first, or edit the current version."
        )
    return [event for event in events if event not in overtaken]
