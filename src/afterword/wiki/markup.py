"""The wiki's Markdown: file names, links, citations, front matter, and quoting text so that it stays text."""

from __future__ import annotations

import json
import posixpath
import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from afterword.records import short
from afterword.text import markdown
from afterword.text.sizes import one_line

_CODE_SPAN = r"(?<![`\\])(?P<ticks>`+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)"
# What would start a link, HTML, emphasis, a comment, a formula, a tag or a block. An `_` inside a word starts nothing.
_SYNTAX = (
    r"\\(?=[^\w\s]|_|$)|[`*]|\[(?=[\[^])|(?<=\[)\[|(?<=\])\(|<(?=[A-Za-z/!?])|(?<![^\W_])_(?=.*_(?![^\W_]))|%(?=%)|~(?=~)"
    r"|\$(?=[^\s$][^$]*(?<!\s)\$)|(?<!\S)#(?=[^\W\d])|^[#>+\[-]"
)
_QUOTABLE = re.compile(rf"{_CODE_SPAN}|(?P<syntax>{_SYNTAX})")
_LINK = re.compile(
    rf"{_CODE_SPAN}|\\.|\[\[(?P<wiki>[^\[\]\n]*)\]\]"
    r"|\[(?P<label>(?:[^\[\]\n\\]|\\.)*)\]\((?P<path><[^>\n]*>|[^()\s]*)(?: \"[^\"\n]*\")?\)",
)
_CITATION = re.compile(r"\b(?:memory|turn) `([0-9a-f]{8})`")
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


def plain(text: str, limit: int = 2000) -> str:
    """The text on one line, where it can open no link, tag or block. Its code spans stay code."""
    pieces = markdown.by_fences(text) if "\n" in text else [(text, None)]
    inline = "".join(piece if fenced is None else f" {code(fenced)} " for piece, fenced in pieces)
    return _QUOTABLE.sub(lambda found: f"\\{found[0]}" if found["syntax"] else found[0], one_line(inline, limit))


def unquoted(text: str) -> str:
    return re.sub(rf"{_CODE_SPAN}|\\(?P<mark>[^\w\s]|_)", lambda found: found["mark"] or found[0], text)


def code(text: str) -> str:
    return f"`{' '.join(text.replace('`', chr(39)).split())}`"


def slug_for(folder: str, title: str, taken: Container[str]) -> str:
    """Lower-case words only, so no title can leave the folder, or collide on a disk that ignores case."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).casefold())
    name = "-".join(words).encode()[:70].decode(errors="ignore").strip("-") or "untitled"
    slug, number = f"{folder}/{name}", 1
    while slug in taken or _RESERVED_ON_WINDOWS.fullmatch(posixpath.basename(slug)):
        number += 1
        slug = f"{folder}/{name}-{number}"
    return slug


def cite(kind: str, identifier: str) -> str:
    return f"{kind} `{short(identifier)}`"


def citations(text: str) -> list[str]:
    return _CITATION.findall(text)


def link(page: str, target: str, label: str | None, *, wikilinks: bool) -> str:
    """From one page to another, both given as slugs."""
    shown = " ".join(re.sub(r"[\[\]|`<>\\]", " ", label or target).split())
    if wikilinks:
        return f"[[{target}|{shown}]]" if label else f"[[{target}]]"
    return f"[{plain(shown)}]({quote(posixpath.relpath(f'/{target}', posixpath.dirname(f'/{page}')))}.md)"


@dataclass(frozen=True, slots=True)
class WikiLink:
    target: str  # from the wiki's folder, without `.md`, label or heading
    label: str
    written: str
    line: int

    @property
    def is_wikilink(self) -> bool:
        return self.written.startswith("[[")


def _links(page: str, text: str) -> Iterator[tuple[re.Match[str], WikiLink]]:
    line, counted_to = 1, 0
    # The parser does not say where in a paragraph a link stands, and knows no wikilinks.
    outside_code = (piece if fenced is None else " " * len(piece) for piece, fenced in markdown.by_fences(text))
    for found in _LINK.finditer("".join(outside_code)):
        if found["wiki"] is not None:
            address, _, label = found["wiki"].replace("\\|", "|").partition("|")
            target = address.partition("#")[0].strip() or (page if "#" in address else "")
        elif found["path"] and not re.match(r"<?(?:[A-Za-z][\w+.-]*:|[#/])", found["path"]):
            label, path = found["label"], unquote(found["path"].strip("<>").partition("#")[0])
            target = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
        else:
            continue
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        yield found, WikiLink(target.removesuffix(".md"), label, found[0], line)


def links(page: str, text: str) -> list[WikiLink]:
    """In both styles. Code, web addresses and escaped brackets hold none."""
    return [found for _, found in _links(page, text)]


def with_links(page: str, text: str, change: Callable[[WikiLink], str]) -> str:
    for match, found in reversed(list(_links(page, text))):
        text = text[: match.start()] + change(found) + text[match.end() :]
    return text


def front_matter(**fields: str | list[str]) -> str:
    """JSON is YAML too, and leaves a title no way to add a field."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return "---\n" + "".join(lines).replace("[[", "[\\u005b") + "---"


def body(text: str) -> str:
    return markdown.front_matter(text)[1]


def title_of(slug: str, text: str) -> str:
    return unquoted(markdown.title_of(body(text))) or posixpath.basename(slug)


def section(heading: str, lines: list[str]) -> str:
    """Nothing, if there are no lines."""
    return f"{heading}\n\n" + "\n".join(lines) if lines else ""


def page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
