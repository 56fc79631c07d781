"""Handing an everyday command to the worker, as a hook does. It imports only what Python has loaded anyway."""

import marshal
import os
import sys

from afterword import wire
from afterword.cli import terminal

# Only commands that end soon, reach the store through `Run.memory` and read no variables of their own.
_QUICK = ("recall", "search", "remember", "status", "list", "show", "why", "conversations", "resume")
# Standard input stays with this process, and help is laid out for its terminal.
_NEED_THIS_PROCESS = {"-", "-h", "--help"}
# In place of a stream's number: standard output, through the pager if it is long.
PAGED = 3


def try_in_worker(arguments: list[str]) -> None:
    """Exits as the command did. Returns if the command is still to be run."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    if not arguments or arguments[0] not in _QUICK or None in streams:
        return
    if _NEED_THIS_PROCESS.intersection(arguments):
        return
    home, request = os.path.expanduser(os.environ.get("AFTERWORD_HOME") or "~/.afterword"), wire.new_request()  # noqa: PTH111
    try:
        body = marshal.dumps((arguments, os.getcwd(), dict(os.environ), [one.isatty() for one in streams]))  # noqa: PTH109
    except OSError:
        return  # the current folder is gone
    try:
        reply = wire.ask_patiently(os.path.abspath(home), ["command", str(request)], body)  # noqa: PTH100
    except TimeoutError:
        reply = None
    if not reply:
        from afterword.api.remote import take_over
        from afterword.home import home_path

        take_over(home_path(), request, is_silent=reply is None)
    elif reply[:1] == wire.ANSWERED:
        code, printed = marshal.loads(reply[1:])
        _print(printed)
        sys.exit(code)


def _print(printed: list[tuple[int, str]]) -> None:
    try:
        for number, text in printed:
            if number == PAGED:
                terminal.page(text)
            else:
                stream = sys.stdout if number == 1 else sys.stderr
                stream.write(text)
                stream.flush()
    except BrokenPipeError:
        # As click does. Exiting normally would try to flush again, and complain.
        os._exit(1)
