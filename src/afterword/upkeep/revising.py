"""New versions of a memory: by editing it, or by setting evidence against it."""

from __future__ import annotations

from dataclasses import replace

from afterword.capture import curation
from afterword.capture.fingerprints import hashes_for
from afterword.capture.saving import save
from afterword.capture.validation import tidy
from afterword.errors import BadInput
from afterword.home import Home
from afterword.projects import Project
from afterword.recall.heat import unretired
from afterword.records import Memory, Saved, Source, new_id, short
from afterword.store import folding, memories
from afterword.text import changes, repeats
from afterword.text.gist import sentences
from afterword.text.statements import read
from afterword.text.terms import overlap


def edit(home: Home, place: Project, old: Memory, edited: Memory, reason: str = "edited") -> Saved:
    """`edited` is the old memory with other text, kind, cues or tags. It becomes the next version."""
    if old.kind in curation.OCCASIONS or edited.kind in curation.OCCASIONS:
        raise BadInput("A prediction or an outcome is a record, and cannot be edited. Forget it and make a new one.")
    if replace(edited, text=tidy(edited.text)) == old:
        return Saved(old.id, "duplicate")
    claim = old.claim
    if claim and claim.value.lower() in old.text.lower() and claim.value.lower() not in edited.text.lower():
        claim = None
    successor = replace(
        _stated_now(home, edited),
        claim=claim,
        supersedes=(old.id,),
        file_hashes=hashes_for(home, old, place),
        data=unretired(old),
    )
    return save(home, successor, reason=reason, place=place)


def revise(home: Home, place: Project, old: Memory, evidence: str) -> Saved:
    """The evidence takes the place of the sentences that it departs from, and the others stay.

    Evidence that departs from nothing is saved like any note, and so strengthens the memory if it repeats it.
    """
    if len(evidence) > curation.LONGEST_STATEMENT or not (evidence := tidy(evidence)):
        raise BadInput(
            f"Give the evidence as one statement of at most {curation.LONGEST_STATEMENT} characters. "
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
    saved = save(home, _stated_now(home, note), reason=f"evidence about {short(old.id)}")
    if outdated and saved.id != old.id and old.id not in saved.conflicts and (new := memories.get(home.db, saved.id)):
        with home.change(f"departs from {short(old.id)}, which is protected") as change:
            change.add(new, folding.LINKED, other=old.id, relation="conflicts")
        return replace(saved, conflicts=[*saved.conflicts, old.id])
    return saved


def _outdated(text: str, evidence: str) -> list[str]:
    new = read(evidence)
    parts = {part: read(part) for part in sentences(text) if len(part) <= curation.LONGEST_STATEMENT}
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
