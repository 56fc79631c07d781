"""Saving a survey of a project, so that a rerun changes only what changed."""

from __future__ import annotations

from pathlib import Path

from afterword.errors import BadInput
from afterword.home import Home
from afterword.hosts import instruction_files
from afterword.ingest import repository
from afterword.learn.results import Seed
from afterword.learn.seed.survey import LAYOUT, Surveyed, survey
from afterword.memory.fingerprints import hashes_for
from afterword.memory.save import save
from afterword.projects import Project
from afterword.records import SEEDED, Memory, Source, new_id
from afterword.store import fold, memories
from afterword.text.sizes import count

_SOURCE, _TAG = "model:seed", "seed"


def seed(home: Home, place: Project, *, dry_run: bool) -> list[Seed]:
    if place.root is None or not place.root.is_dir():
        raise BadInput(f"The folder of {place.name} is not on this machine. Give --project DIR.")
    if place.root.resolve() in (Path.home().resolve(), Path(place.root.anchor)):
        raise BadInput(f"{place.root} is not a project. Run `afterword seed` in a project's folder.")
    storable, run = home.storable(), new_id()
    tagged = memories.listed(home.db, memories.Scope(project=place.key, tag=_TAG))
    earlier = {
        old.key.removeprefix(SEEDED): old for old in tagged if old.key and old.source.name == _SOURCE and not old.author
    }
    seeds = []
    for finding in survey(place.root, place.name, storable):
        memory = _memory(home, place, finding, storable(finding.text))
        seeds.append(
            _plant(home, place, finding.name, memory, earlier.pop(finding.name, None), None if dry_run else run)
        )
    if earlier and not dry_run:
        _retire(home, list(earlier.values()), next((seed.id for seed in seeds if seed.name == LAYOUT), None), run)
    if not dry_run and (commits := repository.read(home, place)):
        seeds.append(Seed("git history", "created", f"{count(commits, 'commit')} with a reason in its message."))
    return seeds + [Seed(name, "removed", old.text, old.id) for name, old in earlier.items()]


def _memory(home: Home, place: Project, finding: Surveyed, text: str) -> Memory:
    now, file = home.now(), Path(place.root or "", finding.name)
    is_loaded = file.name.lower() in instruction_files.OWNERS
    return Memory(
        id=new_id(),
        text=text.strip(),
        created=now,
        source=Source(name=_SOURCE, time=now, locator=finding.file),
        project=place.key,
        cues=finding.cues,
        tags=(_TAG, *instruction_files.tags_for(file)) if is_loaded else (_TAG,),
        files=(finding.file,) if finding.file else (),
        salience=finding.salience,
        key=f"{SEEDED}{finding.name}",
    )


def _plant(home: Home, place: Project, name: str, memory: Memory, old: Memory | None, run: str | None) -> Seed:
    """With no run, nothing is written."""
    if old and memories.wording(old.text) == memories.wording(memory.text):
        if run and (hashes := hashes_for(home, memory, place)) != old.file_hashes:
            with home.change("its file changed, and still says the same", run) as change:
                change.add(old, fold.CHANGED, fields={"file_hashes": hashes})
        return Seed(name, "unchanged", old.text, old.id)
    if run is None:
        unwanted = any(same.status == "forgotten" for same in memories.with_wording(home.db, place.key, memory.text))
        return Seed(name, "skipped" if unwanted else "updated" if old else "created", memory.text)
    try:
        saved = save(home, memory, reason="read from the project's files", run=run, place=place)
    except BadInput:
        return Seed(name, "skipped", "")
    if saved.outcome == "duplicate":
        return Seed(name, "skipped", memory.text)
    return Seed(name, "updated" if old else "created", memory.text, saved.id)


def _retire(home: Home, gone: list[Memory], layout: str | None, run: str) -> None:
    """The new layout supersedes them. Forgetting would keep them out for good, even when a branch brings the file back."""
    with home.change("no longer among the project's files", run) as change:
        for old in gone:
            if layout:
                change.add(old, fold.SUPERSEDED, by=layout)
            else:
                change.add(old, fold.FORGOTTEN)
