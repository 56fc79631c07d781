"""The links that a text states between the things that it names, such as "the pool caused the TimeoutError"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from afterword.english.conclusions import is_unsure
from afterword.text.entities import Entity, Mention, mentions
from afterword.text.sizes import one_line
from afterword.text.split import sentences

# A few words, with no punctuation that would start another clause.
_SPACE = r"(?:[\s`*'\"’-]|\(\))+"
_GAP = rf"(?:{_SPACE}\w+){{0,%d}}?{_SPACE}"
_FIXED = "fix(?:ed|es)|resolve[ds]|solve[ds]"
# The relation, whether the second thing is its start, what must precede the first thing, and what joins the two
# with how many words may stand before and after it. The first that fits wins.
_WORDINGS = [
    (relation, backwards, re.compile(f"(?:{lead})\\W*$", re.I), re.compile(f"{_GAP % before}(?:{verb}){_GAP % after}", re.I))
    for relation, backwards, lead, verb, before, after in (
        ("caused", True, "", "(?:caused|triggered|raised|thrown) by|due to", 5, 3),
        ("caused", True, "", r"(?:fail|crash|break|broke|happen|occur)\w* because", 3, 3),
        ("resolved_by", False, "", f"(?:{_FIXED}) (?:by|in|with)", 6, 6),
        ("resolved_by", False, rf"\b(?:{_FIXED})(?: \w+){{0,2}}", "by", 3, 6),
        ("caused", False, "", "cause[ds]|causing|broke|breaks|(?:leads|led) to|result(?:s|ed) in|raises|throws", 3, 2),
        ("resolved_by", True, "", _FIXED, 4, 2),
        ("supersedes", True, "", "(?:replaced|superseded) (?:by|with)|renamed to", 2, 1),
        ("supersedes", True, r"\b(?:replaced|swapped)(?: the)?", "with|by|for", 1, 1),
        ("supersedes", True, r"\b(?:renamed|(?:moved|migrated|switched)(?: \w+){0,3} from)", "to", 1, 1),
        ("supersedes", False, "", "replace[ds]|supersede[ds]", 1, 1),
        ("imports", True, "", "imported (?:by|in)", 2, 1),
        ("imports", False, "", "imports|depends on", 1, 2),
        ("calls", True, "", "called (?:by|from)", 2, 1),
        ("calls", False, "", "calls|invokes", 1, 1),
        ("derived_from", False, "", "(?:generated|derived|built) from", 2, 1),
        ("debugged_with", False, r"\b(?:debugged|traced|diagnosed)(?: the)?", "with|using", 3, 1),
    )
]  # fmt: skip
_REMEDY = re.compile(
    rf"\b(?:(?:{_FIXED})\b.{{0,80}}?\bby|(?:fix|workaround|solution) (?:is|was)(?: to)?) ([^,(]{{8,}})", re.I
)
_CHOOSES = re.compile(
    r"(?<!not )(?<!n't )(?<!never )\b(?:use[sd]?|chose|picked|adopted|went with|(?:ed|ing) to)\W+$", re.I
)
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
    return next((m.entity for m in mentions(text) if _CHOOSES.search(text[max(0, m.start - 30) : m.start])), None)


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
        placed = at and re.fullmatch(r"\W+(?:in|from|on|at)\W+", text[named[at - 1].stop : one.start])
        subject = named[at - 1] if placed else one
        before, between = text[max(start, subject.start - 60) : subject.start], text[one.stop : other.start]
        for relation, backwards, lead, joining in _WORDINGS if len(between) < 120 else ():
            if joining.fullmatch(between) and lead.search(before):
                ends = (other.entity, subject.entity) if backwards else (subject.entity, other.entity)
                links.append(Relation(ends[0], relation, ends[1]))
                break
    errors = [mention.entity for mention in named if mention.entity.kind == "error"]
    if (
        errors
        and all(link.relation != "resolved_by" for link in links)
        and (remedy := _REMEDY.search(text, start, stop))
    ):
        links.append(Relation(errors[0], "resolved_by", Entity("solution", one_line(remedy[1].rstrip(" .!;\n"), 80))))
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
