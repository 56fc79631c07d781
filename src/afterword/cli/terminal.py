"""Colour, paging and error messages. Every command imports this, so it imports the rest only when needed."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def colour(environment: "Mapping[str, str]") -> bool | None:
    """As click takes it: None is colour in a terminal, and none in a pipe."""
    return False if environment.get("NO_COLOR") or environment.get("TERM") == "dumb" else None


def page(text: str) -> None:
    """Print to standard output, through the user's pager if a person is there and it does not fit their screen."""
    if sys.stdout.isatty() and _overflows(text) and os.environ.get("PAGER") != "":
        from afterword.home import agent_session

        # An agent may run commands in a terminal too, and would wait in the pager for ever.
        if not agent_session(os.environ):
            import click

            # Git's choice: keep colours, and leave the text on the screen.
            os.environ.setdefault("LESS", "FRX")
            click.echo_via_pager(text, color=colour(os.environ))
            return
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def _overflows(text: str) -> bool:
    try:
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
    except OSError:
        return False  # Windows calls its null device a terminal
    return bool(columns and rows) and sum(len(line) // (columns + 1) + 1 for line in text.split("\n")) >= rows


def failure(error: Exception) -> tuple[str, int]:
    """What to print, and the exit code."""
    from afterword import problems
    from afterword.errors import AfterwordError, BadInput
    from afterword.home import home_path
    from afterword.text.clean import clean

    if isinstance(error, AfterwordError):
        message = str(error)
    elif isinstance(error, OSError):
        message = (
            f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}. Check the path and the disk."
        )
    elif os.environ.get("AFTERWORD_DEBUG"):
        raise error
    else:
        problems.record(home_path(), "a command", error)
        message = f"Unexpected {problems.describe(error)}. Run `afterword doctor`; AFTERWORD_DEBUG=1 shows the details."
    return f"Error: {clean(message)}\n", 2 if isinstance(error, BadInput) else 1
