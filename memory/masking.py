"""Finds credentials and card numbers in text, and replaces them with a mask.

Each pattern is anchored at the start of a word or has bounded repeats, so time is linear in the text's length.
Patterns are ASCII: a key is then found right next to Chinese or Japanese text, which has no spaces.
"""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path

SECRET_MASK = "[masked secret]"
CARD_MASK = "[masked card]"

_WORDS = {
    name: "(?:" + "|".join(patterns) + ")"
    for name, patterns in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
_ANY_CASE = re.ASCII | re.IGNORECASE

# A block with no end line (a clipped paste) is masked as far as its base64 goes.
_PRIVATE_KEY = re.compile(
    r"(?P<value>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)++))",
    re.ASCII,
)
_KEY_SHAPES = (
    r"dbk_[\w-]{20,}+",  # Daybook
    r"sk-(?=[\w-]{0,200}?[A-Za-z0-9]{12})(?=[a-z_-]{0,200}+[A-Z0-9])[\w-]{20,}+",  # OpenAI, Anthropic and their like
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",  # Stripe
    r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+|glpat-[\w-]{20,}+",  # GitHub, GitLab
    r"(?:xox[abeoprs]|xapp)-\d[\w-]{10,}+",  # Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,20}\b|AKID[A-Za-z0-9]{32}\b",  # AWS, Alibaba, Tencent
    r"AIza[\w-]{30,}+|ya29\.[\w.-]{30,}+|GOCSPX-[\w-]{20,}+",  # Google
    r"(?:hf_|gsk_|r8_|npm_|xai-|pplx-|ntn_|lin_api_|dop_v1_|shpat_|dapi)[A-Za-z0-9]{30,}+",
    r"pypi-AgE[\w-]{30,}+|hvs\.[\w-]{24,}+|SG\.[\w-]{16,}+\.[\w-]{30,}+",  # PyPI, Vault, SendGrid
    r"\d{8,10}:AA[\w-]{30,}+",  # Telegram
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",  # JSON Web Tokens
)
_KEY = re.compile(rf"(?:(?<![\w-])|(?<=\\n))(?P<value>{'|'.join(_KEY_SHAPES)})", re.ASCII)
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{20,}+)", re.ASCII)
_URL_PASSWORD = re.compile(r"://[^\s:/\[\"]{0,200}+:(?P<value>[^\s/\"]{1,200})@(?=[\w\[])", re.ASCII)
_AUTHORIZATION = re.compile(r"\b(?:bearer|authorization: (?:basic|token)) (?P<value>[\w.~+/=-]{12,}+)", _ANY_CASE)

_QUOTED = r"[\"'`“‘「『](?P<quoted>[^\"'`”’」』\n]{1,200}+)[\"'`”’」』]"
# Up to a space or a quote, and short of the punctuation that ends a sentence or the next parameter of a URL.
_BARE = r"(?P<value>(?:(?![.,;:)}]*+(?:[^!-~]|$)|&\w+=)[!#-&(-_a-~]){1,200}+)"
_ASSIGNS = r"[\"'*]{0,2} {0,3}(?:=>|[:=：](?!=))\*{0,2}"
_NAMED_VALUE = rf"(?:(?P<link>{_WORDS['links']})[:：]?|{_ASSIGNS})[ \t\u3000]{{0,3}}(?:{_QUOTED}|{_BARE})"
_PASSWORD = re.compile(_WORDS["password_names"] + _NAMED_VALUE, _ANY_CASE)
_NAMED_KEY = re.compile(_WORDS["key_names"] + _NAMED_VALUE, _ANY_CASE)

_DESCRIPTION = re.compile(_WORDS["descriptions"], _ANY_CASE)
_PLACEHOLDER = re.compile(r"\[masked.*|\$[A-Z_]+|\$?[{(<].*|%\(?\w*\)?s|[*x.•]+|(?:your|my)[_-].*", _ANY_CASE)
_CODE = re.compile(r"[A-Za-z_.]+[(\[].*|[A-Za-z_]+(?:[._][A-Za-z_]+)+|(?:https?://|[~.]?/).*")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+(?:-[a-z]+)?[!?]?")
_CLAUSE_END = re.compile(r" ?(?:$|[^ -~]|[.,;)]|(?:and|but|so|if|btw)\b)", re.ASCII)
_QUANTITY = re.compile(r"[ +-]{0,2}(?:char|digit|letter|bit|byte|day|位|个|文字|桁|日|天)")

