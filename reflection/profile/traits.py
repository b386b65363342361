"""Infers a manner of talking and deciding from counts. It quotes nothing."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from django.utils.translation import gettext_noop

from memory.language.tokens import count_tokens

_CUES = {
    name: re.compile("|".join(patterns))
    for name, patterns in tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8")).items()
}
FEWEST_MESSAGES = 8
FEWEST_DECISIONS = 3
SHORT_TOKENS, LONG_TOKENS = 12, 80

TRAITS = {
    "chinese": gettext_noop("Usually writes in Chinese."),
    "japanese": gettext_noop("Usually writes in Japanese."),
    "brief": gettext_noop("Writes short, direct messages."),
    "detailed": gettext_noop("Writes long messages with much detail."),
    "polite": gettext_noop("Is courteous in tone."),
    "asks_why": gettext_noop("Often asks for the reasons behind an answer."),
    "code": gettext_noop("Is at home with code and technical terms."),
    "reasoned": gettext_noop("Gives reasons for decisions."),
    "numerate": gettext_noop("States decisions in numbers."),
}


def is_about_work(text: str) -> bool:
    return bool(_CUES["work"].search(text.lower()))


def infer(messages: Sequence[str], decisions: Sequence[str]) -> set[str]:
    found: dict[str, bool] = {}
    if len(messages) >= FEWEST_MESSAGES:
        length, japanese = median(map(count_tokens, messages)), _share("japanese", messages)
        found |= {
            "japanese": japanese > 0.5,
            "chinese": _share("han", messages) - japanese > 0.5,
            "brief": length <= SHORT_TOKENS,
            "detailed": length >= LONG_TOKENS,
            "polite": _share("polite", messages) >= 0.4,
            "asks_why": _share("asks_why", messages) >= 0.25,
            "code": _share("code", messages) >= 0.25,
        }
    if len(decisions) >= FEWEST_DECISIONS:
        found |= {"reasoned": _share("gives_reason", decisions) >= 0.5, "numerate": _share("number", decisions) >= 0.5}
    return {trait for trait, holds in found.items() if holds}


def _share(cue: str, texts: Sequence[str]) -> float:
    return sum(bool(_CUES[cue].search(text.lower())) for text in texts) / len(texts)
