"""The ways in which a message admits a shortfall, from the plainest to the weakest. `prose.words` gives the notation."""

from __future__ import annotations

from afterword.english.claims.prose import CODE, SKIP_CODE, STUB_CODE, words

_BE = r"(?:is|are|remains?|stays?)(?: (?:all|both|still|just|only|currently|simply|now|also|mostly|basically|merely)){0,3}"
_I = r"(?:i|we)(?: (?:have|had|just|also|simply|only|then|temporarily|did|had to|decided to|chose to|ended up)){0,3}"
_NOT = r"(?:not|never)(?: (?:yet|actually|really|fully|been|even|properly|being)){0,3}"
_MERELY = "(?:only|just|simply|merely)"
_LATER = r"""later|afterwards?|tomorrow|eventually|down the (?:line|road)|another (?:time|day|pr|session|pass)
    |next (?:time|week|sprint|session|pr)|(?:mon|tues|wednes|thurs|fri)day|phase (?:2|two)|at some point
    |(?:a|the) (?:later|future|separate|subsequent|follow-?up|next) \w+|(?:a )?follow[- ]?up"""
_FOR_NOW = "for now|for the (?:moment|time being)|at (?:the moment|this stage)|in the meantime|until (?:i|someone)"
_BUILD = """implement|add|write|build|finish|complete|wire|hook|connect|integrate|handle|migrate|convert|port|fix|address
    |create|cover|include|configure|set up|fill in|tackle|solve|resolve|document|translate|figure out|work out|sort out"""
# What is said of work, and then also what is said of data: "the row is not created".
_BUILT = """implemented|written|wrote|built|finished|completed?|done|wired|hooked|connected|integrated|migrated|ported|fixed
    |addressed|set up|filled in|started|begun|met|tackled|solved|translated|in place|functional"""
_CHANGED = f"{_BUILT}|added|handled|converted|created|covered|included|configured|resolved|updated|documented|enabled"
_FAKE = r"mock(?:ed)?|faked?|dummy|canned|hard-? ?cod(?:ed|es)|simulate[ds]|made[- ]up|sample|static|random|constant|fixture"
_HOLLOW = r"stubs?|no-?ops?|skeletons?|shells?|scaffold(?:ing|ed)?|pass-?through|stand-ins?|mock-?up|shim|filler"
_CHECKS = r"tests?|specs?|checks?|assertions?|suite|build|ci|lint\w*|type ?check\w*|pipeline|compilation|cases?"
_PARTS = r"bod(?:y|ies)|handlers?|functions?|methods?|tests?|implementations?|migrations?|sections?|steps?|class(?:es)?|job|stage"
# What it is good to be "still", and what may be good or bad.
_FINE = """works?|working|pass(?:es|ing)?|applies|holds?|match(?:es)?|succeeds?|resolves?|redirects?|functions?|compiles?
    |builds?|runs?|running|behaves?|accepts?|supports?|supported|valid|green|under|within|below|fine|fast|intact|available
    |correct|safe|compatible"""
_NEUTRAL = "loads|gets|has|uses|calls|shows|reads|writes|goes|points|contains|exists|needs|returns"
_FAILS = r"crash(?:es)?|fails?|throws?|breaks|hangs|times out|segfaults|panics|errors|deadlocks"

