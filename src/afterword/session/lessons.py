"""The lessons that concern a command, an edit or an error. They are matched by name, which costs a tool's hook nothing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from afterword.english.orders import comes_before
from afterword.home import Home
from afterword.records import STANDING, Memory
from afterword.session.block import Offer, as_use, may_brief, offer_memory
from afterword.session.scene import Scene
from afterword.store import attempts, curation
from afterword.text.diagnostics import ERROR, SUFFIX, Diagnostic
from afterword.text.terms import terms

_KINDS = (*STANDING, "pitfall", "procedure")
_MOST_LESSONS = 600
_WIDTH = 300
_MOST_AT_ONCE = 2
# A name that more lessons hold singles out none.
_FEW = 3
_STEP = re.compile(r"(?:^|[;&|\n(])\s*(?:\w+=\S* +)*([a-z][\w.-]*)((?: +[a-z][\w:-]*(?![^\s;&|)])){0,2})")
_QUOTED = re.compile(r"`([^`\n]{3,200})`")
_NAME = re.compile(r"(?<![\w-])--[a-z][\w-]{2,}|@[\w-]+/[\w-]+|\b\w*(?:[a-z][A-Z]|[A-Z]_[A-Z]|[A-Z]\d{3})\w*")
_EDITORS = re.compile(r"edit|write|replace|patch", re.IGNORECASE)
_WORDS_OF_STEPS = {
    step: terms(words)
    for step, words in {
        "git commit": "commit",
        "git push": "push PR pull",
        "git checkout": "branch",
        "git switch": "branch",
        "git merge": "merge",
        "git rebase": "rebase",
        "git stash": "stash",
        "gh pr": "PR pull",
    }.items()
}


@dataclass
class _Index:
    """Each list has the most often repeated first."""

    every: list[Memory]
    by_command: dict[str, list[Memory]] = field(default_factory=lambda: defaultdict(list))
    by_word: dict[str, list[Memory]] = field(default_factory=lambda: defaultdict(list))  # standing rules only
    by_suffix: dict[str, list[Memory]] = field(default_factory=lambda: defaultdict(list))


def _index(home: Home, project: str) -> _Index:
    def read() -> _Index:
        index = _Index(
            [one for one in curation.most_repeated(home.db, project, _KINDS, _MOST_LESSONS) if not one.author]
        )
        for memory in index.every:
            text = memory.text[:600]
            if suffix := memory.data.get(SUFFIX):
                index.by_suffix[suffix].append(memory)
                continue
            # A recurring error names the command that fails first, and then its cures.
            quoted = _QUOTED.findall(text)[: 1 if ERROR in memory.data else 4]
            for command in {*(step for one in quoted for step in _steps(one)[-1:] if " " in step), *comes_before(text)}:
                index.by_command[command].append(memory)
            for word in set(terms(text)) if memory.kind in STANDING else ():
                index.by_word[word].append(memory)
        return index

    return home.until_changed(("lessons by name", project), read)


def _steps(command: str) -> list[str]:
    """The program and subcommands of each step."""
    return [
        " ".join(f"{program}{words}".split()) for program, words in _STEP.findall(command[:1000]) if program != "cd"
    ]


def for_command(scene: Scene) -> Iterator[Offer]:
    index, command = _index(scene.home, scene.project.key), scene.moment.command
    starts = [" ".join(step.split()[:length]) for step in _steps(command) for length in (3, 2)] if index.every else []
    named = [one for start in starts for one in index.by_command.get(start, ()) if one.id not in scene.seen]
    likely = [one for one in named if ERROR not in one.data or _often_fails(scene, command)]
    # A rule that had no room in the briefing comes when its step does.
    words = [word for start in starts for word in _WORDS_OF_STEPS.get(start, ())]
    return _offers(
        scene, [*likely, *(one for word in words for one in index.by_word.get(word, ()))], "a lesson on this command"
    )


def _often_fails(scene: Scene, command: str) -> bool:
    """`git status` failed twice in a year. That lesson can wait for the error."""
    runs = attempts.archived(scene.db, scene.project.key, attempts.shape_of(command), 12)
    return bool(runs) and 4 * sum(bool(run.failed) for run in runs) >= len(runs)


def for_edit(scene: Scene) -> Iterator[Offer]:
    """What the linter keeps finding in such files, while it can still be avoided, and the rules on files of that name."""
    if not scene.files or not _EDITORS.search(scene.moment.tool):
        return iter(())
    index, file = _index(scene.home, scene.project.key), PurePosixPath(scene.files[0])
    findings = [one for one in index.by_suffix.get(file.suffix, [])[:_MOST_AT_ONCE] if len(one.repeats) >= 2]
    rules = [one for word in terms(file.stem) for one in index.by_word.get(word, [])[: 3 * _MOST_AT_ONCE]]
    return _offers(scene, [*findings, *rules], "a lesson on such files")


def for_errors(scene: Scene, errors: Iterable[Diagnostic]) -> dict[str, Offer]:
    """By each error's key."""
    every, found = _index(scene.home, scene.project.key).every, {}
    for error in errors if every else ():
        meant = [one for one in every if one.data.get(ERROR) == error.fingerprint]
        written = [one for one in every if ERROR not in one.data]
        for name in () if meant else filter(None, [error.rule, *_NAME.findall(error.text)[:4]]):
            holding = [
                one for one in written if name in one.text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", one.text)
            ]
            meant += holding if len(holding) <= _FEW else []
        for memory in scene.checked([one for one in meant if may_brief(one, scene.moment.host)])[:1]:
            found[error.key] = as_use(offer_memory(memory, "a lesson on this error", _WIDTH + 120))
    return found


def _offers(scene: Scene, found: list[Memory], reason: str) -> Iterator[Offer]:
    unseen = {one.id: one for one in found if one.id not in scene.seen and may_brief(one, scene.moment.host)}
    for memory in scene.checked([*unseen.values()][:_MOST_AT_ONCE]):
        yield offer_memory(memory, reason, _WIDTH)
