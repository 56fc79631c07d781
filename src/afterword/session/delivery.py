"""Shown means delivered: a hook that gave up waiting must not cost the conversation what it would have been told."""

from __future__ import annotations

from dataclasses import replace

from afterword.home import Home
from afterword.session import spool
from afterword.session.notes import Notes


class Delivery:
    """Of one hook's output. The worker and the hook itself may both answer the same request."""

    def __init__(self, request: int) -> None:
        self.request = request
        self._shown: Notes | None = None

    @property
    def is_pending(self) -> bool:
        return self._shown is not None

    def write(self, home: Home, notes: Notes, *, is_silent: bool) -> None:
        notes = replace(notes, request=self.request)
        if not is_silent:
            notes, self._shown = notes.parted()
        spool.write(home, notes)

    def confirm(self, home: Home) -> None:
        if self._shown:
            spool.write(home, self._shown)