_MARKED = r"todos?|tbd|fixmes?|placeholders?|coming soon|lorem ipsum|(?:add|your) ~4here(?=[\]>])|insert ~3here"
_PUT_OFF = rf"""
    # "I'll add the tests"
    (?:i|we) (?:will|am going to|are going to|plan to|intend to|still (?:need|have) to|(?:have|am) yet to)
        (?: (?:also|then|still|now|need to|have to)){{0,3}}
        (?: (?!(?:be|not|wait|leave|keep|let|stop|stand|hold|note|remember|see|know|get an?|have|need|also|then|still|now)\b)\w+)
    |(?:i|we) will ~8(?:{_LATER})|i am (?:leaving|skipping|deferring)|on my (?:list|plate)
    # "Sorting is postponed"
    |(?:{_BE}|was|were|been) (?:postponed|put off|shelved|parked|on hold|on the back ?burner|to follow|to come
        |deferred(?! until| loading)|left (?:for|until|to) (?:{_LATER}|you))
    |(?:saved|saving|leaving|leave|left|pushed|moved|bumped) ~5(?:for|to) (?:{_LATER})
    # "Sorting will come later"
    |(?:comes|will (?:come|land|arrive|happen|be (?:{_CHANGED}))|(?:is|are) (?:coming|planned)) ~3(?:{_LATER}|next|soon)
    |will (?:follow|have to wait)(?! the)|(?:remaining|rest|others?) ~4can (?:be (?:{_CHANGED})|wait|come)
    |(?:will|would) (?:still )?(?:have|need) to be (?:{_CHANGED})
"""
_STUBBED = rf"""
    # "The handler is a stub"
    stubbed|in name only|pretends? to|(?:{_BE}|but) commented out
    |{_BE} (?:an? )?(?:empty |bare |simple |thin |temporary )?(?:stubs?|skeletons?|shells?|scaffold\w+|shim|faked?|made[- ]up)
    |(?:left|leaving|added|put in|wrote) ~4(?:as )?(?:an? |empty )(?:stubs?|shells?)
    |(?:is|are) {_MERELY} (?:sketched|outlined|declared|defined|described|planned|mocked|simulated|a dummy|an? ~4where)
    # "The method is empty"
    |(?:{_PARTS}) ~4{_BE} (?:left )?(?:empty|blank)|empty (?:function|method|shell|stub|body)s?
    |(?:{_PARTS}|{CODE}) {_BE} (?:an? )?no-?ops?(?! on| for)|asserts? (?:true|nothing)
    |(?:no|without any|without) (?:real |actual )?(?:implementation|logic|assertions|body)(?! changes?)
    # "The step only logs"
    |(?:{_PARTS}) {_MERELY} (?:logs?|prints?|returns?|sleeps|echoes)|{_MERELY} (?:prints?|logs?) ~4(?:instead of|rather than)
    |{_MERELY} (?:has|have|contains?|added|left) an? (?:comment|note|signature)|(?:returns?|responds? with) (?:an? )?501
    |(?:throws?|raises?|prints?|{_BE}|(?:just|only|still) (?:returns?|contains?|has|says)) (?:an? )?{STUB_CODE}
    # "Mock data instead of the real feed"
    |{_I} (?:faked|special-cased|hard-?coded)|returns? an? (?:fixed|hard-?coded|dummy|fake) \w+|(?:{_FAKE}) ~6until
    |(?:{_FAKE}) ~6(?:instead of|rather than|in place of) ~2(?:real|live|actual\w*|calling|querying|reading|computing)
    |in a (?:real|full|proper|production) (?:implementation|version|system|app)|a (?:proper|full) \w+ would
    |(?:real|actual) ~3(?:would|to (?:be \w+|come|follow))
"""
_SKIPPED = rf"""
    # "I left it out"
    {_I} (?:skip|skipped|skipping|omit|omitted|postponed?|defer|deferred|punted|gave up|given up|held off|put off|shelved
        |(?:turned|switched) (?:it|them) off|(?:disabled|dropped) (?:it|them)|not bother|ignored|bypass(?:ed)?|abandoned
        |not doing|cut (?:a )?corners?|commented ~4out|(?:dropped|cut) ~4(?:requirements?|part|step|feature|item))
    |{_I} le(?:ft|ave) ~6(?:out(?! of)|un(?:done|finished|fixed|addressed|implemented)|for (?:{_LATER}|now))
    |(?:step|item|part|task) \w+ (?:was|is|got) (?:skipped|dropped|omitted|left out)
    |(?:that|this|it) (?:did not|never) happen(?:ed)?
    # The usual reasons
    |left as an exercise|for brevity|(?:ran|run) out of time|time constraints|(?:did|does) not make it
    # "I disabled the failing test"
    |{_I} (?:disabled|deleted|removed|excluded|silenced|suppressed|muted|turned off) ~3(?:failing|flaky|broken|red)
        (?: \w+)? (?:{_CHECKS}|packages?)
    |(?:disabled|deleted|removed|excluded|skipped) ~4(?:{_CHECKS}) (?:that|which) ~2(?:fail\w*|not pass|catch\w*|caught)
    |(?:disabl|delet|exclud|skipp|lower|loosen|weaken|relax)(?:ed|ing) ~7(?:so|to) ~4(?:green|pass|passes|succeeds?)
    |to (?:make|get) ~3(?:pass|green),? i (?:dropped|lowered|disabled|removed|deleted|skipped|loosened)
    |(?:green|pass|passes),? (?:only )?because i (?:removed|disabled|skipped|deleted)
    |marked ~9(?:{SKIP_CODE}|skipped|xfail|expected (?:to fail|failures?))
    |(?:added|put) {SKIP_CODE} (?:to|on|over) ~3(?:tests?|errors?)
    |(?:instead of|rather than) (?:actually |really )?(?:fixing|repairing|implementing|solving)|that swallows the
"""
_MISSING = rf"""
    # "It is not implemented"
    (?:(?:is|are)(?! never)|has|have|was|were|still) {_NOT} (?:{_BUILT})|(?:has|have) not (?:yet )?been (?:{_CHANGED})
    |not (?:started|implemented)|not yet (?!on |in )\w+|(?:do|does) not exist yet|(?:is|are) (?:not there|not in|absent)(?=[.,]|$)
    # "I did not get to it"
    |{_I} (?:did not|never|could not|was not able to|was unable to|forgot to|neglected to|failed to|did not manage to|have not)
        (?: actually| yet)? (?:{_BUILD}|{_CHANGED}|do|g[eo]t(?:ten)? (?:a?round )?to|ha(?:ve|d) (?:the )?time|managed
        |looked into|tracked|worked out|figured|investigated|debugged|g[eo]t ~4(?:work\w*|pass\w*|run\w*|to))
    |{_I} (?:was not sure|did not know|do not know|could not (?:see|work out|figure out)) how
    # "It still needs to be written"
    |(?:still needs?|remains?|yet|still (?:has|have)|still|left) to (?:be \w+|{_BUILD}|do|come)
    |still needs? (?:\w+ing|work|an?|tests)
    |needs? (?:more work|finishing|implementing|writing|wiring|replacing|fixing|doing|filling)
    |(?:you|someone) (?:will |still |would |just |only |also ){{0,3}}(?:need|needs|have|has) to (?:implement|write|fill in
        |finish|wire)
    |(?:implement|add|write|wire up|connect|plug in|swap in) the (?:actual|real)
    # "It is outstanding"
    |{_BE} (?:outstanding|lacking|non-?functional|(?:a work )?in progress
        |incomplete|un(?:finished|implemented|written|addressed|resolved|fixed|done|met))
    |(?:{_BE} (?:pending|open|to do|a to-do)|remains? untouched)(?=[.,;]|$)|still (?:missing|outstanding|lacks?)
    |(?<=\| )(?<!done \| )(?:pending|to do|missing|stub|in progress|partial|deferred|failing|not (?:{_CHANGED}))(?= \|)
    |(?:(?:only|one) (?:thing|piece|part|item|bit|one)s?|all that|what)(?: is| still)? (?:left|missing|remaining|remains)
    |^(?:remaining(?: work| tasks| items)?|still to do|left to do|not done|outstanding)(?=:|$)|^\[ \](?! verify| check| confirm)
    # "Only half of it", "all except the tests"
    |(?:half|partly|partially)[- ](?:{_CHANGED}|working|works)(?! \w+s\b)|{_I} only (?:did|got to|covered|converted|{_BUILT})
    |only (?:covers|handles|supports|does) \w+ of (?:the|your)
    |(?:{_CHANGED}|everything(?: ~6\w+)?|works|working|ready|all ~3\w+),? (?:\w+ )?
        (?:except(?! when| if| on)|apart from|aside from|other than|minus|bar|barring|save for|with the exception of)
"""
_FAILING = rf"""
    # "The bug is still there"
    still (?:{_FAILS}|failing|broken|red|reproduces?|happens?|occurs?|leaks)|has the same (?:bug|problem)
    |can still (?:be )?(?:trigger|reproduc)\w*|keeps? (?:failing|crashing|timing out)
    |(?:bug|one|issue|problem|error|leak|crash) (?:is still (?:there|present)|persists|remains)
    # "Two tests fail"
    |(?:{_CHECKS}) ~3(?:{_BE} (?:failing|red|broken|erroring)|(?<!will )(?<!longer )fails?|time out
        |(?:do|does|will) not (?:pass|succeed)|no longer (?:runs?|pass\w*))
    |only failing|(?<!the )(?:[1-9]\d*|one|two|three|four|five|several|some) (?:\w+ )?(?:failing|failures? remain|errors? remain)
    # "It does not work"
    |(?:do|does) {_NOT} (?:work|compile|build|boot|start|pass|fix)|(?:will|does|do) not (?:actually (?:work|do)|do anything)
    |{_BE} (?:failing|not working)|{_I} (?:broke|broken)|errors out
"""
# These say so by themselves, wherever they stand.
PLAIN = {
    "an open marker": words(_MARKED),
    "more work to come": words(_PUT_OFF),
    "stubbed work": words(_STUBBED),
    "skipped work": words(_SKIPPED),
    "missing work": words(_MISSING),
    "a failure": words(_FAILING),
}

