"""What the person, and not the model, is told as a conversation starts."""

from __future__ import annotations

from afterword.session.scene import Scene
from afterword.store import jobs


def at_start(scene: Scene) -> str:
    """Capture must not stop silently, and must not nag either."""
    stuck = any(job.attempts >= 3 for job in jobs.failing(scene.db))
    if not stuck or scene.home.cache.get("warned") == scene.now.date():
        return ""
    scene.home.cache["warned"] = scene.now.date()
    return "Afterword's background work keeps failing. Run `afterword doctor`."
