"""What to do at each moment of a conversation: capture it, and say what is worth saying."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import fields
from datetime import timedelta
from pathlib import Path
from typing import Any

from afterword.home import Home
from afterword.hosts.moment import PROBE, Moment, Response
from afterword.hosts.opencode.database import is_session
from afterword.session import briefing, failures, guards, notices, prompt, reminders, spool, stop, subagents, tools
from afterword.session.block import Block, line
from afterword.session.delivery import Delivery
from afterword.session.notes import Notes, fired_key, is_switched_on
from afterword.session.scene import Scene
from afterword.store import archive, items
from afterword.store.injections import Logged
from afterword.text import sizes
from afterword.text.clean import clean
from afterword.times import read_time, to_ms

# During long work the transcript is read this often, which is also what keeps the automatic checkpoint fresh.
_CALLS_BETWEEN_READS = 25
_FIRED_NOTED_EVERY = timedelta(minutes=1)


def respond(
    home: Home,
    moment: Moment,
    off: list[str],
    read_now: Callable[[str], None] = lambda _: None,
    delivery: Delivery | None = None,
) -> Response:
    """`off` names what this conversation has switched off. `read_now` brings a transcript into the archive."""
    if moment.conversation == PROBE:
        return Response(notice=PROBE)
    moment = _cleaned(moment)
    scene, response = Scene(home, moment), Response()
    try:
        response = _respond(scene, off, read_now)
        return response
    finally:
        if delivery:
            delivery.write(home, scene.notes, is_silent=response == Response())
        else:
            spool.write(home, scene.notes)


def _respond(scene: Scene, off: list[str], read_now: Callable[[str], None]) -> Response:
    home, moment = scene.home, scene.moment
    capturing, injecting = (
        name not in off and is_switched_on(switch, scene.project, moment.folder)
        for name, switch in (("capture", home.settings.capture), ("inject", home.settings.inject))
    )
    _note_firing(scene)
    muted = archive.is_muted(home.db, moment.conversation)
    if not capturing and not muted:
        # Catching up must not read later what was said while capture was off. The deadline may strike, so this goes first.
        scene.notes.mute = True
        spool.write(home, Notes(scene.now, moment.conversation, scene.project.key, mute=True))
    if capturing and not muted:
        _capture(scene, read_now)
    if refusal := guards.enforce(scene):
        return refusal
    if moment.kind == "stop":
        return stop.at_stop(scene, record=capturing and not muted)
    block = _block(scene) if injecting else Block()
    _log(scene, block)
    return Response(block.text, notices.at_start(scene) if moment.kind == "start" and "notices" not in off else "")


def _note_firing(scene: Scene) -> None:
    """For `doctor`. The cache keeps hooks from trying again and again while the store is locked."""
    key, cache = fired_key(scene.moment.host), scene.home.cache
    last = cache.get(key) or read_time(scene.db.meta(key))
    if last is None or abs(scene.now - last) >= _FIRED_NOTED_EVERY:
        scene.notes.host, last = scene.moment.host, scene.now
    cache[key] = last


def _cleaned(moment: Moment) -> Moment:
    values: dict[str, Any] = {entry.name: getattr(moment, entry.name) for entry in fields(moment)}
    values |= {name: clean(value) for name, value in values.items() if isinstance(value, str)}
    values["files"] = tuple(map(clean, moment.files))
    return Moment(**values)


def _capture(scene: Scene, read_now: Callable[[str], None]) -> None:
    moment, notes = scene.moment, scene.notes
    notes.ended = moment.kind == "end"
    if moment.kind == "after_tool" and moment.command:
        failures.note_outcome(scene, to_ms(scene.now))
    if moment.kind in ("start", "end") and scene.project.root and not scene.project.key.startswith("dir:"):
        notes.jobs.append(("git", str(scene.project.root)))
    if not moment.transcript:
        return
    path = os.path.realpath(moment.transcript)
    if notes.folder:
        notes.transcript = path
    if moment.kind in ("before_tool", "after_tool") and moment.error is None:
        calls = scene.home.cache.setdefault("tool calls", {})
        calls[path] = calls.get(path, 0) + 1
        if calls[path] % _CALLS_BETWEEN_READS:
            return
    if not (os.path.isfile(path) or is_session(Path(path))):  # noqa: PTH113 - never raises
        return
    if moment.kind == "before_compaction" or (moment.kind == "start" and moment.source != "startup"):
        read_now(path)
    notes.transcript = path
    notes.jobs.append(("read", path))
    if moment.kind in ("before_compaction", "end"):
        notes.jobs.append(("diary", f"{moment.kind} {moment.conversation}"))
    if moment.kind == "stop":
        # The host may write the last reply only after this hook has run.
        notes.jobs.append(("reread", path))


def _block(scene: Scene) -> Block:
    moment = scene.moment
    if moment.kind == "start":
        restored = briefing.restore(scene) if moment.source in ("compact", "resume", "fork") else Block()
        # After a compaction a briefing could tell of another conversation's work, which would read as this one's.
        return restored if restored.text or moment.source == "compact" else briefing.brief(scene)
    if moment.kind == "subagent":
        return subagents.at_start(scene)
    if moment.brief and moment.kind == "before_tool":
        subagents.note_brief(scene)
    if moment.kind == "prompt":
        return prompt.at_prompt(scene)
    return tools.at_tool(scene) if moment.kind in ("before_tool", "after_tool") else Block()


def _log(scene: Scene, block: Block) -> None:
    moment, notes = scene.moment, scene.notes
    costs = [sizes.tokens(line(offer)) for offer in block.shown]
    if costs:
        costs[0] += sizes.tokens(block.text) - sum(costs)
    when = "compaction" if (moment.kind, moment.source) == ("start", "compact") else moment.kind
    place = (to_ms(scene.now), scene.project.key, moment.conversation, moment.agent, when)
    notes.logged += [
        Logged(*place, offer.subject, offer.reason, cost, True, offer.text if offer.is_kept else "", offer.origin)
        for offer, cost in zip(block.shown, costs, strict=True)
    ]
    notes.logged += [Logged(*place, offer.subject, offer.reason, 0, False) for offer in block.missed[:3]]
    notes.used += [offer.subject for offer in block.shown if offer.is_use]
    shown_items = (items.get(scene.db, offer.subject) for offer in block.shown if not offer.is_use)
    notes.fired = [item.id for item in shown_items if item and item.family == reminders.FAMILY]
