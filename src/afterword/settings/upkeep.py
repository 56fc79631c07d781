"""The settings of heat and consolidation."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declare import setting


@dataclass(frozen=True)
class UpkeepSettings:
    cooling: bool = setting(True, "Let unused memories sink in rank.")
    consolidate: bool = setting(True, "Consolidate memories while the worker is idle.")
