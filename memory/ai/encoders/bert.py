"""Writes a BERT checkpoint as a quantised ONNX graph, for models that are published without one.

The graph takes one sequence at a time, so it has no padding and no attention mask.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_RUNTIME = "com.microsoft"


def convert(*, config: Path, weights: Path, target: Path) -> None:
    """The output is each token's vector, or the score of a checkpoint that has a classifier."""
    settings = json.loads(config.read_text("utf-8"))
    if settings.get("model_type") != "bert" or settings.get("hidden_act") != "gelu":
        raise ValueError("Only BERT models can be converted. Use a model that comes with an ONNX export.")
    graph = _Graph({name.removeprefix("bert."): value for name, value in load_file(weights).items()}, settings)
    state = graph.embeddings()
    for number in range(settings["num_hidden_layers"]):
        state = graph.layer(state, f"encoder.layer.{number}")
    if "classifier.weight" in graph.weights:
        state = graph.classifier(state)
    onnx.save(graph.model(state), target)


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], settings: dict[str, Any]) -> None:
        self.weights, self.settings = weights, settings
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self) -> str:
        words, scales = _quantise(self.weight("embeddings.word_embeddings"), axis=1)
        rows = self.node("Cast", self.node("Gather", self.constant(words), "input_ids"), to=TensorProto.FLOAT)
        state = self.node("Mul", rows, self.node("Gather", self.constant(scales), "input_ids"))
        kinds = self.node("Gather", self.constant(self.weight("embeddings.token_type_embeddings")), "token_type_ids")
        places = self.constant(self.weight("embeddings.position_embeddings"))
        length = self.node("Shape", "input_ids", start=1)
        places = self.node("Slice", places, self.constant(np.array([0])), length)
        return self.norm(state, self.node("Add", kinds, places), "embeddings.LayerNorm")

    def layer(self, state: str, name: str) -> str:
        query, key, value = (self.dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self.settings["num_attention_heads"]
        attended = self.node("MultiHeadAttention", query, key, value, domain=_RUNTIME, num_heads=heads)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        state = self.norm(attended, state, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.norm(self.dense(wide, f"{name}.output.dense"), state, f"{name}.output.LayerNorm")

    def classifier(self, state: str) -> str:
        first = self.node("Gather", state, self.constant(np.array(0)), axis=1)
        return self.dense(self.node("Tanh", self.dense(first, "pooler.dense")), "classifier")

    def dense(self, state: str, name: str) -> str:
        matrix, scales = _quantise(self.weight(name).T, axis=0)
        inputs = self.constant(matrix), self.constant(scales.ravel()), "", self.constant(self.weight(name, "bias"))
        return self.node("DynamicQuantizeMatMul", state, *inputs, domain=_RUNTIME)

    def norm(self, state: str, skipped: str, name: str) -> str:
        scale, bias = self.constant(self.weight(name)), self.constant(self.weight(name, "bias"))
        total = self.node("Add", state, skipped)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.settings["layer_norm_eps"])

    def weight(self, name: str, part: str = "weight") -> NDArray[np.float32]:
        return self.weights[f"{name}.{part}"].astype(np.float32, copy=False)

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def model(self, output: str) -> onnx.ModelProto:
        names = "input_ids", "token_type_ids"
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "bert", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)


def _quantise(matrix: NDArray[np.float32], *, axis: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    # The weights get seven bits, because processors without VNNI saturate on products of eight.
    scales = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-8) / np.float32(63)
    return np.rint(matrix / scales).astype(np.int8), scales
