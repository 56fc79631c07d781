"""A digest of each conversation, made from its own words with no model, and kept current as it grows."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from afterword.english import conclusions
from afterword.english.requests import without_courtesy
from afterword.home import Home
from afterword.ingest import clues, filing
from afterword.ingest.commits import message_in
from afterword.ingest.exchanges import Exchange, exchanges, leaves_open, plan_title
from afterword.ingest.points import points_of
from afterword.records import COMMIT, PULL_REQUEST, Committed, Conversation, Digest, Point, Turn
from afterword.store import archive, digests, index
from afterword.store.database import Database
from afterword.text.diagnostics import diagnostics
from afterword.text.prose import prose
from afterword.text.references import tickets_in, tickets_in_branch
from afterword.text.shell import command_shape, error_lines, is_shell, is_test_run, without_noise
from afterword.text.sizes import one_line
from afterword.text.split import sentences

_TITLE, _OUTCOME, _OPEN = 80, 420, 200
_MOST_OPEN = 4


def of(db: Database, conversation: Conversation) -> Digest:
    """The stored one, or a fresh one if the conversation has changed since. It writes nothing."""
    stored = digests.current(db, conversation.number, conversation.length)
    return stored or _make(db, conversation)[0]


def refresh(home: Home, limit: int = -1) -> int:
    """Store the digests that are missing or behind, newest first. Returns how many there were."""
    db = home.db
    filing.misfiled(home, mend=True, unasked=True)
    behind = digests.behind(db, limit)
    for number in behind:
        with db.snapshot():
            [conversation], generation = archive.conversations_by_number(db, [number]), index.generation(db)
            digest, parts = _make(db, conversation)
        leads = clues.of_conversation(conversation, digest, parts)
        with db.write():
            # It may have lost text meanwhile, which must not come back.
            if generation == index.generation(db):
                digests.put(db, number, conversation.length, digest, leads)
    return len(behind)


def _make(db: Database, conversation: Conversation) -> tuple[Digest, list[Exchange]]:
    parts = exchanges(entry for _, entry in archive.timeline(db, conversation.number))
    turns = [turn for part in parts for turn in filter(None, [part.prompt, *part.turns])]
    tasks = [part for part in parts if part.is_task] or [part for part in parts if part.request][:1]
    commits = [message_in(turn.text) for turn in turns if turn.role == COMMIT]
    opened = [message_in(turn.text) for turn in turns if turn.role == PULL_REQUEST]
    linked = [call.summary for part in parts for call in part.calls if call.name == PULL_REQUEST]
    branches = list(dict.fromkeys(turn.branch for turn in reversed(turns) if turn.branch))
    points = points_of(parts)
    last = _last_of_substance(parts, points)
    digest = Digest(
        title=_title(conversation, parts, tasks, [message.subject for message in (*opened, *commits)]),
        asked=tasks[0].request if tasks else "",
        task=tasks[-1].request if tasks else "",
        outcome=_outcome(parts[: last + 1], points),
        open=_still_open(parts[last:]),
        points=points,
        branch=branches[0] if branches else None,
        files=tuple(file for file, _ in Counter(file for part in parts for file in part.changed).most_common()),
        commits=tuple(dict.fromkeys(Committed(message.name, message.subject) for message in commits)),
        tickets=_tickets(parts, branches),
        pull_requests=tuple(dict.fromkeys([*(message.name for message in opened), *linked])),
    )
    if told := digests.retelling(db, conversation.number):
        digest = replace(digest, title=told.title or digest.title)
        if told.length >= conversation.length:
            digest = replace(digest, outcome=told.outcome or digest.outcome, open=tuple(told.open))
    return digest, parts


def _title(conversation: Conversation, parts: list[Exchange], tasks: list[Exchange], subjects: list[str]) -> str:
    """Whatever was written as a title goes before a prompt, which may be "fix this" and a log."""
    plans = [title for part in parts if (title := plan_title(part.plan))]
    first = next((text for part in tasks for text in sentences(without_courtesy(part.request))), "")
    is_typed = bool(tasks) and not tasks[0].is_pasted
    stands_alone = [first] if is_typed and tasks[0].is_task and 25 <= len(first) <= _TITLE else []
    asked = without_courtesy(tasks[0].request) if tasks else ""
    report = next((text for part in parts if (text := part.report(_TITLE))), "")
    choices = [
        conversation.title,
        *plans,
        *stands_alone,
        *(one for one in subjects if len(one.split()) > 2),
        asked if is_typed else report,
        asked,
    ]
    title = one_line(next(filter(None, choices), ""), _TITLE)
    return title[:1].upper() + title[1:] if re.match(r"[a-z]+ ", title) else title


def _last_of_substance(parts: list[Exchange], points: tuple[Point, ...]) -> int:
    """A small fix or a commit at the end is not what came of the conversation. Taking something back is."""
    largest = max((part.size for part in parts), default=0)
    reversals = {point.turn for point in points if point.kind == "reversal"}
    weighty = (
        at
        for at, part in enumerate(parts)
        if part.size >= largest / 3 or (part.closing and part.closing.id in reversals)
    )
    return max(weighty, default=0)


def _outcome(parts: list[Exchange], points: tuple[Point, ...]) -> str:
    """The main piece of work, unless something was taken back after it, and then the last."""
    if not parts:
        return ""
    main = max(reversed(range(len(parts))), key=lambda at: len(parts[at].changed))
    since = {turn.id for part in parts[main + 1 :] for turn in part.turns}
    stands = not any(point.kind == "reversal" and point.turn in since for point in points)
    if since and stands and (done := parts[main].report(_OUTCOME // 2)):
        return f"{done} Later: {parts[-1].report(_OUTCOME - len(done))}".removesuffix(" Later: ")
    return next(filter(None, (part.report(_OUTCOME) for part in reversed(parts[-4:]))), "")


def _still_open(parts: list[Exchange]) -> tuple[str, ...]:
    """From the last exchange of substance on."""
    if not parts:
        return ()
    reports: list[Turn] = [part.closing for part in parts if part.closing]
    said = [sentence for turn in reports[-3:] for sentence in prose(turn.text)]
    found = [one.text for one in said if leaves_open(one) and not one.text.endswith((":", "?"))]
    last = parts[-1]
    runs = {command_shape(call.summary): call for call in last.calls[-12:] if is_shell(call.name)}
    is_excused = any(conclusions.passes_over(one.text) for one in said)
    for call in [call for call in runs.values() if is_test_run(call.summary)][-1:]:
        if call.failed and not is_excused:
            errors = [error.text for error in diagnostics(call.output)] or error_lines(call.output, 1)
            found.append(f"`{one_line(without_noise(call.summary), 60)}` failed: {' '.join(errors[:1])}")
    if last.is_task and (last.was_cut_short or not last.closing):
        found.insert(0, f"Unfinished: {last.request}")
    elif last.closing and said and (offer := conclusions.offered(said[-1].text)):
        found.append(f"Offered to {offer}.")
    return tuple(dict.fromkeys(one_line(text, _OPEN) for text in found))[:_MOST_OPEN]


def _tickets(parts: list[Exchange], branches: list[str]) -> tuple[str, ...]:
    typed = [part.prompt.text[:2000] for part in parts if part.prompt]
    made = [turn.text[:300] for part in parts for turn in part.turns if turn.role in (COMMIT, PULL_REQUEST)]
    run = [call.summary for part in parts for call in part.calls if "gh " in call.summary or call.name == PULL_REQUEST]
    found = [
        *(one for branch in branches for one in tickets_in_branch(branch)),
        *tickets_in("\n".join(typed + made + run)),
    ]
    return tuple(dict.fromkeys(found))[:20]
