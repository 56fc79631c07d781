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
from afterword.text.markdown import Paragraph, front_matter, paragraphs
from afterword.transfer.rows import Row, Unreadable
from afterword.transfer.tables import fields_of, row_of

EXPORT_MARK = "<!-- afterword export -->"
# Round what `setup --instructions` writes.
BLOCK_START, BLOCK_END = "<!-- afterword:start -->", "<!-- afterword:end -->"
_OPENS_HIDDEN = re.compile(
    rf"{BLOCK_START}|^<!--|^%%\n(?=(?:#+ [^\n]*\n+){{0,3}}```(?:compressed-)?json)", re.MULTILINE
)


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
    return MarkdownFile(front, *paragraphs(text))


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """What cannot be read as front matter stays in the text."""
    import yaml

    written, rest = front_matter(text)
    if not written:
        return {}, text
    try:
        front = yaml.load(written, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Models and people leave values with a colon in them unquoted.
        front = {name: value.strip() for name, value in re.findall(r"^\s*(\w+):(.*)", written, re.MULTILINE)}
    if not front or not isinstance(front, dict):
        return {}, text
    return {str(name).lower(): value for name, value in front.items()}, _blanked(text, [(0, len(text) - len(rest))])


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
