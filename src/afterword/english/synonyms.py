"""Other ways of saying what the word lists have a word for. They apply in order, so a later one sees the earlier results."""

from __future__ import annotations

import re

SNIPPET = "snippet0of0code"  # stands in for a piece of code
_PHRASES = tuple(
    (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), plain)
    for pattern, plain in (
        (r"can't|cannot", "can not"),
        (r"won't", "will not"),
        (r"(\w+)n't", r"\1 not"),
        (r"(\w+)'(?:s|re|ve)|(you)'ll", r"\1\2"),
        (r"you can(?= only| find)", "you"),
        (r"no longer", "now not"),
        (r"these days|from now on|going forward|any more|as of (?:this |last )?\w+", "now"),
        (r"used to be|we used to", "previously"),
        (r"(?:was|were|been) (?:shut down|(?:turned|switched) off|deleted|decommissioned)(?=[.;]|$)", r"\g<0> retired"),
        (
            r"^(?:note|remember|reminder|fyi|important|heads up)(?: that|(?=[:,]))|make sure(?: to| that)?|be sure to",
            "",
        ),
        (r"(?:takes?|took) place", "happens"),
        (r"(?:depends?|rel(?:y|ies)) on|(?:has|have|needs?) to", "needs"),
        (r"(?:restricted|reserved) (?:to|for)(?= [a-z]+s\b)", "only"),
        (r"(only [^.;,]{1,40}?) (?:can|may)(?! not)", r"\1"),
        (r"belongs? to", "is owned by"),
        (r"(?:is|are) (?:responsible for|in charge of)", "owns"),
        (r"once(?= you| we)", "after"),
        (r"(?<=\d )times(?= (?:an?|per) )", ""),
        (r"(?:available|reachable|accessible)(?= (?:on|at) (?:port|:))", "served"),
        (r"at most|no more than|up to|(?:limited|restricted) to|limit", "maximum"),
        (r"at least|no (?:fewer|less) than", "minimum"),
        (r"(?:more|greater|larger|bigger|longer|higher|slower|older) than|over(?= [$€£]?\d)", "above"),
        (r"(?:less|fewer|smaller|shorter|lower) than", "below"),
        (r"(?:turn|switch)(?:ed|s)? off|(?<=is )off|(?<=are )off", "disabled"),
        (r"(?:turn|switch)(?:ed|s)? on|(?:(?<=is )|(?<=are ))on(?= by| in| for|\W*$)", "enabled"),
        (r"kick(?:s|ed)? off", "start"),
        (r"((?-i:[A-Z]{2,}))(v?\d+)", r"\1 \2"),
        (r"v(\d[\d.]*)(?<![/.])(?<!/v\d)(?!/)", r"version \1"),
        (r"every other(?= day| week| month| year)", "every 2"),
        (r"by hand", "manually"),
        (
            r"last(?= for| \d| (?:an?|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty) \w+\W*$)|good for",
            "lasts",
        ),
        (r"runs? for(?= \w+ (?:day|week|month|year))", "lasts"),
        (r"(?:took|taken|takes) over(?: from)?|(?:ripped|phased|swapped) out|(?:got|gotten) rid of", "replaced"),
        (r"off[ -]limits|(?:stay|steer|keep) (?:away from|clear of)", "forbidden"),
        (r"(?:only )?(?:in order|so as) to", "to"),
        (r"or (?:later|newer|higher|above|more)|and (?:later|newer|above|up)", "minimum"),
        (r"(\d+) ?[x×] ?(\d+)", r"\1 by \2"),
        (rf"off(?= +(?:of |the |main|master|{SNIPPET}))", "from"),
        (r"pull requests?|prs", "PR"),
        (r"working day(s?)", r"business day\1"),
        (r"go(?:es)? out|go(?= to| in| into| through)", "goes"),
        (rf"(?<=licensed )under|under(?= [\w.~-]*/| +{SNIPPET})", "in"),
        (r"(?<=s )long(?=\W*$)", ""),
        (r"allows(?= \d)", "has maximum"),
        (
            r"(time|hand|roll|log|sign|back|set|clean|check|fail|start|shut)(?:s|ed)?[ -](out|over|back|up|down)",
            r"\1\2",
        ),
        (r"(front|back)[ -]end", r"\1end"),
        (r"(?<=\w) (?:rather than|instead of|in place of)", ", not"),
        (r"rather than|instead of", "not"),
        (r"((?:prefer|favou?r|ch[o]+se|pick)\w* [^.;]{1,80}?) (?:over|to(?! use))", r"\1, not"),
        (r"prefer(?:s|red)?(?=[^.;]{1,80}, not)|favou?r(?=[^.;]{1,80}, not)", "use"),
        (r"(?:not|never) ([^.;,]{1,80}?) without", r"\1 needs"),
        (r"(?:not|never|nothing) ([^.;,]{1,80}?) until", r"\1 after"),
        (r"(?:keep|kept|leave|left|stays?)((?: [^.;,]{1,60}?)?) out of", r"not\1 in"),
        (r"(?:can|may)(?= [^.;,]{0,40}\b(?:maximum|only))", ""),
        (r"without|with no", ", not"),
    )
)


def reworded(text: str) -> str:
    text = re.sub(r"(?<=\d)\+(?=[.,;]?(?:\s|$))", " minimum", text).replace(" → ", " to ")
    for pattern, plain in _PHRASES:
        text = pattern.sub(plain, text)
    return text
