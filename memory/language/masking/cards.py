"""Finds card numbers. One number in ten passes the checksum, so the text around it decides whether it is a card."""

import re
import unicodedata
from collections.abc import Callable

from memory.language.masking.words import WORDS

CARD_MASK = "[masked card]"
# How many characters on either side of a number are read.
REACH = 80
COMMON_PORTS = frozenset(
    {1080, 1433, 1521, 1883, 2181, 2375, 2379, 3000, 3001, 3306, 3389, 4000, 4200, 4222, 4317, 4318, 5000, 5001, 5173}
    | {5174, 5432, 5433, 5555, 5601, 5672, 5900, 6006, 6379, 6380, 6443, 7000, 8000, 8001, 8080, 8081, 8443, 8888, 9000}
    | {9090, 9092, 9200, 9229, 9300}
)

_DIGIT = "[0-9０-９]"
_SHAPE = re.compile(
    rf"(?={_DIGIT})(?<![\w０-９])(?<![\w][.-])(?<!\w/)"
    rf"(?:{_DIGIT}{{14,19}}+|{_DIGIT}{{4}}(?P<gap>[ \u00a0\u3000－-])"
    rf"(?:{_DIGIT}{{6}}(?P=gap){_DIGIT}{{4,5}}|{_DIGIT}{{4}}(?:(?P=gap){_DIGIT}{{4}}){{2}}(?P<tail>(?P=gap){_DIGIT}{{3}})?))"
    r"(?![\w０-９]|[.-]\d)",
    re.ASCII,
)
# Right after its name, a card may have any issuer, length and grouping.
_LABELLED = re.compile(
    rf"{WORDS['card_names']}(?: is|[ \u3000:：=#\"'*はが是为]){{0,6}}+"
    rf"(?P<number>[2-6２-６](?:{_DIGIT}{{3}}(?P<gap>[ \u00a0\u3000.．‐–—−－ー・-]{{1,3}}+)"
    rf"{_DIGIT}{{4}}(?:(?P=gap){_DIGIT}{{4}}){{2}}"
    rf"|{_DIGIT}{{7}} {_DIGIT}{{8}}|{_DIGIT}{{12,18}}+))(?![\w０-９])",
    re.ASCII | re.IGNORECASE,
)
# Visa, Mastercard, Discover, JCB and UnionPay; 19-digit UnionPay; American Express; Diners Club.
_ISSUED = re.compile(r"(?=.{16}$)(?:4|5[1-5]|2[2-7]|6[0245]|35)|(?=.{19}$)62|(?=.{15}$)3[47]|(?=.{14}$)3[068]")
_DOUBLED = str.maketrans("0123456789", "0246813579")

_ORDER_LABEL = re.compile(rf"(?<![a-z]){WORDS['number_labels']}(?![a-z])(?: number| no| is|[^a-z0-9]){{0,6}}$", re.I)
_CARD_LABEL = re.compile(WORDS["card_labels"], re.IGNORECASE)

# These read text in NFKC and lower case.
_PAYMENT = re.compile(f"{WORDS['card_labels']}|{WORDS['payments']}")
_PAYS = re.compile(" ?(?:で(?:支払|払|決済)|付款|支付)")
_LIST_LABEL = re.compile(WORDS["list_labels"])
_NEAR_LABEL = re.compile(
    rf"(?:{WORDS['list_labels']}|{WORDS['near_labels']})"
    rf"(?: numbers?| nos?| is| are| were|[^a-z0-9,.;。、]){{0,6}}+[\d\s,、\"']*+$"
)
_UNIT = re.compile(rf" ?(?:这[几些四]个|の)?{WORDS['units']}")
_CARD_DETAILS = re.compile(
    rf"\W{{0,3}}(?:(?:0[1-9]|1[0-2]) ?/? ?(?:20)?[23]\d(?: \d{{3,4}})?(?! ?\d)|{WORDS['card_details']})"
)
_CLAUSE_BREAK = re.compile(r"[.!?;](?:\s|$)|[。!?]|(?<!\d)[,、]|(?<![:\d])\n| with | use(?: this| it)?\W*$")
_NUMBER_BEFORE = re.compile(r"(?<![\d/.:-])\d{4,5} $|\b[a-z]{2}\d\d $")
_NUMBER_AFTER = re.compile(r" \d{4}(?![\d/-])")
_ROW = re.compile(r"(?<![\d.-])\d{3,5}(?: +\d{3,5}){3,}")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_LONG = re.compile(r"\d{14,}")


