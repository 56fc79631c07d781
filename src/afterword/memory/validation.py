"""Refusing a bad memory before anything is written."""

from __future__ import annotations

import unicodedata
from collections.abc import Container, Iterable
from dataclasses import replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.records import KINDS, PRIVACY, Claim, Memory
from afterword.store.database import as_json
from afterword.store.fields import NOT_SECRET, texts
from afterword.store.fold import snapshot
from afterword.text.clean import clean, without_private
from afterword.text.secrets import find_secret, fingerprints

LONGEST_TEXT = 100_000
LONGEST_LABEL = 1000
MOST_LABELS = 100
_LONGEST_PATH = 5000


def tidy(text: str) -> str:
    return without_private(clean(text)).strip()


def labels(given: Iterable[str] | str, what: str) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(label, str) for label in listed):
        raise BadInput(f"Each {what} must be text.")
    kept = tuple(dict.fromkeys(label for raw in listed if (label := " ".join(tidy(raw).split()))))
    if len(kept) > MOST_LABELS or any(len(label) > LONGEST_LABEL for label in kept):
        raise BadInput(f"Give at most {MOST_LABELS} {what}s of at most {LONGEST_LABEL:,} characters each.")
    return kept


def claim_of(key: str, value: str) -> Claim:
    key, value = (" ".join(unicodedata.normalize("NFC", tidy(str(part))).split()) for part in (key, value))
    if not key or not value:
        raise BadInput("A claim needs both a key and a value, as in db.engine=postgres.")
    return Claim(key.lower(), value)


def check_kind(kind: str) -> str:
    if kind.strip().lower() not in KINDS:
        raise BadInput(f"There is no kind {kind!r}. Use one of: {', '.join(KINDS)}.")
    return kind.strip().lower()


def check_share(name: str, value: float) -> None:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadInput(f"The {name} must be a number from 0 to 1, not {value!r}.")


def refuse_secrets(home: Home, fields: dict[str, object], allowed: Container[str] = (), way_out: str = "") -> None:
    """Names the field and never the value. What is too long to search is refused too."""
    for name, value in fields.items():
        found = texts(value, name)
        if sum(map(len, found)) > 2 * LONGEST_TEXT:
            raise BadInput(f"There are over {2 * LONGEST_TEXT:,} characters in the {name}. Shorten it.")
        for text in found:
            if kind := find_secret(text, home.settings.privacy.patterns, allowed):
                raise BadInput(
                    f"A secret was found in the {name}: {kind}. Nothing was saved. Say where it is kept instead.{way_out}"
                )


def vouched_for(home: Home, memory: Memory) -> Memory:
    """The memory with a person's word that its present values are no secrets. Later edits and rescans respect that."""
    if home.agent:
        raise BadInput("Only a person may say that something is no secret. Run this from your own terminal.")
    patterns = home.settings.privacy.patterns
    found = {mark for text in texts(snapshot(memory)) for mark in fingerprints(tidy(text[:LONGEST_TEXT]), patterns)}
    return replace(memory, data=memory.data | {NOT_SECRET: sorted(found)}) if found else memory


def _check_lengths(memory: Memory) -> None:
    sources = (memory.source, *memory.repeats)
    limited: dict[str, tuple[int, Iterable[str | None]]] = {
        "text": (LONGEST_TEXT, [memory.text]),
        "key": (LONGEST_LABEL, [memory.key]),
        "claim": (LONGEST_LABEL, [memory.claim.key, memory.claim.value] if memory.claim else []),
        "source": (
            LONGEST_LABEL,
            [part for s in sources for part in (s.name, s.host, s.conversation, s.turn, s.speaker)],
        ),
        "locator": (_LONGEST_PATH, [source.locator for source in sources]),
        "quote": (LONGEST_TEXT, [source.quote for source in sources]),
        "author": (LONGEST_LABEL, [memory.author]),
        "project": (_LONGEST_PATH, [memory.project]),
        "list of related memories": (
            LONGEST_TEXT,
            [as_json([memory.supersedes, memory.derived_from, memory.superseded_by])],
        ),
        "data": (10 * LONGEST_TEXT, [as_json([memory.data, memory.file_hashes])]),
    }
    for name, (limit, values) in limited.items():
        if any(len(value or "") > limit for value in values):
            advice = "Shorten it, or save it in parts." if name == "text" else "Shorten it."
            raise BadInput(f"The {name} has over {limit:,} characters. {advice}")


def validated(home: Home, memory: Memory) -> Memory:
    """The memory with its text tidied, or `BadInput`."""
    _check_lengths(memory)
    source = memory.source
    memory = replace(
        memory,
        kind=check_kind(memory.kind),
        text=tidy(memory.text),
        cues=labels(memory.cues, "cue"),
        tags=labels(memory.tags, "tag"),
        files=labels(memory.files, "file"),
        key=None if memory.key is None else tidy(memory.key),
        claim=memory.claim and claim_of(memory.claim.key, memory.claim.value),
        source=replace(source, name=tidy(source.name), locator=home.agent or (source.locator and tidy(source.locator))),
    )
    for name, text in (("text", memory.text), ("source", memory.source.name), ("key", memory.key)):
        if text == "":
            raise BadInput(f"The {name} is empty, or all of it is private. Give something to keep.")
    for name, share in (
        ("salience", memory.salience),
        ("confidence", memory.confidence),
        ("authority", source.authority),
    ):
        check_share(name, share)
    if memory.privacy not in PRIVACY:
        raise BadInput(f"There is no privacy level {memory.privacy!r}. Use one of: {', '.join(PRIVACY)}.")
    if memory.privacy == "sensitive" and not home.settings.privacy.allow_sensitive:
        raise BadInput(
            "Sensitive memories are off. Allow them with `afterword config set privacy.allow_sensitive true`."
        )
    _check_trust(home, memory)
    allowed = memory.data.get(NOT_SECRET)
    way_out = "" if home.agent else " If it is none, use `afterword remember --not-secret`."
    refuse_secrets(home, snapshot(memory), allowed if isinstance(allowed, list) else (), way_out)
    for repeat in memory.repeats:
        refuse_secrets(home, {"quote": repeat.quote, "source": [repeat.name, repeat.locator]})
    return memory


def _check_trust(home: Home, memory: Memory) -> None:
    if memory.source.verified and home.agent:
        raise BadInput("An agent's session cannot mark a memory verified. Do that from your own terminal.")
    if memory.source.verified and (memory.source.by_model or memory.kind == "prediction"):
        raise BadInput("What a model wrote, and any prediction, cannot be verified. Save it unverified.")
    if memory.id in memory.supersedes:
        raise BadInput("A memory cannot supersede itself. Name the older memory.")
    if memory.kind == "prediction" and memory.supersedes:
        raise BadInput("A prediction cannot supersede anything. Forget the old one instead.")
    if memory.kind == "outcome" and memory.source.by_model:
        raise BadInput("A model cannot record an outcome. Give a person or a measurement as the source.")
    for payload in ("prediction", "outcome"):
        if payload in memory.data and memory.kind != payload:
            raise BadInput(f"Only a memory of kind {payload} can carry {payload} data.")
