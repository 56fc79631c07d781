"""Whether a note gives another value for what an earlier one says, or is about something else that sounds alike.

Notes about different things differ in their subject or their setting: "audit logs" and "access logs", "in staging" and
"in production". A changed fact keeps both, and differs in an amount, a name, a denial or what follows the verb. Notes that
share nothing but their subject seldom disagree unless they have one verb: "uses FastAPI" leaves room for "runs on Fly".
"""

from __future__ import annotations

from collections.abc import Set
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, takewhile

from afterword.english import vocabulary
from afterword.english.quantities import kind_of
from afterword.english.repeats import roles_differ
from afterword.english.statements import ParsedNote, Word

# Cosines that settle what the wording leaves open, chosen on tests/data/note_pairs.txt.
_REWORDED, _RECAST, _AKIN, _RELATED = 0.78, 0.68, 0.5, 0.3
_MOST_OWN_WORDS = 6  # with more, a note says something else rather than another value
_MOST_WORDS_OF_ONE_FACT = 7
_CONDITIONS = ("for", "when", "if", "during")
_BEFORE_VERB = vocabulary.AUXILIARIES | {"we", "now", "always", ":", "="}


def contradicts(old: ParsedNote, new: ParsedNote, similarity: float) -> bool:
    """`similarity` is the cosine of the two texts."""
    pair = _Pair(old, new, similarity)
    if pair.names_other_thing():
        return _takes_over(old, new)
    return pair.swaps_tools() or (pair.has_one_topic() and pair.gives_other_value())


def replaces(old: ParsedNote, new: ParsedNote) -> bool:
    """For a note that contradicts: whether it names the whole of the old fact and says that this has ended."""
    if not new.announces_change or old.announces_change or old.denied or not old.keys <= new.keys:
        return False
    extra = _own(new, old)
    if old.keys <= new.denied:
        return not extra
    left, reached = new.after("from"), new.after("to")
    return bool(left and reached) and left <= old.keys - old.subject and extra == reached and not new.denied


