"""All that `setup` or `uninstall` changes in the user's files. It is worked out first, and then made whole or not at all."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from afterword.errors import AfterwordError, BadInput
from afterword.hosts import settings_files
from afterword.hosts.host import Host
from afterword.hosts.settings_files import FileEdit
from afterword.setup import instructions, profiles, skill_files
from afterword.setup.rollback import all_or_nothing
from afterword.text.secrets import redact


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    diff: str


class Changes:
    def __init__(
        self,
        command: Literal["setup", "uninstall"],
        home: Path,
        hosts: Sequence[Host],
        instructed: Sequence[Path],
        *,
        coaching: bool = False,
    ) -> None:
        self._command, self._home, self._hosts, self._remove = command, home, hosts, command == "uninstall"
        self._settings: list[tuple[Host, FileEdit]] = []
        self._skills: list[tuple[Host, FileEdit]] = []
        unreadable: dict[Host, BadInput] = {}
        for host in hosts:
            try:
                self._settings += [(host, edit) for edit in host.edits(home, remove=self._remove)]
                self._skills += [(host, edit) for edit in self._skill_edits(host, coaching=coaching)]
                if not self._remove:
                    list(host.obstacles(None))  # which may read further files
            except BadInput as error:
                unreadable[host] = error
        if unreadable:
            raise BadInput(" ".join([*map(str, unreadable.values()), self._way_round(list(unreadable))]))
        blocks = (instructions.edit(path, remove=self._remove) for path in instructed)
        self._blocks = [edit for edit in blocks if edit.before != edit.after]

    def _skill_edits(self, host: Host, *, coaching: bool) -> list[FileEdit]:
        """Whoever has a coaching skill keeps it, and it is kept up to date. A plugin brings its own skills."""
        folder = host.folder()
        extras = {name: text for name, text in host.coaching_files().items() if coaching or (folder / name).exists()}
        return skill_files.edits(folder, host.skill_files() | extras, remove=self._remove or host.has_plugin())[0]

    def _way_round(self, failed: list[Host]) -> str:
        others = dict.fromkeys(host.name for host in self._hosts if host.name not in {one.name for one in failed})
        titles = " and ".join(dict.fromkeys(host.title for host in failed))
        command = " --host ".join([f"afterword {self._command}", *others])
        return "Nothing was changed." + (f" To leave {titles} out, run `{command}`." if others else "")

    @contextlib.contextmanager
    def made(self) -> Iterator[None]:
        """A failure in the block takes them back too."""
        paths = [path for _, edit in self._settings for path in settings_files.touched_by(edit)]
        paths += [edit.path for edit in (*self._blocks, *(edit for _, edit in self._skills))]
        paths += [self._home / name for name in (instructions.RECORD, profiles.RECORD, "config.toml")]
        with all_or_nothing(paths):
            for host, edit in self._settings:
                with self._blaming(host):
                    settings_files.apply(edit, remove=self._remove)
            for host, edit in self._skills:
                with self._blaming(host):
                    skill_files.apply(edit)
            for edit in self._blocks:
                settings_files.write(edit)
            yield

    @contextlib.contextmanager
    def _blaming(self, host: Host) -> Iterator[None]:
        try:
            yield
        except AfterwordError as error:
            raise type(error)(f"{error} {self._way_round([host])}") from error
        except OSError as error:
            cause = f"Cannot change {error.filename}: {error.strerror}. Check its permissions."
            raise AfterwordError(f"{cause} {self._way_round([host])}") from error

    def of_settings(self) -> list[FileChange]:
        edits = (*(edit for _, edit in self._settings), *self._blocks)
        return [FileChange(str(edit.path), _diff(edit)) for edit in edits if edit.before != edit.after]

    def of_skills(self) -> list[str]:
        return [str(edit.path) for _, edit in self._skills]


def _diff(edit: FileEdit) -> str:
    """Without context lines, which could show a key that the user keeps in the file."""
    lines = difflib.unified_diff((edit.before or "").splitlines(), (edit.after or "").splitlines(), n=0, lineterm="")
    return redact("\n".join(line for line in list(lines)[2:] if not line.startswith("@@")))
