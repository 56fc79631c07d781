"""The index: every article in a table, and the daily logs by month."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from afterword.projects import name_of
from afterword.store.database import hash64
from afterword.wiki import markup
from afterword.wiki.articles import FOOTER, Listing
from afterword.wiki.folder import ANSWERS, CONCEPTS, CONNECTIONS, DAILY, INDEX, is_in
from afterword.wiki.writer import KEPT, Wiki

_SECTIONS = {CONCEPTS: "## Concepts", CONNECTIONS: "## Connections", ANSWERS: "## Answers"}
_LOGS_SHOWN = 2


def compiled_logs(wiki: Wiki) -> dict[str, int]:
    """A hash of each daily log as the last compile found it."""
    return wiki.records("compiled", dict[str, int]).get("") or {}


def publish(wiki: Wiki, listings: list[Listing]) -> None:
    slugs = wiki.folder.slugs()
    logs = {slug: hash64(wiki.read(slug) or "") for slug in slugs if is_in(slug, DAILY)}
    kept = KEPT in slugs
    wiki.publish(INDEX, wiki.stamp(listings, list(logs), kept), partial(_page, wiki, listings, list(logs), kept))
    if logs != compiled_logs(wiki):
        wiki.records("compiled", dict[str, int]).put("", logs)


def _page(wiki: Wiki, listings: list[Listing], logs: list[str], kept: bool) -> str:
    months = defaultdict(list)
    for log in sorted(logs, reverse=True):
        name = log.partition("/")[2]
        months[name[:7]].append(wiki.link(INDEX, log, name))
    tables = [
        markup.section(heading, _table(wiki, [listing for listing in listings if is_in(listing.slug, folder)]))
        for folder, heading in _SECTIONS.items()
    ]
    return markup.page(
        f"# {markup.plain(name_of(wiki.place.project))}: index",
        *tables,
        markup.section("## Daily logs", [f"- {' · '.join(links)}" for links in months.values()]),
        f"Your text from pages that are gone is in {wiki.link(INDEX, KEPT)}." if kept else "",
        FOOTER,
    )


def _table(wiki: Wiki, listings: list[Listing]) -> list[str]:
    # A wikilink's label follows a bar, which would end the cell.
    labelled = not wiki.home.settings.wiki.wikilinks
    rows = []
    for listing in listings:
        logs = [
            wiki.link(INDEX, log, log.partition("/")[2] if labelled else None) for log in listing.logs[-_LOGS_SHOWN:]
        ]
        earlier = f" and {len(listing.logs) - _LOGS_SHOWN} earlier" if len(listing.logs) > _LOGS_SHOWN else ""
        article = wiki.link(INDEX, listing.slug, listing.title if labelled else None)
        cells = (article, listing.summary.replace("|", "\\|"), ", ".join(logs) + earlier, listing.updated)
        rows.append(f"| {' | '.join(cells)} |")
    return ["| Article | Summary | Logs | Updated |", "|---|---|---|---|", *rows] if rows else []
