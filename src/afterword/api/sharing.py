"""The library: sharing and sync."""

from __future__ import annotations

from afterword.api.base import Base


class Sharing(Base):
    pass
