"""Acting on what the LLM says of a lesson: that it is new, the same as a memory, replaces one, or lifts one."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from afterword.home import Home
from afterword.learn import keep
from afterword.learn.keep import Lesson
from afterword.learn.request import Believed
from afterword.memory.decide import by_person
from afterword.memory.save import occasions, strengthen
from afterword.projects import Project
from afterword.records import Memory, short
from afterword.store import fold, memories
from afterword.text.sizes import one_line
from afterword.text.terms import overlap, terms

_SAME_WORDS = 0.7  # overlap of terms


def act_on(home: Home, found: Believed, known: list[Memory], place: Project, source: str, run: str) -> str | None:
    """The id of the memory that it created, if any."""
    lesson, verdict = _lesson(found, place), found.proposal.verdict
    about = found.about or _saved_by_agent(lesson, known)
    old = memories.get(home.db, about.id) if about else None
    if old is None or old.status != "active":
        # The model has read the known ones, and is a better judge of a contradiction than our rules for English.
        apart = {memory.id for memory in known}
        return keep.keep(home, lesson, source, run, _rougher(home, lesson), apart=apart) if lesson.text else None
    if found.about is None or verdict == "same":
        return _repeat(home, lesson, old, source, run)
    # Old conversations are read newest first, so this one may be from before the memory.
    if (lesson.turn.source.time or home.now()) < _last_said(old):
        return None
    asked = found.line.voice == "person"
    if _is_guarded(old) or (not asked and (by_person(old) or old.project is None)):
        return _dispute(home, lesson, old, source, run)
    if lesson.text:
        # An exception in one project must not end a rule in all the others.
        if old.project is None and not lesson.everywhere and verdict == "replaces":
            return _dispute(home, lesson, old, source, run)
        lesson = replace(lesson, everywhere=lesson.everywhere or old.project is None)
        return keep.keep(home, lesson, source, run, (old.id, *_rougher(home, lesson, old)), overrules=asked)
    with home.change(f"lifted in turn {short(lesson.turn.id)}", run) as change:
        change.add(old, fold.FORGOTTEN)
    return None


def _lesson(found: Believed, place: Project) -> Lesson:
    proposal, line = found.proposal, found.line
    files = (place.relative(file) for file in proposal.files[:5] if 0 < len(file) < 300 and "\0" not in file)
    return Lesson(
        kind=proposal.kind,
        text=" ".join(proposal.text.split()),
        turn=line.turn,
        quote=found.quote,
        confidence=0.7 if line.voice == "person" else 0.5,
        cues=tuple(one_line(cue, 160) for cue in proposal.cues[:5]),
        files=tuple(file for file in files if _is_in(place, file)),
        everywhere=proposal.everywhere and line.voice == "person",
    )


def _is_in(place: Project, file: str) -> bool:
    """A model may shorten a path or make one up."""
    try:
        return bool(place.root and (place.root / file).is_relative_to(place.root) and (place.root / file).is_file())
    except OSError:
        return False


def _repeat(home: Home, lesson: Lesson, old: Memory, source: str, run: str) -> str | None:
    widened = lesson.everywhere and old.project is not None and not _is_guarded(old)
    rough = keep.is_untouched(old) and old.source.conversation == lesson.turn.source.conversation
    if widened or (rough and lesson.text):
        everywhere, repeats = lesson.everywhere or old.project is None, occasions(old) if widened else ()
        cues = tuple(dict.fromkeys((*old.cues, *lesson.cues)))
        lesson = replace(
            lesson,
            text=lesson.text or old.text,
            cues=cues,
            everywhere=everywhere,
        )
        return keep.keep(home, lesson, source, run, (old.id,), overrules=widened, repeats=repeats)
    with home.change(f"said again in turn {short(lesson.turn.id)}", run) as change:
        # A memory that comes up in every conversation would otherwise gather cues without end.
        cues = lesson.cues[: max(0, 6 - len(old.cues))]
        strengthen(change, old, keep.as_memory(home, replace(lesson, text=old.text, cues=cues), source))
        for copy in memories.get_many(home.db, _rougher(home, lesson, old)).values():
            change.add(copy, fold.SUPERSEDED, by=old.id)
    return None


def _dispute(home: Home, lesson: Lesson, old: Memory, source: str, run: str) -> str | None:
    text = lesson.text or f"No longer holds: {one_line(old.text, 400)}"
    created = keep.keep(home, replace(lesson, text=text), source, run, _rougher(home, lesson, old))
    new = memories.get(home.db, created) if created else None
    if new and old.id not in memories.conflicts(home.db, [new.id]).get(new.id, ()):
        with home.change(f"departs from {short(old.id)}, which only the user may retire", run) as change:
            change.add(new, fold.LINKED, other=old.id, relation="conflicts")
    return created


def _is_guarded(memory: Memory) -> bool:
    return bool(memory.pinned or memory.source.verified or memory.author or memory.key or memory.privacy != "private")


def _last_said(memory: Memory) -> datetime:
    return max([memory.observed, *(source.time for source in memory.repeats if source.time)])


def _saved_by_agent(lesson: Lesson, known: list[Memory]) -> Memory | None:
    """What the agent itself saved of the same words, should the model not have noticed."""
    wordings = [set(terms(text)) for text in (lesson.text, lesson.quote)]
    said = lesson.turn.source.time
    for old in known:
        is_agents = old.source.name == "agent" and said is not None and old.observed >= said
        if is_agents and any(overlap(words, set(terms(old.text))) >= _SAME_WORDS for words in wordings):
            return old
    return None


def _rougher(home: Home, lesson: Lesson, but: Memory | None = None) -> tuple[str, ...]:
    """What the rules made of the same words, which the LLM's wording replaces."""
    quoted, source = set(terms(lesson.quote)), lesson.turn.source
    return tuple(
        old.id
        for old in memories.from_turns(home.db, [str(source.turn)])
        if old.source.conversation == source.conversation
        and keep.is_untouched(old)
        and old != but
        and (old.project is not None or lesson.everywhere)
        and 2 * len(quoted.intersection(terms(old.source.quote or ""))) > len(quoted)
    )
