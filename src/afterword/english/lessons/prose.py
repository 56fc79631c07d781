"""Telling what somebody wrote from what they pasted, and cutting it into sentences."""

from __future__ import annotations

import re
from itertools import pairwise

_LONGEST_MESSAGE = 2500
_BLOCK = re.compile(r'```.*?(?:```|\Z)|""".*?(?:"""|\Z)|<([a-z][\w-]*)>\n.*?(?:</\1>|\Z)', re.DOTALL)
_DOCUMENT = re.compile(r"^#{1,4} \S|^\W*\w+ Severity\W*$|^(?:From|Subject|Author): ", re.MULTILINE)
_MACHINE_LINE = re.compile(
    r"""\s{4}|\t|\s*(?:[>|$+#{}\[<"“❯│●⏺⎿✓✗]|//|/\*|---|===|\d\d:\d\d|\d{4}-\d\d-\d\d|at\ \S+\ \(|Traceback|npm\ [A-Z]
    |[A-Z]{4,}\b[:\ ]\s*[^A-Z]*:|(?:WARN|INFO|DEBUG|ERROR|FATAL|FAIL)|(?i:\w*error|warn(?:ing)?|hint|fatal|help|tip|notice):
    |\S*[-./_]\S*:\s|@\w+\W)|.*[{};]$|.*\S\s{3,}\S""",
    re.VERBOSE,
)
_INTRODUCES_PASTE = re.compile(
    r"\b(?:logs?|output|errors?|trace|says?|said|wrote|sent|posted|message|comments?|feedback|review(?:er)?|readme|docs?|e-?mail"
    r"|ticket|issue|thread|slack|post|article|guide|blog|snippet|pasted?|pasting|plan|text|draft|following|below|translate"
    r"|summari[sz]e|proofread|reword|rewrite|seeing|got|getting)\b[^:.?\n]{0,40}:(?=\s)|\b(?<!like )this:(?=\s)"
    r"|\b(?:(?:wrote|sent|posted|said|got|found|received) this|pasted?|pasting|below)\b[^\n]*(?=\n)"
    r"|\?(?=\n\n[-*•] )",
    re.IGNORECASE,
)
_OWN_LEAD = re.compile(
    r"\b(?:remember|note|rules?|convention|always|never|from now on|steps|process|order)\b", re.IGNORECASE
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?])(?<!\s\.)\s+|(?<=[.!?]\*\*)\s+")
# A fragment that only widens the sentence before it, as in "No emoji. Ever."
_AFTERTHOUGHT = re.compile(
    r"(?:(?:not )?(?:in|on|here)\b[\w, ]{0,40}?)?\b(?:ever|always|(?:any|every)where|for good|going forward|from now on)(?:[.!]|$)"
    r"|(?:not )?(?:in|for) (?:this|any|all|every) \w+(?:[.!]|$)",
    re.IGNORECASE,
)
_CODE = re.compile(r"`[^`\n]+`")
_QUOTED = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”|(?<!\w)'[^'\n]+'(?!\w)")
_NAME = re.compile(
    r"`[^`\n]{2,60}`|(?<![\w/.-])(?:--[a-z][\w-]+|/?[\w.@-]+(?:/[\w.*-]*[\w*])+/?|\w[\w-]+(?:\.[a-zA-Z]\w+)+|\w+_\w+|\w+\(\)"
    r"|[A-Za-z][a-z\d]+[A-Z]\w*)"
)
_PROPER = re.compile(r"(?<=[a-z,] )(?!I\b)[A-Z][\w-]+")


def paragraphs(message: str) -> list[list[str]]:
    """The sentences that the writer typed, by paragraph. A list stays with the line that introduces it."""
    text = re.sub(r"\n\s*\n", "\n\n", _BLOCK.sub("\n\n", message.replace("’", "'")))
    if len(text) > _LONGEST_MESSAGE:
        return []
    starts = [
        lead.end() for lead in _INTRODUCES_PASTE.finditer(text) if not _OWN_LEAD.search(_line_at(text, lead.end()))
    ]
    starts += [heading.start() for heading in _DOCUMENT.finditer(text)]
    found: list[list[str]] = []
    for block in re.split(r"(?<!:)\n\n", text[: min(starts, default=len(text))]):
        lines = [line.rstrip() for line in block.splitlines() if line.strip()]
        typed = next((at for at, line in enumerate(lines) if _MACHINE_LINE.match(line)), len(lines))
        found += _grouped(lines[:typed])
    return found


def _line_at(text: str, end: int) -> str:
    return text[text.rfind("\n", 0, end) + 1 : end]


def _grouped(lines: list[str]) -> list[list[str]]:
    items = [_LIST_MARK.sub("", line).strip() for line in lines]
    if len(lines) > 1 and items[0].endswith(":") and all(map(_LIST_MARK.match, lines[1:])):
        joint = ", then " if lines[1].lstrip()[0].isdigit() else "; "
        return [[f"{items[0]} {joint.join(item.rstrip('.') for item in items[1:])}"]]
    if any(map(_LIST_MARK.match, lines)):
        return [*map(sentences, items)]
    return [[sentence for item in items for sentence in sentences(item)]] if items else []


def sentences(line: str) -> list[str]:
    cuts = [0, *(gap.end() for gap in _SENTENCE_END.finditer(masked(line, _CODE))), len(line)]
    cuts = [cut for cut in cuts if cut == 0 or not _AFTERTHOUGHT.match(line, cut)]
    return [part for start, stop in pairwise(cuts) if (part := line[start:stop].strip())]


def narration(message: str) -> list[str]:
    """An agent's sentences, without its code blocks, tables and emphasis."""
    lines = _BLOCK.sub("\n", message.replace("’", "'")).replace("**", "").splitlines()
    plain = (_LIST_MARK.sub("", line).lstrip("# ") for line in lines if not line.lstrip().startswith(("|", ">")))
    return [sentence for line in plain for sentence in sentences(line)]


def masked(text: str, spans: re.Pattern[str] = _QUOTED) -> str:
    """Of the same length, with code and quotations made one opaque word, so that no rule reads inside them."""
    return spans.sub(lambda span: "X" * len(span[0]), text)


def names(text: str) -> list[str]:
    """Paths, identifiers, flags and anything in backticks."""
    return list(dict.fromkeys(_NAME.findall(text)))


def is_specific(text: str) -> bool:
    return bool(_NAME.search(text) or _PROPER.search(text) or re.search(r"\d|\w=\w|[A-Z]{3}", text))


def finished(sentence: str) -> str:
    """With a capital and a full stop. A name keeps its spelling."""
    sentence = re.sub(r"^\(([^()]*)\)$", r"\1", sentence.strip(" ,;:-–—"))
    sentence = re.sub(r"\bi(?=[' ])", "I", sentence)
    if re.match(r"[a-z]+(?:'[a-z]+)?[ ,]", sentence):
        sentence = sentence[0].upper() + sentence[1:]
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."
