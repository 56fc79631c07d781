"""A valid request for each command, which `--example` prints."""

from __future__ import annotations

from typing import Any

EXAMPLES: dict[str, dict[str, Any]] = {
    "decide": {
        "question": "Which job queue should send the order emails?",
        "criteria": [
            {"id": "reliability", "weight": 3},
            {"id": "upkeep", "weight": 2, "description": "Little to run and to learn"},
            {"id": "throughput", "weight": 1},
        ],
        "options": [
            {
                "name": "Postgres table",
                "scores": {"reliability": 0.9, "upkeep": 0.8, "throughput": 0.4},
                "evidence_confidence": 0.8,
                "reversible": True,
            },
            {
                "name": "Redis streams",
                "description": "A second server, with append-only persistence",
                "scores": {"upkeep": 0.5},
                "model_scores": {"throughput": 0.9},
            },
            {"name": "Hosted queue", "scores": {"upkeep": 1.0}, "hard_blocks": ["order data must stay on site"]},
        ],
    },
    "plan": {
        "initial": ["old column in use"],
        "goal": ["old column dropped"],
        "actions": [
            {"name": "add the new column", "adds": ["new column"]},
            {"name": "write to both", "requires": ["new column"], "adds": ["double writes"]},
            {"name": "backfill", "requires": ["double writes"], "adds": ["backfilled"]},
            {
                "name": "switch reads",
                "requires": ["backfilled"],
                "adds": ["switched"],
                "removes": ["old column in use"],
            },
            {"name": "drop the old column", "requires": ["switched"], "adds": ["old column dropped"]},
        ],
        "max_depth": 12,
        "max_states": 100000,
    },
    "challenge": {
        "unverified_claims": 1,
        "open_conflicts": None,
        "irreversible_actions": 1,
        "human_impact_questions": 0,
        "missing_acceptance_criteria": 0,
    },
    "judge": {
        "state": "The change renames a column and updates its two readers. It has no migration test.",
        "questions": [
            {"id": "breaks", "type": "boolean", "instructions": "Will deploying it break running servers?"},
            {
                "id": "next",
                "type": "choice",
                "instructions": "What should happen next?",
                "options": ["merge", "revise"],
            },
            {"id": "risk", "type": "score", "instructions": "How risky is it?", "levels": ["low", "medium", "high"]},
        ],
    },
    "predict": {
        "question": "The Postgres queue will send 99% of order emails within a minute",
        "probability": 0.8,
        "family": "performance",
        "due": "+14d",
    },
    "outcome": {"prediction": "ID", "value": True, "source": "load test", "note": "99.6% within a minute"},
    "calibration": {"source": None, "family": None, "all_projects": False},
}
