"""The files of a project that may be read."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path, PurePosixPath

from afterword.errors import BadInput
from afterword.ingest import git
from afterword.text.clean import clean, decode

_MOST_BYTES = 64 << 10
_NEVER = """node_modules/ vendor/ third_party/ bower_components/ Pods/ dist/ build/ target/ out/ coverage/ .venv/ venv/ .tox/
    __pycache__/ *.egg-info/ .*_cache/ .next/ .terraform/ .ssh/ .aws/ .gnupg/ secrets/ .env .env.* *.env .envrc
    *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa* id_ed25519* id_ecdsa* credentials* secrets.* *.tfstate
    *.lock *-lock.* go.sum .DS_Store .netrc .npmrc .pypirc""".split()


def files_of(root: Path) -> list[PurePosixPath]:
    """Shallowest first. What git would ignore is left out, as are keys, lock files, vendored code and build output."""
    own_excludes = root / ".git" / "info" / "exclude"
    options = [f"--exclude={name}" for name in _NEVER] + [f"--exclude-from={own_excludes}"] * own_excludes.is_file()
    # Through an empty repository, a plain folder works too, and the project's own git settings can run nothing.
    with tempfile.TemporaryDirectory(prefix="afterword-") as empty:
        git.run(root, "init", "--quiet", "--bare", "--template=", empty)
        place = (f"--git-dir={empty}", "--work-tree=.")
        listed = git.run(root, *place, "ls-files", "-z", "--others", "--exclude-standard", *options, patience=120)
    names = [name for name in map(os.fsdecode, listed.split(b"\0")) if name and name == clean(name)]
    # A link could lead to a file that must not be read.
    paths = [PurePosixPath(name) for name in names if not name.endswith("/") and not (root / name).is_symlink()]
    return sorted(paths, key=lambda path: (len(path.parts), path))


def head_of(path: Path) -> str:
    """The start of a text file, or nothing if it is binary or unreadable."""
    try:
        with path.open("rb") as file:
            return clean(decode(file.read(_MOST_BYTES), path))
    except (OSError, BadInput):
        return ""