class _Pair:
    def __init__(self, old: ParsedNote, new: ParsedNote, similarity: float) -> None:
        self.old, self.new, self.similarity = old, new, similarity
        self.shared, self.gone, self.come = old.keys & new.keys, _own(old, new), _own(new, old)
        self.announced = new.announces_change and not old.announces_change

    @cached_property
    def edits(self) -> list[tuple[list[Word], list[Word]]]:
        one, other = _outline(self.old), _outline(self.new)
        matcher = SequenceMatcher(None, [word.key for word in one], [word.key for word in other], autojunk=False)
        return [(one[a:b], other[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]

    @cached_property
    def is_parallel(self) -> bool:
        """Built the same way, with a few words exchanged in place and none moved."""
        moved = any(word.counts and word.key in self.new.keys for removed, _ in self.edits for word in removed)
        small = all(len(removed) <= 3 and len(added) <= 3 for removed, added in self.edits)
        return small and not moved and sum(len(added) for _, added in self.edits) <= 0.7 * len(_outline(self.new))

    def names_other_thing(self) -> bool:
        old, new, gone, come = self.old, self.new, self.gone, self.come
        narrowed = _narrowed(new, come) & old.subject
        if (gone & vocabulary.SETTINGS and come & vocabulary.SETTINGS) or narrowed & _narrowed(old, gone):
            return True
        if _labels(old) and _labels(new) and _labels(old) != _labels(new):
            return True
        if self.announced:
            return False
        if _picks_some(old) != _picks_some(new):
            return True
        if (self.is_parallel and narrowed & new.subject) or come & vocabulary.SETTINGS & new.after("in", "on"):
            return True
        conditions = {key for key in new.after(*_CONDITIONS) & come if key.isalnum() and not kind_of(key)}
        if conditions and (old.after(*_CONDITIONS) & gone or self.is_parallel or _predicate(old) == _predicate(new)):
            return True
        return self.is_parallel and (bool(old.subject & gone and new.subject & come) or self._differences() > 1)

    def _differences(self) -> int:
        """Of two places that differ, one is usually the condition: "3 times on a timeout", "9 times on a lock"."""
        places = [
            [word for word in (*removed, *added) if word.counts or word.role == "negation"]
            for removed, added in self.edits
            if (any(word.counts for word in removed) and any(word.counts for word in added))
            or any(word.role == "negation" for word in (*removed, *added))
        ]
        amounts = sum(all(word.role == "amount" for word in place) for place in places)
        return len(places) - max(0, amounts - 1)

    @cached_property
    def shared_phrases(self) -> int:
        """A subject that both notes give in the same words, such as "invoice export", counts once."""
        old, new = self.old, self.new
        together = _neighbours(old) & _neighbours(new)
        subjects = old.subject | new.subject if old.subject else self.shared
        joined = {second for first, second in together if {first, second} <= subjects}
        verbs = {word.key for word in old.words[old.verb :] if word.role == "linking"} & new.all_keys
        return len(self.shared - joined - set(old.amounts)) + bool(self.shared and verbs - vocabulary.LIGHT_VERBS)

    @cached_property
    def names_rivals(self) -> bool:
        before, after = (
            {vocabulary.RIVALS[key] for key in own - side.denied if key in vocabulary.RIVALS}
            for side, own in ((self.old, self.gone), (self.new, self.come))
        )
        return bool(before & after)

    def swaps_tools(self) -> bool:
        """Such notes may share no word: "we use Postgres", "we moved to MySQL"."""
        if self.names_rivals and len(self.come) == 1 and (self.announced or len(self.gone) == 1):
            return True
        return self.announced and _names(self.old, self.new.ended - self.old.denied) and self.similarity >= _RELATED

    def has_one_topic(self) -> bool:
        old, new, shared = self.old, self.new, self.shared
        smaller = min(len(side.keys - set(side.amounts)) for side in (old, new))
        # Longer notes share a subject by chance, so they must share more of the rest.
        if not self.shared_phrases or len(shared) < (0.6 if smaller > 8 else 0.25) * smaller:
            return False
        topic = (old.subject if old.verb < len(old.words) else None) or old.keys - set(old.amounts)
        covered = len(topic & shared) / len(topic)
        return covered >= 0.5 or len(shared) >= 0.5 * smaller or self.similarity >= _AKIN

    def gives_other_value(self) -> bool:
        old, new, gone, come = self.old, self.new, self.gone, self.come
        if self._says_the_opposite():
            return True
        if not gone and not come:
            return old.amounts != new.amounts or roles_differ(old, new) or old.respells(new) or _ends(new) != _ends(old)
        if {kind_of(key) for key in gone} & {kind_of(key) for key in come} - {None}:
            return self._measures_the_same()
        if old.is_negative and new.is_negative:
            return False
        # A bare "now" may only add to the old note, but "moved" or "replaced" takes something away.
        if self.announced and any(word.written in vocabulary.CHANGES - {"now"} for word in new.words):
            return self.similarity >= _RELATED
        return bool(gone and come) and self._has_room_for_one() and self._fills_the_same_place()

    def _says_the_opposite(self) -> bool:
        old, new, shared = self.old, self.new, self.shared
        if len(shared) < 0.6 * min(len(old.keys), len(new.keys)) or min(len(self.gone), len(self.come)) > 1:
            return False
        before, after = old.denied & shared, new.denied & shared
        if bool(before) != bool(after) or (before - after and after - before):
            return self.shared_phrases > 1 or not (self.gone and self.come) or old.subject == new.subject
        if self.gone | self.come == {"allow"}:
            return bool({"must", "need"} & (old.all_keys | new.all_keys))
        return self._has_opposites()

    def _has_opposites(self) -> bool:
        lost, gained = self.old.all_keys - self.new.all_keys, self.new.all_keys - self.old.all_keys
        return any(group & lost and group & gained for group in vocabulary.OPPOSITES)

    def _measures_the_same(self) -> bool:
        """Both give an amount of one kind, but "opens at 8" and "closes at 18" do not disagree."""
        if self.is_parallel:
            verbs = {_predicate(self.old)[0], _predicate(self.new)[0]} - {None, *self.shared}
            return len(verbs - vocabulary.LINKING_VERBS) < 2
        return self.shared_phrases > 1 or self.similarity >= _AKIN

    def _has_room_for_one(self) -> bool:
        """What happened once does not change by happening again, and formats supported or steps before a task add up."""
        old, new = self.old, self.new
        if old.verb == len(old.words) or _is_past(old) or max(len(self.gone), len(self.come)) > _MOST_OWN_WORDS:
            return False
        is_step = not old.subject and old.after("before", "after") & self.shared
        adds_up = vocabulary.ADDITIVE & {word.key for word in old.words[old.verb :][:2]} & new.all_keys
        return self.announced or not (is_step or (adds_up and not old.after("by")))

    def _fills_the_same_place(self) -> bool:
        old, new = self.old, self.new
        before, after = _predicate(old), _predicate(new)
        # Amounts of two kinds measure different things, and one that both give is what they agree on.
        if old.amounts and new.amounts:
            if old.amounts == new.amounts:
                return self.is_parallel and before == after
            return not self.is_parallel and self.shared_phrases > 1 and self.similarity >= _REWORDED
        if self.names_rivals or self._has_opposites() or (before == after and old.subject <= self.shared):
            return True
        # What follows is a guess from likeness, which is only worth making of a note that states one thing.
        if any(word.role == "break" for word in old.words[:-1]) or len(old.keys) > _MOST_WORDS_OF_ONE_FACT:
            return self.is_parallel and before == after
        if self.shared_phrases > 1:
            return before == after or self.similarity >= (_RELATED if self.announced else _AKIN)
        # They share a subject and no more. Unless one says what it is, each tells another side of it.
        if self.announced and _names(old, self.gone) and _names(new, self.come):
            return True
        if old.subject != new.subject:
            return self.similarity >= _RECAST
        return self.similarity >= (_AKIN if _defines(old) or _defines(new) else _REWORDED)


def _own(one: ParsedNote, other: ParsedNote) -> set[str]:
    announcing = vocabulary.CHANGES if one.announces_change else ()
    return {word.key for word in one.content if word.key not in other.keys and word.written not in announcing}


def _outline(statement: ParsedNote) -> list[Word]:
    return [word for word in statement.words if word.written not in ("a", "an", "the", ".", "do", "does")]


def _labels(statement: ParsedNote) -> list[tuple[str, str]]:
    """Numbers that say which one is meant: "ticket 12", or "bay 2" in a subject that has a verb."""
    return [
        (before.key, word.key)
        for at, (before, word) in enumerate(pairwise(statement.words), 1)
        if kind_of(word.key) == "number"
        and before.counts
        and (before.key in vocabulary.NUMBERED or at < statement.verb < len(statement.words))
    ]


def _picks_some(statement: ParsedNote) -> bool:
    """Whether a clause narrows the subject: "migrations that add an index" are not all migrations."""
    return any(noun.counts and word.written == "that" for noun, word in pairwise(statement.words[:4]))


def _narrowed(statement: ParsedNote, own: set[str]) -> set[str]:
    """The shared nouns that this note narrows with a word of its own: the `logs` of "audit logs"."""
    narrowed, active = set(), False
    for at, word in enumerate(statement.words):
        if not word.counts or at == statement.verb:
            active = False
        elif word.key in own:
            active = word.role != "amount" or at < statement.verb
        elif active:
            narrowed.add(word.key)
    return narrowed


def _takes_over(old: ParsedNote, new: ParsedNote) -> bool:
    """Only the subject differs, and what it does has room for one: "the platform team owns the indexer"."""
    rest = old.words[old.verb :]
    if len(rest) < 2 or [word.key for word in rest] != [word.key for word in new.words[new.verb :]]:
        return False
    return rest[0].key in vocabulary.EXCLUSIVE or [word.written for word in rest[:2]] == ["is", "the"]


def _neighbours(statement: ParsedNote) -> set[tuple[str, str]]:
    return set(pairwise(word.key if word.role != "amount" else "" for word in statement.words))


def _defines(statement: ParsedNote) -> bool:
    """Whether it says what its subject is ("is a cookie", "are JSON"), and not only what it is like ("is slow")."""
    return _predicate(statement) == (None, None) and any(
        word.role == "name" or word.written in ("a", "an") for word in statement.words[statement.verb :][:3]
    )


def _ends(statement: ParsedNote) -> bool:
    return any(word.written in vocabulary.ENDINGS for word in statement.words)


def _names(statement: ParsedNote, among: Set[str]) -> bool:
    return any(word.role == "name" and word.key in among for word in statement.words)


def _is_past(statement: ParsedNote) -> bool:
    verb = statement.words[statement.verb].written
    return verb in ("was", "were", "had", "did") or (verb.endswith("ed") and verb != "need")


def _predicate(statement: ParsedNote) -> tuple[str | None, str | None]:
    """The main verb and its preposition: "runs on". Every way of saying where a thing is gives the same."""
    words = statement.words[statement.verb :]
    lead = list(takewhile(lambda word: word.role == "negation" or word.written in _BEFORE_VERB, words))
    rest, verb = list(words[len(lead) :]), None
    after_be = any(word.written in ("is", "are", "be", "has", "have") for word in lead)
    if rest and (not after_be or rest[0].written.endswith("ed") or rest[0].written in vocabulary.IRREGULAR):
        verb = rest.pop(0).key
    preposition = rest[0].written if rest and rest[0].written in vocabulary.PREPOSITIONS else None
    if preposition in ("in", "on", "at", "to", "into") and verb in (None, *vocabulary.PLACING_VERBS):
        return "store", "in"
    return verb, "with" if preposition in ("via", "through", "by") else preposition
