"""The library: the wiki."""

from __future__ import annotations

import os
from pathlib import Path

from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.projects import Folder
from afterword.wiki.folder import Page


class Wiki(Base):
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
        from afterword.wiki import reading

        return reading.pages(self._home, self._project(project).key)

    def wiki_page(self, slug: str, *, project: Folder = None) -> Page:
        """One page, such as `index` or `concepts/billing`. No slug reaches a file outside the wiki."""
        from afterword.wiki import reading

        return reading.page(self._home, self._project(project).key, slug)
