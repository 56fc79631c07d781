"""The library: the wiki."""

from __future__ import annotations

import os
from pathlib import Path

from afterword.api.base import Base, uses_models
from afterword.errors import BadInput
from afterword.projects import Folder
from afterword.text.clean import clean
from afterword.wiki.folder import Page
from afterword.wiki.results import Answer, Compiled, Linted

_LONGEST_QUESTION = 1000


class WikiPages(Base):
    def compile_wiki(self, *, project: Folder = None, llm: bool = True) -> Compiled:
        """Write the pages that are missing or out of date, keeping hand edits. `llm=False` writes no new prose."""
        from afterword.wiki.compile import compile_wiki

        return compile_wiki(self._home, self._project(project, writing=True).key, use_llm=llm)

    @uses_models
    def ask_wiki(self, question: str, *, project: Folder = None, file: bool = False, llm: bool = True) -> Answer:
        """Answer from the wiki with citations, after bringing it up to date. `file` keeps the answer as a page."""
        from afterword.wiki.ask import ask

        asked = " ".join(clean(question).split()) if isinstance(question, str) else ""
        if not 0 < len(asked) <= _LONGEST_QUESTION:
            raise BadInput(f"The question is empty or too long. Ask it in at most {_LONGEST_QUESTION:,} characters.")
        return ask(self._home, self._project(project, writing=True).key, asked, file=file, use_llm=llm)

    def lint_wiki(self, *, project: Folder = None, fix: bool = False, llm: bool = True) -> Linted:
        """Check the pages and write a report. `fix` adds missing backlinks; `llm=False` asks no LLM for contradictions."""
        from afterword.wiki.lint import lint

        return lint(self._home, self._project(project).key, fix=fix, use_llm=llm)

    def wiki_path(self, *, project: Folder = None) -> Path:
        """The folder of the project's wiki, which exists once it has been compiled."""
        from afterword.wiki import places

        return places.of_project(self._home, self._project(project).key).folder

    def move_wiki(self, folder: str | os.PathLike[str], *, project: Folder = None) -> Path:
        """Move the wiki to a new or empty folder, and keep it there."""
        from afterword.wiki import places

        if not os.fspath(folder).strip():
            raise BadInput("The folder is empty. Give one such as docs/wiki.")
        return places.move(self._home, self._project(project, writing=True).key, Path(folder).expanduser())

    def wiki_pages(self, *, project: Folder = None) -> list[Page]:
        """Every readable page, the index first. Each has `slug`, `title` and `text`."""
        from afterword.wiki import published

        return published.pages(self._home, self._project(project).key)

    def wiki_page(self, slug: str, *, project: Folder = None) -> Page:
        """One page, such as `index` or `concepts/billing`. No slug reaches a file outside the wiki."""
        from afterword.wiki import published

        return published.page(self._home, self._project(project).key, slug)
