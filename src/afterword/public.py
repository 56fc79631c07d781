"""The names that `afterword` exports: the library, its errors, and the type of whatever a method returns."""

from afterword.api import Afterword
from afterword.api.conversations import ConversationSummary, Day, Overview, Transcript
from afterword.api.moments import Restored
from afterword.erase.bulk import Pruned
from afterword.erase.plan import Removed
from afterword.errors import AfterwordError, BadInput
from afterword.guards.proposals import ProposedGuard
from afterword.health.status import KnownProject, Status
from afterword.hosts.moment import Moment, Response
from afterword.ingest.blame import Blamed
from afterword.ingest.details import ConversationDetails
from afterword.ingest.files import Ingested
from afterword.ingest.filing import Misfiled
from afterword.items import Checkpoint, Guard, Reminder, Rule, Trigger, Workflow
from afterword.judgement.calibration import Calibration
from afterword.judgement.gate import Verdict
from afterword.judgement.gate.opinion import Tuning
from afterword.judgement.judge import Judged
from afterword.judgement.lanes import Challenge
from afterword.judgement.plan import Plan
from afterword.judgement.results import Decision
from afterword.knowledge.records import Coverage, Gap, Graph, Story, Topic
from afterword.learn.results import Distilled, Profile, Review, Seed
from afterword.memory.conflicts import Conflict
from afterword.memory.consolidate.results import Consolidated
from afterword.memory.details import MemoryDetails, TurnDetails
from afterword.records import Check, Hit, LogEntry, Memory, Saved, Source, Turn
from afterword.session.commitments import Commitment
from afterword.session.failures import Trouble
from afterword.session.reminders import CountedReminder
from afterword.session.triggers import CountedTrigger
from afterword.session.why import Injection
from afterword.setup.install import Installed
from afterword.store.verification import Verified
from afterword.sync.results import Synced
from afterword.sync.targets import SyncTarget
from afterword.transfer.rows import Imported
from afterword.wiki.folder import Page
from afterword.wiki.results import Answer, Compiled, Linted

__all__ = [
    "Afterword",
    "AfterwordError",
    "Answer",
    "BadInput",
    "Blamed",
    "Calibration",
    "Challenge",
    "Check",
    "Checkpoint",
    "Commitment",
    "Compiled",
    "Conflict",
    "Consolidated",
    "ConversationDetails",
    "ConversationSummary",
    "CountedReminder",
    "CountedTrigger",
    "Coverage",
    "Day",
    "Decision",
    "Distilled",
    "Gap",
    "Graph",
    "Guard",
    "Hit",
    "Imported",
    "Ingested",
    "Injection",
    "Installed",
    "Judged",
    "KnownProject",
    "Linted",
    "LogEntry",
    "Memory",
    "MemoryDetails",
    "Misfiled",
    "Moment",
    "Overview",
    "Page",
    "Plan",
    "Profile",
    "ProposedGuard",
    "Pruned",
    "Reminder",
    "Removed",
    "Response",
    "Restored",
    "Review",
    "Rule",
    "Saved",
    "Seed",
    "Source",
    "Status",
    "Story",
    "SyncTarget",
    "Synced",
    "Topic",
    "Transcript",
    "Trigger",
    "Trouble",
    "Tuning",
    "Turn",
    "TurnDetails",
    "Verdict",
    "Verified",
    "Workflow",
]