_DIGIT = "[0-9０-９]"
_CARD = re.compile(
    rf"(?<![\w０-９])(?<![\w][.-])(?<!\w/)(?={_DIGIT})"
    rf"(?:{_DIGIT}{{14,19}}+|{_DIGIT}{{4}}(?P<gap>[ \u00a0\u3000－-])"
    rf"(?:{_DIGIT}{{6}}(?P=gap){_DIGIT}{{4,5}}|{_DIGIT}{{4}}(?:(?P=gap){_DIGIT}{{4}}){{2}}(?P<tail>(?P=gap){_DIGIT}{{3}})?))"
    r"(?![\w０-９]|[.-]\d)",
    re.ASCII,
)
# Visa, Mastercard, Discover, JCB and UnionPay; 19-digit UnionPay; American Express; Diners Club.
_ISSUED = re.compile(r"(?=.{16}$)(?:4|5[1-5]|2[2-7]|6[0245]|35)|(?=.{19}$)62|(?=.{15}$)3[47]|(?=.{14}$)3[068]")
_NUMBER_LABEL = re.compile(rf"(?<![a-z]){_WORDS['number_labels']}(?![a-z])(?: number| no| is|[^a-z0-9]){{0,6}}$", re.I)
_CARD_LABEL = re.compile(_WORDS["card_labels"], re.IGNORECASE)


def mask_secrets(text: str) -> str:
    """The text with each credential and card number replaced by a mask. Masking it again changes nothing."""
    for pattern, is_secret in _RULES:
        text = _mask_values(text, pattern, is_secret)
    return _CARD.sub(_mask_card, text)


def holds_secret(text: str) -> bool:
    """Whether the text holds a credential or card number, or the mask that one left behind."""
    masked = mask_secrets(text)
    return SECRET_MASK in masked or CARD_MASK in masked


def _mask_values(text: str, pattern: re.Pattern[str], is_secret: Callable[[re.Match[str]], bool]) -> str:
    def mask(match: re.Match[str]) -> str:
        if not is_secret(match):
            return match[0]
        start, end = match.span("value" if match["value"] else "quoted")
        return text[match.start() : start] + SECRET_MASK + text[end : match.end()]

    return pattern.sub(mask, text)


def _is_literal(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.fullmatch(match["value"] or match["quoted"])


def _looks_generated(match: re.Match[str]) -> bool:
    value = match["value"] or match["quoted"]
    mixed = re.search(r"\d.*[A-Za-z]|[A-Za-z].*\d|[a-z][A-Z]{2}", value)
    return len(value) >= 12 and " " not in value and bool(mixed) and _is_literal(match) and not _CODE.fullmatch(value)


def _is_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if not _is_literal(match):
        return False
    if not value:
        return not _DESCRIPTION.fullmatch(match["quoted"])
    if len(value) < 4 or _CODE.fullmatch(value) or _DESCRIPTION.fullmatch(value.rstrip("!?")):
        return False
    if match[0].lower().startswith("pin") and not value.isdigit():
        return False
    if _PLAIN_WORD.fullmatch(value):
        # "The password is swordfish." gives it away; "the password is kept elsewhere" goes on to say something else.
        return match["link"] != " to" and bool(_CLAUSE_END.match(match.string, match.end()))
    return not _QUANTITY.match(match.string, match.end())


def _mask_card(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 30) : match.start()]
    if _NUMBER_LABEL.search(before) and not _CARD_LABEL.search(before):
        return match[0]
    if _is_card(match[0]):
        return CARD_MASK
    # Three digits after a card's sixteen are its security code.
    return CARD_MASK if match["tail"] and _is_card(match[0].removesuffix(match["tail"])) else match[0]


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", unicodedata.normalize("NFKC", number))
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0 and bool(_ISSUED.match(digits))


_RULES: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], bool]], ...] = (
    (_PRIVATE_KEY, _is_literal),
    (_KEY, _is_literal),
    (_WEBHOOK, _is_literal),
    (_URL_PASSWORD, _is_literal),
    (_AUTHORIZATION, _looks_generated),
    (_PASSWORD, _is_password),
    (_NAMED_KEY, _looks_generated),
)
