"""What is known about a person across projects. It is read afresh from memories and turns, so it is never out of date."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from afterword.english import rules, traits
from afterword.english.repeats import repeats
from afterword.english.statements import read
from afterword.home import Home
from afterword.learn.results import Attribute, Profile
from afterword.memory.save import save
from afterword.memory.visibility import visible_to
from afterword.records import Memory, Source, new_id
from afterword.store import distilled, memories
from afterword.text.prompts import own_words
from afterword.text.sizes import one_line
from afterword.text.split import sentences
from afterword.text.terms import overlap, terms

USER = "user"
_CONFIDENCE = {"preference": 0.7, "role": 0.7, "trait": 0.7, "interest": 0.7, "habit": 0.6, "goal": 0.6, "opinion": 0.6}
_SAME = 0.6  # overlap of terms


def profile(home: Home, subject: str) -> Profile:
    """`subject` is `user`, or a name as memories and speakers spell it."""
    saved = [
        memory
        for memory in memories.listed(home.db, memories.Scope(without_kinds=("belief", "episode", "prediction")))
        if visible_to(memory, "agent") and len(memory.text) <= 600
    ]
    stated = _merged([*_from_memories(saved, subject), *_from_turns(home, subject)])
    beliefs = list(_beliefs(stated, {memory.id: memory.tags for memory in saved}, subject))
    summary = " ".join(one_line(attribute.text, 120) for attribute in stated[:3]) if len(stated) >= 3 else None
    return Profile(subject, summary, stated + beliefs)


def save_beliefs(home: Home, found: Profile) -> None:
    """As global memories, where recall finds them. Only memories count as a source, so that erasing one reaches the belief."""
    run = new_id()
    for belief in (attribute for attribute in found.attributes if attribute.derived):
        now, grounds = home.now(), tuple(memories.get_many(home.db, belief.evidence))
        memory = Memory(
            id=new_id(), kind="belief", text=belief.text, created=now, source=Source(name="model:profile", time=now)
        )
        save(
            home,
            replace(memory, confidence=belief.confidence, derived_from=grounds),
            reason="derived from a profile",
            run=run,
        )


def _from_memories(saved: list[Memory], subject: str) -> Iterator[Attribute]:
    for memory in saved:
        sources = (memory.source, *memory.repeats)
        writer = memory.author or memory.source.speaker or USER
        own = writer.lower() == subject.lower()
        who = "|".join([*["I"] * own, "(?:the )?user" if subject == USER else re.escape(subject)])
        about_another = traits.is_about_another(memory.text)
        plain = "preference" if own and memory.kind in ("preference", "correction") and not about_another else None
        if kind := traits.type_of(memory.text, who, saved=not memory.source.by_model) or plain:
            yield Attribute(
                type=kind,
                text=memory.text,
                confidence=_CONFIDENCE[kind],
                evidence=(memory.id,),
                projects=(memory.project,) if memory.project else (),
                source=sources[-1],
            )


def _from_turns(home: Home, subject: str) -> Iterator[Attribute]:
    for turn in distilled.first_person_turns(home.db, None if subject == USER else subject):
        for text in map(rules.finished, sentences(own_words(turn.text))):
            kind = traits.type_of(text, "I", saved=False)
            if kind and rules.is_settled(text) and not traits.is_about_the_task(text) and len(text) <= 200:
                where = (turn.project,)
                yield Attribute(
                    type=kind,
                    text=text,
                    confidence=_CONFIDENCE[kind],
                    evidence=(turn.id,),
                    projects=where,
                    source=turn.source,
                )


def _merged(attributes: list[Attribute]) -> list[Attribute]:
    """One for each thing said, the best attested first."""
    merged: list[Attribute] = []
    words: list[set[str]] = []
    for new in attributes:
        own = set(terms(new.text))
        alike = (
            at for at, other in enumerate(words) if overlap(own, other) >= _SAME and _agree(new.text, merged[at].text)
        )
        if (at := next(alike, None)) is None:
            merged.append(new)
            words.append(own)
        else:
            old = merged[at]
            merged[at] = replace(
                old, evidence=old.evidence + new.evidence, projects=tuple(dict.fromkeys(old.projects + new.projects))
            )
    return sorted(merged, key=lambda attribute: (-len(attribute.projects), -len(attribute.evidence)))


def _agree(one: str, other: str) -> bool:
    first, second = read(one), read(other)
    return repeats(first, second) or repeats(second, first)


def _beliefs(stated: list[Attribute], tags: dict[str, tuple[str, ...]], subject: str) -> Iterator[Attribute]:
    name = "The user" if subject == USER else subject
    for attribute in stated:
        if len(attribute.projects) > 1 and attribute.type in ("preference", "interest", "habit"):
            yield _belief(f"{name} probably wants this in every project: {attribute.text}", [attribute])
    themes: dict[str, list[Attribute]] = defaultdict(list)
    for attribute in (attribute for attribute in stated if attribute.type in ("interest", "preference")):
        for tag in dict.fromkeys(tag.lower() for identifier in attribute.evidence for tag in tags.get(identifier, ())):
            themes[tag].append(attribute)
    for theme, grounds in themes.items():
        if len(grounds) >= 3:
            yield _belief(f"{name} seems to care about {theme}.", grounds)
    if len(traits := [attribute for attribute in stated if attribute.type in ("trait", "role")]) >= 2:
        described = (
            re.split(r"(?i)\b(?:is|am|i'm|works? as) ", trait.text, maxsplit=1)[-1].rstrip(".") for trait in traits[:5]
        )
        yield _belief(f"{name} seems to be {', and '.join(described)}.", traits)


def _belief(text: str, grounds: list[Attribute]) -> Attribute:
    evidence = tuple(identifier for ground in grounds for identifier in ground.evidence)
    projects = tuple(dict.fromkeys(project for ground in grounds for project in ground.projects))
    return Attribute(type="belief", text=text, confidence=0.7, derived=True, evidence=evidence, projects=projects)
