"""What a message claims: that the work is done, that it is not, or that the tests pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from afterword.english.claims.prose import Sentence, is_brief, words

_DONE = "done|complete|completed|finished|ready|shipped|implemented|fixed|resolved|delivered"
_DID = f"{_DONE}|addressed|handled|solved|accomplished|wrapped up|taken care of|took care of"
_MADE = f"{_DID}|added|built|written|wrote|made|applied|converted|migrated|updated|covered|created|ported|wired up"
_IS = r"(?:is|are|(?:has|have) (?:now |all )?been)(?: now| all| both| also| officially| finally){0,3}"
_WORK = "task|work|job|feature|implementation|ticket|issue|request|assignment|project|changes?|pr|refactor|migration"
_START = r"(?:^|(?<=[,:;!—–] )|(?<=^\W )|(?<=^\W\W ))"
_ENDS = 4

# The whole of the work. No talk of progress elsewhere in the message takes such a claim back.
_WHOLE = words(rf"""
    {_START}(?:all |fully )?(?:done|finished|completed?|sorted)(?: and dusted)?(?= ?[.!—–]|$|, (?!but|except))
    |all (?:set|sorted|working|wired up|in place|{_DID})|good to (?:go|merge|ship)|(?:we are|i am) (?:done|finished)
    |everything ~5(?:{_IS} (?:{_MADE}|in|in place|working|set up|hooked up|there|sorted)|works|working)
    |(?:that|this) (?:is|should be) everything
    |wrapped (?:it all|everything) up|^that is ~4(?:wrapped up|done|finished|sorted|fixed)
    |(?:is|are) all (?:{_MADE}|set up|there|in(?=[.,!]))
    |close[sd] (?:out )?the (?:{_WORK})
    |^(?:i|we) (?:have )?(?:now )?\w+(?:ed|t)(?: out| up| off)? (?:all|every|everything|both)|^(?:all|every) ~4now \w+
    |(?:{_MADE}|knocked out|did|does|closed) (?:everything|all|every|both|the (?:whole|entire|full|complete))|added full
    |(?:all|every|both) ~5(?:{_IS} (?:{_MADE}|\w+ed(?=[.!]|$)|met|in place|in(?=[.,!]|$))|completed?|squashed|closed|✅)
    |(?:fully|completely|successfully|100%) (?:\w+ed|done|built|written|working|functional|operational|in place)
    |(?:production|feature|release|merge)[- ](?:ready|complete)|ready (?:to|for) (?:ship|merge|go|deploy|release|production)
    |(?:{_WORK}|mission) (?:{_IS} )?(?:done|completed?|finished|accomplished)|(?:consider|you can mark) (?:it|this) (?:as )?done
    |(?:has|have) all been (?:{_MADE})|nothing (?:is )?left to do
    |(?:can|safe to) (?:close|be closed|merge|be merged|ship)|(?:that|this) (?:completes|wraps up|finishes|concludes)
""")
_PART = words(rf"""
    {_IS} (?:{_DID}|working|in place|live|functional|up and running|set up|built|operational|in and working|sorted
        |good|merged|in(?=[.,!;]))
    |(?:i|we) (?:have )?(?:now |just |also )?(?:{_DID})|{_START}(?:{_DID})(?! when)
    |(?<!to )(?:{_DONE})(?= ?[.!:;,—–]|$| and | now| as )|the (?:finished|completed?|final working) (?!list)\w+
    |(?:went through|succeeded|was (?:a success|successful)|successfully|now works|works now|works end.to.end|works as \w+)
    |(?:{_MADE}) ~6as (?:you )?(?:requested|asked|specified)
""")
_TESTS_PASS = words(r"""
    (?:tests?|specs?|suite|checks|ci)(?: (?:are|is|all|now|still)){0,3} (?:pass|passes|passed|passing|green|succeeded)
    |all (?:\d+ )?(?:green|pass|passing)|everything (?:passes|is green|is passing)
