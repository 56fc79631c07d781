"""Memories as Markdown: our own export, and cutting any other page into blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from afterword.projects import name_of
from afterword.records import Memory, short
from afterword.text.clean import private_spans
from afterword.transfer.rows import Row, Unreadable
from afterword.transfer.tables import fields_of, row_of

EXPORT_MARK = "<!-- afterword export -->"
# Round what `setup --instructions` writes.
BLOCK_START, BLOCK_END = "<!-- afterword:start -->", "<!-- afterword:end -->"
_OPENS_HIDDEN = re.compile(
    rf"{BLOCK_START}|^<!--|^%%\n(?=(?:#+ [^\n]*\n+){{0,3}}```(?:compressed-)?json)", re.MULTILINE
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(```+|~~~+)")
_RULE = re.compile(r"(?:-{3,}|={3,}|\*{3,}|_{3,})\s*")
ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+")


@dataclass
class Paragraph:
    """A paragraph, or a list item with whatever is nested in it."""

    line: int
    heading: str  # the nearest above it, unless that is the page's title
    text: str


@dataclass(frozen=True, slots=True)
class MarkdownFile:
    front: dict[str, Any]
    title: str
    blocks: list[Paragraph]


def _hidden_spans(text: str) -> list[tuple[int, int]]:
    """Our own block, comments, and the data of an Excalidraw drawing."""
    spans, unclosed = [(0, 0)], set()
    for opening in _OPENS_HIDDEN.finditer(text):
        closing = {BLOCK_START: BLOCK_END, "<!--": "-->"}.get(opening[0], "\n%%")
        if opening.start() >= spans[-1][1] and closing not in unclosed:
            if (end := text.find(closing, opening.end())) < 0:
                unclosed.add(closing)
            else:
                spans.append((opening.start(), end + len(closing)))
    return spans


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """Line ends stay, so that line numbers are still the file's."""
    pieces, done = [], 0
    for start, stop in spans:
        pieces += [text[done:start], "\n" * text.count("\n", start, stop)]
        done = stop
    return "".join(pieces) + text[done:]


def parse(text: str) -> MarkdownFile:
    text = _blanked(text := text.rstrip("\x1a"), [span[:2] for span in private_spans(text)])
    text = _blanked(text, _hidden_spans(text))
    front, text = _front_matter(text)
    blocks: list[Paragraph] = []
    title = heading = fence = ""
    blank, is_open = False, False
    for number, line in enumerate(text.split("\n"), 1):
        opening = _FENCE.match(line)
        if not fence and not line.strip():
            blank = True
            continue
        named = None if fence else _heading(line, blocks if is_open and not blank else [])
        if named:
            is_title = named[0] == 1 and not title and not blocks
            title, heading, is_open = (named[1], "", False) if is_title else (title, named[1], False)
        elif not fence and _RULE.fullmatch(line):
            is_open = False
        elif is_open and (fence or opening or line[0] in " \t" or not (blank or ITEM.match(line))):
            blocks[-1].text += f"{chr(10) * (1 + blank)}{line.rstrip()}"
        else:
            blocks.append(Paragraph(number, heading, line.rstrip()))
            is_open = True
        if opening and (not fence or opening[1].startswith(fence)):
            fence = "" if fence else opening[1]
        blank = False
    return MarkdownFile(front, title, blocks)


def _heading(line: str, adjoining: list[Paragraph]) -> tuple[int, str] | None:
    """Its level and words. An underline takes the line above it out of the blocks."""
    if found := _HEADING.match(line):
        return len(found[1]), re.sub(r"\s#+$", "", found[2].strip()).strip()
    above = adjoining[-1].text if adjoining else ""
    if above and line[0] in "=-" and _RULE.fullmatch(line) and "\n" not in above and not ITEM.match(above):
        return 1 if line[0] == "=" else 2, adjoining.pop().text.strip()
    return None


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """What cannot be read as front matter stays in the text."""
    import yaml

    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        front = yaml.load(found[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Models and people leave values with a colon in them unquoted.
        front = {name: value.strip() for name, value in re.findall(r"^\s*(\w+):(.*)", found[1], re.MULTILINE)}
    if not front or not isinstance(front, dict):
        return {}, text
    return {str(name).lower(): value for name, value in front.items()}, "\n" * found[0].count("\n") + text[
        found.end() :
    ]


def written(memories: list[Memory]) -> bytes:
    """Each text is quoted, so that its own headings and lists cannot pass for the page's."""
    lines = [EXPORT_MARK, "# Memories"]
    for project, found in groupby(
        sorted(memories, key=lambda memory: memory.project or ""), lambda memory: memory.project
    ):
        lines += ["", f"## {name_of(project)}"]
        for memory in found:
            fields = fields_of(memory)
            lines += ["", f"### {memory.kind.capitalize()} {short(memory.id)}", ""]
            lines += [*(f"> {line}".rstrip() for line in fields.pop("text").split("\n")), ""]
            lines += [f"- {name}: {value}" for name, values in fields.items() for value in values.split("\n") if value]
    return "".join(f"{line}\n" for line in lines).encode()


def read_export(name: str, text: str) -> Iterator[Row | Unreadable]:
    entries: list[tuple[int, dict[str, list[str]]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("### "):
            entries.append((number, {}))
        elif entries and (found := re.fullmatch(r"(?:> ?|- (\w+): )(.*)", line)):
            entries[-1][1].setdefault(found[1] or "text", []).append(found[2])
        elif line.strip() and not line.startswith(("#", EXPORT_MARK)):
            yield Unreadable(f"line {number}", "It is neither a quoted text nor a `- name: value` line.")
    for number, fields in entries:
        yield row_of(f"line {number}", {field: "\n".join(parts) for field, parts in fields.items()}, f"import:{name}")
