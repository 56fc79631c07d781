"""Conversations and commits as material for articles. Few leave a memory, yet they are most of what a project knows.

A chapter has the shape of a memory, so that the two are grouped together. It exists only in the wiki, and cites turns.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec

from afterword.english.subjects import removed_in
from afterword.ingest.exchanges import Exchange
from afterword.knowledge.conversations import as_memory, is_conversation
from afterword.records import Digest, Memory, Turn, short
from afterword.store.database import hash64
from afterword.text.entities import entities
from afterword.text.split import sentences
from afterword.text.terms import terms
from afterword.wiki.markup import cite
from afterword.wiki.quotes import Quote

_QUOTES_EACH, _MOST_QUOTES = 3, 24


def chapters_of(digest: Digest, opening: Turn, work: Sequence[tuple[Exchange, list[Quote]]], fate: str) -> list[Memory]:
    """One, unless the conversation made many commits. Then it was about many things, and each exchange stands apart."""
    whole, every = as_memory(digest, opening), [quote for _, said in work for quote in said]
    if sum(quote.label == "Committed" for quote in every) <= _QUOTES_EACH:
        return [_chapter(whole, every, fate)]
    found, changed = [], list[str]()
    for part, said in work:
        # The request to commit is often an exchange of its own, after those that did the work.
        changed += part.changed
        if said:
            files = tuple(file for file, _ in Counter(changed).most_common(len(whole.files)))
            text = next((sentences(one.text)[0] for one in reversed(said) if one.label != "Reported"), "")
            source = replace(whole.source, time=said[0].time)
            found.append(_chapter(replace(whole, id=said[0].turn, text=text, files=files, source=source), said, fate))
            changed = [] if said[-1].label == "Committed" else changed
    return found


def _chapter(subject: Memory, said: Sequence[Quote], fate: str) -> Memory:
    headings = dict.fromkeys(sentences(quote.text)[0] for quote in said if quote.label != "Reported")
    cues = tuple(heading for heading in headings if heading.rstrip(".") != subject.text.rstrip("."))[:_QUOTES_EACH]
    memory = replace(subject, cues=cues, data={"quotes": msgspec.to_builtins(said), "fate": fate})
    # As with a memory, other words mean another id. Its start is the turn's, and is what gets cited.
    return replace(memory, id=f"{short(subject.id)}{hash64(repr(memory)) % 2**64:016x}")


def quotes_of(chapter: Memory) -> list[Quote]:
    return msgspec.convert(chapter.data.get("quotes", []), list[Quote]) if is_conversation(chapter) else []


def fate_of(chapter: Memory) -> str:
    """What the repository says became of the work, such as "not merged into main"."""
    return str(chapter.data.get("fate", ""))


def citation(memory: Memory) -> str:
    return cite("turn" if is_conversation(memory) else "memory", memory.id)


def history_of(title: str, memories: Iterable[Memory]) -> list[tuple[Memory, Quote]]:
    """Oldest first. A conversation strays, so only what it says of this subject is quoted."""
    subject, found = set(terms(title)), []

    def names_it(text: str) -> bool:
        return 2 * len(subject.intersection(terms(text))) > len(subject)

    for chapter in filter(is_conversation, memories):
        said = quotes_of(chapter)
        aims = [quote for quote in said[:1] if quote.label != "Reported" and names_it(chapter.text)]
        fitting = [quote for quote in said if names_it(quote.text)] or aims
        # A plan, its commit and its pull request often have one title. The commit says what was done.
        by_title = {sentences(one.text)[0]: one for one in sorted(fitting, key=lambda one: one.label == "Committed")}
        fitting = [quote for quote in fitting if quote in by_title.values()]
        # The first says what was set out to do, and the last may undo it.
        chosen = fitting if len(fitting) <= _QUOTES_EACH else [fitting[0], *fitting[1 - _QUOTES_EACH :]]
        found += [(chapter, quote) for quote in chosen]
    once = {quote.text: (chapter, quote) for chapter, quote in found if _adds_something(quote)}
    return sorted(once.values(), key=lambda pair: pair[1].time or pair[0].observed)[-_MOST_QUOTES:]


def _adds_something(quote: Quote) -> bool:
    """A pull request's title alone repeats its commits."""
    return quote.label != "Pull request" or len(sentences(quote.text)) > 1


def outdated(chapters: Iterable[Memory]) -> dict[str, str]:
    """For each quoted turn that names a piece of code, the later turn that says it was removed, replaced or renamed."""
    timed = [(quote.time, quote) for chapter in chapters for quote in quotes_of(chapter) if quote.time]
    removers: dict[str, str] = {}
    found = {}
    for _, quote in sorted(timed, key=lambda pair: pair[0], reverse=True):
        gone = [one.name for one in entities(removed_in(sentences(quote.text)[0])) if one.kind == "symbol"]
        if later := next((turn for name, turn in removers.items() if name in quote.text and name not in gone), None):
            found[quote.turn] = later
        removers |= dict.fromkeys(gone, quote.turn)
    return found
