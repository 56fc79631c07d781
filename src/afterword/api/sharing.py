"""The library: sharing and sync."""

from __future__ import annotations

from afterword.api.base import Base
from afterword.records import Memory
from afterword.sync import sharing


class Sharing(Base):
    def share(self, id: str) -> Memory:
        """Let sync carry a memory to the team. Its earlier versions and the quote of its source stay private."""
        return sharing.share(self._home, id)

    def accept(self, id: str) -> Memory:
        """Trust a teammate's memory as your own, with its pin if it has one."""
        return sharing.accept(self._home, id)
