"""Reminders: a note that appears at a file, a folder, a word or a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from afterword.errors import BadInput
from afterword.home import Home
from afterword.items import DAILY, FAMILIES, WEEKLY, Reminder
from afterword.records import Memory, short
from afterword.session import user_items
from afterword.session.block import Offer, may_inject
from afterword.session.scene import Scene
from afterword.store import injections
from afterword.text.patterns import covers
from afterword.text.phrases import occurrences
from afterword.text.sizes import one_line
from afterword.text.terms import terms
from afterword.times import from_ms, parse_deadline

FAMILY = FAMILIES[Reminder]
MOST_FIRINGS = 5
_WISH = re.compile(r"\b(?:remember to|don['’]t forget(?: to)?|next time)\b([^.!\n]{1,300})", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class CountedReminder(Reminder):
    fired: int
    retired: bool


def check_time(at: str, now: datetime) -> str:
    at = at.strip()
    if DAILY.fullmatch(at) or WEEKLY.fullmatch(at):
        return at
    try:
        return parse_deadline(at, now).isoformat()
    except BadInput as error:
        raise BadInput(
            f"{at!r} is not a time. Write HH:MM, weekday:N (0 is Monday), +2h, +3d or YYYY-MM-DD[THH:MM]."
        ) from error


def wished_for(home: Home, memory: Memory) -> None:
    """A saved "remember to…", "don't forget…" or "next time…" comes back when its subject does."""
    wish = _WISH.search(memory.text)
    if wish and len(set(terms(wish[1]))) >= 2:
        reminder = Reminder(memory=memory.id, created=home.now(), project=memory.project)
        user_items.keep(home, reminder, reason=f"{short(memory.id)} asks to be reminded")


def due(scene: Scene, said: str = "") -> Iterator[Offer]:
    reminders = user_items.listed(scene.home, Reminder, scene.project.key)
    firings = injections.firings(scene.db) if reminders else {}
    for reminder in reminders:
        count, last = firings.get(reminder.id, (0, 0))
        memory = user_items.latest_version(scene.home, reminder.memory) if reminder.memory and said else None
        if count >= MOST_FIRINGS or (reminder.memory and not (memory and may_inject(memory, scene.moment.host))):
            continue
        timed = bool(
            reminder.at and max(from_ms(last), reminder.created) < _last_due(reminder.at, scene.now) <= scene.now
        )
        timed |= bool(
            reminder.at and not count and reminder.at[:4].isdigit() and _last_due(reminder.at, scene.now) <= scene.now
        )
        if reason := "its time came" if timed else _occasion(scene, reminder, memory, said):
            text = f"[{short(memory.id)}] {memory.text}" if memory else reminder.text
            if not (memory and memory.id in scene.seen):
                yield Offer(reminder.id, f"Reminder: {one_line(text, 500)}", f"a reminder: {reason}", always=timed)
                scene.seen.update([memory.id] if memory else [])


def _occasion(scene: Scene, reminder: Reminder, memory: Memory | None, said: str) -> str | None:
    if reminder.path and any(
        covers(reminder.path, place) for place in (scene.project.relative(scene.moment.folder), *scene.files)
    ):
        return "its file or folder is in use"
    if any(occurrences(word, said) for word in reminder.words):
        return "the prompt holds its word"
    wish = _WISH.search(memory.text) if memory else None
    return "the prompt is on its subject" if wish and len(set(terms(wish[1])) & set(terms(said[:4000]))) >= 2 else None


def _last_due(at: str, now: datetime) -> datetime:
    """Clock times and weekdays are the user's own, not UTC's."""
    midnight = now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    if daily := DAILY.fullmatch(at):
        today = midnight.replace(hour=int(daily[1]), minute=int(daily[2]))
        return today if today <= now else today - timedelta(days=1)
    if weekly := WEEKLY.fullmatch(at):
        return midnight - timedelta(days=(midnight.weekday() - int(weekly[1])) % 7)
    return datetime.fromisoformat(at)
