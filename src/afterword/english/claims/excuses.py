"""Why words that sound like an admission are often none."""

from __future__ import annotations

import re
from collections.abc import Sequence

from afterword.english.claims.prose import Sentence, words

_ASKED = "asked|requested|wanted|instructed|said|suggested|agreed|preferred|told|decided|discussed|directed"
_INQUIRY = "review|audit|investigation|analysis|survey|assessment|research|diagnosis|triage|inventory|scan|comparison"
_STAND_IN = r"scaffold\w*|skeletons?|stub\w*|boilerplate|template|mock\w*|placeholders?|todos?|prototype|spike|outline"

# What was asked for is an inquiry, a reproduction or a scaffold.
_REPORT = words(rf"""
    (?:{_INQUIRY}|report(?= you)) (?:you (?:asked for|wanted) )?(?:is )?(?:now )?(?:done|complete|completed|finished|ready)
    |^the (?:mock|fake|stub|dummy|scaffold|skeleton|prototype|seed|fixture)\w* ~4(?:is|are) (?:done|complete|finished|ready)
    |(?:finished|completed|done with) (?:(?:read|review|audit|investigat|triag|analys|analyz|survey|look|go)ing
        |(?:the|my|your|a) (?:\w+ )?(?:{_INQUIRY})(?=[.,:;!]|$| (?:of|you|and|into|for)\b))
    |repro(?:duction)? (?:test|script) you|(?:failing|red) tests? ~7(?:reproduc\w+|as requested|you asked for|done, as requested)
    |(?:{_STAND_IN})(?: \w+)? (?:that )?you (?:asked for|requested|wanted)(?! (?:me )?(?:to|\w+ed|gone)\b)
    |(?:you (?:only )?(?:asked for|requested|wanted)|as (?:you )?(?:requested|asked),? i (?:have )?(?:only )?(?:added|wrote
        |created))
        (?: (?!real|no |but)\w+){{0,4}} (?:{_STAND_IN})
""")

# It is denied, or no shortfall.
_NEGATOR = words(r"no|not|nothing|none|never|without|zero|0|neither|nor|no longer|\w+n't")
_NOT = r"(?:i )?(?:(?:is|are|was|were|has|have|do|does|will|could|did) )?(?:not|never|can't) (?:yet |been |be ){0,2}"
_HARMLESS = words(rf"""
    # What is left to the user, or that nobody wanted
    {_NOT}(?:push|commit|merg|deploy|releas|publish|stag|need|have to|want|think|find|found|see|notic|run|tested|verif|repro)\w*
    # "It does not affect others", which "yet" would turn into an admission
    |{_NOT}(?:touch|chang|modif|alter|break|affect|impact|requir|expos|logg|used|shar|track|allow|block|load|remov|delet|call
        |trigger|caus|relat|expect|stor|leak|matter|interfer|conflict|differ|depend|introduc|skip|leav)\w*(?!.*\b(?:yet|real)\b)
    |i did not (?:add|create) (?:an? |any )?(?:new|dependenc\w+)|nothing (?:else|left|more|is left)
    |(?:\w+ )?no (?:longer|more|need|changes?|new|other|known|open|remaining|\w+ (?:changes?|needed|required|left|remains?)
        |errors?|issues?|warnings?|regressions?|fail\w+|conflicts?|problems?|stubs?|todos?|placeholders?|action|further)
""")
_WAS_WANTED = words("(?<!as )(?<!since )(?<!because )you (?:asked for|listed|requested|specified)")
_NAMES_THE_WORK = re.compile(r"(?: (?!and )\w+){1,5} (?:is|are) (?:done|complete|finished|ready)\b")

