"""Which conversations wait for the LLM, and which providers are being left alone after a failure."""

from __future__ import annotations

from datetime import timedelta

from afterword import llm, lookup, problems
from afterword.errors import BadInput
from afterword.home import Home
from afterword.store import archive, distilled, spend
from afterword.store.distilled import Unread
from afterword.store.spend import Pause
from afterword.times import day, to_ms

_SINCE = "llm_distils_since"
_CAPPED = "llm_capped"
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=5), timedelta(hours=6)
# Older conversations may use this much of a day's tokens, so that today's do not wait until tomorrow.
_SHARE_OF_OLDER = 0.7


def is_on(home: Home) -> bool:
    settings = home.settings
    return settings.llm.provider != "none" and settings.learning.with_llm


def finished(home: Home, project: str | None = None, *, backfill: bool = False) -> list[Unread]:
    """Newest first. Without `backfill`, only as far back as the user has agreed to."""
    learning, turned_on = home.settings.learning, home.db.meta(_SINCE)
    if not (backfill or is_on(home)):
        return []
    until = to_ms(home.now() - timedelta(minutes=learning.quiet_minutes))
    since = (until if turned_on is None else turned_on) - learning.backlog_days * 86_400_000
    waiting = distilled.for_llm(home.db, None if backfill else since, until, project)
    return [unread for unread in waiting if llm.provider_for(home, unread.host)]


def note_switch(home: Home, on: bool) -> None:
    """What is said while the LLM is off is not sent later, unless it lies within `learning.backlog_days`."""
    if on != (home.db.meta(_SINCE) is not None):
        quiet_since = home.now() - timedelta(minutes=home.settings.learning.quiet_minutes)
        with home.db.write():
            home.db.set_meta(_SINCE, to_ms(quiet_since) if on else None)
            spend.resume(home.db)


def due(home: Home) -> list[Unread]:
    """Those that the worker may send now."""
    if is_capped(home):
        return []
    now, usage = home.now(), llm.usage(home)
    # One that lies further ahead than any that we set is from before the clock jumped back.
    paused = {name for name, pause in spend.pauses(home.db).items() if now < pause.until <= now + _LONGEST_PAUSE}
    room_for_older = usage.today.tokens < _SHARE_OF_OLDER * usage.daily_tokens
    return [
        unread
        for unread in finished(home)
        if llm.provider_for(home, unread.host) not in paused
        and (room_for_older or unread.updated >= home.db.meta(_SINCE, 0))
    ]


def named(home: Home, given: str) -> list[Unread]:
    """One conversation, finished or not."""
    starting = archive.conversations_starting_with(home.db, lookup.prefix_of(given))
    found = lookup.only([found for found in starting if not found.subagent], given, "conversation", "recall")
    if not llm.provider_for(home, found.host):
        raise BadInput(f"{given} did not come from an agent program that can read it. Choose another llm.provider.")
    return [unread for unread in distilled.for_llm(home.db, None, None) if unread.conversation == found.number]


def _cap(home: Home) -> list[object]:
    return [day(home.now()), home.settings.llm.daily_tokens]


def note_capped(home: Home) -> None:
    with home.db.write():
        home.db.set_meta(_CAPPED, _cap(home))


def is_capped(home: Home) -> bool:
    """Until the day ends or the cap is changed."""
    return bool(home.db.meta(_CAPPED) == _cap(home))


def note_failure(home: Home, provider: str, error: llm.LlmError) -> None:
    """Each failure in a row doubles the wait."""
    earlier = spend.pauses(home.db).get(provider)
    failures = earlier.failures + 1 if earlier else 1
    asked = timedelta(seconds=error.retry_after if isinstance(error, llm.LlmUnavailable) else 0)
    wait = min(_LONGEST_PAUSE, max(asked, _FIRST_PAUSE * 2 ** min(failures - 1, 10)))
    with home.db.write():
        spend.pause(home.db, Pause(provider, home.now() + wait, failures, problems.describe(error)))


def pauses(home: Home) -> list[Pause]:
    """Of the providers that conversations are waiting for."""
    paused = spend.pauses(home.db)
    wanted = {llm.provider_for(home, unread.host) for unread in finished(home)} if paused else set()
    return [pause for name, pause in paused.items() if name in wanted]
