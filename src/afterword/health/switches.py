"""The off switches that are in force here: in the settings, for this folder, or in this shell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from afterword import projects
from afterword.projects import Project
from afterword.records import Check
from afterword.settings import Settings


def checks(settings: Settings, project: Project, folder: str, environment: Mapping[str, str]) -> Iterator[Check]:
    for name, title, switch in (("capture", "Capture", settings.capture), ("inject", "Injection", settings.inject)):
        variable = f"AFTERWORD_{name.upper()}"
        if not switch.enabled:
            yield Check(title, "warning", "It is off everywhere.", f"Run `afterword config set {name}.enabled true`.")
        elif projects.is_excluded(switch.exclude, project, folder):
            yield Check(title, "warning", "It is off in this folder.", f"Take the folder out of {name}.exclude.")
        elif environment.get(variable, "").strip().lower() in ("off", "0", "false", "no"):
            yield Check(title, "warning", "It is off for agents started from this shell.", f"Unset {variable}.")
