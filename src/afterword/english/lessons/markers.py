"""The wording by which people show that something holds beyond the task at hand."""

from __future__ import annotations

from afterword.english.lessons.grammar import MANNER_VERB, TASK_VERB, one_of, pattern, words

_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_RULEBOOK = one_of("policy, convention, rule, standard, style")

# How far it reaches.
STANDING = pattern(
    words("""from now on, from here on, (?:going|moving) forward(?! with), for good, permanently, as a rule, by convention,
        rule of thumb, house style,
        (?:house|team|standing|general|hard|golden|ground|guiding|overriding) (?:rule|order|instruction|principle|directive)s?,
        no exceptions, not just (?:here|this|now|today|for), every (?:session|conversation), whatever the, no matter,
        here and (?:everywhere|elsewhere|in), ever again,
        (?:same|goes|holds|applies|true) (?:for|to|of) (?:every|all|any|the whole)"""),
    r"^(?:in general|next time),? \w|(?:,|\band) in general\b|\bin (?:the )?future(?=,| always| never| please| don't|\W*$)",
    rf"\b(?:our|team|company|the) {_RULEBOOK}(?: here)?(?: is|:)|^{_RULEBOOK}:",
    r"\b(?:in|for|across|on) (?:all|any|every) (?:of )?(?:my |our )?(?:projects?|repos?|repositories|services?)\b",
    r"\b(?:any|every|all)(?:thing| \w+) (?:you|we) (?:write|make|add|touch|create|send)\b",
    r"\bevery (?:commit|pr|time|file|repo|service|test|single \w+)\W*$|, (?:always|ever)(?:\W*$|, | please)",
)
IMPATIENCE = pattern(
    words(
        """you (?:keep|always) (?:do|\\w+ing), how many times, (?:second|third) time i,
        (?:(?:told|asked) you|said (?:this|it)) (?:before|already|twice)"""
    )
)
ANNOUNCED = pattern(
    words("remember, (?:keep|bear) in mind, for future reference, for the record, fyi, heads up, so you know")
)
HERE = pattern(
    r"\b(?:in|for|on|across|through(?:out)?) (?:this|the whole|the(?= code ?base)) "
    + words("repo, repository, project, code ?base, app, team, monorepo, org, shop"),
    r"\b(?:in|for|on|across) (?:all )?our (?:code|repo|\w+s\b)",
    r"^(?:\w+ )?\w+s (?:are|go|get) .* here(?:,|\W*$)",
    r"\baround here\b|^we .* here\b|^(?:[\w-]+ ){1,2}here (?!is\b|are\b)\w",  # "branches here are short"
)
SWEEPING = pattern(
    words(
        """everywhere, anywhere, wherever (?:we can|you can|possible), across the board, throughout, ever, at all times,
        (?:each|every) time, whenever, by default"""
    )
)
WHENEVER = pattern(
    r"\b(?:before|after|with|on|for|in) (?:every|each|any|all new) \w",
    r"\bbefore (?:you )?(?:commit|push|merg|open)\w*\b(?! this| it)",
    r"\b(?:whenever|any ?time|every time) (?:you|we|i)\b",
    r"^(?:when|if) (?:you (?:ever )?"
    + words("touch, change, add, edit, write, create, open, bump, commit")
    + "|i ask)",
)
UNIVERSAL = pattern(
    "^"
    + words("all, every, each, any, anything, everything, new(?= (?:\\w+s|code)\\b), no, nothing, nobody, only")
    + r"(?! (?:good|right|done|set|of th|need|idea))"
)

