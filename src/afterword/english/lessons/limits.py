"""What a named tool or library turned out not to do. Unlike a bug in the project, that stays true after the fix."""

from __future__ import annotations

import re

from afterword.english.lessons import causes, prose
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import Lesson, Timeline, opening_of
from afterword.records import ToolCall, Turn

_LEAD = pattern(r"^(?:unfortunately|however|note|based on [\w ]+)[,:] ")
_UNNAMED = words("""the, this, that, these, those, it, they, we, our, an?, if, when, since, but, and, so, also, which, both,
    current, old, new, tests?, code, each, every, no, only, just, \\w+ly, \\w+ed, \\w+ing""")
_LIMIT = pattern(
    rf"^(?!{_UNNAMED})[a-z][\w./'-]*(?: [\w./'`()-]+){{0,2}} "
    + words("""(?:doesn't|does not|don't|do not) (?:support|respect|honou?r|provide|expand|preserve|accept|allow|propagate),
        (?:doesn't|does not) (?:inherit|follow|source|load|guarantee|automatically|have (?:a built-in|native)),
        only (?:supports|accepts|allows|loads), silently \\w+s, has a (?:known )?(?:bug|limit), requires \\w+ to be""")
)
_LEANS_ON_CONTEXT = re.compile(r"\b(?:this|these|those|either|that(?: \w+)?\W*$)")


def limit_in(stretch: Timeline) -> Lesson | None:
    """The first one. The agent must have looked: from memory it may only be repeating us."""
    looked = next((at for at, entry in enumerate(stretch) if isinstance(entry, ToolCall)), len(stretch))
    for turn in (entry for entry in stretch[looked:] if isinstance(entry, Turn) and entry.role == "assistant"):
        for sentence in prose.narration(turn.text):
            claim = _LEAD.sub("", causes.unannounced(sentence))
            whole = 7 <= len(claim.split()) <= 45 and not _LEANS_ON_CONTEXT.search(claim)
            if whole and _LIMIT.match(claim) and causes.is_finding(claim):
                quote = sentence if sentence in turn.text else opening_of(turn)
                return Lesson(kind="pitfall", text=prose.finished(claim), turn=turn, quote=quote)
    return None
