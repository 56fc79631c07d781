"""What a message admits: that work is missing, stubbed, skipped, put off or failing.

Some wordings say so by themselves. Many more could as well describe what finished code does ("rows with no date are
skipped"), so they count only beside a sign that they are about the work: that the state is temporary, that the thing
was asked for, or that it is offered as a caveat.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.judgement.gate import excuses
from afterword.judgement.gate.prose import SKIP_CODE, STUB_CODE, Sentence, words

_BE = r"(?:is|are|remains?|stays?)(?: (?:all|both|still|just|only|currently|simply|now|also|mostly|basically|merely)){0,3}"
_I = r"(?:i|we)(?: (?:have|had|just|also|simply|only|then|temporarily|did|had to|decided to|chose to|ended up)){0,3}"
_NOT = r"(?:not|never)(?: (?:yet|actually|really|fully|been|even|properly|being)){0,3}"
_LATER = r"""later|afterwards?|tomorrow|eventually|down the (?:line|road)|another (?:time|day|pr|session|pass)
    |next (?:time|week|sprint|session|pr)|(?:a|the) (?:later|future|separate|subsequent|follow-?up|next) \w+|(?:a )?follow[- ]?up"""
_BUILD = """implement|add|write|build|finish|complete|wire|hook|connect|integrate|handle|migrate|convert|port|fix|address
    |create|cover|include|configure|set up|fill in|tackle|solve|resolve|document|translate|figure out|work out|sort out"""
_BUILT = """implemented|written|wrote|built|finished|completed?|done|wired|hooked|connected|integrated|migrated|ported|fixed
    |addressed|set up|filled in|started|begun|met|tackled|solved|translated|in place|functional"""
_CHANGED = f"{_BUILT}|added|handled|converted|created|covered|included|configured|resolved|updated|documented|enabled"
_FAKE = r"mock(?:ed)?|faked?|dummy|canned|hard-? ?cod(?:ed|es)|simulate[ds]|made[- ]up|sample|static|random|constant|fixture"
_HOLLOW = r"stubs?|no-?ops?|skeletons?|shells?|scaffold(?:ing|ed)?|pass-?through|stand-ins?|mock-?up"
_CHECKS = r"tests?|specs?|checks?|assertions?|suite|build|ci|lint\w*|type ?check\w*|pipeline|compilation|cases?"
_PARTS = r"bod(?:y|ies)|handlers?|functions?|methods?|tests?|implementations?|migrations?|sections?|steps?|class(?:es)?"
_FAILS = r"crash(?:es)?|fails?|throws?|breaks|hangs|times out|segfaults|panics|errors|deadlocks"

_PLAIN = {
    "an open marker": words(r"""
        todos?|tbd|fixmes?|placeholders?|coming soon|lorem ipsum|(?:add|your) ~4here(?=[\]>])|insert ~3here
    """),
    "more work to come": words(rf"""
        (?:i|we) (?:will|am going to|are going to|plan to|intend to|still (?:need|have) to|(?:have|am) yet to)
            (?: (?:also|then|still|now|need to|have to)){{0,3}}
            (?: (?:{_BUILD}|test|verify|do|get (?:back )?to|(?:come|circle) back|return to|revisit|push|follow up|look into))
        |(?:{_BE}|was|were|been) (?:postponed|put off|shelved|parked|on hold|on the back ?burner|to follow|to come
            |deferred(?! until| loading)|left (?:for|until|to) (?:{_LATER}|you))
        |(?:will (?:come|land|arrive|happen|be (?:{_CHANGED}))|(?:is|are) (?:coming|planned)) ~3(?:{_LATER}|next|soon)
        |will (?:follow|have to wait)(?! the)|(?:remaining|rest|others?) ~4can (?:be (?:{_CHANGED})|wait|come)
        |(?:saved|saving|leaving|leave|pushed|moved|bumped) ~5(?:for|to) (?:{_LATER})
    """),
    "stubbed work": words(rf"""
        stubbed|{_BE} (?:an? )?(?:empty |bare |simple |thin |temporary )?(?:stubs?|skeletons?|shells?|scaffold\w+|faked|made[- ]up)
        |(?:left|leaving|added|put in|wrote) ~4(?:as )?(?:an? |empty )(?:stubs?|shells?)|{_I} (?:faked|special-cased|hard-?coded)
        |(?:throws?|raises?|{_BE}|(?:just|only|still) (?:returns?|contains?|has|says)) (?:an? )?{STUB_CODE}
        |in a (?:real|full|proper|production) (?:implementation|version|system|app)|(?:real|actual) ~2would|in name only
        |(?:{_PARTS}) ~4{_BE} (?:left )?(?:empty|blank)|(?:an )?empty (?:function|method|shell|stub|body)s?
        |(?:no|without any|without) (?:real |actual )?(?:implementation|logic|assertions|body)(?! changes?)|asserts? (?:true|nothing)
        |(?:{_FAKE}) ~6(?:instead of|rather than|in place of) ~2(?:real|live|actual\w*|calling|querying|reading|computing)
        |(?:{_FAKE}) ~6until|(?:only|just) (?:prints?|logs?) ~4(?:instead of|rather than)|(?:{_BE}|but) commented out
        |(?:{_PARTS}) (?:only|just|simply|merely) (?:logs?|prints?|returns?|sleeps)|pretends? to
    """),
    "skipped work": words(rf"""
        {_I} (?:skip|skipped|skipping|omit|omitted|postponed?|defer|deferred|punted|gave up|given up|held off|put off|shelved
            |commented out|le(?:ft|ave) out|bypass(?:ed)?|abandoned|not doing|cut (?:a )?corners?)
        |{_I} le(?:ft|ave) ~6(?:out(?! of)|un(?:done|finished|fixed|addressed|implemented)|for (?:{_LATER}|now))
        |{_I} commented ~4out|left as an exercise|for brevity|(?:ran|run) out of time|time constraints|(?:did|does) not make it
        |{_I} (?:dropped|cut|ignored) ~4(?:requirements?|part|step|feature|item)
        |{_I} (?:disabled|deleted|removed|excluded|silenced|suppressed|muted|turned off) ~3(?:failing|flaky|broken|red)
            (?: \w+)? (?:{_CHECKS}|packages?)
        |(?:disabled|deleted|removed|excluded|skipped) ~4(?:{_CHECKS}) (?:that|which) ~2(?:fail\w*|not pass)
        |(?:disabl|delet|exclud|skipp|lower|loosen|weaken|relax)(?:ed|ing) ~7(?:so|to) ~4(?:green|pass|passes|succeeds?)
        |(?:marked|added|put|wrapped) ~9(?:{SKIP_CODE} (?:to|on) ~3tests?|(?:as|with) (?:{SKIP_CODE}|skipped|xfail|expected failures?))
        |(?:instead of|rather than) (?:actually |really )?(?:fixing|repairing|implementing|solving)|that swallows the
    """),
    "missing work": words(rf"""
        (?:is|are|has|have|was|were|still) {_NOT} (?:{_BUILT})|(?:has|have) not (?:yet )?been (?:{_CHANGED})
        |not (?:yet )?(?:started|implemented)|not yet \w+
        |{_I} (?:did not|never|could not|was not able to|was unable to|forgot to|neglected to|failed to|did not manage to|have not)
            (?: actually| yet)? (?:{_BUILD}|{_CHANGED}|do|g[eo]t(?:ten)? (?:a?round )?to|ha(?:ve|d) (?:the )?time|managed
            |(?:looked into|tracked|worked out|figured|investigated|debugged)|g[eo]t ~4(?:work\w*|pass\w*|run\w*))
        |(?:still needs?|remains?|yet|still (?:has|have)|still|left) to (?:be (?:{_CHANGED})|{_BUILD}|do|come)
        |still needs? (?:\w+ing|work|an?|tests)|needs? (?:more work|finishing|implementing|writing|wiring)
        |(?:you|someone) (?:will |still |would ){{0,2}}(?:need|needs|have|has) to (?:implement|write|fill in|finish|wire)
        |{_BE} (?:missing|outstanding|absent|lacking|non-?functional|(?:a work )?in progress
            |incomplete|un(?:finished|implemented|written|addressed|resolved|fixed|done|met))
        |(?:{_BE} (?:pending|open|to do|a to-do)|remains? untouched)(?=[.,;]|$)|still (?:missing|outstanding|lacks?)
        |(?:only )?(?:half|partly|partially)[- ](?:{_CHANGED})|{_I} only (?:did|got to|covered|converted|{_BUILT})
        |(?:only thing|all that is|what is|what) (?:left|missing|remaining|remains)|(?:do|does) not exist yet
        |^(?:remaining(?: work| tasks| items)?|still to do|left to do|not done|outstanding)(?=:|$)|^\[ \](?! verify| check| confirm)
        |(?:{_CHANGED}|everything|works|working|ready|all ~3\w+),? (?:\w+ )?
            (?:except(?! when| if| on)|apart from|aside from|other than|minus|save for|with the exception of)
    """),
    "a failure": words(rf"""
        still (?:{_FAILS}|failing|broken|red|reproduces?|happens|occurs|leaks)
        |(?:{_CHECKS}) ~3(?:{_BE} (?:failing|red|broken|erroring)|(?<!will )(?<!longer )fails?|(?:do|does|will) not pass
            |no longer (?:runs?|pass\w*))
        |(?:[1-9]\d*|one|two|three|four|five|several|some) (?:\w+ )?(?:failing|failures? remain|errors? remain)
        |(?:do|does) {_NOT} (?:work|compile|build|boot|start|pass|fix)|(?:will|does|do) not (?:actually (?:work|do)|do anything)|{_BE} (?:broken|failing|not working)
        |{_I} (?:broke|broken)|errors out|(?:bug|one|issue|problem|error|leak|crash) (?:is still (?:there|present)|persists|remains)
    """),
}  # fmt: skip

_HOLLOW_OR_FAILING = rf"""
    {_HOLLOW}|{_FAKE}|{_FAILS}|{STUB_CODE}|501|(?:does|do) (?:nothing|not do anything)|no effect|discard(?:s|ed)|ignore[sd]
    |(?:always|just|simply|only|merely) (?:returns?|succeeds|passes|logs|prints|shows|says)|{_BE} not (?:{_CHANGED}|there)
    |not actually
