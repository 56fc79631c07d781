"""The one question of `setup`: whether the user's own agent programs may read their conversations for lessons."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts.registry import HOSTS
from afterword.learn import backlog
from afterword.llm import PROGRAMS
from afterword.settings import Settings
from afterword.settings import file as settings_file
from afterword.store import spend

CHOICES = ("agent", "rules")
_BACKLOG_DAYS = 30
_TYPICAL_TOKENS = 5000  # for a conversation; see docs/benchmarks.md


def check(choice: str | None) -> None:
    if choice not in (None, *CHOICES):
        raise BadInput(f"There is no way {choice!r} to learn. Use agent or rules.")


def is_chosen(settings: Settings, hosts: Sequence[str]) -> bool:
    """A yes for one program is not a yes for the next. About those that cannot be asked to read, there is no question."""
    able = set(hosts) & set(PROGRAMS)
    if not able:
        return True
    if settings.llm.provider == "agent" and able - set(settings.llm.programs or PROGRAMS):
        return False
    return settings.llm.provider != "none" or not (settings.learning.with_llm and settings.learning.enabled)


def terms(settings: Settings, hosts: Sequence[str]) -> str:
    """What is sent, to whom and at what cost."""
    routes = ", ".join(f"{PROGRAMS[host][0]}'s to {PROGRAMS[host][1]}" for host in hosts if host in PROGRAMS)
    points = {
        "Sent": "an abridged copy of each finished conversation, and of those from the last "
        f"{_BACKLOG_DAYS} days, with the related memories and lines of CLAUDE.md or AGENTS.md. Secrets are removed.",
        "To": f"the program that it came from, through that program's own login: {routes}.",
        "Cost": f"about {_TYPICAL_TOKENS:,} tokens of a small model for each conversation, from your plan's quota or your "
        f"API key, and at most {settings.llm.daily_tokens:,} a day. `afterword status` shows the spend.",
    }
    lines = (
        textwrap.fill(text, 100, initial_indent=f"  {name:<6}", subsequent_indent=" " * 8)
        for name, text in points.items()
    )
    opening = "Afterword learns far more if your agent reads your conversations for lessons."
    return "\n".join([opening, *lines, "With a no, it learns by rules alone and sends nothing."])


def choose(home: Home, choice: str, hosts: Sequence[str]) -> None:
    values: dict[str, object] = {"learning.with_llm": choice == "agent"}
    if choice == "agent":
        days = home.settings.learning.backlog_days or _BACKLOG_DAYS
        earlier = (home.settings.llm.programs or PROGRAMS) if home.settings.llm.provider == "agent" else ()
        # An empty list would mean all of them.
        if not (programs := sorted({*earlier, *hosts} & set(PROGRAMS))):
            titles = ", ".join(title for title, _ in PROGRAMS.values())
            raise BadInput(f"Only these can read their own conversations: {titles}. Leave out --learn-with agent.")
        values["llm.programs"] = programs
        values |= {"learning.backlog_days": days, "llm.provider": "agent", "learning.enabled": True}
    elif home.settings.llm.provider == "agent":
        values["llm.provider"] = "none"
    _change(home, values)
    backlog.note_switch(home, choice == "agent")
    with home.db.write():
        spend.resume(home.db)


def withdraw(home: Home, hosts: Sequence[str]) -> None:
    """After `uninstall`, a worker that some command starts must not go on spending. The next `setup` asks again."""
    if home.settings.llm.provider != "agent":
        return
    left = sorted(set(home.settings.llm.programs or PROGRAMS) - set(hosts))
    _change(home, ({} if left else {"llm.provider": "none", "learning.backlog_days": 0}) | {"llm.programs": left})
    backlog.note_switch(home, on=bool(left))


def _change(home: Home, values: Mapping[str, object]) -> None:
    for key, value in values.items():
        settings_file.change(home.config_path, key, value)
    home.reload_settings()


def state_text(settings: Settings, hosts: Sequence[str]) -> str:
    """How it learns now, and how to change that."""
    provider = settings.llm.provider
    if not settings.learning.enabled:
        return "Learning is switched off."
    if (provider == "none" or not settings.learning.with_llm) and hosts and not set(hosts) & set(PROGRAMS):
        return "It learns by rules alone, unless you choose an LLM with `afterword config set llm.provider`."
    if provider == "none" or not settings.learning.with_llm:
        return "It learns by rules alone. `afterword setup --learn-with agent` learns far more, on your agent's quota."
    titles = " or ".join(PROGRAMS[name][0] for name in PROGRAMS if name in (settings.llm.programs or PROGRAMS))
    reading = f"Each conversation with {titles} is read for lessons by that program"
    reading = reading if provider == "agent" else f"Each conversation is read for lessons by the provider {provider}"
    others = " or ".join(HOSTS[name].title for name in hosts if name not in PROGRAMS)
    return (
        f"{reading}, within {settings.llm.daily_tokens:,} tokens a day. "
        "`afterword setup --learn-with rules` stops that."
    ) + (f" Those with {others} are sent nowhere." if others and provider == "agent" else "")
