"""Turns each list of words.toml into one group of a regular expression."""

import tomllib
from pathlib import Path

WORDS = {
    name: "(?:" + "|".join(patterns) + ")"
    for name, patterns in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