# How work is to be done.
_BASE_FORM = r"(?!\w+[^s]s\b|\w+[^e]ed\b|mind|seen|heard|ha[ds]|have\b|been|got|did|saw|made|get|see\b|end)\w"
RULE = pattern(
    rf"(?:^|[,;:—–-] |\b(?:so|please) )(?:always|never|(?:don't|do not) ever) {_BASE_FORM}",
    rf"\b(?:and always|(?:we|you) (?:should |must |will )?(?:always|never)) {_BASE_FORM}",
    r"\bi (?:always|never) (?:want|use|prefer|write|like)|\bi don't (?:ever want|want \w+ ever)",
    r"^(?:stop|quit) \w+ing\b|^no more \w",
    words("ask(?: me)?, check with me, tell me, get my \\w+, run it by me") + r" (?:first )?before (?:you )?\w+ (?!th)",
    r"^(?:no|don't|do not) .* without (?:asking|checking|my)",
)
TASTE = pattern(
    r"\bi(?: really| much| strongly| generally| usually| personally)? (?:prefer|hate|dislike|can't stand)\b"
    r"(?! (?:it|that|this|option|the \w+ one)\b)",
    r"^prefer (?!it\b|th)|\bi don't want to have\b|^for (?:every|all) \w+.* i'd like\b",
    r"\bhow i like\b|\bi like (?:my|to have|to keep|it when|\w+s\b(?<!this)|.* (?:more|better) than\b)",
    r"\bi'd (?:\w+ )?rather \w.* than\b|\bmy preference is|\bpet peeve",
)
PRACTICE = pattern(
    r"\bwe(?: only| all| \w+lly)? (?P<denied>don't |do not )?"
    + words("""use, do, allow, accept, support, target, follow, deploy, release, ship, squash, rebase, merge, commit, write,
        keep, store, pin, mock, name, call, say, prefer, run, put, test""")
    + r"(?! (?:it|that|this|them|not|so|the same|need|have)\b)"
)
THIS_NOT_THAT = pattern(
    rf"^{MANNER_VERB} [^,]+(?:,? (?:not|never)| instead of| rather than| over) \w",
    r"^no (?!need)(?:(?!\w+ed |found)\S+ ){1,3}(?:in|on|outside|inside|for) (?!the\b|this\b|my\b)",
    r"^[\w.-]+(?: [\w.-]+)?,? not [\w.-]+(?: [\w.-]+)?\W*$",
)
DIRECTIVE = pattern(
    rf"^(?:just |we should )?(?:{MANNER_VERB}|be \w+ing)|^(?:don't|do not|no|i don't want)\b|\bplease\b"
)
MANNER = pattern(
    rf"^(?:just )?(?:(?:don't|do not) )?{MANNER_VERB}(?! (?:it|them|that|this|(?:the|an?)(?! \w+(?:,| for)))\b)",
    rf"^no (?!{TASK_VERB}|need)",
)
ONE_EDIT = pattern(rf"^(?!run|check|update|add a){TASK_VERB}(?! not)")

# Steps.
SEQUENCE = pattern(r"\bthen\b|->|→|\bfirst\b.*\b(?:after|before)|\bin that order|\w, [^,]+, \w")
ROUTINE = pattern(
    words(
        "drill, routine, process, procedure, recipe, ritual, workflow, checklist, steps, order, sequence, flow, dance"
    )
    + r"[^.:]{0,40}(?::| is| are| goes)",
    words("(?:usual|standard|normal|right|proper|only) way, (?:every|each) time, always"),
    r"^(?:[\w'-]+ ){0,2}[\w-]+:\s|^(?:the way|how) (?:we|to|you)|^you ",
    r"^(?:to|for|when|whenever) (?!now|me|this|that|you're)[^,:]{3,50}(?:[,:]| you| we| it's)",  # "to add a page, ..."
    r"^(?:\w+s (?:go|work|are done)|it goes)\b|^\w+ing [^,:]{0,30}(?:means|is|goes)\b",
)
TO_DO_LIST = pattern("^" + words("todo, plan, next, now, tasks?, \\w+ things, also, first"), r"\bi\b")

