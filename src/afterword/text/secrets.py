"""Finding credentials by their shape, and by what stands before them.

Each rule has literal hints, and its pattern runs only on text that holds one: that keeps redaction cheap enough to
run on every byte that is stored. Every pattern takes time linear in its input.

The vendors' prefixes follow CredSweeper's rules (1.19). It is no dependency because it needs some thirty packages, and
this module is on a hook's path.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

REDACTED = "[redacted]"

_REFERENCE = re.compile(
    r"[$<{%*\[(&~.]|\w+://|/(?![\w+/]{30,}=*$)|(?:[A-Za-z_]\w*(?:\??\.|::|->))*[A-Za-z_]\w*[(\[{<]"
    r"|[A-Za-z_]+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+!?$"
)
_PLAIN_WORDS = re.compile(r"(?:[A-Za-z][a-z]*+|[A-Z]++)(?:[-_ ./|]?(?:[A-Z]?[a-z]++|[A-Z]++))*+")
_PLACEHOLDER = re.compile(
    r"vault|stored|your|example|change.?me|placeholder|redacted|erased|dummy|xxx|\*\*\*|\.\.\.|…|^(?:see|from|in|not|the|set)[-_ ]"
    r"|^(?:u?int\d*|float\d+|\d{1,7}k?|[\d,._]+[kKmM%]?)$"
    r"|^(?:true|false|none|null|nil|required|string|unset|empty|secret|pass|passwd|password|pwd|token)$",
    re.IGNORECASE,
)  # fmt: skip
# Algorithms, formats and amounts: what is said about a password, with digits in it.
_TECHNICAL = re.compile(
    r"(?:argon2(?:id|[id])?|pbkdf2|sha-?\d+|md5|aes-?\d*|rsa-?\d+|(?:ed|x|curve)25519|[hre]s(?:256|384|512)|base(?:32|64)"
    r"|utf-?\d+|oauth2?|x\.?509|pkcs#?\d+|[2m]fa|fido2|1password|\d{1,4}[-+]*(?:[smhd]|mins?|days?|bits?|bytes?|char\w*|digits?))"
    r"(?:[-_/][a-z]*\d{0,3})*",
    re.IGNORECASE,
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def _is_random(value: str) -> bool:
    """Whether it is made by a machine: words and numbers come in longer pieces than chance does."""
    value = value.strip("\"'")
    if len(value) < 12 or " " in value or _PLACEHOLDER.search(value) or _REFERENCE.match(value):
        return False
    if re.match(r"v?\d+\.\d+\.\d|[a-z_]+=\w", value):  # a version, or something else's value
        return False
    pieces = _PIECE.findall(value)
    is_hex = len(value) >= 16 and bool(re.fullmatch(r"[0-9a-fA-F-]+", value))
    is_unbroken = any(
        re.search(r"\d.*[a-z].*\d", run, re.IGNORECASE) for run in re.findall(r"[^\W_]{16,}", value[:200])
    )
    return is_hex or is_unbroken or (len(pieces) >= 5 and sum(map(len, pieces)) / len(pieces) < 2.9)


def _is_no_id(value: str, label: str) -> bool:
    """Commits and digests are hex too, so hex counts only straight after its label."""
    if re.search(r"(?i)public|ssh-|sha\d|hash|digest|commit|id\b|cache", label):
        return False
    return not re.fullmatch(r"[0-9a-f-]+", value) or (
        len(value) != 40 and bool(re.fullmatch(r"\S+(?: is| \(\w+\))?\W+", label))
    )


def _is_given(value: str) -> bool:
    """For a place where only a password can stand: anything but a stand-in for one."""
    value = value.strip("\"'\\")
    is_name = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)*", value) and re.search("PASS|PWD|SECRET|TOKEN|KEY", value)
    return not (is_name or re.match(r"[$<{*\[]|%(?:[a-z(]|\w+%$)(?!\w{6})", value) or _PLACEHOLDER.search(value))


def _is_labelled(value: str, label: str) -> bool:
    """Whether what follows `token =` is the secret, and not code or prose about one."""
    quoted = value[0] in "\"'"
    value = value.strip("\"'\\").rstrip(".:)]}*")
    assigned = label.rstrip("\\").endswith("=") or quoted
    is_chosen = bool(re.search(r"(?i:pass|pw)|SECRET", label))  # by a person, so it may be anything
    if is_chosen and assigned and value.isdigit():
        return True
    if len(value) < 4 or _REFERENCE.match(value) or _PLACEHOLDER.search(value) or _TECHNICAL.fullmatch(value):
        return False
    if _is_random(value):
        return True
    if not _PLAIN_WORDS.fullmatch(value):
        is_name = (
            re.fullmatch(r"[A-Z\d]+(?:_[A-Z\d]+)+", value) or " " in value or not re.search("[A-Za-z0-9]{3}", value)
        )
        return not is_name and (is_chosen or (bool(re.search(r"\d", value)) and (assigned or len(value) >= 16)))
    # People do choose passwords that are plain words, so one that is assigned outright counts.
    is_variable = re.search("pass|secret", value, re.IGNORECASE) and not quoted and label[:1].islower()
    return is_chosen and assigned and not (value.isupper() or " " in value or is_variable)


@dataclass(frozen=True)
class _Shape:
    name: str
    hints: tuple[str, ...]  # lower case
    source: str  # the secret is group 1
    is_secret: Callable[[str, str], bool] = lambda value, label: True
    is_token: bool = False  # one long word, which holds the hint

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled when a hint is first seen, which in most hooks is never."""
        return re.compile(self.source)


