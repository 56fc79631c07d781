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
_WELL_KNOWN = dict.fromkeys(
    """postgres postgresql mysql mariadb sqlite redis memcached mongodb dynamodb cassandra clickhouse elasticsearch
    opensearch bigquery kafka rabbitmq sqs s3 nginx docker kubernetes aws gcp azure vercel netlify heroku cloudflare
    supabase firebase github gitlab jenkins stripe twilio sendgrid auth0 okta datadog sentry grafana prometheus
    pgbouncer""".split(),
    "service",
) | dict.fromkeys(
    """npm pnpm yarn webpack vite eslint jest vitest playwright prisma pytest mypy ruff numpy pandas django fastapi
    sqlalchemy pydantic celery terraform""".split(),
    "package",
)
_NOT_NAMES = STOP_WORDS | frozenset(
    """january february march april may june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday mondays fridays yes ok okay todo note never always true false none null nil error
    errors warning fail failed pass new old fix add use run get set let's i'm i'll i've i'd e.g i.e etc step phase task
    option test tests file files user name string self main int bool err please thanks hey hi everyone someone nobody
    param params return returns type api cli json url http https html css sql yaml head main uuid utc and all the len
    str print println make append range func function code bug key value before after summary update delete select
    insert where""".split()
)
_START, _END = r"(?<![\w./@~-])", r"(?![\w/-]|\.\w)"
_MODULE = r"@?[A-Za-z_][\w/-]*(?:\.[\w/-]+)*"
_IDENTIFIER = r"(?:_*[a-z][a-z\d]+[A-Z]|[A-Z][a-z\d]+[A-Z][A-Za-z]|_*[A-Za-z][A-Za-z\d]*_[A-Za-z])\w*"
_PERSON = r"[A-Z][a-z]{2,}(?: [A-Z][a-z]+)?"
_FILE = rf"(?:~|\.\.?)?/?(?:[\w.@\[\]-]+/)*\.?\w[\w.-]*\.(?:{_EXTENSIONS})"
_BARE_FILE = r"(?:[\w.-]+/)*(?:(?:Docker|Make|Gem|Just|Proc)file|\.gitignore|\.env(?:\.[a-z]+)?)"
_ERROR_CLASS = r"(?!(?:No|New|With|Run|Is|Has|Test)[A-Z])[A-Z][A-Za-z0-9]+(?:Error|Exception|Warning)|Err[A-Z]\w+"
_ERROR_CODE = (
    r"E(?:CONN[A-Z]+|NO(?:ENT|SPC|MEM|TFOUND)|ACCES|PERM|PIPE|TIMEDOUT|ADDRINUSE|MFILE)|SIGSEGV|OOMKilled|TS\d{4}"
)
_ERROR_STATUS = r"ERR_\w+|HTTP [45]\d\d|(?:Read|Connect)Timeout"
_THE = r"\b[Tt]he (?!(?:standard|whole|entire|first|second|right|wrong|current|existing|shared|external|internal|parent)\b)"
_ASKING = r"[Aa]sk|[Pp]ing|[Aa]ccording to|(?:owned|reviewed|approved|maintained|reported) by"
_ACTING = "said|asked|prefers|decided|wrote|owns|maintains|reviewed|approved|suggested"
# In order of precedence: what one pattern has taken, no later one sees. A group, if there is one, is the name.
# The second column is a cheap sign of a possible match, without which the slow pattern is not tried.
_PATTERNS = [
    (kind, re.compile(sign), re.compile(pattern, re.ASCII | re.MULTILINE))
    for kind, sign, pattern in (
        ("", "://|@|REDACTED", r"\bhttps?://\S+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.]+|\[REDACTED[^\]\n]{0,40}\]"),
        ("package", r"\.js", rf"{_START}(?i:next|node|vue|nuxt|nest|three|chart|express|ember|d3)\.js{_END}"),
        ("package", r"\.(?:com|org|in)/", rf"{_START}((?:github\.com|gitlab\.com|golang\.org|gopkg\.in)/[\w.-]+/[\w-]+)[\w/-]*"),
        ("file", r"\.[a-z]|[a-z]file", rf"{_START}(?:{_FILE}|{_BARE_FILE}){_END}"),
        ("error", "E[rxA-Z]|Warning|Timeout|TS|OOM|HTTP", rf"\b(?:{_ERROR_CLASS}|{_ERROR_CODE}|{_ERROR_STATUS})\b"),
        ("package", "import ", rf"^[ \t]*(?:from ({_MODULE}) import\b|import ({_MODULE})(?: as \w+)?;?$)"),
        ("package", r"import |require\(", rf"""(?:\bimport (?:.{{1,80}} from )?|\brequire\()["']({_MODULE})["']"""),
        ("package", " install | add ", rf"\b(?:pip3?|uv|poetry|p?npm|yarn|cargo|gem|bun) (?:install|add) (?:-\S+ )*({_MODULE})"),
        ("package", " imports ", r"\.[a-z]{1,4}`? imports `?([a-z][\w-]+)`?(?=[,;]|\.?$|\. | and | for | to | in )"),
        ("package", " (?:librar|package|crate|gem)", rf"{_THE}`?([a-z][\w-]+)`? (?:library|package|crate|gem)\b"),
        ("service", " service", rf"{_THE}([a-z]+ service)\b"),
        ("package", "@", rf"{_START}@[a-z][\w-]*/[a-z][\w-]*{_END}"),
        ("service", "-[sagwd]", rf"{_START}[a-z][a-z\d-]*-(?:service|svc|api|gateway|worker|db){_END}"),
        ("person", "@", rf"{_START}@([A-Za-z][A-Za-z\d-]+)(?![\w/(-]|\.\w)"),
        ("person", "(?:sk|ing|to|by) [A-Z]", rf"\b(?:{_ASKING}) ({_PERSON})\b"),
        ("person", f" (?:{_ACTING})", rf"\b({_PERSON}) (?:{_ACTING})\b"),
        ("symbol", r"\(", rf"{_START}(?!(?:feat|chore|docs|refactor)\()([A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w*)*)\((?!e?s\))"),
        ("symbol", "[({:]", r"\b(?:def|class|func|fn|struct) ([A-Za-z_]\w+)(?=[(:{]| \{)"),
        ("symbol", r"_|[a-z\d][A-Z]", rf"{_START}(?:\w+(?:\.|::))*{_IDENTIFIER}"),
        ("symbol", "`", r"`([A-Za-z_]\w+(?:(?:\.|::|-)[A-Za-z_]\w*)+|[A-Z][a-z]\w+)`"),
        # A capital that starts a sentence, or runs through a heading, says nothing.
        ("name", " [A-Z]", r"(?:\b[a-z]+|,) ([A-Z][a-z][a-z\d]+(?: [A-Z][a-z]+)?|[A-Z]{3,6})(?![\w/-]|\.\w| [A-Z]|'[^s])"),
    )
]  # fmt: skip
_WORD = re.compile(rf"{_START}\w+{_END}", re.ASCII)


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
    for kind, start, stop in _matches(text):
        if taken.find(1, start, stop) < 0:
            taken[start:stop] = b"\1" * (stop - start)
            name = text[start:stop].removeprefix("./")
            if kind and len(name) <= _LONGEST_NAME and name.split()[0].lower() not in _NOT_NAMES:
                yield Mention(Entity(_WELL_KNOWN.get(name.lower(), kind), name), start, stop)


def _matches(text: str) -> Iterator[tuple[str, int, int]]:
    for kind, sign, pattern in _PATTERNS:
        for match in pattern.finditer(text) if sign.search(text) else ():
            yield kind, *match.span(match.lastindex or 0)
    for match in _WORD.finditer(text):
        if known := _WELL_KNOWN.get(match[0].lower()):
            yield known, *match.span()
