"""Turning finished conversations into memories."""

from __future__ import annotations

from afterword.home import Home


def learn(home: Home) -> None:
    """Distil whatever the archive has gained since the last call."""
