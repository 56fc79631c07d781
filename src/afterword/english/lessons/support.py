"""What the turns around a remark say about it.

People explain their world when an agent is about to get it wrong, and the agent takes it in with few words. What they say
after a long report, or what sets off a long answer, is mostly about the details of the task.
"""

from __future__ import annotations

from itertools import takewhile

from afterword.english.lessons import grammar, markers
from afterword.english.lessons.grammar import pattern, words
from afterword.english.lessons.timeline import Timeline, calls_in, is_brisk, said_by

_PROPOSES = pattern(r"\?\s*$", words("i'll, i will, i'm going to, i can, i could, i don't see, we could, let me"))
_ASKS_FOR_DETAIL = pattern(r"\b(?:how (?:many|much|long)|which|what|where)\b[^.?]*\?\s*$")
# "The button is ..." is about the thing on the screen. "Buttons are ..." and "our button is ..." are not.
_AT_HAND = pattern(
    r"^(?:only )?(?:the (?!(?:[\w-]+ )?\w+[^s']s (?!(?:the|an?|to|in|on)\b)\w+[^s]\b)|line \d|nothing else)"
)
_OURS = pattern(words("we, our, us"))
_REMARK = 300  # characters
_FEW_STEPS = 6  # entries in which an agent acts on a remark


def support_for(message: str, paragraph: list[str], before: Timeline, after: Timeline) -> int:
    """Up to two points: for objecting, for breaking in on the agent's work, and for being accepted."""
    musing = message.lower().startswith("so ") or all(map(grammar.is_unsettled, paragraph))
    asks_or_exclaims = grammar.QUESTION.search(paragraph[-1]) or paragraph[-1].endswith("!")
    if not before or len(message) > _REMARK or "\n" in message or musing or asks_or_exclaims:
        return 0
    objects, said = bool(grammar.OBJECTION.match(message)), said_by(before[-1], "assistant")
    response = list(takewhile(lambda entry: not said_by(entry, "user"), after[: _FEW_STEPS + 1]))
    recent = before[-_FEW_STEPS:]
    at_work = bool(calls_in([*recent, *response])) or any(grammar.is_errand(said_by(entry, "user")) for entry in recent)
    generic = at_work and not _is_incidental(grammar.bare(message))
    interrupts = not said or bool(_PROPOSES.search(said))
    breaks_in = is_brisk(before) and (generic or interrupts) and not _ASKS_FOR_DETAIL.search(said)
    replies = "".join(said_by(entry, "assistant") for entry in response)
    acted_on = breaks_in and generic and len(response) <= _FEW_STEPS
    accepted = len(replies) < _REMARK and bool(acted_on or grammar.ACKNOWLEDGEMENT.match(replies))
    return min(2, objects + breaks_in + accepted)


def _is_incidental(remark: str) -> bool:
    """It describes the thing at hand, or only leads up to one edit."""
    last = grammar.bare(grammar.CLAUSE_BREAK.split(remark)[-1])
    return bool(_AT_HAND.match(remark) or markers.ONE_EDIT.match(last)) and not _OURS.search(remark)
