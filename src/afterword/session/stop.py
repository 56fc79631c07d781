"""What happens when the agent wants to stop."""

from __future__ import annotations

from afterword.hosts.moment import Response
from afterword.session.scene import Scene


def at_stop(scene: Scene, *, record: bool) -> Response:
    moment = scene.moment
    if not scene.home.settings.gate.enabled or moment.agent:
        return Response()
    from afterword.judgement.gate import check

    project = scene.project.key if record else None
    verdict = check(
        scene.home,
        moment.last_message,
        sent_back=moment.sent_back,
        last_test_failed=moment.failed_test,
        project=project,
    )
    return Response(send_back=verdict.instruction)