def _token(name: str, hints: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(hints.split()), rf"(?<![A-Za-z0-9])({pattern})", is_token=True)


def _prefixed(prefixes: str, body: str) -> _Shape:
    """Where the prefix is short or a word, only a random body tells a token from a name."""
    pattern = rf"(?<![\w-])((?:{'|'.join(map(re.escape, prefixes.split()))}){body})"
    return _Shape(
        "a service token",
        tuple(prefixes.lower().split()),
        pattern,
        lambda value, _: _is_random(value[-40:].replace(".", "")),
        is_token=True,
    )


def _labelled(name: str, hints: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(hints.split()), f"(?i){pattern}", _is_labelled)


def _random(name: str, hints: str, pattern: str) -> _Shape:
    return _Shape(name, tuple(hints.split()), f"(?i){pattern}", lambda value, _: _is_random(value))


def _given(hints: str, pattern: str) -> _Shape:
    return _Shape("a password", tuple(hints.split()), pattern, lambda value, _: _is_given(value))


_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]p(?:ass|wd)|\bpwd|secret|token|credentials?"
    r"|(?:api|access|private|secret|signing|encryption|account|auth|master|license)[_ -]?key(?:_base)?)"
)
_NAME_HINTS = "pass pwd secret token credential key"
_AT_LABELS = tuple(_NAME_HINTS.split())
_NAME_ENDS = re.compile("|".join(_AT_LABELS))
_STARTS_NAME = re.compile(f"{_NAME}|_key|(?<![a-z])(?:key|pass)").match
_VALUE = r"(\"[^\"\n]{4,200}\"|'[^'\n]{4,200}'|[^\s\"'`,;]{4,2000})"
_WORD = r"[\"'`]?([^\s\"'`,;<|]{6,2000})"
_BLOB = r"[\"'`]?([\w.~+/=-]{12,2000})"
_ARGUMENTS = r"\b[^\n|;&]{0,200}?"
_SHAPES = (
    _Shape(
        "a private key",
        ("private key",),
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:\s|\\[rn])*+-----END)"
        r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+))++"
        r"(?:(?:\s|\\[rn])*+-----END [A-Z ]{0,40}-----)?)",
    ),
    _token(
        "an API key", "sk-",
        r"sk-(?:(?:ant|proj|svcacct|or)-[\w-]{16,}|(?=[\w-]{0,40}[A-Z0-9])[\w-]{0,60}?[A-Za-z0-9]{20}[\w-]*)",
    ),
    _token("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    _token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    _token("an AWS key", "akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _token("a Google key", "aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"),
    _token("a Slack token", "xox xapp-", r"(?:xox[a-z]|xapp)-\d[\w-]{9,}"),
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
    _prefixed(
        "ABSK AKCp ATATT3 ATBB ATCTT3 BBDC- CCIPAT_ CFPAT- CLOJARS_ HRKU- NRAK- PMAK- PMAT- RGAPI- SWMKEY- SWMTKN- "
        "bedrock-api-key- cfat_ cfut_ cosmo_ da2- dapi dckr_oat_ dckr_pat_ dnkey- doo_v1_ dor_v1_ dp.ct. dp.pt. dp.sa. dp.st. "
        "dt0c01. figd_ glc_ gldt- glptt- glrt- glsa_ hvb. hvr. llx- ntn_ nyk_v0_ ops_eyJ pplx- pscale_oauth_ pscale_pw_ "
        "pscale_tkn_ pul- rubygems_ sbp_ sgp_ shpca_ shppa_ shpss_ sntrys_ sntryu_ sq0atp- sq0csp- sqa_ sqp_ squ_ tgp_v1_ "
        "tskey- tvly- waka_ xkeysib-",
        r"[\w.+/=-]{19,2000}[\w=]",
    ),
    _token("a service token", ":aa", r"\d{8,10}:AA[\w-]{33}"),
    _token("a service token", "8q~ .atlasv1.", r"[\w~.-]{3}8Q~[\w~.-]{31,34}|\w{14}\.atlasv1\.[\w-]{60,}"),
    _token("a service token", "-us key-", r"[0-9a-f]{32}-us\d\d?\b|(?<![_-])key-[0-9a-f]{32}\b"),
    _token("a signed token", "eyj", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Shape("a password in a URL", ("@",), r"://[^\s:/]{0,100}:([^\s/]{1,200})@(?=[\w\[])", lambda value, _: _is_given(value)),
    _given("@tcp( @unix(", r"\w:([^\s:/]{1,200})@(?:tcp|unix)\("),
    _random("a token in a URL", "@", r"://([\w.~%-]{16,300}):?@(?=\w)"),
    _random("a token in a URL", "key= sig auth= code=", r"[?&](?:key|sig|[\w-]{0,12}signature|auth|code)=([\w.~%+/=-]{16,2000})"),
    _labelled("an authorisation header", "bearer basic", rf"(?:\bbearer|authorization[\"']?[:=] ?[\"']?basic) +{_BLOB}"),
    _random(
        "an authorisation header", 'authorization auth" auth= auth:',
        rf"(?:authorization|[\"_-]auth)[\"']? ?[:=] ?[\"']?(?:[\w-]{{3,10}} )?{_BLOB}",
    ),
    _random(
        "a session cookie",
        "cookie session= sessid= sess_id= sessionid= sid= jwt=",
        r"(?:cookie[\"']?[: ] ?[\"']?[\w.-]{1,60}|; ?session|_session|sess_?id|sessionid|[.;] ?sid|jwt)=([\w.~%+/=:-]{16,2000})",
    ),
    _labelled("a password or key", _NAME_HINTS, rf"{_NAME}\\?[\"']?\]?[ \t]{{0,8}}(?::=|=>|[=:])[ \t]{{0,8}}\\?{_VALUE}"),
    # Markdown's emphasis, code and tables.
    _labelled(
        "a password or key", _NAME_HINTS,
        rf"{_NAME}(?:[*_`]{{1,3}}:|:[*_]{{1,3}}|:(?= ?`)|[*`]{{0,2}} \|)[ \t]{{0,8}}{_WORD}",
    ),
    _labelled("a password or key", _NAME_HINTS, rf"{_NAME}>([^\s<>]{{4,2000}})</"),
    _labelled(
        "a password", "password passphrase",
        rf"\bpass(?:word|phrase)(?: (?:for|of|to) [^\n.:]{{1,40}}?)? (?:is|was|to):? +(?:now )?{_WORD}",
    ),
    _labelled(
        "a password or key", "-pass -secret -token -key -apikey",
        rf"--[\w-]{{0,30}}(?:password|passphrase|pass|secret|token|api-?key|access-key) +(?!-){_VALUE}",
    ),
    _random(
        "a password or key", _NAME_HINTS,
        rf"(?:{_NAME}|_key)s?(?: (?:for|of) [^\n.:]{{1,40}}?)?(?: (?:is|was|to))?(?: now)?"
        rf"[\"']?[:,(]?[ \t]{{0,8}}(?<![\w])(?:[|>]-?)?\n?[ \t]{{0,16}}{_BLOB}",
    ),
    _random(
        "a password or key", _NAME_HINTS,
        rf"(?:{_NAME}[\w-]{{0,20}}(?<!_id)(?<!Id)(?<!hash)|(?-i:(?<=[A-Z])_KEY))[\"']?(?:: ?&?\w{{1,10}})? ?[=:] ?{_BLOB}",
    ),
    _labelled("a password or key", "value:", rf"name: [\w-]{{0,40}}{_NAME}[\"']?\s{{1,40}}value: {_VALUE}"),
    _given("curl", r"\bcurl\b[^\n]{0,200}? (?:-u|--user) *[\"']?[^\s:]{1,80}:([^\s\"']{4,200})"),
    _given("mysql mariadb", rf"\b(?:mysql|mariadb)\w{{0,8}}{_ARGUMENTS} -p(?!\d{{1,5}}:){_VALUE}"),
    _given("sshpass", rf"\bsshpass +-p *{_VALUE}"),
    _given(
        "login mongo",
        rf"\b(?:(?:docker|podman|registry|az|oc|cf|oras|skopeo) login|mongo(?:sh|dump|restore)){_ARGUMENTS} -p +{_VALUE}",
    ),
    _given("-cli", rf"\b(?:redis|valkey)-cli{_ARGUMENTS} -a +{_VALUE}"),
    _given("sqlcmd htpasswd", rf"\b(?:sqlcmd{_ARGUMENTS} -P *|htpasswd +-\w{{0,4}}b\w{{0,4}} +\S{{1,200}} +\S{{1,80}} +){_VALUE}"),
    _given("pass:", r" -pass(?:in|out)? +pass:([^\s\"']{4,200})"),
    _given(
        "password identified securestring",
        r"(?:\bPASSWORD|(?i:\b(?:with|encrypted|login) password|identified (?:with \w{1,40} )?by|ConvertTo-SecureString))"
        r" +\\?('[^'\n]{4,200}'|\"[^\"\n]{4,200}\")",
    ),
    _labelled(
        "a password", "pass pw",
        rf"(?:(?<![\w-])(?-i:pass|[Pp]w|PW)[:=] ?|password (?:- |(?=[A-Za-z]+\d+\S*(?:\s|$)))){_VALUE}",
    ),
    _labelled("a password", "password", rf"password[\"'] value={_VALUE}"),
    _given("--password-stdin sudo", r"\becho +(?:-n +)?([^\s|]{4,200}) *\| *(?:sudo -S|[^\n|]{0,100}--password-stdin)"),
    _given("storepass keypass requirepass", rf"(?: -storepass| -keypass|\brequirepass) +(?=\S*\d){_VALUE}"),
    _given(
        "ldap zip twine",
        rf"\b(?:ldap[a-z]{{3,6}}{_ARGUMENTS} -w|(?:un)?zip{_ARGUMENTS} -P|twine upload{_ARGUMENTS} -p) +{_VALUE}",
    ),
    _given("auth", r"(?:\bauth ?= ?|BasicAuth)\([\"'][^\"'\n]{1,80}[\"'], ?[\"']([^\"'\n]{4,200})"),
    _random("a password or key", "login session= signature=", rf"(?:\bvault login |[\"']session=|-signature=){_BLOB}"),
    # Whatever the words between, a long random string soon after such a word is what the word means.
    _Shape(
        "a password or key",
        _AT_LABELS,
        rf"(?i:{_NAME}|_key|key|pass)[^\n]{{0,40}}?\n?[ \t]{{0,8}}(?<![\w/.+-])(?=[A-Za-z0-9+/]{{20}})([\w+/-]{{20,2000}}=*)",
        lambda value, label: _is_random(value) and _is_no_id(value, label),
    ),
    _given("machine", r"\bmachine \S{1,200}\s+login \S{1,200}\s+password (\S{4,200})"),
)  # fmt: skip
_TOKEN_HINTS, _OTHER_HINTS = (
    {hint for shape in _SHAPES if shape.is_token == is_token for hint in shape.hints} for is_token in (True, False)
)
_SHORTEST_TOKEN = 14


@cache
def _shapes_with(hint: str) -> list[int]:
    return [at for at, shape in enumerate(_SHAPES) if hint in shape.hints]


def _hinted(lower: str) -> list[_Shape]:
    """Most hints are tokens' prefixes, and those are looked for in the few long words alone."""
    found = {*filter(lower.__contains__, _OTHER_HINTS)}
    if long_words := " ".join([word for word in lower.split() if len(word) >= _SHORTEST_TOKEN]):
        found.update(filter(long_words.__contains__, _TOKEN_HINTS))
    return [_SHAPES[at] for at in sorted({at for hint in found for at in _shapes_with(hint)})]


def _labels(lower: str, text: str) -> list[int]:
    """Where a secret's name may begin. Several rules start with one, and searching for it is most of their cost."""
    searched = lower if len(lower) == len(text) else "".join(letter.lower()[0] for letter in text)
    ends = _NAME_ENDS.finditer(searched)
    return sorted(
        {at for end in ends for at in range(max(0, end.start() - 11), end.start() + 1) if _STARTS_NAME(searched, at)}
    )


def _matches_at(pattern: re.Pattern[str], text: str, places: list[int]) -> Iterator[re.Match[str]]:
    """A short value may hold another label, as in `a=1&token=…`. A long one is read once."""
    done = 0
    for at in places:
        if at >= done and (match := pattern.match(text, at)):
            done = match.end() if len(match[0]) > 200 else done
            yield match


def _spans(text: str, own: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, int, str]]:
    lower, labels = text.lower(), None
    for shape in _hinted(lower):
        labels = _labels(lower, text) if labels is None and shape.hints == _AT_LABELS else labels
        at_labels = _matches_at(shape.pattern, text, labels or [])
        for match in at_labels if shape.hints == _AT_LABELS else shape.pattern.finditer(text):
            if shape.is_secret(match[1], text[match.start() : match.start(1)]):
                quoted = match[1][0] in "\"'"
                yield match.start(1) + quoted, match.end(1) - quoted, shape.name
    # What is redacted stays as it is, whatever a pattern would make of the word.
    marks = {at for mark in re.finditer(re.escape(REDACTED), text) for at in range(*mark.span())} if own else set()
    for match in (match for pattern in own for match in pattern.finditer(text)):
        if match[0] and not (match.start() in marks and match.end() - 1 in marks and len(match[0]) <= len(REDACTED)):
            yield *match.span(), "text that matches privacy.redact"


def _fingerprint(value: str) -> str:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


def _unless(allowed: Container[str], text: str, own: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, int, str]]:
    return (span for span in _spans(text, own) if not allowed or _fingerprint(text[span[0] : span[1]]) not in allowed)


def fingerprints(text: str, own: Sequence[re.Pattern[str]] = ()) -> set[str]:
    """Of each value that looks like a secret. Given as `allowed`, they let those values pass, and no others."""
    return {_fingerprint(text[start:stop]) for start, stop, _ in _spans(text, own)}


def find_secret(text: str, own: Sequence[re.Pattern[str]] = (), allowed: Container[str] = ()) -> str | None:
    """What kind of credential the text holds, in words that are safe to show."""
    return next((name for _, _, name in _unless(allowed, text, own)), None)


def redact(text: str, own: Sequence[re.Pattern[str]] = (), allowed: Container[str] = ()) -> str:
    pieces, done = [], 0
    for start, stop, _ in sorted(_unless(allowed, text, own)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, stop)
    return "".join(pieces) + text[done:] if pieces else text
