"""Says what part a sentence plays in a conversation, with the linear models that `train_episodes` fits."""

from pathlib import Path

from reflection.extraction import classifier
from reflection.extraction.features import features_of, is_readable

DATA = Path(__file__).with_name("data")
# The last label of each is for what no episode tells.
LABELS = {
    "user": ("asks", "reports", "picks", "settles", "waits", "forget", "chat"),
    "assistant": ("outcome", "open", "filler"),
}


def model_of(role: str) -> Path:
    return DATA / f"{role}.npz"


def chances(role: str, sentence: str) -> dict[str, float]:
    labels = LABELS[role]
    if not is_readable(sentence):
        return {label: float(label == labels[-1]) for label in labels}
    return classifier.load(model_of(role), labels).judge(features_of(sentence)).chances
