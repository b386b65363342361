"""Finds keys, tokens and passwords by their shape or by the name before them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memory.language.masking import code
from memory.language.masking.words import WORDS

SECRET_MASK = "[masked secret]"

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
_BARE = r"(?P<value>(?:(?![.,;:)}]{0,20}+(?:[^!-~]|$)|&\w+=)[!#-&(-_a-~]){1,200}+)"
_ASSIGNS = r"[\"'*]{0,2} {0,3}(?:=>|[:=：](?!=))\*{0,2}"
_NAMED_VALUE = rf"(?:(?P<link>{WORDS['links']})[:：]?|{_ASSIGNS})[ \t\u3000]{{0,3}}(?:{_QUOTED}|{_BARE})"
_PASSWORD = re.compile(WORDS["password_names"] + _NAMED_VALUE, _ANY_CASE)
_TERSE_PASSWORD = re.compile(
    rf"(?:(?<![\w$.-])pw{_ASSIGNS}|(?:密[码碼]|パスワード)(?=[A-Za-z]*\d)(?=[!-~]{{6}}))(?P<link>)"
    rf"[ \u3000]?(?:{_QUOTED}|{_BARE})",
    _ANY_CASE,
)
_NAMED_KEY = re.compile(WORDS["key_names"] + _NAMED_VALUE, _ANY_CASE)

_DESCRIPTION = re.compile(WORDS["descriptions"], _ANY_CASE)
_PLACEHOLDER = re.compile(r"\[masked.*|\$[A-Z_]+|\$?[{(<].*|%\(?\w*\)?s|[*x.•]+|(?:your|my)[_-].*", _ANY_CASE)
_CODE = re.compile(r"[A-Za-z_.]+[(\[].*|[A-Za-z_]+(?:[._][A-Za-z_]+)+|(?:https?://|[~.]?/).*")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+(?:-[a-z]+)?[!?]?")
_CLAUSE_END = re.compile(r" ?(?:$|[^ -~]|[.,;)]|(?:and|but|so|if|btw)\b)", re.ASCII)
_QUANTITY = re.compile(r"[ +-]{0,2}(?:char|digit|letter|bit|byte|day|位|个|文字|桁|日|天)")


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    is_secret: Callable[[re.Match[str]], bool]
    is_code: Callable[[re.Match[str]], bool] | None = None


def replace(text: str, by: Callable[[str, str], str]) -> str:
    for rule in (*_RULES, _Rule(_TERSE_PASSWORD, _is_password, code.is_no_value)):
        text = _replace_values(text, by, rule)
    return text


def mask_by_shape(text: str) -> str:
    for rule in _RULES:
        text = _replace_values(text, lambda secret, mask: mask, rule._replace(is_code=None))
    return text


def _replace_values(text: str, by: Callable[[str, str], str], rule: _Rule) -> str:
    def mask_value(match: re.Match[str]) -> str:
        if not rule.is_secret(match) or (rule.is_code and rule.is_code(match)):
            return match[0]
        start, end = match.span("value" if match["value"] else "quoted")
        return text[match.start() : start] + by(text[start:end], SECRET_MASK) + text[end : match.end()]

    return rule.pattern.sub(mask_value, text)


def _is_literal(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.fullmatch(match["value"] or match["quoted"])


def _looks_generated(match: re.Match[str]) -> bool:
    value = match["value"] or match["quoted"]
    mixed = (re.search(r"\d", value) and re.search("[A-Za-z]", value)) or re.search("[a-z][A-Z]{2}", value)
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


_RULES = (
    _Rule(_PRIVATE_KEY, _is_literal),
    _Rule(_KEY, _is_literal),
    _Rule(_WEBHOOK, _is_literal),
    _Rule(_URL_PASSWORD, _is_literal, code.is_no_login),
    _Rule(_AUTHORIZATION, _looks_generated),
    _Rule(_PASSWORD, _is_password, code.is_no_value),
    _Rule(_NAMED_KEY, _looks_generated, code.is_no_value),
)
