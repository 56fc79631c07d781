"""Which guards a command or an edit runs into, and whether what one waits for has happened."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from afterword.ingest import work
from afterword.items import Guard
from afterword.records import ToolCall
from afterword.text.command_line import Command, read
from afterword.text.patterns import CommandPattern, covers

# A run with one of these succeeds without having done anything.
_ONLY_TELLS = frozenset({"--help", "--version", "--dry-run", "--collect-only", "--list"})


@dataclass(frozen=True, slots=True)
class Match:
    guard: Guard
    form: str  # the command or path of the guard's that fitted
    is_edit: bool = False
    words: tuple[str, ...] = ()  # of the command that it fitted


class Matcher:
    """Guards by the program that they name, so that their number costs a command nothing."""

    def __init__(self, guards: Sequence[Guard]) -> None:
        self._paths = [Match(guard, path, is_edit=True) for guard in guards for path in guard.paths]
        self._commands: dict[str, list[tuple[CommandPattern, Match]]] = defaultdict(list)
        for guard in guards:
            for form in guard.commands:
                pattern = CommandPattern.of(form)
                self._commands[pattern.program].append((pattern, Match(guard, form)))

    def command(self, line: str) -> Iterator[Match]:
        """In `make test && git commit`, the shell itself sees to it that the tests come first."""
        for command in read(line).commands if self._commands else ():
            for pattern, match in self._commands.get(command.words[0], ()):
                after = match.guard.after
                if pattern.fits(command) and not (after and any(_is_run(after, one) for one in command.needs)):
                    yield replace(match, words=command.words)

    def edit(self, name: str, whole: str) -> Iterator[Match]:
        """`name` is the file's path from the project's root. Outside the project, only its last part counts."""
        name = PurePath(name).name if PurePath(name).is_absolute() else name
        return (one for one in self._paths if covers(one.form, whole if PurePath(one.form).is_absolute() else name))


def progress(after: str, calls: Sequence[ToolCall]) -> work.Outcome | None:
    """How the command that a guard waits for has fared since the last edit. None if it has not been run."""
    found = None
    for call in reversed(work.since_last_edit(calls)[1]):
        result = work.outcome(call, lambda command: _is_run(after, command))
        if result in ("passed", "failed"):
            return result
        found = found or result
    return found


def _is_run(after: str, command: Command) -> bool:
    return CommandPattern.of(after).fits(command) and _ONLY_TELLS.isdisjoint(set(command.words) - set(after.split()))
