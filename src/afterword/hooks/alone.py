"""Answering a hook with no worker: start one for next time, and use the word index in this process."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from afterword import background, problems
from afterword.home import Home
from afterword.session.hook import answer


def answer_alone(folder: str, host: str, event: str, off: list[str], payload: bytes, *, deaf: bool) -> bytes:
    path = Path(folder)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    try:
        with contextlib.closing(Home(path, models="none", patience=0.3)) as home:
            if deaf:
                background.check_on(path)
            else:
                background.start(path)
            return answer(home, host, event, off, payload)
    except Exception as error:  # noqa: BLE001 - a process edge
        problems.record(path, f"{event} hook", error)
        return b""
