"""`config.toml`: every setting, its default and its meaning. Each section is a frozen record."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.gate import Gate
from afterword.settings.learning import Learning
from afterword.settings.llm import Llm
from afterword.settings.sections import Archive, Briefing, Capture, Inject, Models, Privacy, Recall, Triggers, Worker
from afterword.settings.sync import Sync
from afterword.settings.upkeep import Upkeep
from afterword.settings.wiki import Wiki


@dataclass(frozen=True)
class Settings:
    capture: Capture = Capture()
    inject: Inject = Inject()
    briefing: Briefing = Briefing()
    triggers: Triggers = Triggers()
    recall: Recall = Recall()
    models: Models = Models()
    learning: Learning = Learning()
    upkeep: Upkeep = Upkeep()
    llm: Llm = Llm()
    gate: Gate = Gate()
    wiki: Wiki = Wiki()
    sync: Sync = Sync()
    privacy: Privacy = Privacy()
    archive: Archive = Archive()
    worker: Worker = Worker()
