"""Finding the guards, rules and other items that are passed over because they cannot be read."""

from __future__ import annotations

from collections.abc import Iterator

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.items import FAMILIES
from afterword.records import Check, short
from afterword.store import items, ledger
from afterword.text.sizes import one_line


def checks(home: Home) -> Iterator[Check]:
    try:
        broken = items.unreadable(home.db)
    except (AfterwordError, ValueError):
        yield Check(
            "Items", "fault", "They cannot be read, so no guard is in force.", "Run `afterword doctor --repair`."
        )
        return
    for item, cause in broken:
        family, is_known = one_line(item.family, 40), item.family in FAMILIES.values()
        effect = "stops nothing" if item.family == "guard" else "is skipped"
        events = ledger.about(home.db, item.id)
        undo = f"take it back with `afterword undo {short(events[-1].id)}`" if events else "run `afterword rebuild`"
        yield Check(
            "Items",
            "fault" if item.family == "guard" else "warning",
            f"The {family} {short(item.id)} cannot be read, and {effect}. {cause}",
            f"{undo.capitalize()}, and add it again." if is_known else f"Upgrade Afterword, or {undo}.",
        )
