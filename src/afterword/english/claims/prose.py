"""A message as the gate reads it: sentences of plain lower-case prose, without code or quotations."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# What stands in for the text that is dropped. Some code says something once the prose points at it: "it only raises X".
CODE, STUB_CODE, SKIP_CODE, QUOTE = "_code_", "_stub_", "_skip_", "_quote_"
# Rules look within one sentence, so this bound keeps their time linear in the length of the message.
_LONGEST_SENTENCE = 600
# A hook has a deadline. Of more prose than any summary holds, only the opening and the close are read.
_EACH_END = 20_000
_BRIEF = 500  # characters

_PLAIN = str.maketrans("’‘ʼ“”", "'''\"\"", "\u200b\u200c\u200d\u2060\ufeff\u00ad")
_FENCE = re.compile(r"[\s>*-]{0,12}(```+|~~~+)([^`]*)$")
_INLINE = re.compile(r"(?<!`)(`{1,3})([^`]{1,600})\1")
_QUOTED = re.compile(r"\"[^\"]{1,200}\"|(?<![\w'])'(?:[^']|(?<=\w)'(?=\w)){1,80}'(?!\w)")
_ADDRESS = re.compile(r"https?://\S{1,500}|(?<![\w./-])[\w./-]{1,100}\.[a-z]{1,4}\b")
_BREAK = re.compile(r"(?<=[.!?。])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!^\d\.)[*_\"')]{0,3}\s+")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_STUB = re.compile(r"not.?implemented|unimplemented|todo|^(?:pass|\.\.\.|501|return(?: \S{1,6})?|assert true);?$")
_SKIP = re.compile(
    r"\b(?:skip|skipif|xfail|xit|xdescribe|nocheck|noqa)\b|(?:type: |ts-|@|#\[)(?:ignore|disabled)|lint-disable"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    written: str  # as the agent wrote it
    heading: str = ""  # of the list or section that it is in


def words(pattern: str) -> re.Pattern[str]:
    """A pattern for whole words. Line breaks and `#` lines in it are ignored, and `~N` stands for up to N other words."""
    joined = re.sub(r"\n\s*(?:# .*)?", "", pattern)
    return re.compile(r"(?<![\w'-])(?:" + re.sub(r"~(\d)", r"(?:[\\w'/%-]+ ){0,\1}?", joined) + r")(?![\w'-])")


def sentences(message: str) -> list[Sentence]:
    found, heading = [], ""
    prose = "\n".join(_prose_lines(unicodedata.normalize("NFC", message).translate(_PLAIN)))
    if len(prose) > 2 * _EACH_END:
        prose = f"{prose[:_EACH_END]}\n{prose[-_EACH_END:]}"
    for line in prose.splitlines():
        item = _LIST_ITEM.match(line)
        pieces = [Sentence(_plain(piece), piece, heading) for piece in _pieces(line[item.end() :] if item else line)]
        if not item and pieces:
            titled = line.startswith("#") or line.endswith((":", "**", "?"))
            heading = pieces[-1].text if titled else ""
        found += [piece for piece in pieces if piece.text]
    return found


def is_brief(message: Sequence[Sentence]) -> bool:
    """A long summary describes so much behaviour that some of it always sounds like a claim or a shortfall."""
    return sum(len(sentence.text) for sentence in message) <= _BRIEF


def _prose_lines(message: str) -> Iterator[str]:
    fence = ""
    for line in map(str.strip, message.splitlines()):
        mark = _FENCE.match(line[:_LONGEST_SENTENCE])
        if fence:
            fence = "" if fence in line else fence
        elif mark:
            fence = mark[1]
        elif line:
            yield " ".join(line.split())


def _pieces(line: str) -> Iterator[str]:
    """Code and quotations are masked first, because a full stop inside them ends nothing."""
    masked = _QUOTED.sub(_blank, _INLINE.sub(_blank, line))
    start = 0
    for stop in [*(found.end() for found in _BREAK.finditer(masked)), len(line)]:
        for at in range(start, stop, _LONGEST_SENTENCE):
            yield line[at : min(stop, at + _LONGEST_SENTENCE)].strip()
        start = stop


def _blank(match: re.Match[str]) -> str:
    return "x" * len(match[0])


def _plain(written: str) -> str:
    text = _INLINE.sub(lambda match: _stand_in(match[2]), written.lower())
    text = _QUOTED.sub(lambda match: _unquoted(match[0][1:-1]), text)
    text = _ADDRESS.sub(CODE, text.replace("e.g.", "such as"))
    text = re.sub(r"[*#>]|(?<!\w)__|__(?!\w)", "", text).replace("cannot", "can't")
    # One spelling for each contraction halves the rules.
    text = re.sub(r"\b(is|are|was|were|has|have|had|do|does|did|could|would)n't\b", r"\1 not", text)
    for short, full in (("'ve", " have"), ("'ll", " will"), ("'re", " are"), ("i'm", "i am"), ("won't", "will not")):
        text = text.replace(short, full)
    text = re.sub(r"\b(\w+)'s been\b", r"\1 has been", text)
    text = re.sub(r"'s (?=(?:all |now )?(?:done|ready|finished|complete|fixed)\b)", " is ", text)
    return " ".join(re.sub(r"\b(it|that|there|everything|what|work|here)'s\b", r"\1 is", text).split())


def _stand_in(code: str) -> str:
    return STUB_CODE if _STUB.search(code) else SKIP_CODE if _SKIP.search(code) else CODE


def _unquoted(quoted: str) -> str:
    if re.match(r"(?:todo|fixme|tbd):", quoted):
        return quoted
    return STUB_CODE if re.search(r"not (?:yet )?implemented|not \w+ yet|^(?:coming soon|tbd$)", quoted) else QUOTE
