"""Concept and connection articles. Each statement is one line, which ends with its source."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from afterword.knowledge.conversations import is_conversation
from afterword.records import GIT, Memory, short
from afterword.text.sizes import count
from afterword.text.split import sentences
from afterword.wiki import markup
from afterword.wiki.chapters import citation, fate_of, history_of, outdated, quotes_of
from afterword.wiki.folder import DAILY
from afterword.wiki.markup import cite, plain
from afterword.wiki.material import Material, conversation_of
from afterword.wiki.outline import OTHER, Outline
from afterword.wiki.quotes import Quote
from afterword.wiki.statements import Statement
from afterword.wiki.writer import Wiki

# Text added at the end of a page stays below it, apart from the lists that grow.
FOOTER = "*Compiled by Afterword, which keeps your edits. `afterword show ID` opens a source.*"
# A short list is read whole, and splitting it would only add headings.
_ONE_LIST = 7
_HEADINGS = {
    "decision": "Decisions", "constraint": "Rules", "preference": "Rules", "correction": "Rules", "pitfall": "Pitfalls",
    "procedure": "How to", "fact": "Facts", "commitment": "Commitments",
}  # fmt: skip
_NOW = "## What holds now"
SUBHEADINGS = [*dict.fromkeys(_HEADINGS.values()), "Notes"]


@dataclass(frozen=True, slots=True)
class Listing:
    """An article's row in the index."""

    slug: str
    title: str
    summary: str
    logs: list[str]
    updated: str


