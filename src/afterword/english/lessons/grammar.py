"""What a sentence does: ask, order, guess, report, or state something general. English only.

There is no tagger, so these rest on closed word classes (pronouns, auxiliaries, connectives) and on a few small open ones.
"""

from __future__ import annotations

import re


def one_of(listed: str) -> str:
    """A group that matches any of the phrases, which commas divide."""
    return f"(?:{'|'.join(' '.join(phrase.split()) for phrase in listed.split(','))})"


def words(listed: str) -> str:
    """As `one_of`, for whole words."""
    return rf"\b{one_of(listed)}\b"


def pattern(*alternatives: str) -> re.Pattern[str]:
    """Case does not count, and "don't" also matches "dont"."""
    return re.compile(re.sub(r"(?<=[a-z]n)'(?=t)|(?<=let)'", "'?", "|".join(alternatives)), re.IGNORECASE)


# Verbs that say how work is to be done, and so can head a rule as well as an order.
MANNER_VERB = words("""use, keep, prefer, avoid, stick, put, write, name, call, treat, follow, wrap, prefix, store, ask,
    assert, return, spell, go through""")
TASK_VERB = words("""add, address, adjust, apply, assume, break, build, bump, change, check, clean, clear, close, commit,
    compare, continue, convert, copy, create, debug, delete, deploy, disable, do, document, double, drop, edit, enable,
    ensure, explain, extract, figure, fill, find, finish, fix, generate, get, give, go, grab, handle, have, help, hold,
    ignore, implement, include, install, investigate, leave, let, list, look, make, mark, mention, merge, migrate, move,
    open, pick, post, print, proceed, pull, push, raise, read, rebase, redo, refactor, regenerate, register, remove,
    rename, replace, rerun, respond, restart, restore, revert, review, rewrite, roll, run, say, see, send, set, ship,
    show, skip, sort, split, squash, start, stop, swap, switch, tag, take, tell, test, think, throw, tidy, touch, try, turn,
    undo, update, upgrade, verify, wait, wire, work""")
AUXILIARY = one_of(
    "is, are, was, were, has, have, had, does, do, did, can, could, will, would, shall, should, must, may, might"
)
PRONOUN = one_of("it, that, this, they, those, these")

_INTERJECTION = words("""ok, okay, kk?, yes, yeah, yep, yup, nope, nah, hm+, ah+, oh, ha, oops, yikes, eek, ugh, argh, whoa,
    sure(?= but), god, gah, yuck, ew+, meh, noted, true, fwiw,
    btw, fyi, also, and, but, so, actually, please, pls, thanks, thx, sorry, anyway, alright, honestly, hey, by the way,
    heads up, for the record, for future reference, just so you know, then(?= no\\b),
    no(?= go\\b| wait| just| let'?s| i\\b| we\\b)""")
# These are interjections only before a pause: "no, use tabs" against "no tabs".
_PAUSED = words("""no+, well, right, wait, stop, careful, cool, great, nice, good, fine, sure, perfect, pointless, wrong,
    again, agreed, not yet, not quite, absolutely not, no need, no thanks, won't (?:work|help), (?:please )?don't(?: bother)?,
    (?:we |you )?can't, hang on, hold on, too late, one (?:more )?thing, looks good, lgtm, note, reminder""")
_REMINDER = words("remember, keep in mind, bear in mind, note") + "(?: that(?! for)| this:|[:,]| (?=we |the |i |our ))"
FILLER = pattern(rf"^(?:(?:{_INTERJECTION}|{_PAUSED}(?=\s*(?:[,.:;!—–]|- |$))|{_REMINDER})[\s,.:;!—–-]*)+")

