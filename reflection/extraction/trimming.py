"""Cuts the multilingual sentence model down to a fifth of its vocabulary and two thirds of its layers.

Whole, it takes about 450 MB in each process. Its last layers keep the topic of a sentence and lose its tense and
mood, so the classifier also does better without them.
"""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from memory.ai.encoders.files import ModelFiles, download
from memory.language.tokens import count_tokens

LAYERS = 8
_WORDS = "embeddings.word_embeddings.weight"
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff]")
_SHAPE = (250037, 384)


def build(source: str, target: ModelFiles) -> None:
    """`source` is a repository on huggingface.co, or a folder with a copy of it."""
    from safetensors.numpy import load_file, save_file

    from memory.ai.encoders.conversion import convert

    folder = target.graph.parent
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"), TemporaryDirectory(dir=folder) as scratch:
        if target.graph.is_file():
            return
        weights = load_file(_fetch(source, "model.safetensors"))
        if _WORDS not in weights or weights[_WORDS].shape != _SHAPE:
            raise ValueError("the classifier was trained with paraphrase-multilingual-MiniLM-L12-v2 and needs that one")
        tokenizer = json.loads(_fetch(source, "tokenizer.json").read_text("utf-8"))
        special = [token for token in tokenizer["added_tokens"] if token["content"] != "<mask>"]
        vocabulary = tokenizer["model"]["vocab"]
        kept = [row for row, (piece, _) in enumerate(vocabulary) if row < len(special) or _is_needed(piece)]
        tokenizer["added_tokens"], tokenizer["model"]["vocab"] = special, [vocabulary[row] for row in kept]
        target.tokenizer.write_text(json.dumps(tokenizer), "utf-8")

        config, checkpoint = Path(scratch, "config"), Path(scratch, "checkpoint")
        settings = json.loads(_fetch(source, "config.json").read_text("utf-8"))
        config.write_text(json.dumps(settings | {"num_hidden_layers": LAYERS}), "utf-8")
        save_file(weights | {_WORDS: weights[_WORDS][kept]}, checkpoint)
        convert(config=config, weights=checkpoint, target=target.graph)


def _fetch(source: str, name: str) -> Path:
    folder = Path(source).expanduser()
    return folder / name if folder.is_dir() else download(source, name)


def _is_needed(piece: str) -> bool:
    """Keeps Chinese, Japanese, single letters, and the English pieces that the token counter also takes as one."""
    if _UNSPACED.search(piece) or len(piece.lstrip("▁")) <= 1:
        return True
    spaced = piece.replace("▁", " ")
    return spaced.isascii() and count_tokens(spaced) == 1
