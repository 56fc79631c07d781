"""The settings of sync."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from afterword.settings.declare import setting


@dataclass(frozen=True)
class Sync:
    automatic: bool = setting(True, "Let the worker sync saved targets.")
    every_seconds: Annotated[int, Meta(ge=1)] = setting(120, "How often the worker looks for what others have sent.")
    author: str = setting("", "Your name on what you share. Empty: git's user.name, else your login.")
