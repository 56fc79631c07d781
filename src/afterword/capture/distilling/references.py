"""Making a sentence stand alone, by naming what "it" and "that file" point at."""

from __future__ import annotations

import re

from afterword.capture.distilling import grammar, prose
from afterword.capture.distilling.grammar import AUXILIARY, pattern
from afterword.capture.distilling.lessons import Timeline, said_by
from afterword.records import ToolCall

_OUR_WORLD = "repo|repository|project|code ?base|team|monorepo|org|company|machine|app|year|quarter|order"
_POINTED_NOUN = pattern(rf"""(?:^|(?<=\bin )|(?<=\bon )|(?<=\bto )|(?<=\bof )|(?<=\bfrom )|(?<=\btouch )|(?<=\bedit )|(?=th[eio]se? ))
    \b(?:that|this|those|these) (?!(?:{AUXILIARY}|{_OUR_WORLD}|holds|applies|means|one|ones|way|and|or|to|in|on|for|from|with|as|again|all|only|never|always|just|gets?|go|goes)\b|\w+n't)
    ([a-z]+)\b(?![-'])""")
_SUBJECT = pattern(r"^(?:it|that|this|they|those|these)\b(?! (?:" + _OUR_WORLD + r")\b)('s|'re)?")
_OBJECT = pattern(
    rf"\b(?:it|them|that(?=\W*$| again| in | to | for | with | here| ever)|(?<!like )this(?! (?:{_OUR_WORLD}))|those|these|there(?=\W*$)|he|she|both|the same(?=\W*$| for| here| thing)|the other)\b"
)
_ABOUT_A_FILE = pattern(
    r"\bth(?:at|is|ose|ese) (?:files?|module|script|migration|config)\b|generated|vendored|overwritten"
)
_OFFER = pattern(
    r"^(?:(?:do you )?want me to|would you like me to|sh(?:all|ould) (?:i|we)|i (?:can|could)(?: also)?|i'll) (.{8,140}?)(?: too| as well| while .*)?[.?]*$"
)


def points_outside(sentence: str) -> bool:
    """Whether its first clause leans on something that was said before it."""
    first = re.split(
        r"[,;:]| (?:because|so|and|but|or|when|if|unless|before|after|since|until) ", prose.masked(sentence)
    )[0]
    return bool(_POINTED_NOUN.search(first) or _SUBJECT.match(first) or _OBJECT.search(" ".join(first.split()[:5])))


def standing_alone(sentence: str, before: Timeline) -> str | None:
    """None if what it points at cannot be told."""
    if not points_outside(sentence):
        return sentence
    name = _last_named(sentence, before)
    if pointed := _POINTED_NOUN.search(prose.masked(sentence)):
        noun = pointed[1]
        if phrase := name or _described(noun, before):
            return sentence[: pointed.start()] + phrase + sentence[pointed.end() :]
        if prose.is_specific(sentence):
            return f"{sentence[: pointed.start()]}the {sentence[pointed.start(1) :]}"
    elif name and (subject := _SUBJECT.match(sentence)):
        return name + {"'s": " is", "'re": " are"}.get(subject[1], "") + sentence[subject.end() :]
    offered = offer(before)
    return offered and f"On whether to {offered}: {sentence}"


def offer(before: Timeline) -> str | None:
    """What the agent has just proposed to do."""
    said = prose.narration(said_by(before[-1], "assistant")) if before else []
    found = _OFFER.match(grammar.bare(said[-1])) if said else None
    return found[1] if found and not points_outside(found[1]) else None


def _last_named(sentence: str, before: Timeline) -> str | None:
    """The one thing that the agent has just named or changed. With several in view, a guess could be wrong."""
    said = prose.narration(said_by(before[-1], "assistant")) if before else []
    if found := said and (prose.names(said[-1]) or prose.names(" ".join(said))):
        return found[0] if len(found) == 1 and len(said) <= 4 else None
    changed = [entry.file for entry in before[-2:] if isinstance(entry, ToolCall) and entry.changes_file]
    return changed[-1] if changed and _ABOUT_A_FILE.search(sentence) else None


def _described(noun: str, before: Timeline) -> str | None:
    """A fuller mention, such as "the billing queue" for "that queue"."""
    fuller = re.compile(rf"\b(?:the|a|an|our) ((?:[\w./-]+ ){{1,2}}{noun})\b", re.IGNORECASE)
    for entry in reversed(before[-4:]):
        if not isinstance(entry, ToolCall) and (found := fuller.findall(entry.text)):
            return f"the {found[-1]}"
    return None


def request_behind(before: Timeline) -> str | None:
    """The latest thing that the user asked for or reported, if it can be understood by itself."""
    asked = [text for entry in before if (text := said_by(entry, "user"))]
    # A short conversation has one subject, which its opening names.
    for text in asked[:1] + asked[:0:-1] if 0 < len(asked) <= 3 and said_by(before[0], "user") else asked[:-4:-1]:
        for sentence in next(iter(prose.paragraphs(text)), [])[:2]:
            request = grammar.bare(sentence).rstrip(".?!: ")
            if 4 <= len(request.split()) <= 22 and not points_outside(request) and "://" not in request:
                return request
    return None
