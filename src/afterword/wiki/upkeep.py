"""What the worker does for projects that have a wiki. It loads the compiler only when there is work."""

from __future__ import annotations

from datetime import timedelta

from afterword import llm, problems
from afterword.errors import AfterwordError
from afterword.home import Home
from afterword.store import archive
from afterword.store import wiki as stored
from afterword.wiki import daily, material, places
from afterword.wiki.writer import Wiki

_EVERY = timedelta(hours=1)
# So that prose for a large wiki neither holds up the worker's other jobs nor spends the day's cap at once.
_CALLS_AN_HOUR = 6
_FEWEST_TURNS_AT_COMPACTION = 5


def keep_current(home: Home) -> None:
    """Compile each wiki that has not been compiled for an hour. One that fails does not hold up the rest."""
    due = [place for place in stored.places(home.db) if abs(home.now() - place.compiled) >= _EVERY]
    for project in dict.fromkeys(place.project for place in due):
        # Noted first, so that a wiki which is gone or keeps failing is tried only hourly too.
        stored.note_compiled(home.db, project, home.now())
        if places.of_project(home, project).folder.is_dir():
            _compile(home, project)


def _compile(home: Home, project: str) -> None:
    from afterword.wiki.compile import compile_wiki

    try:
        for problem in compile_wiki(home, project, use_llm=True, most_calls=_CALLS_AN_HOUR).problems:
            problems.record(home.path, "compiling a wiki", AfterwordError(problem))
    except (AfterwordError, OSError) as error:
        problems.record(home.path, "compiling a wiki", error)


def log_conversation(home: Home, conversation: str, *, compacting: bool = False) -> None:
    """Write an archived conversation's entry, given the host's id for it. Repeating it changes nothing.

    If the LLM fails, the entry stands without its summary and `LlmError` is raised, so that the job is tried again.
    """
    for found in archive.conversations_starting_with(home.db, conversation):
        if found.id == conversation and not found.subagent and stored.places(home.db, found.project):
            _log(home, found.project, found.number, _FEWEST_TURNS_AT_COMPACTION if compacting else 1)


def _log(home: Home, project: str, number: int, fewest_turns: int) -> None:
    with places.locked(home):
        wiki, found = Wiki(home, places.of_project(home, project)), material.gather(home, project)
        sittings = daily.sittings(wiki, number, daily.secrecy(found))
        if not wiki.place.folder.is_dir() or sum(len(sitting.turns) for sitting in sittings.values()) < fewest_turns:
            return
        daily.write_logs(wiki, found)
    if not llm.available(home):
        return
    from afterword.wiki import prose

    day, summaries = list(sittings)[-1], wiki.records("summary", daily.Summarised)
    key, stamp = daily.entry_key(day, number), prose.summary_stamp(sittings[day].turns)
    if summaries.stamps().get(key) == stamp:
        return
    summarised = prose.summarise(home, sittings[day].turns)
    with places.locked(home):
        wiki, found = Wiki(home, places.of_project(home, project)), material.gather(home, project)
        turns = daily.sittings(wiki, number, daily.secrecy(found)).get(day, daily.LoggedSitting()).turns
        if wiki.place.folder.is_dir() and summarised.is_of(turns):
            summaries.put(key, summarised, stamp)
            daily.write_logs(wiki, found)
