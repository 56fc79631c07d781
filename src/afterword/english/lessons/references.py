"""Making a sentence stand alone, by naming what "it" and "that file" point at."""

from __future__ import annotations

import re

from afterword.english.lessons import grammar, prose
from afterword.english.lessons.grammar import AUXILIARY, PRONOUN, pattern, words
from afterword.english.lessons.timeline import Timeline, said_by
from afterword.records import ToolCall, Turn

# "This repo" needs no explaining.
_OUR_WORLD = words(
    "repo, repository, project, code ?base, team, monorepo, org, company, machine, app, year, quarter, order"
)
_NO_NOUN = words(f"""{AUXILIARY}, \\w+n't, holds, applies, means, gets?, go, goes, ones?, way, and, or, to, in, on, for, from, with,
    as, by, at, of, before, after, when, if, because, so, but, again, all, only, never, always, just""")
# "That" also joins clauses, so it counts only where a noun phrase must begin.
_POINTER = r"(?:(?:^|(?<=\b(?:in|on|to|of) )|(?<=\b(?:from|edit) )|(?<=\btouch ))that|\b(?<!like )(?:this|those|these))"
_POINTED_NOUN = pattern(rf"{_POINTER} (?!{_NO_NOUN}|{_OUR_WORLD})([a-z]+)\b(?![-'])")
_SUBJECT = pattern(rf"^{PRONOUN}\b(?! {_OUR_WORLD})(?:('s|'re)|('))?")
_OBJECT = pattern(
    words(f"it, they, them, those, these, he, she, both, the other, (?<!like )this(?! {_OUR_WORLD})"),
    r"\b(?:that|there|the same)(?=\W*$| (?:again|in|to|for|with|here|ever|thing)\b)",
)
_ONLY_A_NAME = re.compile(r".*(?:[Tt]hat's|[Ii]t's|^\w+,) ([A-Z]\w+)\.")
_THEY = pattern(words("they, them"))
_JOINT = pattern(r"[,;:]", words("because, so, and, but, or, when, if, unless, before, after, since, until"))
_ABOUT_A_FILE = pattern(
    words("th(?:at|is|ose|ese) (?:files?|module|script|migration|config), generated, vendored, overwritten")
)
_OFFER = pattern(
    "^"
    + words("(?:do you )?want me to, would you like me to, sh(?:all|ould) (?:i|we), i (?:can|could)(?: also)?, i'll")
    + r" (.{8,140}?)(?: too| as well| while .*)?[.?]*$"
)


def points_outside(sentence: str) -> bool:
    """Whether its first clause leans on something that was said before it."""
    first = _JOINT.split(prose.masked(sentence).removeprefix("Decided: "))[0]
    # Further on, a pronoun mostly stands for something in the clause itself.
    early = (pronoun := _OBJECT.search(first)) and len(first[: pronoun.start()].split()) < 5
    return bool(early or _POINTED_NOUN.search(first) or _SUBJECT.match(first))


def stands_alone(sentence: str) -> bool:
    """Stricter: none of its clauses points anywhere."""
    return not any(map(points_outside, grammar.CLAUSE_BREAK.split(sentence)))


def standing_alone(sentence: str, before: Timeline) -> str | None:
    """None if what it points at cannot be told."""
    if not points_outside(sentence):
        return sentence
    name = _last_named(sentence, before)
    if pointed := _POINTED_NOUN.search(prose.masked(sentence)):
        fallback = f"the {pointed[1]}" if prose.is_specific(sentence) else None
        if phrase := name or _described(pointed[1], before) or fallback:
            return sentence[: pointed.start()] + phrase + sentence[pointed.end() :]
    elif name and (subject := _SUBJECT.match(sentence)) and not subject[2]:
        return name + {"'s": " is", "'re": " are"}.get(subject[1], "") + sentence[subject.end() :]
    offered = offer(before)
    return offered and f"On whether to {offered}: {sentence}"


def with_names(paragraph: list[str]) -> list[str]:
    """After "That's Acme.", the next sentence's first "they" or "them" becomes "Acme"."""
    named = [_ONLY_A_NAME.fullmatch(sentence) for sentence in paragraph]
    return [
        _THEY.sub(name[1], sentence, 1).replace(f"{name[1]}'re", f"{name[1]} is") if name else sentence
        for name, sentence in zip([None, *named], paragraph, strict=False)
    ]


def offer(before: Timeline) -> str | None:
    """What the agent has just proposed to do."""
    said = _just_said(before)
    found = _OFFER.match(grammar.bare(said[-1])) if said else None
    return found[1] if found and not points_outside(found[1]) else None


def _just_said(before: Timeline) -> list[str]:
    return prose.narration(said_by(before[-1], "assistant")) if before else []


def _last_named(sentence: str, before: Timeline) -> str | None:
    """The one thing that the agent has just named or changed. With several in view, a guess could be wrong."""
    said = _just_said(before)
    if found := said and (prose.names(said[-1]) or prose.names(" ".join(said))):
        return found[0] if len(found) == 1 and len(said) <= 4 else None
    changed = [entry.file for entry in before[-2:] if isinstance(entry, ToolCall) and entry.changes_file]
    return changed[-1] if changed and _ABOUT_A_FILE.search(sentence) else None


def _described(noun: str, before: Timeline) -> str | None:
    """A fuller mention, such as "the billing queue" for "that queue"."""
    fuller = pattern(rf"\b(?:the|an?|our) ((?:[\w./-]+ ){{1,2}}{noun})\b")
    found = [mention for entry in before[-4:] if isinstance(entry, Turn) for mention in fuller.findall(entry.text)]
    return f"the {found[-1]}" if found else None


def request_behind(before: Timeline) -> str | None:
    """What the user asked for or reported, if it can be understood by itself."""
    asked = [text for entry in before if (text := said_by(entry, "user"))]
    # A short conversation has one subject, which its opening names. In a long one, the latest request counts.
    opening = [said_by(before[0], "user")] if 0 < len(asked) <= 3 else []
    for text in [*opening, *reversed(asked[-3:])]:
        for sentence in next(iter(prose.paragraphs(text)), [])[:2]:
            request = grammar.bare(sentence).rstrip(".?!: ")
            if 4 <= len(request.split()) <= 22 and not points_outside(request) and "://" not in request:
                return request
    return None
