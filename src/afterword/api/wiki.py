"""The library: the wiki."""

from __future__ import annotations

from afterword.api.base import Base


class Wiki(Base):
    pass
