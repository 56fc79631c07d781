"""Associative signals that a user can switch on for a search. None is on by default: docs/knowledge.md has the figures."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from afterword.errors import BadInput
from afterword.home import Home
from afterword.records import Hit
from afterword.search.associations.asked import Asked, TooLittleData
from afterword.search.candidates import Query
from afterword.search.hits import with_share
from afterword.store.index import POOLS, Pool
from afterword.store.memories import Scope

# Each signal's module and function. A plain search, as in a hook, imports none of them.
_SIGNALS = {
    "pagerank": ("walks", "pagerank"),
    "spreading": ("walks", "spreading"),
    "hopfield": ("hopfield", "hopfield"),
    "roles": ("roles", "roles"),
    "working-set": ("history", "working_set"),
    "time": ("history", "time_links"),
    "navigation": ("history", "navigation"),
}
# The most that one signal adds, as a share of the best score. Chosen before measuring, and not tuned.
_WEIGHT = 0.1
_BROUGHT_IN = 10


def check(using: Sequence[str]) -> list[str]:
    """The names, each once."""
    names = [str(name).strip().lower().replace("_", "-") for name in ([using] if isinstance(using, str) else using)]
    for name in names:
        if name not in _SIGNALS:
            raise BadInput(f"There is no signal {name!r}. Use one of: {', '.join(_SIGNALS)}.")
    return list(dict.fromkeys(names))


def associate(
    home: Home, query: Query, scope: Scope, hits: list[Hit], using: Sequence[str], pools: Sequence[Pool] = POOLS
) -> list[Hit]:
    """The hits with each named signal's share added, and any that those signals bring in. Order does not matter."""
    names = check(using)
    if not names:
        return hits
    asked = Asked(home, query, scope, pools, sorted(hits, key=lambda hit: -hit.score))
    found, values = {hit.id: hit for hit in hits}, {}
    for name in names:
        module, function = _SIGNALS[name]
        try:
            values[name] = getattr(import_module(f"{__name__}.{module}"), function)(asked)
        except TooLittleData as lack:
            values[f"{name} (too little data: {lack})"] = {}
            continue
        new = sorted(values[name].keys() - found.keys(), key=lambda one: (-values[name][one], one))
        found |= {hit.id: hit for hit in asked.admit(new, _BROUGHT_IN)}
    most = _WEIGHT * max((hit.score for hit in hits), default=1.0)
    for name, value in values.items():
        found = {one: with_share(hit, name, most * value.get(one, 0.0)) for one, hit in found.items()}
    return list(found.values())
