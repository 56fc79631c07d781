"""The signals. Each gives every candidate a number from 0 to 1, and a score is their weighted sum.

A memory has no neighbours, so its context is itself, and it gets full marks wherever a signal asks whether a turn has
substance. `benchmarks/fit_weights.py` fits the weights; a signal stays only while it wins there.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np

from afterword.english import queries
from afterword.search.candidates import Candidates
from afterword.search.embedding import Floats
from afterword.text.terms import pairs_in, terms
from afterword.times import to_ms

_DAY = 86_400_000


def _each(found: Candidates, test: Callable[[str], object]) -> Floats:
    return np.array([bool(test(text)) for text in found.texts], dtype=np.float32)


def _all(found: Candidates, value: float) -> Floats:
    return np.full(len(found.slots), value, dtype=np.float32)


def words(found: Candidates) -> Floats:
    """BM25 of the best passage, or of a memory with its cues."""
    if found.are_memories:
        return found.matching.words_in((found.slots, found.slots + 1))
    return found.matching.words_in_rows(found.passages)


def coverage(found: Candidates) -> Floats:
    """The share of the query's words that it holds, rare ones counting more."""
    return found.matching.coverage(found.slots)


def phrases(found: Candidates) -> Floats:
    """Words that stand side by side in the query do so in it too."""
    asked = set(pairs_in(found.query.text))
    # Only a text with two of the words can, and most have fewer.
    may = (found.matching.counts((found.slots, found.slots + 1)) > 0).sum(axis=0) > 1
    shared = (len(asked.intersection(pairs_in(text))) if can else 0 for text, can in zip(found.texts, may, strict=True))
    return np.minimum(np.fromiter(shared, np.float32) / 3, 1)


def vectors(found: Candidates) -> Floats:
    """Cosine of the closest passage or cue."""
    return found.similarity


def neighbours(found: Candidates) -> Floats:
    """BM25 of the turn with the two before it and the one after."""
    return found.matching.words_in(found.layout.around(found.slots, 2, 1), 1 if found.are_memories else 4)


def neighbour_vectors(found: Candidates) -> Floats:
    """The best cosine among those four turns."""
    return reduce(np.maximum, map(found.similarity_at, (-2, -1, 0, 1)))


def surroundings(found: Candidates) -> Floats:
    """BM25 of the turn with the six on each side, which in an agent's work are about one task."""
    return found.matching.words_in(found.layout.around(found.slots, 6, 6), 1 if found.are_memories else 13)


def exchange_coverage(found: Candidates) -> Floats:
    """The share of the query's words in the person's prompt and all that answered it."""
    return found.matching.weighted(found.matching.counts(found.layout.exchange_of(found.slots)) > 0)


def exchange(found: Candidates) -> Floats:
    """In a plain chat, the cosine of the question that this turn answers. An agent's next turn only begins the work."""
    if found.are_memories:
        return found.similarity / 2
    if not found.in_chat.any():
        return _all(found, 0)
    asks = np.array(["?" in text for text in found.said_before]) & found.in_chat
    return np.where(asks, found.similarity_at(-1), 0.0)


def conversation(found: Candidates) -> Floats:
    """BM25 of the whole conversation."""
    layout = found.layout
    usual = len(layout.owner) / (len(layout.conversation_starts) - 1)
    return found.matching.words_in(layout.conversation_of(found.slots), usual)


def conversation_vectors(found: Candidates) -> Floats:
    """The best cosine in the conversation."""
    _, starts, which = np.unique(found.layout.conversation_of(found.slots)[0], return_index=True, return_inverse=True)
    return np.maximum.reduceat(found.similarity, starts)[which]


def focus(found: Candidates) -> Floats:
    """Its conversation is short. A long one holds most words, and some close passage, by chance."""
    first, stop = found.layout.conversation_of(found.slots)
    return _all(found, 0.5) if found.are_memories else np.clip(1 - np.log(stop - first) / 6, 0, 1)


def title_and_files(found: Candidates) -> Floats:
    """The query's words in the conversation's title and the paths that it changed, or in a memory's tags and files."""
    titles, paths = zip(*found.labels, strict=True)
    return (found.share_of_query(titles) + found.share_of_query(paths)) / 2


