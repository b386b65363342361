"""Writes BERT and XLM-RoBERTa as a graph. They differ only in their names, and in where positions start."""

from typing import Any

import numpy as np

from memory.ai.encoders.graph import RUNTIME, Graph


class Bert(Graph):
    @staticmethod
    def suits(settings: dict[str, Any]) -> bool:
        positions = settings.get("position_embedding_type", "absolute")
        return (settings.get("hidden_act"), positions) == ("gelu", "absolute")

    def build(self) -> str:
        state = self.embeddings()
        for number in range(self.settings["num_hidden_layers"]):
            state = self.layer(state, f"encoder.layer.{number}")
        for pooler, classifier in (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj")):
            if f"{classifier}.weight" in self.weights:
                first = self.node("Gather", state, self.constant(np.array(0)), axis=1)
                return self.dense(self.node("Tanh", self.dense(first, pooler)), classifier)
        return state

    def embeddings(self) -> str:
        kinds = self.node("Gather", self.constant(self.weight("embeddings.token_type_embeddings")), "token_type_ids")
        first = 0 if self.settings["model_type"] == "bert" else self.settings["pad_token_id"] + 1
        places = self.by_position(self.weight("embeddings.position_embeddings")[first:])
        words = self.look_up("embeddings.word_embeddings")
        return self.norm(words, self.node("Add", kinds, places), "embeddings.LayerNorm")

    def layer(self, state: str, name: str) -> str:
        query, key, value = (self.dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self.settings["num_attention_heads"]
        attended = self.node("MultiHeadAttention", query, key, value, domain=RUNTIME, num_heads=heads)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        state = self.norm(attended, state, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=RUNTIME)
        return self.norm(self.dense(wide, f"{name}.output.dense"), state, f"{name}.output.LayerNorm")

    def dense(self, state: str, name: str) -> str:
        return self.product(state, self.weight(name), self.weight(name, "bias"))

    def norm(self, state: str, skipped: str, name: str) -> str:
        scale, bias = self.constant(self.weight(name)), self.constant(self.weight(name, "bias"))
        total = self.node("Add", state, skipped)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.settings["layer_norm_eps"])
