"""The command line: parse, call the library, print."""

from __future__ import annotations

import importlib
import io
import os
import pkgutil
import sys

import click

from afterword import problems
from afterword.cli import commands
from afterword.cli.declare import root
from afterword.errors import AfterwordError, BadInput
from afterword.home import home_path
from afterword.text.clean import clean


def every_command() -> click.Group:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return root


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Under LANG=C, arguments and paths would otherwise be read as ASCII.
        os.execv(sys.executable, [sys.executable, "-I", "-X", "utf8", "-m", "afterword", *sys.argv[1:]])
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Our matrices are small, and BLAS's threads cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        every_command().main(prog_name="afterword")
    except AfterwordError as error:
        _fail(str(error), 2 if isinstance(error, BadInput) else 1)
    except OSError as error:
        _fail(
            f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}. Check the path and the disk.",
            1,
        )
    except Exception as error:
        if os.environ.get("AFTERWORD_DEBUG"):
            raise
        problems.record(home_path(), "a command", error)
        _fail(f"Unexpected {problems.describe(error)}. Run `afterword doctor`; AFTERWORD_DEBUG=1 shows the details.", 1)


def _fail(message: str, code: int) -> None:
    click.echo(f"Error: {clean(message)}", err=True)
    sys.exit(code)
