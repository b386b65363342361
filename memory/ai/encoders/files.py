"""Finds a model's files, in a folder or in the Hugging Face cache. Only `fetch` and `download` go online."""

import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

# The graph files are listed in order of preference.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CHECKPOINT = "model.safetensors"
_POOLING = "1_Pooling/config.json"
# The shipped weights were fitted with these commits. Never change one: vectors and conversions are stored under the
# bare name, so a newer commit has to be named in the setting, as `repository@commit`.
PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    graph: Path
    pooling: Path | None


def find(name: str, cache: Path) -> ModelFiles | None:
    """`name` is a folder, or a repository on huggingface.co with an optional `@revision`."""
    tokenizer = _local(name, "tokenizer.json")
    graph = next((path for file in _GRAPHS if (path := _local(name, file))), _converted(name, cache))
    return ModelFiles(tokenizer, graph, _local(name, _POOLING)) if tokenizer and graph.is_file() else None


def fetch(name: str, cache: Path) -> ModelFiles:
    """Finds the model's files, and downloads or converts them first if they are missing."""
    if found := find(name, cache):
        return found
    # A process of its own gives back the memory that downloading and converting take.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(_fetch, name, cache).result()
    if found := find(name, cache):
        return found
    raise FileNotFoundError(f"{name} needs a tokenizer.json, and a model.onnx or a {_CHECKPOINT}.")


def download(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    repository, revision = _source(name)
    return Path(hf_hub_download(repository, file, revision=revision))


def _fetch(name: str, cache: Path) -> None:
    target = _converted(name, cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not _is_folder(name):
            _download_model(name)
        config, weights = _local(name, "config.json"), _local(name, _CHECKPOINT)
        if config and weights and not find(name, cache):
            from memory.ai.encoders.bert import convert

            convert(config=config, weights=weights, target=target.with_suffix(".part"))
            target.with_suffix(".part").replace(target)


def _download_model(name: str) -> None:
    from huggingface_hub import list_repo_files

    repository, revision = _source(name)
    offered = list_repo_files(repository, revision=revision)
    is_bert = "config.json" in offered and '"bert"' in download(name, "config.json").read_text("utf-8")
    # A checkpoint is quantised as it is converted, and so runs faster than an export that wasn't.
    choices = (*_GRAPHS[:2], _CHECKPOINT, *_GRAPHS[2:]) if is_bert else _GRAPHS
    model = next((file for file in choices if file in offered), "")
    # The tokenizer comes last, since `find` takes it to mean that the rest is there.
    for file in (_POOLING, model, "tokenizer.json"):
        if file in offered:
            download(name, file)


def _local(name: str, file: str) -> Path | None:
    if _is_folder(name):
        return path if (path := Path(name, file).expanduser()).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _source(name)
    if name in PINNED and not try_to_load_from_cache(repository, "tokenizer.json", revision=revision):
        revision = "main"  # A copy from before the pins stays in use, since the stored vectors came from it.
    cached = try_to_load_from_cache(repository, file, revision=revision)
    return Path(cached) if isinstance(cached, str) else None


def _source(name: str) -> tuple[str, str]:
    repository, _, revision = name.partition("@")
    return repository, revision or PINNED.get(repository, "main")


def _is_folder(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def _converted(name: str, cache: Path) -> Path:
    return cache / "models" / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.onnx"
