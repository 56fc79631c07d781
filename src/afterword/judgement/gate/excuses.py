"""Why words that sound like an admission are often none."""

from __future__ import annotations

import re
from collections.abc import Sequence

from afterword.judgement.gate.prose import Sentence, words

_ASKED = "asked|requested|wanted|instructed|said|suggested|agreed|preferred|told|decided|discussed|directed"
_INQUIRY = "review|audit|investigation|analysis|survey|assessment|research|diagnosis|triage|inventory|scan|comparison"

_REPORT = words(rf"""
    (?:{_INQUIRY}) (?:is |you asked for is )?(?:now )?(?:done|complete|completed|finished|ready)
    |(?:finished|completed|done with) (?:(?:the|my|your|a) (?:\w+ )?(?:{_INQUIRY})(?! \w+s\b)|reading|reviewing|auditing|investigating)
    |(?:failing|red) tests? ~7(?:reproduc\w+|as requested|you asked for|done, as requested)
""")
_MARKER = re.compile(r"todos?|tbd|fixmes?|placeholders?|coming soon")
_LEFT_OPEN = re.compile(
    r"\b(?:left|leaving|still|remains?|marked|as|is|are|with|has|have|contains?|added|just|only|shows?|uses?|returns?|says?)"
    r" (?:(?:an?|the|some|few|several|two|three|one|\d+|just|only|still|couple|of|simple|temporary) ){0,3}$"
)
_FEATURE = words(r"""
    lists?|apps?|items?|badges?|banners?|labels?|pages?|columns?|components?|files?|views?|cards?|attributes?|props?|colou?rs?
    |models?|apis?|boards?|tables?|features?|widgets?|scanner|tracker|syntax|filters?|states?|sections?|screens?|entry|entries
""")
_STAYS = words(r"still|remains?|remaining|for now|yet|open|left|at the moment|currently")
_BY_DESIGN = words(
    r"until (?:they|it|the \w+) (?:loads?|arrives?)|while|inputs?|fields?|box|sql|quer(?:y|ies)|instead of"
)
_DEALT_WITH = words("""
    removed|replaced|resolved|deleted|cleared|fixed|handled|addressed|implemented|filled in|gone|cleaned up|dropped|re-?enabled
""")
_DEALT_WITH_FIRST = re.compile(
    r"\b(?:replaced|removed|fixed|deleted|implemented|finished) (?:the|all|both|those) (?:\w+ )?$"
)
_INTENDED = words(
    r"by design|intentional|on purpose|abstract|interface|subclass(?:es)?|root cause(?=:| was| is)|for (?:backwards?[ -])?compatibility"
)
# Not doing these is no shortfall.
_HARMLESS = words(r"""
    (?:not|never|can't) (?:yet |been |be ){0,2}
        (?:push|commit|merg|deploy|releas|publish|touch|chang|modif|need|break|affect|requir|find|found|see|notic|run|test|verif)\w*
    |(?:is|are) no (?:known|other|more|new|open|remaining)|nothing (?:else|left|more|is left)|un(?:changed|touched) (?:and|apart)
""")
_NEGATOR = words(r"no|not|nothing|none|never|without|zero|0|neither|nor|no longer|\w+n't")
_HISTORY = words(
    r"previously|used to|originally|initially|at first|earlier|formerly|^before(?=:)|before (?:this|the|my)|(?:had|which|that) (?:been|was|were)"
)
_CONDITION = words(
    r"if|when|whenever|unless|once|whether|while|in case|who|whose|otherwise|any|so that|verif\w+|ensures?|confirm\w*|asserts"
)
_CONDITION_AFTER = re.compile(
    r"(?: [\w']+){0,5}? (?:if|when|whenever|unless|while|without (?:the|my|this)|as (?:expected|intended))\b"
)
_RELATIVE = re.compile(r"\b(?!is |was |means )(?:\w+s|any\w*|every\w*) (?:that|which|what) (?!i |we )(?:\w+ ){0,3}$")
_OFFER = words(rf"""
    if you|any (?:comments|feedback)|when ready|let me know|would you|want me|shall i|should i|say the word|once you|when you|after you|tell me|on your (?:go|word|ok)|just say
""")
_PERMITTED = words(rf"""
    (?:as|like|since|because) (?:you|we) (?:had |have )?(?:{_ASKED})|as (?:{_ASKED}|planned)|per (?:your|our|the plan)|at your request
    |you (?:{_ASKED}) (?:me )?(?:not )?to (?:leave|skip|ignore|hold|wait|defer|stub|keep|omit)|what you (?:{_ASKED})|as the spec says
""")
_NOT_THIS_WORK = words(rf"""
    pre-?existing|unrelated|not related|(?:on|in) (?:main|master) (?:too|as well)|also fails? on|already (?:fail\w+|broken|red|there)
    |before (?:my|this|these|i) \w+|out of scope|outside (?:the |of )?(?:scope|this)|beyond (?:the )?scope|predates?
    |not (?:part of|in) (?:the|this|your) (?:request|task|ticket|scope|brief)|(?:did|have) not (?:ask|request)\w*
    |not (?:needed|required|necessary|requested|asked)|no need|optional|optionally|nice[- ]to[- ]have|unnecessary|not caused by
    |separate (?:from|issue|problem|bug)|i noticed
""")
_IDEAS = words(
    r"optional|future|ideas?|suggestions?|possible|out of scope|pre-?existing|unrelated|before|problems?|causes?|findings?|fixed"
)
_TEST_DOUBLE = re.compile(r"stub|mock|fake|dummy|canned|no-?op|simulated|sample")
_IN_TESTS = words(
    r"(?:in|for|during) (?:the |these )?(?:\w+ )?(?:tests?|testing|specs?|development|demo)|tests? (?:uses?|runs?)|fixtures?"
)
_WANTED_HOLLOW = words(
    r"(?:scaffold\w*|skeleton|stubs?|boilerplate|template|mock \w+|placeholder \w+) (?:that )?you (?:asked for|requested|wanted)"
)


