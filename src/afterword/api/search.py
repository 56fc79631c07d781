"""The library: reading conversations in, and searching."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from afterword import background
from afterword.api.base import Base, uses_models
from afterword.errors import AfterwordError, BadInput
from afterword.ingest import files
from afterword.ingest.files import Ingested, Progress
from afterword.memory import staleness, validation
from afterword.projects import Folder
from afterword.records import Hit
from afterword.search import listing, rules
from afterword.session import commitments, spool
from afterword.store import index, jobs, usage
from afterword.store.memories import Scope
from afterword.text.clean import clean
from afterword.text.shell import paths_in
from afterword.text.sizes import one_line
from afterword.times import parse_past, to_ms

PathLike = str | os.PathLike[str]
MOST_HITS = 1000


class Search(Base):
    def ingest(
        self,
        path: PathLike | Sequence[PathLike] = (),
        *,
        project: Folder = None,
        wait: bool = True,
        progress: Progress | None = None,
    ) -> Ingested:
        """Read transcripts, or folders of them; with no path, those of every installed host.

        `project` overrides the folders that the records name. Returns when all is embedded and distilled, or with
        `wait=False` as soon as words find it, leaving the rest to the worker.
        """
        from afterword.hosts.registry import HOSTS

        home = self._home
        spool.drain(home)  # a note there may say that a conversation is not to be read
        if not home.settings.capture.enabled:
            raise AfterwordError("Capture is off. Turn it on with `afterword on capture`.")
        paths = [Path(one).expanduser() for one in ([path] if isinstance(path, str | os.PathLike) else path)]
        paths = paths or [folder for host in HOSTS.values() for folder in host.transcript_folders() if folder.exists()]
        result = files.ingest(home, paths, self._project(project, writing=True) if project else None, progress)
        if wait:
            self._finish_ingest(progress)
        elif result.files:
            with home.db.write():
                for kind in ("digest", "learn", "embed"):
                    jobs.request(home.db, kind, home.now())
            background.start(home.path)
        return result

    def _finish_ingest(self, progress: Progress | None) -> None:
        from afterword.ingest import digests
        from afterword.learn.by_rules import learn
        from afterword.search import embedding

        home, done = self._home, 0
        digests.refresh(home)
        learn(home)
        total = index.count_unembedded(home.db, embedding.embedder_number(home)) if progress else 0
        for size in embedding.embed_missing(home, all_cores=True):
            done += size
            if progress:
                progress("Embedding", done, total)

    @uses_models
    def recall(
        self,
        query: str = "",
        *,
        project: Folder = None,
        limit: int = 5,
        all_projects: bool = False,
        history: bool = False,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        as_of: str | datetime | None = None,
        type: str | None = None,
        kind: str | None = None,
        tag: str | None = None,
        file: str | None = None,
        branch: str | None = None,
        host: str | None = None,
        rerank: bool | None = None,
        using: Sequence[str] = (),
        record: bool = True,
        day: str | None = None,
    ) -> list[Hit]:
        """The memories and turns that best answer a query. Whatever is typed is text, never search syntax.

        With a filter and no query, it gives the latest that passes the filter. `day` is both `since` and `until`.
        `as_of` searches what was held true at that time. `using` adds associative signals by name. `record=False`
        leaves usage counts alone, for a search that is still being typed.
        """
        from afterword.search.rank import search

        home, now = self._home, self._home.now()
        if not isinstance(query, str) or not (query.strip() or any((since, until, day, kind, tag, file, branch, host))):
            raise BadInput(
                "The query is empty. Say what you are looking for, or give a filter such as --day yesterday."
            )
        if day and (since or until):
            raise BadInput("--day sets both --since and --until. Give it alone.")
        if not isinstance(limit, int) or not 1 <= limit <= MOST_HITS:
            raise BadInput(f"The limit must be a whole number from 1 to {MOST_HITS}, not {limit!r}.")
        if type not in (None, *index.POOLS):
            raise BadInput(f"There is no type {type!r}. Use memory or turn.")
        place, then = self._project(project), parse_past(as_of, now, "--as-of", end_of_day=True)
        scope = replace(
            self._scope(project, all_projects, branch, file, host, day or since, day or until),
            history=history,
            kinds=(validation.check_kind(kind),) if kind else (),
            without_kinds=() if kind or history else ("prediction",),
            tag=clean(tag) if tag else None,
            as_of=to_ms(then) if then else None,
        )
        pools = tuple(pool for pool in index.POOLS if type in (None, pool) and (pool == "memory" or not (kind or tag)))
        rerank = False if rerank is None and not home.settings.recall.rerank else rerank
        query = clean(query)
        in_force = rules.in_force(home, place, self._folder(project), [*filter(None, [scope.file]), *paths_in(query)])
        if not query.strip():
            return rules.applied(home, in_force, listing.latest(home.db, scope, pools, limit))
        live = listing.live_prompts(home, place.key)
        find = partial(
            search, home, query, scope, limit + len(live), pools=pools, rerank=rerank, using=using, in_force=in_force
        )
        hits = staleness.searched_afresh(home, place, find)
        if "turn" in pools:
            hits = listing.with_cited(home.db, query, scope, hits, partial(rules.applied, home, in_force))
        hits = [hit for hit in hits if hit.id not in live][:limit]
        if "memory" in pools and scope == Scope(project=scope.project, without_kinds=("prediction",)):
            hits = commitments.with_overdue(home, place.key, hits, limit)
        if record:
            self._note_search(place.key, query, [hit for hit in hits if not hit.weak])
        return hits

    def _note_search(self, project: str, query: str, fitting: list[Hit]) -> None:
        home = self._home
        # Counting a use is never worth waiting for, or failing a search.
        with contextlib.suppress(AfterwordError), home.db.write(patience=0.02):
            usage.note_used(home.db, [hit.id for hit in fitting[:5] if hit.type == "memory"], home.now())
            kept = one_line(home.storable()(query[:4000]), 200)
            usage.note_search(home.db, project, kept, fitting[0].id if fitting else None, home.now())
