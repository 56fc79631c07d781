"""A message as the gate reads it: sentences of plain lower-case prose, without code or quotations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.text import split

# Rules look within one sentence, so this bound keeps their time linear in the length of the message.
_LONGEST_SENTENCE = 600
# A hook has a deadline. Of more prose than any summary holds, only the opening and the close are read.
_EACH_END = 20_000
_PLAIN = str.maketrans("’‘ʼ“”", "'''\"\"", "\u200b\u200c\u200d\u2060\ufeff\u00ad")
_FENCED = re.compile(r"^[ \t>*-]{0,12}(```|~~~).*?(?:\1|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_MENTION = re.compile(r"`[^`\n]{1,600}`|\"[^\"\n]{1,200}\"")
_SUPPOSED = re.compile(
    r"\b(?:if|once|until|unless|whether|will|would|should|could|might|must|says?|said|claims?|ensure|sure|verify|confirm"
    r"|expect\w*|assum\w+|why|how|to (?:make|get|check|see|keep))\b|\[ \]|^(?:\w+ )?(?:when|before)\b"
)
_DENIED = re.compile(r"\b(?:not|never|no|none|nothing|almost|nearly|partly|mostly|only|when|before|can|may)\b")


@dataclass(frozen=True, slots=True)
class Remark:
    text: str
    written: str  # as the agent wrote it


def words(pattern: str) -> re.Pattern[str]:
    """A pattern for whole words. Line breaks in it are ignored, and `~N` stands for up to N other words."""
    joined = re.sub(r"~(\d)", r"(?:[\\w'/%-]+ ){0,\1}?", re.sub(r"\n\s*", "", pattern))
    return re.compile(rf"(?<![\w'-])(?:{joined})(?![\w'-])")


def sentences(message: str) -> list[Remark]:
    prose = _FENCED.sub("", message.translate(_PLAIN))
    if len(prose) > 2 * _EACH_END:
        prose = f"{prose[:_EACH_END]}\n{prose[-_EACH_END:]}"
    # A full stop inside code or a quotation ends nothing.
    pieces = split.sentences(_MENTION.sub(lambda found: found[0].replace(" ", "\0"), prose))
    written = (piece[:_LONGEST_SENTENCE].replace("\0", " ") for piece in pieces)
    return [Remark(text, piece) for piece in written if (text := _plain(piece))]


def asserting(pattern: re.Pattern[str], message: Sequence[Remark]) -> Iterator[Remark]:
    """The sentences that state it, and do not ask, deny, suppose or foretell it."""
    for sentence in message:
        text = sentence.text
        for found in () if text.endswith("?") else pattern.finditer(text):
            clause = re.split(r"[;:—–]| - | but |, and ", text[: found.start()])[-1]
            near = " ".join([*re.split(r",| and ", clause)[-1].split()[-4:], found[0]])
            if not _SUPPOSED.search(clause) and not _DENIED.search(near):
                yield sentence
                break


def _plain(written: str) -> str:
    text = re.sub(r"[*#]|^\W*\s(?=\w)(?<!\[ \] )", "", _MENTION.sub("_code_", written.lower()))
    for short, full in (("n't", " not"), ("cannot", "can not"), ("'ve", " have"), ("'ll", " will"), ("'re", " are")):
        text = text.replace(short, full)
    return " ".join(re.sub(r"\b(it|that|everything)'s\b", r"\1 is", text).split())