def replace(text: str, by: Callable[[str, str], str]) -> str:
    last_end = -REACH

    def shaped(match: re.Match[str]) -> str:
        nonlocal last_end
        follows_a_card = match.start() - last_end <= 2
        if not _fits(match) or (not follows_a_card and _is_another_number(match)):
            return match[0]
        last_end = match.end()
        return by(match[0], CARD_MASK)

    def labelled(match: re.Match[str]) -> str:
        number = match["number"]
        return match[0].removesuffix(number) + by(number, CARD_MASK) if _passes_luhn(_digits(number)) else match[0]

    return _LABELLED.sub(labelled, _SHAPE.sub(shaped, text))


def mask_by_shape(text: str) -> str:
    return _SHAPE.sub(lambda match: CARD_MASK if _fits(match) and not _is_an_order(match) else match[0], text)


def _fits(match: re.Match[str]) -> bool:
    # Three digits after a card's sixteen are its security code.
    return _is_card(match[0]) or bool(match["tail"] and _is_card(match[0].removesuffix(match["tail"])))


def _is_an_order(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 30) : match.start()]
    return bool(_ORDER_LABEL.search(before)) and not _CARD_LABEL.search(before)


def _is_another_number(match: re.Match[str]) -> bool:
    """In doubt, a number is taken for a card."""
    before = _as_words(match.string[max(0, match.start() - REACH) : match.start()])
    after = _as_words(match.string[match.end() : match.end() + REACH])
    if _PAYS.match(after):
        return False
    if _is_an_order(match):
        return True
    groups = _as_words(match[0]).split()
    # Quantities have no leading zeros, and a list doesn't repeat itself.
    may_be_list = len(set(groups)) >= 4 and not any(group.startswith("0") for group in groups)
    clause = _CLAUSE_BREAK.split(before)[-1]
    since_payment = _PAYMENT.split(clause)[-1]
    if _NEAR_LABEL.search(since_payment) and not _CARD_LABEL.search(clause):
        return True
    if _CARD_DETAILS.match(after):
        return False
    if may_be_list and (_LIST_LABEL.search(since_payment) or _UNIT.match(after)):
        return True
    if _PAYMENT.search(before) or _PAYMENT.search(after):
        return may_be_list and since_payment == clause and _are_ports(groups)
    if before.endswith(("+", "$", "¥", "€", "£")):
        return True
    if len(groups) == 1:
        return _is_among_ids(groups[0], before, after)
    return _is_in_a_table(before, after) or (may_be_list and (_are_ports(groups) or _are_a_series(groups)))


def _are_ports(groups: list[str]) -> bool:
    return sum(int(group) in COMMON_PORTS for group in groups) >= 3


def _are_a_series(groups: list[str]) -> bool:
    """A series is round numbers, prices, or numbers close together. Fewer than one card in 500 looks like one."""
    values = [int(group) for group in groups]
    return all(value % 10 == 0 or value % 100 == 99 for value in values) or max(values) - min(values) <= 400


def _is_in_a_table(before: str, after: str) -> bool:
    """Tells whether the number's row goes on, or lies beside another, with numbers that are no card."""
    row_before, row_after = _ROW.findall(before), _ROW.findall(after)
    if any(_is_card(row) for row in [*row_before[-1:], *row_after[:1]]):
        return False
    if _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after):
        return True
    rows = [row for line in [*before.split("\n")[-2:], *after.split("\n")[:2]] for row in _ROW.findall(line)]
    return any(not _is_card(row[:19]) for row in rows)


def _is_among_ids(number: str, before: str, after: str) -> bool:
    """It takes two other numbers of its length, as a single one may be the same card mistyped."""
    others = {other for other in _LONG.findall(f"{before} {after}") if len(other) == len(number)}
    return sum(not _is_card(other) for other in others) >= 2


def _as_words(text: str) -> str:
    """Returns the text in NFKC and lower case, with a name such as orderId taken apart into its words."""
    return _HUMP.sub(" ", unicodedata.normalize("NFKC", text)).lower()


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, unicodedata.normalize("NFKC", number)))


def _is_card(number: str) -> bool:
    digits = _digits(number)
    return bool(_ISSUED.match(digits)) and _passes_luhn(digits)


def _passes_luhn(digits: str) -> bool:
    return sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0
