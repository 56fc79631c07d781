"""Answers that were filed back into the wiki. Like any page they follow their sources."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from afterword.records import short
from afterword.text.sizes import one_line
from afterword.wiki import markup
from afterword.wiki.articles import FOOTER, Listing
from afterword.wiki.folder import ANSWERS
from afterword.wiki.markup import plain
from afterword.wiki.outline import Outline
from afterword.wiki.results import Passage
from afterword.wiki.writer import Wiki

OUT_OF_DATE = "*Part of this answer rested on a memory that no longer holds, and was taken out. Ask again.*"


@dataclass(frozen=True, slots=True)
class CitedSentence:
    text: str
    sources: list[Passage]


@dataclass(frozen=True, slots=True)
class Filed:
    question: str
    sentences: list[CitedSentence]
    read: list[Passage]  # all that the answer could draw on
    follow_ups: list[str]
    time: datetime


def file(wiki: Wiki, answer: Filed) -> str:
    """Its slug. Filing a question again replaces the answer."""
    records = wiki.records("answer", Filed)
    earlier = records.all()
    same = (slug for slug, other in earlier.items() if other.question.casefold() == answer.question.casefold())
    slug = next(same, None) or markup.slug_for(
        ANSWERS, answer.question, {*earlier, *map(str.casefold, wiki.folder.slugs())}
    )
    records.put(slug, answer)
    return slug


def publish(wiki: Wiki, outline: Outline) -> list[Listing]:
    records, written, listings = wiki.records("answer", Filed), set(wiki.slugs()), []
    filed = records.all()
    homes = {short(member): slug for member, slug in outline.homes().items()} if filed else {}
    present = set(wiki.folder.slugs()) if filed else set()
    for slug, answer in filed.items():
        if slug in written and slug not in present:
            # The user deleted it, and unlike an article it follows from nothing else.
            records.drop([slug])
            wiki.forget(slug)
            continue
        cited = (source for sentence in answer.sentences for source in sentence.sources)
        pages = {
            s: homes.get(str(s.id)) if s.type == "memory" else s.page if s.page in present else None for s in cited
        }
        wiki.publish(slug, wiki.stamp(answer, pages), partial(_page, wiki, slug, answer, pages))
        listings.append(
            Listing(slug, one_line(answer.question, 100), plain(answer.question, 140), [], wiki.day(answer.time))
        )
    return listings


def _page(wiki: Wiki, slug: str, answer: Filed, pages: dict[Passage, str | None]) -> str:
    def reference(source: Passage) -> str:
        link = wiki.link(slug, str(pages[source]))
        return f"{markup.cite(source.type, source.id)} in {link}" if source.id else link

    holding = [sentence for sentence in answer.sentences if all(map(pages.get, sentence.sources))]
    consulted = list(dict.fromkeys(filter(None, pages.values())))
    title = one_line(answer.question, 100)
    return markup.page(
        markup.front_matter(title=title, question=answer.question, consulted=consulted, filed=wiki.day(answer.time)),
        f"# {plain(title)}",
        OUT_OF_DATE if holding != answer.sentences else "",
        markup.section("## Answer", [f"- {plain(s.text)} ({', '.join(map(reference, s.sources))})" for s in holding]),
        markup.section("## Sources Consulted", [f"- {wiki.link(slug, page)}" for page in consulted]),
        markup.section("## Follow-Up Questions", [f"- {plain(question)}" for question in answer.follow_ups]),
        FOOTER,
    )
