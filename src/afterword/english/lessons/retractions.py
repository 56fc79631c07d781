"""The turns that take something back."""

from __future__ import annotations

from afterword.english.lessons import decisions, grammar, prose
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import Lesson, Timeline, said_by
from afterword.text.terms import terms

TAKES_BACK = pattern(
    words("""scra(?:p|tch) (?:that|it|this|the), never ?mind, nvm, forget (?:that|it|about|what|the|i), on second thoughts?,
        changed? (?:my|our) minds?, change of plans?, ignore (?:that|what i|me), disregard, i take (?:that|it) back,
        i was wrong, let's not, then no, (?:actually|wait|hm+)\\W+(?:no|don't|wait)"""),
    r"(?:^|[,.;] |let's |ok |actually |just )"
    + words("""(?:drop|abandon|shelve|park|ditch|kill) (?:that|it|the (?:\\w+ )*(?:idea|plan)), (?:it's )?not worth it,
        (?:revert|undo|cancel) (?:that|it|all), (?:back|rip|take) (?:that|it) (?:back )?out, roll (?:that|it) back"""),
)
_OF_OWN_WORDS = pattern(words("i said, i was wrong, scratch that, take that back(?! out)"))
_TURNS_AWAY = pattern(
    words("""actually, after all, instead, back to, revert, undo, forget, drop, abandon, ditch, no longer, vetoed, rip,
        not (?:doing|using|going), cancel\\w*, is off, hang on""")
)
_CHANGES_COURSE = pattern(words("actually, instead, back to"))
_WORDS_OF_CHOOSING = frozenset(terms("go use keep stick stay"))
_REACH = 8  # later turns of the user's


def is_taken_back(lesson: Lesson, after: Timeline) -> bool:
    """By one of the user's next turns, or by a later one that names it."""
    own, decided = set(terms(lesson.quote)), lesson.kind == "decision"
    chosen = set(terms(grammar.CLAUSE_BREAK.split(prose.sentences(lesson.quote)[0])[0])) - _WORDS_OF_CHOOSING
    later = [(at, text) for at, entry in enumerate(after) if (text := said_by(entry, "user"))][:_REACH]
    for distance, (at, message) in enumerate(later):
        text = " ".join(sentence for paragraph in prose.paragraphs(message) for sentence in paragraph)
        said = set(terms(text))
        # Once the agent has brought up something else, "that" means the something else.
        in_view = distance < 2 and not any(" also " in said_by(entry, "assistant") for entry in after[:at])
        meant = len(own & said) >= 2 or chosen & said or (in_view and (decided or _OF_OWN_WORDS.search(text)))
        if meant and TAKES_BACK.search(text):
            return True
        chooses_anew = "after all" in text or (_CHANGES_COURSE.search(text) and decisions.is_choice(grammar.bare(text)))
        if decided and ((chosen & said and _TURNS_AWAY.search(text)) or (distance == 0 and chooses_anew)):
            return True
    return False
