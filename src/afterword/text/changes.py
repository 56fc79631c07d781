"""Whether a note gives another value for what an earlier one says, or is about something else that sounds alike.

Notes about different things differ in their subject or their setting: "audit logs" and "access logs", "in staging" and
"in production". A changed fact keeps both, and differs in an amount, a name, a denial or what follows the verb.
"""

from __future__ import annotations

from difflib import SequenceMatcher

from afterword.text import english
from afterword.text.quantities import kind_of
from afterword.text.repeats import roles_differ
from afterword.text.statements import Statement, Word

_REWORDED, _SAME_SLOT = 0.7, 0.6
_ARTICLES = ("a", "an", "the")


def contradicts(old: Statement, new: Statement, similarity: float) -> bool:
    """`similarity` is the cosine of the two texts. It decides only where the wording shows nothing."""
    if _other_thing(old, new):
        return _takes_over(old, new)
    if _rival_tools(old, new):
        return True
    return _same_topic(old, new, similarity) and _other_value(old, new, similarity)


def replaces(old: Statement, new: Statement) -> bool:
    """For a note that contradicts: whether it names the whole of the old fact and says that this has ended."""
    if not new.announces_change or old.announces_change or old.denied or not old.keys <= new.keys:
        return False
    extra = {word.key for word in new.content if word.written not in english.CHANGES} - old.keys
    if old.keys <= new.denied:
        return not extra
    left, reached = new.after("from"), new.after("to")
    return bool(left and reached) and left <= old.keys - old.subject and extra == reached and not new.denied


def _own(one: Statement, other: Statement) -> set[str]:
    return {word.key for word in one.content if word.key not in other.keys and word.written not in english.CHANGES}


def _other_thing(old: Statement, new: Statement) -> bool:
    gone, come = _own(old, new), _own(new, old)
    if gone & english.SETTINGS and come & english.SETTINGS:
        return True
    if _labels(old) != _labels(new) and _labels(old) and _labels(new):
        return True
    old_qualifiers, new_qualifiers = _qualifiers(old, gone), _qualifiers(new, come)
    if old_qualifiers & new_qualifiers & old.subject:
        return True
    if new.announces_change and not old.announces_change:
        return False
    if old.subject & gone and new.subject & come and _is_parallel(old, new):
        return True
    scopes = ("for", "when", "if", "during")
    conditions = {word.key for word in new.content if word.role != "amount" and word.key.isalnum()}
    if new.after(*scopes) & come & conditions and (
        old.after(*scopes) & gone or (old.keys - gone <= new.keys and _is_parallel(old, new))
    ):
        return True
    if come & english.SETTINGS & new.after("in", "on") or (new_qualifiers & old.subject & new.subject):
        return True
    return _is_parallel(old, new) and _differences(old, new) > 1


def _labels(statement: Statement) -> list[tuple[str, str]]:
    """Numbers that say which one is meant: "ticket 12", or "bay 2" in a subject that has a verb."""
    return [
        (before.key, word.key)
        for at, (before, word) in enumerate(zip(statement.words, statement.words[1:], strict=False), 1)
        if kind_of(word.key) == "number"
        and before.counts
        and (before.key in english.NUMBERED or at < statement.verb < len(statement.words))
    ]


def _qualifiers(statement: Statement, own: set[str]) -> set[str]:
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


def _outline(statement: Statement) -> list[Word]:
    return [word for word in statement.words if word.written not in (*_ARTICLES, ".", "do", "does")]


