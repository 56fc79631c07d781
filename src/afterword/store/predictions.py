"""Reading predictions and their outcomes. An outcome is derived from its prediction."""

from __future__ import annotations

from datetime import datetime

from afterword.records import Memory
from afterword.store import memories
from afterword.store.database import Database

_SETTLED = """SELECT 1 FROM links JOIN memories o ON o.id = links.memory
    WHERE other = m.id AND relation = 'derived_from' AND +o.kind = 'outcome' AND +o.status = 'active'"""


def due(db: Database, project: str | None, now: datetime) -> list[Memory]:
    """The project's and the global predictions whose time has come and that have no outcome, longest due first."""
    waiting = memories.select(
        db,
        f"""WHERE kind = 'prediction' AND status = 'active' AND (?1 IS NULL OR +project IN (?1, ''))
        AND json_extract(record, '$.deadline') IS NOT NULL AND NOT EXISTS ({_SETTLED})""",
        project,
    )
    return sorted((one for one in waiting if one.deadline and one.deadline <= now), key=lambda one: one.deadline or now)


def outcomes_of(db: Database, prediction: str) -> list[Memory]:
    """The active ones, oldest first."""
    derived = "SELECT memory FROM links WHERE other = ? AND relation = 'derived_from'"
    clause = f"WHERE id IN ({derived}) AND +kind = 'outcome' AND +status = 'active' ORDER BY clock, id"
    return memories.select(db, clause, prediction)


def with_outcomes(db: Database, project: str | None) -> list[tuple[Memory, Memory | None]]:
    """Each active prediction with its latest active outcome. With no project, those of every project."""
    with db.snapshot():
        predictions = memories.listed(db, memories.Scope(project=project, kinds=("prediction",)))
        outcomes = memories.listed(db, memories.Scope(kinds=("outcome",)))
    latest = {origin: outcome for outcome in reversed(outcomes) for origin in outcome.derived_from}
    return [(prediction, latest.get(prediction.id)) for prediction in predictions]
