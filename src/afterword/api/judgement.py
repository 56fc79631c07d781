"""The library: decisions, plans, predictions and the completion gate."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from afterword.api.base import Base, uses_models
from afterword.projects import Folder
from afterword.records import Saved
from afterword.upkeep.conflicts import open_conflicts

if TYPE_CHECKING:
    from afterword.judgement.calibration import Calibration
    from afterword.judgement.lanes import Challenge
    from afterword.judgement.planning import Plan


class Judgement(Base):
    """A `request` is the JSON object that the command of the same name reads. Its `--example` prints one."""

    def plan(self, request: dict[str, Any]) -> Plan:
        """The shortest sequence of actions from the initial facts to the goal, within a depth and a budget of states."""
        from afterword.judgement.planning import plan

        return plan(request)

    def challenge(self, request: dict[str, Any], *, project: Folder = None) -> Challenge:
        """Check readiness in five independent lanes. Open conflicts are counted in the store unless a count is given."""
        from afterword.judgement.lanes import challenge

        return challenge(request, lambda: len(open_conflicts(self._home, self._project(project).key)))

    @uses_models
    def predict(self, request: dict[str, Any], *, project: Folder = None) -> Saved:
        """Record a forecast, so that it can be checked later."""
        from afterword.judgement.predictions import predict

        return predict(self._home, self._project(project, writing=True).key, request)

    @uses_models
    def outcome(self, request: dict[str, Any]) -> Saved:
        """Record how a prediction turned out. Its source is a person or a measurement, never a model."""
        from afterword.judgement.predictions import settle

        return settle(self._home, request)

    def calibration(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        source: str | None = None,
        family: str | None = None,
    ) -> Calibration:
        """How well predictions held up, for each source, family and type of question, and which ones are due."""
        from afterword.judgement.calibration import calibration

        return calibration(self._home, None if all_projects else self._project(project).key, source, family)
