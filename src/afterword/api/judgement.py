"""The library: decisions, plans, predictions and the completion gate."""

from __future__ import annotations

from afterword.api.base import Base


class Judgement(Base):
    pass
