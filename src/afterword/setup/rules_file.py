"""Lasting rules, offered as lines of a project's instruction file, which its agents then load by themselves."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from pathlib import Path

from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts import instruction_files, settings_files
from afterword.hosts.settings_files import FileEdit, text_of
from afterword.learn.results import RulesOffer
from afterword.memory.visibility import visible_to
from afterword.projects import Project
from afterword.records import LOADED_BY, STANDING, Memory
from afterword.store import curation, fold, review
from afterword.text.clean import clean

_HEADING = "## Standing rules"
_MOST_OFFERED, _LONGEST = 12, 400


def offer(home: Home, place: Project) -> RulesOffer | None:
    """The project's own rules that the user has stated, kept or repeated, and has not been offered yet."""
    if place.root is None:
        return None
    offered, kept = review.with_step(home.db, review.OFFERED), review.with_step(home.db, review.KEPT)
    rules = [
        memory
        for memory in curation.most_repeated(home.db, place.key, STANDING, 500)
        if memory.project and memory.id not in offered and _is_lasting(memory, kept) and _is_open(memory)
    ][:_MOST_OFFERED]
    edit = _edit(place.root, rules)
    if edit.before == edit.after:
        return None
    name = edit.path.name
    lines = difflib.unified_diff(
        (edit.before or "").splitlines(), (edit.after or "").splitlines(), name, name, n=1, lineterm=""
    )
    return RulesOffer(str(edit.path), "\n".join(lines), [rule.id for rule in rules])


def write(home: Home, place: Project, rules: Sequence[Memory]) -> Path:
    if place.root is None or not place.root.is_dir():
        raise BadInput(f"The folder of {place.name} is not on this machine. Run this in a copy of the project.")
    edit = _edit(place.root, rules)
    if edit.before != edit.after:
        settings_files.write(edit)
        if edit.before is None:
            edit.path.chmod(0o644)
    tags = instruction_files.tags_for(edit.path)
    with home.change(f"written to {edit.path.name}") as change:
        for rule in rules:
            change.add(rule, fold.CHANGED, fields={}, add_tags=tags)
        review.note(home.db, (rule.id for rule in rules), review.OFFERED)
    return edit.path


def _is_lasting(memory: Memory, kept: set[str]) -> bool:
    return memory.id in kept or bool(memory.repeats) or memory.source.name == "user"


def _is_open(memory: Memory) -> bool:
    """Whether it may go into a file that others read, and is not there already."""
    is_loaded = any(tag.startswith(LOADED_BY) for tag in memory.tags)
    return not (is_loaded or memory.author or not visible_to(memory, "file") or len(memory.text) > _LONGEST)


def _target(root: Path) -> Path:
    """AGENTS.md if Claude Code loads it too or there is no CLAUDE.md beside it, since more agents read it."""
    agents, claude = root / "AGENTS.md", root / "CLAUDE.md"
    return (
        agents
        if agents.is_file() and (not claude.exists() or "claude" in instruction_files.readers(agents))
        else claude
    )


def _edit(root: Path, rules: Sequence[Memory]) -> FileEdit:
    path = _target(root)
    before = text_of(path)
    text = before or ""
    added = "".join(dict.fromkeys(f"- {line}\n" for rule in rules if (line := _line(rule)) not in text))
    if not added:
        return FileEdit(path, before, before)
    section = re.search(rf"^{_HEADING}[ \t]*\n(?:(?!#|<!--).*(?:\n|\Z))*", text, re.MULTILINE)
    if section is None:
        return FileEdit(
            path, before, f"{text.rstrip()}\n\n{_HEADING}\n\n{added}".lstrip("\n" if not text.strip() else "")
        )
    above, below = text[: section.end()].rstrip(), text[section.end() :]
    gap = "\n\n" if above.endswith(_HEADING) else "\n"
    return FileEdit(path, before, above + gap + added + ("\n" + below if below else ""))


def _line(rule: Memory) -> str:
    """Outside code, @name would make an agent program import that file, and <!-- would hide what follows."""
    parts = re.split(r"(`[^`]*`)", " ".join(clean(rule.text).split()))
    parts[::2] = [re.sub(r"(?<!\w)@[^\s`]*[^\s`.,;:]|<!--", r"`\g<0>`", part) for part in parts[::2]]
    return "".join(parts)
