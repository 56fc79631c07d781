"""What is kept of a memory that a teammate wrote. Nothing in it was validated here, and the ledger cannot be edited."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime

from afterword.records import KINDS, Claim, Memory, Source
from afterword.text.sizes import one_line

_LONGEST_TEXT = 100_000
_LONGEST_LABEL = 1000
_MOST_LABELS = 100


def tamed(memory: Memory) -> Memory:
    """Within the limits that a local save must keep. Raises `ValueError` if nothing usable is left."""
    if not memory.text.strip():
        raise ValueError("no text")
    return replace(
        memory,
        kind=memory.kind if memory.kind in KINDS else "note",
        text=memory.text[:_LONGEST_TEXT],
        created=_time(memory.created),
        deadline=memory.deadline and _time(memory.deadline),
        source=_source(memory.source),
        cues=_labels(memory.cues),
        tags=_labels(memory.tags),
        # Cited files are opened to see whether they have changed, so a teammate may name only the project's own.
        files=tuple(path for path in _labels(memory.files) if _is_inside(path)),
        file_hashes={path: mark for path, mark in memory.file_hashes.items() if _is_inside(path)},
        salience=_share(memory.salience),
        confidence=_share(memory.confidence),
        key=_label(memory.key),
        claim=memory.claim and Claim(_label(memory.claim.key) or "", _label(memory.claim.value) or ""),
        supersedes=_labels(memory.supersedes),
        derived_from=_labels(memory.derived_from),
    )


def _source(source: Source) -> Source:
    return Source(
        name=one_line(source.name, 100) or "teammate",
        host=source.host and one_line(source.host, 100),
        conversation=_label(source.conversation),
        turn=_label(source.turn),
        time=source.time and _time(source.time),
        speaker=source.speaker and one_line(source.speaker, 100),
        locator=_label(source.locator),
        authority=_share(source.authority),
    )


def _label(text: str | None) -> str | None:
    return text and one_line(text, _LONGEST_LABEL)


def _labels(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_label, given[:_MOST_LABELS]))))


def _share(value: float) -> float:
    return min(1.0, max(0.0, value))


def _time(time: datetime) -> datetime:
    if time.year < 1970:
        raise ValueError("before 1970")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _is_inside(path: str) -> bool:
    return not path.startswith(("/", "\\", "~")) and path[1:2] != ":" and ".." not in path.replace("\\", "/").split("/")
