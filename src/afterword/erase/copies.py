"""Telling quotes of erased text, which go, from wording that merely matches, which is only named.

Nothing in the words themselves says which is which, so this goes by where else they stand. Wording is everyday if it was
there before, or turns up all over. A short line is a quote when another speaker repeats it, and a habit when the same one
does. In doubt it is a look-alike, because that can still be erased afterwards.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import partial

from afterword.erase.inventory import Subject
from afterword.erase.plan import ErasurePlan
from afterword.erase.reach import cited_turns, sources_of
from afterword.ingest.commits import message_in
from afterword.records import COMMIT
from afterword.store import fields
from afterword.store.fields import Rewrite
from afterword.store.scrub import Archived
from afterword.text.erased import ERASED, Scrubber, Tombstone, copy_mark, passages, tombstone, words_of
from afterword.text.shell import without_noise
from afterword.times import to_ms

# In words. Nobody writes a long passage twice by chance, and nearly every short one is written again.
_LONG = 20
_SHORT = 8
_FEW = 5
_FEWEST_TO_KEEP_OUT = {"user": 10, COMMIT: _SHORT}  # of a whole turn, by its role
_MOST_CONVERSATIONS = 2
_QUOTE = "it quotes erased text"


@dataclass(frozen=True, slots=True)
class _Origin:
    id: str
    project: str
    is_whole: bool  # its whole text, and not one sentence of it
    time: int | None
    turn: Archived | None = None  # None for a memory
    cited: frozenset[str] = frozenset()  # the turns that a memory was learned from


@dataclass
class _Passage:
    mark: Tombstone
    origins: dict[str, _Origin] = field(default_factory=dict)  # the first in each project
    entries: dict[str, Archived] = field(default_factory=dict)  # that hold it and are not erased
    subjects: dict[str, Subject] = field(default_factory=dict)
    is_run: bool = False  # it is a command


def hunt(plan: ErasurePlan) -> None:
    found = _passages(plan)
    scrubber = Scrubber(passage.mark for passage in found.values())
    _find_holders(plan, scrubber, found)
    quoted = defaultdict[str, set[str]](set)
    for digest, passage in found.items():
        for origin in passage.origins.values():
            for holder in _judge(plan, passage, origin):
                quoted[holder].add(digest)
    for holder, digests in quoted.items():
        rewrite(plan, holder, partial(scrubber.only, digests), _QUOTE)
    _clear_scraps(plan)
    for identifier in plan.erased:
        if (entry := plan.inventory.entries.get(identifier)) and entry.time and entry.gist:
            plan.tombstones[identifier].append(copy_mark(entry.gist, entry.time, plan.salt))
        elif (subject := plan.inventory.subjects.get(identifier)) and subject.memory and not sources_of(subject.memory):
            # Nothing quotes a count of tool calls, but consolidating would write it again.
            plan.tombstones[identifier].append(tombstone(words_of(subject.gist), plan.salt))
    for identifier in (*plan.erased, *plan.changed):
        # A turn that loses its quote may say more about the same thing.
        if identifier in plan.erased or plan.look_alikes.get(identifier, "").startswith("the same"):
            plan.look_alikes.pop(identifier, None)


def hunt_marks(plan: ErasurePlan, marks: dict[str, list[Tombstone]]) -> None:
    """For wording that was judged on another machine, by project. Memories that hold it stay, as they did there."""
    inventory = plan.inventory
    for project, listed in marks.items():
        plan.swept[project] += listed
        scrubber = Scrubber(listed)
        holders: list[Archived | Subject] = [*inventory.entries.values(), *inventory.subjects.values()]
        for holder in holders:
            if project in ("", holder.project) and not (isinstance(holder, Subject) and holder.memory):
                rewrite(plan, holder.id, scrubber, _QUOTE)
    _clear_scraps(plan)


def rewrite(plan: ErasurePlan, identifier: str, change: Rewrite, reason: str, *, whole_guards: bool = False) -> None:
    """Plan the new text of one thing, if it has any."""
    if entry := plan.inventory.entries.get(identifier):
        old = plan.new_texts.get(identifier, entry.texts)
        if (new := tuple(map(change, old))) != old:
            plan.changed[identifier], plan.new_texts[identifier] = reason, new
        return
    subject = plan.inventory.subjects[identifier]
    for event, stored in subject.contents:
        content = fields.rewritten(before := plan.new_contents.get(event.id, stored), change)
        if subject.family == "guard" and not whole_guards and isinstance(before.get("data"), dict):
            # With other commands it would guard nothing.
            content = before | {"data": before["data"] | {"say": content["data"].get("say", "")}}
        if content != before:
            plan.changed[identifier], plan.new_contents[event.id] = reason, content


def _passages(plan: ErasurePlan) -> dict[str, _Passage]:
    found: dict[str, _Passage] = {}
    cited = cited_turns(plan)

    def add(text: str, origin: partial[_Origin]) -> None:
        for number, words in enumerate(passages(text.replace(ERASED, "\n"))):
            mark, one = tombstone(words, plan.salt), origin(is_whole=not number)
            origins = found.setdefault(mark.digest, _Passage(mark)).origins
            known = origins.setdefault(one.project, one)
            if _precedence(one) < _precedence(known):
                origins[one.project] = one

    for identifier in plan.erased:
        entry, subject = plan.inventory.entries.get(identifier), plan.inventory.subjects.get(identifier)
        if entry and entry.role:
            # Without its hash, which git's own log spells otherwise.
            message = message_in(entry.gist)
            said = f"{message.subject}\n{message.body}" if entry.role == COMMIT else entry.gist
            add(said, partial(_Origin, identifier, entry.project, time=entry.time, turn=entry))
        elif subject and (memory := subject.memory) and (sources := sources_of(memory)):
            turns = frozenset(turn for one in sources for turn in cited.get((one.conversation, one.turn), ()))
            for text in dict.fromkeys([memory.text, *(one.quote for one in sources if one.quote)]):
                add(text, partial(_Origin, identifier, subject.project, time=to_ms(memory.observed), cited=turns))
    return found


def _precedence(origin: _Origin) -> tuple[bool, bool, int]:
    return origin.turn is not None, not origin.is_whole, origin.time or 0


def _find_holders(plan: ErasurePlan, scrubber: Scrubber, found: dict[str, _Passage]) -> None:
    for entry in plan.inventory.entries.values() if found else ():
        for match in () if entry.id in plan.erased else (m for text in entry.texts for m in scrubber.matches(text)):
            passage = found[match.digest]
            passage.entries[entry.id] = entry
            if not entry.role:
                start = words_of(without_noise(entry.gist))[: passage.mark.words]
                passage.is_run |= bool(start) and tombstone(start, plan.salt) == passage.mark
    for subject in plan.inventory.subjects.values() if found else ():
        for text in () if subject.id in plan.erased else subject.texts:
            for match in scrubber.matches(text):
                found[match.digest].subjects[subject.id] = subject


def _judge(plan: ErasurePlan, passage: _Passage, origin: _Origin) -> Iterator[str]:
    """Gives the holders that quote it, names the others, and decides whether it is kept from coming back."""
    length, is_everyday = passage.mark.words, _is_everyday(plan, passage, origin)
    holders: list[Archived | Subject] = [*passage.entries.values(), *passage.subjects.values()]
    stays = False
    for holder in holders:
        is_near = origin.project in ("", holder.project)
        is_cited = holder.id in origin.cited and not _lives_on(plan, passage, origin)
        if is_cited or (is_near and not is_everyday and _is_quote(holder, origin, length)):
            yield holder.id
            continue
        stays |= is_near
        # Otherwise a preview of one long turn would list half of the archive.
        is_notable = (origin.is_whole and length >= _FEW) or (length >= _SHORT and not is_everyday)
        if isinstance(holder, Subject) or not origin.turn or is_notable:
            plan.look_alikes.setdefault(holder.id, "the same wording" + ("" if is_near else ", in another project"))
    if is_everyday:
        return
    fewest = _FEWEST_TO_KEEP_OUT.get(origin.turn.role, _LONG) if origin.turn and origin.is_whole else _LONG
    is_telling = not origin.turn or length >= fewest or (origin.is_whole and plan.topic is not None)
    if is_telling or not stays:
        plan.swept[origin.project].append(passage.mark)
    if is_telling and not stays and (origin.is_whole or length >= _LONG):
        plan.tombstones[origin.id].append(passage.mark)


def _lives_on(plan: ErasurePlan, passage: _Passage, origin: _Origin) -> bool:
    """Whether the user keeps it in a later version of the memory."""
    memory = subject.memory if (subject := plan.inventory.subjects.get(origin.id)) else None
    return bool(memory and memory.superseded_by and _kept_in_a_memory(passage, ("", origin.project)))


def _kept_in_a_memory(passage: _Passage, projects: Container[str]) -> bool:
    return any(holder.memory and holder.project in projects for holder in passage.subjects.values())


def _is_everyday(plan: ErasurePlan, passage: _Passage, origin: _Origin) -> bool:
    if passage.is_run or _lives_on(plan, passage, origin):
        return True
    if not origin.is_whole and _kept_in_a_memory(passage, ("", origin.project)):
        return True
    others = [entry for entry in passage.entries.values() if entry.id not in origin.cited]
    earlier = {entry.conversation for entry in others if (entry.time or 0) < (origin.time or 0)}
    spread = {entry.conversation for entry in others} - {origin.turn and origin.turn.conversation}
    if origin.turn:
        return bool(earlier) or len(spread) > _MOST_CONVERSATIONS
    # A memory is often saved from something just said, and is then handed to any number of conversations.
    return len(earlier) > 1 or (passage.mark.words < _SHORT and len(spread) > _MOST_CONVERSATIONS)


def _is_quote(holder: Archived | Subject, origin: _Origin, length: int) -> bool:
    if isinstance(holder, Subject):
        return not holder.memory and (origin.is_whole or length >= _SHORT)
    if not origin.turn:
        return origin.is_whole or length >= _SHORT
    is_beside = holder.conversation == origin.turn.conversation
    if holder.role == origin.turn.role:
        # A person sends one prepared prompt, or pastes one error, to conversation after conversation.
        return length >= _LONG and is_beside
    return length >= _LONG or (is_beside and (bool(holder.role) or origin.is_whole or length >= _SHORT))


def _clear_scraps(plan: ErasurePlan) -> None:
    scrubbers = {project: Scrubber(marks) for project, marks in plan.swept.items()}
    for scrap in plan.inventory.scraps:
        applying = (scrubbers[project] for project in {"", scrap.project} if project in scrubbers)
        # A branch is often named after the request, and is no quote of it.
        if scrap.place.table != "turns" and any(scrubber.matches(scrap.text) for scrubber in applying):
            plan.scraps.add(scrap)
