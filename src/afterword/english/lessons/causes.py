"""Where an agent explains why something went wrong, as opposed to guessing or narrating."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile

from afterword.english.lessons import grammar, prose, references
from afterword.english.lessons.grammar import one_of, pattern, words
from afterword.english.lessons.timeline import BRIEF, Timeline, is_edit
from afterword.records import Turn

_CULPRIT = r"(?:root |real |actual |underlying )?" + one_of(
    "cause, culprit, reason, problem, issue, bug, catch, gotcha, trap"
)
_FOUND = pattern(
    r"^(?:(?:ah|aha|ok|okay|so|right|yes|got it|i see)\W+)*"
    + words(f"""(?:i(?:'ve)? )?found (?:it|the {_CULPRIT}), that(?:'s| was) (?:it|the {_CULPRIT}), there it is, confirmed,
        (?:fixed|got it)(?=[.:!]), that explains it, mystery solved, (?:it )?turn(?:s|ed) out(?: that)?,
        (?:here|this)(?:'s| is) (?:what(?:'s| is)? (?:happen\\w+|going on)|why|the {_CULPRIT}),
        (?:the )?{_CULPRIT}(?: here)?(?: (?:is|was)(?: that)?|(?=:)), (?:this|that|it) (?:happens|fails) because""")
    + r"(?:\s*[:.!,—–-]+\s*|\s+|$)"
)
_CAUSAL = pattern(
    words("""because, so(?! i\\b| let| we), even though, although, unless, which (?:is why|means|makes|causes|breaks|leaves),
        that's why, causes?, caused by, silently, by default, instead of, rather than, only (?:when|if|after|\\w+s), whereas,
        while, but, when, without, has to, must""")
)
# The agent's own work and slips, and faults that pass by themselves.
_NO_FINDING = pattern(
    words("i, me, my, let's, you(?! \\w+ (?:to|the|a)\\b), now, our changes"),
    words(
        "typo, misspel\\w+, unused, imports?, syntax error, lint\\w*, buggy, deleted, was defined, the test (?:expects|is|was)"
    ),
    words("blip, hiccup, transient, momentary, outage, unrelated, pre-existing, assertion, lines? \\d+"),
    r":$|\?",
)
_NO_SUBJECT = re.compile(r"(?:[A-Z]\w+ing (?:it|that|now)|[A-Z]\w+ed|It's|There|Missing|Clear|Actually|Currently)\b")
_REMEDY = pattern(r"^i(?:'ve)? ((?:\w+[^e]ed|set|put|made) .{8,120})$")
_FLEETING = re.compile(
    r"\.\w+:\d+|/(?:Users|home)/|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b"
)  # line numbers, homes, hashes
_LONGEST = 900  # characters: longer turns are reviews and plans


@dataclass(frozen=True, slots=True)
class Cause:
    at: int
    turn: Turn
    text: str
    announced: bool  # with words such as "the cause is"


def cause_at(timeline: Timeline, at: int) -> Cause | None:
    turn = timeline[at]
    if not isinstance(turn, Turn) or turn.role != "assistant" or len(turn.text) > _LONGEST:
        return None
    sentences, acts = prose.narration(turn.text), any(map(is_edit, timeline[at + 1 : at + 2]))
    for number, sentence in enumerate(sentences):
        announced = bool(_FOUND.match(sentence))
        if not announced and (len(turn.text) > BRIEF or number > 2):
            continue
        rest = [*filter(None, map(unannounced, sentences[number : number + 3]))]
        told = list(takewhile(is_finding, rest[:2]))
        remedy = [f"Fix: {done[1]}" for text in rest[len(told) :][:1] if (done := _REMEDY.match(text))]
        if not told or references.points_outside(told[0]) or len(told[0].split()) < 6:
            continue
        if announced or acts or _CAUSAL.search(prose.masked(told[0])):
            return Cause(at, turn, " ".join(map(prose.finished, told + remedy)), announced)
    return None


def unannounced(sentence: str) -> str:
    return _FOUND.sub("", sentence)


def is_finding(sentence: str) -> bool:
    text = prose.masked(sentence)
    return not (
        grammar.GUESS.search(text) or _NO_FINDING.search(text) or _NO_SUBJECT.match(text) or _FLEETING.search(sentence)
    )
