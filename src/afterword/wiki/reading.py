"""Reading a wiki as it stands. It is light enough for a hook, and writes nothing."""

from __future__ import annotations

import difflib

from afterword.errors import BadInput
from afterword.home import Home
from afterword.wiki import markup, places
from afterword.wiki.folder import INDEX, Folder, Page


def pages(home: Home, project: str) -> list[Page]:
    """The index first. Damaged pages are left out."""
    sound, _ = Folder(places.of_project(home, project).folder).pages()
    return sorted(sound.values(), key=lambda page: page.slug != INDEX)


def page(home: Home, project: str, slug: str) -> Page:
    folder, slug = Folder(places.of_project(home, project).folder), slug.removesuffix(".md")
    text = folder.read(slug)
    if text is None:
        near = difflib.get_close_matches(slug, folder.slugs(), 3)
        advice = f"The nearest: {', '.join(near)}." if near else "`afterword wiki compile` writes the pages."
        raise BadInput(f"The wiki has no page {slug!r}. {advice}")
    return Page(slug, markup.title_of(slug, text), text)