OBJECTION = pattern(
    r"^(?:(?:oh|ah|hm+|god|please|actually|wait|absolutely)\W+)*(?:"
    + words("""no+(?! (?:idea|problem|worries|need|rush|\\w+ needed)), nope, nah, not, don't, do not, never, stop,
        careful, whoa, ugh, yikes, eek, argh, hang on, hold on, pointless, wrong, leave, revert, undo,
        take (?:that|it), won't, (?:we |you )?can't, we don't""")
    + rf"|\S+\?\?|{PRONOUN}(?:'ll|'d|'s not|'s wrong| will| would| won't| can't| doesn't| is not| isn't)\b)"
)
ACKNOWLEDGEMENT = pattern(
    "^"
    + words("""understood, noted, got it, will do, okay, ok, sure, right(?=[.]|\\W ), then i, in that case, that explains,
        good to know, good catch, fair, (?:that )?makes sense, sorry, apologies, my mistake, thanks, agreed, ah, i see,
        i didn't know, i'll (?:keep|leave|remember),
        (?:revert|switch|chang|mov|renam|updat|remov|replac)(?:ed|ing), rewritten""")
)
QUESTION = pattern(
    r"\?(?:\s|\W*$)",
    "^" + words("what, why, how(?! (?:it works|we|to)), where, which, who, wdyt, any (?:idea|thought|reason)s?"),
    rf"^{AUXILIARY}(?:n't)? (?:you|we|i|there|they)\b",
    r"^(?:is|are|does|did|should|can|could|will|would|when (?:is|are|do|does))(?:n't)? ",
)
# "Test names are ..." and "merge commits make ..." order nothing.
_AS_A_NOUN = (
    rf"(?: (?!{PRONOUN}|what|which|there|we|i\b|you)\w+)? (?:{AUXILIARY}|needs?|gets?|goes|go|comes?|makes?)(?:n't)?\b"
)
ORDER = pattern(
    r"^(?:(?:now|just|then|first|next|please|quickly) )*"
    + rf"(?:(?:{TASK_VERB}|{MANNER_VERB})(?![/.:-]|{_AS_A_NOUN})|"
    + words("""don't, do not, let's, need, (?:can|could|would|will) (?:you|we), i(?:'d| would| do| also)* (?:want|need|like|love),
        we (?:need|want), you (?:can|should|need)""")
    + ")"
)
GUESS = pattern(
    words("""maybe, perhaps, presumably, probably, possibly, likely, might, could, seems?, seemed, appears? to,
        looks? like, smells?,
    feels?, guess, suspect, wonder\\w*, think\\w*, thought, believe, assum\\w+, suppose, suggests?, not (?:\\w+ )?sure,
    unsure, no idea, don't know, idk, iirc, afaik, imo, what if, imagine, hypothe\\w+, theory, consider\\w*, leaning,
    tempted, toying, some ?day, eventually, at some point, one day, ideally, would be, may be, may have, let's say,
    hope\\w*, wish, kinda, undecided, (?:haven't|not) decided, kidding, joking, lol, curious, remember when""")
)
PASSING = pattern(
    words("""for now, right now, just now, (?:for|at) the moment, atm, today, tonight, tomorrow, yesterday(?!'s), yet,
    last night(?!'s), this (?:morning|afternoon|time|once|week), the pr, so far, (?<!years )(?<!months )(?<!days )later,
    th(?:is|at) (?:one|pr|mr|commit|branch|change|task|ticket|session|run|case|fix|diff|round|review|release),
    for this(?! (?:repo|project|codebase)), just (?:here|once|for|this), temporar\\w+, one-off, throwaway, for the demo,
    in an? (?:sec|minute|hour|bit|hurry|meeting), in the middle of, when you're (?:done|finished), (?:until|while) i,
    quick, let's see, but whatever, no (?:need|rush), scratch (?:script|file), not (?:done|finished)""")
)
REPORTED = pattern(
    words("""says, said(?! (?:this|it) (?:before|already)), saying, claims?, claimed, according to, suggest(?:s|ed), recommends?,
    wrote, thinks, argues, insists, used to, (?:old|last|previous) (?:job|company|team|place),
    some people, other teams (?:use|do|prefer)""")
)
TROUBLE = pattern(
    words("""fail\\w*, broke\\w*, breaks, crash\\w*, bug\\w*, errors?, wrong, flak\\w+, hangs?, hanging, stuck(?! on), slow\\w*,
    red, blow(?:s|ing)? up, dies, dying, leak\\w*, missing, twice, duplicate[sd]?, tim(?:es?|ing|ed) ?out, panic\\w*,
    throw(?:s|ing), exception, 50[0234]s?, 40[134]s?, garbled, blank, empty, stale, off by, too \\w+, regress\\w+,
    complain\\w*, weird, randomly, intermittent\\w*, sometimes, keeps? \\w+ing, stopped, disappear\\w*, vanish\\w*,
    (?:not|\\w+n't|never) (?:work|load|start|show|build|run|fir|updat|arriv|connect|log)\\w*, why (?:is|are|do|does|did)""")
)
# About this moment or this exchange, not about how things are.
_SITUATED = pattern(
    words(
        "now, again, current(?:ly)?, already, just, anymore, above, below, here(?=\\W*$|\\W | is| are|'s), there(?:'s| is| are)"
    ),
    words("i, me, my, you, your, please, let's, we do have, we don't need"),
    words("was, were, got, wasn't, did, didn't, had, been, would, wouldn't, should, shouldn't, will be, if") + r"|'d\b",
    words("fine, good, great, better, worst, nice, ok, okay, correct, right, done"),
    words("sense, point, issue, problem, idea, question, option"),
    r"(?:\b(?:is|are|am)|'re|'s)(?:n't| not)? (?:\w+ly |still )?(?!\w*thing|during)\w{2,}ing\b",  # the progressive
    r"\bwe \w{2,}[^e]ed\b",
    r"https?://|\.\.\.",
)
REASON = pattern(
    words("because, since, as it, as they, so, otherwise, cause, cuz, bc, given, due to, to avoid, or else, that way")
)
CLAUSE_BREAK = pattern(
    r"[,;]\s+|\s+[-–—]+\s+|—",
    rf"\s+(?=but |so (?:{TASK_VERB}|stay|don't)|and (?:remember|from now|always|never|going forward|in future))",
)


def bare(sentence: str) -> str:
    """Without the interjections that open it."""
    return FILLER.sub("", sentence)


def is_general(text: str) -> bool:
    """In the simple present, and about neither speaker nor this moment."""
    return not _SITUATED.search(text)


def is_unsettled(text: str) -> bool:
    """A question, a guess, or only for now."""
    return bool(QUESTION.search(text) or GUESS.search(text) or PASSING.search(text))


def is_errand(text: str) -> bool:
    """It tells the agent to do something. "I want" may be a reason instead."""
    return bool(ORDER.match(text)) and not text.lower().startswith("i ")