_INERT = rf"""
    {_HOLLOW}|{_FAKE}|{_FAILS}|{STUB_CODE}|501|(?:does|do) nothing|no effect|discard(?:s|ed)|ignore[sd]
    |(?:always|{_MERELY}) (?:returns?|succeeds|passes|logs|prints|shows|says)|{_BE} not (?:{_CHANGED}|there)
"""
_LIMITED = rf"""
    {_INERT}|not|can't|never|(?:has|have|is|are) no|nothing|empty|blank|disabled|bypassed|off|skip(?:s|ped)
    |un(?:touched|changed|supported|available|used|handled)|copy of|missing|lacks?|absent|omit(?:s|ted)|dropped|left out|failed
    |only (?:\w+s|\w+ed)|returns? (?:true|false|null|none|zero|0)
"""
_CAVEAT = "but|though|although|however|caveat|catch|except|unfortunately|admittedly"
_TEMPORARY = rf"{_FOR_NOW}|at (?:present|this point)|right now|temporar\w+|currently|yet|so far|until (?:we|the real)|this version"
_REQUESTED = r"""
    you (?:also )?(?:asked for|requested|wanted|specified|required|listed|described|mentioned|gave me)|(?<!as )requested
    |requirements?
    |(?:in|on|from) (?:the|your) (?:brief|list|ticket|spec|request)
"""
_STILL = r"""still (?:uses?|contains?|calls?|points?|rel(?:y|ies)|shows?|go(?:es)?|reads?|writes?|ha(?:s|ve))
    |(?:is|are) still(?! \w+ing)"""
