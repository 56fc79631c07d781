"""The patterns in which a user names files and commands, and whether one fits."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from afterword.errors import BadInput
from afterword.text.sizes import one_line

if TYPE_CHECKING:
    from afterword.text.command_line import Command

# Their operands are a list, of which the first is no subcommand.
_TAKE_LISTS = frozenset(
    "rm rmdir cp mv ln cat less head tail touch mkdir chmod chown kill pkill killall make rake gradle gradlew mvn".split()
)
# Their `-name` is one flag, and not four.
_LONG_FLAGS = frozenset("find go java javac terraform tofu ffmpeg openssl xcodebuild gcc clang sqlite3".split())
_GIT_VALUED = frozenset("-C -c --git-dir --work-tree --namespace".split())
_BUNDLE = re.compile(r"-[A-Za-z]{2,5}")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_PROGRAM = re.compile(r"\w[\w.+@:-]*")
_EXAMPLE = 'Give one command, as in `afterword guard add "git push --force"`.'


def covers(pattern: str, path: str) -> bool:
    """A file, anything in a folder, or a glob. One with no slash also matches a file's name alone."""
    if pattern == "." or f"{path}/".startswith(f"{pattern.rstrip('/')}/"):
        return True
    if "**/" in pattern and fnmatch.fnmatch(path, pattern.replace("**/", "")):
        return True
    return fnmatch.fnmatch(path, pattern) or ("/" not in pattern and fnmatch.fnmatch(path.rpartition("/")[2], pattern))


class _Operand(NamedTuple):
    word: str
    may_be_value: bool  # of the flag before it; only the program knows


@dataclass(frozen=True, slots=True)
class CommandPattern:
    """It fits a command that has all of its words, and perhaps more."""

    program: str
    variables: frozenset[str]
    flags: frozenset[str]
    operands: tuple[_Operand, ...]

    @staticmethod
    @lru_cache(maxsize=1000)
    def of(text: str) -> CommandPattern:
        from afterword.text.command_line import single

        shown, command = repr(one_line(text, 80)), single(text) if len(text) <= 1000 else None
        if not text.strip():
            raise BadInput(f"The command is empty. {_EXAMPLE}")
        if command is None:
            raise BadInput(
                f"{shown} cannot be read as one command with closed quotes and no chain, pipe or redirection. {_EXAMPLE}"
            )
        program = command.words[0]
        if not _PROGRAM.fullmatch(program):
            raise BadInput(f"{shown} does not start with a program's name, so it could mean any command. {_EXAMPLE}")
        if program not in _TAKE_LISTS and any(word.endswith("*") for word in command.words):
            raise BadInput(f"{shown} needs no *: a guard allows for further words by itself. {_EXAMPLE}")
        return _sorted(command)

    def fits(self, command: Command) -> bool:
        if command.words[0] != self.program:
            return False
        found = _sorted(command)
        if not (self.flags <= found.flags and self.variables <= found.variables):
            return False
        words = [operand.word for operand in found.operands]
        fixed = [operand.word for operand in self.operands if not operand.may_be_value]
        if fixed and _SUBCOMMAND.fullmatch(fixed[0]) and self._starts_with_subcommand:
            # `git push` is not `git stash push`.
            first = next((at for at, operand in enumerate(found.operands) if not operand.may_be_value), len(words))
            if fixed[0] not in words[: first + 1]:
                return False
        rest = iter(words)
        return all(word in rest for word in fixed) and all(operand.word in words for operand in self.operands)

    @property
    def _starts_with_subcommand(self) -> bool:
        return self.program not in _TAKE_LISTS and not self.operands[0].may_be_value


@lru_cache(maxsize=8)  # one command is held against many patterns in a row
def _sorted(command: Command) -> CommandPattern:
    program, flags = command.words[0], set[str]()
    operands: list[_Operand] = []
    flag, has_ended = "", False
    for word in command.words[1:]:
        is_message = program == "git" and (flag == "--message" or bool(re.fullmatch(r"-[a-z]*m", flag)))
        if has_ended or is_message or word == "-" or not word.startswith("-"):
            is_subcommand = program == "git" and flag not in _GIT_VALUED and all(old.may_be_value for old in operands)
            operands.append(_Operand(_tidy(word), bool(flag) and not is_subcommand))
            flag = ""
            continue
        name, equals, value = word.partition("=")
        flags.update(_flags(program, name))
        operands += [_Operand(_tidy(value), True)] if equals else []
        flag, has_ended = "" if equals else name, word == "--"
    words = [operand.word for operand in operands]
    # No guard could name this way of forcing, since it differs with every branch.
    if program == "git" and "push" in words[:2] and any(word.startswith("+") for word in words):
        flags.add("--force")
    return CommandPattern(program, frozenset(command.variables), frozenset(flags), tuple(operands))


def _flags(program: str, word: str) -> Iterator[str]:
    """`-rf` is `-r` and `-f`."""
    if _BUNDLE.fullmatch(word) and program not in _LONG_FLAGS:
        yield from (f"-{letter}" for letter in word[1:])
    else:
        yield word


def _tidy(word: str) -> str:
    """`./build/` is `build`."""
    return word.rstrip("/").removeprefix("./") or word
