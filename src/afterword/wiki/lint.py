"""Finding rot in a wiki. It looks at the pages as they stand, and compiles nothing."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from afterword import llm
from afterword.home import Home
from afterword.records import short
from afterword.store.database import hash64
from afterword.text.sizes import count
from afterword.wiki import daily, index, markup, material, outline, places, statements
from afterword.wiki.answers import OUT_OF_DATE
from afterword.wiki.folder import ANSWERS, CONCEPTS, DAILY, INDEX, REPORTS, Page, is_article, is_in
from afterword.wiki.markup import WikiLink
from afterword.wiki.material import Material
from afterword.wiki.passages import passages
from afterword.wiki.results import SEVERITIES, Finding, Linted, Passage, totals, where
from afterword.wiki.statements import Statement
from afterword.wiki.writer import Wiki

_THIN = 200
_COMPILE = "Run `afterword wiki compile`."
_CONTRADICTIONS = (
    "You check a software project's wiki. Report only pairs of sources that cannot both be true, each in one sentence "
    f"that cites both. Most wikis have none. {statements.RULES}"
)


@dataclass(frozen=True, slots=True)
class Contradictions:
    contradictions: list[Statement]


def lint(home: Home, project: str, *, fix: bool, use_llm: bool) -> Linted:
    place = places.of_project(home, project)
    if not place.folder.is_dir():
        return Linted(0)
    with places.locked(home):
        wiki, found = Wiki(home, place), material.gather(home, project)
        fixed = _add_backlinks(wiki) if fix else []
        pages, damaged = wiki.folder.pages()
        links = _resolved_links(pages, [*pages, *damaged])
        findings = [
            *(
                Finding("error", "damaged", f"{slug}.md", f"It {d.fault}. Repair or delete it.")
                for slug, d in damaged.items()
            ),
            *_broken_links(wiki, links),
            *_orphans(pages, links),
            *_uncompiled(wiki, found, pages),
            *_against_memory(found, pages),
            *(_missing_backlink(slug, target) for slug, target in _one_way(links)),
            *_thin(pages),
        ]
        problems = wiki.problems[:]
        stated = (
            [passage for passage in passages(wiki) if is_article(passage.page)]
            if use_llm and llm.available(home)
            else []
        )
    try:
        findings += _contradictions(home, stated)
    except llm.LlmError as error:
        problems.append(f"The search for contradictions was cut short. {error}")
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    report = f"{REPORTS}/lint-{wiki.day(home.now())}"
    with places.locked(home):
        wiki.publish(report, wiki.stamp(findings), partial(_report, report, findings))
        wiki.note("lint", fixed=fixed, report=[report])
    errors = sum(finding.severity == "error" for finding in findings)
    checked = sum(not is_in(slug, REPORTS) for slug in (*pages, *damaged))
    return Linted(checked, errors, findings, fixed, str(place.folder / f"{report}.md"), problems)


_Links = dict[str, list[tuple[WikiLink, str | None]]]


def _resolved_links(pages: dict[str, Page], slugs: list[str]) -> _Links:
    """Each page's links, with the page that each leads to. Obsidian also follows a bare name, in any case."""
    exact = set(slugs)
    loose = {name.casefold(): slug for slug in slugs for name in (posixpath.basename(slug), slug)}

    def resolved(link: WikiLink) -> str | None:
        return link.target if link.target in exact else loose.get(link.target.casefold()) if link.is_wikilink else None

    return {slug: [(link, resolved(link)) for link in markup.links(slug, page.text)] for slug, page in pages.items()}


def _broken_links(wiki: Wiki, links: _Links) -> Iterator[Finding]:
    for slug, found in links.items():
        for link in (link for link, target in found if target is None):
            outside = link.target.startswith("/") or ".." in link.target.split("/") or "\0" in link.target
            if outside and not link.is_wikilink:
                continue  # to the repository around the wiki
            if outside or not (is_in(link.target, DAILY) or wiki.folder.has_attachment(link.target)):
                message = (
                    f"The link {markup.code(link.written)} leads {'out of the wiki' if outside else 'to no page'}."
                )
                yield Finding("error", "broken-link", f"{slug}.md", message, link.line, link.target)


def _orphans(pages: dict[str, Page], links: _Links) -> Iterator[Finding]:
    reached = {target for slug, found in links.items() for _, target in found if target != slug}
    for slug in filter(is_article, pages):
        if slug not in reached:
            yield Finding("warning", "orphan", f"{slug}.md", "No page links to it.")


