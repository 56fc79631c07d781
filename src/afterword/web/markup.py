"""Remembered text in forms that the page builds element by element, so that none of it is ever parsed as HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from afterword.text.terms import UNSPACED, terms
from afterword.wiki import markup

# In characters: an excerpt, what is shown before its first match, and how far its ends may move to spare a word.
_EXCERPT, _LEAD, _SLACK = 300, 70, 20
_CODE = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# Markdown that is only noise on one line: fences, the marks of a heading, and bold. Code is matched so that it is spared.
_DECORATION = re.compile(r"```\w*|(?P<code>`[^`\n]+`)|^#{1,6} |(?<!\S)\*\*(?P<bold>[^*\s/][^*\n]*)\*\*", re.MULTILINE)
_WORD = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|[^\W{UNSPACED}]+(?:\.\d+)*(?:\+\+|#)?")
_PAGE = "page:"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["image", "reference"])

Node = str | dict[str, object]


def excerpt(text: str, query: str) -> list[Node]:
    """The stretch with most of the query's words, on one line, with those words marked and code spans set as code."""
    text, wanted = (
        " ".join(_DECORATION.sub(lambda found: found["code"] or found["bold"] or "", text).split()),
        set(terms(query)),
    )
    start, stop = _best_stretch(text, list(_matches(text, wanted)))
    nodes: list[Node] = ["…"] if start else []
    at = 0
    for number, part in enumerate(_CODE.split(text)):
        if shown := part[max(0, start - at) : max(0, stop - at)]:
            nodes += [{"tag": "code", "children": _marked(shown, wanted)}] if number % 2 else _marked(shown, wanted)
        at += len(part) + 1  # and the backtick that ends it
    return [*nodes, "…"] if stop < len(text) else nodes


def _best_stretch(text: str, matches: list[tuple[int, int]]) -> tuple[int, int]:
    def variety(start: int) -> int:
        return len({text[at:stop].lower() for at, stop in matches if start <= at and stop <= start + _EXCERPT - _SLACK})

    leads = (min(at - _LEAD, len(text) - _EXCERPT + _SLACK) for at, _ in matches)
    start = max([0, *(lead for lead in leads if lead > 0)], key=variety)
    start = start and (text.find(" ", start, start + _SLACK) + 1 or start)
    stop = start + _EXCERPT
    between_words = text.rfind(" ", stop - _SLACK, stop) if stop < len(text) else -1
    return start, between_words if between_words > 0 else stop


def _marked(text: str, wanted: set[str]) -> list[Node]:
    nodes: list[Node] = []
    reached = 0
    for at, stop in _matches(text, wanted):
        nodes += [text[reached:at], {"tag": "mark", "children": [text[at:stop]]}]
        reached = stop
    return [*nodes, text[reached:]]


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


def wiki_markdown(slug: str, text: str, titles: dict[str, str]) -> list[Node]:
    """As `markdown`, but a link to another page has its slug as `page`, and its title unless the link has a label."""

    def uniform(link: markup.WikiLink) -> str:
        title = re.sub(r"[^\w\s]", lambda mark: f"&#{ord(mark[0])};", titles.get(link.target, link.target))
        label = title if link.label in ("", link.target) else link.label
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
