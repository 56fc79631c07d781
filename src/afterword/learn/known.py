"""What the LLM is told is known already, so that it can say whether a lesson is new."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TypeVar

from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.learn.excerpt import Line
from afterword.learn.request import LONGEST_KNOWN
from afterword.memory.decide import is_statement
from afterword.memory.visibility import visible_to
from afterword.projects import Project
from afterword.records import STANDING, Memory
from afterword.search import embedding
from afterword.search.nearest import nearest_memories
from afterword.store import curation
from afterword.text.clean import read_text
from afterword.text.sizes import one_line, tokens
from afterword.text.terms import terms

T = TypeVar("T")
INSTRUCTION_FILES = {"claude": ("CLAUDE.md", "AGENTS.md"), "codex": ("AGENTS.md",), "gemini": ("GEMINI.md",)}
_MOST_STANDING, _NEAREST_EACH, _MOST_SEARCHES = 15, 6, 40
# An agent may save a memory a little after the last turn that was recorded.
_SLACK = timedelta(minutes=2)


def memories_near(home: Home, project: str, lines: Sequence[Line], most_tokens: int) -> list[Memory]:
    """Those saved meanwhile, then by turns the standing rules and the nearest to each thing said and each failure."""
    times = [time for line in lines if (time := line.turn.source.time)]
    meanwhile = curation.observed_between(home.db, project, min(times), max(times) + _SLACK, 10) if times else []
    texts = [line.text[:600] for line in sorted(lines, key=lambda line: line.voice not in ("person", "failed"))]
    texts = list(dict.fromkeys(texts))[:_MOST_SEARCHES]
    vectors = embedding.of_texts(home, texts)
    near = [pair for text in texts for pair in nearest_memories(home, project, text, vectors.get(text), _NEAREST_EACH)]
    nearest = dict.fromkeys(memory.id for memory, _ in sorted(near, key=lambda pair: -pair[1]))
    by_id = {memory.id: memory for memory, _ in near}
    standing = curation.most_repeated(home.db, project, STANDING, _MOST_STANDING)
    mixed = itertools.chain(meanwhile, *itertools.zip_longest(standing, map(by_id.get, nearest)))
    found = {memory.id: memory for memory in mixed if memory and visible_to(memory, "agent") and is_statement(memory)}
    return _fitting(((memory, memory.text[:LONGEST_KNOWN] + " " * 20) for memory in found.values()), most_tokens)


def instructions_near(place: Project, host: str, lines: Sequence[Line], most_tokens: int) -> list[str]:
    """The lines that have most in common with the conversation, from the file that its program loads by itself."""
    paths = [place.root / name for name in INSTRUCTION_FILES.get(host, ())] if place.root else []
    written: list[str] = []
    # A link out of the project could lead to any file.
    for path in (path for path in paths if path.is_file() and path.resolve().is_relative_to(path.parent.resolve())):
        with contextlib.suppress(AfterwordError):
            written += read_text(path, 1 << 18).splitlines()
    said = {term for line in lines if line.voice in ("person", "failed") for term in terms(line.text)}
    scored = {
        one_line(text, 240): len(own & said) / (len(own) + 4) for text in written if len(own := set(terms(text))) > 2
    }
    best = sorted((text for text, score in scored.items() if score), key=lambda text: -scored[text])
    return _fitting(zip(best, best, strict=True), most_tokens)


def _fitting(offered: Iterable[tuple[T, str]], most_tokens: int) -> list[T]:
    kept = []
    for value, text in offered:
        most_tokens -= tokens(text)
        if most_tokens < 0:
            break
        kept.append(value)
    return kept
