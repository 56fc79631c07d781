"""The library: decisions, plans, predictions and the completion gate."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from afterword.api.base import Base, uses_models
from afterword.judgement.results import Decision
from afterword.memory.conflicts import open_conflicts
from afterword.projects import Folder
from afterword.records import Saved

if TYPE_CHECKING:
    from afterword.judgement.calibration import Calibration
    from afterword.judgement.gate import Verdict
    from afterword.judgement.gate.opinion import Tuning
    from afterword.judgement.judge import Judged
    from afterword.judgement.lanes import Challenge
    from afterword.judgement.plan import Plan


class Judgement(Base):
    """A `request` is the JSON object that the command of the same name reads. Its `--example` prints one."""

    @uses_models
    def decide(
        self, request: dict[str, Any], *, project: Folder = None, save: bool = False, estimate: bool = False
    ) -> Decision:
        """Weigh options. `save` keeps the decision as a memory; `estimate` asks the LLM for the missing scores."""
        from afterword.judgement.decide import decide

        return decide(self._home, self._project(project, writing=save).key, request, keep=save, estimate=estimate)

    def plan(self, request: dict[str, Any]) -> Plan:
        """The shortest sequence of actions from the initial facts to the goal, within a depth and a budget of states."""
        from afterword.judgement.plan import plan

        return plan(request)

    def challenge(self, request: dict[str, Any], *, project: Folder = None) -> Challenge:
        """Check readiness in five independent lanes. Open conflicts are counted in the store unless a count is given."""
        from afterword.judgement.lanes import challenge

        return challenge(request, lambda: len(open_conflicts(self._home, self._project(project).key)))

    def judge(
        self, request: dict[str, Any], *, project: Folder = None, save: bool = True, timeout: float = 5.0
    ) -> Judged:
        """Put typed questions to the configured LLM, and record its answers as predictions. With none, all abstain."""
        from afterword.judgement.judge import judge

        return judge(
            self._home, request, timeout=timeout, project=self._project(project, writing=True).key if save else None
        )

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

    def explain_gate(self, payload: dict[str, Any]) -> Verdict:
        """What the completion gate would say to a Stop hook's payload, even while it is off. Nothing is recorded."""
        from afterword.ingest.work import recent_calls
        from afterword.judgement.gate import check

        def text(*names: str) -> str:
            return next((payload[name] for name in names if isinstance(payload.get(name), str)), "")

        return check(
            self._home,
            text("last_assistant_message", "prompt_response"),
            sent_back=bool(payload.get("stop_hook_active")),
            calls=lambda: recent_calls(text("transcript_path"), text("cwd")),
        )

    def tune_gate(self) -> Tuning:
        """The best `gate.threshold` for the configured LLM, from the outcomes of its recorded second opinions."""
        from afterword.judgement.gate.opinion import tune

        return tune(self._home)
