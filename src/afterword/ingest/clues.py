"""What leads to a conversation: its words, branches, files, tickets and commits, each with a weight."""

from __future__ import annotations

from collections import Counter
from pathlib import PurePosixPath

from afterword.english.requests import request_in
from afterword.ingest.exchanges import Exchange
from afterword.projects import is_inside
from afterword.records import Conversation, Digest
from afterword.store.digests import FULL, Clue
from afterword.text.prompts import own_words
from afterword.text.references import SHORT_HASH
from afterword.text.shell import error_lines
from afterword.text.terms import pairs_in, terms

_MOST_WORDS, _MOST_PAIRS = 700, 300
_MOST_FILES = 150
# BM25's constants, with the lengths in terms of a usual conversation and of what its person typed.
_K1, _B = 1.2, 0.6
_USUAL_SAID, _USUAL_ASKED = 1500, 80


def of_conversation(conversation: Conversation, digest: Digest, parts: list[Exchange]) -> dict[Clue, int]:
    turns = [turn for part in parts for turn in filter(None, [part.prompt, *part.turns])]
    typed = [request_in(own_words(part.prompt.text)).text for part in parts if part.prompt]
    subject = " ".join([digest.title, digest.title, digest.asked, *typed, *(one.subject for one in digest.commits)])
    failures = [call.output for part in parts for call in part.calls if call.failed]
    errors = [line for output in failures[-40:] for line in error_lines(output, 2, only_errors=True)]
    texts = [*(turn.text[:6000] for turn in turns), *dict.fromkeys(errors)]
    said = " ".join([subject, *texts, *digest.files])
    found: dict[Clue, int] = {("said", term): weight for term, weight in _weighed(said, _USUAL_SAID).items()}
    found |= {("asked", term): weight for term, weight in _weighed(subject, _USUAL_ASKED).items()}
    pairs = Counter(pair for text in texts for pair in dict.fromkeys(pairs_in(text[:3000])))
    pairs.update(pairs_in(subject))
    found |= {("pair", pair): round(FULL * count / (count + 2)) for pair, count in pairs.most_common(_MOST_PAIRS)}
    found |= {("branch", turn.branch): FULL for turn in turns if turn.branch}
    read = [call.file for part in parts for call in part.calls if call.file and is_inside(call.file)]
    for files, weight in ((read[:_MOST_FILES], FULL // 3), (digest.files[:_MOST_FILES], FULL)):
        found |= {("file", name): weight for file in files for name in (file, PurePosixPath(file).name)}
    found |= {("explains", file): FULL for point in digest.points for file in point.files if not point.taken_back}
    found |= {("ticket", ticket): FULL for ticket in digest.tickets}
    for commit in digest.commits:
        found |= {("commit", commit.hash[:SHORT_HASH]): FULL, ("subject", commit.subject): FULL}
    return found | {("folder", folder): FULL for folder in (conversation.folder, conversation.entered) if folder}


def _weighed(text: str, usual: int) -> dict[str, int]:
    """In few steps, so that a conversation that grows changes few of them."""
    counts = Counter(terms(text))
    damping = _K1 * (1 - _B + _B * counts.total() / usual)
    return {term: max(1, round(FULL * count / (count + damping))) for term, count in counts.most_common(_MOST_WORDS)}
