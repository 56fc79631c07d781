"""The library: editing, rating, staleness and consolidation."""

from __future__ import annotations

from afterword.api.base import Base


class Upkeep(Base):
    pass
