"""Changing a memory: a new version, evidence against it, or a pin, rating or confirmation."""

from __future__ import annotations

from dataclasses import replace

from afterword.english import changes, repeats
from afterword.english.statements import read
from afterword.errors import BadInput
from afterword.home import Home
from afterword.memory import decide
from afterword.memory.fingerprints import hashes_for
from afterword.memory.validation import tidy
from afterword.projects import Project
from afterword.records import Memory, Saved, Source, new_id, short
from afterword.search.gist import parts_of
from afterword.search.heat import unretired
from afterword.store import fold, memories, staleness, usage
from afterword.text.terms import overlap


def edit(home: Home, place: Project, old: Memory, edited: Memory, reason: str = "edited") -> Saved:
    """`edited` is the old memory with other text, kind, cues or tags. It becomes the next version."""
    if old.kind in decide.OCCASIONS or edited.kind in decide.OCCASIONS:
        raise BadInput("A prediction or an outcome is a record, and cannot be edited. Forget it and make a new one.")
    if replace(edited, text=tidy(edited.text)) == old:
        return Saved(old.id, "duplicate")
    claim = old.claim
    if claim and claim.value.lower() in old.text.lower() and claim.value.lower() not in edited.text.lower():
        claim = None
    from afterword.memory.save import occasions, save

    successor = replace(
        _stated_now(home, edited),
        # Briefings put the most often repeated first, and better wording must not cost a rule its place.
        repeats=occasions(old) if old.repeats else (),
        claim=claim,
        supersedes=(old.id,),
        file_hashes=hashes_for(home, old, place),
        data=unretired(old),
    )
    is_relabelled = tidy(edited.text) == old.text and not old.author
    if is_relabelled:
        # Nobody has said anything new, so it is still from where and when it was.
        source = replace(old.source, time=old.observed, verified=old.source.verified and not home.agent)
        successor = replace(successor, source=source, repeats=old.repeats)
    return save(home, successor, reason=reason, place=place, overrules=is_relabelled)


def revise(home: Home, place: Project, old: Memory, evidence: str) -> Saved:
    """The evidence takes the place of the sentences that it departs from, and the others stay.

    Evidence that departs from nothing is saved like any note, and so strengthens the memory if it repeats it.
    """
    if len(evidence) > decide.LONGEST_STATEMENT or not (evidence := tidy(evidence)):
        raise BadInput(
            f"Give the evidence as one statement of at most {decide.LONGEST_STATEMENT} characters. "
            "To rewrite the whole memory, use `afterword edit`."
        )
    outdated = _outdated(old.text, evidence)
    if outdated and not old.protected:
        text = old.text.replace(outdated[0], evidence, 1)
        for sentence in outdated[1:]:
            text = "".join(text.rsplit(f" {sentence}" if f" {sentence}" in text else sentence, 1))
        return edit(home, place, old, replace(old, text=text), "revised on new evidence")
    note = Memory(
        id=old.id, kind=old.kind, text=evidence, created=old.created, project=old.project, privacy=old.privacy
    )
    from afterword.memory.save import save

    saved = save(home, _stated_now(home, note), reason=f"evidence about {short(old.id)}")
    if outdated and saved.id != old.id and old.id not in saved.conflicts and (new := memories.get(home.db, saved.id)):
        with home.change(f"departs from {short(old.id)}, which is protected") as change:
            change.add(new, fold.LINKED, other=old.id, relation="conflicts")
        return replace(saved, conflicts=[*saved.conflicts, old.id])
    return saved


def _outdated(text: str, evidence: str) -> list[str]:
    new = read(evidence)
    parts = {part: read(part) for part in parts_of(text) if len(part) <= decide.LONGEST_STATEMENT}
    if any(repeats.repeats(old, new) for old in parts.values()):
        return []
    # The caller has said that both are about one thing, which is all that similarity could show.
    found = [part for part, old in parts.items() if changes.contradicts(old, new, 1.0) or repeats.adds_reason(old, new)]
    if found or not new.announces_change or not parts:
        return found
    closest = max(parts, key=lambda part: overlap(set(parts[part].keys), set(new.keys)))
    return [closest] if len(parts) == 1 or parts[closest].keys & new.keys else []


def _stated_now(home: Home, memory: Memory) -> Memory:
    now = home.now()
    source = Source(name="agent" if home.agent else "user", time=now)
    return replace(memory, id=new_id(), created=now, source=source, author=None, repeats=(), stale=False)


RATINGS = ("helpful", "wrong")


def pin(home: Home, memory: Memory, pinned: bool) -> Memory:
    if memory.pinned != pinned:
        with home.change("pinned" if pinned else "unpinned") as change:
            change.add(memory, fold.CHANGED, fields={"pinned": pinned})
    return replace(memory, pinned=pinned)


def rate(home: Home, memory: Memory, rating: str) -> Memory:
    if rating not in RATINGS:
        raise BadInput(f"There is no rating {rating!r}. Use helpful or wrong.")
    with home.db.write():
        usage.note_rated(home.db, memory.id, rating == "helpful", home.now())
    return memory


def confirm(home: Home, place: Project, memory: Memory) -> Memory:
    """It is still true of its files as they are now. A file that is gone is watched no longer."""
    wanted = {"file_hashes": hashes_for(home, memory, place), "data": unretired(memory)}
    fields = {name: value for name, value in wanted.items() if value != getattr(memory, name)}
    with home.change("confirmed") as change:
        if fields:
            change.add(memory, fold.CHANGED, fields=fields)
        staleness.mark(home.db, {memory.id: False})
        usage.note_used(home.db, [memory.id], home.now())
    return memories.get(home.db, memory.id) or memory
