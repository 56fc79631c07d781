"""Our entries in a host's parsed settings. All hosts nest hooks and servers in the same way."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

from afterword.hosts.launch import HOOK_MODULE
from afterword.hosts.settings_files import Document

_SERVER = "afterword"


def table(document: object, *names: str) -> Document:
    """The nested table with these names, which is empty if anything else is there."""
    for name in names:
        document = document.get(name) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def drop_if_empty(document: Document, name: str) -> None:
    if document.get(name) in ({}, []):
        del document[name]


def _is_our_hook(hook: object) -> bool:
    return HOOK_MODULE in str(hook)


def set_hooks(document: Document, wanted: dict[str, Document]) -> None:
    """Leave exactly these groups of ours, one for each event. Others' hooks keep their places."""
    hooks = document.setdefault("hooks", {})
    for event in dict.fromkeys([*hooks.keys(), *wanted]):
        groups = hooks.get(event, [])
        if event not in wanted and not _is_our_hook(groups):
            continue
        if not isinstance(groups, list):
            raise TypeError(event)
        kept, missing = [], [wanted[event]] if event in wanted else []
        for group in groups:
            if not _is_our_hook(group):
                kept.append(group)
            elif others := [hook for hook in group.get("hooks", ()) if not _is_our_hook(hook)]:
                kept.append(group | {"hooks": others})
            elif missing:
                kept.append(missing.pop())
        hooks[event] = kept + missing
        drop_if_empty(hooks, event)
    drop_if_empty(document, "hooks")


def our_hooks(document: Document, event: str) -> Iterator[Document]:
    """Whether they stand in a group or by themselves."""
    groups = table(document, "hooks").get(event)
    for group in groups if isinstance(groups, list) else ():
        hooks = table(group).get("hooks", [group])
        yield from (hook for hook in (hooks if isinstance(hooks, list) else ()) if _is_our_hook(table(hook)))


def places_of_our_hooks(document: Document) -> Iterator[tuple[str, int, int, Document]]:
    """For each: its event, the numbers of its group and of itself, and the group with it alone."""
    for event, groups in table(document, "hooks").items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = table(group).get("hooks")
            for place, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if _is_our_hook(table(hook)):
                    yield event, number, place, group | {"hooks": [hook]}


def start_hook(document: Document) -> list[str] | str | None:
    hook = next(our_hooks(document, "SessionStart"), None)
    return None if hook is None else _arguments(hook) if "args" in hook else str(hook.get("command"))


def set_server(document: Document, section: str, wanted: Document | None, defaults: Document | None = None) -> None:
    """What the user has added to our entry, such as `--tools all` or a variable, stays."""
    if wanted is None:
        if table(document, section).pop(_SERVER, None) is not None:
            drop_if_empty(document, section)
        return
    entry = document.setdefault(section, {}).get(_SERVER)
    if entry is None:
        document[section][_SERVER] = copy.deepcopy((defaults or {}) | wanted)
        return
    arguments = list(entry.get("args", ()))
    added = arguments[arguments.index("mcp") + 1 :] if "mcp" in arguments else []
    merged: dict[str, Any] = {"args": wanted["args"] + added, "env": dict(table(entry, "env")) | wanted["env"]}
    absent = {name: value for name, value in (defaults or {}).items() if name not in entry}
    for name, value in (absent | wanted | merged).items():
        if entry.get(name) != value:
            entry[name] = value


def server_in(document: Document, section: str) -> list[str] | None:
    entry = table(document, section, _SERVER)
    return _arguments(entry) if entry else None


def _arguments(entry: Document) -> list[str]:
    arguments = entry.get("args")
    return [str(word) for word in (entry.get("command"), *(arguments if isinstance(arguments, list) else ()))]
