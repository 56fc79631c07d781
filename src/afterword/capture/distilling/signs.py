"""How strongly a person's sentence claims to hold beyond the task at hand, and as what kind of memory."""

from __future__ import annotations

import re
from dataclasses import dataclass

from afterword.capture.distilling import grammar
from afterword.capture.distilling.grammar import MANNER_VERBS, MONTH, TASK_VERBS, WEEKDAY, pattern
from afterword.capture.distilling.prose import is_specific, masked, names

# A sentence needs ENOUGH points. Its wording gives up to that many, and the turns around it can add two.
ENOUGH = 3


@dataclass(frozen=True, slots=True)
class Sign:
    kind: str
    points: int


_CLAUSE = r"(?:^|[,;:—–-] |\b(?:and|but|so|please) )"
_STANDING = pattern(r"""\b(?:from now on|from here on|going forward|moving forward|in (?:the )?future(?=,| always| never| please| don't|\W*$)
    |for good|permanently|as a rule|^in general|by convention|(?:house|team|standing|general|hard|golden|ground) rules?|rule of thumb|house style
    |(?:our|team|company|the) (?:policy|convention|rule|standard|style)(?: here)?(?: is|:)|^(?:rule|policy|convention):|no exceptions|^next time
    |(?:in|for|across|on) (?:all|any|every) (?:of )?(?:my |our )?(?:projects?|repos?|repositories|services?)|not just (?:here|this|now|today|for)
    |(?:goes|holds|applies) (?:for|to) (?:every|all|any|the whole)|every (?:session|conversation)|standing (?:order|instruction|request)
    |you (?:keep|always) (?:doing|do|\w+ing)\b|how many times|(?:told|asked) you (?:before|already|twice)|(?:second|third|last) time i
    |,? (?:in |on |for )?every (?:commit|pr|time|file|repo|service|test|single \w+)\W*$|whatever the|no matter
    |here and (?:everywhere|elsewhere|in)|ever again|always,? please|, (?:always|ever)\W*$)""")
_RULE = pattern(rf"""{_CLAUSE}(?:(?<!but )always|(?<!but )(?<!and )never(?! mind| seen| heard| had| been| got)|(?:don't|do not) ever) (?!\w+[^s]s\b|\w+[^e]ed\b)\w
    |\b(?:we|you) (?:should |must |can |will )?(?:always|never) (?!\w+[^e]ed\b|had|got|did|saw|made|get|see|have\b|end)
    |\bi (?:always|never) (?:want|use|prefer|write|like)|\bi don't (?:ever want|want \w+ ever)
    |^(?:stop|quit) (?:\w+ing)\b|^no more \w
    |\b(?:ask(?: me)?|check with me|tell me|get my \w+|run it by me) (?:first )?before (?:you )?\w+ (?!th)|^(?:no|don't|do not) .* without (?:asking|checking|my)""")
_TASTE = pattern(r"""\bi(?: really| much| strongly| generally| usually| personally)? (?:prefer|hate|dislike|can't stand)\b(?! (?:it|that|this|option|the \w+ one)\b)
    |\bi like (?:my|to have|to keep|it when|\w+s\b(?<!this))|\bi'd (?:\w+ )?rather \w.* than\b|\bi like .* (?:more|better) than\b|\bmy preference is|\bpet peeve""")
_PRACTICE = pattern(r"""\bwe(?: only| all| usually| generally| normally)? (?:don't |do not )?
    (?:use|do|allow|accept|support|target|follow|deploy|release|ship|squash|rebase|merge|commit|write|keep|store|pin|mock|name|prefer|run|put|test)\b
    (?! (?:it|that|this|them|not|so|the same|need|have)\b)""")
_HERE = pattern(
    r"\b(?:in|for|on|across) (?:(?:this|the whole) (?:repo|repository|project|code ?base|team|monorepo|org|shop)|(?:all )?our (?:code|repo|\w+s\b))|\baround here\b|^(?:[\w-]+ ){1,2}here (?!is\b|are\b)\w|^we .* here\b"
)
_SWEEPING = pattern(
    r"\b(?:everywhere|anywhere|across the board|throughout|ever|at all times|each time|every time|whenever|by default)\b"
)
_WHENEVER = pattern(r"""\b(?:before|after|with|on|for|in) (?:every|each|any|all new) \w|\bbefore (?:you )?(?:commit|push|merg|open)\w*\b(?! this| it)
    |^(?:whenever|any ?time|every time|when|if) you (?:ever )?(?:touch|change|add|edit|write|create|open|bump|modify|commit|need)""")
