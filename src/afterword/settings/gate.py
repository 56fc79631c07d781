"""The settings of the completion gate."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.declaring import setting


@dataclass(frozen=True)
class Gate:
    enabled: bool = setting(False, "Send the agent back once when it claims to be done and is not.")
