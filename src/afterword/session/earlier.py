"""Earlier conversations and commits as injected items: for a prompt, and for a file that is opened."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from afterword import projects
from afterword.ingest.commits import message_in
from afterword.records import GIT, Conversation, Digest, Point, short
from afterword.search.earlier import Evidence, Situation
from afterword.session.block import Offer
from afterword.session.scene import Scene
from afterword.session.withheld import without_retired
from afterword.store import archive, digests, injections
from afterword.store.database import Database
from afterword.text.sizes import one_line
from afterword.text.terms import overlap, terms
from afterword.times import day

# Set by `benchmarks/fit_earlier.py`. Once a conversation is under way, its own turns explain most prompts.
NEEDED_AT_FIRST, NEEDED_LATER, RELATED = 0.04, 0.1, 0.5
_OUTSHONE = 0.3
_ROOMS = (600, 380)  # characters for the likeliest conversation, and for a second
_LEAST_FIT, _SAID_AGAIN = 0.6, 0.5
_FILE_ROOM = 380
_MOST_FILE_NOTES = 3
# With more points than this, a file is one that every task touches, and its latest says little about the next.
_BUSY_FILE = 4
_WHOLE, _BRIEFLY = "conversation", "left"
_WHY = "why a file in use is as it is"


def subject_of(conversation: Conversation, *, briefly: bool = False) -> str:
    """One name at every moment, so that no conversation is handed over twice.

    A brief word on where the work was left has another, since it must not keep a prompt from bringing more.
    """
    return f"{_BRIEFLY if briefly else _WHOLE}:{conversation.id}"


def conversation_in(subject: str) -> str | None:
    how, _, name = subject.partition(":")
    return name if how in (_WHOLE, _BRIEFLY) else None


def digest_of(db: Database, conversation: Conversation) -> Digest:
    """One that is a few turns behind will do."""
    if stored := digests.latest(db, conversation.number):
        return stored
    from afterword.ingest.digests import of

    return of(db, conversation)


def fate_of(db: Database, conversation: Conversation) -> str:
    return f" ({fate})" if (fate := digests.fate(db, conversation.number)) else ""


def situation(scene: Scene, prompt: str) -> Situation:
    checkout = projects.checkout_of(scene.moment.folder)
    worktree = str(checkout.root) if checkout.is_linked else None
    where = {"project": scene.project.key, "conversation": scene.moment.conversation}
    return Situation(**where, now=scene.now, prompt=prompt, branch=checkout.branch, worktree=worktree)


def for_prompt(scene: Scene, prompt: str, near: list[Offer]) -> Iterator[Offer]:
    """What nearly fitted is added to `near`."""
    evidence, rooms = Evidence(scene.db, situation(scene, prompt)), list(_ROOMS)
    bar = NEEDED_AT_FIRST if evidence.is_first or scene.moment.agent else NEEDED_LATER
    matches = evidence.matches()[:8]
    for match in matches:
        found, odds = match.conversation, f"needed {match.needed:.2f}, related {match.related:.2f}"
        if subject_of(found) in scene.seen or match.needed < bar / 2 or not rooms:
            continue
        # Beside one that is nearly certain, a doubtful second is noise.
        if match.needed < max(bar, matches[0].needed - _OUTSHONE) or match.related < RELATED:
            near += [Offer(subject_of(found), "", f"earlier work, too unsure ({odds})")][: not near]
            continue
        digest = without_retired(scene.home, found, digest_of(scene.db, found))
        if told := _telling(digest, evidence.rarity, rooms[0]):
            rooms.pop(0)
            yield _offer(scene.db, found, digest, told, f"earlier work ({odds})")


def for_files(scene: Scene, files: list[str]) -> Iterator[Offer]:
    """The latest word on why a file is as it is."""
    db, moment = scene.db, scene.moment
    for file in files[:5]:
        numbers = digests.led_to(db, scene.project.key, ("explains", file), _BUSY_FILE + 1)
        if not 0 < len(numbers) <= _BUSY_FILE:
            continue
        others = [one for one in archive.conversations_by_number(db, [*numbers]) if not one.scripted]
        found = max(others, key=lambda one: str(one.updated or ""), default=None)
        if not found or found.id == moment.conversation or subject_of(found) in scene.seen:
            continue
        if injections.count_given(db, moment.conversation, moment.agent, _WHY) >= _MOST_FILE_NOTES:
            return
        digest = without_retired(scene.home, found, digest_of(db, found))
        for point in [point for point in digest.points if file in point.files and not point.taken_back][-1:]:
            told = _Told(f"about {file}: {one_line(point.text, _FILE_ROOM)}", point)
            yield _offer(db, found, digest, told, _WHY)


@dataclass(frozen=True, slots=True)
class _Told:
    text: str
    point: Point | None  # where to read on
    asked: str = ""  # what the text answers, if that says more than the conversation's title


def _offer(db: Database, found: Conversation, digest: Digest, told: _Told, reason: str) -> Offer:
    name, when = archive.shortest_name(db, found.id), day((told.point and told.point.time) or found.updated)
    if found.host == GIT:
        text = f"[{name}] Commit of {when}: {message_in(told.text).subject or told.text}"
    else:
        place = f" on {one_line(digest.branch, 40)}" if digest.branch else ""
        turn = f" [{short(told.point.turn)}]" if told.point else ""
        about = one_line(told.asked, 90) or one_line(digest.title, 60)
        title = f', "{about}"' if about and about[:40] not in told.text else ""
        text = f"[{name}] {when}{place}{title}: {told.text}{turn}"
    return Offer(subject_of(found), text + fate_of(db, found), reason, origin=found.id)


def _telling(digest: Digest, rarity: dict[str, float], room: int) -> _Told | None:
    """The points that bear on the prompt, or else what came of the conversation."""
    points = [point for point in digest.points if not point.taken_back and len(point.text) >= 30]
    words = [set(terms(point.text)) for point in points]
    # A diagnosis seldom repeats the symptom, which is in the question that it answers.
    questions = [set(terms(point.asked)) - own for point, own in zip(points, words, strict=True)]
    fits = [_fit(own, rarity) + _fit(asked, rarity) / 2 for own, asked in zip(words, questions, strict=True)]
    best = max(fits, default=0)
    if not best or best < min(_LEAST_FIT, 0.5 * sum(rarity.values())):
        weightiest = max(points, key=lambda point: point.weight, default=None)
        if not digest.outcome:
            return _Told(one_line(weightiest.text, room), weightiest) if weightiest else None
        return _Told(one_line(" ".join([digest.outcome, *(f"Open: {still}" for still in digest.open[:1])]), room), None)

    def worth(at: int) -> float:
        """Of points on one subject, the later has had the last word."""
        point = points[at]
        return fits[at] / best + 0.2 * point.weight + (at + 1) / len(points) + 0.3 * (point.kind == "reversal")

    first, *others = sorted((at for at, fit in enumerate(fits) if fit >= best / 3), key=worth, reverse=True)
    # A reversal needs its reason, which comes just before it and may share no word with the prompt.
    before = [at for at in range(first)[-2:] if points[first].kind == "reversal" and points[at].kind == "finding"]
    chosen = [first]
    for at in dict.fromkeys([*before, *others]):
        is_new = all(overlap(words[at], words[one]) < _SAID_AGAIN for one in chosen)
        if is_new and sum(len(points[one].text) + 3 for one in (*chosen, at)) <= room:
            chosen.append(at)
    text = one_line(" … ".join(points[at].text for at in sorted(chosen)), room)
    return _Told(text, points[first], points[first].asked if _fit(questions[first], rarity) else "")


def _fit(words: set[str], rarity: dict[str, float]) -> float:
    return sum(weight for term, weight in rarity.items() if term in words)