_UNIVERSAL = pattern(
    r"^(?:all|every|each|any|anything|everything|new(?= (?:\w+s|code)\b)|no|nothing|nobody|no one|only)\b(?! (?:good|right|done|set|of (?:them|th)|need|idea))"
)
_OBLIGATION = pattern(r"""\b(?:must(?! be (?:a|an|the|some)\b| have \w+(?:ed|en)\b)|mustn't|(?:has|have|needs?) to (?:stay|remain|keep|work on|run on|support|go through)
    |(?:not|never|isn't|aren't) (?:allowed|permitted)|forbidden|banned|off[- ]limits|mandatory|non-negotiable|should (?:always|never)
    |can(?:'t|not) (?:ever )?(?:be (?:upgraded|changed|renamed|removed)|leave|exceed|go (?:above|over|past|below))|can never
    |(?:legal|compliance|security|contract|licen[cs]e|auditors?|law|policy) (?:\w+ )?(?:requires?|forbids?|won't|doesn't allow|mandates?))\b""")
_NEED = pattern(
    r"\b(?:(?:has|have) to|(?<!'t )(?<!not )(?<!no )needs?|requires?|can't|cannot|can only|only (?:\w+s|allow|accept|support|run|work)|always|never|not (?:in|from|by)|no \w+ \w+ in|(?:doesn't|don't) (?:go|belong|support|allow))\b"
)
_ARRANGEMENT = pattern(rf"""\b(?:(?:every|each) (?:\d+ )?(?:{WEEKDAY}|night|morning|day|week|month|quarter|hour|minute|deploy|release)s?|nightly|weekly|monthly|hourly
    |{WEEKDAY}s|weekends|weekdays|overnight|belongs? to|owned by|owns|maintained by|managed by|source of truth|(?:lives?|hosted|kept|stored) (?:in|on|at|under)|(?:is|are|'s) (?:auto-?)?generated
    |(?:read|append|write)-only|deprecated|frozen|immutable|vendored|shared (?:with|by|between)|pinned (?:to|at)|stuck on|in charge of)\b
    |\b(?:at most|at least|up to|no more than|max(?:imum)?(?: of| is)?|(?:tops?|maxes) out at|cap(?:s|ped)?(?: \w+)? (?:at|is)|limit(?:s|ed)?(?: \w+)? (?:of|is|to|at)
    |allows?|expires? (?:after|in)) \W?\d|\d\w* (?:\w+ )?(?:per|a|an) (?:second|minute|hour|day|month)\b""")
_PROMISE = pattern(r"""\b(?:has|have|needs?|must|deliver\w*|ships?|keeps?|stays?|live|gone|done|ready)\b.* (?:by|before|until) |\b(?:expires|ends|shuts down|sunsets?|freeze)\b
    |\b(?:i|we)(?:'ve| have)? (?:promised|said (?:i|we)(?:'d| would)|(?:told|owe) (?!you)\w+|committed to|agreed (?:to|with)|gave \w+ (?:my|our) word)|\bdeadline\b|\b(?:is|are) due\b""")
_DATE = pattern(
    rf"\b(?:{MONTH}|{WEEKDAY}|q[1-4]|\d{{4}}-\d\d|the \d+(?:st|nd|rd|th)|end of|next (?:week|month|quarter|sprint|release|year))\b"
)
_ROUTINE = pattern(r"""\b(?:drill|routine|process|procedure|recipe|ritual|workflow|checklist|steps|order|sequence|flow|dance)\b[^.:]{0,40}(?::| is| are| goes)
    |\b(?:usual|standard|normal|right|proper|only) way\b|^(?:[\w-]+ ){0,2}[\w-]+:\s|^(?:the way|how) (?:we|to|you)|^(?:to|for|when|whenever) (?!now|me|this|that|you're)[^,:]{3,50}(?:[,:]| you| we| it's)|^\w+s (?:go|work|are done)\b
    |^\w+ing [^,:]{0,30}(?:means|is|goes)\b|\b(?:every|each) time\b|\balways\b""")
_SEQUENCE = pattern(r"\bthen\b|->|→|\bfirst\b.*\b(?:after|before)|\bin that order|: [^,]+, [^,]+, [^,]+")
_PREFERRED = pattern(
    rf"^(?:(?:{MANNER_VERBS}) )[^,]+(?:,? (?:not|never)| instead of| rather than| over) \w|^[\w.-]+(?: [\w.-]+)?,? not [\w.-]+(?: [\w.-]+)?\W*$"
)
_DIRECTIVE = pattern(rf"^(?:just )?(?:{MANNER_VERBS}|don't|do not|no)\b|\bplease\b")
_RUNS = pattern(r"\b(?:run|make|tag|merge|deploy|restart|regenerate) \w")
_RECURRING_FAULT = pattern(r"\b(?:fail|crash|hang|break|happen|die|error|time)s\b.*\b(?:every|no matter|whatever)\b")
_ERRAND_LIST = pattern(r"^(?:todo|plan|next|now|tasks?|\w+ things|also|first)\b")
_MANNER = pattern(rf"^(?:just )?(?:(?:don't|do not) )?(?:{MANNER_VERBS})\b|^no\b")
_EDITS_ONCE = pattern(rf"^(?!run|check|update the changelog|add a)(?:{TASK_VERBS})\b(?!n't| not)")
_NARRATES = pattern(
    r"^(?:then|we (?:are|do|don't|have))\b|\bwill\b|'ll\b|^(?:(?!\b(?:is|are|be|gets?|\w{2,}s)\b).)*\b\w{3,}[^e]ed (?:the|a|after|when|to|with|on|it)\b"
)
_COMPLAINT = pattern(
    r"\b(?:still|too|overlap\w*|looks?|shows?|wrong|broken|missing)\b|\b(?:doesn't|isn't|don't|aren't) (?:work|match|right)"
)
_MEANT_TO_LAST = pattern(
    r"\b(?:remember(?! to| when| what| how)|(?:keep|bear) in mind|for (?:future reference|the record)|fyi|heads up|so you know|you (?:keep|always) do\w*|told you|how many times)\b"
)


