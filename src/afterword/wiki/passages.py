"""The statements of a wiki's pages, read from the files, so that what the user wrote or corrected counts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from afterword.wiki import markup
from afterword.wiki.folder import ANSWERS, BUILD_LOG, CONCEPTS, INDEX, REPORTS, is_in
from afterword.wiki.results import Passage
from afterword.wiki.writer import Wiki

_SOURCE = re.compile(r" ?\((memory|turn) `([0-9a-f]{8})`[^()]*\)")
_BULLET = re.compile(r"\s*[-*+] (?:\[[ x]\] )?(?:\*\*[\w ]+:\*\* )?")


def passages(wiki: Wiki) -> list[Passage]:
    """What both a concept article and a daily log quote is given once, from the article."""
    found: dict[str, list[Passage]] = defaultdict(list)
    for slug in sorted(wiki.folder.slugs(), key=lambda slug: not is_in(slug, CONCEPTS)):
        if slug != BUILD_LOG and not is_in(slug, REPORTS):
            for passage in _of_page(slug, wiki.read(slug) or "", wiki.written.get(slug) or ""):
                said = passage.text.partition(": ")[2] or passage.text
                if not any(
                    passage.type == "memory" or said in other.text for other in found[passage.id or passage.text]
                ):
                    found[passage.id or passage.text].append(passage)
    return [passage for alike in found.values() for passage in alike]


def _of_page(slug: str, text: str, written: str) -> Iterator[Passage]:
    ours, paragraph = set(written.splitlines()), list[str]()
    repeats_others = slug == INDEX or is_in(slug, ANSWERS)
    for line in [*markup.body(text).splitlines(), ""]:
        bullet = _BULLET.match(line)
        if paragraph and (bullet or line in ours or not line.strip() or line.startswith("#")):
            yield _passage(slug, " ".join(paragraph))
            paragraph.clear()
        if line not in ours:
            paragraph += [line[bullet.end() if bullet else 0 :]] if line.strip() and not line.startswith("#") else []
        elif bullet and not repeats_others and markup.citations(line):
            yield _passage(slug, line[bullet.end() :])


def _passage(slug: str, line: str) -> Passage:
    if "[" in line:
        line = markup.with_links(slug, line, lambda link: link.label or link.target)
    *_, source = None, *_SOURCE.finditer(line)
    if source is None:
        return Passage(markup.unquoted(line.strip()), slug, "page", None)
    text = markup.unquoted(line[: source.start()] + line[source.end() :])
    return Passage(text, slug, "memory" if source[1] == "memory" else "turn", source[2])
