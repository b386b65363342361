"""Rewords a passage for a model to read. A question says "Where does Ana work?" where Ana said "I work at…"."""

import re
import tomllib
from pathlib import Path

_PRONOUNS: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_PRONOUN = re.compile(rf"\b(?:{'|'.join(sorted(_PRONOUNS, key=len, reverse=True))})\b(?!')")
_ADDRESSES = re.compile(r",? ([A-Z]\w+)(?=[!?.,])"), re.compile(r"^([A-Z]\w+), ")


def retell(label: str, content: str, *, is_speaker: bool, listener: str = "") -> str:
    """Puts the title or the speaker before the passage, and retells a speaker's words in the third person."""
    if is_speaker:
        content = third_person(content, speaker=label, listener=listener)
    return f"{label}: {content}" if label else content


def third_person(content: str, *, speaker: str, listener: str) -> str:
    def named(found: re.Match[str]) -> str:
        form = _PRONOUNS[found[0]]
        return form.format(speaker=speaker, listener=listener) if listener or "{speaker}" in form else found[0]

    def unaddressed(found: re.Match[str]) -> str:
        return "" if listener.startswith(found[1]) else found[0]

    for address in _ADDRESSES:
        content = address.sub(unaddressed, content)
    return _PRONOUN.sub(named, content.replace("’", "'"))