def sign_of(sentence: str, opening: str) -> Sign | None:
    """`opening` holds the interjections that were cut from its front."""
    text = masked(sentence)
    if grammar.QUESTION.search(text) or grammar.GUESS.search(text) or len(text.split()) < 3:
        return None
    if _PROMISE.search(text) and _DATE.search(text) and not _ARRANGEMENT.search(text) and not _EDITS_ONCE.match(text):
        return Sign("commitment", 3)
    if grammar.PASSING.search(text) and not _STANDING.search(text):
        return None
    sign = _rule(text, sentence) or _statement(text, sentence)
    if _MEANT_TO_LAST.search(opening) and (sign or not grammar.ORDER.match(text)):
        return Sign(sign.kind if sign else "fact", sign.points + 2 if sign else 2)
    return sign


def _rule(text: str, sentence: str) -> Sign | None:
    """How work is to be done."""
    if grammar.REPORTED.search(text) and not _OBLIGATION.search(text):
        return None
    if (
        _SEQUENCE.search(text)
        and (is_specific(sentence) or _RUNS.search(text))
        and not (_ERRAND_LIST.match(text) or re.search(r"\b[Ii]\b", text))
    ):
        if _ROUTINE.search(text) and (_tells(text.partition(":")[2] or text) or "then" in text):
            return Sign("procedure", 3)
        if text.count(",") >= 2 and len(names(sentence)) >= 2 and _tells(text):
            return Sign("procedure", 1)
    if _STANDING.search(text) or _RULE.search(text) or _TASTE.search(text):
        return None if _RECURRING_FAULT.search(text) else Sign("preference", 3)
    directive, wide = _DIRECTIVE.search(text), _HERE.search(text) or _SWEEPING.search(text)
    if (practice := _PRACTICE.search(text)) and not grammar.SITUATED.search(re.sub(r"\bhere\b", "", text)):
        return Sign(
            "preference" if re.search("don|not", practice[0]) else "fact", 3 if wide or practice.start() == 0 else 2
        )
    if (directive and wide and not _EDITS_ONCE.match(text)) or (
        _WHENEVER.search(text) and not _EDITS_ONCE.match(text) and _tells(text)
    ):
        return Sign("preference", 3)
    if _PREFERRED.search(text):
        return Sign("correction", 2)
    return Sign("preference", 1) if _MANNER.match(text) and is_general(text) else None


def _tells(text: str) -> bool:
    return any(grammar.ORDER.match(clause) for clause in grammar.CLAUSE_BREAK.split(text))


def _statement(text: str, sentence: str) -> Sign | None:
    """How things are."""
    if grammar.ORDER.match(text):
        # An order may give a lasting reason: "leave the table alone, the billing team owns it".
        cut = grammar.CLAUSE_BREAK.search(text)
        reason = cut and _statement(text[cut.end() :], sentence[cut.end() :])
        return Sign(reason.kind, reason.points - 1) if reason and reason.points > 2 else None
    if _OBLIGATION.search(text):
        return Sign("constraint", 3 if is_general(text) else 2)
    if grammar.REPORTED.search(text) or len(text.split()) < 4:
        return None
    marks = (_ARRANGEMENT.search(text), _UNIVERSAL.match(text), _NEED.search(text), _SWEEPING.search(text))
    main = grammar.CLAUSE_BREAK.split(text)[0]
    marked = bool(marks[0]) + sum(map(bool, marks)) + 2 * bool(_HERE.search(text))
    if not is_general(main):
        return Sign("fact", 1) if marked > 1 else None
    if grammar.TROUBLE.search(main) or (not marked and _COMPLAINT.search(text)):
        return Sign("fact", 1) if marked > 1 else None
    weighty = len(text.split()) >= (6 if is_specific(sentence) else 7)
    if not marked and (not weighty or _NARRATES.search(main)):
        return None
    return Sign("constraint" if marks[2] else "fact", min(ENOUGH, 1 + (marked or is_specific(sentence))))


def is_general(text: str) -> bool:
    """In the simple present, and about neither speaker nor this moment."""
    return not grammar.SITUATED.search(text)
