"""Declaring a setting. Its type is checked on reading; `Annotated[int, Meta(ge=1)]` adds a range."""

from __future__ import annotations

from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def setting(default: T, meaning: str) -> T:
    return field(default=default, metadata={"meaning": meaning})