def speaker(found: Candidates) -> Floats:
    """The query names who said it."""
    asked, speakers = set(found.query.terms), found.layout.speakers
    present, which = np.unique(found.layout.speaker[found.slots], return_inverse=True)
    return np.array([not asked.isdisjoint(terms(speakers[at] or "")) for at in present], dtype=np.float32)[which]


def role(found: Candidates) -> Floats:
    """A query about "I" or "my" wants the user's own words, unless it asks what the agent said."""
    return (found.by_user * queries.is_personal(found.query.text)).astype(np.float32)


def dates(found: Candidates) -> Floats:
    """Said in a period that the query names, or soon after: things are told once they have happened."""
    fit = _all(found, 0)
    for start, stop in found.query.periods:
        early, late = np.maximum(to_ms(start) - found.times, 0), np.maximum(found.times - to_ms(stop), 0)
        fit = np.maximum(fit, np.exp(-early / (2 * _DAY) - late / (7 * _DAY)).astype(np.float32))
    return fit


def says_when(found: Candidates) -> Floats:
    """The query asks when, and the text names a time."""
    return _each(found, queries.tells_when) if queries.asks_when(found.query.text) else _all(found, 0)


def says_why(found: Candidates) -> Floats:
    """The query asks why, and the text gives a reason."""
    return _each(found, queries.tells_why) if queries.asks_why(found.query.text) else _all(found, 0)


def instruction(found: Candidates) -> Floats:
    """A standing instruction in a memory or a plain chat. To an agent, "make sure" is about the task at hand."""
    lasting = found.by_user & (found.in_chat | found.are_memories)
    if not lasting.any():
        return _all(found, 0)
    return np.where(lasting, _each(found, queries.gives_an_order) * np.minimum(found.similarity / 0.3, 1), 0.0)


def opening(found: Candidates) -> Floats:
    """A conversation's first turn says what it is about."""
    return np.where(found.slots == found.layout.conversation_of(found.slots)[0], 1.0, 0.0)


def length(found: Candidates) -> Floats:
    """Long enough to say something."""
    return _all(found, 1) if found.are_memories else np.minimum(found.lengths / 15, 1).astype(np.float32)


def brevity(found: Candidates) -> Floats:
    """An agent's very long answer matches nearly anything."""
    return np.where(found.by_user, 1.0, 1 - np.clip(np.log((found.lengths + 1) / 150) / 3, 0, 1))


def substance(found: Candidates) -> Floats:
    """Not narration such as "Let me check the tests"."""
    return 1 - _each(found, lambda text: not found.are_memories and len(text) < 400 and queries.narrates(text[-160:]))


def conclusion(found: Candidates) -> Floats:
    """It carries a decision or a diagnosis, and did not only lead up to one."""
    return _all(found, 0.5) if found.are_memories else np.minimum(found.point_weights / 1.5, 1)


def firsthand(found: Candidates) -> Floats:
    """Not a summary or a commit's message, which tell again what a turn has told."""
    return 1 - found.layout.retells[found.slots].astype(np.float32)


def distinctness(found: Candidates) -> Floats:
    """Unlike the archive's average passage, which everything resembles a little."""
    return _all(found, 0.85) if found.are_memories else np.clip(1 - found.ordinariness, 0, 1)


SIGNALS: dict[str, Callable[[Candidates], Floats]] = {
    signal.__name__: signal
    for signal in (
        words, coverage, phrases, vectors, neighbours, neighbour_vectors, surroundings, exchange_coverage, exchange,
        conversation, conversation_vectors, focus, title_and_files, speaker, role, dates, says_when, says_why, instruction,
        opening, length, brevity, substance, conclusion, firsthand, distinctness,
    )
}  # fmt: skip
FROM_VECTORS = ("vectors", "neighbour_vectors", "exchange", "conversation_vectors")
# BM25's scale depends on the query, so these are taken relative to the best candidate.
_RELATIVE = ("words", "neighbours", "surroundings", "conversation")


def measure(gathered: list[Candidates]) -> list[dict[str, Floats]]:
    """Every signal, for each pool's candidates."""
    measured = [{name: signal(found) for name, signal in SIGNALS.items()} for found in gathered]
    for name in _RELATIVE:
        best = max([1e-6, *(float(values[name].max()) for values in measured)])
        for values in measured:
            values[name] = values[name] / best
    return measured
