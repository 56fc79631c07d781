"""The word index and the vectors, for two pools of passages: turns and memories.

The word tables are contentless: they hold terms and no text, and a row is deleted by naming its terms again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from afterword.records import Memory
from afterword.store.database import Database, Row, as_json, hash64
from afterword.text.split import passage_spans
from afterword.text.terms import terms

Pool = Literal["turn", "memory"]
POOLS: tuple[Pool, ...] = ("memory", "turn")
_AMONG = "IN (SELECT value FROM json_each(?))"
_TEXT = {"memory": "p.text", "turn": "(SELECT substr(text, start + 1, stop - start) FROM turns WHERE number = p.owner)"}


class IndexedPassage(NamedTuple):
    start: int
    stop: int
    length: int
    hash: int
    terms: str


def passages_of(text: str) -> list[IndexedPassage]:
    """The slow part of indexing a turn, apart so that it can be done before the write lock is taken."""
    passages = []
    for start, stop in passage_spans(text):
        found = terms(text[start:stop])
        passages.append(IndexedPassage(start, stop, len(found), hash64(text[start:stop].strip()), " ".join(found)))
    return passages


def generation(db: Database) -> int:
    """Changes whenever passages were removed or moved, which a reader that only looks for new rows would miss."""
    return int(db.meta("index_generation", 0))


def note_moved(db: Database) -> None:
    db.set_meta("index_generation", generation(db) + 1)


def add_turns(db: Database, turns: Sequence[tuple[int, list[IndexedPassage]]]) -> None:
    # In two steps, because FTS5 writes out its buffer whenever another statement with a journal runs.
    sql = "INSERT INTO turn_passages (owner, start, stop, length, hash) VALUES (?, ?, ?, ?, ?)"
    words = [(db.run(sql, turn, *passage[:4]).lastrowid, passage.terms) for turn, found in turns for passage in found]
    db.run_many("INSERT INTO turn_words (rowid, terms) VALUES (?, ?)", words)


def remove_turn(db: Database, turn: int, text: str) -> None:
    for number, start, stop in db.rows("DELETE FROM turn_passages WHERE owner = ? RETURNING number, start, stop", turn):
        _remove_words(db, "turn", number, " ".join(terms(text[start:stop])))
    note_moved(db)


def _remove_words(db: Database, pool: Pool, passage: int, words: str) -> None:
    db.run(f"INSERT INTO {pool}_words ({pool}_words, rowid, terms) VALUES ('delete', ?, ?)", passage, words)


def memory_texts(memory: Memory) -> list[str]:
    """What is embedded for a memory: its passages, then its cues."""
    return [memory.text[start:stop].strip() for start, stop in passage_spans(memory.text)] + list(memory.cues)


def set_memory(db: Database, owner: int, memory: Memory) -> None:
    texts = memory_texts(memory)
    labels = " ".join([*memory.tags, *memory.files, memory.key or "", memory.claim.key if memory.claim else ""])
    wanted = [
        (at >= len(texts) - len(memory.cues), text, " ".join(terms(text if at else f"{text} {labels}")))
        for at, text in enumerate(texts)
    ]
    stored = db.rows("SELECT number, is_cue, text, terms FROM memory_passages WHERE owner = ? ORDER BY number", owner)
    if [row[1:] for row in stored] == wanted:
        return
    if stored:
        for number, _, _, words in stored:
            _remove_words(db, "memory", number, words)
        db.run("DELETE FROM memory_passages WHERE owner = ?", owner)
        db.set_meta("memory_generation", db.meta("memory_generation", 0) + 1)
    for is_cue, text, words in wanted:
        row = (owner, is_cue, text, words, len(words.split()), hash64(text))
        number = db.run("INSERT INTO memory_passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row).lastrowid
        db.run("INSERT INTO memory_words (rowid, terms) VALUES (?, ?)", number, words)


def recreate(db: Database) -> None:
    """Empty both indexes and index the archive again. Vectors stay: they are keyed by content."""
    for pool in POOLS:
        db.run(f"DELETE FROM {pool}_passages")
        db.run(f"INSERT INTO {pool}_words ({pool}_words) VALUES ('delete-all')")
    for tier in TIERS:
        db.set_meta(f"embedded {tier.name}", None)
    last = 0
    while batch := db.rows("SELECT number, text FROM turns WHERE number > ? ORDER BY number LIMIT 2000", last):
        add_turns(db, [(number, passages_of(text)) for number, text in batch])
        last = batch[-1][0]
    note_moved(db)


def purge(db: Database) -> None:
    """A deleted term stays in the index's pages until they are merged, and a vector says much about its text."""
    for pool in POOLS:
        db.run(f"INSERT INTO {pool}_words ({pool}_words) VALUES ('optimize')")
    db.run(
        "DELETE FROM vectors WHERE hash NOT IN (SELECT hash FROM turn_passages UNION SELECT hash FROM memory_passages)"
    )


