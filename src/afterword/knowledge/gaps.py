"""What memory does not know: in a whole project, and for one question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice, zip_longest
from statistics import fmean

from afterword.home import Home
from afterword.knowledge.graph import sources_of
from afterword.knowledge.records import Coverage, Entry, Gap
from afterword.knowledge.topics import OTHER, cluster
from afterword.projects import Project, is_inside
from afterword.records import Hit, Memory, short
from afterword.search.graph.network import Network, load, occasion
from afterword.search.heat import heat
from afterword.search.rank import search
from afterword.store import memories, usage
from afterword.store.memories import Scope
from afterword.text.entities import entities
from afterword.text.sizes import count, one_line
from afterword.text.terms import terms

_EACH_KIND = 5
_MANY_EDITS = 3
_COLD, _DOUBTFUL = 0.3, 0.5


def gaps(home: Home, project: Project, held: Sequence[Memory], limit: int) -> list[Gap]:
    """The most severe first. The kinds take places in turn, so that a long list of one hides no other."""
    network = load(home, project.key)
    kinds = (
        _conflicts(home, held),
        _unanswered(home, project),
        _files_without_memory(network),
        _stale(held),
        _weak_topics(home, held),
        _errors_without_fix(network),
        _isolated(network),
    )
    each = max(_EACH_KIND, limit // 4)
    ranked = [sorted(found, key=lambda gap: -gap.severity)[:each] for found in kinds]
    in_turn = [gap for row in zip_longest(*ranked) for gap in row if gap]
    return sorted(in_turn[:limit], key=lambda gap: -gap.severity)


def coverage(home: Home, project: Project, question: str) -> Coverage:
    matches = _relevant(home, project, question)
    network = load(home, project.key)
    named = {entity.name: network.key(entity.name) in network.things for entity in entities(question)}
    score = 0.0
    if matches:
        density = 0.9 if len(matches) >= 6 else 0.6 if len(matches) >= 3 else 0.3
        age = min((home.now() - hit.source.time for hit in matches if hit.source.time), default=timedelta.max)
        recency = 1 if age.days < 1 else 0.7 if age.days < 7 else 0.4 if age.days < 30 else 0.2
        found = memories.get_many(home.db, (hit.id for hit in matches))
        confidence = fmean(found[hit.id].confidence if hit.id in found else 0.5 for hit in matches)
        # A question that names nothing is judged by its words.
        asked, held = set(terms(question)), {term for hit in matches for term in terms(hit.text)}
        known = fmean(named.values()) if named else len(asked & held) / len(asked)
        score = round(0.3 * density + 0.3 * known + 0.2 * recency + 0.2 * confidence, 2)
    return Coverage(
        score=score,
        verdict="sufficient" if score >= 0.7 else "partial" if score >= 0.4 else "insufficient",
        matches=[
            Entry(id=h.id, kind=h.kind or "turn", text=one_line(h.text, 200), time=h.source.time) for h in matches
        ],
        known=tuple(name for name, is_known in named.items() if is_known),
        unknown=tuple(name for name, is_known in named.items() if not is_known),
    )


def _relevant(home: Home, project: Project, question: str) -> list[Hit]:
    scope = Scope(project=project.key, without_kinds=("prediction",))
    return [hit for hit in search(home, question, scope, 10, rerank=home.settings.recall.rerank) if not hit.weak]


def _severity(number: int, most: float) -> float:
    return round(min(most, 0.3 + 0.1 * number), 2)


def _conflicts(home: Home, held: Sequence[Memory]) -> Iterator[Gap]:
    by_id, seen = {memory.id: memory for memory in held}, set[str]()
    for one, rivals in sorted(memories.conflicts(home.db).items()):
        sides = [by_id[side] for side in (one, *rivals) if side in by_id]
        if one in by_id and one not in seen and len(sides) > 1:
            seen.update(rivals)
            yield Gap(
                kind="conflict",
                severity=0.9,
                detail="Memories disagree: " + " against ".join(f"“{one_line(side.text, 80)}”" for side in sides[:2]),
                suggestion="Run `afterword resolve ID` on the one that is right.",
                sources=tuple(side.id for side in sides),
            )


def _unanswered(home: Home, project: Project) -> Iterator[Gap]:
    """Questions that found nothing when last asked, and still find nothing."""
    asked: dict[frozenset[str], list[usage.Searched]] = {}
    for searched in usage.recent(home.db, project.key):
        asked.setdefault(frozenset(terms(searched.query)), []).append(searched)
    missed = [tries for words, tries in asked.items() if words and tries[-1].top is None]
    missed.sort(key=lambda tries: (len(tries), tries[-1].time), reverse=True)
    for tries in islice(missed, 2 * _EACH_KIND):
        if not _relevant(home, project, tries[-1].query):
            yield Gap(
                kind="unanswered",
                severity=_severity(len(tries) + 2, 0.9),
                detail=f"“{tries[-1].query}” was asked {count(len(tries), 'time')} and found nothing.",
                suggestion="When you find the answer, save it with `afterword remember`.",
            )


def _files_without_memory(network: Network) -> Iterator[Gap]:
    changed = {}
    for key, found in network.mentions.items():
        edits = [mention for mention in found if mention.how == "changed"]
        if len(edits) >= _MANY_EDITS and is_inside(key) and all(mention.conversation for mention in found):
            changed[key] = (len(set(map(occasion, edits))), len(edits), sources_of(edits))
    for key in sorted(changed, key=changed.__getitem__, reverse=True):
        name, (conversations, times, sources) = network.things[key].name, changed[key]
        yield Gap(
            kind="file_without_memory",
            severity=_severity(conversations, 0.8),
            detail=f"{name} was changed {times:,} times in {count(conversations, 'conversation')}, and no memory is about it.",
            suggestion="Save what the next person should know, with `afterword remember --file`.",
            entities=(name,),
            sources=sources,
        )


def _stale(held: Sequence[Memory]) -> Iterator[Gap]:
    by_files: dict[tuple[str, ...], list[Memory]] = {}
    for memory in (memory for memory in held if memory.stale):
        by_files.setdefault(memory.files, []).append(memory)
    for files, stale in by_files.items():
        yield Gap(
            kind="stale",
            severity=_severity(len(stale) + 2, 0.9),
            detail=f"{', '.join(files[:3])} changed after {count(len(stale), 'memory')} described it.",
            suggestion=f"Check `afterword show {short(stale[0].id)}` against the code, and supersede or forget it.",
            entities=files,
            sources=tuple(memory.id for memory in stale[:5]),
        )


def _weak_topics(home: Home, held: Sequence[Memory]) -> Iterator[Gap]:
    cooled = {memory.id for memory, value in zip(held, heat(home, held), strict=True) if value < _COLD}
    is_any_weak = len(cooled) > 1 or any(memory.confidence < _DOUBTFUL for memory in held)
    for topic in cluster(home, held) if is_any_weak else ():
        where = "outside any topic" if topic.name == OTHER else f"about “{topic.name}”"
        doubtful = [memory for memory in topic.memories if memory.confidence < _DOUBTFUL]
        cold = [memory for memory in topic.memories if memory.id in cooled]
        if doubtful:
            yield Gap(
                kind="low_confidence",
                severity=_severity(len(doubtful), 0.8),
                detail=f"Confidence is low for {count(len(doubtful), 'memory')} {where}.",
                suggestion="Check them, then save them again with a higher --confidence or forget them.",
                entities=topic.keywords[:3],
                sources=tuple(memory.id for memory in doubtful[:5]),
            )
        # Memories cool within days, so only a topic that is cold as a whole says anything, and not much.
        elif len(cold) == len(topic.memories) > 1 and topic.name != OTHER:
            yield Gap(
                kind="cold",
                severity=_severity(len(cold) // 10, 0.5),
                detail=f"None of the {len(cold):,} memories {where} has been used lately.",
                suggestion="Read them with `afterword show`, and forget what no longer holds.",
                entities=topic.keywords[:3],
                sources=tuple(memory.id for memory in cold[:5]),
            )


def _errors_without_fix(network: Network) -> Iterator[Gap]:
    """Errors that a memory names, or that broke runs in several conversations."""
    fixed = {start for start, relation, _ in network.links if relation == "resolved_by"}
    for key, thing in network.things.items():
        if thing.kind == "error" and key not in fixed:
            met = [mention for mention in network.mentions[key] if mention.how == "failed" or not mention.conversation]
            if len(set(map(occasion, met))) > 1 or any(not mention.conversation for mention in met):
                yield Gap(
                    kind="error_without_fix",
                    severity=0.5,
                    detail=f"No fix is on record for “{thing.name}”.",
                    suggestion="Save what fixed it, with `afterword remember --kind pitfall`.",
                    entities=(thing.name,),
                    sources=sources_of(met),
                )


def _isolated(network: Network) -> Iterator[Gap]:
    """Services and packages that are named and tied to almost nothing. For files and symbols that is usual."""
    for key, thing in network.things.items():
        found = network.mentions[key]
        if thing.kind in ("service", "package") and any(not mention.conversation for mention in found):
            others = {*network.together(key), *(end for link in network.linked[key] for end in link[::2])} - {key}
            if len(others) <= 1 and len(network.sources[key]) == 1:
                yield Gap(
                    kind="isolated",
                    severity=0.3 if others else 0.4,
                    detail=f"{thing.name} is named once, and little is known of what it connects to.",
                    suggestion="Save what uses it, and where it is configured.",
                    entities=(thing.name,),
                    sources=sources_of(found),
                )
