"""Whether a note gives another value for what an earlier one says, or is about something else that sounds alike.

Notes about different things differ in their subject or their setting: "audit logs" and "access logs", "in staging" and
"in production". A changed fact keeps both, and differs in an amount, a name, a denial or what follows the verb.
"""

from __future__ import annotations

from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from afterword.text import english
from afterword.text.quantities import kind_of
from afterword.text.repeats import roles_differ
from afterword.text.statements import Statement, Word

# Cosines that settle what the wording leaves open, chosen on tests/data/note_pairs.txt.
_REWORDED, _AKIN = 0.7, 0.6
_MOST_OWN_WORDS = 5  # with more, a note says something else rather than another value
_CONDITIONS = ("for", "when", "if", "during")
_VAGUE = frozenset({None, *english.GENERIC_VERBS})


def contradicts(old: Statement, new: Statement, similarity: float) -> bool:
    """`similarity` is the cosine of the two texts."""
    pair = _Pair(old, new, similarity)
    if pair.names_other_thing():
        return _takes_over(old, new)
    return pair.swaps_tools() or (pair.has_one_topic() and pair.gives_other_value())


def replaces(old: Statement, new: Statement) -> bool:
    """For a note that contradicts: whether it names the whole of the old fact and says that this has ended."""
    if not new.announces_change or old.announces_change or old.denied or not old.keys <= new.keys:
        return False
    extra = _own(new, old)
    if old.keys <= new.denied:
        return not extra
    left, reached = new.after("from"), new.after("to")
    return bool(left and reached) and left <= old.keys - old.subject and extra == reached and not new.denied


class _Pair:
    def __init__(self, old: Statement, new: Statement, similarity: float) -> None:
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
        if (gone & english.SETTINGS and come & english.SETTINGS) or narrowed & _narrowed(old, gone):
            return True
        if _labels(old) and _labels(new) and _labels(old) != _labels(new):
            return True
        if self.announced:
            return False
        if narrowed & new.subject or come & english.SETTINGS & new.after("in", "on"):
            return True
        conditions = {key for key in new.after(*_CONDITIONS) & come if key.isalnum() and not kind_of(key)}
        if conditions and (old.after(*_CONDITIONS) & gone or self.is_parallel):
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

    def swaps_tools(self) -> bool:
        """Such notes may share no word: "we use Postgres", "we moved to MySQL"."""
        before, after = (
            {english.RIVALS[key] for key in own - side.denied if key in english.RIVALS}
            for side, own in ((self.old, self.gone), (self.new, self.come))
        )
        return bool(before & after) and len(self.come) == 1 and (self.announced or len(self.gone) == 1)

    def has_one_topic(self) -> bool:
        old, new, shared = self.old, self.new, self.shared
        smaller = min(len(side.keys - set(side.amounts)) for side in (old, new))
        # Longer notes share a subject by chance, so they must share more of the rest.
        if not shared - set(old.amounts) or len(shared) < (0.6 if smaller > 8 else 0.25) * smaller:
            return False
        topic = (old.subject if old.verb < len(old.words) else None) or old.keys - set(old.amounts)
        covered, akin = len(topic & shared) / len(topic), self.similarity >= _AKIN
        if new.announces_change:
            return covered >= 0.5 or len(shared) >= 0.5 * smaller or akin
        keeps_subject = akin or not (old.subject and new.subject - shared)
        return covered > 0.6 or len(shared) >= 0.75 * smaller or (covered >= 0.3 and keeps_subject)

    def gives_other_value(self) -> bool:
        old, new, gone, come = self.old, self.new, self.gone, self.come
        if self._says_the_opposite():
            return True
        if not gone and not come:
            return old.amounts != new.amounts or roles_differ(old, new) or old.respells(new) or _ends(new) != _ends(old)
        if {kind_of(key) for key in gone} & {kind_of(key) for key in come} - {None}:
            return self._measures_the_same()
        if (old.is_negative and new.is_negative) or (old.amounts and new.amounts and old.amounts != new.amounts):
            return False
        if self.announced:
            renamed = _names(old, gone) and _names(new, come)
            # A bare "now" that takes nothing away only adds to the old note.
            departs = bool(gone) or any(word.written in english.CHANGES - {"now"} for word in new.words)
            return departs and (renamed or self._verbs_agree() or self.similarity >= _AKIN)
        additive = english.ADDITIVE & {word.key for word in old.words[old.verb :][:2]} & new.all_keys
        return bool(gone and come) and not additive and self._fills_the_same_place()

    def _says_the_opposite(self) -> bool:
        old, new, shared = self.old, self.new, self.shared
        if len(shared) < 0.6 * min(len(old.keys), len(new.keys)) or min(len(self.gone), len(self.come)) > 1:
            return False
        before, after = old.denied & shared, new.denied & shared
        if bool(before) != bool(after) or (before - after and after - before):
            return True
        if self.gone | self.come == {"allow"}:
            return bool({"must", "need"} & (old.all_keys | new.all_keys))
        lost, gained = old.all_keys - new.all_keys, new.all_keys - old.all_keys
        return any(group & lost and group & gained for group in english.OPPOSITES)

    def _measures_the_same(self) -> bool:
        """Both give an amount of one kind, but "opens at 8" and "closes at 18" do not disagree."""
        if self.announced or self._verbs_agree() or all(map(kind_of, self.gone | self.come)):
            return True
        return not self.is_parallel and (self.similarity >= _AKIN or len(self.shared) >= 2)

    def _verbs_agree(self) -> bool:
        """They are one verb, or neither says much."""
        before, after = _predicate(self.old), _predicate(self.new)
        if before and after and before != after and self.is_parallel:
            return False
        return {before, after} <= _VAGUE or before in self.new.all_keys or after in self.old.all_keys

    def _fills_the_same_place(self) -> bool:
        old, new, gone, come = self.old, self.new, self.gone, self.come
        # What happened once does not change by happening again, and steps before a task add up.
        if (
            old.verb == len(old.words)
            or _is_past(old)
            or (not old.subject and old.after("before", "after") & self.shared)
        ):
            return False
        if max(len(gone), len(come)) > _MOST_OWN_WORDS:
            return False
        # An amount that both give is what they are about, and they agree on it.
        if self.similarity >= _REWORDED and not self.is_parallel and not (old.amounts and new.amounts):
            return True
        before, after = _predicate(old), _predicate(new)
        if before in gone and after in come and not self._verbs_agree():
            return False
        if self.is_parallel and len(self.edits) == 1 and self._verbs_agree():
            return True
        framed = any(old.after(word) & gone and new.after(word) & come for word in english.PREPOSITIONS - {"of", "for"})
        named = _names(old, gone) and _names(new, come)
        brief = max(len(gone), len(come)) <= 3 and self._verbs_agree()
        return (framed or named or (_tells_where(old) and _tells_where(new))) and (brief or self.similarity >= _AKIN)


