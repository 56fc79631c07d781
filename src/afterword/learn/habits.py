"""A request that the person makes in several conversations is a habit. It is found by its words, in any language."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from afterword.english.requests import is_chore, may_be_a_request, request_in, says_yes, without_courtesy
from afterword.home import Home
from afterword.learn import keep
from afterword.learn.occurrences import Occurrence, keep_recurring
from afterword.records import Memory, Source
from afterword.store import archive, recurring
from afterword.store.database import hash64
from afterword.store.recurring import Prompt
from afterword.text.prompts import answers_in, own_words
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import terms

TAG = "habit"
_FEWEST_CONVERSATIONS = 3
_LONGEST_PROMPT, _MOST_PROMPTS = 400, 4000
_TERSE, _MOST_TERMS = 100, 12
_ALIKE = 0.6  # Dice's coefficient
_CLAUSE_END = re.compile(r"[,;，、] ?(?:and |then )?| (?:and then|and|then|-+>?) ")


class _Request(NamedTuple):
    prompt: Prompt
    text: str
    sentence: str
    words: frozenset[str]


def learn(home: Home, project: str, run: str) -> Iterator[str]:
    prompts = recurring.short_prompts(home.db, project, _LONGEST_PROMPT, _MOST_PROMPTS)
    # What an agent only talks about is discussion, unless the prompt is so short that it can only be a request.
    prompts = [prompt for prompt in prompts if prompt.acted_on or len(prompt.text) <= _TERSE]
    requests = [_Request(prompt, *clause) for prompt in prompts for clause in _clauses(prompt.text)]
    names = {term for file in recurring.files_changed(home.db, project) for term in terms(file)} if requests else set()
    for group in _recurring(requests, names):
        found = [
            # One prompt may hold two habits, so the label names the request's words.
            Occurrence(*one.prompt[:2], hash64(" ".join([TAG, *sorted(one.words)])), partial(_source, home, one))
            for one in group
        ]
        if created := keep_recurring(home, found, partial(_memory, home, group), run):
            yield created


@lru_cache(maxsize=2 * _MOST_PROMPTS)
def _clauses(prompt: str) -> tuple[tuple[str, str, frozenset[str]], ...]:
    """Each with its sentence and its terms."""
    said = "" if answers_in(prompt) or prompt.startswith("/") or request_in(prompt).pasted else own_words(prompt)
    # After a yes, the words are the agent's own offer.
    own = (sentence for sentence in sentences(said) if not says_yes(sentence))
    parts = ((clause, sentence) for sentence in own for clause in _CLAUSE_END.split(sentence))
    # Two words between the commas of a long sentence are an item of a list.
    parts = ((clause, sentence) for clause, sentence in parts if len(clause.split()) > 2 or len(sentence.split()) <= 15)
    found = ((clause.strip(), sentence, frozenset(request_in(clause).subjects)) for clause, sentence in parts)
    return tuple(
        one for one in found if 2 <= len(one[2]) <= _MOST_TERMS and may_be_a_request(one[0]) and not is_chore(one[2])
    )


def _recurring(requests: list[_Request], names: set[str]) -> Iterator[list[_Request]]:
    """Groups of like requests, the widest first, each led by the one most like the rest.

    `names` are the words of the project's files. People repeat those because they are the subject of the work.
    """
    holding: dict[str, list[int]] = defaultdict(list)
    for at, request in enumerate(requests):
        for word in request.words:
            holding[word].append(at)
    groups = []
    for request in {one.words: one for one in requests}.values():
        shared = Counter(at for word in request.words for at in holding[word])
        likeness = {
            at: 2 * count / (len(request.words) + len(requests[at].words)) for at, count in shared.items() if count > 1
        }
        alike = [
            requests[at]
            for at in likeness
            if likeness[at] >= _ALIKE and not is_chore(request.words & requests[at].words)
        ]
        each = {one.prompt.conversation: one for one in alike}.values()
        core = {word for word in request.words if 3 * sum(word in one.words for one in each) > 2 * len(each)}
        own = {word for word in core - names if not is_chore([word])}
        if len(core) >= max(2, len(request.words) - 1) and (own or len(core) >= 4) and _is_habit(list(each)):
            groups.append(
                (len(each), sum(likeness.get(at, 0) for at in shared if requests[at] in each), request, alike, core)
            )
    taken: set[_Request] = set()
    cores: list[set[str]] = []
    for _, _, leader, alike, core in sorted(groups, key=lambda group: group[:2], reverse=True):
        if not taken.intersection(alike) and all(
            len(core & other) < max(2, 2 * min(len(core), len(other)) / 3) for other in cores
        ):
            taken.update(alike)
            cores.append(core)
            yield [leader, *(one for one in alike if one != leader)]


def _is_habit(each: list[_Request]) -> bool:
    """One request from each conversation. A task that is sent again after a false start does not count twice."""
    days = {one.prompt.time // 86_400_000 for one in each}
    added = [one for one in each if one.prompt.position or not one.prompt.text.lstrip().startswith(one.text)]
    return len(each) >= _FEWEST_CONVERSATIONS and (len(days) > 1 or len(added) >= _FEWEST_CONVERSATIONS)


def _source(home: Home, request: _Request) -> Source:
    return replace(
        archive.turns_by_number(home.db, [request.prompt.turn])[request.prompt.turn].source, quote=request.sentence
    )


def _memory(home: Home, group: list[_Request]) -> Memory:
    leader = group[0]
    turn = archive.turns_by_number(home.db, [leader.prompt.turn])[leader.prompt.turn]
    # "If it is finished, delete the plan" needs its condition.
    asked = leader.sentence if len(leader.sentence) <= 110 and not re.search(r"\d", leader.sentence) else leader.text
    asked = without_courtesy(asked).rstrip("?")
    cues = tuple(dict.fromkeys(one_line(one.text, 100) for one in group[1:] if one.words != leader.words))[:3]
    lesson = keep.Lesson(
        kind="preference", text=f'The user often asks: "{asked}"', turn=turn, quote=leader.sentence, cues=cues
    )
    return replace(keep.as_memory(home, lesson, keep.BY_RULES), tags=(TAG,))
