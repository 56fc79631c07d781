"""The library: guards. Anyone may propose one, and only a person may turn one on or off."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import msgspec

from afterword import lookup
from afterword.api.base import Base
from afterword.errors import BadInput
from afterword.items import Guard, check_path
from afterword.memory.validation import tidy
from afterword.projects import Folder, Project
from afterword.session import user_items

if TYPE_CHECKING:
    from afterword.guards.proposals import ProposedGuard


def _texts(given: str | Sequence[str]) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(text, str) for text in listed):
        raise BadInput("Each command and path of a guard must be text.")
    return tuple(dict.fromkeys(map(tidy, listed)))


def _path(place: Project, given: str, *, everywhere: bool) -> str:
    check_path(given)
    whole = os.path.expanduser(given)  # noqa: PTH111 - Path's raises on "~x"
    path = os.path.normpath(whole) if everywhere and os.path.isabs(whole) else place.relative(given)  # noqa: PTH117
    if not everywhere and place.root and place.root.is_relative_to(path.rstrip("*")):
        raise BadInput(f'The path {given!r} would match every file. Name some, as in --path "gen/*".')
    return path


class Guards(Base):
    def add_guard(
        self,
        commands: str | Sequence[str] = (),
        *,
        paths: str | Sequence[str] = (),
        say: str = "",
        after: str | None = None,
        ask: bool = False,
        project: Folder = None,
        everywhere: bool = False,
    ) -> Guard:
        """Refuse any of some commands, or edits to some paths. In an agent's session this only proposes the guard.

        With `after`, it refuses until that command has succeeded since the last edit. With `ask`, the user is asked.
        Adding a guard again replaces its reason and `ask`.
        """
        home, place = self._home, self._project(project, writing=True)
        guard = Guard(
            commands=_texts(commands),
            paths=tuple(_path(place, path, everywhere=everywhere) for path in _texts(paths)),
            say=" ".join(tidy(say).split()),
            after=None if after is None else tidy(after),
            ask=ask,
            state="proposed" if home.agent else "on",
            proposed_by="agent" if home.agent else None,
            project=None if everywhere else place.key,
        )
        same = next((one for one in user_items.listed(home, Guard, place.key) if _aim(one) == _aim(guard)), None)
        if same and home.agent:
            # Not even a proposal is rewritten: the user may be about to accept what they have read.
            return same
        return user_items.keep(home, replace(guard, id=same.id if same else ""))

    def guards(self, *, project: Folder = None) -> list[Guard]:
        """Those that the user has made or accepted, newest first, whether they are on or off."""
        found = user_items.listed(self._home, Guard, self._project(project).key)
        return [guard for guard in found if guard.state in ("on", "off")]

    def proposed_guards(self, *, project: Folder = None) -> list[ProposedGuard]:
        """What agents and imports have proposed, and a guard for each lesson that keeps being broken. Nothing is written.

        Each has the past calls that it would have stopped. `enable_guard` accepts one, and `remove_guard` declines it.
        """
        from afterword.guards.proposals import proposed

        return proposed(self._home, self._project(project).key)

    def enable_guard(self, which: str, enabled: bool = True, *, project: Folder = None) -> Guard:
        """Switch a guard on or off, by its id, command or path. Switching a proposal on accepts it."""
        guard = self._guard(which, project, f"turn a guard {'on' if enabled else 'off'}")
        return user_items.keep(self._home, replace(guard, state="on" if enabled else "off"))

    def remove_guard(self, which: str, *, project: Folder = None) -> Guard:
        """Remove a guard or decline a proposal, which is then not made again. `undo` brings it back."""
        guard = self._guard(which, project, "remove a guard")
        if guard.proposed_by:
            return user_items.keep(self._home, replace(guard, state="declined"))
        user_items.remove(self._home, guard)
        return guard

    def _guard(self, which: str, project: Folder, action: str) -> Guard:
        if self._home.agent:
            raise BadInput(f"Only a person may {action}. Run this from your own terminal, or use `afterword ui`.")
        found = _named(self.guards(project=project), which) or _named(self.proposed_guards(project=project), which)
        return msgspec.convert(asdict(lookup.only(found, which, "guard", "guard list")), Guard)


def _aim(guard: Guard) -> object:
    return set(guard.commands), set(guard.paths), guard.after, guard.project


def _named(guards: Sequence[Guard], which: str) -> list[Guard]:
    """By a command or a path as it is written, since `-f` is not `-F`, or else by an id."""
    given = lookup.prefix_of(which)
    named = [guard for guard in guards if tidy(which) in (*guard.commands, *guard.paths)]
    if len(named) > 1:
        raise BadInput(f"More than one guard is on {which!r}. Give an id from `afterword guard list`.")
    return named or [guard for guard in guards if len(given) >= 4 and guard.id.startswith(given.lower())]
