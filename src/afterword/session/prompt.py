"""What a prompt, or a tool about to run or just failed, brings to mind."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from afterword.records import short
from afterword.search import rules
from afterword.session import earlier, failures, reminders, triggers, workflows
from afterword.session.block import Block, Budget, Offer, as_use, line, may_inject, offer_memory, pack, together
from afterword.session.scene import Scene
from afterword.store import memories
from afterword.text import sizes
from afterword.text.phrases import plain
from afterword.text.prompts import without_pastes, without_preamble
from afterword.text.shell import error_lines, paths_in

_BUDGET = Budget(items=3, characters=1200, tokens=600)
_WIDTH = 420
_EARLIER = Budget(items=2, characters=1700, tokens=850)
_READ = 20_000


def at_prompt(scene: Scene) -> Block:
    prompt = _readable(scene.moment.prompt)
    if not prompt:
        return Block()
    # A phrase in pasted text was not said by the user.
    said, near = plain(without_pastes(prompt)), list[Offer]()
    workflow = list(workflows.called_for(scene, said))
    asked = [*triggers.fired(scene, said)]
    command = re.match(r"/[\w:-]+(?:\s+|$)", prompt)
    if command:
        offers: Iterator[Offer] = iter(workflow)
    else:
        warnings = failures.warnings(scene, failures.approaches_in(scene, said))
        offers = itertools.chain(
            workflow, reminders.due(scene, said), asked, warnings, _recalled(scene, prompt, "fits the prompt", near)
        )
    extra = "".join(map(line, workflow))
    budget = Budget(
        _BUDGET.items + len(workflow), _BUDGET.characters + sizes.units(extra), _BUDGET.tokens + sizes.tokens(extra)
    )
    # A slash command's arguments are often the whole task.
    return _with_earlier_work(scene, pack(offers, budget, scene.seen), prompt[command.end() if command else 0 :], near)


def at_brief(scene: Scene, brief: str) -> Block:
    """An agent wrote it, so it sets off no workflow, trigger or reminder."""
    brief, near = _readable(brief), list[Offer]()
    recalled = _recalled(scene, brief, "fits the brief", near) if brief else ()
    return _with_earlier_work(scene, pack(recalled, _BUDGET, scene.seen), brief, near)


def _readable(prompt: str) -> str:
    prompt = without_preamble(prompt)
    return prompt if len(prompt) <= _READ else f"{prompt[: _READ // 2]}\n{prompt[-_READ // 2 :]}"


def _with_earlier_work(scene: Scene, block: Block, prompt: str, near: list[Offer]) -> Block:
    work = pack(earlier.for_prompt(scene, prompt, near) if prompt else (), _EARLIER, scene.seen)
    return together([block, work, Block(missed=tuple(near))])


def at_tool(scene: Scene) -> Block:
    moment = scene.moment
    if moment.error is not None:
        known = itertools.islice(failures.known_fixes(scene.home, scene.project.key, moment.error), 2)
        noted = itertools.islice(
            _recalled(scene, "\n".join(error_lines(moment.error)), "fits the error", [], strict=True), 2
        )
        return pack(itertools.chain(known, noted), _BUDGET, scene.seen)
    warnings = failures.warnings(scene, [moment.command] if moment.command and moment.kind == "before_tool" else [])
    named = [scene.project.relative(path, moment.folder) for path in paths_in(moment.command)]
    # Some hosts read files only through the shell, so a command's paths count too.
    history = earlier.for_files(scene, [*scene.files, *(named if moment.host != "claude" else ())])
    return pack(
        itertools.chain(warnings, reminders.due(scene), _file_notes(scene, named), history), _BUDGET, scene.seen
    )


def _file_notes(scene: Scene, named: list[str]) -> Iterator[Offer]:
    """A note on a folder covers its files."""
    folders = [file[:at] for file in scene.files for at, letter in enumerate(file) if letter == "/" and at]
    paths = [*scene.files, *named, *folders]
    found = memories.about_files(scene.db, scene.project.key, paths) if paths else []
    unseen = [memory for memory in found if may_inject(memory, scene.moment.host) and memory.id not in scene.seen]
    for memory in scene.checked(sorted(unseen, key=lambda memory: memory.source.by_model)[:6]):
        file = next(path for path in paths if path in memory.files)
        yield as_use(offer_memory(memory, "a note on a file in use", _WIDTH, f"about {file}"))


def _recalled(scene: Scene, text: str, reason: str, near: list[Offer], *, strict: bool = False) -> Iterator[Offer]:
    """What nearly fitted is added to `near`."""
    if not scene.home.until_changed(
        ("count", scene.project.key), lambda: memories.count_active(scene.db, scene.project.key)
    ):
        return
    from afterword.search import relevance

    scope = memories.Scope(project=scene.project.key, without_kinds=("prediction", "outcome", "episode"))
    in_force = rules.in_force(scene.home, scene.project, scene.moment.folder, paths_in(text))
    fits = [
        (m, fit + rules.shift(in_force, m))
        for m, fit in relevance.fitting(scene.home, rules.narrowed(scene.home, scope, in_force), text)
    ]
    bar = relevance.SURE if strict else relevance.SPEAK
    for memory, fit in sorted(fits, key=lambda pair: -pair[1]):
        if not may_inject(memory, scene.moment.host) or memory.id in scene.seen:
            continue
        if fit >= bar:
            rivals = memories.conflicts(scene.db, [memory.id]).get(memory.id, [])
            notes = [f"conflicts with {', '.join(map(short, rivals[:3]))}"] if rivals else []
            yield from (
                as_use(offer_memory(one, f"{reason} ({fit:.2f})", _WIDTH, *notes)) for one in scene.checked([memory])
            )
        elif fit >= bar / 2 and len(near) < 2:
            near.append(Offer(memory.id, "", f"{reason} too weakly ({fit:.2f}, needs {bar:.2f})"))
