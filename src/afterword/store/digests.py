"""Digests of conversations, and the clues that lead to them. Triggers drop both when a conversation loses text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from afterword.records import Digest
from afterword.store.database import Database, as_json, hash64

Clue = tuple[
    Literal["said", "asked", "pair", "branch", "folder", "file", "explains", "ticket", "commit", "subject"], str
]
FULL = 10  # the weight of the strongest clue
_MANY = 2000
_DECODER = msgspec.json.Decoder(Digest)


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


def behind(db: Database, limit: int) -> list[int]:
    """The conversations whose digest is missing or outdated, newest first. A subagent's part has none of its own."""
    sql = "SELECT number FROM conversations c LEFT JOIN digests d ON d.conversation = c.number WHERE d.length IS NOT c.length"
    return db.column(f"{sql} AND (NOT subagent OR host = 'git') ORDER BY updated DESC LIMIT ?", limit)


def current(db: Database, conversation: int, length: int) -> Digest | None:
    record = db.value("SELECT record FROM digests WHERE conversation = ? AND length = ?", conversation, length)
    return _DECODER.decode(record) if record else None


def latest(db: Database, conversation: int) -> Digest | None:
    """It may be a few turns behind."""
    record = db.value("SELECT record FROM digests WHERE conversation = ?", conversation)
    return _DECODER.decode(record) if record else None


def lengths(db: Database, conversations: Sequence[int]) -> list[tuple[int, int]]:
    """Those that have a digest, each with how much of it that covers."""
    sql = "SELECT conversation, length FROM digests WHERE conversation IN (SELECT value FROM json_each(?))"
    return [(number, length) for number, length in db.rows(sql, as_json(conversations))]


def point_weights(db: Database, conversation: int) -> dict[int, float]:
    """By the number of their turn, for the points that still stand."""
    return dict(
        db.rows(
            "SELECT t.number, max(json_extract(point.value, '$.weight')) FROM digests d, json_each(record, '$.points') point "
            "CROSS JOIN turns t ON t.id = json_extract(point.value, '$.turn') "
            "WHERE d.conversation = ? AND NOT json_extract(point.value, '$.taken_back') GROUP BY 1",
            conversation,
        )
    )


def put(db: Database, conversation: int, length: int, digest: Digest, clues: dict[Clue, int]) -> None:
    project = db.value("SELECT project FROM conversations WHERE number = ?", conversation)
    db.run("INSERT OR REPLACE INTO digests VALUES (?, ?, ?)", conversation, length, as_json(digest))
    new = {_hash(project, clue): weight for clue, weight in clues.items()}
    old: dict[int, int] = dict(db.rows("SELECT clue, weight FROM clues WHERE conversation = ?", conversation))
    db.run_many(
        "DELETE FROM clues WHERE clue = ? AND conversation = ?", [(clue, conversation) for clue in old.keys() - new]
    )
    changed = sorted((clue, conversation, weight) for clue, weight in new.items() if old.get(clue) != weight)
    db.run_many("INSERT OR REPLACE INTO clues VALUES (?, ?, ?)", changed)


def led_to(db: Database, project: str, clue: Clue, limit: int = -1) -> dict[int, int]:
    """Conversations and weights, those that were archived last first."""
    sql = "SELECT conversation, weight FROM clues WHERE clue = ? ORDER BY conversation DESC LIMIT ?"
    return dict(db.rows(sql, _hash(project, clue), limit))


def led_to_each(db: Database, project: str, clues: Sequence[Clue], limit: int) -> dict[Clue, dict[int, int]]:
    return {clue: led_to(db, project, clue, limit) for clue in clues}


def spread_of(db: Database, project: str, clue: Clue) -> int:
    return int(db.value("SELECT count(*) FROM clues WHERE clue = ?", _hash(project, clue)))


def first_led_to(db: Database, project: str, clue: Clue) -> int:
    return int(db.value("SELECT min(conversation) FROM clues WHERE clue = ?", _hash(project, clue)) or 0)


def count(db: Database, project: str) -> int:
    """Of the conversations that have a digest or will have one. Among thousands subagents count too, which an index can tell."""
    sql = "SELECT count(*) FROM conversations WHERE project = ?"
    every = int(db.value(sql, project))
    return every if every > _MANY else int(db.value(f"{sql} AND (NOT subagent OR host = 'git')", project))


def fate(db: Database, conversation: int) -> str:
    return db.value("SELECT fate FROM fates WHERE conversation = ?", conversation) or ""


def set_fates(db: Database, fates: dict[int, str]) -> None:
    db.run_many("DELETE FROM fates WHERE conversation = ?", [(number,) for number, fate in fates.items() if not fate])
    db.run_many("INSERT OR REPLACE INTO fates VALUES (?, ?)", [pair for pair in fates.items() if pair[1]])


def clear(db: Database) -> None:
    db.run("DELETE FROM digests")
    db.run("DELETE FROM clues")


def _hash(project: str, clue: Clue) -> int:
    # Six bytes are enough to keep clues apart, and the table is a third smaller.
    return hash64(f"{project}\n{clue[0]}\n{clue[1]}") >> 16
