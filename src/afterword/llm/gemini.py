"""The user's own Gemini CLI as a plain LLM.

It saves every session and cannot be told not to. So it gets a throwaway home, which links to the login and holds none
of the user's hooks, servers, extensions or instruction files.
"""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Any

from afterword.llm import programs
from afterword.llm.calls import Call, LlmUnavailable, Reply
from afterword.llm.programs import Program, Ran
from afterword.settings.llm import Llm
from afterword.store.database import as_json
from afterword.text.jsonc import without_comments

_LOGIN = (
    ".env", ".gemini/.env", ".gemini/oauth_creds.json", ".gemini/gemini-credentials.json",
    ".gemini/google_accounts.json", ".gemini/installation_id",
)  # fmt: skip
_SETTINGS = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False},
    "general": {"enableAutoUpdate": False, "maxAttempts": 2},
    "model": {"skipNextSpeakerCheck": True},
    "advanced": {"ignoreLocalEnv": True},
}


def send(settings: Llm, call: Call) -> Reply:
    own = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser().absolute()
    with programs.started("gemini", call) as gemini:
        gemini.file("home/.gemini/settings.json", as_json(_carried_over(own / ".gemini/settings.json") | _SETTINGS))
        for name in _LOGIN:
            _link(own / name, gemini.folder / "home" / name)
        variables = {
            "GEMINI_CLI_HOME": str(gemini.folder / "home"),
            "GEMINI_SYSTEM_MD": gemini.file("system.md", call.system),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "NO_BROWSER": "true",
            # Its reports of errors quote the prompt, and go to the temporary folder.
            "TMPDIR": str(gemini.folder),
        }
        arguments = ["--model", call.model, "--output-format", "json", "--prompt", ""]
        return _reply(gemini, gemini.run(arguments, gemini.prompt, variables))


def _carried_over(path: Path) -> dict[str, Any]:
    """How the user logs in, and what they have said about usage statistics."""
    try:
        text = without_comments(path.read_text(encoding="utf-8-sig")) if path.exists() else ""
        settings = json.loads(text.strip() or "{}")
        return {name: settings[name] for name in ("security", "privacy", "billing") if name in settings}
    except (OSError, ValueError, TypeError) as error:
        raise LlmUnavailable(f"Cannot read {path}, which says how Gemini CLI logs in. Correct it.") from error


def _link(original: Path, link: Path) -> None:
    if original.is_file():
        try:
            link.symlink_to(original)
        except OSError:
            # Windows lets few users make links.
            shutil.copy(original, link)


def _reply(gemini: Program, ran: Ran) -> Reply:
    printed = ran.output if ran.output.strip() else ran.errors
    try:
        done, _ = json.JSONDecoder().raw_decode(printed, f"\n{printed}".rindex("\n{"))
        if ran.code or done.get("error"):
            raise gemini.failure(ran, as_json(done["error"]))
        spent = sum(int(model["tokens"]["total"]) for model in done.get("stats", {}).get("models", {}).values())
        return Reply(programs.restored(done["response"]), spent)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise gemini.failure(ran, None) from None
