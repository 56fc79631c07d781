"""Whether an earlier conversation matters now: two calibrated probabilities, from the situation as much as the words.

Real prompts are "address the comments" and "why is CI red", so the branch, the hour and the files say more than they do.
`benchmarks/fit_earlier.py` fits the weights. It needs no model and no NumPy, so a hook without a worker gets the same answer.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from afterword.english.requests import request_in
from afterword.records import GIT, Conversation, Digest
from afterword.search.weights import EARLIER_WEIGHTS
from afterword.store import archive, digests
from afterword.store.database import Database
from afterword.store.digests import FULL, Clue
from afterword.text.references import TRUNKS, hashes_in, tickets_in, tickets_in_branch
from afterword.text.shell import paths_in
from afterword.text.terms import pairs_in, terms

_READ = 8000
_MOST_TERMS = 32
# A clue that leads to more conversations says little, so only the newest are read.
_MOST_LED_TO, _MOST_COUNTED = 120, 600
_BY_EACH_CLUE, _RECENT = 6, 4
# A handful of conversations cannot show which words are rare.
_IMAGINED = 15
# A ticket or a commit that so few conversations name points at them, however old they are.
_FEW = 3
_FEW_WORDS = 0.1  # as a share of the prompt's


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    project: str
    conversation: str
    now: datetime
    prompt: str
    branch: str | None
    worktree: str | None  # its folder, unless it is the repository's main one


@dataclass(frozen=True, slots=True)
class Likely:
    conversation: Conversation
    needed: float  # the chance that the work would go worse without it
    related: float  # and that it is at least about the same thing


@dataclass(frozen=True, slots=True)
class _Scores:
    """BM25 over one kind of clue."""

    of: dict[int, float]
    best: float
    most: float  # that any conversation could have scored

    def score(self, number: int) -> float:
        return math.log1p(self.of.get(number, 0))

    def share(self, number: int) -> float:
        return self.of.get(number, 0) / (self.most + 0.5)

    def behind(self, number: int) -> float:
        return (self.best - self.of.get(number, 0)) / (self.best + 0.5)


class Evidence:
    """What speaks for each of the likeliest conversations."""

    def __init__(self, db: Database, situation: Situation) -> None:
        self._db, self._at = db, situation
        self._total = digests.count(db, situation.project) + _IMAGINED
        own = archive.main_thread(db, situation.conversation)
        self._own = own.number if own else 0
        self._so_far = digests.latest(db, self._own) or Digest()
        self.is_first = not (own and archive.requests(db, own.number, 1))
        self._subjects = request_in(situation.prompt).subjects[:_MOST_TERMS]
        self.rarity: dict[str, float] = {}  # of the prompt's terms, from 0 to 1
        self._scores = {name: self._weighed(clues, name == "words") for name, clues in self._clues().items()}

    def _clues(self) -> dict[str, list[Clue]]:
        at, so_far, prompt = self._at, self._so_far, self._at.prompt[:_READ]
        branch = "" if at.branch in TRUNKS else at.branch or ""
        often = [term for term, _ in Counter(terms(prompt)).most_common(_MOST_TERMS)] if len(prompt) > 400 else []
        context = request_in(f"{so_far.title} {so_far.asked[:200]} {so_far.task[:200]}").subjects[:12]
        place: list[Clue] = [("branch", branch)] if branch else [("folder", at.worktree)] if at.worktree else []
        cited: list[Clue] = [("ticket", ticket) for ticket in tickets_in(prompt)[:5]]
        return {
            "words": [("said", term) for term in list(dict.fromkeys([*self._subjects[:20], *often]))[:_MOST_TERMS]],
            "asked": [("asked", term) for term in self._subjects[:20]],
            "pairs": [("pair", pair) for pair, _ in Counter(pairs_in(prompt)).most_common(40)],
            "context": [("said", term) for term in context],
            "branch words": [("said", term) for term in terms(branch.rpartition("/")[2].replace("-", " "))[:8]],
            "place": place,
            "cited": cited + [("commit", name) for name in hashes_in(prompt[:1000])[:3]],
            "ticket": [("ticket", ticket) for ticket in [*tickets_in_branch(branch), *so_far.tickets[:5]]] + cited,
            "named": [("file", name) for path in paths_in(prompt)[:6] for name in (path, PurePosixPath(path).name)],
            "files": [("file", file) for file in so_far.files[:8]],
        }

    def _weighed(self, clues: list[Clue], are_the_words: bool) -> _Scores:
        scores: dict[int, float] = defaultdict(float)
        most = 0.0
        for clue, found in digests.led_to_each(self._db, self._at.project, clues, _MOST_LED_TO).items():
            spread = len(found) - (self._own in found)
            if len(found) == _MOST_LED_TO:
                spread = self._spread(clue, found)
            rarity = math.log(1 + max(0.5, self._total - spread + 0.5) / (spread + 0.5)) / math.log(self._total)
            most += rarity if spread else rarity / 2
            if are_the_words:
                self.rarity[clue[1]] = rarity
            for number, weight in found.items():
                scores[number] += rarity * weight / FULL
        scores.pop(self._own, None)
        return _Scores(scores, max(scores.values(), default=0), most)

    def _spread(self, clue: Clue, newest: dict[int, int]) -> int:
        """How many conversations a common clue leads to. Among many, it is taken to be as common as among the newest."""
        if self._total <= _MOST_COUNTED:
            return digests.spread_of(self._db, self._at.project, clue)
        first, last = digests.first_led_to(self._db, self._at.project, clue), max(newest)
        return len(newest) * (last - first + 1) // (last - min(newest) + 1)

    def candidates(self) -> list[tuple[Conversation, dict[str, float]]]:
        numbers = {one.number for one in archive.attended(self._db, self._at.project, _RECENT + 1)} - {self._own}
        for scores in self._scores.values():
            numbers.update(heapq.nlargest(_BY_EACH_CLUE, scores.of, key=scores.of.__getitem__))
        found = archive.conversations_by_number(self._db, list(numbers))
        return [(one, self._features(one)) for one in found if not one.scripted and self._may_matter(one)]

    def _may_matter(self, found: Conversation) -> bool:
        """People go on with their last conversation, but a commit matters only for what it says or touches."""
        by, number = self._scores, found.number
        is_pointed_at = any(number in by[clue].of for clue in ("cited", "ticket", "named", "files", "place"))
        return found.host != GIT or is_pointed_at or by["words"].share(number) >= _FEW_WORDS

    def _features(self, found: Conversation) -> dict[str, float]:
        number, by, terse = found.number, self._scores, 1 / (1 + len(self._subjects))
        hours = max(0.0, (self._at.now - found.updated).total_seconds() / 3600) if found.updated else math.inf
        return {
            "bias": 1,
            "first prompt": self.is_first,
            # Beyond a week, age says no more.
            "age": math.log1p(min(hours, 24 * 7)),
            # A commit says in one turn what a conversation says in many.
            "length": math.log1p(min(max(found.length, 20), 300)) if found.host != GIT else math.log1p(40),
            "words": by["words"].score(number),
            "words at first": by["words"].score(number) * self.is_first,
            "share of words": by["words"].share(number),
            "asked": by["asked"].score(number),
            "behind in pairs": by["pairs"].behind(number),
            "pairs": by["pairs"].score(number),
            "context when terse": by["context"].score(number) * terse,
            "behind in context": by["context"].behind(number),
            "behind in branch words": by["branch words"].behind(number),
            "place": by["place"].score(number),
            "ticket": by["ticket"].score(number),
            "behind in named files": by["named"].behind(number),
            "share of files": by["files"].share(number),
        }

    def matches(self) -> list[Likely]:
        """The most needed first."""
        cited = self._scores["cited"].of
        found = []
        for one, features in self.candidates():
            needed, related = (chance(EARLIER_WEIGHTS[name], features) for name in ("needed", "related"))
            is_cited = one.number in cited and len(cited) <= _FEW
            found.append(Likely(one, (1 + needed) / 2, (1 + related) / 2) if is_cited else Likely(one, needed, related))
        return sorted(found, key=lambda match: -match.needed)


def chance(weights: dict[str, float], features: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in weights.items())))