def quoted(term: str) -> str:
    """The one way in which text reaches FTS5's query syntax."""
    return '"' + term.replace('"', '""') + '"'


def postings(db: Database, pool: Pool, term: str, limit: int) -> str:
    """The passage of each occurrence of a term, oldest first, joined by commas."""
    sql = f"SELECT group_concat(doc) FROM (SELECT doc FROM {pool}_postings WHERE term = ? LIMIT ?)"
    return db.value(sql, term, limit) or ""


def newest_postings(db: Database, pool: Pool, term: str, limit: int) -> str:
    inner = f"SELECT rowid FROM {pool}_words WHERE {pool}_words MATCH ? ORDER BY rowid DESC LIMIT ?"
    return db.value(f"SELECT group_concat(rowid) FROM ({inner})", quoted(term), limit) or ""


def holding(db: Database, pool: Pool, term: str, passages: Sequence[int]) -> list[int]:
    """Which of a few passages hold a term, without reading the rest of its postings."""
    sql = f"SELECT value FROM json_each(?) CROSS JOIN {pool}_words ON {pool}_words.rowid = value WHERE {pool}_words MATCH ?"
    return db.column(sql, as_json(passages), quoted(term))


def version(db: Database, pool: Pool) -> Row:
    """Generation, last passage and last vector: equal values mean that a loaded copy of the pool is current."""
    names = "'index_generation'" + (", 'memory_generation'" if pool == "memory" else "")
    return db.rows(
        f"SELECT (SELECT total(value) FROM meta WHERE name IN ({names})),"
        f"(SELECT coalesce(max(number), 0) FROM {pool}_passages), (SELECT coalesce(max(number), 0) FROM vectors)"
    )[0]


def passages_after(db: Database, pool: Pool, number: int, embedder: int) -> Iterator[Row]:
    """Number, owner, length, whether it is a cue, and its vector's number (or 0) and vector."""
    return db.stream(
        f"SELECT p.number, owner, length, {'is_cue' if pool == 'memory' else 0}, coalesce(v.number, 0), vector "
        f"FROM {pool}_passages p LEFT JOIN vectors v ON v.hash = p.hash AND embedder = ? "
        "WHERE p.number > ? ORDER BY p.number",
        embedder,
        number,
    )


def vectors_after(db: Database, pool: Pool, vector: int, passage: int, embedder: int) -> Iterator[Row]:
    """Passage, vector number and vector, for older passages that have gained a vector."""
    return db.stream(
        f"SELECT p.number, v.number, vector FROM vectors v CROSS JOIN {pool}_passages p ON p.hash = v.hash "
        "WHERE v.number > ? AND +embedder = ? AND +p.number <= ?",
        vector,
        embedder,
        passage,
    )


def vectors(db: Database, numbers: Sequence[int]) -> list[bytes | None]:
    """In the order asked for."""
    return db.column(
        "SELECT vector FROM json_each(?) LEFT JOIN vectors ON number = value ORDER BY key", as_json(numbers)
    )


def vectors_of_texts(db: Database, embedder: int, texts: Sequence[str]) -> list[bytes | None]:
    sql = "SELECT vector FROM json_each(?) LEFT JOIN vectors ON hash = value AND embedder = ? ORDER BY key"
    return db.column(sql, as_json([hash64(text) for text in texts]), embedder)


def texts(db: Database, pool: Pool, passages: Sequence[int]) -> dict[int, str]:
    rows = db.rows(f"SELECT number, {_TEXT[pool]} FROM {pool}_passages p WHERE number {_AMONG}", as_json(passages))
    return {number: text.strip() for number, text in rows}