def _spelled_out(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


class Articles:
    def __init__(self, wiki: Wiki, material: Material, outline: Outline, prose: dict[str, list[Statement]]) -> None:
        self._wiki, self._material, self._outline, self._prose = wiki, material, outline, prose
        self._homes, self._pages = outline.homes(), set(wiki.slugs())
        self._outdated = outdated(filter(is_conversation, material.active.values()))
        self._titles = {slug: topic.title for slug, topic in outline.topics.items()}
        self._titles |= {
            slug: f"{thing.rpartition('/')[2]} across topics" for slug, thing in outline.connections.items()
        }
        self._members = {slug: topic.members for slug, topic in outline.topics.items()}
        self._related = {slug: [*topic.related] for slug, topic in outline.topics.items()}
        for slug, thing in outline.connections.items():
            self._members[slug] = [member for member in self._homes if thing in outline.things[member]]
            self._related[slug] = list(dict.fromkeys(map(self._homes.__getitem__, self._members[slug])))
            for topic in self._related[slug]:
                self._related[topic].append(slug)

    def publish(self) -> list[Listing]:
        wiki, rivals, listings = self._wiki, self._material.rivals, []
        for slug, title in self._titles.items():
            memories = [self._material.active[member] for member in self._members[slug]]
            logs = self._logs(memories)
            states = [
                (m.id, m.stale, m.pinned, m.source.verified, m.author, rivals.get(m.id), self._homes[m.id])
                for m in memories
            ]
            related = [(other, self._titles[other]) for other in self._related[slug]]
            render = self._concept if slug in self._outline.topics else self._connection
            changed = [self._outdated.get(quote.turn) for memory in memories for quote in quotes_of(memory)]
            stamp = wiki.stamp(title, states, changed, related, logs, self._prose.get(slug))
            wiki.publish(slug, stamp, partial(render, slug, memories))
            listings.append(Listing(slug, title, self._summary(slug, memories), logs, self._span(memories)[1]))
        return listings

    def _summary(self, slug: str, memories: list[Memory]) -> str:
        if slug in self._outline.connections:
            return f"{_tally(memories)}, in {count(len(self._related[slug]), 'topic')}."
        if told := self._told(slug, memories, 200):
            return told[0]
        if saved := [memory for memory in memories if not is_conversation(memory)]:
            example = next(iter(sentences(saved[0].text[:400])), "")
            return f"{_tally(memories)}, such as: {plain(example, 140)} ({citation(saved[0])})"
        return f"{_tally(memories)}. {self._where(memories)}".strip()

    def _concept(self, slug: str, memories: list[Memory]) -> str:
        rivals = self._material.rivals
        saved = sorted((memory for memory in memories if not is_conversation(memory)), key=_by_weight)
        settled, disputed = [m for m in saved if m.id not in rivals], [m for m in saved if m.id in rivals]
        is_short, details = len(settled) <= _ONE_LIST, defaultdict(list)
        for memory in () if is_short else settled:
            details[_HEADINGS.get(memory.kind, "Notes")].append(self._line(slug, memory))
        history = history_of(self._titles[slug], memories)
        # The last change stands apart, because it is the one that nothing here has overtaken.
        last = next((pair for pair in reversed(history) if not self._doubts(*pair)), None)
        holding = [self._line(slug, memory, with_kind=True) for memory in settled if is_short]
        earlier = [self._quote_line(slug, *pair) for pair in history if pair is not last]
        names = Counter(thing.rpartition("/")[2] for memory in memories for thing in self._outline.things[memory.id])
        often = [name for name, times in names.most_common(4) if times > 1 and name]
        return markup.page(
            self._front_matter(slug, memories, aliases=often, tags=_tags(saved)),
            f"# {plain(self._titles[slug])}",
            "\n".join(self._told(slug, memories)),
            self._lead(slug, memories),
            markup.section(_NOW, holding) or (_NOW if details else ""),
            *(markup.section(f"### {heading}", details[heading]) for heading in SUBHEADINGS if heading in details),
            markup.section("## Disagreements", [self._line(slug, memory, with_kind=True) for memory in disputed]),
            markup.section("## The latest work", [self._quote_line(slug, *last)] if last else []),
            markup.section("## How it came about", earlier),
            *self._ending(slug, memories),
        )

    def _doubts(self, chapter: Memory, quote: Quote) -> list[str]:
        doubts = [f"**{plain(fate)}**"] if (fate := fate_of(chapter)) else []
        doubts += ["**partly taken back later**"] if quote.taken_back else []
        later = self._outdated.get(quote.turn)
        return doubts + ([f"**names code that was later removed or replaced**: {cite('turn', later)}"] if later else [])

    def _quote_line(self, slug: str, chapter: Memory, quote: Quote) -> str:
        day = self._wiki.day(quote.time)
        when = self._wiki.link(slug, log, day) if (log := f"{DAILY}/{day}") in self._pages else day
        notes = [cite("turn", quote.turn), when, *self._doubts(chapter, quote)]
        return f"- **{quote.label}:** {plain(quote.text)} ({', '.join(notes)})"

    def _connection(self, slug: str, memories: list[Memory]) -> str:
        thing, topics = markup.code(self._outline.connections[slug]), self._related[slug]
        evidence = {topic: [self._line(slug, m) for m in memories if self._homes[m.id] == topic] for topic in topics}
        return markup.page(
            self._front_matter(slug, memories, connects=topics),
            f"# {plain(self._titles[slug])}",
            f"{thing} comes up in {count(len(topics), 'topic')}, so a change to it may bear on each of them. "
            f"It is named in {_tally(memories)}.",
            "## Evidence",
            *(markup.section(f"### {plain(self._titles[topic])}", lines) for topic, lines in evidence.items()),
            *self._ending(slug, memories),
        )

    def _front_matter(self, slug: str, memories: list[Memory], **fields: list[str]) -> str:
        created, updated = self._span(memories)
        sources = list(dict.fromkeys(short(memory.id) for memory in memories))
        return markup.front_matter(
            title=self._titles[slug], **fields, sources=sources, created=created, updated=updated
        )

    def _told(self, slug: str, memories: list[Memory], limit: int = 2000) -> list[str]:
        cited = {short(memory.id): citation(memory) for memory in memories}
        return [
            f"{plain(s.text, limit)} ({', '.join(map(cited.__getitem__, s.sources))})"
            for s in self._prose.get(slug, ())
        ]

    def _lead(self, slug: str, memories: list[Memory]) -> str:
        first, last = self._span(memories)
        lead = f"This page draws on {_tally(memories)}, from {first if first == last else f'{first} to {last}'}."
        more = "Each is the only one on its subject so far." if self._titles[slug] == OTHER else self._where(memories)
        dated = (
            "A quotation is as of its date, and later work may differ." if any(map(is_conversation, memories)) else ""
        )
        return " ".join(filter(None, [lead, more, dated]))

    def _where(self, memories: list[Memory]) -> str:
        files = Counter(file for memory in memories for file in memory.files)
        usual = [markup.code(file) for file, times in files.most_common(3) if times > 1]
        return f"The work was mostly in {_spelled_out(usual)}." if usual else ""

    def _ending(self, slug: str, memories: list[Memory]) -> list[str]:
        link = partial(self._wiki.link, slug)
        logs = [link(log, log.partition("/")[2]) for log in self._logs(memories)]
        sources = [f"- Daily logs: {', '.join(logs)}"] if logs else []
        direct = Counter(m.author or m.source.name for m in memories if not (self._log_of(m) or is_conversation(m)))
        sources += [f"- {count(times, 'memory')} saved by {plain(name, 60)}" for name, times in direct.most_common()]
        return [
            markup.section(
                "## Related Concepts", [f"- {link(other, self._titles[other])}" for other in self._related[slug]]
            ),
            markup.section("## Sources", sources),
            FOOTER,
        ]

    def _line(self, slug: str, memory: Memory, *, with_kind: bool = False) -> str:
        day, log = self._wiki.day(memory.observed), self._log_of(memory)
        notes = [citation(memory), self._wiki.link(slug, log, day) if log else day]
        notes += ["verified"] if memory.source.verified else []
        notes += [f"from {plain(memory.author, 60)}"] if memory.author else []
        notes += [f"due {self._wiki.day(memory.deadline)}"] if memory.deadline else []
        notes += ["**stale**: its file has changed"] if memory.stale else []
        notes += [f"disagrees with {cite('memory', rival)}" for rival in self._material.rivals.get(memory.id, ())]
        kind = f"**{memory.kind.title()}:** " if with_kind else ""
        return f"- {kind}{plain(memory.text)} ({', '.join(notes)})"

    def _log_of(self, memory: Memory) -> str | None:
        slug = conversation_of(memory) and f"{DAILY}/{self._wiki.day(memory.observed)}"
        return slug if slug in self._pages else None

    def _logs(self, memories: Iterable[Memory]) -> list[str]:
        return sorted(set(filter(None, map(self._log_of, memories))))

    def _span(self, memories: list[Memory]) -> tuple[str, str]:
        times = [memory.observed for memory in memories]
        return self._wiki.day(min(times)), self._wiki.day(max(times))


def _tally(memories: list[Memory]) -> str:
    told = {(one.source.host, one.source.conversation) for one in memories if is_conversation(one)}
    saved, commits = sum(not is_conversation(one) for one in memories), sum(host == GIT for host, _ in told)
    counts = {"memory": saved, "conversation": len(told) - commits, "commit": commits}
    return _spelled_out([count(times, noun) for noun, times in counts.items() if times])


def _by_weight(memory: Memory) -> tuple[bool, ...]:
    """What a person pinned or said comes before what a model gathered. Ties keep their order, the most typical first."""
    return not memory.pinned, memory.stale, memory.source.by_model, memory.kind not in _HEADINGS


def _tags(memories: list[Memory]) -> list[str]:
    """As Obsidian takes them, with no spaces or punctuation."""
    tags = Counter(re.sub(r"[^\w/]+", "-", tag).strip("-") for memory in memories for tag in memory.tags)
    return [tag for tag, _ in tags.most_common(8) if tag]