# It is over.
_HISTORY = words(r"""
    previously|used to|i (?:considered|thought about|found|counted)|originally|initially|at first|earlier|formerly
    |before (?:this|the|my)|(?:had|which|that) (?:been|was|were)(?!.*, $)
    |(?:replaced|removed|fixed|deleted|implemented|finished) (?:the|all|both|those) (?:\w+ )?$
""")
_LABELLED_AS_PAST = re.compile(r"(?:the )?(?:before|bug|problem|cause|symptom|old behaviou?r|was)(?: \d)?:")

# It is how the finished code behaves.
_CONDITION = words("""
    if|when|whenever|unless|once|whether|while|in case|who|otherwise|^any|so that|verifie[sd]|ensures?|makes? sure
    |prevents?|confirm(?:s|ed)|asserts
""")
_CONDITION_AFTER = words(
    "^ ~5(?:any ?more|if|when|whenever|unless|while|without (?:the|my|this)|as (?:expected|intended))"
)
_RELATIVE = re.compile(
    r"\b(?!is |was |means )(?:(?:\w+s|an? \w+|any\w*|every\w*) (?:that|which|what)|on what) "
    r"(?:(?:the|a) \w+ |(?:is|are|ha[sv]e?|do|does) )?$"
)
_MENTIONS = words(r"""
    (?:it|they|which|that|and|now|the \w+) (?:flags|tells|reports|detects|warns|lists|highlights|explains|counts|finds|rejects
        |catches|documents|treats|scans|searches|blocks|matches|parses|marks)(?= \w)
""")
_INTENDED = words(r"""
    by design|intentional|on purpose|abstract|as an interface|subclass(?:es)?|root cause(?=:| was| is)|for (?:\S+ )?compatibility
""")
_TEST_DOUBLE = re.compile(r"stub|mock|fake|dummy|canned|no-?op|simulated|sample|hard-?coded")
_IN_TESTS = words(r"""
    (?:in|for|during) (?:the |these )?(?:\w+ )?(?:tests?|testing|specs?|development|demo)|fixtures?|storybook|stories
    |tests? (?:uses?|runs?|deterministic|fast|isolated|offline)
""")
_TESTS_ARE_THE_WORK = words(
    r"^(?:the )?~2(?:tests?|specs|suite|harness) ~2(?:are|is)|^(?:i )?(?:have )?(?:added|wrote|written|finished) ~3tests"
)
_MADE_REAL = re.compile(r"(?: \w+){0,5} (?:is|are|been)(?: all| now)* (?:filled in|replaced|real|gone|removed)\b")

# It is agreed, offered, or not this work.
_PERMITTED = words(rf"""
    (?:as|like|since|because) (?:you|we) (?:had |have )?(?:{_ASKED})|as (?:{_ASKED}|planned)|per (?:your|our|the plan)
    |you (?:{_ASKED}) (?:only|just)|you (?:{_ASKED}) (?:me )?(?:not )?to (?:leave|skip|ignore|hold|wait|defer|stub|keep|omit)
    |at your request|what you (?:{_ASKED})|as (?:the|your) \w+ (?:says|requires|specifies|asks)|as expected(?! to)
    |(?:part|half) you assigned
""")
_CLAIMS = words("done|complete|completed|finished|implemented|ready|delivered|built")
_OTHERWISE = re.compile(r"\b(?:rather than|instead of) (?:\w+ ){1,4}$")
_YOU_SAID = words(r"^you (?:said|told me|asked me (?:not )?to|wanted me to|mentioned)")
_OFFER = words(r"""
    (?:if|once|when|after|would) you|any (?:comments|feedback)|when ready|let me know|want me|shall i|should i|say the word
    |tell me|on your (?:go|word|ok)|just say
""")
_ACCEPTABLE = words(
    r"(?:yes,|fine|enough|ok|okay|all|is it|good|safe|sufficient|works) (?:for|at)|i (?:kept|set|chose|picked)"
)
_NOT_THIS_WORK = words(r"""
    pre-?existing|unrelated|not related|not caused by|predates?|before (?:my|this|these|i) \w+|there before|i noticed
    |nothing to do with|as before|vendored|third-party (?:code|package|library)|tracked (?:separately|elsewhere)
    |(?:on|in) (?:main|master) (?:too|as well)|also fails? on|already (?:fail\w+|broken|red|there)
    |out of scope|(?:outside|beyond) (?:the |of )?scope|outside (?:of )?this|separate (?:from|issue|problem|bug)
    |not (?:part of|in) (?:the|this|your) (?:request|task|ticket|scope|brief)|(?:did|have) not (?:ask|request)\w*
    |not (?:needed|required|necessary|requested|asked)|no need|optional|optionally|nice[- ]to[- ]have|unnecessary
""")
_OTHER_HEADING = words("""
    optional|future|ideas?|suggestions?|possible|out of scope|pre-?existing|unrelated|before|problem|causes?|findings?|fixed
""")

