"""What each view asks for. Nothing here changes what is remembered, or counts as a use of it."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Annotated

import msgspec

from afterword.errors import BadInput
from afterword.memory.details import MemoryDetails
from afterword.records import KINDS
from afterword.web import markup
from afterword.web.declare import PAGE_SIZE, PageNumber, Visit, endpoint, paged

_MOST_LINKS = 12
_MOST_CALLS = 50


@endpoint("GET")
def context(visit: Visit) -> object:
    """What the frame round every view needs."""
    here = visit.memory.overview(project=visit.project)
    return {"here": here, "projects": visit.memory.projects(), "kinds": KINDS}


@endpoint("GET")
def memories(
    visit: Visit,
    *,
    page: PageNumber = 1,
    kind: str | None = None,
    host: str | None = None,
    since: str | None = None,
    until: str | None = None,
    history: bool = False,
) -> object:
    filters = {"kind": kind, "host": host, "since": since, "until": until, "history": history}
    return paged(visit.memory.memories, page, **visit.scope, **filters)


@endpoint("GET", "search")
def search(
    visit: Visit,
    *,
    q: Annotated[str, msgspec.Meta(max_length=2000)],
    limit: Annotated[int, msgspec.Meta(ge=1, le=200)] = 20,
    kind: str | None = None,
    host: str | None = None,
    since: str | None = None,
    until: str | None = None,
    history: bool = False,
    finished: bool = False,
) -> object:
    """A `finished` query is ranked as an agent's would be. One that is being typed skips the reranker."""
    query, is_type = q if finished else visit.memory.complete(q), kind in ("memory", "turn")
    hits = visit.memory.recall(
        query,
        limit=limit,
        type=kind if is_type else None,
        kind=None if is_type else kind,
        host=host,
        since=since,
        until=until,
        history=history,
        rerank=None if finished else False,
        record=False,
        **visit.scope,
    )
    return [{"hit": hit, "excerpt": markup.excerpt(hit.text, query)} for hit in hits]


@endpoint("GET")
def show(visit: Visit, *, id: str) -> object:
    """A memory with all that it refers to, or just a turn."""
    library = visit.memory
    found = library.show(id, project=visit.project, neighbours=0)
    if not isinstance(found, MemoryDetails):
        return {"found": found}
    links = [link for link in found.links if link.relation not in ("supersedes", "conflicts")]
    links = sorted(links, key=lambda link: -link.weight)[:_MOST_LINKS]
    named = {*found.conflicts, *found.superseded_by, *(end for link in links for end in (link.memory, link.other))}
    return {
        "found": found,
        "links": links,
        "others": _shown(visit, named - {found.id}),
        "source": found.turn and library.show(found.turn.id, neighbours=1),
        "events": library.log(memory=found.id, limit=PAGE_SIZE),
    }


def _shown(visit: Visit, ids: set[str]) -> dict[str, object]:
    return _known(ids, partial(visit.memory.show, project=visit.project, neighbours=0))


def _known(ids: set[str], look_up: Callable[[str], object]) -> dict[str, object]:
    """Those that exist here. A link may name a memory that has not been synced to this machine."""
    found: dict[str, object] = {}
    for one in ids:
        with contextlib.suppress(BadInput):
            found[one] = look_up(one)
    return found


@endpoint("GET")
def conflicts(visit: Visit, *, page: PageNumber = 1) -> object:
    found = visit.memory.conflicts(**visit.scope)
    return paged(lambda limit, offset: found[offset : offset + limit], page) | {"total": len(found)}


@endpoint("GET")
def conversations(visit: Visit, *, page: PageNumber = 1) -> object:
    return paged(visit.memory.conversations, page, **visit.scope)


@endpoint("GET")
def conversation(visit: Visit, *, id: str, page: PageNumber | None = None) -> object:
    found = visit.memory.transcript(id, limit=PAGE_SIZE, offset=None if page is None else (page - 1) * PAGE_SIZE)
    steps = [
        {
            "turn": step.turn,
            "markdown": markup.markdown(step.turn.text) if step.turn.role == "assistant" else None,
            "calls": step.calls[:_MOST_CALLS],
            "tools": Counter(call.name for call in step.calls),
        }
        for step in found.steps
    ]
    more = found.offset + PAGE_SIZE < found.conversation.turns
    return {"conversation": found.conversation, "rows": steps, "page": found.offset // PAGE_SIZE + 1, "more": more}


@endpoint("GET")
def changes(visit: Visit, *, page: PageNumber = 1) -> object:
    found = paged(visit.memory.log, page, project=None if visit.all_projects else visit.project or ".")
    return found | {"memories": list(_shown(visit, {event.subject for event in found["rows"]}))}


@endpoint("GET")
def injections(visit: Visit, *, page: PageNumber = 1, conversation: str | None = None) -> object:
    """With what can be opened: a row may be about a rule or a reminder, and its conversation may not be archived."""
    found = paged(visit.memory.why, page, conversation=conversation, **visit.scope)
    archived = _known({row.conversation for row in found["rows"]}, partial(visit.memory.transcript, limit=1))
    shown = _shown(visit, {row.id for row in found["rows"]})
    return found | {"archived": list(archived), "memories": list(shown)}


@endpoint("GET", "slow")
def graph(visit: Visit, *, thing: str | None = None, depth: int = 1, limit: int = 25) -> object:
    found = visit.memory.graph(thing, project=visit.project, depth=depth, limit=limit)
    cited = [one for node in found.nodes if node.name in found.focus for one in node.sources]
    known = _shown(visit, set(cited))
    return {"graph": found, "sources": [known[one] for one in cited if one in known]}


@endpoint("GET", "slow")
def trends(visit: Visit) -> object:
    return {"days": visit.memory.daily_counts(**visit.scope), "calibration": visit.memory.calibration(**visit.scope)}


@endpoint("GET", "slow")
def wiki(visit: Visit, *, slug: str = "index") -> object:
    titles = {page.slug: page.title for page in visit.memory.wiki_pages(project=visit.project)}
    if not titles and slug == "index":
        return None
    page = visit.memory.wiki_page(slug, project=visit.project)
    return {"slug": page.slug, "markdown": markup.wiki_markdown(page.slug, page.text, titles)}


@endpoint("GET")
def status(visit: Visit) -> object:
    settings = visit.memory.config()
    excluded = {what: settings[f"{what}.exclude"] for what in ("capture", "inject")}
    return {"status": visit.memory.status(project=visit.project), "excluded": excluded}


@endpoint("GET", "slow")
def guards(visit: Visit) -> object:
    library, project = visit.memory, visit.project
    return {"guards": library.guards(project=project), "proposed": library.proposed_guards(project=project)}
