"""The settings of distillation."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declaring import setting


@dataclass(frozen=True)
class Learning:
    enabled: bool = setting(True, "Turn finished conversations into memories.")
