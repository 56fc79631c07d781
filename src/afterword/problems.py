"""Where a hook or the worker, which must never show an error, leaves it for `doctor`."""

from __future__ import annotations

import contextlib
import traceback
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.text.secrets import redact
from afterword.text.sizes import one_line
from afterword.times import utc_now

_LONGEST_LOG = 64_000


def describe(error: BaseException) -> str:
    """A foreign error is given by its type and place only, because its message may quote the user's text."""
    if isinstance(error, AfterwordError):
        return one_line(redact(str(error)), 400)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{f' ({error.strerror})' if isinstance(error, OSError) else ''}{place}"


def record(home: Path, doing: str, error: BaseException) -> None:
    with contextlib.suppress(OSError):
        log = home / "errors.log"
        log.touch(0o600)
        if log.stat().st_size > _LONGEST_LOG:
            log.write_text("".join(f"{line}\n" for line in recent(home, 50)), encoding="utf-8")
        with log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{utc_now():%Y-%m-%dT%H:%M:%SZ} {doing}: {describe(error)}\n")


def recent(home: Path, count: int) -> list[str]:
    try:
        return (home / "errors.log").read_text(encoding="utf-8", errors="replace").splitlines()[-count:]
    except OSError:
        return []
