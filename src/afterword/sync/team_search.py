"""Searching every project's shared memories on the server. It names candidates; their events are folded here, by the
same rules as a teammate's that arrive by sync, and nothing is stored."""

from __future__ import annotations

from collections import defaultdict

from afterword.errors import BadInput
from afterword.home import Home
from afterword.records import Hit, Memory
from afterword.search import embedding
from afterword.store import fold, sync
from afterword.store.ledger import Event
from afterword.sync import connect, team_index
from afterword.sync.addresses import is_server
from afterword.sync.connect import Connection
from afterword.sync.transport import flaw, printable
from afterword.text.terms import terms

# Chosen by eye, not fitted: words break ties between similar texts, and find identifiers that vectors miss.
_WORDS_WEIGHT = 0.4
_WEAK_BELOW = 0.3
_MOST_TERMS = 16


def search(home: Home, query: str, limit: int) -> list[Hit]:
    servers = [target.address for target in sync.targets(home.db) if is_server(target.address) and not target.personal]
    if not servers:
        raise BadInput("Searching the team needs a server. Set one up with `afterword sync postgresql://…`.")
    # The query leaves this machine, so it is treated like anything else that does.
    query = home.storable()(query[:4000])
    hits = {hit.id: hit for address in servers for hit in _search_one(home, address, query, limit)}
    return sorted(hits.values(), key=lambda hit: (-hit.score, hit.id))[:limit]


def _search_one(home: Home, address: str, query: str, limit: int) -> list[Hit]:
    # Some candidates will turn out to be superseded or forgotten.
    wanted, words = 5 * limit + 40, list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
    with connect.connected(address, {}) as connection:
        if not connect.version(connection):
            return []
        similar = _by_vector(home, connection, query, wanted)
        found = _active(connection, [*similar, *_by_words(connection, words, wanted, any_will_do=not similar)])
    hits, least = [], min(similar.values(), default=0.0)
    for memory in found:
        covered = len(set(words).intersection(team_index.words_in(memory))) / max(len(words), 1)
        signals = {"vector": similar.get(memory.id, least), "words": covered * (_WORDS_WEIGHT if similar else 1)}
        hits.append(_hit(memory, signals))
    return hits


def _by_vector(home: Home, connection: Connection, query: str, wanted: int) -> dict[str, float]:
    model = team_index.model_of(home)
    usable = model and query.strip() and connect.has_table(connection, "vectors")
    vector = embedding.of_texts(home, [query]).get(query) if usable else None
    if vector is None:
        return {}
    # An exact scan: it needs no index to be built, tuned or purged of what was erased.
    sql = """SELECT subject, embedding <=> %s::halfvec FROM afterword.vectors
        WHERE model = %s AND vector_dims(embedding) = %s ORDER BY 2 LIMIT %s"""
    rows = connection.execute(sql, [team_index.as_vector(vector.tolist()), model, len(vector), wanted])
    return {subject: 1 - distance for subject, distance in rows if distance <= 2}


def _by_words(connection: Connection, words: list[str], wanted: int, *, any_will_do: bool) -> list[str]:
    sql = "SELECT subject FROM afterword.words WHERE words @> %(words)s::text[] LIMIT %(wanted)s"
    if any_will_do:
        sql = """SELECT subject FROM afterword.words WHERE words && %(words)s::text[]
            ORDER BY (SELECT count(*) FROM unnest(%(words)s::text[]) word WHERE word = ANY (words)) DESC LIMIT %(wanted)s"""
    return [subject for (subject,) in connection.execute(sql, {"words": words, "wanted": wanted})] if words else []


def _active(connection: Connection, subjects: list[str]) -> list[Memory]:
    events: dict[str, dict[str, Event]] = defaultdict(dict)
    authors = {}
    sql = f"{team_index.EVENTS} WHERE subject = ANY (%s) AND e.audience = '' ORDER BY clock, id COLLATE \"C\", stream DESC"
    for shelf, author, owner, *row in connection.execute(sql, [subjects]):
        if not flaw(event := Event._make(row)):
            events[event.subject].setdefault(event.id, event._replace(project=printable(shelf, 200)))
            authors[event.id] = team_index.signed(author, owner)
    folded = (fold.fold(list(about.values()), authors).memory for about in events.values())
    return [memory for memory in folded if memory and memory.status == "active"]


def _hit(memory: Memory, signals: dict[str, float]) -> Hit:
    score = sum(signals.values())
    return Hit(
        id=memory.id,
        type="memory",
        text=memory.text[:1500],
        score=score,
        source=memory.source,
        kind=memory.kind,
        project=memory.project,
        author=memory.author,
        signals=signals,
        weak=score < _WEAK_BELOW,
    )
