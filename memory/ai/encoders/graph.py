"""Builds a quantised ONNX graph from a checkpoint's weights.

The graph takes one sequence at a time, so it has no padding and no attention mask.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"


class Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], settings: dict[str, Any]) -> None:
        self.weights, self.settings = weights, settings
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def look_up(self, name: str) -> str:
        """Gives each token its row of a table."""
        table, scales = quantise(self.weight(name), axis=1, most=127)
        rows = self.node("Cast", self.node("Gather", self.constant(table), "input_ids"), to=TensorProto.FLOAT)
        return self.node("Mul", rows, self.node("Gather", self.constant(scales), "input_ids"))

    def by_position(self, table: NDArray[Any]) -> str:
        """Takes as many of a table's first rows as there are tokens."""
        length = self.node("Shape", "input_ids", start=1)
        return self.node("Slice", self.constant(table), self.constant(np.array([0])), length)

    def product(self, state: str, matrix: NDArray[np.float32], bias: NDArray[np.float32] | None = None) -> str:
        # The weights get seven bits, because processors without VNNI saturate on products of eight.
        rounded, scales = quantise(matrix.T, axis=0, most=63)
        inputs = [self.constant(rounded), self.constant(scales.ravel())]
        inputs += [] if bias is None else ["", self.constant(bias)]
        return self.node("DynamicQuantizeMatMul", state, *inputs, domain=RUNTIME)

    def product_by_token(self, state: str, matrix: NDArray[np.float32]) -> str:
        """A few tokens reach huge values. Quantised on one scale with them, the others would round to nothing."""
        peak = self.node("ReduceMax", self.node("Abs", state), axes=[-1])
        peak = self.node("Add", peak, self.constant(np.array(1e-6, np.float32)))
        return self.node("Mul", self.product(self.node("Div", state, peak), matrix), peak)

    def adapt(self, factors: Mapping[str, NDArray[Any]]) -> None:
        """Adds an adapter's low-rank corrections to the weights that they are for. It may also bring whole weights."""
        if any(key.replace(".up", ".weight") not in self.weights for key in factors if key.endswith(".up")):
            raise ValueError("The adapter was made for another model.")
        self.weights |= {key: factors[key] for key in factors if key.endswith((".weight", ".bias"))}
        for name in [key.removesuffix(".up") for key in factors if key.endswith(".up")]:
            correction = factors[f"{name}.up"].astype(np.float32) @ factors[f"{name}.down"].astype(np.float32)
            self.weights[f"{name}.weight"] = self.weight(name) + correction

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
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)


def quantise(matrix: NDArray[np.float32], *, axis: int, most: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-8) / np.float32(most)
    return np.rint(matrix / scales).astype(np.int8), scales
