"""Patterns for what a text does, such as asking when or speaking of oneself. The index stores some of the results."""

import tomllib
from pathlib import Path

import regex

_PATTERNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CUES = {name: regex.compile(pattern) for name, pattern in _PATTERNS.items()}
