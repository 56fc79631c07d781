"""Answering a question from the wiki: with its own passages, or with an LLM's prose that cites them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from afterword import llm
from afterword.home import Home
from afterword.records import short
from afterword.search.match import rarity
from afterword.search.rank import search
from afterword.store import wiki as stored
from afterword.store.memories import Scope
from afterword.text.terms import terms
from afterword.wiki import answers, compile, markup, places, statements
from afterword.wiki.answers import CitedSentence, Filed
from afterword.wiki.material import Material
from afterword.wiki.passages import passages
from afterword.wiki.results import EMPTY, Answer, Passage
from afterword.wiki.statements import Statement

_UNKNOWN = "The wiki does not know. `afterword recall` searches the whole conversations too."
_INSTRUCTION = (
    "You answer a question from a software project's wiki, in at most six sentences. If the sources do not answer it, "
    "give no sentences. Where they disagree, say so. Suggest up to three follow-up questions. "
    f"{statements.RULES}"
)
_BY_WORDS, _BY_MEANING, _QUOTED = 16, 8, 5
# The reranker's score from which a passage is taken as an answer, and how far a further one may lie below the best.
# Questions that a wiki of notes could not answer mostly scored under -9, and those that it could over -4.
_FITTING, _MARGIN = -4.0, 5.0
# What was kept as a memory outlasts what a turn said, and may have corrected it.
_SAID_IN_PASSING = 3.0
# With no reranker, or whatever it says: the share of the question's words, weighted by rarity, that makes an answer.
_COVERED, _FULLY_COVERED = 0.5, 0.8


@dataclass(frozen=True, slots=True)
class AnswerReply:
    sentences: list[Statement]
    follow_ups: list[str] = field(default_factory=list)


def ask(home: Home, project: str, question: str, *, file: bool, use_llm: bool) -> Answer:
    with places.locked(home):
        wiki = compile.opened(home, project)
        if wiki is None:
            return Answer(False, EMPTY)
        # An answer must not repeat what has since been corrected.
        material = compile.refresh_and_log(wiki).material
        every, problems = passages(wiki), wiki.problems
    near, fitting = _ranked(home, project, question, every, material)
    read = _with_rivals(fitting, every, material)
    sentences, follow_ups = [CitedSentence(passage.text, [passage]) for passage in read], list[str]()
    if near and use_llm and llm.available(home):
        try:
            given = _with_rivals(near, every, material)
            sentences, follow_ups = _written(home, question, given)
            read = given
        except llm.LlmError as error:
            problems.append(f"These are the wiki's own passages, because the LLM failed. {error}")
    citations = list(dict.fromkeys(source for sentence in sentences for source in sentence.sources))
    with places.locked(home):
        wiki, filed = compile.opened(home, project) or wiki, None
        if file and sentences and not stored.erased(home.db, filter(None, (passage.id for passage in read))):
            filed = answers.file(wiki, Filed(home.storable()(question), sentences, read, follow_ups, home.now()))
            compile.refresh(wiki)
        wiki.note("query", consulted=dict.fromkeys(source.page for source in citations), filed=filter(None, [filed]))
    return Answer(bool(sentences), _text(sentences, material) or _UNKNOWN, citations, filed, problems)


def _ranked(
    home: Home, project: str, question: str, every: list[Passage], material: Material
) -> tuple[list[Passage], list[Passage]]:
    """The nearest passages, and those of them that answer. Both best first."""
    covered = _coverage(question, every, material)
    by_id = {passage.id: passage for passage in every if passage.type == "memory"}
    hits = search(home, question, Scope(project=project), _BY_MEANING, pools=("memory",), rerank=False)
    by_words = sorted(covered, key=lambda passage: (-covered[passage], passage.type == "turn"))[:_BY_WORDS]
    near = list(dict.fromkeys([*by_words, *filter(None, (by_id.get(short(hit.id)) for hit in hits))]))
    reranker = home.reranker() if near and home.settings.recall.rerank else None
    if reranker is None:
        least = max(_COVERED, 0.7 * max(covered.values(), default=0))
        return near, [passage for passage in near if covered.get(passage, 0) >= least][:_QUOTED]
    scores = dict(zip(near, reranker.score(question, [passage.text for passage in near]).tolist(), strict=True))
    for passage in near:
        scores[passage] -= _SAID_IN_PASSING if passage.type == "turn" else 0
        if covered.get(passage, 0) >= _FULLY_COVERED:
            scores[passage] = max(scores[passage], _FITTING)
    near.sort(key=lambda passage: -scores[passage])
    least = max(_FITTING, scores[near[0]] - _MARGIN)
    return near, [passage for passage in near if scores[passage] >= least][:_QUOTED]


def _coverage(question: str, every: list[Passage], material: Material) -> dict[Passage, float]:
    asked = set(terms(question))
    cues = {short(memory.id): " ".join(memory.cues) for memory in material.active.values()}
    held = {p: shared for p in every if (shared := asked.intersection(terms(f"{p.text} {cues.get(p.id or '', '')}")))}
    spread = Counter(term for shared in held.values() for term in shared)
    # The padding keeps a small wiki's weights even.
    weights = {term: rarity(len(every) + 20, spread[term]) for term in asked}
    # A question that was asked in a conversation matches best, and answers nothing.
    told = (passage for passage in held if not (passage.type == "turn" and "?" in passage.text))
    return {passage: sum(weights[term] for term in sorted(held[passage])) / sum(weights.values()) for passage in told}


def _with_rivals(chosen: list[Passage], every: list[Passage], material: Material) -> list[Passage]:
    """One side of a disagreement is never given without the other."""
    ids = {passage.id for passage in chosen}
    rivals = {short(other) for one, others in material.rivals.items() if short(one) in ids for other in others}
    return chosen + [passage for passage in every if passage.id in rivals - ids]


def _written(home: Home, question: str, given: list[Passage]) -> tuple[list[CitedSentence], list[str]]:
    numbered = {str(number): passage for number, passage in enumerate(given, 1)}
    sources = "\n".join(statements.source_line(number, passage.text, 800) for number, passage in numbered.items())
    reply = llm.ask(home, "ask", _INSTRUCTION, f"{sources}\n\nQuestion: {question}", AnswerReply)
    told = statements.grounded(home, reply.sentences, numbered)
    if reply.sentences and not told:
        raise llm.LlmError("Its answer cited no passage that it was given.")
    sentences = [CitedSentence(statement.text, [*map(numbered.__getitem__, statement.sources)]) for statement in told]
    return sentences, [home.storable()(follow_up)[:300] for follow_up in reply.follow_ups[:3]]


def _text(sentences: list[CitedSentence], material: Material) -> str:
    doubts = {short(memory.id): " [stale]" for memory in material.active.values() if memory.stale}
    doubts |= {short(memory): " [disputed]" for memory in material.rivals}

    def reference(source: Passage) -> str:
        cited = f"{markup.cite(source.type, source.id)}{doubts.get(source.id, '')} in " if source.id else ""
        return f"{cited}[[{source.page}]]"

    return "\n".join(f"- {sentence.text} ({'; '.join(map(reference, sentence.sources))})" for sentence in sentences)
