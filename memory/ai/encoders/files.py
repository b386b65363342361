"""Finds a model's files, in a folder or in the Hugging Face cache. Only `fetch` and `download` go online."""

import hashlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

# The graph files are listed in order of preference.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CHECKPOINT = "model.safetensors"
_POOLING = "1_Pooling/config.json"
# `MODEL+NAME` is a model with one of these adapters. Never change one, since vectors are stored under that name.
_ADAPTERS = {path.stem: path for path in Path(__file__).with_name("adapters").glob("*.npz")}
# Never change one of these commits: vectors and conversions are stored under the bare name, so a newer commit has to be
# named in the setting, as `repository@commit`.
PINNED = {
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "ibm-granite/granite-embedding-97m-multilingual-r2": "d0638e6c9b1f30388df3fd3187951b547c422883",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    graph: Path
    pooling: Path | None


def find(name: str, cache: Path) -> ModelFiles | None:
    """`name` is a folder, or a repository on huggingface.co with an optional `@revision`. `+adapter` may follow."""
    base, adapter = _split(name)
    tokenizer = _local(base, "tokenizer.json")
    graph = next((path for file in _GRAPHS if not adapter and (path := _local(base, file))), _converted(name, cache))
    return ModelFiles(tokenizer, graph, _local(base, _POOLING)) if tokenizer and graph.is_file() else None


def fetch(name: str, cache: Path) -> ModelFiles:
    """Finds the model's files, and downloads or converts them first if they are missing."""
    if found := find(name, cache):
        return found
    # A process of its own gives back the memory that downloading and converting take.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = sys.executable, "-m", __name__, name, cache
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if found := find(name, cache):
        return found
    unfit = f"{name} needs a tokenizer.json, and a model.onnx or a {_CHECKPOINT}."
    raise OSError(done.stderr.strip().rpartition("\n")[2] if done.returncode else unfit)


def download(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    repository, revision = _source(name)
    return Path(hf_hub_download(repository, file, revision=revision))


def _fetch(name: str, cache: Path) -> None:
    from memory.ai.encoders.conversion import convert

    (base, adapter), target = _split(name), _converted(name, cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not is_folder(base):
            _download_model(base, needs_checkpoint=bool(adapter))
        config, weights = _local(base, "config.json"), _local(base, _CHECKPOINT)
        if config and weights and not find(name, cache):
            convert(config=config, weights=weights, target=target, adapter=adapter)


def _download_model(name: str, *, needs_checkpoint: bool) -> None:
    from huggingface_hub import list_repo_files

    from memory.ai.encoders.conversion import is_convertible

    repository, revision = _source(name)
    offered = list_repo_files(repository, revision=revision)
    converts = "config.json" in offered and is_convertible(download(name, "config.json"))
    # A checkpoint is quantised as it is converted, and so runs faster than an export that wasn't.
    choices = (*_GRAPHS[:2], _CHECKPOINT, *_GRAPHS[2:]) if converts else _GRAPHS
    model = next((file for file in choices if file in offered and (file == _CHECKPOINT or not needs_checkpoint)), "")
    # The tokenizer comes last, since `find` takes it to mean that the rest is there.
    for file in (_POOLING, model, "tokenizer.json"):
        if file in offered:
            download(name, file)


def _local(name: str, file: str) -> Path | None:
    if is_folder(name):
        return path if (path := Path(name, file).expanduser()).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _source(name)
    if name in PINNED and not try_to_load_from_cache(repository, "tokenizer.json", revision=revision):
        revision = "main"  # A copy from before the pins stays in use, since the stored vectors came from it.
    cached = try_to_load_from_cache(repository, file, revision=revision)
    return Path(cached) if isinstance(cached, str) else None


def _split(name: str) -> tuple[str, Path | None]:
    base, _, adapter = name.rpartition("+")
    return (base, _ADAPTERS[adapter]) if base and adapter in _ADAPTERS else (name, None)


def _source(name: str) -> tuple[str, str]:
    repository, _, revision = name.partition("@")
    return repository, revision or PINNED.get(repository, "main")


def is_folder(name: str) -> bool:
    return name.startswith(("/", ".", "~")) or Path(name).is_dir()


def _converted(name: str, cache: Path) -> Path:
    return cache / "models" / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.onnx"


if __name__ == "__main__":
    _fetch(sys.argv[1], Path(sys.argv[2]))