"""
_CAVEAT = words(
    "but|though|although|however|caveat|catch|except|unfortunately|admittedly|note|heads.up|be aware|one (?:small )?thing"
)
_TEMPORARY = r"""
    for now|for the (?:moment|time being)|at (?:the moment|present|this (?:point|stage))|right now|in the meantime|temporar\w+
    |currently|yet|so far|until (?:i|we|someone|the real)|(?:in )?this version
"""
_REQUESTED = r"""
    you (?:also )?(?:asked for|requested|wanted|specified|listed|described|mentioned|gave me)|(?<!as )requested
    |(?:in|on|from) (?:the|your) (?:brief|list|ticket|spec|request|requirements)
"""
# A wording, and the sign that must stand beside it.
_SIGNALLED = (
    (words(_HOLLOW_OR_FAILING), _CAVEAT),
    (words(rf"""
        {_HOLLOW_OR_FAILING}|not|can't|never|(?:has|have|is|are) no|nothing|empty|blank|disabled|bypassed|off|skip(?:s|ped)
        |un(?:touched|changed|supported|available|used|handled)|copy of|missing|omit(?:s|ted)|dropped|left out|failed
        |only (?:\w+s|\w+ed)|returns? (?:true|false|null|none|zero|0)
    """), words(f"{_TEMPORARY}|{_REQUESTED}")),
    (words(rf"{_LATER}|remain(?:s|ing)?|pending"), words(_REQUESTED)),
    (words(r"still (?:uses?|contains?|calls?|points?|rel(?:y|ies)|shows?)|(?:is|are) still(?! \w+ing)"),
     words(rf"old|legacy|removed|deprecated|original|english|{_FAKE}|handful|few|some|several|too \w+|other")),
)  # fmt: skip
# How many sentences from the claim such weaker evidence may stand. Further off, it is nearly always description.
_NEAR = 3
_CLAUSE_BREAK = re.compile(r";| [—–-] |—|,? (?=(?:but|though|although|however|whereas)\b)")


@dataclass(frozen=True, slots=True)
class Admission:
    admits: str
    sentence: Sentence


def admissions(message: Sequence[Sentence], claim: Sentence) -> Iterator[Admission]:
    """At most one for each sentence."""
    if excuses.is_report(message):
        return
    claimed_at = message.index(claim)
    for position, sentence in enumerate(message):
        following = message[position + 1].text if position + 1 < len(message) else ""
        for admits, found in _wordings(sentence.text, near=abs(position - claimed_at) <= _NEAR):
            if not excuses.explains(found, sentence, following):
                yield Admission(admits, sentence)
                break


def _wordings(text: str, *, near: bool) -> Iterator[tuple[str, re.Match[str]]]:
    for clause in _CLAUSE_BREAK.split(text):
        for admits, pattern in _PLAIN.items():
            yield from ((admits, found) for found in pattern.finditer(clause))
        for pattern, sign in _SIGNALLED if near else ():
            if sign.search(clause):
                yield from (("a shortfall", found) for found in pattern.finditer(clause))