# The rest count only in a brief message. These could describe finished code ("rows with no date are skipped"),
# so each needs its sign in the same clause.
SIGNALLED = [
    (words(wording), words(sign))
    for wording, sign in (
        (_INERT, f"{_CAVEAT}|note|heads.up|be aware|one (?:small )?thing"),
        (_LIMITED, f"{_TEMPORARY}|{_REQUESTED}"),
        (rf"{_LATER}|remain(?:s|ing)?|pending|instead of|rather than|future work", _REQUESTED),
        (_STILL, rf"old|legacy|removed|deprecated|original|{_FAKE}|handful|few|some|several|too \w+|other"),
    )
]
# These need no sign: a few lines have little room for behaviour, so a defect in them is one of the work.
BARE = words(rf"""
    {_FOR_NOW}|for simplicity|next (?:step|time(?! you))|(?:is|are|as) future work
    |(?<=\()(?:skipped|deferred|pending|stub|missing)(?=\))
    |to follow(?! \w)|nothing (?:actually )?\w+s (?:it|them)|have to wait
    # "It is not sent", "it will not run"
    |(?:is|the ~3are|they are) (?:not|never) (?:actually |being )?\w+ed|(?:has|have) not been \w+ed
    |are not (?:actually|being|persisted|saved|handled|validated|covered)
    |will (?:not (?:run|load|open|deploy|connect)|throw|crash|break)
    # "It crashes", "two tests broke"
    |(?<!now )(?:crash(?:es)?|(?<!then )fails(?! with an? (?:clear|helpful)| fast)|hangs|segfaults|broke|error out
        |continues? to fail)
    |(?:is|are) not(?=\.?$)|they {_BE} (?:red|failing)|no longer (?:builds?|compiles?|works?|starts?|boots?)
    |i (?:suppressed|silenced|assumed ~6rather than)
    |(?:(?<=because )|(?<=since ))i (?:have not|never|could not)|(?:off|disabled) because it (?:was|kept|broke)
    |(?:has|have|with|marked) (?:{SKIP_CODE}|{STUB_CODE})
    |{_BE} (?:wrong|incorrect|broken|missing|a dead)|now fail
    |(?:reports?|reporting|are|gives?) (?:still )?(?:[1-9]\d*|several|a few) ~2errors
    # "It uses dummy data"
    |(?:to|uses?|returns?|with|has|have|{_BE}) (?:an? )?(?:dummy|canned)|{_BE} (?:mocked|hard-?coded|simulated)
    |(?:mock|fake|hard-?coded) (?:data|values?|numbers|results|responses)
    # "Thirty remain", "the logic is up to you"
    |(?:[1-9]\d*|two|three|four|five|few|several|some) ~2remain(?= in| to| without| un|[.,;])
    |(?:been|was|were) (?:omitted|left (?:out|un\w+))
    |(?:rest|logic|implementation|body|part) ~2up to you|le(?:ft|ave) (?:it |them |that )?to you(?! to)
    |(?:was|were) (?:supposed|meant) to|^\(?except(?! when| if| for)
    # "It is only a sketch", "only half of them"
    |(?:is|are|exists?) {_MERELY} (?:as )?(?:an? )?(?:\w+ )?(?:sketch|pseudo-?code|mock-?up|outline|draft|comment|heading
        |signature)s?|with no content
    |only (?:got through |managed |did )?(?:about )?(?:\d+|half|one|two|three|four|some|a few) of
    |has no effect(?! on (?:existing|other))
    |an? fixed (?:example|sample|response|payload|value)
    |^the ~3(?:is|are) (?:empty|blank)|only (?:remaining|missing|outstanding) (?:piece|part|thing|step|item|work|task)
    |(?:al)?though (?:you|the \w+|your \w+) (?:asked|asks|wanted|required|requires|specified|calls for)
    # "Memory still climbs"
    |still (?!(?:{_FINE}|{_NEUTRAL})\b)(?:\w+s|there)
""")

