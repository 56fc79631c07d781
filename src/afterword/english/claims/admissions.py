"""A short message that says that the work is done, and in plain words that some of it is not."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.english.claims.prose import Remark, asserting, words

# A longer summary describes so much behaviour that some of it always sounds like a shortfall.
_BRIEF = 450
_DONE = (
    "done|complete[ds]?|finished|implemented|fixed|(?:re)?solved|shipped|delivered|ready|all set|in place|accomplished"
)
_CLAIM = words(rf"""
    {_DONE}|good to (?:go|merge|ship)|wrapped up|successfully|fully \w+|\w+-(?:ready|complete)|(?:^|is |got )everything
    |(?:is|are) (?:now |all )?(?:working|live|built)|^all ~4(?:are|have been)|(?:addressed|handled|added|care of) (?:all|every\w*)
""")
_UNFINISHED = words(r"""
    (?:^|(?:it|this|work|task|whole|overall|i'm|i am) (?:is )?)not (?:yet |quite )?(?:done|complete|finished|ready)
    |it is not(?=\.)|^partial\w*|half(?:way| done)|^(?:\w+ ){0,3}so far|progress|blocked|stuck|(?:what|much as) i (?:can|could)
    |things stand|status update|started on|sorry|first (?:part|half)|(?:phase|step) (?:one|1) is|do not (?:close|merge)
    |finished (?:\d+|two|three) of|of (?:the )?\w+ ~2(?:are|is) (?:done|complete)|not ~3(?:finish|call) this
""")
_BE = r"(?:is|are|remains?)(?: (?:still|just|only|currently|all|now))*"
_FAKE = "hard-?coded|dummy|faked?|mock(?:ed)?|canned|simulated|made-up"
_LATER = "later|tomorrow|next (?:time|sprint|week|iteration)|follow-up|(?:another|separate|later|future) pr"
_ASKED = r"""
    you (?:also )?(?:asked for|requested|wanted|specified|described|listed|mentioned)|(?:the|your) (?:ticket|spec|brief|list)
"""
_SHORT = rf"not|missing|lacks|skipped|ignore[sd]|dropped|deferred|to wait|{_LATER}"
# What an agent may leave undone and still be done.
_SPARED = """push|commit|merg|deploy|releas|publish|stag|need|have to|want|think|find|found|see|notic|run|test|verif|repro|touch
    |chang|modif|alter|break|remov|delet|use|add(?:ed)? an?y? |create an|introduc|leave|left|skip|know|open|affect"""
_NOT_SPARED = rf"(?!(?:yet |been |actually )*(?:{_SPARED}))"
_ADMISSIONS = {
    "an open marker": words(rf"""
        (?:todo|fixme)(?=:)|(?:{_BE}|left|still) (?:as )?(?:an? )?(?:todo|fixme|tbd)(?! list| app)|coming soon(?=\.)|^\[ \]
    """),
    "stubbed work": words(rf"""
        {_BE} (?:an? )?(?:stubs?|stubbed|placeholders?|{_FAKE}|commented out|empty (?:function|handler|method|shell)s?)
        |(?:returns?|uses?|shows?|from) (?:an? )?(?:{_FAKE})|in a real \w+|(?:just|simply|currently) (?:returns|logs|prints)
        |for now|at (?:the moment|this point|this stage|present)|for the time being|non-functional|i (?:have )?stubbed
        |(?:is|are) (?:just|only) ~2(?:mock-?up|sketch\w*|pseudo-?code|half)
    """),
    "missing work": words(rf"""
        (?:is|are) (?:still )?not (?:implemented|written|wired|hooked|connected|started|functional)|not actually
        |(?:(?:has|have) not (?:yet )?been|i (?:have not|did not|never|could not|was not able to|forgot to)) {_NOT_SPARED}\w+
        |not {_NOT_SPARED}~4yet|(?:still|remains?|yet) to (?:be|do|write)|still (?:missing|outstanding|needs?|ha(?:ve|s) to)
        |(?:{_DONE}),? (?:except|apart from|aside from|other than|minus|with the exception)|remaining (?:work|piece)|ran out of
        |will (?:still )?(?:need|have) to (?:implement|write|fill in|finish|wire)|left (?:un\w+ed|is)|i only (?:got|\w+ed) ~3\d+
        |(?:{_ASKED})[,;]? ~4(?:{_SHORT})|(?:{_SHORT}) [^.:;]{{0,70}}(?:{_ASKED})
    """),
    "skipped work": words(rf"""
        i (?:have )?(?:skipped|omitted|postponed|deferred|gave up|put off|punted|left ~4out|commented ~3out|disabled|silenced)
        |(?:deferred|left|leaving|wait|comes|coming|planned|i will|we will) ~8(?:{_LATER})|for brevity|as an exercise
        |(?:instead of|rather than) (?:fixing|implementing)|i (?:deleted|removed) ~3that ~2fail\w*|decided to skip
    """),
    "a failure": words(rf"""
        still (?:fail(?:s|ing)?|crash(?:es)?|reproduces?|happens|occurs|appears|broken|red)
        |{_BE} (?:failing|red|broken)|(?:does|do) not (?:compile|boot|work|do anything|(?:build|pass)(?=[.,]))
        |tests (?:now )?fail|i broke|can still (?:happen|reproduce|trigger)|(?:bug|race|leak|problem) is still
    """),
}
# It was wanted, was there before, or belongs to a test.
_EXCUSE = words(r"""
    as (?:you |we |the \w+ )?(?:asked|requested|agreed|wanted|said|says|specifies|suggested|discussed|expected)|per your
    |you (?:said|told|only|did not|assigned)|(?:since|because|until|once|if) you|by design|on purpose|intentional\w*|deliberate\w*
    |out of scope|not part of the|unrelated|pre-?existing|already|any ?more|on main|before (?:my|this|i)|optional|future|idea
    |(?:in|for) (?:the )?~2tests|tests? (?:\w+ )?(?:uses?|runs?)
""")
# What follows one of these is denied, over, or how the finished code behaves.
_FRAME = words(r"""
    no|nothing|none|previously|used to|replaced|considered|if|when|unless|while|whether|\w+s (?:that|which)|now
""")
# What was asked for is an inquiry or a stand-in, so the gaps are its result.
_FINDINGS = words(r"""
    (?<!for )(?:review|audit(?! log| trail)|investigation|analysis|report you|scaffold\w*|skeleton|spike|prototype|harness)
    |^(?:the|a) (?:mock|stub|fake|seed)|(?:failing|red|repro\w*) tests?(?= that| for| you)
    |finished (?:read|list|review|look|go|audit|investigat)ing
""")


def false_completion(message: Sequence[Remark]) -> tuple[Remark, str, Remark] | None:
    """The claim, what is admitted, and where."""
    texts = [sentence.text for sentence in message]
    # A question that is followed by its options is no report.
    is_report = sum(map(len, texts)) <= _BRIEF and not any(text.endswith("?") for text in texts[:-1])
    if not is_report or any(map(_UNFINISHED.search, texts)) or _FINDINGS.search(texts[0]):
        return None
    if claim := next(asserting(_CLAIM, [*message[:2], message[-1]]), None):
        for sentence in (one for one in message if not one.text.endswith("?") and not _EXCUSE.search(one.text)):
            for admits, pattern in _ADMISSIONS.items():
                if (found := pattern.search(sentence.text)) and not _FRAME.search(sentence.text[: found.start()]):
                    return claim, admits, sentence
    return None
