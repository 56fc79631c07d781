"""Digests of conversations, and the clues that lead to them. Triggers drop both when a conversation loses text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from afterword.store.database import Database, as_json


class Retelling(NamedTuple):
    """An LLM's account of a conversation."""

    length: int  # how much of the conversation it covers
    title: str
    outcome: str
    open: Sequence[str]


def retelling(db: Database, conversation: int) -> Retelling | None:
    for *parts, still_open in db.rows(
        "SELECT length, title, outcome, open FROM retellings WHERE conversation = ?", conversation
    ):
        return Retelling._make([*parts, msgspec.json.decode(still_open)])
    return None


def retell(db: Database, conversation: int, told: Retelling) -> None:
    db.run("INSERT OR REPLACE INTO retellings VALUES (?, ?, ?, ?, ?)", conversation, *told[:3], as_json(told.open))
    db.run("UPDATE digests SET length = -1 WHERE conversation = ?", conversation)
