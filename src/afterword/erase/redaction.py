"""Planning to take secrets out of what is stored, after the rules or the user's patterns have changed."""

from __future__ import annotations

from functools import partial

from afterword.erase import copies
from afterword.erase.plan import ErasurePlan
from afterword.home import Home
from afterword.store.fields import NOT_SECRET
from afterword.text.secrets import redact

DUE = "rescan due"  # a migration sets it when a release knows more shapes of secrets


def offer(home: Home) -> str | None:
    """What `doctor` and the notice of an upgrade say, until the user has run a rescan."""
    if not home.db.meta(DUE):
        return None
    return "This version recognises more secrets. Run `afterword rescan` to take them out of what is stored already."


def find(plan: ErasurePlan, home: Home) -> None:
    inventory, reason = plan.inventory, "it holds a secret"
    plain = partial(redact, own=home.settings.privacy.patterns)
    plan.redacts = True
    for subject in inventory.subjects.values():
        allowed = subject.memory.data.get(NOT_SECRET, ()) if subject.memory else ()
        copies.rewrite(plan, subject.id, partial(plain, allowed=allowed), reason, whole_guards=not home.agent)
    for identifier in inventory.entries:
        copies.rewrite(plan, identifier, plain, reason)
    # A reader's state is mostly the host's ids.
    plan.scraps.update(
        scrap
        for scrap in inventory.scraps
        if (redact if scrap.place.table == "transcripts" else plain)(scrap.text) != scrap.text
    )
