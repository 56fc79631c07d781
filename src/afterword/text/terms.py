"""Search terms. Stored text and queries go through the same function, so nothing typed is ever search syntax.

The word index can only delete a passage by naming its terms again, so a change here needs a migration that rebuilds it.
"""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

# Scripts that are written without spaces, or glue particles to words: Thai, kana, Han and Hangul.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W{UNSPACED}]|[{_MARKS}])"
_WORD = re.compile(rf"[{UNSPACED}]+|{_LETTER}+(?:(?:[-']|(?<=\d)\.(?=\d)){_LETTER}+)*(?:\+\+|#(?!\w))?")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_PART_BOUNDARY = re.compile(r"[-_']+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 80

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between both but by
    can could did do does doing done down during each few for from further had has have having he her here hers herself
    him himself his how i if in into is it its itself just let me might more most must my myself no nor not of off on
    once only onto or other our ours ourselves out over own please same shall she should so some such than that the their
    theirs them themselves then there these they this those through to too under until up upon us very was we were what
    when where whether which while who whom whose why will with would you your yours yourself yourselves""".split()
)

# The stemmer only removes endings. A question says "did it break", and its answer "it broke".
_IRREGULAR = {
    past: forms.partition(":")[0]
    for forms in """begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught choose:chose,chosen
    come:came draw:drew,drawn drive:drove,driven eat:ate,eaten feel:felt find:found fly:flew,flown forget:forgot,forgotten
    freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes,going grow:grew,grown hang:hung hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lose:lost make:made meet:met pay:paid run:ran say:said see:saw,seen sell:sold
    send:sent speak:spoke,spoken spend:spent take:took,taken teach:taught tell:told think:thought throw:threw,thrown win:won
    write:wrote,written child:children""".split()
    for past in forms.partition(":")[2].split(",")
}

# Porter's algorithm is frozen, whereas Snowball's "english" changes between releases and would strand old terms.
_stemmer = Stemmer.Stemmer("porter", 0)
_stemming = threading.Lock()


def terms(text: str) -> list[str]:
    """Stemmed words without stop words. An identifier gives its parts and their join; unspaced scripts give pairs."""
    return list(chain.from_iterable(map(_chunk_terms, text.split())))


def pairs_in(text: str) -> list[str]:
    """Terms that stand side by side. A phrase says more than its words."""
    return [f"{first} {second}" for first, second in pairwise(terms(text))]


def overlap(first: set[str], second: set[str]) -> float:
    """Jaccard similarity."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


@lru_cache(maxsize=60_000)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFKC", chunk).replace("’", "'")
    return tuple(chain.from_iterable(map(_word_terms, _WORD.findall(chunk))))


@lru_cache(maxsize=30_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED(word):
        return tuple(word[at : at + 2] for at in range(max(1, len(word) - 1)))
    if len(word) > _LONGEST_WORD or word.lower().endswith("n't"):
        return ()
    word = re.sub(r"'(?:s|ll|ve|re|d|m)$", "", word, flags=re.IGNORECASE)
    parts = [_fold(part) for part in _PART_BOUNDARY.split(word) if part]
    kept = [_IRREGULAR.get(part, part) for part in parts if part and part not in STOP_WORDS]
    if len(parts) > 1:
        kept.append("".join(parts))
    with _stemming:
        return tuple(_stemmer.stemWord(part) if len(part) > 2 else part for part in kept if part)


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold())))
