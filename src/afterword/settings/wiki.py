"""The settings of the wiki."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declare import setting


@dataclass(frozen=True)
class WikiSettings:
    wikilinks: bool = setting(True, "Write Obsidian's links. False writes ordinary ones, which GitHub follows.")
    timezone: str = setting("", "The zone of the daily logs, such as `Europe/Berlin`. Empty means this machine's.")
