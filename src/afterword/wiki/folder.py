"""The files of one wiki. Every page is reached through here, and none outside the folder can be."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from afterword.errors import AfterwordError, BadInput
from afterword.files import write_atomically
from afterword.wiki import markup

INDEX, BUILD_LOG = "index", "log"
CONCEPTS, CONNECTIONS, DAILY, ANSWERS, REPORTS = "concepts", "connections", "daily", "qa", "reports"
_LARGEST_PAGE = 16 << 20


class DamagedPage(AfterwordError):
    def __init__(self, slug: str, fault: str) -> None:
        super().__init__(f"{slug}.md {fault}, so it was left as it is. Repair or delete it.")
        self.slug, self.fault = slug, fault


@dataclass(frozen=True, slots=True)
class Page:
    slug: str  # its path in the wiki, without `.md`
    title: str
    text: str


def is_in(slug: str, *folders: str) -> bool:
    return slug.partition("/")[0] in folders and "/" in slug


def is_article(slug: str) -> bool:
    """The user's own pages count too."""
    return slug not in (INDEX, BUILD_LOG) and not is_in(slug, DAILY, REPORTS)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def slugs(self, *, hidden: bool = False) -> list[str]:
        """`hidden` adds dot-folders, and names that cannot be shown."""
        found = []
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git" and (hidden or not name.startswith("."))]
            prefix = "".join(f"{part}/" for part in Path(parent).relative_to(self.root).parts)
            found += [prefix + name[:-3] for name in files if name.endswith(".md") and name != ".md"]
        return sorted(slug for slug in found if hidden or slug.isprintable())

    def path(self, slug: str) -> Path:
        parts = slug.split("/")
        if "\0" in slug or any(part in ("", "..") or Path(part).name != part for part in parts):
            raise BadInput(f"{slug!r} is not the name of a page. Give one such as index or concepts/billing.")
        path = self.root
        for part in (*parts[:-1], f"{parts[-1]}.md"):
            path /= part
            if os.path.islink(path):  # noqa: PTH114 - never raises
                raise DamagedPage(slug, "is behind a symbolic link")
        return path

    def has_attachment(self, name: str) -> bool:
        """A file that is not a page, such as a picture."""
        return bool(Path(name).suffix) and any(path.name == Path(name).name for path in self.root.rglob("*"))

    def read(self, slug: str) -> str | None:
        """None if there is no such page."""
        path = self.path(slug)
        if not os.path.exists(path):  # noqa: PTH110 - never raises
            return None
        try:
            if not path.is_file() or path.stat().st_size > _LARGEST_PAGE:
                raise DamagedPage(slug, f"is not a file of at most {_LARGEST_PAGE >> 20} MB")
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise DamagedPage(slug, "is not UTF-8 text") from error
        except OSError as error:
            raise DamagedPage(slug, f"cannot be read ({error.strerror})") from error
        if "\0" in text:
            raise DamagedPage(slug, "is not UTF-8 text")
        if text.startswith("---\n") and markup.body(text) == text:
            raise DamagedPage(slug, "has front matter that is never closed")
        return text

    def pages(self) -> tuple[dict[str, Page], dict[str, DamagedPage]]:
        sound, damaged = {}, {}
        for slug in self.slugs():
            try:
                text = self.read(slug) or ""
                sound[slug] = Page(slug, markup.title_of(slug, text), text)
            except DamagedPage as damage:
                damaged[slug] = damage
        return sound, damaged

    def write(self, slug: str, content: str | bytes) -> None:
        path = self.path(slug)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AfterwordError(f"Cannot create {path.parent}: {error.strerror}. Check what stands there.") from error
        write_atomically(path, content)
