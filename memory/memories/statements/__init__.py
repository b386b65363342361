"""Whether two statements say the same, or one corrects the other."""

from dataclasses import dataclass

from memory.search.text import fold, words


@dataclass(frozen=True)
class Statement:
    twin_keys: tuple[str, ...]
    filed_under: tuple[str, ...]
    gist: str
    rival_keys: tuple[str, ...] = ()
    shortened_gists: tuple[str, ...] = ()
    is_personal: bool = True


def read(text: str) -> Statement:
    key = " ".join(words(fold(text))) or text
    return Statement((key,), (key,), key)


def corrects(new: Statement, old: Statement) -> bool:
    return False
