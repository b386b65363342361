"""These models run in this process, on ONNX Runtime."""

import ctypes
import json
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from memory.ai.encoders.base import UNSEEN, Embedding, Floats, threads, unit
from memory.ai.encoders.calibration import Calibration, calibrate
from memory.ai.encoders.files import ModelFiles
from memory.language.detection import UNSPACED_RUN, is_mostly_unspaced
from memory.language.terms import STOP_WORDS

MAX_TOKENS = 256
# English vocabularies hold a few hundred common characters, and multilingual ones these too.
_MULTILINGUAL_PROBE = "预算猫鍵駅"


class _Model:
    """Runs one text at a time: in a quantised batch, each result would depend on the other texts."""

    def __init__(self, files: ModelFiles, max_tokens: int = MAX_TOKENS) -> None:
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=max_tokens)
        self.tokenizer = tokenizer.compile()
        del tokenizer
        options = onnxruntime.SessionOptions()
        # Requests and jobs already run side by side, and idle threads would spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self.session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        self.inputs = [declared.name for declared in self.session.get_inputs()]
        self.output = self.session.get_outputs()[0].name
        # Reading a multilingual vocabulary leaves 150 MB of freed memory, which glibc keeps unless it is asked.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)

    def run(self, source: str | tuple[str, str]) -> tuple[list[int], Floats]:
        encoding = self.tokenizer.encode(source, encode_special_tokens=True)
        ids = encoding.ids
        return ids, self.run_ids(ids, encoding.type_ids)

    def run_ids(self, ids: Sequence[int], types: Sequence[int]) -> Floats:
        known = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": types}
        feed = {name: np.array([known[name]], np.int64) for name in self.inputs}
        output: Floats = self.session.run([self.output], feed)[0][0]
        return output


class LocalEmbedder:
    def __init__(self, name: str, files: ModelFiles, *, query_prefix: str = "", passage_prefix: str = "") -> None:
        self.name, self._query_prefix, self._passage_prefix = name, query_prefix, passage_prefix
        self._model = _Model(files)
        pooling = json.loads(files.pooling.read_text("utf-8")) if files.pooling else {}
        self._pools_first_token = bool(pooling.get("pooling_mode_cls_token"))
        tokenizer = self._model.tokenizer
        self._special = set(tokenizer.added_tokens)
        self._marks_starts = any(tokenizer.token_to_id(the) is not None for the in ("▁the", "Ġthe"))

    @cached_property
    def calibration(self) -> Calibration:
        """This doesn't wait for the models' threads, as it may be first needed on one of them."""
        return calibrate(
            lambda queries: list(map(self.embed_query, queries)),
            lambda texts: [self._embed(self._passage_prefix + text) for text in texts],
        )

    def embed_query(self, query: str) -> Embedding:
        return self._embed(self._query_prefix + query)

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        return list(threads.map(self._embed, [self._passage_prefix + passage for passage in texts]))

    def _embed(self, source: str) -> Embedding:
        ids, tokens = self._model.run(source)
        places = self._word_places(ids)
        pooling = np.zeros((len(places), len(ids)), np.float32)
        for row, word_places in enumerate(places.values()):
            pooling[row, word_places] = 1
        vector = tokens[0] if self._pools_first_token else tokens.mean(axis=0)
        return Embedding(unit(vector), tuple(places), unit(pooling @ tokens))

    def _word_places(self, ids: list[int]) -> dict[str, list[int]]:
        """Joins sub-word tokens into words, and leaves out punctuation and stop words."""
        tokenizer = self._model.tokenizer
        spelled: list[tuple[str, list[int]]] = []
        held: list[int] = []
        for place, token in enumerate(tokenizer.decode_tokens(ids)):
            if ids[place] in self._special:
                continue
            if not held:
                continues = not token.startswith(("▁", "Ġ")) if self._marks_starts else token.startswith("##")
            held.append(place)
            letters = tokenizer.decode([ids[each] for each in held]).removeprefix("##").strip()
            # A tokenizer that works on bytes spreads a rare character over several tokens.
            if letters.endswith("\ufffd") and len(held) < 4:
                continue
            if continues and spelled and (spelled[-1][0] + letters).isalnum() and not UNSPACED_RUN.match(letters):
                word, word_places = spelled.pop()
                spelled.append((word + letters, [*word_places, *held]))
            else:
                spelled.append((letters, held))
            held = []
        places: dict[str, list[int]] = {}
        for word, word_places in spelled:
            if word.isalnum() and word.lower() not in STOP_WORDS:
                places.setdefault(word, []).extend(word_places)
        return places


class TokenScorer:
    """Gives the tokens of a text or a pair of texts, and a row of scores for each."""

    def __init__(self, files: ModelFiles, *, max_tokens: int) -> None:
        self._model = _Model(files, max_tokens)

    def score(self, source: str | tuple[str, str]) -> tuple[list[str], Floats]:
        ids, scores = self._model.run(source)
        return self._model.tokenizer.decode_tokens(ids), scores

    def encode(self, text: str) -> list[int]:
        """Returns the text's ids between those of a start and a separator. The text itself can spell neither."""
        start, *ids, separator = self._model.tokenizer.encode(text, encode_special_tokens=True).ids
        return [start, *(each for each in ids if each not in (start, separator)), separator]

    def score_ids(self, context: Sequence[int], probes: Sequence[Sequence[int]]) -> Floats:
        """Each probe is read as if it alone came after the context, which sees none of them."""
        types = [kind for kind, probe in enumerate(probes, UNSEEN) for _ in probe]
        return self._model.run_ids([*context, *chain(*probes)], [0] * len(context) + types)


class CrossEncoder:
    """Reads a query and a passage together, and scores how well the one answers the other."""

    def __init__(self, name: str, files: ModelFiles) -> None:
        self.name = name
        self._model = _Model(files)
        probe = self._model.tokenizer.encode(_MULTILINGUAL_PROBE, add_special_tokens=False).ids
        self._is_multilingual = set(self._model.tokenizer.added_tokens).isdisjoint(probe)

    def reads(self, text: str) -> bool:
        return self._is_multilingual or not is_mostly_unspaced(text)

    def score(self, query: str, passages: Sequence[str]) -> Floats:
        """Returns a logit for each passage. Above 0, the passage more likely answers than not."""
        results = threads.map(self._model.run, [(query, passage) for passage in passages])
        return np.array([output[0] for _, output in results], np.float32)
