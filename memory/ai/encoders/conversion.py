"""Writes a checkpoint as a quantised ONNX graph, which runs without PyTorch."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors.numpy import load_file

from memory.ai.encoders.bert import Bert
from memory.ai.encoders.deberta import Deberta
from memory.ai.encoders.modernbert import ModernBert

_ARCHITECTURES: dict[str, type[Bert | Deberta | ModernBert]] = {
    "bert": Bert,
    "deberta-v2": Deberta,
    "modernbert": ModernBert,
    "xlm-roberta": Bert,
}
# The table of words goes in a file of its own. Processes then share it, and read only the rows that they need.
_LARGE = 8 << 20


def is_convertible(config: Path) -> bool:
    settings: dict[str, Any] = json.loads(config.read_text("utf-8"))
    architecture = _ARCHITECTURES.get(settings.get("model_type", ""))
    return architecture is not None and architecture.suits(settings)


def convert(*, config: Path, weights: Path, target: Path, adapter: Path | None = None) -> None:
    """The output is each token's vector, or the score of a checkpoint that has a classifier. `target` appears whole."""
    if not is_convertible(config):
        raise ValueError("This architecture can't be converted. Use a model that comes with an ONNX export.")
    settings = json.loads(config.read_text("utf-8"))
    named = {re.sub(r"^(?:bert|deberta|roberta)\.", "", name): value for name, value in load_file(weights).items()}
    graph = _ARCHITECTURES[settings["model_type"]](named, settings)
    if adapter:
        with np.load(adapter) as factors:
            graph.adapt(factors)
    table, part = target.with_suffix(".table"), target.with_suffix(".part")
    table.unlink(missing_ok=True)  # ONNX would append to one that an interrupted run left.
    onnx.save(graph.model(graph.build()), part, save_as_external_data=True, location=table.name, size_threshold=_LARGE)
    if table.exists():
        shutil.copymode(part, table)  # ONNX keeps it private, and the cache may be shared.
    part.replace(target)
