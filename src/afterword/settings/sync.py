"""The settings of sync."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declaring import setting


@dataclass(frozen=True)
class Sync:
    automatic: bool = setting(True, "Let the worker sync saved targets.")
