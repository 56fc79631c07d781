"""The library: connecting agent programs."""

from __future__ import annotations

from collections.abc import Sequence

from afterword import background
from afterword.api.base import Base
from afterword.errors import AfterwordError
from afterword.hosts.registry import HOSTS
from afterword.models import loader
from afterword.projects import Folder
from afterword.setup import install
from afterword.setup.install import Installed
from afterword.store import jobs, transcripts


class Hosts(Base):
    def setup(self, hosts: Sequence[str] = (), *, dry_run: bool = False, instructions: Folder = None) -> Installed:
        """Register the hooks, the MCP server and the skills, fetch the models and start importing past conversations.

        `instructions` is a project whose AGENTS.md or CLAUDE.md gets a short block, for agents that have no hooks.
        """
        home, instruct = self._home, self._project(instructions).root if instructions else None
        done = install.set_up(home.path, hosts, dry_run=dry_run, instruct=instruct)
        if dry_run:
            return done
        with home.db.write():
            for name in done.hosts:
                for folder in HOSTS[name].transcript_folders():
                    transcripts.watch(home.db, folder, is_folder=True)
        try:
            for model in filter(None, (home.settings.models.embedder_model, home.settings.models.reranker_model)):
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
        done = install.uninstall(home.path, hosts, dry_run=dry_run)
        if not dry_run:
            with home.db.write():
                for name in done.hosts:
                    for folder in HOSTS[name].transcript_folders():
                        transcripts.unwatch(home.db, folder)
        return done
