"""What to say at each moment."""

from __future__ import annotations

from pathlib import Path

from afterword.briefing.moment import PROBE, Moment, Response
from afterword.home import Home
from afterword.store import jobs, transcripts


def respond(home: Home, moment: Moment, off: list[str]) -> Response:
    if moment.conversation == PROBE:
        return Response(notice=PROBE)
    if moment.transcript and moment.kind in ("start", "stop", "end", "before_compaction"):
        with home.db.write():
            transcripts.watch(home.db, Path(moment.transcript))
            jobs.request(home.db, "read", home.now(), moment.transcript)
    if moment.kind == "prompt":
        from afterword import projects
        from afterword.recall.search import search
        from afterword.store.memories import Scope

        project = projects.of_folder(home.db, Path(moment.folder))
        hits = search(home, moment.prompt, Scope(project=project.key), 3, pools=("memory",), rerank=False)
        return Response("<afterword>\n" + "\n".join(hit.text for hit in hits) + "\n</afterword>" if hits else "")
    return Response()