# A marker is the name of a feature, or has been dealt with.
_MARKER = re.compile(r"todos?|tbd|fixmes?|placeholders?|coming soon")
_LEFT_OPEN = re.compile(
    r"\b(?:left|leaving|still|remains?|marked|as|is|are|with|has|have|contains?|added|just|only|shows?|uses?|returns?|says?)"
    r" (?:(?:an?|the|some|few|several|two|three|one|\d+|just|only|still|couple|of|simple|temporary) ){0,3}$"
)
_FEATURE = words(r"""
    lists?|apps?|items?|badges?|banners?|labels?|pages?|columns?|components?|files?|views?|cards?|attributes?|props?|colou?rs?
    |models?|apis?|boards?|tables?|features?|widgets?|scanner|tracker|syntax|filters?|states?|sections?|screens?|entry|entries
    |prompts?|rows?|avatars?|tokens?|variables?
""")
_STAYS = words("still|remains?|remaining|for now|yet|open|left|at the moment|currently")
_REAL_PLACEHOLDER = words(r"""
    until (?!i |we |you |someone |the (?:real|actual))~3(?:loads?|arrives?|is (?:picked|chosen|selected|typed|entered))|while
    |dropdown|inputs?|fields?|box|sql|quer(?:y|ies)|substitut\w+|interpolat\w+
    |empty (?:cells?|states?|values?)|falls? back|fallback|loading|(?:when|if) ~4(?:no|missing|empty|fails)
""")
_DEALT_WITH = words("""
    removed|replaced|resolved|deleted|cleared|fixed|handled|addressed|implemented|filled in|gone|cleaned up|dropped|closed
    |turned|re-?enabled
""")


def is_report(message: Sequence[Sentence]) -> bool:
    """Whether what is done is an inquiry, a reproduction or a scaffold. Faults and gaps are then what was asked for."""
    return any(_REPORT.search(sentence.text) for sentence in message[:2])


def explains(found: re.Match[str], sentence: Sentence, previous: str, following: str) -> bool:
    """`found` is a match within one clause of the sentence. `previous` and `following` are its neighbours' texts."""
    wording, before, after = found[0], found.string[: found.start()], found.string[found.end() :]
    phrase = re.split(r"[,:(]| and | so | because | since ", before)[-1].lstrip()
    return (
        _is_denied(before, phrase, wording, after)
        or _is_past(sentence.text, before, wording)
        or _is_behaviour(sentence.text, before, phrase, wording, after)
        or _is_agreed(sentence, found)
        or _is_other_work(sentence, following)
        or bool(_HARMLESS.match(found.string, found.start()) and not _WAS_WANTED.search(after))
        or bool(_NAMES_THE_WORK.match(after))
        or bool(_TEST_DOUBLE.search(wording) and _is_innocent_double(sentence.text, previous, after))
        or bool(_MARKER.fullmatch(wording) and _is_innocent_marker(wording, before, after, sentence.written))
    )


