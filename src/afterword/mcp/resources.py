"""State that a client can read without calling a tool. Reading changes nothing, and every list is bounded."""

from __future__ import annotations

from collections import Counter, defaultdict
from statistics import mean
from typing import Any
from urllib.parse import unquote

import msgspec

from afterword.api.remote import ForAgent
from afterword.english.tone import tone
from afterword.errors import BadInput
from afterword.memory.visibility import visible_to
from afterword.records import Memory
from afterword.render.knowledge import story_text
from afterword.text.sizes import one_line

_JSON, _TEXT = "application/json", "text/plain"
_NARRATIVE = "memory://narrative/"
_MOST = 50
_HOT = 0.7


def _entry(memory: Memory) -> dict[str, Any]:
    return {"id": memory.id, "kind": memory.kind, "text": one_line(memory.text, 300)}


def _stats(library: ForAgent, project: str | None) -> object:
    """How many memories the project has, by state and kind, and its conversations, rules and conflicts."""
    found, status = library.memories(project=project, history=True), library.status(project=project)
    return {
        "project": status.project.name,
        "by_state": Counter(memory.status for memory in found),
        "by_kind": Counter(memory.kind for memory in found if memory.status == "active"),
        "conversations": status.project.conversations,
        "rules": len(library.rules(project=project)),
        "conflicts": len(library.conflicts(project=project)),
    }


def _hot(library: ForAgent, project: str | None) -> object:
    """The memories that are most in use."""
    found = [memory for memory in library.memories(project=project) if visible_to(memory, "agent")]
    ranked = sorted(zip(library.heat(found), found, strict=True), key=lambda pair: -pair[0])
    return [_entry(memory) | {"heat": round(value, 3)} for value, memory in ranked[:_MOST] if value >= _HOT]


def _stale(library: ForAgent, project: str | None) -> object:
    """The memories whose files have changed since they were saved."""
    stale = [memory for memory in library.memories(project=project) if memory.stale and visible_to(memory, "agent")]
    return [_entry(memory) | {"files": memory.files} for memory in stale[:_MOST]]


def _processes(library: ForAgent, project: str | None) -> object:
    """The last consolidation, and for each domain how many memories it has and how much they are in use."""
    found, domains = library.memories(project=project), defaultdict[str, list[float]](list)
    for memory, value in zip(found, library.heat(found), strict=True):
        domains[tone(memory.text).domain].append(value)
    figures = {name: {"memories": len(heats), "mean_heat": round(mean(heats), 3)} for name, heats in domains.items()}
    return {"last_consolidation": library.status(project=project).consolidated, "domains": figures}


_READERS = {"memory://stats": _stats, "memory://hot": _hot, "memory://stale": _stale, "memory://processes": _processes}
LISTED = [
    {"uri": uri, "name": uri.rpartition("/")[2], "description": reader.__doc__, "mimeType": _JSON}
    for uri, reader in _READERS.items()
]
TEMPLATES = [
    {
        "uriTemplate": f"{_NARRATIVE}{{directory}}",
        "name": "narrative",
        "description": "The story of a project, given by its folder or name.",
        "mimeType": _TEXT,
    }
]


def read(library: ForAgent, uri: str, project: str | None) -> tuple[str, str]:
    """The text and its media type."""
    if uri.startswith(_NARRATIVE):
        return story_text(library.story(project=unquote(uri.removeprefix(_NARRATIVE)) or project)), _TEXT
    if uri not in _READERS:
        raise BadInput(f"There is no resource {uri}. There are: {', '.join(_READERS)} and {_NARRATIVE}PROJECT.")
    return msgspec.json.encode(_READERS[uri](library, project)).decode(), _JSON
