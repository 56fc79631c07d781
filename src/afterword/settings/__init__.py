"""`config.toml`: every setting, its default and its meaning. Each section is a frozen record."""

from __future__ import annotations

from dataclasses import dataclass

from afterword.settings.gate import Gate
from afterword.settings.learning import LearningSettings
from afterword.settings.llm import Llm
from afterword.settings.sections import (
    Archive,
    Briefing,
    Capture,
    Inject,
    Models,
    PrivacySettings,
    Recall,
    Triggers,
    WorkerSettings,
)
from afterword.settings.sync import Sync
from afterword.settings.upkeep import UpkeepSettings
from afterword.settings.wiki import WikiSettings


@dataclass(frozen=True)
class Settings:
    capture: Capture = Capture()
    inject: Inject = Inject()
    briefing: Briefing = Briefing()
    triggers: Triggers = Triggers()
    recall: Recall = Recall()
    models: Models = Models()
    learning: LearningSettings = LearningSettings()
    upkeep: UpkeepSettings = UpkeepSettings()
    llm: Llm = Llm()
    gate: Gate = Gate()
    wiki: WikiSettings = WikiSettings()
    sync: Sync = Sync()
    privacy: PrivacySettings = PrivacySettings()
    archive: Archive = Archive()
    worker: WorkerSettings = WorkerSettings()
