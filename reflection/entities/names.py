"""Compares names. It uses no database."""

from enum import IntEnum

import regex

from memory.language.detection import UNSPACED_RUN
from memory.language.folding import fold

_TITLES = regex.compile(
    r"^(?:(?:mr|mrs|ms|miss|mx|dr|doctor|prof|professor|aunt|auntie|aunty|uncle|coach|the)\b\.? )+"
    r"|,? (?:inc|ltd|llc|gmbh|plc|co|corp)\.?$|^株式会社|(?:株式会社|有限公司|公司)$"
    r"|(?<=.)(?:老师|博士|教授|校长|院长|理事长|队长|班长|厂长|老板|警官|护士|会计|师兄|师姐|爷爷|奶奶|大爷|大妈|医生|大夫|教练|经理|主任|律师|师傅|阿姨|叔叔|先生|女士|小姐|同学|部長|課長|社長|さん|ちゃん|くん|様)$"
)
_FAMILIAR = regex.compile(r"^[小老阿大](?=..?$)|(?<=^.)[总姐哥叔姨工]$")
_OWNER = regex.compile(r"^(?:(?:my|our|the|an?|from|at) |我们家?|我家|我|咱们?|家里|うちの|私の|僕の|わたしの)+的?")
# Chinese and Japanese always say whether a sibling is older or younger.
_SENIORITY = (
    regex.compile(r"[姐姉哥兄]|\b(?:big|older|elder)\b"),
    regex.compile(r"[妹弟]|\b(?:little|younger|baby)\b"),
)
_ENDEARMENT = regex.compile(r"(?:(?<=(.))\1)?(?:ie|y)$")
_WORD = regex.compile(r"[\w'’]+")
_LONGEST = 200


class Match(IntEnum):
    NONE = 0
    MAYBE = 1  # "Sam" and "Samuel", 小王 and 王伟.
    PART = 2  # "Ana" and "Ana Silva".
    SAME = 3


def keys_of(name: str, relation: str = "") -> list[str]:
    """Two names that match in any way share a key, and so do two mentions of one relation."""
    keys = [f"~{relation}"] if relation else []
    for word in _words(name):
        bare = _FAMILIAR.sub("", word)
        keys += [bare[0], bare[-1]] if UNSPACED_RUN.match(word) else [word[:3]]
    return list(dict.fromkeys(keys))


def compare(name: str, other: str, *, is_being: bool) -> Match:
    """A person or a pet may go by any part of a name, and anything else only by its beginning."""
    short, long = sorted((_words(name), _words(other)), key=lambda words: len("".join(words)))
    few, many = "".join(short), "".join(long)
    if not few:
        return Match.NONE
    if few == many and (len(few) > 1 or fold(name) == fold(other)):
        return Match.SAME
    if not UNSPACED_RUN.search(few):
        if set(short) < set(long) if is_being else long[: len(short)] == short:
            return Match.PART
        is_shortened = is_being and len(short) == 1 and len(few) > 2 and long[0].startswith(_stem(few))
        return Match.MAYBE if is_shortened else Match.NONE
    if len(few) > 1 and (many.startswith(few) or (is_being and many.endswith(few))):
        return Match.PART
    bare, other_bare = sorted((_FAMILIAR.sub("", few), _FAMILIAR.sub("", many)), key=len)
    is_part = other_bare.startswith(bare) or other_bare.endswith(bare)
    return Match.NONE if not (is_being and is_part) else Match.MAYBE if len(bare) == 1 else Match.PART


def is_full(name: str) -> bool:
    """Two full names that differ are two people, whatever short name they share."""
    words = _words(name)
    return len(words) > 1 or (bool(words) and bool(regex.fullmatch(r"\p{Han}{3,}|\p{Han}{2}.{2,}", words[0])))


def occurs(name: str, text: str) -> bool:
    """A single character, or a part of a word, occurs by chance."""
    return len(name) > 1 and bool(
        regex.search(rf"(?<![\p{{Latin}}\p{{Katakana}}]){regex.escape(name)}(?![\p{{Latin}}\p{{Katakana}}ー])", text)
    )


def is_owned(words: str) -> bool:
    """Tells whether the words say whose someone is, as "my dad" does."""
    return fold(words).strip() != role_of(words) != ""


def as_said(words: str, text: str) -> str:
    """Finds the words in the text, in any letter case. "My dad's friend" does mention the father."""
    found = regex.search(rf"(?i)(?<!\p{{Latin}}){regex.escape(words)}(?![\p{{Latin}}-])", text)
    return str(found[0]) if found else ""


def keys_in(text: str) -> list[str]:
    """Every name that occurs in the text has one of these keys."""
    words = _WORD.findall(fold(text))
    return list({key for word in words for key in (word[:3], *"".join(UNSPACED_RUN.findall(word)))})


def length_of(name: str) -> int:
    return len("".join(_words(name)))


def role_of(words: str) -> str:
    """Gives "dentist" for "My dentist"."""
    return str(_OWNER.sub("", fold(words).strip()))


def differ_in_age(words: str, other: str) -> bool:
    ages = [[bool(pattern.search(fold(text))) for pattern in _SENIORITY] for text in (words, other)]
    return all(map(any, ages)) and ages[0] != ages[1]


def _stem(nickname: str) -> str:
    """Gives "fred" for "Freddie"."""
    stem = str(_ENDEARMENT.sub("", nickname))
    return stem if len(stem) > 2 else nickname


def _words(name: str) -> list[str]:
    folded = fold(name[:_LONGEST]).strip()
    return list(_WORD.findall(_TITLES.sub("", folded)) or _WORD.findall(folded))
