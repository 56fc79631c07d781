"""What a tool that is about to run, or has just failed, brings to mind."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from afterword.session import earlier, failures, lessons, reminders
from afterword.session.block import Block, Budget, Offer, as_use, may_inject, offer_memory, pack
from afterword.session.recalled import WIDTH, recalled
from afterword.session.scene import Scene
from afterword.store import memories
from afterword.text.diagnostics import diagnostics
from afterword.text.shell import error_lines, paths_in

_BUDGET = Budget(items=3, characters=1200, tokens=600)


def at_tool(scene: Scene) -> Block:
    moment = scene.moment
    if moment.error is not None:
        return pack(_for_failure(scene, moment.error), _BUDGET, scene.seen)
    is_ahead = moment.command and moment.kind == "before_tool"
    named = [scene.project.relative(path, moment.folder) for path in paths_in(moment.command)]
    offers = itertools.chain(
        failures.warnings(scene, [moment.command] if is_ahead else []),
        reminders.due(scene),
        _file_notes(scene, named),
        # Some hosts read files only through the shell, so there a command's paths count too.
        earlier.for_files(scene, [*scene.files, *(named if moment.host != "claude" else ())]),
        lessons.for_command(scene) if is_ahead else lessons.for_edit(scene),
    )
    return pack(offers, _BUDGET, scene.seen)


def _for_failure(scene: Scene, output: str) -> Iterator[Offer]:
    errors = diagnostics(output)
    known = lessons.for_errors(scene, errors)
    yield from known.values()
    yield from itertools.islice(failures.known_fixes(scene.home, scene.project.key, output, covered=known), 2)
    # That a file could not be read or edited is a slip, and its message quotes the file.
    if not known and not scene.files:
        text = "\n".join([error.text for error in errors[:3]] or error_lines(output))
        yield from itertools.islice(recalled(scene, text, "fits the error", [], strict=True), 2)


def _file_notes(scene: Scene, named: list[str]) -> Iterator[Offer]:
    """A note on a folder covers its files."""
    folders = [file[:at] for file in scene.files for at, letter in enumerate(file) if letter == "/" and at]
    paths = [*scene.files, *named, *folders]
    found = memories.about_files(scene.db, scene.project.key, paths) if paths else []
    unseen = [memory for memory in found if may_inject(memory, scene.moment.host) and memory.id not in scene.seen]
    for memory in scene.checked(sorted(unseen, key=lambda memory: memory.source.by_model)[:6]):
        file = next(path for path in paths if path in memory.files)
        yield as_use(offer_memory(memory, "a note on a file in use", WIDTH, f"about {file}"))
