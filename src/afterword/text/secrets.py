"""Finding credentials by their shape.

Each rule has literal hints, and its pattern runs only on text that holds one: that keeps redaction cheap enough to
run on every byte that is stored. Every pattern takes time linear in its input.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

REDACTED = "[redacted]"


@dataclass(frozen=True, slots=True)
class _Shape:
    name: str
    hints: tuple[str, ...]  # lower case
    pattern: re.Pattern[str]  # the secret is group 1
    may_be_description: bool = False


def _token(name: str, hints: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(hints.split()), re.compile(rf"(?<![A-Za-z0-9])({pattern})"))


def _value(name: str, hints: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(hints.split()), re.compile(pattern, re.IGNORECASE), may_be_description=True)


_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]p(?:ass|wd)|secret|token|credentials?"
    r"|(?:api|access|private|secret|signing|encryption|account|auth|master|license)[_ -]?key(?:_base)?)"
)
_SHAPES = (
    _Shape(
        "a private key",
        ("private key",),
        re.compile(
            r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
            r"(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:\s|\\[rn])*+-----END)"
            r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+))++"
            r"(?:(?:\s|\\[rn])*+-----END [A-Z ]{0,40}-----)?)"
        ),
    ),
    _token("an API key", "sk-", r"sk-(?:(?:ant|proj|svcacct|or)-[\w-]{16,}|(?=[\w-]{0,40}[A-Z0-9])[\w-]*?[A-Za-z0-9]{20}[\w-]*)"),
    _token("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    _token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    _token("an AWS key", "akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _token("a Google key", "aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"),
    _token("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[\w-]{9,}"),
    _token(
        "a webhook address",
        "hooks.slack.com /api/webhooks/",
        r"hooks\.slack\.com/services/[\w/]{20,}|discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}",
    ),
    _token(
        "a service token",
        "glpat- npm_ pypi- hf_ sg. dop_v1_ shpat_ gsk_ xai- lin_api_ hvs. age-secret-key-",
        r"glpat-[\w-]{20,}|(?:npm|hf|shpat|gsk|lin_api|dop_v1)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|xai-[A-Za-z0-9]{40,}"
        r"|SG\.[\w-]{16,64}\.[\w-]{16,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    ),
    _token("a signed token", "eyj", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Shape("a password in a URL", ("@",), re.compile(r"://[^\s:/@]{0,100}:((?![$<{*%\[])[^\s/]{1,200})@(?=[\w\[])")),
    _value("an authorisation header", "bearer basic", r"(?:\bbearer|authorization[\"']?[:=] ?[\"']?basic) +([\w.~+/=-]{12,})"),
    _value(
        "a password or key",
        "pass pwd secret token credential key",
        rf"{_SECRET_NAME}\\?[\"']?[ \t]{{0,8}}(?::=|=>|[=:])[ \t]{{0,8}}\\?"
        r"((?:\"[^\"\n]{4,200}\")|(?:'[^'\n]{4,200}')|[^\s\"'`,;]{4,})",
    ),
    _value("a password", "pass", r"(?:--password|\bpass(?:word|phrase) (?:is|was)) +[\"'`]?([^\s\"'`,;]{6,})"),
    _value("a password", "curl", r"\bcurl\b[^\n]{0,200}? (?:-u|--user) +[\"']?[^\s:]{1,80}:([^\s\"']{4,})"),
)  # fmt: skip

_REFERENCE = re.compile(
    r"[$<{%*\[(&/~.]|\w+://|(?:[A-Za-z_]\w*(?:\.|::|->))*[A-Za-z_]\w*[(\[{<]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$"
)
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z]*+|[A-Z]++)(?:[-_ ./|]?(?:[A-Z]?[a-z]++|[A-Z]++))*+")
_PLACEHOLDER = re.compile(
    r"vault|stored|your|example|change.?me|placeholder|redacted|dummy|xxx|\.\.\.|…|^(?:see|from|in|not|the|set)[-_ ]"
    r"|^(?:u?int\d*|float\d+|\d{1,7}k?|[\d,._]+[kKmM%]?)$|^(?:true|false|none|null|nil|required|string|unset|empty|secret|password)$",
    re.IGNORECASE,
)  # fmt: skip


def _is_description(value: str, before: str) -> bool:
    """Whether what follows `token =` is code or prose about a secret, and not the secret."""
    quoted = value[0] in "\"'"
    value = value.strip("\"'\\").rstrip(".:)]}*")
    assigned = before.rstrip("\\").endswith("=") or quoted
    password = assigned and re.search(r"pass|pwd|SECRET", before[-24:].replace("PASS", "pass").replace("PWD", "pwd"))
    if password and value.isdigit():
        return False
    if len(value) < 4 or _REFERENCE.match(value) or _PLACEHOLDER.search(value):
        return True
    if not _PLAIN_WORDS.fullmatch(value):
        return False
    capitals = sum(letter.isupper() for letter in value)
    if len(value) >= 16 and value.isalpha() and 0.3 < capitals / len(value) < 0.8:
        return False
    # People do choose passwords that are plain words, so one that is assigned outright counts.
    return (
        not password
        or value.isupper()
        or " " in value
        or bool(re.search("pass|secret", value, re.IGNORECASE) and not quoted and before[:1].islower())
    )


def _spans(text: str, own: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, int, str]]:
    lower = text.lower()
    for shape in _SHAPES:
        if any(map(lower.__contains__, shape.hints)):
            for match in shape.pattern.finditer(text):
                if not (shape.may_be_description and _is_description(match[1], text[match.start() : match.start(1)])):
                    quoted = match[1][0] in "\"'"
                    yield match.start(1) + quoted, match.end(1) - quoted, shape.name
    for pattern in own:
        yield from ((*match.span(), "text that matches privacy.redact") for match in pattern.finditer(text) if match[0])


def find_secret(text: str, own: Sequence[re.Pattern[str]] = ()) -> str | None:
    """What kind of credential the text holds, in words that are safe to show."""
    return next((name for _, _, name in _spans(text, own)), None)


def redact(text: str, own: Sequence[re.Pattern[str]] = ()) -> str:
    pieces, done = [], 0
    for start, stop, _ in sorted(_spans(text, own)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, stop)
    return "".join(pieces) + text[done:] if pieces else text
