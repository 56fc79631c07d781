"""Giving passages their vectors. No model runs inside a transaction."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afterword.home import Home
from afterword.models import files
from afterword.records import Memory
from afterword.store import index

Floats = NDArray[np.floating[Any]]
_BATCH = 128
# Enough work to be worth a thread, and little enough that the cores finish together.
_SHARE = 16
# Cores. More would end a first import sooner, and spin up a laptop's fan.
_IN_THE_BACKGROUND = 2
# Addresses, hashes, folders and markup are over a quarter of a coding conversation's tokens, and mean nothing to the model.
_UNSPOKEN = re.compile(
    r"https?://\S+|\b(?=[a-f]*\d)[0-9a-f-]{7,}\b|(?<![\w.-])(?:[\w.-]+/){2,}|[-`*#|_(){}\[\]<>=/\\\"~+;&\u2190-\u27bf]+|[.:](?=\S)"
)


def embedder_number(home: Home) -> int:
    model = home.settings.models.embedder_model
    return index.embedder_number(home.db, files.identity(model)) if model else 0


def pack(vector: Floats) -> bytes:
    return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8))


def unpack(packed: Sequence[bytes | None]) -> Floats:
    """Unit rows. A missing vector is a row of zeros."""
    width = max((len(vector) for vector in packed if vector), default=1)
    joined = b"".join([vector or bytes(width) for vector in packed])
    matrix = np.frombuffer(joined, dtype=np.int8).reshape(len(packed), width).astype(np.float32)
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1)[:, None]
    return matrix


def of_texts(home: Home, texts: Sequence[str]) -> dict[str, Floats]:
    """Stored vectors where there are any, and the model's for the rest. With no model, only the stored ones."""
    stored = index.vectors_of_texts(home.db, embedder_number(home), texts)
    vectors = {text: vector for text, packed, vector in zip(texts, stored, unpack(stored), strict=True) if packed}
    missing = [text for text in dict.fromkeys(texts) if text not in vectors]
    if missing and (embedder := home.embedder()):
        vectors |= zip(missing, embedder.embed(missing), strict=True)
    return vectors


def of_memory(home: Home, memory: Memory) -> dict[str, Floats]:
    return of_texts(home, index.memory_texts(memory))


def keep(home: Home, vectors: dict[str, Floats]) -> None:
    if vectors and (model := home.settings.models.embedder_model):
        with home.db.write():
            index.add_vectors(
                home.db, files.identity(model), [(text, pack(vector)) for text, vector in vectors.items()]
            )


def in_parallel(
    work: Callable[[Sequence[str]], Floats], texts: Sequence[str], share: int = _SHARE, cores: int = 8
) -> Floats:
    """For a caller who is waiting. The result does not depend on the number of cores."""
    order = np.argsort([-len(text) for text in texts], kind="stable")
    shares = [[texts[at] for at in order[start : start + share]] for start in range(0, len(texts), share)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, cores)) as threads:
        return np.concatenate(list(threads.map(work, shares)))[np.argsort(order)]


def _as_spoken(passage: str, length: int) -> str:
    return " ".join(_UNSPOKEN.sub(" ", passage).split())[:length] or passage[:length]


def embed_missing(home: Home, *, all_cores: bool, batch: int = _BATCH) -> Iterator[int]:
    """Embed what has no vector from the current model, the most wanted first. Yields the size of each committed batch."""
    db = home.db
    for tier in index.TIERS:
        while rows := index.unembedded(db, tier, embedder_number(home), batch):
            embedder = home.embedder()
            if embedder is None:
                return
            texts, began = list(dict.fromkeys(text for _, text in rows)), time.monotonic()
            read = [_as_spoken(text, tier.read) for text in texts] if tier.read else texts
            vectors = in_parallel(embedder.embed, read, cores=8 if all_cores else _IN_THE_BACKGROUND)
            with db.write():
                keep(home, dict(zip(texts, vectors, strict=True)))
                index.note_embedded(db, tier, embedder_number(home), rows[-1][0])
                if len(rows) == batch:
                    index.note_pace(db, (time.monotonic() - began) / batch)
            yield len(rows)
    index.drop_other_embedders(home.db, embedder_number(home))
