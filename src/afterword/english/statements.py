"""Reading a note as a statement: what it is about, what it says of that, and what it denies."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Literal

from afterword.english import vocabulary
from afterword.english.quantities import kind_of, normalised
from afterword.english.synonyms import SNIPPET, reworded
from afterword.english.vocabulary import stem
from afterword.text.terms import UNSPACED

Role = Literal["content", "name", "amount", "linking", "filler", "negation", "break"]

_CODE = re.compile(r"`([^`\n]+)`")
_LETTERS = rf"[^\W{UNSPACED}]+"
_TOKEN = re.compile(
    "|".join(
        (
            rf"[{UNSPACED}]|§\w+:[\w.]*\w",
            r"(?<![\w./-])[a-zA-Z0-9_.~:@*-]*(?:/+[a-zA-Z0-9_.~@*{}-]*[a-zA-Z0-9_*}])+/?",  # a path or an address
            rf"(?<![\w-])(?:--?|[#@$](?=\D)){_LETTERS}(?:[-.=]{_LETTERS})*",  # a flag, a channel or a variable
            rf"(?:(?<![\w.])\.)?{_LETTERS}(?:[.:=@]{_LETTERS}|(?<=\d)-\d+)*[+#]*",
            r"(?<!\w)-(?!\w)|!=|[^\w\s\"'()!*-]",
        )
    )
)
_BREAKS = frozenset(". , ; : - — – but because since".split())
# "Not allowed" says no more than "not", but "need not" and "not always" say less.
_WHEN_DENIED: dict[str, Role] = {
    "allow": "filler",
    **dict.fromkeys(("need", "all", "every", "always", "both"), "content"),
}
_CHANGES_ONLY_ACTIVE = frozenset(
    {"removed", "dropped", "updated", "cut", "raised", "stopped", "renamed", "moved", "replaced"}
)


@dataclass(frozen=True, slots=True)
class Word:
    written: str  # in lower case
    key: str  # the same for its other forms and its synonyms
    role: Role
    denied: bool = False
    spelling: str | None = None  # for code, where `userId` is not `userID`

    @property
    def counts(self) -> bool:
        return self.role in ("content", "name", "amount")


@dataclass(frozen=True)
class ParsedNote:
    words: tuple[Word, ...]

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.counts]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.content)

    @cached_property
    def all_keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.words)

    @cached_property
    def amounts(self) -> list[str]:
        """Those of one kind stay in the order that they were given in."""
        return sorted((word.key for word in self.words if word.role == "amount"), key=lambda key: str(kind_of(key)))

    @cached_property
    def denied(self) -> frozenset[str]:
        """What appears only in negative clauses."""
        return self.keys - {word.key for word in self.content if not word.denied}

    @cached_property
    def is_negative(self) -> bool:
        return bool(self.content) and self.content[0].denied

    @cached_property
    def announces_change(self) -> bool:
        """ "Rows were removed" tells of a change, but "rows are removed" of a habit."""
        return any(
            word.written in vocabulary.CHANGES
            and not (word.written in _CHANGES_ONLY_ACTIVE and before.written in ("is", "are", "be", "get", "gets"))
            for before, word in pairwise((Word("", "", "break"), *self.words))
        )

    @cached_property
    def ended(self) -> frozenset[str]:
        """What it says has been given up: "Ruff replaced flake8", "Solr was shut down"."""
        clauses = groupby(self.words, lambda word: word.role == "break")
        ending = (words for _, clause in clauses if (words := list(clause))[-1].written in vocabulary.ENDINGS)
        return self.after("replaced", "replaces") | {word.key for words in ending for word in words}

    @cached_property
    def verb(self) -> int:
        """Where the subject ends: 0 for a command, and past the last word if no verb is found."""
        words = self.words
        if not words or (len(words) > 1 and _opens_command(words[0], words[1])):
            return 0
        for at, word in enumerate(words):
            if word.written in vocabulary.AUXILIARIES or word.written in vocabulary.BEFORE_VALUE:
                return at
            if at and _is_verb(words[at - 1], word, words[at + 1 : at + 4]):
                return at
        return len(words)

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(word.key for word in self.words[: self.verb] if word.counts)

    def respells(self, other: ParsedNote) -> bool:
        """Whether both name what would be one piece of code, but for its exact spelling."""
        ours, theirs = ({(word.key, word.spelling) for word in side.words if word.spelling} for side in (self, other))
        return bool({key for key, _ in ours - theirs} & {key for key, _ in theirs - ours})

    def after(self, *markers: str) -> frozenset[str]:
        """The phrases that follow these words."""
        found, inside = set(), False
        for word in self.words:
            if word.written in vocabulary.PREPOSITIONS or word.written in markers or word.role == "break":
                inside = word.written in markers
            elif inside and word.counts:
                found.add(word.key)
            elif word.role == "linking" or word.written in vocabulary.AUXILIARIES:
                inside = False
        return frozenset(found)


@lru_cache(maxsize=2048)
def read(text: str) -> ParsedNote:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("“", '"').replace("”", '"')
    # Code is set aside, so that no phrase in it is reworded.
    snippets = iter(_CODE.findall(text))
    text = _CODE.sub(f" {SNIPPET} ", text.replace(SNIPPET, " "))
    words: list[Word] = []
    for token in _TOKEN.findall(normalised(reworded(text))):
        if token == SNIPPET:
            words += map(_code_word, re.findall(rf"{_TOKEN.pattern}|[!*]", next(snippets, "")))
        else:
            words.append(_word(token, opens=not words or words[-1].written in (".", ":")))
    return ParsedNote(tuple(_with_denials(words)))


def _code_word(token: str) -> Word:
    word = _word(token, opens=False)
    if word.role == "amount":
        return word
    return replace(word, key=word.key if word.counts else token, role="name", spelling=token.rstrip("/"))


def _word(token: str, *, opens: bool) -> Word:
    written = token.lower()
    if kind_of(token):
        return Word(written, token, "amount")
    if written in _BREAKS:
        return Word(written, written, "break")
    if not token.isalpha():
        # Case matters in a path or a flag, but not in "S3" or "Node.js".
        return Word(written, token.rstrip("/") if re.search(r"[/_=]|^-", token) else written, "name")
    key = stem(re.sub(r"(?:(?<=ual)|(?<=ct)|(?<=cit))ly$|(?<=ic)ally$", "", vocabulary.IRREGULAR.get(written, written)))
    key = vocabulary.SAME.get(key, key)
    named = token != written and (not opens or (len(token) > 1 and token[1:] != written[1:]))
    if written in vocabulary.NEGATIONS:
        return Word(written, "not", "negation")
    if named and written not in vocabulary.AUXILIARIES:
        return Word(written, key, "name", spelling=token if re.match(r"[a-z]+[A-Z]", token) else None)
    if written in vocabulary.FILLERS:
        return Word(written, written, "filler")
    is_derived = bool(re.search(r"(?:ation|ance|ent|or|[ts]ive|al|ful|able|ic)s?$", written))
    return Word(written, key, "linking" if key in vocabulary.LINKING_VERBS and not is_derived else "content")


def _with_denials(words: list[Word]) -> list[Word]:
    """A negation covers its clause, and a second one cancels it."""
    clauses: list[list[Word]] = [[]]
    for word in words:
        if word.role == "break" and word.written != ":":
            clauses.append([])
        clauses[-1].append(word)
    marked = []
    for clause in clauses:
        denied = sum(word.role == "negation" for word in clause) % 2 == 1
        for word in clause:
            role = _WHEN_DENIED.get(word.key, word.role) if denied else word.role
            marked.append(replace(word, denied=denied, role=role))
    return marked


def _opens_command(first: Word, second: Word) -> bool:
    if first.written in ("we", "i", "you", "always", "never", "do", "avoid", "please"):
        return True
    plain = not first.written.endswith(("s", "ing", "ed", "ment", "er"))
    return (
        plain
        and first.role != "name"
        and stem(first.written) in vocabulary.COMMANDS
        and second.written not in vocabulary.AUXILIARIES
    )


def _is_verb(before: Word, word: Word, following: tuple[Word, ...]) -> bool:
    """By agreement with the word before it: "logs rotate", "the printer prints"."""
    if word.role not in ("content", "linking") or before.role in ("filler", "break", "negation"):
        return False
    if any(later.written in vocabulary.AUXILIARIES for later in following[:2]):
        return False
    if word.written.endswith("ed") or _ends_in_s(before):
        return word.role == "linking" or not word.written.endswith("ing")
    if not _ends_in_s(word):
        return False
    next_is_verb = any(
        then.role in ("content", "linking") and not _ends_in_s(then) and not then.written.endswith(("ed", "ing"))
        for then in following[:1]
    )
    return word.role == "linking" or not next_is_verb


def _ends_in_s(word: Word) -> bool:
    return word.role in ("content", "linking") and bool(re.search(r"(?<![sui])(?<!ic)s$", word.written))