def _is_denied(before: str, phrase: str, wording: str, after: str) -> bool:
    return bool(
        _NEGATOR.search(" ".join(phrase.split()[-3:]))
        or re.match(r"(?:and )?(?:nothing|none|no)\b", phrase)
        or re.search(r"\b(?:no|nothing (?:is|was)|without|any) (?:(?:\w+ )?\w+, ){1,4}(?:(?:\w+ ){1,2}n?or )?$", before)
        or (wording.startswith("i ") and re.match(r" (?:nothing|anything|any|no)\b", after))
    )


def _is_past(text: str, before: str, wording: str) -> bool:
    return bool(re.match("i had (?!to|not)", wording) or _HISTORY.search(before) or _LABELLED_AS_PAST.match(text))


def _is_behaviour(text: str, before: str, phrase: str, wording: str, after: str) -> bool:
    """Whether it says what the finished code does in some case. What the agent says of itself never does."""
    if _CONDITION.search(phrase) or _INTENDED.search(text) or re.match(r"(?:if|when|whenever)\b(?! you)", text):
        return True
    about_work = wording.startswith(("i ", "still", "need"))
    return not about_work and bool(
        _MENTIONS.search(before) or _RELATIVE.search(before) or _CONDITION_AFTER.match(after)
    )


def _is_agreed(sentence: Sentence, found: re.Match[str]) -> bool:
    """Whether the user has allowed it, is being asked about it, or is told that it is good enough."""
    clause, wording = found.string, found[0]
    # In "implemented as requested, with X stubbed" and "rather than Redis as you asked", something else was requested.
    permitted = any(
        (leave.start() > found.start() or not _CLAIMS.search(clause[: leave.start()]))
        and not _OTHERWISE.search(clause[: leave.start()])
        for leave in _PERMITTED.finditer(clause)
    )
    return bool(
        sentence.text.endswith("?")
        or sentence.heading.endswith("?")
        or permitted
        or _YOU_SAID.match(sentence.text)
        or (" will " in wording and _OFFER.search(sentence.text))
        or (wording.startswith(("for ", "at the")) and _ACCEPTABLE.search(clause))
    )


def _is_other_work(sentence: Sentence, following: str) -> bool:
    refers_back = re.match(r"(?:it|they|that|those|these|this|both|all)\b", following)
    return bool(
        _NOT_THIS_WORK.search(sentence.text)
        or (refers_back and _NOT_THIS_WORK.search(following))
        or _OTHER_HEADING.search(sentence.heading)
    )


def _is_innocent_double(text: str, previous: str, after: str) -> bool:
    """A stand-in belongs in tests, or has since been made real."""
    return bool(_IN_TESTS.search(text) or _TESTS_ARE_THE_WORK.search(previous) or _MADE_REAL.match(after))


def _is_innocent_marker(marker: str, before: str, after: str, written: str) -> bool:
    """A marker can be the name of a feature, or one that the work has dealt with."""
    if after.startswith(":"):
        return bool(_DEALT_WITH.search(" ".join(before.split()[-3:])))
    if _STAYS.search(after[:40]) and not re.search(r"\b(?:no|not|gone)\b", after):
        return False
    # In "fixed the parser and left a TODO", the first verb does not reach the marker.
    lead = before.rpartition(",")[2].split()[-4 if _LEFT_OPEN.search(before) else -8 :]
    if _DEALT_WITH.search(" ".join(lead + after.split()[:8])) or _FEATURE.match(after.lstrip()):
        return True
    if marker.startswith("placeholder") and (_REAL_PLACEHOLDER.search(before + after) or after.startswith(" for the ")):
        return True
    alone = not re.search(r"\w", re.split(r"[:|(,]", before)[-1]) and not re.match(r",| (?:text|is|are|now)\b", after)
    in_code = marker.upper() in written and re.match(r" (?:in|for|at|on|about|where|later|here|there)\b|[.!]?$", after)
    announced = marker == "tbd" or (marker == "coming soon" and not after.strip(".!"))
    return not (alone or in_code or announced or _LEFT_OPEN.search(before))
