"""The words that deny something, as regular expressions. `negation.toml` says why there is more than one list."""

import tomllib
from pathlib import Path

NEGATION: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
