"""The library: the graph, topics, the story and gaps."""

from __future__ import annotations

from afterword.api.base import Base


class Knowledge(Base):
    pass
