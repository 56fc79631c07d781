"""The active memories most like a given text."""

from __future__ import annotations

import numpy as np

from afterword.home import Home
from afterword.records import Memory
from afterword.search import layout as layouts
from afterword.search.embedding import Floats
from afterword.search.match import MOST_TERMS, Matching, Postings, rarity
from afterword.store import curation, memories
from afterword.text.terms import overlap, terms


def nearest_memories(
    home: Home, project: str | None, text: str, vector: Floats | None, count: int, *, ended: bool = False
) -> list[tuple[Memory, float]]:
    """Among the project's and the global ones, closest first. Similarity is the cosine of the texts, not of their cues;
    where either has no vector it is the overlap of their terms. `ended` looks among the project's inactive ones."""
    own = terms(text)
    with home.db.snapshot():
        layout = layouts.load(home, "memory")
        if ended:
            allowed = np.isin(layout.owner, curation.ended_numbers(home.db, project))
        else:
            allowed = layouts.memory_mask(home, layout, memories.Scope(project=project or ""))
        if not allowed.any():
            return []
        postings = Postings(home.db, layout, list(dict.fromkeys(own))[:MOST_TERMS])
        weights = {term: rarity(len(layout.owner), spread) for term, spread in postings.spread.items()}
        matching = Matching(home.db, postings, weights, vector, allowed)
        slots = np.union1d(matching.best_by_words(count), matching.best_by_vector(count, 10 * count))
        found = memories.by_number(home.db, layout.owner[slots].tolist())
        cosines = matching.similarity_of_rows(layout.first_row[slots]).tolist()
    near = [found[number] for number in layout.owner[slots].tolist()]
    scored = [
        (memory, cosine or overlap(set(own), set(terms(memory.text))))
        for memory, cosine in zip(near, cosines, strict=True)
    ]
    return sorted(scored, key=lambda pair: -pair[1])[:count]
