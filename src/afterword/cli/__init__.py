"""The command line: parse, call the library, print.

Importing the parser and the library takes twenty times as long as starting Python, so this file does neither until it knows
that the worker will not run the command.
"""

import io
import os
import sys

from afterword.cli import handoff, terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    import click


def every_command() -> "click.Group":
    from afterword.cli.root import root

    return root.complete()


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Under LANG=C, arguments and paths would otherwise be read as ASCII. Windows never gets here.
        os.execv(sys.executable, [sys.executable, "-I", "-X", "utf8", "-m", "afterword", *sys.argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Our matrices are small, and BLAS's threads cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        handoff.try_in_worker(sys.argv[1:])
        # On Windows, click would otherwise expand `*` and `%NAME%` in a memory's text.
        every_command().main(prog_name="afterword", color=terminal.colour(os.environ), windows_expand_args=False)
    except KeyboardInterrupt:
        # As click does, once it has been imported.
        sys.stderr.write("\nAborted!\n")
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - a process edge
        message, code = terminal.failure(error)
        sys.stderr.write(message)
        sys.exit(code)
