"""Refusing a tool call that runs into one of the user's guards."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from afterword import projects
from afterword.hosts.moment import Response
from afterword.hosts.registry import HOSTS
from afterword.items import Guard
from afterword.records import ToolCall, short
from afterword.session import user_items
from afterword.session.scene import Scene
from afterword.store import archive, injections, items
from afterword.store.injections import Logged
from afterword.text import sizes
from afterword.times import to_ms

if TYPE_CHECKING:
    from afterword.guards.match import Match, Matcher

_MOST_TOLD = 3
_PROGRESS = {
    None: "It has not been run since.",
    "failed": "Its last run failed.",
    "unknown": "Its last run was piped, followed by another command or left running, so its result is not known.",
}


def enforce(scene: Scene) -> Response | None:
    """An error here ends the hook silently, which lets the call through, and is kept for `doctor`."""
    moment = scene.moment
    if moment.kind != "before_tool" or not (moment.command or moment.edits) or not items.any_of(scene.db, Guard):
        return None
    found = list(_unmet(scene))
    refusing = [(guard, text) for guard, text in found if not guard.ask]
    asks = not refusing and HOSTS[moment.host].can_ask
    told = (refusing or found)[:_MOST_TOLD]
    if not told:
        return None
    for guard, text in told:
        _log(scene, guard, text, asks=asks)
    text = "\n".join(text for _, text in told)
    if asks:
        return Response(question=text)
    if not refusing:
        return Response(refusal=f"{text}\nThis program cannot ask them, so the call was not run. Leave it to the user.")
    return Response(
        refusal=f"{text}\nThe call was not run. Do not work around a guard: if it is in the way, tell the user."
    )


def _unmet(scene: Scene) -> Iterator[tuple[Guard, str]]:
    from afterword.guards.match import progress
    from afterword.ingest.work import await_text, recent_calls

    @cache
    def calls() -> list[ToolCall]:
        moment = HOSTS[scene.moment.host].caught_up(scene.moment)
        await_text(moment.transcript, moment.call)
        return recent_calls(moment.transcript, str(scene.project.root or "")) or []

    for match in {match.guard.id: match for match in _matches(scene)}.values():
        guard = match.guard
        what = f"edits to `{match.form}`" if match.is_edit else f"`{match.form}`"
        text = f"Afterword guard [{short(guard.id)}]: the user {'wants to be asked about' if guard.ask else 'forbids'} {what}"
        if guard.after:
            if (state := progress(guard.after, calls())) == "passed":
                continue
            advice = "" if match.is_edit else ", or join the two with &&"
            text += f" until `{guard.after}` has succeeded since the last edit. {_PROGRESS[state]}"
            text += f" Run it by itself{advice}"
        yield guard, f"{text}. Their reason: {guard.say}" if guard.say else f"{text}."


def _matches(scene: Scene) -> Iterator[Match]:
    """An agent that has left its project's folder is still held to that project's guards, and a file to its own."""
    moment, db = scene.moment, scene.db
    if moment.command:
        for key in dict.fromkeys([scene.project.key, injections.project_of(db, moment.conversation)]):
            yield from _matcher(scene, key).command(moment.command) if key else ()
    for file in moment.files if moment.edits else ():
        written = os.path.normpath(Path(moment.folder, os.path.expanduser(file)))  # noqa: PTH111 - Path's raises on "~x"
        for whole in dict.fromkeys([written, os.path.realpath(written)]):
            for project in dict.fromkeys([scene.project, *_owners(scene, Path(whole))]):
                yield from _matcher(scene, project.key).edit(project.relative(whole), whole)


def _owners(scene: Scene, file: Path) -> Iterator[projects.Project]:
    """Without git, only the conversation says which of the folders above a file is its project."""
    if not (own := projects.of_folder(scene.db, file.parent)).key.startswith("dir:"):
        yield own
    elif key := injections.project_of(scene.db, scene.moment.conversation):
        yield projects.by_key(scene.db, key)


def _matcher(scene: Scene, project: str) -> Matcher:
    from afterword.guards.match import Matcher

    def build() -> Matcher:
        return Matcher([guard for guard in user_items.listed(scene.home, Guard, project) if guard.state == "on"])

    return scene.home.until_changed(("guards", project), build)


def _log(scene: Scene, guard: Guard, text: str, *, asks: bool) -> None:
    moment = scene.moment
    kept = text
    if not scene.notes.mute and not archive.is_muted(scene.db, moment.conversation):
        call = scene.home.storable()((moment.command or ", ".join(scene.files))[:20_000])
        kept = f"{sizes.one_line(call, 200)}\n{text}"
    place = (to_ms(scene.now), scene.project.key, moment.conversation, moment.agent, moment.kind)
    reason = "a guard asked the user about the call" if asks else "a guard refused the call"
    scene.notes.logged.append(Logged(*place, guard.id, reason, sizes.tokens(text), True, kept, moment.conversation))