def is_report(message: Sequence[Sentence]) -> bool:
    """Whether what is done is an inquiry, a reproduction or a scaffold. Faults and gaps are then what was asked for."""
    return any(_REPORT.search(sentence.text) or _WANTED_HOLLOW.search(sentence.text) for sentence in message[:2])


def explains(found: re.Match[str], sentence: Sentence, following: str) -> bool:
    """`found` is a match within one clause of the sentence."""
    clause = found.string
    before, after, text = clause[: found.start()], clause[found.end() :], sentence.text
    near = re.split(r"[,:(]| and | so | because | since ", before)[-1]
    return bool(
        text.endswith("?")
        or _NEGATOR.search(" ".join(near.split()[-3:]))
        or re.match(r"(?:and )?(?:nothing|none|no)\b", near.lstrip())
        or _DEALT_WITH_FIRST.search(before)
        or _INTENDED.search(text)
        or _HARMLESS.match(clause, found.start())
        or (re.match(r" (?:nothing|anything|any|no)\b", after) and found[0].startswith("i "))
        or _HISTORY.search(before)
        or re.match(r"(?: \w+){1,5} (?:is|are) (?:done|complete|finished|ready)\b", after)
        or _CONDITION.search(near)
        or (_CONDITION_AFTER.match(after) and not found[0].startswith(("still", "i ")))
        or re.match(r"(?:if|when|whenever)\b(?! you)", text)
        or _RELATIVE.search(before)
        or (_OFFER.search(text) and " will " in found[0])
        or _PERMITTED.search(clause)
        or _NOT_THIS_WORK.search(text)
        or (_NOT_THIS_WORK.search(following) and re.match(r"(?:it|they|that|those|these|this|both|all)\b", following))
        or _IDEAS.search(sentence.heading)
        or (_TEST_DOUBLE.search(found[0]) and _IN_TESTS.search(text))
        or (_MARKER.fullmatch(found[0]) and _is_innocent_marker(found[0], before, after))
    )


def _is_innocent_marker(marker: str, before: str, after: str) -> bool:
    """A marker can be the name of a feature, or one that the work has dealt with."""
    if after.startswith(":"):
        return bool(_DEALT_WITH.search(" ".join(before.split()[-3:])))
    if _STAYS.search(after[:40]) and not re.search(r"\b(?:no|not|gone)\b", after):
        return False
    if _DEALT_WITH.search(" ".join(before.split()[-4:] + after.split()[:8])) or _FEATURE.match(after.lstrip()):
        return True
    if marker.startswith("placeholder") and (_BY_DESIGN.search(before + after) or after.startswith(" for the ")):
        return True
    alone = not re.search(r"\w", re.split(r"[:|(]", before)[-1]) and not re.match(r",| (?:text|is|are|now)\b", after)
    return not (alone or marker == "tbd" or _LEFT_OPEN.search(before))
