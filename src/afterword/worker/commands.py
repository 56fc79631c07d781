"""Commands that run in the worker, which has everything imported already. `cli.handoff` sends them."""

from __future__ import annotations

import contextlib
import io
import marshal
import os
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

import click

from afterword.api.served import Declined, Served
from afterword.cli import every_command, handoff, terminal
from afterword.cli.declare import Requester
from afterword.errors import AfterwordError
from afterword.home import agent_session


class _Current(threading.local):
    """The streams of the caller that this thread serves."""

    def __init__(self) -> None:
        self.terminals = [False] * 3
        self.printed: list[tuple[int, str]] = []


_current = _Current()
_turn = threading.Lock()
# By then the caller would have imported everything itself.
_LONGEST_TURN = 0.5


class _Stream(io.TextIOBase):
    """Takes the place of a standard stream, so that a command needs to know nothing of where it runs."""

    encoding, errors = "utf-8", "replace"

    def __init__(self, number: int) -> None:
        self._number = number

    def isatty(self) -> bool:
        return _current.terminals[self._number]

    def write(self, text: str) -> int:
        _current.printed.append((self._number, "" + text))  # click tells text from binary streams by the TypeError
        return len(text)

    def read(self, *_: object) -> NoReturn:
        raise Declined

    readline = read

    @property
    def buffer(self) -> NoReturn:
        raise Declined


def take_streams() -> None:
    sys.stdin, sys.stdout, sys.stderr = map(_Stream, range(3))


@contextlib.contextmanager
def _entering(folder: str) -> Iterator[None]:
    """A process has one current folder, so commands take turns. All else in the worker names whole paths."""
    if not _turn.acquire(timeout=_LONGEST_TURN):
        raise Declined
    try:
        try:
            os.chdir(folder)
        except OSError as error:
            raise Declined from error
        yield
    finally:
        os.chdir(os.sep)
        _turn.release()


def perform(library: Served, request: int, body: bytes) -> bytes:
    arguments, folder, environment, _current.terminals = marshal.loads(body)
    # Days are the caller's, and a process has one time zone.
    if environment.get("TZ") != os.environ.get("TZ"):
        raise Declined
    printed = _current.printed = []
    caller = Requester(library, lambda text: printed.append((handoff.PAGED, text)))
    try:
        with _entering(folder), library.acting_for(agent_session(environment), request):
            colour = terminal.colour(environment)
            code = every_command().main(arguments, "afterword", standalone_mode=False, obj=caller, color=colour)
    except AfterwordError as error:
        message, code = terminal.failure(error)
        printed.append((2, message))
    except SystemExit as leaving:
        code = leaving.code
    except (click.ClickException, click.Abort) as error:
        # How a usage message is laid out depends on the caller's terminal.
        raise Declined from error
    finally:
        _current.terminals, _current.printed = [False] * 3, []
    return marshal.dumps((code or 0, printed))
