"""Running an agent program as a plain LLM: in an empty folder, under a deadline, and unable to expand a file's name."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from afterword import system
from afterword.llm.calls import PROGRAMS, Call, LlmError, LlmUnavailable

# Claude Code and Gemini CLI read the file behind @path, and Codex the skill behind $name, and send it unredacted.
# None acts on the full-width signs, which a model reads as the same.
_DISARMED = str.maketrans("@$", "＠＄")
# Its input closes when we end, however that comes about. Nothing else would stop a hung program after a killed worker.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"; rm -rf -- "$1"'
# The worker inherits these from the conversation that started it. They would tie our call to that one, or to its editor.
_OF_A_SESSION = re.compile(
    r"CLAUDECODE|CLAUDE_PROJECT_DIR|CLAUDE_CODE_(?:SESSION_ID|ENTRYPOINT|SSE_PORT)|CODEX_THREAD_ID"
    r"|GEMINI_(?:CLI|CLI_IDE_\w+|SESSION_ID|PROJECT_DIR|SANDBOX|WRITE_SYSTEM_MD)"
)
_REFUSALS = {
    r"\b40[13]\b|log ?in|logged in|sign in|api.key|auth|credential": "is logged out, or its login was refused",
    r"\b(?:402|429)\b|credit|billing|quota|exhausted|(?:usage|rate|your|weekly|session).limit|limit reached": (
        "is at its usage limit"
    ),
    r"\b5\d\d\b|overloaded|high demand|connect|fetch failed|network": "cannot reach its server",
}


class Ran(NamedTuple):
    code: int
    output: str
    errors: str


@dataclass(frozen=True, slots=True)
class Program:
    host: str
    path: str
    folder: Path
    environment: dict[str, str]
    call: Call

    @property
    def prompt(self) -> str:
        """The heading keeps a text that starts with a slash from being taken for a command."""
        return f"Input:\n{self.call.prompt}".translate(_DISARMED)

    def file(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return str(path)

    def run(self, arguments: Sequence[str], given: str = "", variables: Mapping[str, str | None] | None = None) -> Ran:
        """A variable that is None is withheld."""
        environment = {**self.environment, **(variables or {})}
        try:
            child = subprocess.Popen(
                [self.path, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self.folder / "work",
                env={name: value for name, value in environment.items() if value is not None},
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise LlmUnavailable(f"Cannot run {self.path}: {error.strerror}. Install it again.") from error
        with child, self._watched(child.pid):
            try:
                output, errors = child.communicate(given, self.call.timeout)
            except subprocess.TimeoutExpired as error:
                raise self.call.too_slow() from error
            finally:
                if child.returncode is None:
                    system.kill(child.pid, group=True)
        return Ran(child.returncode, output, errors)

    @contextlib.contextmanager
    def _watched(self, group: int) -> Iterator[None]:
        if os.name == "nt":
            yield
            return
        quiet, command = subprocess.DEVNULL, ["/bin/sh", "-c", _WATCHDOG, str(group), str(self.folder)]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={"PATH": os.defpath}, start_new_session=True
        ) as watchdog:
            try:
                yield
            finally:
                watchdog.kill()
                watchdog.wait()

    def failure(self, ran: Ran, said: str | None) -> LlmError:
        """`said` is the program's own account, or None if it never got as far. That may quote us, so it is not passed on."""
        title = PROGRAMS[self.host][0]
        for pattern, state in _REFUSALS.items():
            if re.search(pattern, said or ran.output + ran.errors, re.IGNORECASE):
                return LlmUnavailable(f"{title} {state}. Run `{self.host}` to see more.")
        return (LlmUnavailable if said is None else LlmError)(
            f"{title} gave no answer (exit code {ran.code}). Check that it works and is up to date."
        )


def restored(reply: str) -> str:
    """In JSON, where the signs may be written as escapes."""
    return re.sub(r"(?i)＄|\\uff04", "$", re.sub(r"(?i)＠|\\uff20", "@", reply))


@contextlib.contextmanager
def started(host: str, call: Call, command: str | None = None) -> Iterator[Program]:
    environment = {name: value for name, value in os.environ.items() if not _OF_A_SESSION.fullmatch(name)}
    search_path = os.pathsep.join(filter(None, (environment.get("PATH", os.defpath), call.search_path)))
    path = shutil.which(Path(command or host).expanduser(), path=search_path)
    if path is None:
        raise LlmUnavailable(
            f"Cannot find the program `{command or host}`. Run `afterword setup` in a terminal where it is on the PATH."
        )
    with tempfile.TemporaryDirectory(prefix="afterword-", ignore_cleanup_errors=True) as folder:
        Path(folder, "work").mkdir()
        environment |= {"PATH": search_path, "AFTERWORD_INSIDE": "1"}
        yield Program(host, str(Path(path).absolute()), Path(folder), environment, call)
