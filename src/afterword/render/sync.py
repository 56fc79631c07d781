"""A sync and the saved targets as plain text."""

from __future__ import annotations

from afterword.projects import name_of
from afterword.records import short
from afterword.sync.results import Synced
from afterword.sync.targets import SyncTarget
from afterword.text.sizes import count, one_line
from afterword.times import minute


def synced_text(synced: Synced, *, dry_run: bool) -> str:
    if dry_run:
        lines = [
            f"{event.type.rpartition('.')[2]:<10} [{short(event.id)}] {one_line(event.text, 200)}"
            for event in synced.leaving
        ]
        return "\n".join([*lines, f"{count(synced.sent, 'event')} would leave."])
    text = f"Sent {count(synced.sent, 'event')}, received {synced.received:,}."
    if synced.received:
        text += f" Memories: {synced.new:,} new, {synced.merged:,} merged, {synced.unchanged:,} unchanged."
    return text + (f" {synced.conflicted:,} in conflict: see `afterword conflicts`." if synced.conflicted else "")


def targets_text(targets: list[SyncTarget]) -> str:
    lines = []
    for target in targets:
        carried = f"{'personal' if target.personal else 'team'}: {', '.join(map(name_of, target.projects))}"
        last = f"last synced {minute(target.last_success)}" if target.last_success else "never synced"
        lines.append(f"{target.address} ({carried}): {last}, {count(target.waiting, 'event')} waiting")
        lines += [f"  {problem}" for problem in filter(None, [target.error, *target.set_aside])]
    return "\n".join(lines)