def _own(one: Statement, other: Statement) -> set[str]:
    return {word.key for word in one.content if word.key not in other.keys and word.written not in english.CHANGES}


def _outline(statement: Statement) -> list[Word]:
    return [word for word in statement.words if word.written not in ("a", "an", "the", ".", "do", "does")]


def _labels(statement: Statement) -> list[tuple[str, str]]:
    """Numbers that say which one is meant: "ticket 12", or "bay 2" in a subject that has a verb."""
    return [
        (before.key, word.key)
        for at, (before, word) in enumerate(pairwise(statement.words), 1)
        if kind_of(word.key) == "number"
        and before.counts
        and (before.key in english.NUMBERED or at < statement.verb < len(statement.words))
    ]


def _narrowed(statement: Statement, own: set[str]) -> set[str]:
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


def _takes_over(old: Statement, new: Statement) -> bool:
    """Only the subject differs, and what it does has room for one: "the platform team owns the indexer"."""
    rest = old.words[old.verb :]
    if len(rest) < 2 or [word.key for word in rest] != [word.key for word in new.words[new.verb :]]:
        return False
    return rest[0].key in english.EXCLUSIVE or [word.written for word in rest[:2]] == ["is", "the"]


def _tells_where(statement: Statement) -> bool:
    verbs = statement.words[statement.verb :][:2]
    return any(word.key in english.STORING_VERBS or word.written in ("goes", "come", "comes", "read") for word in verbs)


def _ends(statement: Statement) -> bool:
    return any(word.written in english.ENDINGS for word in statement.words)


def _names(statement: Statement, among: set[str]) -> bool:
    return any(word.role == "name" and word.key in among for word in statement.words)


def _is_past(statement: Statement) -> bool:
    verb = statement.words[statement.verb].written
    return verb in ("was", "were", "had", "did") or (verb.endswith("ed") and verb != "need")


def _predicate(statement: Statement) -> str | None:
    """The main verb, unless it only links."""
    after_be = False
    for word in statement.words[statement.verb :]:
        if word.key == "need" or (word.role == "content" and word.written not in english.CHANGES):
            is_participle = word.written.endswith("ed") or word.written in english.IRREGULAR
            return word.key if is_participle or not after_be else None
        if word.role != "negation" and word.written not in (*english.AUXILIARIES, "we", "now", "always"):
            break
        after_be = after_be or word.written in ("is", "are", "be", "has", "have")
    return None
