"""The structure of a Markdown text: its front matter, its title, its code and its blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# Word processors write these bullets and spaces.
ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+")
_CODE = ("fence", "code_block")


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])


def tokens_of(markdown: str) -> list[Token]:
    """Of its blocks. What is inside a paragraph stays as it was written."""
    return _parser().parse(markdown)


def front_matter(text: str) -> tuple[str, str]:
    """The YAML, if there is any, and the rest."""
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def title_of(markdown: str, level: int = 1) -> str:
    """Its first heading of that level or a higher one."""
    tokens = tokens_of(markdown[:2000]) if "#" in markdown[:2000] else []
    openings = (at for at, token in enumerate(tokens) if token.type == "heading_open" and token.markup[0] == "#")
    return next((tokens[at + 1].content for at in openings if len(tokens[at].markup) <= level), "")


def by_fences(markdown: str) -> Iterator[tuple[str, str | None]]:
    """The text in pieces, each with its code if it is a fenced block."""
    lines, done = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", markdown), 0
    for token in tokens_of(markdown) if "```" in markdown or "~~~" in markdown else ():
        if token.type == "fence" and token.map:
            start, stop = token.map
            yield from (("".join(lines[done:start]), None), ("".join(lines[start:stop]), token.content))
            done = stop
    yield "".join(lines[done:]), None


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A paragraph, a table or a list item, with whatever is nested in it and the code that follows it."""

    line: int
    heading: str  # the nearest above it, unless that is the page's title
    text: str


def paragraphs(markdown: str) -> tuple[str, list[Paragraph]]:
    """The page's title, and all that stands under its headings."""
    lines = markdown.split("\n")
    tokens = tokens_of("\n".join(_with_plain_bullet(line) for line in lines))
    title, heading, is_open = "", "", False
    spans: list[tuple[int, int, str]] = []
    for at, token in enumerate(tokens):
        if not token.map or token.type.endswith("list_open") or token.level != (token.type == "list_item_open"):
            continue
        start, stop = token.map
        if token.tag == "h1" and not title and not spans:
            title = tokens[at + 1].content
        elif token.type == "heading_open":
            heading = tokens[at + 1].content
        elif is_open and token.type in _CODE:
            spans[-1] = (spans[-1][0], stop, heading)
        elif token.type != "hr":
            spans.append((start, stop, heading))
        is_open = token.type not in ("heading_open", "hr")
    texts = ("\n".join(map(str.rstrip, lines[start:stop])).strip() for start, stop, _ in spans)
    return title, [
        Paragraph(start + 1, under, text) for (start, _, under), text in zip(spans, texts, strict=True) if text
    ]


def _with_plain_bullet(line: str) -> str:
    found = ITEM.match(line)
    return found[0].replace("•", "-").replace("\xa0", " ") + line[found.end() :] if found else line
