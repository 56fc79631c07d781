"""Whether a note only says again what another says. A wrong yes loses a fact, so every doubt is a no."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile

from afterword.english import vocabulary
from afterword.english.statements import ParsedNote, Word
from afterword.english.vocabulary import stem

_DIRECTIONS = (("from",), ("to", "into"), ("by",), ("before",), ("after",), ("than",), ("per",), ("for",))
_SYMMETRIC = frozenset("and or a an the is are".split())
_NOT_STORING = frozenset(
    map(stem, "need run take show appear send report return build serve print publish deploy create".split())
)
_WORD_CLASSES = (vocabulary.GENERIC_NOUNS, vocabulary.GENERIC_VERBS)
_AFTER, _ENDING = stem("after"), {stem("expire"), stem("timeout")}


def repeats(old: ParsedNote, new: ParsedNote) -> bool:
    """The same things, amounts and denials in the same roles. The new one may leave out the reason."""
    return _says_the_same(old, new) or adds_reason(new, old)


def may_be_reworded(old: ParsedNote, new: ParsedNote) -> bool:
    """Whether nothing rules out a repeat, of the small differences that a model of entailment reads past."""
    if old.amounts != new.amounts or old.announces_change != new.announces_change or old.respells(new):
        return False
    if _is_foreign(old) or _is_foreign(new) or _directions_differ(old, new):
        return False
    # "After X, Y" is "Y after X" turned about, and harmlessly.
    if _opens_with_clause(old) == _opens_with_clause(new) and roles_differ(old, new):
        return False
    if _names(old) - new.all_keys or _names(new) - old.all_keys:
        return False
    # The model takes the cart page for the checkout page. Verbs may be exchanged, but not things.
    if _things(old) - new.all_keys and _things(new) - old.all_keys:
        return False
    if old.keys == new.keys and bool(old.denied) != bool(new.denied):
        return False
    # A word that has an opposite must stay, since there are more ways to say the opposite than can be listed.
    if any(group & (old.keys ^ new.keys) for group in vocabulary.OPPOSITES):
        return False
    # Whoever changes one word of a sentence and leaves the rest means something by it.
    one, other = ([word.written for word in side.words if word.role != "break"] for side in (old, new))
    edits = [edit for edit in SequenceMatcher(None, one, other, autojunk=False).get_opcodes() if edit[0] != "equal"]
    return len(edits) > 1 or any(max(b - a, d - c) > 2 for _, a, b, c, d in edits)


def _opens_with_clause(statement: ParsedNote) -> bool:
    written = [word.written for word in statement.words]
    return "," in written and written[0] in ("after", "before", "when", "whenever", "if", "on", "in", "for")


def _things(statement: ParsedNote) -> set[str]:
    """Roughly its nouns: the subject, and the two words that open a phrase or follow a command's verb."""
    things, left = set(statement.subject if statement.verb < len(statement.words) else ()), 2
    for at, word in enumerate(statement.words):
        if at == statement.verb:
            left = 2
        elif word.counts and left:
            left -= 1
            things.update(() if word.written.endswith(("ed", "ly")) else [word.key])
        elif not word.counts:
            left = 0 if word.written in vocabulary.AUXILIARIES else 2
    return things


def _names(statement: ParsedNote) -> set[str]:
    return {word.key for word in statement.words if word.role == "name"}


def _is_foreign(statement: ParsedNote) -> bool:
    return any(word.key.isalpha() and not word.key.isascii() for word in statement.content)


def adds_reason(old: ParsedNote, new: ParsedNote) -> bool:
    """Whether the new one is the old one with a "because"."""
    claim = ParsedNote(tuple(takewhile(lambda word: word.written != "because", new.words)))
    reason = new.words[len(claim.words) :]
    return bool(reason) and all(word.written != "." for word in reason[:-1]) and _says_the_same(claim, old)


def _says_the_same(old: ParsedNote, new: ParsedNote) -> bool:
    old, new = _compounded(old, new), _compounded(new, old)
    shared = old.keys & new.keys
    if not shared or old.denied & shared != new.denied & shared or old.amounts != new.amounts:
        return False
    if old.announces_change != new.announces_change or bool(old.denied) != bool(new.denied):
        return False
    # Only for English is it known which changes of order are harmless.
    if old.respells(new) or (
        _is_foreign(new) and [word.key for word in old.content] != [word.key for word in new.content]
    ):
        return False
    dropped, added = _unmatched(old, new), _unmatched(new, old)
    if _keys(added) - vocabulary.OMISSIBLE or _keys(dropped) - vocabulary.OMISSIBLE:
        return False
    exchanged = any(_keys(dropped) & words and _keys(added) & words for words in _WORD_CLASSES)
    if exchanged or len(dropped) + len(added) > min(3, 2 * (len(shared) - 1)):
        return False
    if any(_matters(old, word, shared) for word in dropped) or any(_matters(new, word, shared) for word in added):
        return False
    return not any(_says_more(one, other) for one, other in ((old, new), (new, old))) and not roles_differ(old, new)


