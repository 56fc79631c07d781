"""What goes with the chosen things because it belongs to them. This follows ids and links, and never wording."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from afterword.erase.plan import ErasurePlan
from afterword.records import COMMIT, PULL_REQUEST, SUMMARY, Memory, Source
from afterword.store import archive, memories, scrub
from afterword.store.scrub import Archived
from afterword.text.terms import terms

_Found = Iterator[tuple[str, str, str]]  # if the first goes, so does the second, for this reason


def extend(plan: ErasurePlan, *, by_agent: bool) -> None:
    follows: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for found in (_in_the_archive(plan), _learned(plan), _in_the_ledger(plan)):
        for cause, effect, reason in found:
            follows[cause].append((effect, reason))
    waiting = list(plan.erased)
    for identifier in waiting:
        for effect, reason in follows.pop(identifier, ()):
            if effect not in plan.erased:
                plan.erased[effect] = reason
                waiting.append(effect)
    if by_agent:
        _spare_guards(plan)
    _drop_quotes(plan)
    _name_what_may_retell(plan)
    _add_scraps(plan)


def _in_the_archive(plan: ErasurePlan) -> _Found:
    inventory, turn = plan.inventory, None
    first_with: dict[object, Archived] = {}
    for entry in inventory.entries.values():
        if not entry.role:
            if turn and turn.conversation == entry.conversation:
                yield turn.id, entry.id, "a tool call of an erased turn"
            continue
        talk = inventory.conversations[entry.conversation]
        call = archive.call_id(archive.call_key(talk.host, talk.id, entry.host_id))
        if entry.role in (COMMIT, PULL_REQUEST) and call in inventory.entries:
            yield call, entry.id, "made by an erased tool call"
            yield entry.id, call, "the tool call that made it"
            # The calls that follow are still those of the turn before.
            continue
        turn = entry
        # A fork keeps its origin's times or its ids. Short ids are only unique within their conversation.
        signs = [(entry.time, entry.project)] if entry.time else []
        for sign in (*signs, *([entry.host_id] if len(entry.host_id) >= 20 else [])):
            twin = first_with.setdefault((sign, entry.role, entry.texts), entry)
            if twin.conversation != entry.conversation:
                yield twin.id, entry.id, "a copy in a fork"
                yield entry.id, twin.id, "a copy in a fork"


def cited_turns(plan: ErasurePlan) -> dict[tuple[str | None, str | None], list[str]]:
    """Turns by the conversation and the id that a source names them with."""
    inventory, found = plan.inventory, defaultdict[tuple[str | None, str | None], list[str]](list)
    for entry in inventory.entries.values():
        if entry.role:
            found[inventory.conversations[entry.conversation].id, entry.host_id].append(entry.id)
    return found


def _learned(plan: ErasurePlan) -> _Found:
    inventory, cited = plan.inventory, cited_turns(plan)
    episodes = defaultdict[str | None, list[str]](list)
    for memory in inventory.memories:
        if _is_episode_of_calls(memory):
            episodes[memory.source.conversation].append(memory.id)
            continue
        for turn in cited.get((memory.source.conversation, memory.source.turn), ()):
            if inventory.entries[turn].project == (memory.project or inventory.entries[turn].project):
                yield turn, memory.id, "learned from an erased turn"
    for entry in inventory.entries.values():
        for episode in () if entry.role else episodes.get(inventory.conversations[entry.conversation].id, ()):
            yield entry.id, episode, "it sums up erased tool calls"


def _is_episode_of_calls(memory: Memory) -> bool:
    return (memory.key or "").startswith("activity:")


def _in_the_ledger(plan: ErasurePlan) -> _Found:
    subjects = plan.inventory.subjects
    for link in memories.links_by(plan.inventory.db, ("supersedes", "derived_from")):
        new, old = subjects.get(link.memory), subjects.get(link.other)
        if new and old and link.relation == "supersedes" and new.project == old.project:
            yield new.id, old.id, "an earlier version"
        elif new and old and link.relation == "derived_from":
            yield old.id, new.id, "derived from an erased memory"
    hidden = defaultdict[tuple[str | None, str], list[str]](list)
    for one in plan.inventory.memories:
        if one.status == "forgotten" and not one.supersedes:
            hidden[one.project, one.text].append(one.id)
    for one in plan.inventory.memories:
        yield from ((one.id, twin, "a forgotten copy") for twin in hidden.get((one.project, one.text), ()))
    for item in subjects.values():
        # A guard that the user turned on is their own decision, and outlives its lesson.
        is_own = item.family == "guard" and item.data.get("state") in ("on", "off")
        if not item.memory and not is_own and isinstance(memory := item.data.get("memory"), str):
            yield memory, item.id, "it stands for an erased memory"


def _spare_guards(plan: ErasurePlan) -> None:
    for subject in plan.inventory.subjects.values():
        if subject.family == "guard" and subject.data.get("state") != "proposed" and plan.erased.pop(subject.id, None):
            plan.look_alikes[subject.id] = "only a person may erase a guard"
            plan.warnings.append(f"The guard {subject.id[:8]} stays. To erase it, run this from your own terminal.")


def _drop_quotes(plan: ErasurePlan) -> None:
    """A memory that merely came up again in an erased turn stays, without its quote of that turn."""
    cited = cited_turns(plan)
    for subject in plan.inventory.subjects.values():
        for event, content in () if subject.id in plan.erased else subject.contents:
            source = content.get("source")
            if isinstance(source, dict) and source.get("quote"):
                turns = cited.get((str(source.get("conversation")), str(source.get("turn"))), ())
                if any(turn in plan.erased for turn in turns):
                    plan.changed[subject.id] = "it quotes an erased turn"
                    plan.new_contents[event.id] = content | {"source": source | {"quote": None}}


def sources_of(memory: Memory) -> tuple[Source, ...]:
    return () if _is_episode_of_calls(memory) else (memory.source, *memory.repeats)


def _name_what_may_retell(plan: ErasurePlan) -> None:
    inventory, cited, touched = plan.inventory, cited_turns(plan), set()
    for entry in inventory.entries.values():
        if entry.id in plan.erased:
            touched.add(entry.conversation)
        elif entry.role == SUMMARY and entry.conversation in touched:
            plan.look_alikes[entry.id] = "a later summary of the conversation"
    for memory in inventory.memories:
        if memory.id in plan.erased:
            for source in sources_of(memory):
                for turn in cited.get((source.conversation, source.turn), ()):
                    plan.look_alikes[turn] = "the turn that it was learned from"
            for successor in filter(inventory.subjects.__contains__, memory.superseded_by):
                plan.look_alikes[successor] = "a later version"


def _add_scraps(plan: ErasurePlan) -> None:
    """These may hold erased text in part or in other words, so no search for its wording would find them."""
    inventory = plan.inventory
    entries = [inventory.entries[key] for key in plan.erased if key in inventory.entries]
    words = defaultdict[str, set[str]](set)
    for found in map(inventory.get, plan.erased):
        words[found.project].update(terms(found.gist))
    talks = {entry.conversation for entry in entries}
    rows = {
        scrub.SEARCHES: scrub.searches_that_found(inventory.db, list(plan.erased)),
        scrub.ATTEMPTS: scrub.attempts_of(inventory.db, [entry.id for entry in entries if not entry.role]),
    }
    for scrap in inventory.scraps:
        asked = terms(scrap.text) if scrap.place == scrub.SEARCHES else ()
        if (
            scrap.row in rows.get(scrap.place, ())
            or any(term in words[scrap.project] or term in words[""] for term in asked)
            or (scrap.conversation in talks and (scrap.place == scrub.TITLES or scrap.place.table == "retellings"))
        ):
            plan.scraps.add(scrap)
