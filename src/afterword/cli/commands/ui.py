"""`ui`."""

from __future__ import annotations

import json
import os
import sys
import threading

import click

from afterword.api.remote import Remote
from afterword.cli.declare import EVERYDAY, Run, command


@command("ui", EVERYDAY)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(run: Run, port: int, no_open: bool) -> None:
    """Open a local web page to see and correct what is remembered."""
    import webbrowser

    from afterword.web.server import serve

    def ready(address: str) -> None:
        click.echo(json.dumps({"url": address}) if run.as_json else address)
        if sys.stderr.isatty():
            run.warn("Whoever has this address can read and change your memory. Ctrl-C stops the server.")
        if not no_open and _has_browser():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    run.memory.overview(project=run.project)  # an unknown project is refused here, and not on the page
    serve(Remote, run.project, port, ready)


def _has_browser() -> bool:
    """With no desktop, `webbrowser` would start a text browser in this terminal."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
