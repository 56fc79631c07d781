"""Turning a BERT or DeBERTa checkpoint into an int8 ONNX graph, so that no model needs PyTorch or a published ONNX file."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from afterword.errors import AfterwordError
from afterword.models.files import FARTHEST

_FUSED = "com.microsoft"


class _Builder:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.weights = weights
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].astype(np.float32))

    def node(self, operator: str, *inputs: str, domain: str | None = None, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def dense(self, source: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].astype(np.float32).T
        # Seven bits, because the AVX2 kernel saturates when pairs of full 8-bit products are summed.
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / 64
        whole = self.constant(np.round(matrix / scale).astype(np.int8))
        scales, bias = self.constant(scale.astype(np.float32)), self.weight(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", source, whole, scales, "", bias, domain=_FUSED)

    def exact_dense(self, source: str, name: str) -> str:
        return self.node("Gemm", source, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def add_and_normalise(self, source: str, skip: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self.node("SkipLayerNormalization", source, skip, scale, bias, domain=_FUSED, epsilon=self.epsilon)

    def embeddings(self) -> str:
        # Half precision halves the largest table, which is most of a multilingual model.
        table = self.constant(self.weights["embeddings.word_embeddings.weight"].astype(np.float16))
        words = self.node("Cast", self.node("Gather", table, "ids"), to=TensorProto.FLOAT)
        segments = self.node("Gather", self.weight("embeddings.token_type_embeddings.weight"), "segments")
        places = self.node("Gather", self.weight("embeddings.position_embeddings.weight"), "places")
        return self.add_and_normalise(self.node("Add", words, places), segments, "embeddings")

    def layer(self, state: str, name: str, heads: int) -> str:
        query, key, value = (self.dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        mixed = self.node("MultiHeadAttention", query, key, value, "", "lengths", domain=_FUSED, num_heads=heads)
        return self.feed_forward(state, mixed, name)

    def feed_forward(self, state: str, mixed: str, name: str) -> str:
        attended = self.dense(mixed, f"{name}.attention.output.dense")
        state = self.add_and_normalise(attended, state, f"{name}.attention.output")
        wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=_FUSED)
        return self.add_and_normalise(self.dense(wide, f"{name}.output.dense"), state, f"{name}.output")


class _DebertaBuilder(_Builder):
    """For one input at a time. Attention also depends on each pair of tokens' distance, which `offsets` gives."""

    def embeddings(self) -> str:
        table = self.constant(self.weights["embeddings.word_embeddings.weight"].astype(np.float16))
        words = self.node("Cast", self.node("Gather", table, "ids"), to=TensorProto.FLOAT)
        scale, bias = self.weight("embeddings.LayerNorm.weight"), self.weight("embeddings.LayerNorm.bias")
        return self.node("LayerNormalization", words, scale, bias, epsilon=self.epsilon)

    def distances(self, projection: str, heads: int) -> str:
        """The distances' embeddings as one layer's keys or queries, which are the same for every input."""
        table = self.weights["encoder.rel_embeddings.weight"]
        table = table[len(table) // 2 - FARTHEST : len(table) // 2 + FARTHEST]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self.epsilon)
        table = table * self.weights["encoder.LayerNorm.weight"] + self.weights["encoder.LayerNorm.bias"]
        table = table @ self.weights[f"{projection}.weight"].T + self.weights[f"{projection}.bias"]
        return self.constant(table.reshape(len(table), heads, -1).transpose(1, 2, 0).astype(np.float32))

    def layer(self, state: str, name: str, heads: int) -> str:
        width, own = len(self.weights["encoder.LayerNorm.bias"]), f"{name}.attention.self"
        by_head = self.constant(np.array([-1, heads, width // heads]))
        query, key, value = (
            self.node(
                "Transpose", self.node("Reshape", self.dense(state, f"{own}.{part}_proj"), by_head), perm=[1, 0, 2]
            )
            for part in ("query", "key", "value")
        )

        def flipped(matrices: str) -> str:
            return self.node("Transpose", matrices, perm=[0, 2, 1])

        to_places = self.node("MatMul", query, self.distances(f"{own}.key_proj", heads))
        from_places = flipped(self.node("MatMul", key, self.distances(f"{own}.query_proj", heads)))
        offsets = self.node("Expand", "offsets", self.constant(np.array([heads, 1, 1])))
        scores = self.node(
            "Sum",
            self.node("MatMul", query, flipped(key)),
            self.node("GatherElements", to_places, offsets, axis=2),
            self.node("GatherElements", from_places, offsets, axis=1),
        )
        scaled = self.node("Div", scores, self.constant(np.sqrt([3 * width // heads], dtype=np.float32)))
        mixed = self.node("Transpose", self.node("MatMul", self.node("Softmax", scaled), value), perm=[1, 0, 2])
        return self.feed_forward(state, self.node("Reshape", mixed, self.constant(np.array([1, -1, width]))), name)


def build_graph(config_file: Path, weights_file: Path) -> ModelProto:
    """The graph gives its scores for each input if the checkpoint is a classifier, else each token's final state."""
    config = json.loads(config_file.read_text(encoding="utf-8"))
    family = config.get("model_type")
    is_deberta = family == "deberta-v2" and config.get("share_att_key") and not config.get("conv_kernel_size")
    if not (family == "bert" or is_deberta) or config.get("hidden_act") != "gelu":
        raise AfterwordError(f"it is a {family} model, and only BERT and DeBERTa-v3 models can be run")
    prefix = "deberta." if is_deberta else "bert."
    weights = {name.removeprefix(prefix): array for name, array in load_file(weights_file).items()}
    builder = (_DebertaBuilder if is_deberta else _Builder)(weights, config["layer_norm_eps"])
    state = builder.embeddings()
    for number in range(config["num_hidden_layers"]):
        state = builder.layer(state, f"encoder.layer.{number}", config["num_attention_heads"])
    if "classifier.weight" in weights:
        first = builder.node("Gather", state, builder.constant(np.zeros(1, dtype=np.int64)), axis=1)
        pooled = builder.exact_dense(builder.node("Flatten", first), "pooler.dense")
        active = builder.node("Gelu", pooled, domain=_FUSED) if is_deberta else builder.node("Tanh", pooled)
        state = builder.exact_dense(active, "classifier")
    shapes = {"ids": ["batch", "tokens"], "segments": ["batch", "tokens"], "places": ["tokens"], "lengths": ["batch"]}
    if is_deberta:
        shapes = {"ids": ["batch", "tokens"], "offsets": ["batch", "tokens", "tokens"]}
    graph = helper.make_graph(
        builder.nodes,
        "bert",
        [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in shapes.items()],
        [helper.make_tensor_value_info(state, TensorProto.FLOAT, None)],
        builder.constants,
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8)
