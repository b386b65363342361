"""Words a passage for a model to read. A question says "Where does Ana work?" where Ana said "I work at…"."""

import re

from memory.language import text

_PRONOUN = re.compile(rf"\b(?:{'|'.join(sorted(text.PRONOUNS, key=len, reverse=True))})\b(?!')")
_ADDRESSES = re.compile(r",? ([A-Z]\w+)(?=[!?.,])"), re.compile(r"^([A-Z]\w+), ")


def retell(label: str, content: str, *, is_speaker: bool, listener: str = "") -> str:
    """The passage behind its title or speaker, and in the third person where it has a speaker."""
    if is_speaker:
        content = third_person(content, speaker=label, listener=listener)
    return f"{label}: {content}" if label else content


def third_person(content: str, *, speaker: str, listener: str) -> str:
    def named(found: re.Match[str]) -> str:
        form = text.PRONOUNS[found[0]]
        return form.format(speaker=speaker, listener=listener) if listener or "{speaker}" in form else found[0]

    def unaddressed(found: re.Match[str]) -> str:
        return "" if listener.startswith(found[1]) else found[0]

    for address in _ADDRESSES:
        content = address.sub(unaddressed, content)
    return _PRONOUN.sub(named, content.replace("’", "'"))
