"""The links that a text states between the things that it names, such as "the pool caused the TimeoutError"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from afterword.english.conclusions import is_unsure
from afterword.english.links import chooses, link_in, places, remedy_in
from afterword.text.entities import Entity, Mention, mentions
from afterword.text.sizes import one_line
from afterword.text.split import sentences

_IMPORT_LINE = re.compile(r"\s*(?:from \S+ import |import )|.*\brequire\(")


@dataclass(frozen=True, slots=True)
class Relation:
    start: Entity
    relation: str
    end: Entity


def relations(text: str, found: Sequence[Mention]) -> list[Relation]:
    """`found` is the text's mentions."""
    links = list(_imports(text, found))
    for start, stop, named in _sentences(text, found):
        if not is_unsure(text, start, stop):
            links += _in_sentence(text, start, stop, named)
    return [link for link in dict.fromkeys(links) if _makes_sense(link)]


def chosen(text: str) -> Entity | None:
    """What a decision says to use."""
    return next((m.entity for m in mentions(text) if chooses(text[max(0, m.start - 30) : m.start])), None)


def _makes_sense(link: Relation) -> bool:
    if link.relation == "resolved_by":
        return link.start.kind == "error" and link.start.key != link.end.key
    return link.start.key != link.end.key and not (link.relation == "caused" and link.end.kind == "name")


def _sentences(text: str, found: Sequence[Mention]) -> Iterator[tuple[int, int, list[Mention]]]:
    start, waiting = 0, list(reversed(found))
    for clause in (clause for sentence in sentences(text) for clause in sentence.split("; ")):
        stop = text.index(clause, start) + len(clause)
        named = []
        while waiting and waiting[-1].start < stop:
            named.append(waiting.pop())
        if named:
            yield start, stop, named
        start = stop


def _in_sentence(text: str, start: int, stop: int, named: list[Mention]) -> list[Relation]:
    links = []
    for at, (one, other) in enumerate(pairwise(named)):
        # In "the KeyError in cart.py was fixed by …", the subject is the error and not the nearer file.
        placed = at and places(text[named[at - 1].stop : one.start])
        subject = named[at - 1] if placed else one
        before, between = text[max(start, subject.start - 60) : subject.start], text[one.stop : other.start]
        if stated := link_in(before, between):
            relation, backwards = stated
            ends = (other.entity, subject.entity) if backwards else (subject.entity, other.entity)
            links.append(Relation(ends[0], relation, ends[1]))
    errors = [mention.entity for mention in named if mention.entity.kind == "error"]
    if errors and all(link.relation != "resolved_by" for link in links) and (remedy := remedy_in(text[start:stop])):
        links.append(Relation(errors[0], "resolved_by", Entity("solution", one_line(remedy, 80))))
    return links


def _imports(text: str, found: Sequence[Mention]) -> Iterator[Relation]:
    """Import statements belong to the file that was named last before them."""
    file = None
    for mention in found:
        if mention.entity.kind == "file":
            file = mention.entity
        elif (
            file
            and mention.entity.kind == "package"
            and _IMPORT_LINE.match(text, text.rfind("\n", 0, mention.start) + 1)
        ):
            yield Relation(file, "imports", mention.entity)
