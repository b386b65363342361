"""An adapted model in PyTorch: the base model, frozen, with low-rank corrections and a head, as in the ONNX graph."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from memory.ai.encoders.deberta import LONGEST, MIDDLE

LAYERS, FROZEN_LAYERS, HEADS = 12, 2, 12
RANK = 32
DROPOUT = 0.1
_MATRICES = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


class Network(nn.Module):
    def __init__(self, checkpoint: dict[str, Tensor], width: int) -> None:
        super().__init__()
        self.base = {name.removeprefix("deberta."): value.bfloat16() for name, value in checkpoint.items()}
        self.exact = {
            name.removeprefix("deberta."): each.float() for name, each in checkpoint.items() if "Norm" in name
        }
        adapted = [f"encoder.layer.{number}.{name}" for number in range(FROZEN_LAYERS, LAYERS) for name in _MATRICES]
        self.learned: dict[str, nn.Parameter] = {}
        for name in (*adapted, "pooler.dense"):
            rows, columns = self.base[f"{name}.weight"].shape
            self.learned[f"{name}.up"] = nn.Parameter(torch.zeros(rows, RANK))
            self.learned[f"{name}.down"] = nn.Parameter(torch.randn(RANK, columns) * columns**-0.5)
        entailment = checkpoint["classifier.weight"].float() / 2
        rows, columns = entailment.shape
        self.learned["head.weight"] = nn.Parameter(functional.pad(entailment, (0, columns, 0, width - rows)))
        self.learned["head.bias"] = nn.Parameter(torch.zeros(width))
        self.registered = nn.ParameterList(self.learned.values())
        self.distances = self.norm(self.base["encoder.rel_embeddings.weight"], "encoder.LayerNorm")

    def forward(self, ids: Tensor, probe_of: Tensor) -> Tensor:
        """`ids` is padded with 0. Each probe is read as if it alone came after the context, which sees none of them."""
        seen = (ids != 0)[:, None] & ((probe_of == 0)[:, None] | (probe_of[:, None] == probe_of[..., None]))
        places, length = seen.tril().sum(-1), min(int(seen.sum(-1).max()), LONGEST)
        apart = (places[..., None] - places[:, None]).clamp(1 - length, length - 1)[:, None]
        layout = (
            (length + apart).expand(-1, HEADS, -1, -1),
            (length - apart).expand(-1, HEADS, -1, -1),
            ~seen[:, None] * -1e4,
        )
        state = self.norm(self.base["embeddings.word_embeddings.weight"][ids], "embeddings.LayerNorm")
        middle, distances = state, self.distances[2 * LONGEST - length : 2 * LONGEST + length]
        for number in range(LAYERS):
            name = f"encoder.layer.{number}"
            middle = state if number <= MIDDLE else middle
            attended = self.attention(state, f"{name}.attention.self", distances, *layout)
            attended = self.thinned(self.dense(attended, f"{name}.attention.output.dense"))
            state = self.norm(state + attended, f"{name}.attention.output.LayerNorm")
            wide = functional.gelu(self.dense(state, f"{name}.intermediate.dense"))
            state = self.norm(state + self.dense(wide, f"{name}.output.dense"), f"{name}.output.LayerNorm")
        pooled = functional.gelu(self.dense(state, "pooler.dense")).float()
        return functional.linear(
            torch.cat([pooled, middle], -1), self.learned["head.weight"], self.learned["head.bias"]
        )

    def attention(
        self, state: Tensor, name: str, distances: Tensor, ahead: Tensor, behind: Tensor, hidden: Tensor
    ) -> Tensor:
        def by_head(inputs: Tensor, part: str) -> Tensor:
            return self.dense(inputs, f"{name}.{part}_proj").unflatten(-1, (HEADS, -1)).transpose(-2, -3)

        query, key, value = (by_head(state, part) for part in ("query", "key", "value"))
        there = torch.einsum("bhtw,hdw->bhtd", query, by_head(distances, "key")).gather(3, ahead)
        back = torch.einsum("bhtw,hdw->bhtd", key, by_head(distances, "query")).gather(3, behind)
        scores = ((query @ key.mT).float() + there + back.mT) * (3 * query.shape[-1]) ** -0.5 + hidden
        return (scores.softmax(-1).bfloat16() @ value).transpose(1, 2).flatten(2)

    def dense(self, state: Tensor, name: str) -> Tensor:
        rows = state.bfloat16().flatten(0, -2)
        result = functional.linear(rows, self.base[f"{name}.weight"], self.base[f"{name}.bias"])
        if f"{name}.up" in self.learned:
            narrow = functional.linear(rows, self.learned[f"{name}.down"].bfloat16())
            result = result.addmm_(narrow, self.learned[f"{name}.up"].bfloat16().T)
        return result.unflatten(0, state.shape[:-1])

    def norm(self, state: Tensor, name: str) -> Tensor:
        scale, bias = self.exact[f"{name}.weight"], self.exact[f"{name}.bias"]
        return functional.layer_norm(state.float(), scale.shape, scale, bias, 1e-7)

    def thinned(self, state: Tensor) -> Tensor:
        """The tokens of a text share one draw. On a CPU, a draw for each would take a fifth of the time."""
        return state * functional.dropout(torch.ones_like(state[:, :1]), DROPOUT, self.training and state.requires_grad)

    def adapter(self) -> dict[str, NDArray[np.float16]]:
        return {name: value.detach().half().numpy() for name, value in self.learned.items()}
