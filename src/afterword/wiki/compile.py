"""Compiling: bringing a wiki's pages up to date with its project. With nothing new, no file is written."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from afterword import llm
from afterword.home import Home
from afterword.store import memories
from afterword.store import wiki as stored
from afterword.wiki import answers, daily, index, material, outline, places, prose
from afterword.wiki.articles import Articles
from afterword.wiki.folder import CONCEPTS, CONNECTIONS, DAILY, is_in
from afterword.wiki.results import Compiled
from afterword.wiki.writer import Wiki

# A model that answers this badly will not do better on the next article.
_MOST_FAILURES = 3


@dataclass(frozen=True, slots=True)
class Refreshed:
    material: material.Material
    outline: outline.Outline


def opened(home: Home, project: str) -> Wiki | None:
    """The project's wiki, begun if need be. None if it has no wiki and nothing to put in one. Hold the lock."""
    place = places.of_project(home, project)
    if not place.folder.is_dir() and not (
        stored.conversation_states(home.db, project) or material.gather(home, project).active
    ):
        return None
    places.settle(home, place)
    return Wiki(home, place)


def refresh(wiki: Wiki, *, erasing: bool = False) -> Refreshed:
    """Everything that needs no LLM."""
    found, old = material.gather(wiki.home, wiki.place.project), outline.load(wiki)
    daily.write_logs(wiki, found)
    found = daily.with_chapters(wiki, found)
    new = outline.revise(wiki, found, old, erasing=erasing)
    listings = Articles(wiki, found, new, prose.current(wiki, new)).publish()
    heirs, wanted = outline.heirs(old, new), {listing.slug for listing in listings}
    gone = {slug: heirs.get(slug) for slug in wiki.slugs() if is_in(slug, CONCEPTS, CONNECTIONS) and slug not in wanted}
    for slug, heir in gone.items():
        wiki.retire(slug, heir)
    index.publish(wiki, listings + answers.publish(wiki, new))
    wiki.relink(gone)
    return Refreshed(found, new)


def refresh_and_log(wiki: Wiki) -> Refreshed:
    changed, removed = len(wiki.changed), len(wiki.removed)
    refreshed = refresh(wiki)
    if wiki.changed[changed:] or wiki.removed[removed:]:
        wiki.note("compile", written=wiki.changed[changed:], removed=wiki.removed[removed:])
    return refreshed


def compile_wiki(home: Home, project: str, *, use_llm: bool, most_calls: int | None = None) -> Compiled:
    with places.locked(home):
        wiki = opened(home, project)
        if wiki is None:
            return Compiled(str(places.of_project(home, project).folder))
        stored.note_compiled(home.db, project, home.now())
        refreshed = refresh_and_log(wiki)
        wanted = prose.unwritten(wiki, refreshed.material, refreshed.outline) if use_llm and llm.available(home) else ()
        parts = list(islice(wanted, most_calls))
    if parts:
        wiki = _with_prose(wiki, parts)
    slugs = wiki.slugs()
    return Compiled(
        path=str(wiki.place.folder),
        articles=sum(is_in(slug, CONCEPTS, CONNECTIONS) for slug in slugs),
        logs=sum(is_in(slug, DAILY) for slug in slugs),
        written=list(dict.fromkeys(wiki.changed)),
        removed=wiki.removed,
        problems=list(dict.fromkeys(wiki.problems)),
    )


def _with_prose(before: Wiki, parts: list[prose.Part]) -> Wiki:
    home, failures, done = before.home, list[llm.LlmError](), 0
    for part in parts:
        try:
            written = prose.write(home, part)
        except llm.LlmError as error:
            failures.append(error)
            if isinstance(error, llm.LlmUnavailable) or len(failures) == _MOST_FAILURES:
                break
            continue
        with home.db.write():
            if all(memory.status == "active" for memory in memories.get_many(home.db, part.ids).values()):
                before.records("prose", prose.Prose).put(part.key, written)
                done += 1
    with places.locked(home):
        # Another process may have compiled or moved it meanwhile.
        wiki = opened(home, before.place.project) or before
        wiki.changed, wiki.removed, wiki.problems = before.changed, before.removed, before.problems
        refresh_and_log(wiki)
    if failures:
        wiki.problems.append(
            f"{len(parts) - done} of {len(parts)} parts still lack prose, until the next compile. {failures[-1]}"
        )
    return wiki
