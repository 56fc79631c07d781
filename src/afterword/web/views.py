"""What each view asks for. Nothing here changes what is remembered, or counts as a use of it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Annotated, Any

import msgspec

from afterword.errors import BadInput
from afterword.ingest.details import ConversationDetails
from afterword.memory.details import MemoryDetails
from afterword.records import KINDS
from afterword.web import markup
from afterword.web.declare import PAGE_SIZE, PageNumber, Visit, endpoint, paged

_MOST_LINKS = 12
_MOST_LESSONS, _MOST_GIVEN = 5, 8
# No block has more rows than this.
_LONGEST_BLOCK = 60


@endpoint("GET")
def context(visit: Visit) -> object:
    """What the frame round every view needs."""
    here = visit.memory.overview(project=visit.project)
    return {"here": here, "projects": visit.memory.projects(), "kinds": KINDS}


@endpoint("GET")
def home(visit: Visit) -> object:
    library, project = visit.memory, visit.project
    lessons = library.review(project=project).lessons
    given = {row.id: row for row in reversed(library.why(project=project, limit=200)) if row.shown and row.text}
    latest = sorted(given.values(), key=lambda row: row.time, reverse=True)[:_MOST_GIVEN]
    return {
        "branches": library.branches(project=project),
        "lessons": lessons[:_MOST_LESSONS],
        "unreviewed": len(lessons),
        "given": latest,
    }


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
    learned: bool = False,
) -> object:
    filters = {"kind": kind, "host": host, "since": since, "until": until, "history": history, "learned": learned}
    return paged(visit.memory.memories, page, episodes=kind == "episode", **visit.scope, **filters)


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
    learned: bool = False,
    finished: bool = False,
) -> object:
    """A `finished` query is ranked as an agent's would be. One that is being typed skips the reranker."""
    query, is_type = q if finished else visit.memory.complete(q), kind in ("memory", "turn")
    hits = visit.memory.recall(
        query,
        limit=limit,
        type="memory" if learned else kind if is_type else None,
        kind=None if is_type else kind,
        host=host,
        since=since,
        until=until,
        history=history,
        rerank=None if finished else False,
        record=False,
        **visit.scope,
    )
    hits = [hit for hit in hits if not learned or (hit.source.by_model and hit.source.turn)]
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


@endpoint("GET", "search")
def conversations(
    visit: Visit,
    *,
    page: PageNumber = 1,
    q: Annotated[str, msgspec.Meta(max_length=2000)] = "",
    branch: str | None = None,
    file: str | None = None,
    host: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> object:
    """The latest first, or with a query those whose turns fit it best."""
    library = visit.memory
    filters: dict[str, Any] = visit.scope | {
        "branch": branch,
        "file": file,
        "host": host,
        "since": since,
        "until": until,
    }
    if not q.strip():
        return paged(library.conversations, page, **filters)
    hits = library.recall(q, limit=2 * PAGE_SIZE, type="turn", rerank=False, record=False, **filters)
    best = {hit.source.conversation: hit for hit in reversed(hits)}
    found = sorted(best.values(), key=hits.index)[:PAGE_SIZE]
    return {
        "rows": [library.transcript(hit.id, limit=1).conversation for hit in found],
        "matches": [{"turn": hit.id, "excerpt": markup.excerpt(hit.text, q)} for hit in found],
    }


@endpoint("GET")
def conversation(visit: Visit, *, id: str, page: PageNumber | None = None) -> object:
    library = visit.memory
    found = library.transcript(id, limit=PAGE_SIZE, offset=None if page is None else (page - 1) * PAGE_SIZE)
    steps = [
        {
            "turn": step.turn,
            "markdown": markup.markdown(step.turn.text) if step.turn.role == "assistant" else None,
            "calls": step.calls,
        }
        for step in found.steps
    ]
    digest = None if found.conversation.subagent else library.show(found.conversation.id)
    commits = set(digest.commits) if isinstance(digest, ConversationDetails) else set()
    return {
        "conversation": found.conversation,
        "digest": digest if isinstance(digest, ConversationDetails) else None,
        "archived": list(_known(commits, partial(library.transcript, limit=1))),
        "subagents": found.subagents,
        "opening": found.opening,
        "rows": steps,
        "page": found.offset // PAGE_SIZE + 1,
        "more": found.offset + PAGE_SIZE < found.conversation.turns,
    }


@endpoint("GET")
def changes(visit: Visit, *, page: PageNumber = 1) -> object:
    found = paged(visit.memory.log, page, project=None if visit.all_projects else visit.project or ".")
    return found | {"memories": list(_shown(visit, {event.subject for event in found["rows"]}))}


@endpoint("GET")
def injections(visit: Visit, *, page: PageNumber = 1, conversation: str | None = None) -> object:
    """A block stands whole on the page where it begins. Its conversation may not be archived, and so not open."""
    start = (page - 1) * PAGE_SIZE
    offset = max(0, start - 1)
    found = visit.memory.why(conversation=conversation, offset=offset, limit=PAGE_SIZE + _LONGEST_BLOCK, **visit.scope)
    numbered = groupby(enumerate(found, offset), lambda pair: (pair[1].time, pair[1].conversation, pair[1].moment))
    blocks = [list(block) for _, block in numbered]
    own = [[row for _, row in block] for block in blocks if start <= block[0][0] < start + PAGE_SIZE]
    archived = _known({block[0].conversation for block in own}, partial(visit.memory.transcript, limit=1))
    more = any(block[0][0] >= start + PAGE_SIZE for block in blocks)
    return {"blocks": own, "page": page, "more": more, "archived": list(archived)}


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
    by_path = visit.memory.overview(project=visit.project).off_by_path
    return {"status": visit.memory.status(project=visit.project), "excluded": excluded, "by_path": by_path}


@endpoint("GET", "slow")
def guards(visit: Visit) -> object:
    library, project = visit.memory, visit.project
    return {"guards": library.guards(project=project), "proposed": library.proposed_guards(project=project)}
