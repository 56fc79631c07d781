"""What an agent wrote into its own memory files."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from afterword.errors import BadInput
from afterword.home import Home
from afterword.learn import keep
from afterword.memory.save import save
from afterword.records import Turn, loaded_by, short
from afterword.text.markdown import front_matter
from afterword.text.prose import joined, prose
from afterword.text.sizes import one_line
from afterword.text.terms import terms

_LONGEST = 500


def learn(home: Home, turn: Turn, run: str) -> Iterator[str]:
    """One for each section. Its own program loads them by itself, so they are for the others, and for searches."""
    said = prose(front_matter(turn.text)[1])
    for section, parts in itertools.groupby(said, lambda sentence: sentence.section):
        body = joined(list(parts))
        # A link, or an index of other files, says nothing by itself.
        if len(terms(re.sub(r"\S*/\S*", "", body))) < 4 or turn.text.count(".md)") > max(1, len(said) // 3):
            continue
        text = one_line(f"{section}: {body}" if section else body, _LONGEST)
        memory = keep.as_memory(
            home, keep.Lesson(kind="note", text=text, turn=turn, quote=turn.text[:_LONGEST]), keep.BY_RULES
        )
        with contextlib.suppress(BadInput):
            tagged = replace(memory, tags=(loaded_by(turn.source.host),))
            saved = save(home, tagged, reason=f"the agent's own note, in turn {short(turn.id)}", run=run)
            if saved.outcome != "duplicate":
                yield saved.id
