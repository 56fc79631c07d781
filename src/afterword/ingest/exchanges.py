"""A conversation as exchanges: what the person asked for, and all that was said and done until they spoke again."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from afterword.english import conclusions
from afterword.english.requests import agrees, is_chore, request_in
from afterword.projects import is_inside
from afterword.records import COMMIT, PLAN, PULL_REQUEST, SUMMARY, ToolCall, Turn
from afterword.text.prompts import answers_in, handed_plan, own_words
from afterword.text.prose import Sentence, heading_of, joined, prose
from afterword.text.sizes import one_line

_CHOICE = re.compile(r"(?<![\w.#/-])#?(\d\d?)(?:\s*(?:-|–|to)\s*(\d\d?))?(?![\w/-]|\.\d)")
_REQUEST = 400


@dataclass
class Exchange:
    prompt: Turn | None  # None if the conversation began with none, as after a slash command
    before: Turn | None  # the agent's last words, which a short prompt answers
    turns: list[Turn] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    was_cut_short: bool = False  # it ends in a tool call

    @cached_property
    def closing(self) -> Turn | None:
        """The agent's report. A last word after it, such as "Committed.", does not replace it."""
        replies = [turn for turn in self.turns if turn.role == "assistant"][-3:]
        if len(replies) > 1 and len(replies[-1].text) < 80 and conclusions.says_nothing(replies[-1].text):
            replies.pop()
        return next(
            (turn for turn in reversed(replies) if 4 * len(turn.text) >= max(len(r.text) for r in replies)), None
        )

    @cached_property
    def changed(self) -> list[str]:
        """Once for each edit. Files outside the project, such as an agent's plans, are left out."""
        edited = (call.file for call in self.calls if call.changes_file and call.file and not call.failed)
        return [file for file in edited if is_inside(file)]

    @cached_property
    def plan(self) -> str:
        approved = (turn.text for turn in reversed(self.turns) if turn.role == PLAN)
        return next(approved, "") or (handed_plan(self.prompt.text) if self.prompt else "")

    @cached_property
    def request(self) -> str:
        """In words that stand alone: "yes" and "do 1, 2 and 5" are given what they point at."""
        text = self.prompt.text if self.prompt else ""
        if plan := handed_plan(text):
            return plan_title(plan) or one_line(plan, _REQUEST)
        if answers := answers_in(text):
            return one_line(" ".join(f"{question} {answer}" for question, answer in answers), _REQUEST)
        asked = request_in(own_words(text) or text)
        if len(asked.subjects) <= 6 and self.before and (meant := _pointed_at(asked.text, self.before.text)):
            return one_line(meant, _REQUEST)
        return one_line(asked.text, _REQUEST)

    @property
    def is_pasted(self) -> bool:
        """The prompt is a log or an error."""
        if not self.prompt or self.plan:
            return False
        opens_with_a_word = re.match(r"[\"'`@❯\s]*[^\W\d]", self.request)
        return not opens_with_a_word or bool(re.match(r"\S+:\d|\S*(?:Error|error|FAIL)\S*:", self.request))

    @cached_property
    def is_task(self) -> bool:
        """Not thanks, and not a chore such as committing."""
        subjects = [word for word in request_in(self.request).subjects if not is_chore([word])]
        return len(subjects) >= (2 if self.changed else 3 if self.turns or self.calls else 6)

    @cached_property
    def size(self) -> float:
        """How much came of it."""
        report = [one for one in prose(self.closing.text) if _reports(one)] if self.closing else []
        if not report or (conclusions.reports_a_chore(report[0].text) and not self.changed):
            return 0
        return min(sum(len(one.text) for one in report), 1500) / 300 + min(len(set(self.changed)), 6) + self.is_task

    def report(self, room: int, turn: Turn | None = None) -> str:
        """What came of it. A report opens with its result, after a word on the tests and "Here is what changed"."""
        written = (one for one in reversed(self.turns) if one.role in (COMMIT, PULL_REQUEST, SUMMARY))
        reports = (_opening(one.text, room) for one in filter(None, [turn or self.closing, next(written, None)]))
        return next(filter(None, reports), "")


def _opening(report: str, room: int) -> str:
    said = prose(report)
    start = next((at for at, one in enumerate(said[:4]) if conclusions.announces_report(one.text)), 0)
    kept: list[Sentence] = []
    for sentence in said[start if start + 1 < len(said) else 0 :]:
        if (
            not _reports(sentence)
            or leaves_open(sentence)
            or (conclusions.reports_a_chore(sentence.text) and len(sentence.text) < 80)
        ):
            continue
        if len(joined(kept)) > room // 3 and len(joined([*kept, sentence])) > room:
            break
        kept.append(sentence)
    while len(kept) > 1 and kept[-1].text.endswith(":"):
        kept.pop()
    return one_line(joined(kept), room)


def _reports(sentence: Sentence) -> bool:
    return not conclusions.says_nothing(sentence.text) and not conclusions.is_status(sentence.text)


def leaves_open(sentence: Sentence) -> bool:
    return conclusions.is_open(sentence.text) or bool(sentence.label and conclusions.is_open(sentence.lead))


def plan_title(plan: str) -> str:
    return re.sub(
        r"^(?:implementation )?plan\b\W*|\W+(?:implementation )?plan$", "", heading_of(plan), flags=re.IGNORECASE
    )


def exchanges(entries: Iterable[Turn | ToolCall]) -> list[Exchange]:
    """What was rewound is left out."""
    found, rewound = [Exchange(None, None)], False
    for entry in entries:
        rewound = entry.rewound if isinstance(entry, Turn) else rewound
        if rewound:
            continue
        if isinstance(entry, ToolCall):
            found[-1].calls.append(entry)
            found[-1].was_cut_short = True
        elif entry.role == "user":
            replies = (turn for turn in reversed(found[-1].turns) if turn.role == "assistant")
            found.append(Exchange(entry, next(replies, None)))
        else:
            found[-1].turns.append(entry)
            found[-1].was_cut_short = False
    return found if found[0].turns or found[0].calls else found[1:]


def _pointed_at(prompt: str, reply: str) -> str:
    said = prose(reply)
    listed = {sentence.label: sentence.text.rstrip(".:") for sentence in said if sentence.label.isdigit()}
    numbers = [str(n) for low, high in _CHOICE.findall(prompt) for n in range(int(low), int(high or low) + 1)]
    if numbers and all(number in listed for number in numbers):
        return "; ".join(one_line(listed[number], _REQUEST // len(numbers)) for number in numbers)
    is_a_yes = agrees(prompt) and len(request_in(prompt).subjects) <= 1
    return conclusions.offered(said[-1].text) if is_a_yes and said else ""
