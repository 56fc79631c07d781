"""A wiki opened for writing. It keeps each page as it was written, which is how hand edits are told apart and kept."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from functools import partial
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from afterword.home import Home
from afterword.store.database import hash64
from afterword.store.wiki import Records, WikiPlace
from afterword.times import day
from afterword.wiki import markup, merge
from afterword.wiki.folder import BUILD_LOG, DAILY, DamagedPage, Folder, is_in

T = TypeVar("T")
KEPT = "notes/kept"
# Raise it when pages are laid out differently, so that all are written again.
_LAYOUT = 2
_VERSIONS_KNOWN = 200


class Wiki:
    """Use it only while holding `places.locked`."""

    def __init__(self, home: Home, place: WikiPlace) -> None:
        self.home, self.place, self.folder = home, place, Folder(place.folder)
        self.written = self.records("page", str)
        self._versions = self.records("versions", list[int])
        self.changed: list[str] = []
        self.removed: list[str] = []
        self.problems: list[str] = []
        self.damaged: set[str] = set()
        self._stamps = self.written.stamps()
        self._zone = self._find_zone(home.settings.wiki.timezone)

    def records(self, family: str, kind: type[T]) -> Records[T]:
        return Records(self.home.db, self.place.id, family, kind)

    def slugs(self) -> list[str]:
        """The pages that we wrote."""
        return sorted(self._stamps)

    def stamp(self, *made_from: object) -> int:
        return hash64(repr((_LAYOUT, self.home.settings.wiki, made_from)))

    def distrust_stamps(self) -> None:
        """Have every page rendered again, as erasing changes text without changing what a stamp covers."""
        self._stamps = dict.fromkeys(self._stamps, 0)

    def local(self, time: datetime) -> datetime:
        return time.astimezone(self._zone)

    def day(self, time: datetime | None) -> str:
        return self.local(time).date().isoformat() if time else day(None)

    def link(self, page: str, target: str, label: str | None = None) -> str:
        return markup.link(page, target, label, wikilinks=self.home.settings.wiki.wikilinks)

    @contextlib.contextmanager
    def sparing_damage(self) -> Iterator[None]:
        """A damaged page ends the block and is reported, and the other pages go on."""
        try:
            yield
        except DamagedPage as damage:
            if damage.slug not in self.damaged:
                self.damaged.add(damage.slug)
                self.problems.append(str(damage))

    def read(self, slug: str) -> str | None:
        with self.sparing_damage():
            return self.folder.read(slug)
        return None

    def is_edited(self, slug: str) -> bool:
        return self.read(slug) not in (None, self.written.get(slug))

    def publish(self, slug: str, stamp: int, render: Callable[[], str]) -> None:
        """Bring a page up to date. It is rendered only if its stamp has changed or its file is gone."""
        with self.sparing_damage():
            current = self.folder.read(slug)
            if current and self._is_outdated_copy(slug, current):
                current = None
            if current and stamp == self._stamps.get(slug):
                return
            new = render()
            merged = merge.merge(self.written.get(slug), current, new) if current else new
            if merged != current:
                self.folder.write(slug, merged)
                self.changed.append(slug)
            with self.home.db.write():
                if not is_in(slug, DAILY) and (earlier := self.written.get(slug)) and earlier != new:
                    versions = [*(self._versions.get(slug) or ()), hash64(earlier)]
                    self._versions.put(slug, versions[-_VERSIONS_KNOWN:])
                self.written.put(slug, new, stamp)
            self._stamps[slug] = stamp

    def retire(self, slug: str, heir: str | None = None) -> None:
        """Remove a page of ours. What the user wrote on it goes to the end of its heir."""
        with self.sparing_damage():
            own = merge.added_lines(self.written.get(slug) or "", self.folder.read(slug) or "")
            if "".join(own).strip():
                self.append(heir or KEPT, "\n".join(own).strip("\n"), "# Kept from pages that are gone")
            self.folder.path(slug).unlink(missing_ok=True)
            self.forget(slug)

    def forget(self, slug: str) -> None:
        self.written.drop([slug])
        self._versions.drop([slug])
        self._stamps.pop(slug, None)
        self.removed.append(slug)

    def relink(self, heirs: Mapping[str, str | None]) -> None:
        """Point the user's links to pages that are gone at their heirs."""

        def change(page: str, link: markup.WikiLink) -> str:
            if link.target not in heirs:
                return link.written
            return self.link(page, heir) if (heir := heirs[link.target]) else "(a page that is gone)"

        for slug in self.folder.slugs() if heirs else ():
            text = self.read(slug) or ""
            if (new := markup.with_links(slug, text, partial(change, slug))) != text:
                self.folder.write(slug, new)

    def append(self, slug: str, block: str, heading: str) -> None:
        self.folder.write(slug, markup.page((self.folder.read(slug) or heading).rstrip("\n"), block))

    def note(self, action: str, **touched: Iterable[str]) -> None:
        """Add to the build log. It names pages without linking, as they may go, and never quotes text."""
        lines = [
            f"- {how.title()}: {names}"
            for how, slugs in touched.items()
            if (names := ", ".join(map(markup.code, slugs)))
        ]
        heading = f"## {self.local(self.home.now()).isoformat(timespec='seconds')} {action}"
        with self.sparing_damage():
            self.append(BUILD_LOG, markup.section(heading, lines) or heading, "# Build log")

    def _is_outdated_copy(self, slug: str, text: str) -> bool:
        """Version control puts earlier versions back, and those are no hand edits.

        Daily logs are exempt: deleting the last entry by hand gives an earlier version too.
        """
        return hash64(text) in (self._versions.get(slug) or ()) and text != self.written.get(slug)

    def _find_zone(self, name: str) -> tzinfo | None:
        try:
            return ZoneInfo(name) if name else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            self.problems.append(f"The time zone {name!r} is unknown, so local time is used. Correct wiki.timezone.")
            return None
