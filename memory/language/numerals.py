"""Reads numbers in digits, English words and Han numerals."""

import re
from collections.abc import Mapping

THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def read_number(text: str, numerals: Mapping[str, float]) -> float:
    """Reads "21st", "twenty-first", "nineteen seventy two", 二十一 and 二〇二四."""
    if digits := re.search(r"\d+(\.\d+)?", text):
        return float(digits[0])
    values = [numerals[word] for word in re.findall(r"[a-z]+|[^\x00-\x7f]", text.lower()) if word in numerals]
    if not text.isascii() and len(values) > 1 and all(value < 10 for value in values):
        return float("".join(str(int(value)) for value in values))
    if text.isascii() and len(values) > 1 and 10 < values[0] <= 20 and max(values) < 100:
        is_year = values[0] < 20 or values[1] >= 10 or values[1] == 0
        if is_year:
            return values[0] * 100 + sum(values[1:])
    total = pending = 0.0
    for value in values:
        if value >= 100 or (value == 10 and not text.isascii()):
            total, pending = total + (pending or 1) * value, 0
        else:
            pending += value
    return total + pending
