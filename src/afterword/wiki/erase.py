"""Taking erased text, and all that was made from it, out of every wiki."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.store import archive
from afterword.store import wiki as stored
from afterword.store.fields import Rewrite
from afterword.text.clean import encoding_of
from afterword.wiki import compile, daily, markup, merge, places
from afterword.wiki.answers import Filed
from afterword.wiki.articles import SUBHEADINGS
from afterword.wiki.folder import BUILD_LOG, REPORTS, DamagedPage, Folder, is_in
from afterword.wiki.passages import passages
from afterword.wiki.writer import Wiki

# Lines that any page may hold, and that say nothing about what it was made from.
_LAYOUT = re.compile(rf"\s*|---|\|[-|]+|## [A-Z][\w -]+|### (?:{'|'.join(SUBHEADINGS)})|\*\*[\w ]+:\*\*|\w+: \[\]")
_NAMED_PAGE = re.compile(r"`((?:concepts|connections|qa|notes)/[^`]*)`")


@dataclass(frozen=True, slots=True)
class _File:
    """A page read with no demands on it, so that even a damaged one can be changed and keep its other bytes."""

    text: str
    encoding: str

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.encoding.startswith("utf-8") else "replace"


def remove_erased(home: Home, rewrite_in: Callable[[str | None], Rewrite]) -> list[str]:
    """Call it after the erasing transaction and before the store is vacuumed. Returns what it could not reach.

    `rewrite_in` gives what to take out of a project's pages, or with None out of pages whose project is unknown.
    """
    problems, swept = [], []
    with places.locked(home):
        for known in stored.places(home.db):
            place = places.followed(home, known)
            try:
                if place is None:
                    stored.drop_records(home.db, known.id)
                    if not known.folder.is_relative_to(home.path):
                        problems.append(
                            f"The wiki at {known.folder} is gone. If you moved it, it may still hold the text."
                        )
                else:
                    places.settle(home, place)
                    _erase_from(Wiki(home, place), rewrite_in(place.project))
                    swept.append(place.folder)
            except (AfterwordError, OSError) as error:
                stored.drop_records(home.db, known.id)
                problems.append(f"The wiki at {(place or known).folder} may still hold the text. {error}")
        for stray in (folder for folder in (home.path / "wiki").glob("*/") if folder not in swept):
            try:
                if _is_ours(stray):
                    _sweep(home, Folder(stray), rewrite_in(None), set(), set())
            except (AfterwordError, OSError) as error:
                problems.append(f"The wiki at {stray} may still hold the text. {error}")
    return problems


def _is_ours(folder: Path) -> bool:
    """The home may be a folder in which the user keeps a wiki of their own."""
    return Folder(folder).path(BUILD_LOG).is_file()


def _erase_from(wiki: Wiki, rewrite: Rewrite) -> None:
    home = wiki.home
    before, stated = wiki.written.all(), {passage.text for passage in passages(wiki)}
    edited = _files(wiki.folder)
    entries = wiki.records("entry", daily.LogLine)
    entries.drop(entries.stamps())
    _drop_summaries(wiki)
    for slug in (slug for slug in wiki.slugs() if is_in(slug, REPORTS)):
        wiki.retire(slug)
    wiki.distrust_stamps()
    _rebuild(wiki, rewrite, before, edited)
    # Only now is it known which passages have gone, and so which answers drew on them.
    lost, answers = stated - {passage.text for passage in passages(wiki)}, wiki.records("answer", Filed)
    tainted = [slug for slug, answer in answers.all().items() if _is_tainted(home, answer, lost, rewrite)]
    if tainted:
        answers.drop(tainted)
        for slug in tainted:
            wiki.retire(slug)
        _rebuild(wiki, rewrite, before, edited)
        wiki.relink(dict.fromkeys(tainted))
    if log := wiki.read(BUILD_LOG):
        present = set(wiki.folder.slugs())
        if (new := _NAMED_PAGE.sub(lambda name: name[0] if name[1] in present else "a page that is gone", log)) != log:
            wiki.folder.write(BUILD_LOG, new)


def _drop_summaries(wiki: Wiki) -> None:
    summaries = wiki.records("summary", daily.Summarised)
    for key, summarised in summaries.all().items():
        turns = [turn for prefix in summarised.turns for turn in archive.turns_starting_with(wiki.home.db, prefix)]
        if not summarised.is_of(turns):
            summaries.drop([key])


def _is_tainted(home: Home, answer: Filed, lost: set[str], rewrite: Rewrite) -> bool:
    texts = [
        answer.question,
        *answer.follow_ups,
        *(part.text for part in answer.read),
        *(s.text for s in answer.sentences),
    ]
    erased = stored.erased(home.db, filter(None, (passage.id for passage in answer.read)))
    return bool(erased) or any(text in lost or rewrite(text) != text for text in texts)


def _rebuild(wiki: Wiki, rewrite: Rewrite, before: dict[str, str], edited: dict[str, _File]) -> None:
    """Write our lines again from what remains. Those that went are then hunted wherever the user copied or reworded them."""
    compile.refresh(wiki, erasing=True)
    for slug in wiki.damaged.intersection(before):
        # It could not be written again, so none of our lines in it can be trusted.
        wiki.forget(slug)
    after = wiki.written.all()
    remaining = {line for text in after.values() for line in text.splitlines()}
    gone = {line for text in before.values() for line in text.splitlines() if not _LAYOUT.fullmatch(line)} - remaining
    variants = [merge.reworded(text, edited[slug].text, gone) for slug, text in before.items() if slug in edited]
    _sweep(wiki.home, wiki.folder, rewrite, gone.union(*variants) - remaining, remaining)


def _files(folder: Folder) -> dict[str, _File]:
    """Hidden folders too, where editors keep deleted pages. What a symbolic link leads to is not the wiki's."""
    found = {}
    for slug in folder.slugs(hidden=True):
        try:
            path = folder.path(slug)
        except DamagedPage:
            continue
        data = path.read_bytes() if path.is_file() else b""
        blank = _File("", encoding_of(data[:4096]) or "utf-8")
        found[slug] = _File(data.decode(blank.encoding, blank.errors), blank.encoding)
    return found


def _sweep(home: Home, folder: Folder, rewrite: Rewrite, gone: set[str], remaining: set[str]) -> None:
    """`remaining` lines were just written from what stays, so they stay as they are even if they look alike."""
    files = _files(folder)
    erased = stored.erased(home.db, {cited for file in files.values() for cited in markup.citations(file.text)})
    for slug, file in files.items():
        lines = file.text.splitlines(keepends=True)
        kept = (line for line in lines if line.rstrip("\r\n") not in gone and erased.isdisjoint(markup.citations(line)))
        runs = groupby(kept, lambda line: bool(line.strip()) and line.rstrip("\r\n") in remaining)
        text, name = "".join("".join(run) if stays else rewrite("".join(run)) for stays, run in runs), slug
        if rewrite(slug) != slug and not remaining.issuperset(text.splitlines()):
            name = markup.slug_for("notes", "kept", folder.slugs())
        if (name, text) != (slug, file.text):
            folder.write(name, text.encode(file.encoding, file.errors))
        if name != slug:
            folder.path(slug).unlink()
