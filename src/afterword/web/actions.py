"""What the page's buttons do. An answer's `undo` is the event that would reverse it."""

from __future__ import annotations

from typing import Literal

from afterword.records import Saved
from afterword.web.declare import Visit, endpoint


def _saved(visit: Visit, saved: Saved) -> object:
    is_new = saved.outcome != "duplicate"
    return {"saved": saved, "undo": visit.memory.log(memory=saved.id, limit=None)[-1].id if is_new else None}


def _last_event(visit: Visit, memory: str) -> str:
    return visit.memory.log(memory=memory, limit=1)[0].id


def _project_of(visit: Visit, memory: str) -> str | None:
    """A memory's files are in its own project, whichever one the page is showing."""
    own = visit.memory.show(memory, project=visit.project, neighbours=0).project
    return visit.project if own in (None, visit.memory.overview(project=visit.project).project) else own


@endpoint("POST", "search")
def remember(
    visit: Visit,
    *,
    text: str,
    kind: str = "fact",
    cues: tuple[str, ...] = (),
    tags: tuple[str, ...] = (),
    everywhere: bool = False,
) -> object:
    saved = visit.memory.remember(text, project=visit.project, kind=kind, cues=cues, tags=tags, everywhere=everywhere)
    return _saved(visit, saved)


@endpoint("POST", "search")
def edit(
    visit: Visit,
    *,
    id: str,
    text: str | None = None,
    kind: str | None = None,
    cues: tuple[str, ...] | None = None,
    tags: tuple[str, ...] | None = None,
) -> object:
    return _saved(visit, visit.memory.edit(id, text, project=_project_of(visit, id), kind=kind, cues=cues, tags=tags))


@endpoint("POST")
def mark(
    visit: Visit, *, id: str, mark: Literal["pin", "unpin", "share", "accept", "confirm", "helpful", "wrong"]
) -> object:
    library = visit.memory
    if mark == "confirm":
        return library.confirm(id, project=_project_of(visit, id))
    if mark in ("helpful", "wrong"):
        return library.rate(id, mark)
    return {"pin": library.pin, "unpin": library.unpin, "share": library.share, "accept": library.accept}[mark](id)


@endpoint("POST")
def forget(visit: Visit, *, id: str) -> object:
    return {"undo": _last_event(visit, id) if visit.memory.forget(id).memories else None}


@endpoint("POST")
def keep(visit: Visit, *, id: str, undo: bool = False) -> None:
    visit.memory.keep(id, undo=undo)


@endpoint("POST")
def withhold(visit: Visit, *, id: str, undo: bool = False) -> None:
    visit.memory.withhold(id, undo=undo)


@endpoint("POST", "slow")
def erase(
    visit: Visit, *, id: str, also: tuple[str, ...] = (), confirmed: bool = False, expect: str | None = None
) -> object:
    """Until it is `confirmed`, this only says what would go."""
    return visit.memory.forget(id, erase=True, dry_run=not confirmed, also=also, expect=expect)


@endpoint("POST")
def resolve(visit: Visit, *, id: str, keep_both: bool = False) -> object:
    rivals = visit.memory.resolve(id, keep_both=keep_both)
    return {"undo": _last_event(visit, id if keep_both else rivals[0])}


@endpoint("POST")
def add_guard(
    visit: Visit,
    *,
    commands: tuple[str, ...] = (),
    paths: tuple[str, ...] = (),
    say: str = "",
    after: str | None = None,
    ask: bool = False,
    everywhere: bool = False,
) -> object:
    return visit.memory.add_guard(
        commands, paths=paths, say=say, after=after, ask=ask, project=visit.project, everywhere=everywhere
    )


@endpoint("POST", "slow")
def turn_guard(visit: Visit, *, id: str, on: bool) -> object:
    return visit.memory.enable_guard(id, on, project=visit.project)


@endpoint("POST", "slow")
def remove_guard(visit: Visit, *, id: str) -> object:
    removed = visit.memory.remove_guard(id, project=visit.project)
    events = visit.memory.log(project=visit.project, limit=20)
    return {"undo": next((event.id for event in events if event.subject == removed.id), None)}


@endpoint("POST")
def undo(visit: Visit, *, id: str) -> object:
    return visit.memory.undo(id)


@endpoint("POST")
def switch(visit: Visit, *, what: Literal["capture", "inject"], on: bool, only_here: bool = False) -> None:
    visit.memory.switch(what, on=on, project=(visit.project or ".") if only_here else None)


@endpoint("POST", "slow")
def doctor(visit: Visit) -> object:
    """A POST, because it starts each host's hook and server."""
    return visit.memory.doctor()


@endpoint("POST", "slow")
def compile_wiki(visit: Visit) -> object:
    """Without the LLM: a button should not spend money."""
    return visit.memory.compile_wiki(project=visit.project, llm=False)
