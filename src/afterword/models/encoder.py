"""Running a converted model: as an embedder, as a reranker, or to tell whether one text follows from another."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

# ONNX Runtime reports usage unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

from afterword.models.files import FARTHEST

Floats = NDArray[np.float32]

_LONGEST_INPUT = 256
# Small batches stay in the processor's cache, and bound both memory and how long one call keeps a core.
_BATCH_TOKENS = 384
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "mean": lambda states: states.sum(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
}

# One arena for all models. The system's allocator fragments, and ends up keeping twice as much.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({}),
)


class Encoder:
    """Safe to call from several threads. Each call uses one core, so a caller that can wait runs several at once."""

    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(_LONGEST_INPUT)
        self._tokenizer = tokenizer.compile()
        traits = folder / "traits.json"
        self._traits = json.loads(traits.read_text(encoding="utf-8")) if traits.exists() else {}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # inputs seldom have the same shape twice
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(str(folder / "model.onnx"), options, ["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit vector for each text."""
        vectors: dict[int, Floats] = {}
        for rows, lengths, states in self._run([self._tokenizer.encode(text[:2000]) for text in texts]):
            for row, length, state in zip(rows, lengths, states, strict=True):
                total = _POOLINGS[self._traits.get("pooling", "mean")](state[:length])
                vectors[row] = total / np.linalg.norm(total)
        return np.stack([vectors[row] for row in range(len(texts))])

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text answers the query, as a logit."""
        scores = np.empty(len(texts), dtype=np.float32)
        for rows, _, logits in self._run([self._tokenizer.encode((query[:500], text[:2000])) for text in texts]):
            scores[rows] = logits[:, 0]
        return scores

    def follows(self, premise: str, conclusion: str) -> float:
        """The chance that the conclusion follows. 0 for a pair too long to read whole, whose ends might differ."""
        ids = np.array([self._tokenizer.encode((premise, conclusion)).ids], dtype=np.int32)
        if ids.size > FARTHEST or "entailment" not in self._traits:
            return 0.0
        places = np.arange(ids.size, dtype=np.int32)
        [logits] = self._session.run(None, {"ids": ids, "offsets": (places[:, None] - places + FARTHEST)[None]})[0]
        odds = np.exp(logits - logits.max())
        return float(odds[self._traits["entailment"]] / odds.sum())

    def _run(self, encodings: list[Encoding]) -> Iterator[tuple[list[int], NDArray[np.int32], Any]]:
        waiting = sorted(range(len(encodings)), key=lambda row: -len(encodings[row]))
        while waiting:
            width = len(encodings[waiting[0]])
            size = max(1, _BATCH_TOKENS // width)
            rows, waiting = waiting[:size], waiting[size:]
            ids, segments = np.zeros((2, len(rows), width), dtype=np.int32)
            lengths = np.array([len(encodings[row]) for row in rows], dtype=np.int32)
            for at, row in enumerate(rows):
                ids[at, : lengths[at]] = encodings[row].ids
                segments[at, : lengths[at]] = encodings[row].type_ids
            inputs = {"ids": ids, "segments": segments, "places": np.arange(width, dtype=np.int32), "lengths": lengths}
            yield rows, lengths, self._session.run(None, inputs)[0]
