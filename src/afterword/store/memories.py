"""Reading current memories, their links and their conflicts."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from afterword.errors import StoreDamaged
from afterword.records import Memory
from afterword.store.database import Database, as_json, hash64

_decode = msgspec.json.Decoder(Memory).decode
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Link:
    memory: str
    relation: str
    other: str
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """Which memories to look among. Times are in milliseconds."""

    project: str | None = None  # with the global ones; None for every project
    history: bool = False
    kinds: tuple[str, ...] = ()
    without_kinds: tuple[str, ...] = ()
    tag: str | None = None
    file: str | None = None
    host: str | None = None
    branch: str | None = None
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    excluded: tuple[str, ...] = ()  # ids
    learned: bool = False  # only what a model or a rule drew from a conversation

    def sql(self, ended: str) -> tuple[str, list[object]]:
        """`ended` lists the statuses that count as history."""
        history = self.history or self.as_of is not None
        conditions: dict[str, object] = {
            f"+status IN (?, {ended})" if history else "status = ?": "active",
            "project IN (?, '')": self.project,
            f"kind {_AMONG}": as_json(self.kinds) if self.kinds else None,
            f"kind NOT {_AMONG}": as_json(self.without_kinds) if self.without_kinds else None,
            "EXISTS (SELECT 1 FROM json_each(record, '$.tags') WHERE lower(value) = lower(?))": self.tag,
            "id IN (SELECT memory FROM memory_files WHERE instr('/' || path || '/', '/' || ? || '/'))": self.file,
            "json_extract(record, '$.source.host') = ?": self.host,
            "EXISTS (SELECT 1 FROM turns WHERE host_id = turn AND branch = ?)": self.branch,
            f"id NOT {_AMONG}": as_json(self.excluded) if self.excluded else None,
            "turn NOT NULL AND json_extract(record, '$.source.name') LIKE ?": "model:%" if self.learned else None,
            "observed >= ?": self.since,
            "observed <= ?": self.until,
            "? >= observed": self.as_of,
            "(ended IS NULL OR ended > ?)": None if self.history else self.as_of,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(given), list(given.values())


def wording(text: str) -> int:
    """Equal for texts that differ only in spacing, a closing full stop or the case of ordinary words."""
    words = unicodedata.normalize("NFC", text).strip().rstrip(".。").split()
    return hash64(" ".join(word.lower() if re.fullmatch(r"[^\W\d_]+[,.;:!?]?", word) else word for word in words))


def select(db: Database, clause: str, *values: object) -> list[Memory]:
    rows = db.rows(f"SELECT record, EXISTS (SELECT 1 FROM stale WHERE memory = m.id) FROM memories m {clause}", *values)
    try:
        return [replace(_decode(record), stale=True) if stale else _decode(record) for record, stale in rows]
    except msgspec.DecodeError as error:
        raise StoreDamaged(f"A stored memory cannot be read ({error}). Run `afterword rebuild`.") from error


def get(db: Database, identifier: str) -> Memory | None:
    return next(iter(select(db, "WHERE id = ?", identifier)), None)


def get_many(db: Database, identifiers: Iterable[str]) -> dict[str, Memory]:
    return {memory.id: memory for memory in select(db, f"WHERE id {_AMONG}", as_json(list(identifiers)))}


def by_number(db: Database, numbers: Sequence[int]) -> dict[int, Memory]:
    listed = as_json(numbers)
    with db.snapshot():
        found = db.column(f"SELECT number FROM memories WHERE number {_AMONG} ORDER BY number", listed)
        return dict(zip(found, select(db, f"WHERE number {_AMONG} ORDER BY number", listed), strict=True))


def starting_with(db: Database, prefix: str) -> list[str]:
    return db.column("SELECT id FROM memories WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2", prefix)


def listed(db: Database, scope: Scope, limit: int = -1, offset: int = 0) -> list[Memory]:
    """Newest first."""
    where, values = scope.sql("'superseded', 'fulfilled', 'forgotten'")
    return select(db, f"WHERE {where} ORDER BY clock DESC, id LIMIT ? OFFSET ?", *values, limit, offset)


def numbers_in(db: Database, scope: Scope) -> list[int]:
    """For searching, which never finds what was forgotten."""
    where, values = scope.sql("'superseded', 'fulfilled'")
    return db.column(f"SELECT number FROM memories WHERE {where}", *values)


def pinned(db: Database, project: str) -> list[Memory]:
    return select(db, "WHERE pinned AND project IN (?, '') AND +status = 'active' ORDER BY clock DESC", project)


def most_confident(db: Database, project: str, limit: int, *, elsewhere: bool = False) -> list[Memory]:
    """Of the project and the global ones, or of all other projects."""
    order = "ORDER BY json_extract(record, '$.confidence') DESC, clock DESC LIMIT ?"
    return select(
        db, f"WHERE project {'NOT' if elsewhere else ''} IN (?, '') AND status = 'active' {order}", project, limit
    )


def commitments(db: Database, project: str | None) -> list[Memory]:
    return listed(db, Scope(project=project, kinds=("commitment",)))


def count_active(db: Database, project: str) -> int:
    return int(db.value("SELECT count(*) FROM memories WHERE project IN (?, '') AND status = 'active'", project))


def counts(db: Database, column: str) -> dict[str, int]:
    """Memories by `status`, or active ones by `kind` or `project`."""
    active = "" if column == "status" else "WHERE status = 'active'"
    return dict(db.rows(f"SELECT {column}, count(*) FROM memories {active} GROUP BY 1 ORDER BY 2 DESC"))


def with_wording(db: Database, project: str | None, text: str) -> list[Memory]:
    """In any status."""
    return select(db, "WHERE wording = ? AND +project = ? ORDER BY clock", wording(text), project or "")


def with_key(db: Database, project: str | None, key: str) -> list[Memory]:
    return select(db, "WHERE key = ? AND +project = ? AND +status = 'active' ORDER BY clock", key, project or "")


def from_turns(db: Database, turns: Sequence[str]) -> list[Memory]:
    return select(db, f"WHERE turn {_AMONG} ORDER BY clock", as_json(turns))


def about_files(db: Database, project: str, paths: Sequence[str]) -> list[Memory]:
    cited = f"SELECT memory FROM memory_files WHERE path {_AMONG}"
    clause = f"WHERE id IN ({cited}) AND +project IN (?, '') AND +status = 'active' ORDER BY clock DESC"
    return select(db, clause, as_json(paths), project)


def links_of(db: Database, identifier: str) -> list[Link]:
    """In both directions."""
    return [Link(*row) for row in db.rows("SELECT * FROM links WHERE memory = ?1 OR other = ?1", identifier)]


def links_by(db: Database, relations: Sequence[str] | None = None) -> list[Link]:
    """None: of every relation."""
    sql = "SELECT * FROM links WHERE ?1 = 'null' OR relation IN (SELECT value FROM json_each(?1))"
    return [Link(*row) for row in db.rows(sql, as_json(relations))]


def replaced_by(db: Database) -> dict[str, list[str]]:
    """What each memory has superseded, whether as a new version or by winning a conflict."""
    found = defaultdict[str, list[str]](list)
    sql = "SELECT value, m.id FROM memories m, json_each(record, '$.superseded_by') WHERE status != 'active' ORDER BY clock DESC"
    for winner, loser in db.rows(sql):
        found[winner].append(loser)
    return found


def successors_of_erased(db: Database) -> list[tuple[Memory, str]]:
    """Each memory that was saved in place of one that is erased, with that one's id."""
    pairs = db.rows(
        "SELECT l.memory, l.other FROM links l JOIN memories old ON old.id = l.other "
        "WHERE relation = 'supersedes' AND +old.status = 'erased'"
    )
    found = get_many(db, (new for new, _ in pairs))
    return [(found[new], old) for new, old in pairs if new in found and old in found[new].supersedes]


