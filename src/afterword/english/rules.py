"""What a person says that is plainly meant to last, and how they take it back.

Few on purpose: on real conversations, "always" and "never" mostly describe a bug, and looser rules saved junk.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from afterword.text.split import sentences

_LONGEST_MESSAGE, _WHOLE = 700, 240
_START = r"(?:^|[,;:—–] |\b(?:and|so|but|please|pls|also) )"
_AN_ORDER = (
    r"(?!\w+(?:[^s]s|[^e]ed|ing)\b|mind|seen|been|ha[ds]|got|did|saw"
    r"|(?:have|the|an?|this|on|true|false|good|better|nice)\b)[a-z`]"
)
_EVERYWHERE = re.compile(
    r"\b(?:every|all|any|each)(?: of)?(?: my| our| other)? (?:repo(?:s|sitory|sitories)?|projects?)\b(?! (?:file|in|that))"
)
_LASTING = re.compile(
    r"\b(?:from now on|from here on|going forward|for good(?! \w)|as a rule|(?:never|ever) again|here and everywhere|house rule)\b"
    r"|\bin (?:the )?future,? (?:please|always|never|don't|use)\b|\b(?:for future reference|the same every time)\b"
    rf"|{_START}(?:never|(?:don't|dont|do not) ever) {_AN_ORDER}|(?:^|: |\b(?:please|pls) )always {_AN_ORDER}"
    rf"|\b(?:you (?:should|must)|make sure (?:to|you)|^(?:no,? )?we) (?:always|never) {_AN_ORDER}"
    r"|\bi (?:never|always|don't ever) (?:want|use|prefer)\b|^(?:please )?stop \w+ing\b"
    rf"|{_START}we (?:only (?:do|use|allow|support)|use [\w.-]+ (?:here|in this \w+)|use [\w.-]+(?: here)?,? not) ?"
    rf"|{_START}(?:remember|keep in mind)(?: also| that|[:,])+ (?!we\b|the user|this|it\b|for\b)"
    r"|\b(?:whenever|every time|any ?time) you \w|\bbefore (?:every|each|any) (?:commit|push|pr|release|deploy)"
    r"|\bthe (?:drill|routine|rule) (?:for|is|here)\b|\bnot in any\b|\b(?:must|may) never\b"
    r"|\byou keep \w+ing\b|, every (?:commit|pr|time)\W*$|\bwe (?:don't|do not|never) \w.* in this (?:repo|project|codebase)\b"
)
_PASTE = re.compile(
    r"(?<=:)\s*\n|^\s*(?:>|```|[-*] |\d+[.)] |\d\d:\d\d"
    r"|(?:warning|error|note|hint|info)\b:)|(?<=\?)\s*\n",
    re.I | re.M,
)
_PASSING = re.compile(
    r"\b(?:for now|this time|today|just this once|for this (?:one|task|pr)|maybe|perhaps|i think|i wonder)\b"
)
_QUESTION = re.compile(r"\?\W*$|^\W*(?:can|could|would|should|why|what|how|is|are|does|do (?:we|you))\b")
_POINTS_OUTSIDE = re.compile(
    r"^\W*(?:it|that|this|these|those|they|goes|in \w+,)(?!\w)|^(?:\w+ ){1,3}(?:it|that|this|them)\b(?! repo| project)"
)
_OPENING = re.compile(
    r"^(?:\W*(?:you keep doing th\w+|yes|yeah|no|nope|ok(?:ay)?|also|and|so|btw|hm+|ugh|oh|well|great|thanks)\b[\s,.!:-]+)+",
    re.I,
)
_FORGET = re.compile(
    r"\b(?:forget|ignore|disregard|scratch|scrap|drop|lift|never ?mind|i take back)\b(?: about)? "
    r"(?:(?:what|everything) i (?:said|told you|wrote)(?: earlier| before)?"
    r"|(?:the|that|my) (?:old |earlier )?(?:rule|note|instruction))(?: about| on| regarding| re\b)?([^,.;]*)"
    r"|\b(?:forget|scratch|scrap|drop|lift) (?:the|that|my) ([^,.;]+) (?:rule|thing)\b|^(?:scratch|scrap|forget) that\b"
)
_ENDED = re.compile(
    r"\b(?:no longer|any ?more|after all)\b|\b(?:you can|feel free to|it's (?:fine|ok(?:ay)?) to) [^,.;]+ (?:now|again)\b"
    r"|\b(?:is|are) (?:fine|ok(?:ay)?|allowed) (?:now|again)\b"
    r"|\bwe(?:'ve| have)? (?:just )?(?:switched|moved|migrated) (?:\w+ ){0,3}(?:from|off|to)\b"
    r"|\bwe(?:'re| are)? (?:now (?:use|using|on)|(?:use|using|on) [\w.-]+(?: \w+)? now)\b"
)
_REPLACED = re.compile(r"\b(?:from|off|instead of|not|rather than) (?!now\b|here\b)([\w.@/-]+(?: \d[\w.]*)?)")
_OF_ENDING = re.compile(
    r"\b(?:no longer|any ?more|after all|now|again|feel free|fine|ok(?:ay)?|allowed|needs?|have to|switched|moved|migrated"
    r"|use|using)\b"
)


@dataclass(frozen=True, slots=True)
class StatedRule:
    text: str
    quote: str  # as it stands in the message
    everywhere: bool


@dataclass(frozen=True, slots=True)
class Retraction:
    about: str  # words of what no longer holds
    is_explicit: bool  # it speaks of something said before, and not only of the world
    instead: str  # what holds now, if it says


def rules_in(message: str) -> list[StatedRule]:
    """Each with its reason, which in a short message is the rest of it."""
    said = sentences(_typed(message))
    settled = [is_settled(one) for one in said]
    found = [at for at, one in enumerate(said) if settled[at] and _is_lasting(one)]
    rules = []
    for at in found:
        first, last = at, at
        while (
            first > 0
            and settled[first - 1]
            and first - 1 not in found
            and not _names_its_subject(" ".join(said[first : at + 1]))
        ):
            first -= 1
        while last + 1 < len(said) and settled[last + 1] and last + 1 not in found and _goes_on(said[first : last + 2]):
            last += 1
        text = " ".join(finished(one) for one in said[first : last + 1] if _OPENING.sub("", f"{one} "))
        if _names_its_subject(text):
            start = message.index(said[first])
            quote = message[start : message.index(said[last], start) + len(said[last])]
            rules.append(StatedRule(_without_retraction(text), quote, bool(_EVERYWHERE.search(_plain(message)))))
    return rules


def retractions_in(message: str) -> list[Retraction]:
    found = []
    for sentence in sentences(_typed(message)):
        text = _plain(sentence)
        if _PASSING.search(text) or text.endswith("?"):
            continue
        if forget := _FORGET.search(text):
            found.append(Retraction(forget[1] or forget[2] or "", True, ""))
        elif _ENDED.search(text):
            replaced = _REPLACED.search(text) if not re.search(r"no longer|any ?more", text) else None
            is_change = replaced or re.search(r"\bwe\b.*\b(?:switched|moved|migrated|now)\b", text)
            clause = re.split(r"[,;] |\bbecause\b|\bsince\b", _OPENING.sub("", text))[0]
            about = replaced[1] if replaced else _OF_ENDING.sub(" ", clause)
            found.append(Retraction(about, False, finished(sentence) if is_change else ""))
    return found


def _names_its_subject(sentence: str) -> bool:
    text = _LASTING.sub(" ", _plain(_OPENING.sub("", sentence)))
    return (
        not _POINTS_OUTSIDE.search(_plain(_OPENING.sub("", sentence)))
        and len(re.findall(r"\w{2,}\b(?<!\w{4}ly)", text)) >= 2
    )


def is_settled(sentence: str) -> bool:
    return not _QUESTION.search(_plain(sentence)) and not _PASSING.search(_plain(sentence))


def finished(sentence: str) -> str:
    """Without "ok, so", and with a capital and a stop."""
    text = _OPENING.sub("", sentence).strip()
    text = text[:1].upper() + text[1:] if re.match(r"[a-z]+[ ,']", text) else text
    return text if re.search(r"[.!?。]$", text) else f"{text}."


def _is_lasting(sentence: str) -> bool:
    return any(_LASTING.search(_plain(text)) for text in (sentence, _OPENING.sub("", sentence)))


def _typed(message: str) -> str:
    """The start of a message, up to what is quoted, pasted or listed, unless that is introduced as lasting."""
    found = _PASTE.search(message)
    start = message[: found.start()] if found else message
    is_announced = found and _LASTING.search(_plain(start.rstrip().rpartition("\n")[2])) and "```" not in message
    return "" if len(typed := message if is_announced else start) > _LONGEST_MESSAGE else typed


def _goes_on(parts: list[str]) -> bool:
    """Whether the last sentence is a reason or a reach, and not the next task."""
    is_task = re.match(
        r"(?:now|next|then|also|anyway|fix|add|go|let's|please|commit|start|update|continue)\b", _plain(parts[-1])
    )
    return sum(map(len, parts)) <= _WHOLE and not is_task


def _without_retraction(text: str) -> str:
    """ "Forget what I said about drafts, open them ready" keeps its subject, and loses the forgetting."""
    forget = _FORGET.search(_plain(text))
    subject = (forget[1] or forget[2] or "") if forget else ""
    if not forget or not subject.strip():
        return text
    start = _plain(text).index(subject, forget.start())
    return f"About {text[start : start + len(subject)].strip()}: {text[forget.end() :].lstrip(' ,.;')}"


def _plain(sentence: str) -> str:
    return re.sub("[A-Z’]", lambda found: found[0].lower().replace("’", "'"), sentence)
