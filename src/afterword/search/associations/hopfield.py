"""Modern Hopfield retrieval: the query settles on the stored vectors near it, and the search is run again from there."""

from __future__ import annotations

import numpy as np

from afterword.search import layout as layouts
from afterword.search.associations.asked import Asked, TooLittleData, Values
from afterword.search.candidates import allowed_slots
from afterword.search.embedding import Floats
from afterword.store import usage

_SHARPNESS = 8
_PATTERNS = 10
_SCANNED, _KEPT = 400, 60


def hopfield(asked: Asked) -> Values:
    query = asked.query.vector
    if query is None or not len(patterns := _nearest(asked, query, _PATTERNS)[1]):
        raise TooLittleData("it needs vectors")
    settled = np.exp(_SHARPNESS * (patterns @ query)) @ patterns
    settled /= np.linalg.norm(settled)
    ids, vectors = _nearest(asked, settled, _KEPT)
    cosines = (vectors @ settled).tolist()
    # Measured from the last that is kept, or from 0 in a store so small that all are.
    floor = cosines[-1] if len(cosines) == _KEPT else 0.0
    values: Values = {}
    for one, cosine in zip(ids, cosines, strict=True):
        if cosine > floor:
            values.setdefault(one, (cosine - floor) / (cosines[0] - floor))
    return values


def _nearest(asked: Asked, vector: Floats, count: int) -> tuple[list[str], Floats]:
    """The closest passages first: whose each is, and its vector."""
    db, ids, parts = asked.home.db, [], [np.zeros((0, len(vector)), dtype=np.float32)]
    with db.snapshot():
        for name in asked.pools:
            layout = layouts.load(asked.home, name)
            allowed = allowed_slots(asked.home, layout, asked.scope)
            if allowed.any() and len(rows := layout.pool.nearest(vector, allowed[layout.slot_of_row], _SCANNED)):
                ids += usage.ids_of(db, name, layout.pool.owner[rows].tolist())
                parts.append(layout.pool.vectors(db, rows))
    vectors = np.concatenate(parts)
    order = np.argsort(-(vectors @ vector), kind="stable")[:count]
    return [ids[at] for at in order.tolist()], vectors[order]
