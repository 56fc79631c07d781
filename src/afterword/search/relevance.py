"""Whether a memory is worth interrupting for: a calibrated probability, from cues, words, vectors and named files.

A search ranks, and always has a first result. This has to say "none of them" most of the time, so it also looks at how far a
memory stands out from the next best, which is what keeps it calibrated from twenty memories to twenty thousand.
`benchmarks/fit_prompts.py` fits the weights.
"""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from afterword.english.requests import request_in
from afterword.home import Home
from afterword.records import Memory
from afterword.search import layout as layouts
from afterword.search.embedding import Floats
from afterword.search.match import MOST_TERMS, Matching, Postings, rarity
from afterword.search.pool import Ints
from afterword.search.weights import PROMPT_WEIGHTS
from afterword.store import memories
from afterword.text.shell import paths_in
from afterword.text.terms import terms

SPEAK = 0.35
SURE = 0.7
_CANDIDATES = 8
_SCANNED = 200
_IDENTIFIER = re.compile(r"\b\w*(?:[a-z][A-Z]|[A-Za-z]_\w|[A-Z]\d{3}|\bE[A-Z]{5})\w*")
_BRAND = re.compile(r"[A-Z][a-z]+[A-Z](?!rror|xception)[A-Za-z]{0,6}|[a-z]+(?:OS|DB|JS|QL)")


def evidence(home: Home, scope: memories.Scope, prompt: str) -> tuple[list[Memory], dict[str, Floats]]:
    """The likeliest memories, and for each what speaks for it."""
    request = request_in(prompt)
    asked = request.subjects[:MOST_TERMS]
    if not asked:
        return [], {}
    embedder = home.embedder()
    vector = embedder.embed([request.text])[0] if embedder else None
    with home.db.snapshot():
        layout = layouts.load(home, "memory")
        allowed = layouts.memory_mask(home, layout, scope)
        if not allowed.any():
            return [], {}
        postings = Postings(home.db, layout, asked)
        # As if there were a hundred more memories, since a handful cannot show which words are rare.
        total = len(layout.owner) + 100
        weights = {term: rarity(total, max(1, spread)) / rarity(total, 1) for term, spread in postings.spread.items()}
        matching = Matching(home.db, postings, weights, vector, allowed)
        slots = np.union1d(matching.best_by_words(_CANDIDATES), matching.best_by_vector(_CANDIDATES, _SCANNED))
        if not len(slots):
            return [], {}
        by_number = memories.by_number(home.db, layout.owner[slots].tolist())
        found = [by_number[number] for number in layout.owner[slots].tolist()]
        features = _by_words(matching, slots, sum(weights.values())) | _by_wording(found, request.text, prompt)
        if matching.has_vector(slots).all():
            features |= _by_vectors(matching, slots)
    context = {
        "bias": 1,
        "pasted": request.pasted,
        "crowd": np.log10(np.count_nonzero(allowed) + 10),
        "terse": 1 / len(asked),
    }
    features |= {name: np.full(len(found), value, dtype=np.float32) for name, value in context.items()}
    overall = features["share"] + 2 * features.get("meaning", 0) + features["named"] / 2
    return found, features | {
        "behind": overall.max() - overall,
        "cued share": features["cued"] * features["share"],
        # A question about the world needs a memory only if that memory covers all of it.
        "general question": request.is_general * (1 - features["share"]) ** 2,
    }


def fitting(home: Home, scope: memories.Scope, prompt: str) -> list[tuple[Memory, float]]:
    found, features = evidence(home, scope, prompt)
    if not found:
        return []
    weights = PROMPT_WEIGHTS["with vectors" if "meaning" in features else "words only"]
    logits = np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
    return list(zip(found, (1 / (1 + np.exp(-logits))).tolist(), strict=True))


def _by_words(matching: Matching, slots: Ints, worth: float) -> dict[str, Floats]:
    share, score = matching.coverage(slots), matching.words_in((slots, slots + 1))
    return {"share": share, "words": np.log1p(score * worth)}


def _by_wording(found: list[Memory], request: str, prompt: str) -> dict[str, Floats]:
    """An identifier, error code or file that both name is strong evidence, even deep inside a paste."""
    names = {name for name in (*_IDENTIFIER.findall(prompt[:4000]), *paths_in(request)) if len(name) > 4}
    holders = {
        name: {m.id for m in found if name in m.text or any(f"/{file}".endswith(f"/{name}") for file in m.files)}
        for name in names
    }
    asked = terms(request)
    pairs, rows = set(pairwise(asked)), []
    for memory in found:
        # A name that several memories hold singles out none, and a brand such as GitHub only looks like code.
        worth = (
            (0.4 if _BRAND.fullmatch(name) else 1) / len(ids) ** 0.5
            for name, ids in holders.items()
            if memory.id in ids
        )
        named = max(worth, default=0)
        text, *cues = (terms(part) for part in (memory.text[:2000], *memory.cues))
        phrases = len(pairs & {pair for part in (text, *cues) for pair in pairwise(part)})
        cue = max((len(set(cue) & set(asked)) / len(set(cue)) for cue in cues if cue), default=0)
        rows.append((named, min(2, phrases), cue, bool(cues)))
    return dict(zip(("named", "phrases", "cue", "cued"), np.array(rows, dtype=np.float32).T, strict=True))


def _by_vectors(matching: Matching, slots: Ints) -> dict[str, Floats]:
    rows, starts = matching.layout.rows_of(slots)
    cosines = matching.similarity_of_rows(rows)
    best = np.maximum.reduceat(cosines, starts)
    mean = (np.add.reduceat(cosines, starts) / matching.layout.rows[slots]).astype(np.float32)
    return {"meaning": best, "lead": _lead((best + mean) / 2)}


def _lead(values: Floats) -> Floats:
    """Over the fourth best, so that two or three memories on one subject do not silence each other."""
    return values - np.sort(values)[-min(4, len(values))] if len(values) >= 4 else values / 2
