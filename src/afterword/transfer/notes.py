"""Markdown that others wrote: instruction files, Claude Code's own memory, and notes such as Obsidian's."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from afterword.hosts import instruction_files
from afterword.records import loaded_by
from afterword.text.markdown import ITEM, Paragraph
from afterword.times import read_time
from afterword.transfer.markdown import MarkdownFile, parse
from afterword.transfer.rows import GLOBAL, Row, kind_named, strings

# Each instruction file, and the host that loads it into every conversation.
_CLAUDE_KINDS = {"user": "preference", "feedback": "correction", "project": "fact", "reference": "note"}
_LOADED_INDEX_LINES = 200
_INDEX_ENTRY = re.compile(r"[-*] \[[^\]]{0,500}\]\(([^)]{1,500}\.md)\)")
# basic-memory's `- [category] statement #tag`, which is neither a checkbox nor a link.
_OBSERVATION = re.compile(r"[-*] \[([^\W\d][\w -]{1,40})\][ \t]+(.+)", re.DOTALL)
# It stays in the text too, where it may be a channel's name. A colour is no tag.
_TAG = re.compile(r"(?<!\S)#(?!(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{8}|fff|ccc|ddd|eee)\b)([^\W\d][\w/-]*)")
# About what a search hit shows whole.
_LONGEST_PART = 1500
_LONGEST_BLOCK = 20_000


def is_instruction_file(path: Path) -> bool:
    return path.name.lower() in instruction_files.OWNERS


def read(path: Path, text: str, root: Path | None) -> tuple[str, list[Row]]:
    """The format's name and its rows. `root` is that of the project into which they go."""
    page = parse(text)
    if is_instruction_file(path):
        return "instructions", _instructions(path, page, root)
    if _is_in_claude_memory(path, page) or "originSessionId" in str(page.front.get("metadata")):
        return "claude-memory", _claude_memory(path, page)
    return "notes", _note(path, page)


def _is_in_claude_memory(path: Path, page: MarkdownFile) -> bool:
    """Any vault may have a note called Memory.md, and some disks would open it under the name of Claude Code's index."""
    try:
        if "MEMORY.md" not in os.listdir(path.parent):  # noqa: PTH208
            return False
        index = (path.parent / "MEMORY.md").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    return (
        path.parent.name == "memory" or str(page.front.get("type")) in _CLAUDE_KINDS or bool(_INDEX_ENTRY.search(index))
    )


def _statements(blocks: list[Paragraph], source: str) -> Iterator[tuple[Paragraph, Row]]:
    """A row for each item and paragraph, with the heading and lead-in that it needs to stand alone."""
    lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        item = ITEM.match(block.text)
        goes_on = following is not None and following.heading == block.heading and ITEM.match(following.text)
        if not item and goes_on and block.text.rstrip("*_").endswith(":"):
            lead = f"{block.text} "
            continue
        if not re.fullmatch(r"(?:@\S+\s*)+", block.text):  # which only includes other files
            text = (
                f"{block.heading.rstrip(':')}: " * bool(block.heading) + lead + block.text[item.end() if item else 0 :]
            )
            yield block, Row(where=f"line {block.line}", text=text, source=source)
        lead = lead if goes_on else ""


