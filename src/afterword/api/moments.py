"""The library: checkpoints, workflows, triggers, reminders, rules and commitments."""

from __future__ import annotations

from afterword.api.base import Base


class Moments(Base):
    pass