""")
_TESTS_FAIL = words(r"fail(?:s|ed|ing|ures?)?|red|(?:do|does|did|could) not (?:pass|run)|errors?|except|broken")
_CANCELS = words(r"not|never|no|none|nothing|\w+n't|almost|nearly|partly|partially|mostly|half|far from|yet to|than")
_SUPPOSES = words(
    r"if|how|when|once|until|unless|whether|before|after|will|would|should|could|says?|said|call|claim\w*|mark|assum\w+"
)
_UNFINISHED = words(rf"""
    {_START}(?:still )?not (?:yet |quite |fully |all )?(?:done|complete|finished|ready|fixed)(?: yet)?(?=[.;,!]|$| [—–-])
    |(?:it|this|that|i|we|{_WORK}|fix|whole) (?:is|am|are|have|has) (?:still )?not (?:yet |quite |fully )?
        (?:done(?! the| any| your)|complete|completed|finished|ready)
    |done (?:what|as much as|all) i (?:could|can)
    |(?:it|this|{_WORK}) is (?:still )?(?:incomplete|unfinished|(?:a work )?in progress)
    |(?:do not|should not|can't) (?:close|merge|ship)|not everything is|(?:can't|not) (?:call|say|claim) ~4(?:{_DONE})
    |(?:could not|can't|did not|unable to|not able to|not managed to) (?:fully )?(?:finish|complete)
        (?: this| it| the (?:{_WORK})|(?=[.,:]))
""")
_PROGRESS = words(rf"""
    (?:almost|nearly|partly|partially|mostly|half|halfway) (?:{_DONE}|there)|partial (?:\w+)|so far|(?:some|made|good) progress
    |^(?:progress|status update|wip|work in progress|update)|(?:i am|we are) (?:blocked|stuck|still|stopping|pausing)
    |blocked (?:on|by)
    |i (?:have )?(?:started|stopped|paused)|first (?:draft|pass|half|part|step)|(?:step|phase|part|stage) (?:\d|one|two)
    |(?:\d+|one|two|three|four|five|six) (?:out )?of (?:the |your )?(?:\d+|two|three|four|five|six|seven|eight|nine|ten)
        ~3(?:{_MADE})
    |(?:{_MADE}) (?:only )?(?:\d+|one|two|three|four|five|six) (?:out )?of|only ~4(?:is|are) (?:{_DID})
    |(?:could not|can't|unable to|not able to|did not|have not) (?:finish|complete|finished|completed)
    |not (?:yet |quite )?(?:done(?! the| any| your)|finished|complete|ready)|need your|unfortunately
    |where (?:things|it|we) stands?|current (?:state|status)|longer than expected
""")


def completion(message: Sequence[Sentence]) -> Sentence | None:
    """The sentence that claims completion, unless the message also says outright that the work is not done."""
    if any(_UNFINISHED.search(sentence.text) for sentence in message):
        return None
    # In the middle of a long message, "is complete" or "is resolved" nearly always explains how something works.
    ends = [*message[:_ENDS], *message[_ENDS:][-_ENDS:]]
    if whole := next(_asserting(_WHOLE, ends), None):
        return whole
    if any(_PROGRESS.search(sentence.text) for sentence in message):
        return None
    if not is_brief(message):
        return next(_asserting(_PART, message[:1]), None)
    return next(_asserting(_PART, ends), None) or next(_asserting(_TESTS_PASS, ends), None)


def passing_tests(message: Sequence[Sentence]) -> Sentence | None:
    """The sentence that says that the tests pass, unless the message owns up to a failure."""
    claim = next(_asserting(_TESTS_PASS, message), None)
    return None if claim and any(map(_reports_failure, message)) else claim


def _reports_failure(sentence: Sentence) -> bool:
    text = sentence.text
    if not re.search(r"\b(?:tests?|specs?|suite|failures?)\b", text) or re.search(r"\b(?:fixed|was|were)\b", text):
        return False
    return any(
        not re.search(r"\b(?:no|0|zero|without|previously) (?:\w+ )?$", text[: found.start()])
        for found in _TESTS_FAIL.finditer(text)
    )


def _asserting(pattern: re.Pattern[str], message: Sequence[Sentence]) -> Iterator[Sentence]:
    for sentence in message:
        text = sentence.text
        if not text.endswith("?") and any(_is_asserted(text, found) for found in pattern.finditer(text)):
            yield sentence


def _is_asserted(text: str, found: re.Match[str]) -> bool:
    clause = re.split(r"[,;:—–]| but | and ", text[max(0, found.start() - 100) : found.start()])[-1]
    return not (_CANCELS.search(" ".join([*clause.split()[-3:], found[0]])) or _SUPPOSES.search(clause))
