"""What a sentence does: ask, order, guess, report, or state something general. English only.

There is no tagger, so these rest on closed word classes (pronouns, auxiliaries, connectives) and on a few small open ones.
"""

from __future__ import annotations

import re


def pattern(text: str) -> re.Pattern[str]:
    """Case does not count, line breaks are layout, and "don't" also matches "dont"."""
    return re.compile(re.sub(r"\n\s*", "", text).replace("n't", "n'?t").replace("let's", "let'?s"), re.IGNORECASE)


# Verbs that say how work is to be done, and so can head a rule as well as an order.
MANNER_VERBS = (
    "use|keep|prefer|avoid|stick|put|write|name|call|treat|follow|wrap|prefix|store|ask|assert|return|go through"
)
TASK_VERBS = """add|address|adjust|apply|assume|build|bump|change|check|clean|clear|close|commit|compare|continue|convert|copy
    |create|debug|delete|deploy|disable|do|document|double|drop|edit|enable|ensure|explain|extract|figure|fill|find|finish|fix
    |generate|get|give|go|grab|handle|have|help|hold|ignore|implement|include|install|investigate|leave|let|list|look|make|mark
    |mention|merge|migrate|move|open|pick|print|proceed|pull|push|raise|read|rebase|redo|refactor|remove|rename|replace|rerun
    |respond|restart|restore|revert|review|rewrite|roll|run|say|see|send|set|ship|show|skip|sort|split|squash|start|stop|swap
    |switch|take|tell|test|think|throw|tidy|try|turn|undo|update|upgrade|verify|wait|wire|work"""
AUXILIARY = "is|are|was|were|has|have|had|does|do|did|can|could|will|would|should|must|may|might"
WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = "january|february|march|april|may \\d+|june|july|august|september|october|november|december|jan|feb|aug|sept?|oct|nov|dec"

FILLER = pattern(r"""^(?:(?:(?:ok(?:ay)?|k|kk|ha|oops|yikes|eek|yes|yeah|yep|yup|nope|nah|hm+|ah+|oh|ugh|argh|whoa|btw|fyi|also|and|but|so|actually|then(?= no\b)|please
    |pls|thanks|thx|sorry|anyway|alright|honestly|hey|lol|by the way|heads up|for the record|for future reference|just so you know)\b
    |(?:no+|well|right|wait|stop|careful|cool|great|nice|good|fine|sure|perfect|pointless|wrong|again|agreed|not yet|not quite
    |no need|won't work|don't(?: bother)?|hang on|hold on|too late|please don't|no thanks|(?:we |you )?can't|one (?:more )?thing|looks good|lgtm|note|reminder)(?=\s*(?:[,.:;!—–]|- |$))
    |(?:remember|keep in mind|bear in mind|note)(?: that| this:|[:,]| (?=we |the |i |our )))[\s,.:;!—–-]*)+""")
OBJECTION = pattern(r"""^(?:(?:oh|ah|hm+|ugh|please|actually|wait)\W+)*(?:ugh|no+(?=\W+\w)(?! (?:idea|problem|worries))|no+\W*$|nope|nah|not
    |don't|do not|stop|careful|whoa|hold on|pointless|wrong|never|leave|ugh|yikes|eek|argh|revert|undo|take (?:that|it)|can't|won't|you can't|we can't|we don't|\S+\?\?
    |(?:that|this|it|they)(?:'ll|'d| will| would| won't| can't| doesn't|'s not|'s wrong| is not| isn't))(?!\w)""")
ACKNOWLEDGEMENT = pattern(r"""^(?:understood|noted|got it|will do|okay|ok\b|right[,.]|then i|in that case|that explains|good to know
    |good catch|fair|makes sense|that makes sense|sorry|apologies|my mistake|thanks|agreed|ah\b|i didn't know|i see\b|sure\b|renamed|updated|i'll (?:keep|leave|remember)
    |revert|switch|chang(?:ed|ing)|mov(?:ed|ing))""")

QUESTION = pattern(rf"""\?\W*$|\?\s|^(?:what|why|how|where|which|who|wdyt|any (?:idea|thought|reason))\b
    |^(?:{AUXILIARY}|shall)(?:n't)? (?:you|we|i|it|there|they|this|that)\b|^(?:is|are|does|did|when (?:is|are|do|does))(?:n't)? """)
