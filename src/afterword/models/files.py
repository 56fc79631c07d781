"""Fetching a model once, and finding it again without touching the network or importing the hub client."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from afterword.errors import AfterwordError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Part of each vector's identity: raise it when the graph's arithmetic changes.
_GRAPH_VERSION = 1
# So that a change on the hub cannot mix two models' vectors in one store, or move a threshold that was fitted.
_REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
_POOLING = "1_Pooling/config.json"
# In tokens. DeBERTa tells distances apart exactly up to here, and beyond it by buckets, which our graph leaves out.
FARTHEST = 128


def identity(model: str) -> str:
    """The first release took the mean of every model's states, which was right for the defaults alone."""
    return f"{model}@{_GRAPH_VERSION}{'' if model in _REVISIONS else '+pooling'}"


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

    revision = _REVISIONS.get(model)
    cached = [None if afresh else try_to_load_from_cache(model, name, revision=revision) for name in _FILES]
    if not all(isinstance(path, str) for path in cached):
        # This gives up at once, whereas a download keeps trying an unreachable hub for half a minute.
        get_hf_file_metadata(hf_hub_url(model, _FILES[0], revision=revision), timeout=20)
    return [
        Path(
            path
            if isinstance(path, str)
            else str(hf_hub_download(model, name, revision=revision, force_download=afresh))
        )
        for name, path in zip(_FILES, cached, strict=True)
    ]


def _traits(model: str, config: Path) -> dict[str, object]:
    """How its states become one vector, and which of its scores means that a text follows from another."""
    labels = json.loads(config.read_text(encoding="utf-8")).get("label2id") or {}
    traits: dict[str, object] = {label.lower(): at for label, at in labels.items() if label.lower() == "entailment"}
    pooling = Path(model, _POOLING)
    if not Path(model).is_absolute() and model not in _REVISIONS:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        with contextlib.suppress(RemoteEntryNotFoundError):
            pooling = Path(str(hf_hub_download(model, _POOLING)))
    if pooling.is_absolute() and pooling.is_file():
        stated = json.loads(pooling.read_text(encoding="utf-8"))
        flags = [name.split("_")[2] for name, on in stated.items() if name.startswith("pooling_mode_") and on]
        mode = stated.get("pooling_mode") or "+".join(flags)
        if mode not in ("mean", "cls", "max"):
            raise AfterwordError(f"its pooling is {mode}, and only mean, cls and max can be run")
        traits["pooling"] = mode
    return traits


def _convert(model: str) -> None:
    from onnx import save_model
    from safetensors import SafetensorError

    from afterword.models.onnx_graph import build_graph

    try:
        config, tokenizer, weights = _download(model, afresh=False)
        graph = build_graph(config, weights)
    except (SafetensorError, ValueError):
        config, tokenizer, weights = _download(model, afresh=True)
        graph = build_graph(config, weights)
    target, traits = folder_of(model), _traits(model, config)
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        # The graph goes last, because its presence is what says that the model is ready.
        Path(shutil.copyfile(tokenizer, Path(scratch, "tokenizer.json"))).replace(target / "tokenizer.json")
        Path(scratch, "traits.json").write_text(json.dumps(traits), encoding="utf-8")
        Path(scratch, "traits.json").replace(target / "traits.json")
        # Weights in a file of their own are mapped into memory. Inside the graph they would be read and copied twice.
        save_model(graph, Path(scratch, "model.onnx"), save_as_external_data=True, location="weights.bin")
        for name in ("weights.bin", "model.onnx"):
            Path(scratch, name).replace(target / name)


if __name__ == "__main__":
    try:
        _convert(sys.argv[1])
    except Exception as error:  # noqa: BLE001 - a process edge: the parent reports it
        print(" ".join(str(error).split())[:300])
        sys.exit(1)
