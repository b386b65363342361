"""Writes DeBERTa v3 as a graph. Its attention also weighs each token against the distance to every other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from memory.ai.encoders.base import UNSEEN
from memory.ai.encoders.graph import RUNTIME, Graph

# Beyond this, the base model puts distances into ever wider buckets. Here they all share the last exact one.
LONGEST = 128
# The head also reads what the tokens were after this many layers. The last ones keep little but the base model's task.
MIDDLE = 9


class Deberta(Graph):
    """The output is a row of scores for each token, from a `head` that an adapter brings."""

    @staticmethod
    def suits(settings: dict[str, Any]) -> bool:
        expected = {"position_buckets": 2 * LONGEST, "share_att_key": True, "position_biased_input": False}
        return expected.items() <= settings.items() and not settings.get("conv_kernel_size")

    def build(self) -> str:
        if "head.weight" not in self.weights:
            raise ValueError("This architecture is converted only with an adapter.")
        state = self.norm(self.look_up("embeddings.word_embeddings"), "embeddings.LayerNorm")
        seen = self.seen()
        middle, distances, reach = state, self.distances(), self.reach(seen)
        hidden = self.node("Where", seen, *(self.constant(np.array(each, np.float32)) for each in (0, -1e4)))
        for number in range(self.settings["num_hidden_layers"]):
            name = f"encoder.layer.{number}"
            middle = state if number <= MIDDLE else middle
            attended = self.attention(state, f"{name}.attention.self", distances, reach, hidden)
            attended = self.dense(attended, f"{name}.attention.output.dense")
            state = self.norm(self.node("Add", attended, state), f"{name}.attention.output.LayerNorm")
            wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=RUNTIME)
            narrow = self.dense(wide, f"{name}.output.dense")
            state = self.norm(self.node("Add", narrow, state), f"{name}.output.LayerNorm")
        pooled = self.node("Gelu", self.dense(state, "pooler.dense"), domain=RUNTIME)
        scores = self.node("MatMul", self.node("Concat", pooled, middle, axis=-1), self.constant(self.weight("head").T))
        return self.node("Add", scores, self.constant(self.weight("head", "bias")))

    def distances(self) -> NDArray[np.float32]:
        """Returns a vector for each distance from -LONGEST up."""
        table = self.weight("encoder.rel_embeddings")[LONGEST : 3 * LONGEST]
        plain = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + 1e-7)
        return np.asarray(plain * self.weight("encoder.LayerNorm") + self.weight("encoder.LayerNorm", "bias"))

    def reach(self, seen: str) -> tuple[str, str, str, str]:
        """Returns the first and last distance that occur, and where among them each two tokens are, both ways."""
        middle = self.constant(np.array([LONGEST]))
        length = self.node("Min", self.node("Shape", "input_ids", start=1), middle)
        # A token's place is counted among those that it sees.
        counted = self.node("Trilu", self.node("Cast", seen, to=TensorProto.INT64), upper=0)
        places = self.node("ReduceSum", counted, self.constant(np.array([1])), keepdims=0)
        apart = self.node("Sub", self.node("Unsqueeze", places, self.constant(np.array([1]))), places)
        apart = self.node("Clip", apart, self.constant(np.array(1 - LONGEST)), self.constant(np.array(LONGEST - 1)))
        heads = self.constant(np.zeros((1, self.settings["num_attention_heads"], 1, 1), np.int64))
        there, back = (self.node("Add", self.node(sign, length, apart), heads) for sign in ("Add", "Sub"))
        return self.node("Sub", middle, length), self.node("Add", middle, length), there, back

    def seen(self) -> str:
        """Returns which tokens each token sees. Those of a type from `UNSEEN` up are seen only by their own type."""
        is_common = self.node("Less", "token_type_ids", self.constant(np.array(UNSEEN)))
        is_own = self.node("Equal", self.node("Transpose", "token_type_ids"), "token_type_ids")
        return self.node("Or", is_common, is_own)

    def attention(
        self, state: str, name: str, distances: NDArray[np.float32], reach: tuple[str, str, str, str], hidden: str
    ) -> str:
        heads, (first, last, there, back) = self.settings["num_attention_heads"], reach
        query, key, value = (self.dense(state, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        scale = (3 * self.settings["hidden_size"] / heads) ** -0.5

        def against_distances(tokens: str, part: str, places: str) -> str:
            table = distances @ self.weight(f"{name}.{part}_proj").T + self.weight(f"{name}.{part}_proj", "bias")
            by_head = self.constant((table * np.float32(scale)).reshape(len(table), heads, -1).transpose(1, 2, 0))
            near = self.node("Slice", by_head, first, last, self.constant(np.array([2])))
            split = self.node("Reshape", tokens, self.constant(np.array([1, 0, heads, -1])))
            scores = self.node("MatMul", self.node("Transpose", split, perm=[0, 2, 1, 3]), near)
            return self.node("GatherElements", scores, places, axis=3)

        from_keys = self.node("Transpose", against_distances(key, "query", back), perm=[0, 1, 3, 2])
        bias = self.node("Add", self.node("Add", against_distances(query, "key", there), from_keys), hidden)
        inputs = query, key, value, "", "", bias
        return self.node("MultiHeadAttention", *inputs, domain=RUNTIME, num_heads=heads, scale=scale)

    def dense(self, state: str, name: str) -> str:
        return self.node(
            "Add", self.product_by_token(state, self.weight(name)), self.constant(self.weight(name, "bias"))
        )

    def norm(self, state: str, name: str) -> str:
        scale, bias = self.constant(self.weight(name)), self.constant(self.weight(name, "bias"))
        return self.node("LayerNormalization", state, scale, bias, epsilon=self.settings["layer_norm_eps"])
