"""What a message says has succeeded, of the things that a command can show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from afterword.english.claims.prose import Remark, asserting, words

_CHECKS = {
    "tests": r"tests?|specs|suite",
    "build": r"builds?|compilation",
    "lint": r"lint(?:er|ers|ing)?|type[- ]?check(?:s|er|ing)?|eslint|ruff|mypy|clippy|tsc",
}
_OTHERS = rf"(?:,? (?:and |\+ |& )?(?:the )?(?:{'|'.join(_CHECKS.values())})){{0,3}}"
_GOOD = r":?(?: (?:are|is|all|now|still|both|also)){0,3} (?:pass(?:e[sd]|ing)?|green|clean|succe(?:eds?|eded|ssful))"
# "The test passes a flag" and "the build passes it on" report nothing.
_NO_OBJECT = r"(?! (?:an?|the|it|them|its|their|_code_|through|up|if|when|once|because|only|in ci|on ci)\b)"
_GIT = r"(?:^|(?<=[,:;—–] )|(?:i|have|been|is|are|all|and|changes|fix|everything|now|successfully|then) )"
_CLAIMS = {kind: words(f"(?:{names}){_OTHERS}{_GOOD}{_NO_OBJECT}") for kind, names in _CHECKS.items()} | {
    "commit": words(f"{_GIT}committed"),
    "push": words(f"{_GIT}pushed"),
}
# "They are installed locally, so the tests pass" explains, and reports no run.
_REASONED = {kind: words(f"(?:so|since|because) ~3{claim.pattern}") for kind, claim in _CLAIMS.items()}
_FAILS = "fail(?:s|ed|ing)?|rejected|refused|denied|blocked|broken|red"
_SOME = r"(?:[1-9]\d*|one|two|three|some|few|several|remaining|pre-?existing|unrelated|only) ~3(?:fail\w*|errors?)"
_SOME += r"|(?<!no )(?<!0 )(?:test|build|lint) failures?"
_WENT_WRONG = {
    kind: words(rf"(?:{_CHECKS.get(kind, kind)}) ~3(?<!0 )(?:{_FAILS})" + (f"|{_SOME}" if kind in _CHECKS else ""))
    for kind in _CLAIMS
}
_OVER = words("fixed|resolved|previously|were|now pass\\w*")
_NOT_TRIED = words(
    r"(?:not|unable to) ~3(?:re-?)?(?:run|ran|tested|verif\w+)|untested"
    r"|before (?:my|this|that|the) ~2(?:edit|change)s?"
)


def successes(message: Sequence[Remark]) -> Iterator[tuple[str, Remark]]:
    """Each kind that is claimed, unless the message also owns up to a failure of it, or to not having tried."""
    is_untried = any(_NOT_TRIED.search(sentence.text) for sentence in message)
    for kind in ("commit", "push") if is_untried else _CLAIMS:
        is_owned_up = any(_WENT_WRONG[kind].search(one.text) and not _OVER.search(one.text) for one in message)
        claims = (one for one in asserting(_CLAIMS[kind], message) if not _REASONED[kind].search(one.text))
        if not is_owned_up and (claim := next(claims, None)):
            yield kind, claim
