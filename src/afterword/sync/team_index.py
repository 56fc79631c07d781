"""What lets a server search shared memories: their words, and their vectors, which each writer supplies for its own."""

from __future__ import annotations

from collections.abc import Iterable

from afterword.home import Home
from afterword.models import files
from afterword.records import Memory
from afterword.store import fold, index
from afterword.store.database import as_json
from afterword.store.ledger import SHARED, Event
from afterword.sync import connect
from afterword.sync.connect import Connection
from afterword.sync.transport import BATCH, printable
from afterword.text.terms import terms

# The shelf, the author and the owner, then an event.
EVENTS = """SELECT shelf, author, owner, id, replica, visibility, project, e.position, clock, time, type, version, subject,
    operation, run, digest, previous, e.hash, salt, payload FROM afterword.events e JOIN afterword.streams ON number = stream"""
_MOST_WORDS = 500


def signed(author: str, owner: str) -> str:
    """A writer chooses their name, but not their role."""
    return printable(owner if author in ("", owner) else f"{printable(author, 60)} ({owner})", 130)


def words_in(memory: Memory) -> list[str]:
    found = terms(" ".join([memory.text, *memory.cues, *memory.tags, *memory.files]))
    return [term for term in dict.fromkeys(found) if len(term) < 100][:_MOST_WORDS]


def words_of(event: Event) -> list[str] | None:
    memory = _saved_by(event)
    return words_in(memory) if memory else None


def _saved_by(event: Event) -> Memory | None:
    return fold.fold([event], {}).memory if event.type == fold.SAVED and event.visibility == SHARED else None


def model_of(home: Home) -> str | None:
    model = home.settings.models.embedder_model
    return files.identity(model) if model else None


def as_vector(numbers: Iterable[float]) -> str:
    return f"[{','.join(f'{number:.4g}' for number in numbers)}]"


def add_vectors(home: Home, connection: Connection, replicas: set[str]) -> None:
    """It catches up from where it stopped, so a model or a pgvector that comes later loses nothing."""
    model = model_of(home)
    if model is None or not connect.has_table(connection, "vectors"):
        return
    behind = """SELECT number, CASE model WHEN %(model)s THEN embedded ELSE 0 END, position FROM afterword.streams
        WHERE replica = ANY (%(replicas)s) AND audience = '' AND owner = session_user
        AND (model <> %(model)s OR embedded < position)
        AND has_function_privilege('afterword.add_vectors(bigint, text, bigint, jsonb)', 'EXECUTE')"""
    for stream, done, end in connection.execute(behind, {"model": model, "replicas": list(replicas)}).fetchall():
        for after in range(done, end, BATCH):
            if not _add_batch(home, connection, model, stream, after, min(end, after + BATCH)):
                return


def _add_batch(home: Home, connection: Connection, model: str, stream: int, after: int, through: int) -> bool:
    from afterword.search import embedding

    rows = connection.execute(
        f"{EVENTS} WHERE stream = %s AND e.position > %s AND e.position <= %s", [stream, after, through]
    )
    saved = {event.position: _saved_by(event) for event in (Event._make(row[3:]) for row in rows)}
    texts = {position: text for position, memory in saved.items() if memory for text in index.memory_texts(memory)[:1]}
    vectors = embedding.of_texts(home, list(texts.values())) if texts else {}
    if vectors.keys() != set(texts.values()):
        return False
    batch = [{"position": position, "embedding": as_vector(vectors[text].tolist())} for position, text in texts.items()]
    connection.execute("SELECT afterword.add_vectors(%s, %s, %s, %s::jsonb)", [stream, model, through, as_json(batch)])
    return True
