"""Articles' prose and conversations' summaries, written by the configured LLM.

No call is made under the wikis' lock. What comes back is kept only if all that the LLM read is still there, and is shown
only for as long as that holds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

from afterword import llm
from afterword.home import Home
from afterword.records import Memory, Turn, short
from afterword.store.database import hash64
from afterword.times import day
from afterword.wiki import daily, statements
from afterword.wiki.chapters import quotes_of
from afterword.wiki.daily import Summarised, Summary
from afterword.wiki.material import Material
from afterword.wiki.outline import OTHER, Outline
from afterword.wiki.statements import Statement
from afterword.wiki.writer import Wiki

_ARTICLE = (
    "You write the opening of an article in a software project's wiki, for a new teammate. In two to six sentences, say "
    f"what the sources establish, why, and how they bear on each other. Where they disagree, say so. {statements.RULES}"
)
_DIARY = (
    "You write a software project's diary. From the turns of one conversation give its context in one or two sentences, "
    "the decisions made, the lessons learned and the actions still open. Leave a list empty rather than pad it. "
    f"{statements.RULES}"
)
_TURNS_SUMMARISED, _LONGEST_SUMMARISED = 30, 15_000


@dataclass(frozen=True, slots=True)
class Opening:
    sentences: list[Statement]


@dataclass(frozen=True, slots=True)
class Prose:
    sentences: list[Statement]
    read: list[str]  # the memories that the LLM was given


@dataclass(frozen=True, slots=True)
class Part:
    """As many of a topic's memories as fit one call."""

    key: str
    memories: list[Memory]

    @property
    def ids(self) -> list[str]:
        return [memory.id for memory in self.memories]


def current(wiki: Wiki, outline: Outline) -> dict[str, list[Statement]]:
    """Each topic's prose. Any that was written from a memory which has left the topic is dropped."""
    records, homes = wiki.records("prose", Prose), outline.homes()
    found: dict[str, list[Statement]] = {}
    for key, prose in records.all().items():
        slug = key.partition(" ")[0]
        if all(homes.get(memory) == slug for memory in prose.read):
            found.setdefault(slug, []).extend(prose.sentences)
        else:
            records.drop([key])
    return found


def unwritten(wiki: Wiki, material: Material, outline: Outline) -> Iterator[Part]:
    written = wiki.records("prose", Prose).all()
    for slug, topic in outline.topics.items():
        memories = sorted(
            map(material.active.__getitem__, topic.members), key=lambda memory: (memory.created, memory.id)
        )
        runs = statements.chunks([*map(_source, memories)]) if topic.title != OTHER else ()
        for number, run in enumerate(runs):
            part = Part(f"{slug} {number:04}", memories[run.start : run.stop])
            if part.key not in written or written[part.key].read != part.ids:
                yield part


def write(home: Home, part: Part) -> Prose:
    opening = llm.ask(home, "wiki", _ARTICLE, "\n".join(map(_source, part.memories)), Opening)
    return Prose(statements.grounded(home, opening.sentences, set(map(short, part.ids)))[:8], part.ids)


def _source(memory: Memory) -> str:
    text = " ".join(f"{quote.label}: {quote.text}" for quote in quotes_of(memory)) or memory.text
    return statements.source_line(short(memory.id), f"({memory.kind}, {day(memory.observed)}) {text}")


def summary_stamp(turns: Sequence[Turn]) -> int:
    return hash64(repr(daily.turn_hashes(turns)))


def summarise(home: Home, turns: Sequence[Turn]) -> Summarised:
    """From the last turns, each cut to its share of the call."""
    last = turns[-_TURNS_SUMMARISED:]
    share = _LONGEST_SUMMARISED // len(last) - 12
    prompt = "\n".join(statements.source_line(short(turn.id), f"{turn.role}: {turn.text}", share) for turn in last)
    reply, read = llm.ask(home, "wiki", _DIARY, prompt, Summary, attempts=3), daily.turn_hashes(last)
    parts = (statements.grounded(home, getattr(reply, part.name), read)[:8] for part in fields(Summary))
    return Summarised(Summary(*parts), read)
