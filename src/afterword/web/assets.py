"""The page and its static files, with the token in every address."""

from __future__ import annotations

import base64
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from string import Template

_STATIC = Path(__file__).with_name("static")
# The system's own table differs between machines, and a module with the wrong type does not run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".txt": "text/plain"}


@dataclass(frozen=True, slots=True)
class Assets:
    files: dict[str, tuple[bytes, str]]  # by address: content and type
    import_map_hash: str


def load(token: str) -> Assets:
    """Read once, so that no request names a path on the disk and an upgrade cannot mix two versions."""
    files = {
        f"/static/{path.relative_to(_STATIC).as_posix()}": (path.read_bytes(), _TYPES[path.suffix])
        for path in sorted(_STATIC.rglob("*"))
        if path.suffix in _TYPES
    }
    # Modules import each other by plain names. The map adds the token.
    import_map = json.dumps({"imports": {name: f"{name}?token={token}" for name in files if name.endswith(".js")}})
    page = Template((_STATIC / "index.html").read_text(encoding="utf-8")).substitute(token=token, import_map=import_map)
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    return Assets(files | {"/": (page.encode(), "text/html")}, f"sha256-{digest}")
