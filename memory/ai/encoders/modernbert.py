"""Writes ModernBERT as a graph: rotary positions, a gated feed-forward step, and mostly local attention."""

from typing import Any

import numpy as np

from memory.ai.encoders.graph import RUNTIME, Graph

LONGEST = 512


class ModernBert(Graph):
    @staticmethod
    def suits(settings: dict[str, Any]) -> bool:
        has_more = any(settings.get(name) for name in ("attention_bias", "mlp_bias", "norm_bias", "id2label"))
        return settings.get("hidden_activation") == "silu" and "global_rope_theta" in settings and not has_more

    def build(self) -> str:
        state = self.norm(self.look_up("embeddings.tok_embeddings"), "embeddings.norm")
        everywhere = self.rotation(self.settings["global_rope_theta"]), ""
        nearby = self.rotation(self.settings["local_rope_theta"]), self.window()
        for number in range(self.settings["num_hidden_layers"]):
            name = f"layers.{number}"
            reach = nearby if number % self.settings["global_attn_every_n_layers"] else everywhere
            normed = self.norm(state, f"{name}.attn_norm") if number else state
            state = self.node("Add", state, self.attention(normed, f"{name}.attn", *reach))
            state = self.node("Add", state, self.feed_forward(self.norm(state, f"{name}.mlp_norm"), f"{name}.mlp"))
        return self.norm(state, "final_norm")

    def rotation(self, theta: float) -> tuple[str, str]:
        width = self.settings["hidden_size"] // self.settings["num_attention_heads"]
        angles = np.outer(np.arange(LONGEST), theta ** (np.arange(0, width, 2) / -width))
        return self.constant(np.cos(angles).astype(np.float32)), self.constant(np.sin(angles).astype(np.float32))

    def window(self) -> str:
        """This is added to the attention scores, and hides the tokens that are too far apart."""
        places = self.by_position(np.arange(LONGEST))
        apart = self.node("Abs", self.node("Sub", places, self.node("Unsqueeze", places, self.constant(np.array([1])))))
        is_far = self.node("Greater", apart, self.constant(np.array(self.settings["local_attention"] // 2)))
        return self.node("Where", is_far, *(self.constant(np.full((1, 1, 1, 1), v, np.float32)) for v in (-1e4, 0)))

    def attention(self, state: str, name: str, rotation: tuple[str, str], window: str) -> str:
        query, key, value = (self.product(state, matrix) for matrix in np.split(self.weight(f"{name}.Wqkv"), 3))
        first = self.constant(np.array([0]))
        query, key = (self.node("RotaryEmbedding", part, first, *rotation, domain=RUNTIME) for part in (query, key))
        heads = self.settings["num_attention_heads"]
        attended = self.node("MultiHeadAttention", query, key, value, "", "", window, domain=RUNTIME, num_heads=heads)
        return self.product(attended, self.weight(f"{name}.Wo"))

    def feed_forward(self, state: str, name: str) -> str:
        wide, gate = (self.product(state, matrix) for matrix in np.split(self.weight(f"{name}.Wi"), 2))
        wide = self.node("QuickGelu", wide, domain=RUNTIME, alpha=1.0)  # With this alpha, it is SiLU.
        return self.product_by_token(self.node("Mul", wide, gate), self.weight(f"{name}.Wo"))

    def norm(self, state: str, name: str) -> str:
        scale = self.constant(self.weight(name))
        return self.node("LayerNormalization", state, scale, epsilon=self.settings["norm_eps"])
