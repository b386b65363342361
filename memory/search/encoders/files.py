"""Finds a model's files, in a folder or in the Hugging Face cache. Only `fetch` uses the network."""

import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

# In order of preference.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CHECKPOINT = "model.safetensors"
_POOLING = "1_Pooling/config.json"


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    graph: Path
    pooling: Path | None


def find(name: str, cache: Path) -> ModelFiles | None:
    """`name` is a folder or a repository on huggingface.co."""
    tokenizer = _local(name, "tokenizer.json")
    graph = next((path for file in _GRAPHS if (path := _local(name, file))), _converted(name, cache))
    return ModelFiles(tokenizer, graph, _local(name, _POOLING)) if tokenizer and graph.is_file() else None


def fetch(name: str, cache: Path) -> ModelFiles:
    """Gets what `find` lacks."""
    if found := find(name, cache):
        return found
    # A process of its own gives back the memory that downloading and converting take.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_fetch, name, cache).result()
    if found := find(name, cache):
        return found
    raise FileNotFoundError(f"{name} needs a tokenizer.json, and a model.onnx or a {_CHECKPOINT}.")


def _fetch(name: str, cache: Path) -> None:
    target = _converted(name, cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not _is_folder(name):
            _download(name)
        config, weights = _local(name, "config.json"), _local(name, _CHECKPOINT)
        if config and weights and not find(name, cache):
            from memory.search.encoders.bert import convert

            convert(config=config, weights=weights, target=target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files

    offered = list_repo_files(name)
    is_bert = "config.json" in offered and '"bert"' in Path(hf_hub_download(name, "config.json")).read_text("utf-8")
    # A checkpoint is quantised as it is converted, and so runs faster than an export that wasn't.
    choices = (*_GRAPHS[:2], _CHECKPOINT, *_GRAPHS[2:]) if is_bert else _GRAPHS
    model = next((file for file in choices if file in offered), "")
    # The tokenizer comes last, since `find` takes it to mean that the rest is there.
    for file in (_POOLING, model, "tokenizer.json"):
        if file in offered:
            hf_hub_download(name, file)


def _local(name: str, file: str) -> Path | None:
    if _is_folder(name):
        return path if (path := Path(name, file).expanduser()).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)
    return Path(cached) if isinstance(cached, str) else None


def _is_folder(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def _converted(name: str, cache: Path) -> Path:
    return cache / "models" / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.onnx"
