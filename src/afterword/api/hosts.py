"""The library: connecting agent programs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from afterword import background
from afterword.api.base import Base
from afterword.errors import AfterwordError
from afterword.hosts import installing
from afterword.hosts.ingest import transcript_files
from afterword.hosts.installing import Installed
from afterword.models import loading
from afterword.store import jobs, transcripts


class Hosts(Base):
    def setup(self, hosts: Sequence[str] = (), *, dry_run: bool = False) -> Installed:
        """Register the hooks and the MCP server, fetch the models and start importing past conversations."""
        home, chosen = self._home, installing.chosen(hosts, remove=False)
        done = installing.install(home.path, chosen, remove=False, dry_run=dry_run)
        done = replace(done, transcripts=sum(len(transcript_files(host.transcript_folder())) for host in chosen))
        if dry_run:
            return done
        with home.db.write():
            for host in chosen:
                transcripts.watch(home.db, host.transcript_folder(), is_folder=True)
        try:
            for model in filter(None, (home.settings.models.embedder_model, home.settings.models.reranker_model)):
                loading.fetch(model, home.path)
        except AfterwordError as error:
            done.warnings.append(f"{error} Words alone will answer until it can be fetched.")
        with home.db.write():
            for kind in ("scan", "models"):
                jobs.request(home.db, kind, home.now())
        background.start(home.path)
        return done

    def uninstall(self, hosts: Sequence[str] = (), *, dry_run: bool = False) -> Installed:
        """Put the hosts' settings back. The data stays."""
        home, chosen = self._home, installing.chosen(hosts, remove=True)
        done = installing.install(home.path, chosen, remove=True, dry_run=dry_run)
        if not dry_run:
            with home.db.write():
                for host in chosen:
                    transcripts.unwatch(home.db, host.transcript_folder())
            background.stop(home.path)
        return done