ORDER = pattern(rf"""^(?:(?:now|just|then|first|next|please|quickly) )*
    (?:(?:{TASK_VERBS}|{MANNER_VERBS})(?![\w/.:-])(?! (?:{AUXILIARY}|needs?|gets?|go|goes)\b)|don't|do not|let's|need\b
    |(?:can|could|would|will) (?:you|we)|i(?:'d| would)? (?:want|need|like|love)|we (?:need|want)|you (?:can|should|need))""")
GUESS = pattern(r"""\b(?:maybe|perhaps|probably|possibly|likely|might|could|seems?|seemed|appears? to|looks? like|smells?|feels?
    |guess|suspect|wonder\w*|think\w*|thought|believe|assum\w+|suppose|suggests?|not (?:\w+ )?sure|unsure|no idea|don't know|idk|iirc|afaik
    |imo|what if|imagine|hypothe\w+|theory|consider\w*|leaning|tempted|toying|some ?day|eventually|at some point|one day|ideally
    |would be|may be|may have|let's say|hope\w*|wish|kinda|undecided|(?:haven't|not) decided|kidding|joking|lol|curious|remember when)\b""")
PASSING = pattern(r"""\b(?:for now|right now|just now|for the moment|at the moment|atm|today|tonight|this (?:morning|afternoon|time|once|week)
    |(?:this|that) (?:one|pr|mr|commit|branch|change|task|ticket|session|run|case|fix|diff|round|review|release)|for this\b(?! (?:repo|project|codebase))
    |just (?:here|once|for|this)|temporar\w+|one-off|throwaway|for the demo|in a (?:sec|minute|bit|hurry|meeting)|yet|so far|(?<!years )(?<!months )(?<!days )later|tomorrow
    |yesterday(?!'s)|last night|when you're (?:done|finished)|until i|while i|quick|let's see)\b""")
REPORTED = pattern(r"""\b(?:says?|said|saying|claims?|claimed|according to|suggest(?:s|ed)|recommends?|wrote|thinks|argues|insists|used to
    |(?:old|last|previous) (?:job|company|team|place)|some people|other teams)\b""")
TROUBLE = pattern(r"""\b(?:fail\w*|broke\w*|breaks|crash\w*|bug\w*|errors?|wrong|flak\w+|hangs?|hanging|stuck|slow\w*|red|blow(?:s|ing)? up|dies|dying
    |leak\w*|missing|twice|duplicate[sd]?|tim(?:es?|ing|ed) ?out|panic\w*|throw(?:s|ing)|exception|50[0234]s?|40[134]s?|garbled|blank|empty|stale
    |off by|too \w+|regress\w+|complain\w*|weird|randomly|intermittent\w*|sometimes|keeps? \w+ing|stopped|disappear\w*|vanish\w*
    |(?:not|isn't|aren't|doesn't|don't|won't|can't|never) (?:work|load|start|show|build|run|fir|updat|arriv|connect|log)\w*|why (?:is|are|do|does|did))\b""")
# About this moment or this exchange, not about how things are.
SITUATED = pattern(r"""\b(?:now|again|current|currently|already|just|was|were|did|didn't|wasn't|had|been|would|wouldn't|should|shouldn't|if|i|i'm|i've|me|my
    |you|your|you're|here(?=\W*$|,| is| are|'s)|above|below|there(?:'s| is| are)|let's|(?:is|are|am|'re|'s)(?:n't| not)? (?!\w*thing|during)\w{2,}ing|we \w{2,}[^e]ed|we do have|we don't need|anymore|please
    |fine|good|great|better|nice|ok|okay|correct|right|done|sense|point|issue|problem|idea|question|comments?|option)\b|'d\b|\b(?:i|you) (?:mean|said)|https?://|\.\.\.""")
REASON = pattern(
    r"\b(?:because|since|as it|as they|so|otherwise|cause|cuz|bc|given|due to|to avoid|or else|that way)\b"
)
CLAUSE_BREAK = re.compile(
    r"[,;]\s+|\s+[-–—]+\s+|—|\s+(?=but |and (?:remember|from now|always|never|going forward|in future))"
)


def bare(sentence: str) -> str:
    """Without the interjections that open it."""
    return FILLER.sub("", sentence)