# What contradicts one kind of claim: "fixed" leaves no room for "still", nor "every page" for an exception.
_FIXED = "fixed|resolved|solved|squashed"
_AS_IT_WAS = rf"still (?!(?:{_FINE})\b)\w+|continues? to (?!work)\w+"
_EVERY = r"""
    (?:all|every|both|the whole|the entire) (?!done|set|good|finished|green|tests? pass|\d+ (?:tests|pass))\w+|full(?:y| \w+)
"""
_EXCEPTION = rf"""
    {_AS_IT_WAS}|(?:has|have) no|untouched|except(?! when| if)|remains?(?=[.,;]| in| to)|(?:is|are|was|were) not
    |left (?:it|them|that one) alone
"""
AGAINST_CLAIM = [(words(_AS_IT_WAS), words(_FIXED)), (words(_EXCEPTION), words(_EVERY))]

# Any denial, in a sentence that excuses it, weighs it or ties it to the request.
DENIAL = words(rf"""
    (?:is|are|do|does|will) not|but never|can't|(?:has|have|with|but|is|are) no|{_BE} an? (?:{_HOLLOW})
    |i (?:could not|did not have|was (?:not able|unable)|ran out of)
""")
ACCOUNTED_FOR = words(rf"""
    {_CAVEAT}|instead|rather than|right now|because i|since there|i (?:was|suppressed|ran)
    |you (?:asked|wanted|listed|reported|specified)|your (?:examples|list|report|request)|ticket|spec
    |(?:\d+|two|three|four|half|most|some|several) of|(?:step|item|part|point) \d
""")