_RIVALS = """
    SELECT a.id, b.id FROM memories a JOIN memories b ON a.claim_key = b.claim_key AND a.claim_value != b.claim_value
    WHERE a.claim_key IS NOT NULL AND (+a.project = +b.project OR '' IN (a.project, b.project)) {0}
    UNION SELECT a.id, b.id FROM memories a JOIN memories b ON a.key = b.key AND +a.project = +b.project
    WHERE a.key IS NOT NULL {0}
    UNION SELECT a.id, b.id FROM links JOIN memories a ON a.id = memory JOIN memories b ON b.id = other
    WHERE relation = 'conflicts' {0}
    UNION SELECT a.id, b.id FROM links JOIN memories a ON a.id = other JOIN memories b ON b.id = memory
    WHERE relation = 'conflicts' {0}
"""


def conflicts(db: Database, identifiers: Sequence[str] | None = None) -> dict[str, list[str]]:
    """Each active memory's active rivals: by claim, by key, by a recorded disagreement, or as edits of one original."""
    among = "" if identifiers is None else "AND a.id IN (SELECT value FROM json_each(?1))"
    values = () if identifiers is None else (as_json(identifiers),)
    live = f"AND a.id != b.id AND +a.status = 'active' AND +b.status = 'active' {among}"
    rivals: dict[str, set[str]] = defaultdict(set)
    settled = {frozenset(pair) for pair in db.rows("SELECT memory, other FROM links WHERE relation = 'compatible'")}
    for one, other in db.rows(_RIVALS.format(live), *values) + _parallel_edits(db):
        if (identifiers is None or one in identifiers) and {one, other} not in settled:
            rivals[one].add(other)
    return {one: sorted(others) for one, others in rivals.items()}


def _parallel_edits(db: Database) -> list[tuple[str, ...]]:
    """Active memories that descend from one original along different branches."""
    rows = db.rows(
        """WITH RECURSIVE descent (origin, id) AS (
            SELECT other, other FROM links WHERE relation = 'supersedes' GROUP BY other HAVING count(*) > 1
            UNION SELECT origin, memory FROM descent JOIN links ON other = descent.id AND relation = 'supersedes'
        ) SELECT group_concat(id) FROM descent JOIN memories USING (id) WHERE +status = 'active' AND id != origin
        GROUP BY origin"""
    )
    groups = [ids.split(",") for (ids,) in rows]
    return [(one, other) for group in groups for one in group for other in group if one != other]
