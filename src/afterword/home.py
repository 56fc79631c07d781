"""One Afterword home, opened: its store, settings, models and clock. Every capability takes one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from afterword.errors import AfterwordError, BadInput
from afterword.models import loader
from afterword.settings import Settings
from afterword.settings import file as settings_file
from afterword.store import changes, index, injections, ledger, projection, tombstones
from afterword.store.database import Database
from afterword.text.clean import clean, without_private
from afterword.text.erased import Scrubber
from afterword.text.secrets import redact
from afterword.times import utc_now

if TYPE_CHECKING:
    from afterword.models.encoder import Encoder

T = TypeVar("T")
_AGENTS = {
    "gemini": "GEMINI_CLI",
    "copilot": "COPILOT_CLI",
    "opencode": "OPENCODE",
    "codex": "CODEX_.+",
    "cursor": "CURSOR_.+",
    "claude": "CLAUDECODE|CLAUDE_CODE_.+",
    "agent": "AI_AGENT",
}
# What people put in their shell profile says nothing about who is typing.
_PLAIN_SETTING = re.compile(
    r".*_(?:HOME|DIR|TMPDIR|PATH|KEY|TOKENS?|URL|MODEL|MS|TRACE_ID|(?:USE|ENABLE|DISABLE|MAX|SKIP)_.+)"
)


def home_path(given: str | os.PathLike[str] | None = None) -> Path:
    return Path(given or os.environ.get("AFTERWORD_HOME") or "~/.afterword").expanduser().absolute()


def agent_session(environment: Mapping[str, str]) -> str | None:
    """The locator of the agent session that this process runs in. It prevents accidents and is not authentication."""
    names = [name for name, value in environment.items() if value and not _PLAIN_SETTING.fullmatch(name)]
    for host, pattern in _AGENTS.items():
        if any(re.fullmatch(pattern, name) for name in names):
            ids = (name for name in names if re.fullmatch(rf"{host.upper()}_(?:CODE_)?(?:SESSION|THREAD)_ID", name))
            session = re.sub(r"[^\w.-]", "", environment.get(next(ids, ""), ""), flags=re.ASCII)[:64]
            return f"agent-session:{host}:{session or 'unknown'}"
    return None


class Home:
    """For one thread at a time."""

    def __init__(
        self,
        path: Path,
        *,
        clock: Callable[[], datetime] = utc_now,
        models: loader.Access = "download",
        patience: float = 30.0,
    ) -> None:
        self.path, self.now, self.models = path, clock, models
        self.agent = agent_session(os.environ)
        # For what is slow to load and checks its own freshness. The worker's threads share one.
        self.cache: dict[object, Any] = {}
        self.config_path = path / "config.toml"
        self._settings: tuple[object, Settings] = (None, Settings())
        self._scrubbers: tuple[object, dict[str | None, Scrubber]] = (None, {})
        self.reload_settings()
        try:
            path.mkdir(0o700, parents=True, exist_ok=True)
            # A folder that was made for us becomes private. One that holds other things is the user's to decide on.
            if not (path / "memory.db").exists() and all(entry.name == "config.toml" for entry in path.iterdir()):
                path.chmod(0o700)
        except (FileExistsError, NotADirectoryError) as error:
            raise BadInput(f"{path} is a file. Set AFTERWORD_HOME to a folder.") from error
        except OSError as error:
            raise AfterwordError(f"Cannot create {path}: {error.strerror}. Set AFTERWORD_HOME elsewhere.") from error
        self.db = Database(path / "memory.db", patience=patience)
        projection.finish_upgrade(self.db)

    def close(self) -> None:
        self.db.close()

    @property
    def settings(self) -> Settings:
        return self._settings[1]

    def reload_settings(self) -> None:
        try:
            status = self.config_path.stat()
            stamp: object = (status.st_mtime_ns, status.st_size, status.st_ino)
        except OSError:
            stamp = None
        if stamp != self._settings[0]:
            self._settings = (stamp, settings_file.load(self.config_path))

    def change(self, reason: str | None = None, run: str | None = None) -> AbstractContextManager[changes.Change]:
        """One operation on the ledger. An automatic one gives its reason, and the run that it is part of."""
        return changes.change(self.db, self.now(), reason, run)

    def until_changed(self, name: object, compute: Callable[[], T]) -> T:
        """Work something out from the memories once, and again only after the ledger has grown or projects were merged."""
        version = (ledger.size(self.db), index.generation(self.db))
        held, values = self.cache.get("until changed", (None, {}))
        if held != version or len(values) > 200:
            values = {}
            self.cache["until changed"] = (version, values)
        if name not in values:
            values[name] = compute()
        value: T = values[name]
        return value

    def conversation(self) -> str | None:
        """The id of the conversation that this process runs in, if its host says."""
        session = (self.agent or "").rpartition(":")[2]
        return injections.current(self.db, session) if session not in ("", "unknown") else None

    def embedder(self) -> Encoder | None:
        return loader.load(self.settings.models.embedder_model, self.path, self.models)

    def reranker(self) -> Encoder | None:
        return loader.load(self.settings.models.reranker_model, self.path, self.models)

    def scrubber(self, project: str | None = None) -> Scrubber:
        """Of the wording that was erased from a project, or from any."""
        if (version := (tombstones.count(self.db), index.generation(self.db))) != self._scrubbers[0]:
            self._scrubbers = (version, {})
        if project not in (known := self._scrubbers[1]):
            known[project] = Scrubber(tombstones.of(self.db, project))
        return known[project]

    def storable(self, project: str | None = None) -> Callable[[str], str]:
        """The filter for text that nobody asked us to keep: it drops secrets, private parts and erased wording."""
        patterns, scrub = self.settings.privacy.patterns, self.scrubber(project)
        return lambda text: scrub(redact(without_private(clean(text)), patterns))