def _uncompiled(wiki: Wiki, found: Material, pages: dict[str, Page]) -> Iterator[Finding]:
    compiled = index.compiled_logs(wiki)
    for slug, page in pages.items():
        if is_in(slug, DAILY) and compiled.get(slug) != hash64(page.text):
            state = "has changed since it was compiled" if slug in compiled else "has never been compiled"
            yield Finding("warning", "uncompiled-log", f"{slug}.md", f"It {state}. {_COMPILE}")
    conversations, memories = len(daily.due(wiki, found)), len(found.active.keys() - outline.load(wiki).things.keys())
    if conversations or memories:
        message = f"It is behind by {count(conversations, 'conversation')} and {count(memories, 'memory')}. {_COMPILE}"
        yield Finding("warning", "uncompiled", f"{INDEX}.md", message)


def _against_memory(found: Material, pages: dict[str, Page]) -> Iterator[Finding]:
    stale = {short(m.id): f"is {m.status}. Compile, or if you wrote the line, correct it" for m in found.ended}
    stale |= {short(m.id): "is about a file that has changed" for m in found.active.values() if m.stale}
    rivals = {short(one): others for one, others in found.rivals.items()}
    for slug in filter(is_article, pages):
        for number, line in enumerate(pages[slug].text.splitlines(), 1):
            for cited in stale.keys() & markup.citations(line):
                yield Finding("warning", "stale", f"{slug}.md", f"The memory {cited} {stale[cited]}.", number)
            if line == OUT_OF_DATE:
                yield Finding(
                    "warning", "stale", f"{slug}.md", "Part of the answer no longer holds. Ask again.", number
                )
            if (
                line.startswith("- ")
                and is_in(slug, CONCEPTS)
                and (own := next(iter(markup.citations(line)), "")) in rivals
            ):
                others = ", ".join(map(short, rivals[own]))
                message = f"The memory {own} disagrees with {others}. Use `afterword resolve` on the one that is right."
                yield Finding("warning", "contradiction", f"{slug}.md", message, number)


def _one_way(links: _Links) -> list[tuple[str, str]]:
    """Pairs of articles in which the first links to the second and gets no link back. Answers only cite."""
    articles = {slug for slug in links if is_article(slug) and not is_in(slug, ANSWERS)}
    pairs = {(slug, target) for slug in articles for _, target in links[slug] if target and target in articles}
    return sorted((slug, target) for slug, target in pairs if (target, slug) not in pairs)


def _missing_backlink(slug: str, target: str) -> Finding:
    message = f"{markup.code(slug)} links to it and gets no link back. `afterword wiki lint --fix` adds one."
    return Finding("suggestion", "missing-backlink", f"{target}.md", message, link=slug)


def _add_backlinks(wiki: Wiki) -> list[str]:
    pages, _ = wiki.folder.pages()
    pairs = _one_way(_resolved_links(pages, list(pages)))
    for slug, target in pairs:
        wiki.append(target, f"See also {wiki.link(target, slug, pages[slug].title)}.", "")
    return sorted({target for _, target in pairs})


def _thin(pages: dict[str, Page]) -> Iterator[Finding]:
    for slug in filter(is_article, pages):
        if not is_in(slug, ANSWERS) and (words := len(markup.body(pages[slug].text).split())) < _THIN:
            yield Finding("suggestion", "thin", f"{slug}.md", f"It has only {count(words, 'word')}.")


def _contradictions(home: Home, stated: list[Passage]) -> Iterator[Finding]:
    """Within each run of passages that fits one call."""
    lines = [statements.source_line(str(number), passage.text, 500) for number, passage in enumerate(stated)]
    for run in statements.chunks(lines):
        reply = llm.ask(home, "wiki", _CONTRADICTIONS, "\n".join(lines[run.start : run.stop]), Contradictions)
        for found in statements.grounded(home, reply.contradictions, set(map(str, run))):
            first, *others = (stated[int(number)].page for number in found.sources)
            if others:
                message = f"The LLM finds it at odds with {markup.code(others[0])}: {markup.plain(found.text)}"
                yield Finding("warning", "contradiction", f"{first}.md", message, link=others[0])


def _report(slug: str, findings: list[Finding]) -> str:
    sections = (
        markup.section(
            f"## {severity.title()}s",
            [
                f"- {markup.code(where(finding))}: {finding.message}"
                for finding in findings
                if finding.severity == severity
            ],
        )
        for severity in SEVERITIES
    )
    return markup.page(f"# Lint report: {slug.partition('lint-')[2]}", totals(findings), *sections)
