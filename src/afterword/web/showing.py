"""Remembered text in forms that the page builds element by element, so that none of it is ever parsed as HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from afterword.text.terms import UNSPACED, terms
from afterword.wiki import markup

_EXCERPT, _LEAD = 320, 70
_WORD = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|[^\W{UNSPACED}]+(?:\.\d+)*(?:\+\+|#)?")
_PAGE = "page:"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["image", "reference"])

Node = str | dict[str, object]


def excerpt(text: str, query: str) -> list[str]:
    """The stretch with most of the query's words, in pieces. Every second piece is a match."""
    text = " ".join(text.split())
    matches = list(_matches(text, set(terms(query))))

    def variety(start: int) -> int:
        return len({text[at:stop].lower() for at, stop in matches if start <= at and stop <= start + _EXCERPT})

    leads = (min(at - _LEAD, len(text) - _EXCERPT) for at, _ in matches)
    start = max([0, *(lead for lead in leads if lead > 0)], key=variety)
    start = start and (text.find(" ", start, start + 20) + 1 or start)
    stop = start + _EXCERPT
    cuts = [start, *(cut for span in matches if start <= span[0] and span[1] <= stop for cut in span)]
    pieces = [text[one:other] for one, other in zip(cuts, [*cuts[1:], stop], strict=True)]
    pieces[0] = "…" * (start > 0) + pieces[0]
    pieces[-1] += "…" * (stop < len(text))
    return pieces


def _matches(text: str, wanted: set[str]) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(text):
        if word["unspaced"]:
            pairs = (at for at in range(*word.span()) if text[at : min(at + 2, word.end())] in wanted)
            reached = 0
            for at in pairs:
                yield max(at, reached), (reached := min(at + 2, word.end()))
        elif wanted.intersection(terms(word[0])):
            yield word.span()


def markdown(text: str) -> list[Node]:
    """A tree of `{tag, children}`. HTML stays text, and a link shows its address instead of leading there."""
    return _children(SyntaxTreeNode(_MARKDOWN.parse(text)), in_wiki=False)


def wiki_markdown(slug: str, text: str) -> list[Node]:
    """As `markdown`, but a link to another page has that page's slug as `page`."""

    def uniform(link: markup.Link) -> str:
        label = (link.label or link.target) if link.is_wikilink else link.label
        return f"[{label}]({_PAGE}{quote(link.target)})"

    tokens = _MARKDOWN.parse(markup.with_links(slug, markup.body(text), uniform))
    return _children(SyntaxTreeNode(tokens), in_wiki=True)


def _children(parent: SyntaxTreeNode, *, in_wiki: bool) -> list[Node]:
    return [shown for node in parent.children for shown in _nodes(node, in_wiki=in_wiki)]


def _nodes(node: SyntaxTreeNode, *, in_wiki: bool) -> list[Node]:
    children = _children(node, in_wiki=in_wiki)
    match node.type:
        case "text":
            return [node.content]
        case "softbreak":
            return ["\n"]
        case "code_inline":
            return [{"tag": "code", "children": [node.content]}]
        case "fence" | "code_block":
            return [{"tag": "pre", "children": [node.content]}]
        case "link":
            address = str(node.attrs["href"])
            if in_wiki and address.startswith(_PAGE):
                return [{"tag": "a", "page": unquote(address.removeprefix(_PAGE)), "children": children}]
            return children if children == [address] else [*children, f" ({address})"]
        case "ordered_list":
            return [{"tag": "ol", "start": node.attrs.get("start"), "children": children}]
    return children if node.hidden or not node.tag else [{"tag": node.tag, "children": children}]
