"""The skills and slash commands that ship with the package, and the formats that hosts take them in."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_HERE = Path(__file__).parent
_ARGUMENTS = "$ARGUMENTS"
# Advice on working well, which has nothing to do with memory. Each description costs every conversation some context.
_COACHING = ("afterword-operator", "afterword-orchestrator", "afterword-radar", "afterword-shipping")


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    markdown: str


@dataclass(frozen=True, slots=True)
class SlashCommand:
    """Kept in Claude Code's format, whose front matter here is `name: "JSON string"` lines."""

    name: str
    markdown: str

    @property
    def toml(self) -> str:
        """For Gemini CLI."""
        description, prompt = self._parts("{{args}}")
        return f"description = {description}\nprompt = '''\n{prompt}'''\n"

    @property
    def plain_markdown(self) -> str:
        """For OpenCode."""
        description, prompt = self._parts(_ARGUMENTS)
        return f"---\ndescription: {description}\n---\n\n{prompt}"

    @property
    def skill(self) -> Skill:
        """For hosts in which a person calls a skill by name."""
        name, (description, prompt) = f"afterword-{self.name}", self._parts("what the user wrote with this request")
        when = json.dumps(f"{json.loads(description)}. Use only when the user asks for it.")
        return Skill(name, f"---\nname: {name}\ndescription: {when}\n---\n\n{prompt}")

    def _parts(self, arguments: str) -> tuple[str, str]:
        _, front, prompt = self.markdown.split("---\n", 2)
        fields = dict(line.split(": ", 1) for line in front.splitlines())
        return fields["description"], prompt.lstrip().replace(_ARGUMENTS, arguments)


def _guidance() -> list[Skill]:
    """The skills that an agent loads by itself when they fit."""
    return [Skill(path.parent.name, path.read_text(encoding="utf-8")) for path in sorted(_HERE.glob("*/SKILL.md"))]


def for_memory() -> list[Skill]:
    return [skill for skill in _guidance() if skill.name not in _COACHING]


def for_coaching() -> list[Skill]:
    return [skill for skill in _guidance() if skill.name in _COACHING]


def commands() -> list[SlashCommand]:
    return [SlashCommand(path.stem, path.read_text(encoding="utf-8")) for path in sorted(_HERE.glob("commands/*.md"))]


def every() -> list[Skill]:
    return [*_guidance(), *(command.skill for command in commands())]


def as_folders(chosen: Iterable[Skill], under: str = "") -> dict[str, str]:
    return {f"{under}{skill.name}/SKILL.md": skill.markdown for skill in chosen}