def embedder_number(db: Database, identity: str) -> int:
    """0 if that model has stored no vector."""
    return int(db.value("SELECT number FROM embedders WHERE identity = ?", identity) or 0)


class Tier(NamedTuple):
    """Passages that are embedded together, before the next tier's."""

    name: str
    pool: Pool
    condition: str
    read: int | None = None  # how many characters of each passage's words are embedded; None: all, as it stands


_OF_TURN = "EXISTS (SELECT 1 FROM turns t WHERE t.number = p.owner AND {})"
_IS_MID_WORK = (
    "EXISTS (SELECT 1 FROM tool_calls c WHERE c.conversation = t.conversation AND c.position = t.position + 1)"
)
# What people said and what the agent reported come first. Words alone find the rest, which nobody looks for by meaning: the
# line before a tool call, the end of a long paste, and a summary, which retells its conversation.
_SPOKEN = f"p.start < 6000 AND t.role != 'summary' AND (t.role != 'assistant' OR NOT {_IS_MID_WORK})"
_ON_THE_WAY = f"p.start < 2000 AND t.role = 'assistant' AND p.stop >= 200 AND {_IS_MID_WORK}"
TIERS = (
    Tier("memories", "memory", "1"),
    Tier("spoken", "turn", _OF_TURN.format(_SPOKEN), 600),
    Tier("on the way", "turn", _OF_TURN.format(_ON_THE_WAY), 360),
)


def _without_vector(db: Database, tier: Tier, embedder: int) -> tuple[str, tuple[int, int]]:
    """A clause and its values. Passages only ever get higher numbers, so those that were done are not looked at again."""
    done_by, done = db.meta(f"embedded {tier.name}", (0, 0))
    missing = "NOT EXISTS (SELECT 1 FROM vectors WHERE hash = p.hash AND embedder = ?)"
    clause = f"FROM {tier.pool}_passages p WHERE p.number > ? AND {missing} AND {tier.condition}"
    return clause, (done if done_by == embedder else 0, embedder)


def unembedded(db: Database, tier: Tier, embedder: int, limit: int) -> list[tuple[int, str]]:
    clause, values = _without_vector(db, tier, embedder)
    rows = db.rows(f"SELECT p.number, {_TEXT[tier.pool]} {clause} ORDER BY p.number LIMIT ?", *values, limit)
    return [(number, text.strip()) for number, text in rows]


def note_embedded(db: Database, tier: Tier, embedder: int, passage: int) -> None:
    db.set_meta(f"embedded {tier.name}", (embedder, passage))


def pace(db: Database) -> float:
    """The seconds that embedding a passage has taken lately, or 0."""
    return float(db.meta("embedding pace", 0))


def note_pace(db: Database, seconds: float) -> None:
    db.set_meta("embedding pace", 0.9 * (pace(db) or seconds) + 0.1 * seconds)


def count_unembedded(db: Database, embedder: int) -> int:
    clauses = (_without_vector(db, tier, embedder) for tier in TIERS)
    return sum(db.value(f"SELECT count(*) {clause}", *values) for clause, values in clauses)


def count_passages(db: Database) -> int:
    return sum(db.value(f"SELECT count(*) FROM {pool}_passages") for pool in POOLS)


def add_vectors(db: Database, identity: str, embedded: Sequence[tuple[str, bytes]]) -> None:
    """Only for text that is still stored: it may have been erased while the model ran."""
    db.run("INSERT OR IGNORE INTO embedders (identity) VALUES (?)", identity)
    embedder = embedder_number(db, identity)
    db.run_many(
        "INSERT OR IGNORE INTO vectors (hash, embedder, vector) SELECT ?1, ?2, ?3 WHERE "
        "EXISTS (SELECT 1 FROM turn_passages WHERE hash = ?1) OR EXISTS (SELECT 1 FROM memory_passages WHERE hash = ?1)",
        [(hash64(text), embedder, vector) for text, vector in embedded],
    )


def drop_other_embedders(db: Database, embedder: int) -> None:
    if embedder and db.value("SELECT 1 FROM embedders WHERE number != ?", embedder):
        with db.write():
            db.run("DELETE FROM vectors WHERE embedder != ?", embedder)
            db.run("DELETE FROM embedders WHERE number != ?", embedder)
            note_moved(db)
