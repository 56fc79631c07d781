"""The library: distilling, seeding and the profile."""

from __future__ import annotations

from afterword.api.base import Base


class Learning(Base):
    pass
