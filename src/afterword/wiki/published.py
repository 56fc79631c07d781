"""Reading a wiki as it stands. It is light enough for a hook, and writes nothing."""

from __future__ import annotations

import difflib
import re
from itertools import accumulate

from afterword.errors import BadInput
from afterword.home import Home
from afterword.store import wiki as stored
from afterword.wiki import markup, places
from afterword.wiki.folder import DAILY, INDEX, DamagedPage, Folder, Page, is_article

_DATED_LOG = re.compile(rf"{DAILY}/\d{{4}}-\d\d-\d\d")


def pages(home: Home, project: str) -> list[Page]:
    """The index first. Damaged pages are left out."""
    sound, _ = Folder(places.of_project(home, project).folder).pages()
    return sorted(sound.values(), key=lambda page: page.slug != INDEX)


def for_briefing(home: Home, project: str, limit: int) -> str:
    """The index's articles and the last entries of the latest daily log, in at most `limit` characters. Empty with no wiki."""
    place = next((place for place in stored.places(home.db, project) if place.folder.is_dir()), None)
    if place is None:
        return ""
    folder = Folder(place.folder)
    latest = max((slug for slug in folder.slugs() if _DATED_LOG.fullmatch(slug)), default=None)
    articles = [link.target for link in markup.links(INDEX, _text(folder, INDEX)) if is_article(link.target)]
    listed = _fitting(
        [f"Wiki index, in {place.folder}:", *(f"- {slug}.md" for slug in articles)], limit // 2 if latest else limit
    )
    if latest is None:
        return listed
    lines = [line for line in _text(folder, latest).splitlines() if line.strip()]
    last_entry = max((at for at, line in enumerate(lines) if line.startswith("### ")), default=0)
    earlier = [line for line in lines[:last_entry] if line.startswith("### ")][-5:]
    log = _fitting([f"Latest daily log, {latest}.md:", *earlier, *lines[last_entry:]], limit - len(listed) - 1)
    return "\n".join(filter(None, [listed, log]))


def _text(folder: Folder, slug: str) -> str:
    try:
        return folder.read(slug) or ""
    except DamagedPage:
        return ""


def _fitting(lines: list[str], limit: int) -> str:
    """A heading and as many whole lines as fit, or nothing if none does."""
    fit = sum(size <= limit for size in accumulate(len(line) + 1 for line in lines))
    return "\n".join(lines[:fit]) if fit > 1 else ""


def page(home: Home, project: str, slug: str) -> Page:
    folder, slug = Folder(places.of_project(home, project).folder), slug.removesuffix(".md")
    text = folder.read(slug)
    if text is None:
        near = difflib.get_close_matches(slug, folder.slugs(), 3)
        advice = f"The nearest: {', '.join(near)}." if near else "`afterword wiki compile` writes the pages."
        raise BadInput(f"The wiki has no page {slug!r}. {advice}")
    return Page(slug, markup.title_of(slug, text), text)
