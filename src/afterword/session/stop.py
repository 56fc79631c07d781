"""What happens when the agent wants to stop."""

from __future__ import annotations

from afterword.hosts.moment import Response
from afterword.hosts.registry import HOSTS
from afterword.records import ToolCall
from afterword.session.scene import Scene


def at_stop(scene: Scene, *, record: bool) -> Response:
    moment = scene.moment
    if not scene.home.settings.gate.enabled or moment.agent:
        return Response()
    from afterword.ingest.work import await_text, recent_calls
    from afterword.judgement.gate import check

    moment = HOSTS[moment.host].caught_up(moment)

    def calls() -> list[ToolCall] | None:
        await_text(moment.transcript, moment.last_message)
        return recent_calls(moment.transcript, str(scene.project.root or ""))

    project = scene.project.key if record else None
    verdict = check(scene.home, moment.last_message, sent_back=moment.sent_back, calls=calls, project=project)
    return Response(send_back=verdict.instruction)