def _directions_differ(old: ParsedNote, new: ParsedNote) -> bool:
    shared = old.keys & new.keys
    for markers in _DIRECTIONS:
        one, other = old.after(*markers) & shared, new.after(*markers) & shared
        if one and other and not one & other:
            return True
    for one_side, other_side in ((old, new), (new, old)):
        if one_side.after("from") & other_side.after("to", "into") or _only_voice_differs(one_side, other_side):
            return True
    return False


def roles_differ(old: ParsedNote, new: ParsedNote) -> bool:
    """The same words can say the opposite: "A calls B" and "B calls A", or "from A to B" and "to A from B"."""
    places = {word.key: at for at, word in enumerate(new.words)}
    return _directions_differ(old, new) or any(
        _turned_about(old, at, new, places[word.key])
        for at, word in enumerate(old.words)
        if word.key in places
        and word.written not in _SYMMETRIC
        and word.role != "break"
        and not (word.role == "negation" and old.words[at - 1].written in vocabulary.AUXILIARIES)
    )


def _compounded(one: ParsedNote, other: ParsedNote) -> ParsedNote:
    """With "time zone" or "UTF-8" as one word, if the other has "timezone" or "utf8"."""
    words: list[Word] = []
    for word in one.words:
        joined = words[-1].written + word.written if words else ""
        key = stem(joined) if joined.isalpha() else joined
        if joined[:1].isalpha() and key in other.keys - one.keys:
            words[-1] = replace(word, written=joined, key=key, role="content")
        else:
            words.append(word)
    return one if len(words) == len(one.words) else ParsedNote(tuple(words))


def _keys(words: list[Word] | tuple[Word, ...]) -> set[str]:
    return {word.key for word in words if word.counts}


def _unmatched(one: ParsedNote, other: ParsedNote) -> list[Word]:
    """In "expires after an hour", `after` adds nothing to the amount."""
    present = {word.key for word in other.words if word.role != "filler"}
    following = [*one.words[1:], None]
    return [
        word
        for word, then in zip(one.words, following, strict=False)
        if word.counts
        and word.key not in present
        and not (word.key == _AFTER and then and then.key.startswith("§time") and _ENDING & one.keys)
    ]


def _matters(statement: ParsedNote, word: Word, shared: frozenset[str]) -> bool:
    """Whether a word that could be left out narrows the subject ("the build timeout") or adds to a list ("and a file")."""
    at = statement.words.index(word)
    lead = [other.written for other in statement.words[:at] if other.written not in ("a", "an", "the")][-1:]
    if word.role == "name" or set(lead) & {"and", "per", "for", "to", "from", "each", "every"}:
        return True
    if at and statement.words[at - 1].counts:
        return False
    return (
        at + 1 < statement.verb and statement.words[at + 1].key in shared and statement.words[at + 1].role != "amount"
    )


def _says_more(one: ParsedNote, other: ParsedNote) -> bool:
    """Linking verbs count as nouns ("the host port") or last ("is required"), and storing is not running or showing."""
    own = [(at, word) for at, word in enumerate(one.words) if word.key not in other.all_keys]
    for at, word in own:
        is_noun = one.words[at - 1].written in ("the", "a", "an") if at else one.verb > 1
        is_the_point = not _keys(one.words[at + 1 :]) and one.words[at - 1].written in ("is", "are")
        if word.role == "linking" and (is_noun or (is_the_point and word.key != stem("use"))):
            return True
    acts = other.all_keys - one.all_keys - (set() if one.verb else {"need"})  # a command states a need
    return any(word.key in vocabulary.STORING_VERBS for _, word in own) and bool(acts & _NOT_STORING)


def _only_voice_differs(passive: ParsedNote, active: ParsedNote) -> bool:
    """ "A is called by B" against "A calls B"."""
    agent = passive.after("by")
    return bool(agent - {"default"} and active.subject and not active.after("by") and not agent & active.subject) and (
        passive.subject == active.subject
    )


def _turned_about(old: ParsedNote, old_at: int, new: ParsedNote, new_at: int) -> bool:
    """Whether what stood on each side of a word has changed sides, with nothing (such as a passive) to make up for it."""
    old_left, old_right = _keys(old.words[:old_at]), _keys(old.words[old_at + 1 :])
    new_left, new_right = _keys(new.words[:new_at]), _keys(new.words[new_at + 1 :])
    if not ((old_left - old_right) & (new_right - new_left) and (old_right - old_left) & (new_left - new_right)):
        return False
    return _construction(old, old_at) == _construction(new, new_at)


def _construction(statement: ParsedNote, at: int) -> str:
    word, then = statement.words[at], statement.words[at + 1]
    if word.written.endswith("ed") or word.written in vocabulary.IRREGULAR:
        return f"passive {then.written if then.written in vocabulary.PREPOSITIONS else ''}"
    return then.written if then.written in vocabulary.PREPOSITIONS and then.written != "of" else ""
