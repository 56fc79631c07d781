"""The library: connecting agent programs."""

from __future__ import annotations

from collections.abc import Sequence

from afterword import background, llm
from afterword.api.base import Base
from afterword.errors import AfterwordError
from afterword.hosts.host import Host
from afterword.models import loader
from afterword.projects import Folder
from afterword.setup import install, learning
from afterword.setup.install import Installed
from afterword.store import jobs, transcripts


class Hosts(Base):
    def setup(
        self,
        hosts: Sequence[str] = (),
        *,
        dry_run: bool = False,
        instructions: Folder = None,
        learn_with: str | None = None,
        coaching: bool = False,
    ) -> Installed:
        """Register the hooks, the MCP server and the skills, fetch the models and start importing past conversations.

        `instructions` is a project whose AGENTS.md or CLAUDE.md gets a short block, for agents that have no hooks.
        `learn_with="agent"` has each conversation, from 30 days back, read by the program that it came from, at the user's
        cost. `"rules"` sends nothing. Without it, the choice stays as it is.
        `coaching` also adds the four skills that give general advice on working well.
        """
        learning.check(learn_with)
        home, instruct = self._home, self._project(instructions).root if instructions else None

        def finish(connected: list[Host]) -> None:
            llm.note_programs(home)
            if learn_with:
                learning.choose(home, learn_with, [host.name for host in connected])
            with home.db.write():
                for host in connected:
                    for folder in host.transcript_folders():
                        transcripts.watch(home.db, folder, is_folder=True)

        done = install.set_up(home.path, hosts, dry_run=dry_run, instruct=instruct, coaching=coaching, finish=finish)
        if dry_run:
            return done
        models = home.settings.models
        repeat_model = home.settings.learning.repeat_model(models.embedder)
        try:
            for model in filter(None, (models.embedder_model, models.reranker_model, repeat_model)):
                loader.fetch(model, home.path)
        except AfterwordError as error:
            done.warnings.append(f"{error} Words alone will answer until it can be fetched.")
        with home.db.write():
            for kind in ("scan", "models"):
                jobs.request(home.db, kind, home.now())
        background.start(home.path)
        return done

    def uninstall(self, hosts: Sequence[str] = (), *, dry_run: bool = False) -> Installed:
        """Put the hosts' settings back. The data stays."""
        home = self._home

        def finish(disconnected: list[Host]) -> None:
            with home.db.write():
                for host in disconnected:
                    for folder in host.transcript_folders():
                        transcripts.unwatch(home.db, folder)
            learning.withdraw(home, [host.name for host in disconnected])

        return install.uninstall(home.path, hosts, dry_run=dry_run, finish=finish)