def _edits(old: Statement, new: Statement) -> list[tuple[list[Word], list[Word]]]:
    one, other = _outline(old), _outline(new)
    matcher = SequenceMatcher(None, [word.key for word in one], [word.key for word in other], autojunk=False)
    return [(one[a:b], other[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


def _is_parallel(old: Statement, new: Statement) -> bool:
    """Built the same way, with words exchanged in place and none moved."""
    edits = _edits(old, new)
    moved = any(word.counts and word.key in new.keys for removed, _ in edits for word in removed)
    small = all(len(removed) <= 3 and len(added) <= 3 for removed, added in edits)
    return small and not moved and sum(len(added) for _, added in edits) <= 0.7 * len(_outline(new))


def _differences(old: Statement, new: Statement) -> int:
    """Separate places that differ. One of two is usually the condition: "3 times on a timeout", "9 times on a 429"."""
    places = [
        [word for word in (*removed, *added) if word.counts or word.role == "negation"]
        for removed, added in _edits(old, new)
        if (any(w.counts for w in removed) and any(w.counts for w in added))
        or any(w.role == "negation" for w in (*removed, *added))
    ]
    amounts = sum(all(word.role == "amount" for word in place) for place in places)
    return len(places) - max(0, amounts - 1)


def _takes_over(old: Statement, new: Statement) -> bool:
    """Only the subject differs, and what it does has room for one: "the platform team owns the indexer"."""
    rest = old.words[old.verb :]
    if len(rest) < 2 or [w.key for w in rest] != [w.key for w in new.words[new.verb :]]:
        return False
    return rest[0].key in english.EXCLUSIVE or [word.written for word in rest[:2]] == ["is", "the"]


def _rival_tools(old: Statement, new: Statement) -> bool:
    """ "We use Postgres" and "we moved to MySQL" share no word."""
    gone, come = _own(old, new), _own(new, old)
    jobs = {english.RIVALS.get(key) for key in gone - old.denied} & {
        english.RIVALS.get(key) for key in come - new.denied
    }
    return bool(jobs - {None}) and (len(come) == 1 and (new.announces_change or len(gone) == 1))


def _same_topic(old: Statement, new: Statement, similarity: float) -> bool:
    shared = old.keys & new.keys
    topic = (old.subject if old.verb < len(old.words) else None) or old.keys - set(old.amounts)
    if not shared - set(old.amounts):
        return False
    covered = len(topic & shared) / len(topic or shared)
    smaller = min(len(old.keys - set(old.amounts)), len(new.keys - set(new.amounts)))
    # Longer notes share a subject by chance, so they must share more of the rest.
    enough = len(shared) >= (0.6 * smaller if smaller > 8 else 0.25 * smaller)
    if new.announces_change:
        return enough and (covered >= 0.5 or len(shared) >= 0.5 * smaller or similarity >= _SAME_SLOT)
    keeps_subject = similarity >= _SAME_SLOT or not (old.subject and new.subject - shared)
    return enough and (covered > 0.6 or len(shared) >= 0.75 * smaller or (covered >= 0.3 and keeps_subject))


def _other_value(old: Statement, new: Statement, similarity: float) -> bool:
    shared, gone, come = old.keys & new.keys, _own(old, new), _own(new, old)
    close = len(shared) >= 0.6 * min(len(old.keys), len(new.keys)) and min(len(gone), len(come)) <= 1
    if close and (old.denied - new.denied) & shared and (new.denied - old.denied) & shared:
        return True
    if close and bool(old.denied & shared) != bool(new.denied & shared):
        return True
    if not gone and not come:
        return old.amounts != new.amounts or roles_differ(old, new) or _ends(new) != _ends(old)
    if gone | come == {"allow"}:
        return any(word.written == "must" or word.key == "need" for word in (*old.words, *new.words))
    old_all, new_all = ({word.key for word in side.words} for side in (old, new))
    if close and any(group & (old_all - new_all) and group & (new_all - old_all) for group in english.OPPOSITES):
        return True
    if old.is_negative and new.is_negative and not gone & set(old.amounts):
        return False
    old_verb, new_verb = _predicate(old), _predicate(new)
    vague = {old_verb, new_verb} & english.GENERIC_VERBS and not _is_parallel(old, new)
    other_verb = old_verb in gone and new_verb in come and not vague
    if {kind_of(key) for key in gone} & {kind_of(key) for key in come} - {None}:
        return not (other_verb and _is_parallel(old, new)) or new.announces_change
    if new.announces_change and not old.announces_change:
        return bool(gone) != bool(come) or not other_verb or (_names(old, gone) and _names(new, come))
    if old.amounts and new.amounts and old.amounts != new.amounts:
        return False
    if not gone or not come or any(word.key in english.ADDITIVE & new_all for word in old.words[old.verb :][:2]):
        return False
    # An amount that both give is what they are about, and they agree on it.
    reworded = similarity >= _REWORDED and not (old.amounts and new.amounts) and not _is_parallel(old, new)
    if other_verb:
        return reworded
    if old.verb == len(old.words) or _is_past(old) or (not old.subject and old.after("before", "after") & shared):
        return False
    if _is_parallel(old, new) and len(_edits(old, new)) == 1:
        return True
    frames = any(old.after(word) & gone and new.after(word) & come for word in english.PREPOSITIONS - {"of", "for"})
    same_slot = frames or (_names(old, gone) and _names(new, come)) or (_tells_where(old) and _tells_where(new))
    vague_verbs = {old_verb, new_verb} <= {None, *english.GENERIC_VERBS} or old_verb == new_verb
    return reworded or (same_slot and (vague_verbs or similarity >= _SAME_SLOT))


def _tells_where(statement: Statement) -> bool:
    verbs = statement.words[statement.verb :][:2]
    return any(word.key in english.STORING_VERBS or word.written in ("goes", "come", "comes", "read") for word in verbs)


def _ends(statement: Statement) -> bool:
    return any(word.written in english.ENDINGS for word in statement.words)


def _names(statement: Statement, among: set[str]) -> bool:
    return any(word.role == "name" and word.key in among for word in statement.words)


def _is_past(statement: Statement) -> bool:
    """What happened once does not change by happening again."""
    word = statement.words[statement.verb] if statement.verb < len(statement.words) else None
    return bool(word and word.written.endswith("ed") and not word.written.endswith("eed"))


def _predicate(statement: Statement) -> str | None:
    """The main verb, unless it only links."""
    for word in statement.words[statement.verb :]:
        if word.role == "content" and word.written not in english.CHANGES:
            bare = statement.words[statement.words.index(word) - 1].written not in ("is", "are")
            return word.key if bare or word.written.endswith("ed") or word.written in english.IRREGULAR else None
        if word.role != "negation" and word.written not in (*english.AUXILIARIES, "we", "now", "always"):
            break
    return None