def _instructions(path: Path, page: MarkdownFile, root: Path | None) -> list[Row]:
    folder = path.parent.resolve()
    personal = [Path.home() / name for name in (".claude", ".codex", ".gemini")]
    personal += [Path(given) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME") if (given := os.environ.get(name))]
    is_personal = any(folder == place.resolve() for place in personal)
    is_loaded = is_personal or (root is not None and folder.is_relative_to(root))
    tags = instruction_files.tags_for(path, is_personal=is_personal) if is_loaded else ()
    rows = (row for _, row in _statements(page.blocks, f"import:{path.name}"))
    return [replace(row, tags=tags, project=GLOBAL if is_personal else None) for row in rows]


def _claude_memory(path: Path, page: MarkdownFile) -> list[Row]:
    """Claude Code loads the top of the index by itself, and not the topic files."""
    source, project = f"model:claude-memory/{path.name}", _folder_of_transcripts(path.parent.parent)
    if path.name == "MEMORY.md":
        return [
            replace(row, project=project, tags=(loaded_by("claude"),) if block.line <= _LOADED_INDEX_LINES else ())
            for block, row in _statements(page.blocks, source)
            if not ((entry := _INDEX_ENTRY.match(block.text)) and os.path.exists(path.parent / entry[1]))  # noqa: PTH110
        ]
    about = page.front | (extra if isinstance(extra := page.front.get("metadata"), dict) else {})
    kind, cues = _CLAUDE_KINDS.get(str(about.get("type")), "note"), strings([about.get("description")])
    rows = _parts(path, page.title, page.blocks or [Paragraph(1, "", cue) for cue in cues])
    return [
        replace(row, source=source, kind=kind, cues=cues, project=project, time=read_time(about.get("modified")))
        for row in rows
    ]


def _folder_of_transcripts(place: Path) -> str | None:
    """The name of Claude Code's folder for a project cannot be decoded, but the transcripts in it say where they ran."""
    for transcript in sorted(place.glob("*.jsonl")):
        with contextlib.suppress(OSError, ValueError), transcript.open("rb") as file:
            for line in itertools.islice(file, 50):
                if found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)+")', line):
                    return str(json.loads(found[1]))
    return None


def _note(path: Path, page: MarkdownFile) -> list[Row]:
    front = page.front
    title = next(iter(strings([front.get("title")])), "") or page.title or path.stem
    given = front.get("tags")
    tags = tuple(tag.lstrip("#") for tag in (re.split(r"[,\s]+", given) if isinstance(given, str) else strings(given)))
    rows, prose = [], []
    for block in page.blocks:
        if found := _OBSERVATION.fullmatch(block.text):
            text, kind = f"{title}: {found[2].strip()}", kind_named(found[1], "fact")
            labels = (*([] if kind_named(found[1], "") else [found[1]]), *_TAG.findall(found[2]))
            rows.append(Row(where=f"line {block.line}", text=text, source="", kind=kind, tags=labels))
        else:
            prose.append(block)
    rows += [replace(row, kind=kind_named(front.get("type"), "note")) for row in _parts(path, title, prose)]
    time = next(filter(None, (read_time(front.get(name)) for name in ("updated", "modified", "date", "created"))), None)
    return [replace(row, source=f"import:{path.name}", tags=(*tags, *row.tags), time=time) for row in rows]


def _parts(path: Path, title: str, blocks: list[Paragraph]) -> list[Row]:
    """A short page whole. A long one by sections, and a long section in pieces, each under the page's title."""
    is_long = sum(len(block.text) for block in blocks) > _LONGEST_PART
    parts: list[Paragraph] = []
    for block in (piece for whole in blocks for piece in _pieces(whole)):
        last = parts[-1] if parts else None
        if last is None or (is_long and (last.heading != block.heading or len(last.text + block.text) > _LONGEST_PART)):
            parts.append(replace(block, text="\n".join(filter(None, [title, block.heading, block.text]))))
        else:
            gap = (
                f"\n\n{block.heading}\n"
                if block.heading != last.heading
                else "\n"
                if ITEM.match(block.text)
                else "\n\n"
            )
            parts[-1] = replace(last, text=last.text + gap + block.text, heading=block.heading)
    # Only a page that is one memory can be sure which memory its next version replaces.
    key = f"file:{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]}" if len(parts) == 1 else None
    return [Row(where=f"line {part.line}", text=part.text, source="", key=key) for part in parts]


def _pieces(block: Paragraph) -> Iterator[Paragraph]:
    """Cut at white space, so that a secret stays whole for the check that refuses it."""
    for piece in re.findall(rf"(?s).{{1,{_LONGEST_BLOCK}}}(?:\s|\Z)|\S+", block.text):
        yield replace(block, text=piece)
