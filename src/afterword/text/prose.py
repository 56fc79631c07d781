"""The sentences of a Markdown text, without its code, tables and marks, each with what it stands under."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from afterword.text.markdown import title_of, tokens_of
from afterword.text.split import sentences

_MARKS = re.compile(
    r"\*\*|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])|!?\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)|[✅✓✔❌⚠️🎉❯]\s*"
)
_BOLD_LINE = re.compile(r"\*\*[^*\n]{1,100}[^.*]\*\*:?")
_READ = 16_000


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    lead: str  # the heading, or the line ending in a colon, that it stands under
    block: int  # its paragraph or list item, counted from 0
    label: str = ""  # of the list item that it opens: a number, or "-"
    section: str = ""  # its heading


@lru_cache(maxsize=600)
def prose(markdown: str) -> tuple[Sentence, ...]:
    """Cached, because a growing conversation is read again and again."""
    found: list[Sentence] = []
    heading = lead = label = ""
    tokens = tokens_of(markdown[:_READ])
    for at, token in enumerate(tokens):
        if token.type == "list_item_open":
            label = token.info or "-"
        elif token.type in ("bullet_list_close", "ordered_list_close") and token.level == 0:
            lead = heading
        elif token.type == "inline" and tokens[at - 1].type in ("heading_open", "paragraph_open"):
            text = " ".join(_MARKS.sub(lambda mark: mark[1] or "", token.content).split())
            if tokens[at - 1].type == "heading_open" or (token.level == 1 and _BOLD_LINE.fullmatch(token.content)):
                heading = lead = text.rstrip(":")
                found += [
                    Sentence(numbered[2], "", at, numbered[1]) for numbered in re.finditer(r"^(\d+)\. (.+)", text)
                ]
                continue
            if text.endswith(":") and at + 2 < len(tokens) and tokens[at + 2].type in ("fence", "table_open"):
                text = f"{text[:-1]} […]"
            parts = sentences(text)
            found += [Sentence(part, lead, at, "" if later else label, heading) for later, part in enumerate(parts)]
            if parts and text.endswith(":") and token.level == 1:
                lead = parts[-1].rstrip(":")
            label = ""
    return tuple(found)


def heading_of(markdown: str) -> str:
    return _MARKS.sub("", title_of(markdown, 2)).strip()


def joined(parts: list[Sentence]) -> str:
    """On one line. List items seldom end in a stop, so they are given one."""
    return " ".join(part.text if re.search(r"[.!?:;…。！？]\W?$", part.text) else f"{part.text}." for part in parts)
