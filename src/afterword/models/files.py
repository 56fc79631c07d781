"""Fetching a model once, and finding it again without touching the network or importing the hub client."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from afterword.errors import AfterwordError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Part of each vector's identity: raise it when the graph's arithmetic changes.
_GRAPH_VERSION = 1


def identity(model: str) -> str:
    return f"{model}@{_GRAPH_VERSION}"


def folder_of(model: str) -> Path:
    """Where the converted model is kept: the hub client's cache for files derived from its downloads."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hub = Path(os.environ.get("HF_HOME") or cache / "huggingface").expanduser()
    digest = hashlib.sha256(identity(model).encode()).hexdigest()[:12]
    return Path(os.environ.get("HF_ASSETS_CACHE") or hub / "assets") / "afterword" / f"{Path(model).name}-{digest}"


def is_ready(model: str) -> bool:
    return (folder_of(model) / "model.onnx").is_file()


def discard(model: str) -> None:
    shutil.rmtree(folder_of(model), ignore_errors=True)


def fetch(model: str) -> None:
    """Download and convert a hub model or a local folder, in a child process.

    Converting takes several times the memory that running does, and the hub client is slow to import and to give up.
    """
    import subprocess

    quiet = {} if sys.stderr.isatty() else {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    settings = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
    done = subprocess.run(
        [sys.executable, "-I", "-m", __name__, model],
        env=settings | dict(os.environ) | quiet,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise AfterwordError(f"Could not fetch the model {model}: {done.stdout.strip() or 'the download was stopped'}")


def _download(model: str, *, afresh: bool) -> list[Path]:
    if Path(model).is_absolute():
        return [Path(model) / name for name in _FILES]
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    cached = [None if afresh else try_to_load_from_cache(model, name) for name in _FILES]
    if not all(isinstance(path, str) for path in cached):
        # This gives up at once, whereas a download keeps trying an unreachable hub for half a minute.
        get_hf_file_metadata(hf_hub_url(model, _FILES[0]), timeout=20)
    return [
        Path(path if isinstance(path, str) else str(hf_hub_download(model, name, force_download=afresh)))
        for name, path in zip(_FILES, cached, strict=True)
    ]


def _convert(model: str) -> None:
    from safetensors import SafetensorError

    from afterword.models.onnx_graph import build_graph

    try:
        config, tokenizer, weights = _download(model, afresh=False)
        graph = build_graph(config, weights)
    except (SafetensorError, ValueError):
        config, tokenizer, weights = _download(model, afresh=True)
        graph = build_graph(config, weights)
    target = folder_of(model)
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # The graph goes last, because its presence is what says that the model is ready.
        Path(shutil.copyfile(tokenizer, Path(scratch, "tokenizer.json"))).replace(target / "tokenizer.json")
        Path(scratch, "model.onnx").write_bytes(graph)
        Path(scratch, "model.onnx").replace(target / "model.onnx")


if __name__ == "__main__":
    try:
        _convert(sys.argv[1])
    except Exception as error:  # noqa: BLE001 - a process edge: the parent reports it
        print(" ".join(str(error).split())[:300])
        sys.exit(1)
