"""Marking a conversation as off the record before anything slow is imported, so that the deadline cannot lose the mark."""

from __future__ import annotations

import contextlib
import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.files import write_atomically

# What the hosts call a conversation's id. Asking them would mean importing them.
_NAMES = ("session_id", "sessionId")


def mark(home: Path, payload: bytes) -> None:
    """It leaves the least of `session.notes.Notes` in the spool."""
    with contextlib.suppress(AfterwordError, OSError, ValueError, AttributeError, RecursionError):
        for conversation in filter(None, map(json.loads(payload).get, _NAMES)):
            notes = {"time": datetime.now(UTC).isoformat(), "conversation": conversation, "project": "", "mute": True}
            name = f"off-{hashlib.sha256(conversation.encode()).hexdigest()[:32]}.json"
            (home / "spool").mkdir(0o700, exist_ok=True)
            write_atomically(home / "spool" / name, json.dumps(notes))