# How things are.
OBLIGATION = pattern(
    words("""must(?! be (?:a|an|the|some)\\b| have \\w+e[dn]\\b), mustn't, should (?:always|never), can never, forbidden, banned,
        (?:has|have|needs?) to (?:stay|remain|keep|work on|run on|support|go through), off[- ]limits, mandatory,
        non-negotiable, (?:not|never|isn't|aren't) (?:allowed|permitted), legally, contractually, by law,
        can(?:'t|not) (?:ever )?(?:be (?:upgraded|changed|renamed|removed)|leave|exceed|go (?:above|over|past|below))"""),
    words("legal, compliance, security, contract, licen[cs]e, auditors?, regulators?, law, policy")
    + r" (?:\w+ )?(?:requires?|forbids?|won't|doesn't allow|mandates?|makes us)\b",
)
NEED = pattern(
    words("""(?:has|have) to, (?<!'t )(?<!not )(?<!no )needs?(?! (?:an?|one|another|more)\\b), requires?,
        can't, cannot, can only, always, never, only (?:\\w+s|allow|accept|support|run|work), not (?:in|from|by),
        no \\w+ \\w+ in, (?:doesn't|don't) (?:go|belong|support|allow)""")
)
ARRANGEMENT = pattern(
    rf"\b(?:every|each) (?:\d+ )?(?:{_WEEKDAY}|night|morning|day|week|month|quarter|hour|minute|deploy|release)s?\b",
    words(f"nightly, weekly, monthly, hourly, {_WEEKDAY}s, weekends, weekdays, overnight"),
    words("belongs? to, owns, is (?-i:[A-Z])\\w+'s, (?:owned|maintained|managed) by, in charge of"),
    words("that's why we, on purpose, by design, source of truth, shared (?:with|by|between)"),
    words("""(?:lives?|hosted|kept|stored) (?:in|on|at|under), (?:is|are|s) (?:auto-?)?generated, (?:read|append|write)-only,
        deprecated, frozen, immutable, vendored, pinned (?:to|at), stuck on"""),
    words("""at most, at least, up to, no more than, max(?:imum)?(?: of| is)?, (?:tops?|maxes) out at, allows?,
        (?:cap|limit)(?:s|p?ed)?(?: \\w+)? (?:of|is|to|at), expires? (?:after|in)""")
    + r" \W?\d",
    r"\b\d\w* (?:\w+ )?(?:(?:per|an?) (?:second|minute|hour|day|month)|max|at most)\b",
)
PROMISE = pattern(
    r"\b(?:i|we)(?:'ve| have)? "
    + words(
        "promised, announced?, said (?:i|we), (?:told|owe)(?! you), committed to, agreed, gave \\w+ (?:my word|our word|until|till)"
    ),
    words("has, have, needs?, must, deliver\\w*, ships?, keeps?, stays?, live, gone, done, ready")
    + ".* (?:by|before|until|till) ",
    words("were (?:told|promised), expires, ends, shuts down, goes (?:away|live), sunsets?, freeze, deadline, due"),
)
DATE = pattern(
    words(f"""january, february, march, april, may \\d+, \\d+\\w* may, june, july, august, september, october, november, december,
        jan, feb, aug, sept?, oct, nov, dec, {_WEEKDAY}, q[1-4], \\d{{4}}-\\d\\d, the \\d+(?:st|nd|rd|th), end of,
        in v?\\d+\\.\\d+, next (?:week|month|quarter|sprint|release|year)""")
)

# What only sounds general.
RECURRING_FAULT = pattern(r"\b(?:fail|crashe|hang|break|happen|die|error|time)s\b.*\b(?:every|no matter|whatever)\b")
NARRATION = pattern(
    r"^(?:then|not|as|with|like|we (?:are|do|don't|have))\b|\b(?:will|this)\b|'ll\b",
    r"^(?:(?!\b(?:is|are|be|gets?|\w{2,}s)\b).)*\b\w{3,}[^e]ed (?:the|a|after|when|to|with|on|it)\b",  # the simple past
)
COMPLAINT = pattern(
    words("still(?! (?:on|use|run)), too, looks?, shows?, wrong, broken, missing, \\w+n't (?:work|match|right)")
)
