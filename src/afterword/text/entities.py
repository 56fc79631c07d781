"""The things that a text names: files, symbols, packages, errors, services, people and other proper names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from afterword.text.terms import STOP_WORDS

# From the most certain to the least. Where texts disagree about a thing, the earlier kind wins.
# The last two are phrases, which come from a text's links and not from its names.
ENTITY_KINDS = ("file", "error", "service", "package", "person", "symbol", "name", "decision", "solution")
_LONGEST_NAME = 120

_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|mts|vue|svelte|go|rs|rb|erb|java|kt|kts|scala|swift|c|h|cc|cpp|hpp|cs|php|ex|exs|"
    "erl|hs|lua|dart|zig|sh|bash|zsh|ps1|sql|prisma|proto|graphql|html|css|scss|md|mdx|rst|txt|json|jsonl|yaml|yml|toml|"
    "ini|cfg|conf|xml|csv|lock|mod|sum|tf|gradle|nix"
)
# These are mostly written in lower case, where nothing else would tell them from ordinary words.
_SERVICES = (
    "postgres|postgresql|mysql|mariadb|sqlite|redis|memcached|mongodb|dynamodb|cassandra|clickhouse|elasticsearch|"
    "opensearch|bigquery|kafka|rabbitmq|sqs|s3|nginx|docker|kubernetes|aws|gcp|azure|vercel|netlify|heroku|cloudflare|"
    "supabase|firebase|github|gitlab|jenkins|stripe|twilio|sendgrid|auth0|okta|datadog|sentry|grafana|prometheus|pgbouncer"
)
_PACKAGES = (
    "npm|pnpm|webpack|vite|eslint|jest|vitest|pytest|mypy|ruff|numpy|pandas|django|fastapi|sqlalchemy|pydantic|celery|"
    r"terraform|(?:next|node|vue|nuxt|nest|three|chart|express|ember|d3)\.js"
)
_NOT_NAMES = STOP_WORDS | frozenset(
    """january february march april may june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday mondays fridays yes ok okay todo note never always true false none null nil error
    errors warning fail failed pass new old fix add use run get set let's i'm i'll i've i'd e.g i.e etc step phase task
    option test tests file files user name string self main int bool err please thanks hey hi everyone someone nobody
    param params return returns type api cli json url http https html css sql yaml head main uuid utc and all the
    key value before after summary update delete select insert where""".split()
)
_START, _END = r"(?<![\w./@~-])", r"(?![\w/-]|\.\w)"
_MODULE = r"@?[A-Za-z_][\w/-]*(?:\.[\w/-]+)*"
_IDENTIFIER = r"(?:_*[a-z][a-z\d]+[A-Z]|[A-Z][a-z\d]+[A-Z][A-Za-z]|_*[A-Za-z][A-Za-z\d]*_[A-Za-z])\w*"
_PERSON = r"[A-Z][a-z]{2,}(?: [A-Z][a-z]+)?"
# In order of precedence: what one pattern has taken, no later one sees. A group, if there is one, is the name.
_PATTERNS = [
    (kind, re.compile(pattern, re.ASCII | re.MULTILINE))
    for kind, pattern in (
        ("", r"\bhttps?://\S+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.]+|\[REDACTED[^\]\n]{0,40}\]"),
        ("package", rf"{_START}(?i:{_PACKAGES}){_END}"),
        ("package", rf"{_START}((?:github\.com|gitlab\.com|golang\.org|gopkg\.in)/[\w.-]+/[\w-]+)[\w/-]*"),
        ("file", rf"{_START}(?:~|\.\.?)?/?(?:[\w.@\[\]-]+/)*\.?\w[\w.-]*\.(?:{_EXTENSIONS}){_END}"),
        ("file", rf"{_START}(?:[\w.-]+/)*(?:(?:Docker|Make|Gem|Just|Proc)file|\.gitignore|\.env(?:\.[a-z]+)?){_END}"),
        ("error", r"\b(?:[A-Z][A-Za-z0-9]+(?:Error|Exception|Timeout|Warning)|Err[A-Z]\w+|ERR_[A-Z_]+|TS\d{4}|HTTP [45]\d\d)\b"),
        ("error", r"\b(?:E(?:CONN[A-Z]+|NO(?:ENT|SPC|MEM|TFOUND)|ACCES|PERM|PIPE|TIMEDOUT|ADDRINUSE|MFILE)|SIGSEGV|OOMKilled)\b"),
        ("package", rf"^[ \t]*(?:from ({_MODULE}) import\b|import ({_MODULE})(?: as \w+)?;?$)"),
        ("package", rf"""(?:\bfrom |\brequire\(|\bimport )["']({_MODULE})["']"""),
        ("package", rf"\b(?:pip3?|uv|poetry|yarn|cargo|gem|brew|bun) (?:install|add) (?:-\S+ )*({_MODULE})"),
        ("package", rf"{_START}@[a-z][\w-]*/[a-z][\w-]*{_END}"),
        ("service", rf"{_START}(?:(?i:{_SERVICES})|[a-z][a-z\d-]*-(?:service|svc|api|gateway|worker|db)){_END}"),
        ("person", rf"{_START}@([A-Za-z][A-Za-z\d-]+)(?![\w/(-]|\.\w)"),
        ("person", rf"\b(?:[Aa]sk|[Pp]ing|[Aa]ccording to|(?:owned|reviewed|approved|maintained|reported) by) ({_PERSON})\b"),
        ("person", rf"\b({_PERSON}) (?:said|asked|prefers|decided|wrote|owns|maintains|reviewed|approved|suggested)\b"),
        ("symbol", rf"{_START}(?!(?:feat|chore|docs|refactor)\()([A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w*)*)\((?!e?s\))"),
        ("symbol", r"\b(?:def|class|func|fn|struct) ([A-Za-z_]\w+)(?=[(:{]| \{)"),
        ("symbol", rf"{_START}(?:\w+(?:\.|::))*{_IDENTIFIER}"),
        ("symbol", r"`([A-Za-z_]\w+(?:(?:\.|::|-)[A-Za-z_]\w*)+|[A-Z][a-z]\w+)`"),
        # A capital that starts a sentence, or runs through a heading, says nothing.
        ("name", r"(?<=[a-z,] )([A-Z][a-z][a-z\d]+(?: [A-Z][a-z]+)?|[A-Z]{3,6})(?![\w/-]|\.\w| [A-Z]|'[^s])"),
    )
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Entity:
    kind: str
    name: str

    @property
    def key(self) -> str:
        """The same for every spelling of one thing."""
        return self.name.casefold()


@dataclass(frozen=True, slots=True)
class Mention:
    entity: Entity
    start: int
    stop: int


def mentions(text: str) -> list[Mention]:
    """Every naming of a thing, in reading order."""
    return sorted(_mentions(text), key=lambda mention: mention.start)


def entities(text: str) -> list[Entity]:
    """Each thing once, in order of first mention."""
    found: dict[str, Entity] = {}
    for mention in mentions(text):
        found.setdefault(mention.entity.key, mention.entity)
    return list(found.values())


def _mentions(text: str) -> Iterator[Mention]:
    # No name is this long, and a pattern could take quadratic time over it.
    text = re.sub(r"\S{200,}", lambda match: "\0" * len(match[0]), text)
    taken = bytearray(len(text))
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            start, stop = match.span(match.lastindex or 0)
            if taken.find(1, start, stop) >= 0:
                continue
            taken[start:stop] = b"\1" * (stop - start)
            name = text[start:stop].removeprefix("./")
            if kind and len(name) <= _LONGEST_NAME and name.split()[0].lower() not in _NOT_NAMES:
                yield Mention(Entity(kind, name), start, stop)
