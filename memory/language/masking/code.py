"""Tells code and documentation that speak of a secret from text that gives one away."""

import re

from memory.language.masking.words import WORDS

_NAME = r"(?i:pass|passwd|password|passphrase|pwd|secret|token|key)"
_REFERENCE = re.compile(
    "|".join(
        [
            r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+[(\[].*",  # base64.b64encode(raw)
            rf"[$@]?[A-Za-z_]\w*(?:(?:\??\.|->|::)\w+)*(?:\??\.|->|::)(?:[A-Za-z_]*_|[a-z]*){_NAME}",  # user?.password
            rf"(?:\$|\$env:|[:@])(?:[A-Za-z_]*_|[a-z]*){_NAME}|%[A-Z_]+%|\$_[A-Z]+\[.*",  # Variables.
            rf"(?:[A-Z]+_)+{_NAME}",  # DB_PASSWORD
            r"!(?:secret|vault|env|ENV|Ref|Sub)",  # YAML tags.
            r"arn:aws:.*|op://.*|projects/[\w-]+/secrets/.*",  # Places in a store of secrets.
            r"[\w./-]*\.(?:pem|key|crt|p8|p12|pfx|json|ya?ml|txt|env)",
            rf"(?i:{WORDS['technologies']})",
        ]
    ),
    re.ASCII,
)
_TYPE = re.compile(r"(?:bool|boolean|bytes|number|string|varchar)\??|_?(?:[A-Z][a-z]+)+(?:Str|String|Bytes|Type|Field)")
_DESCRIPTION = re.compile(rf"{WORDS['descriptions']}\.")  # At the end of a string: "The password is wrong."
_CALL = re.compile(r"[a-z_]\w*\((?:[A-Za-z_.]*|.*[(,].*)", re.ASCII)
_VARIABLE = re.compile(r"[A-Za-z]+(?:Password|Passwd|Pwd)")
_UNPACKED = re.compile(r"\w, (?:self\.)?$", re.ASCII)
_IMPERATIVE = re.compile(r"(?:^|[.:\n-]|\b(?:we|please|to|and)) ?$", re.IGNORECASE)
# What lies between two strings, when the label ended the first; or a form's own words.
_NO_STRING = re.compile(
    rf"\)[ ;,.:].*|\)|[,+] .*| [+%.] .*|.* pass(?:word|phrase)[.?!:]|{WORDS['password_names']}", re.I
)
_MENU_FOLLOWS = re.compile(r"から|画面|ボタン|欄|页面|按钮")
_URL_PLACEHOLDER = re.compile(rf"(?i:pass|passwd|password|pwd|token)|(?:[A-Z]+_)+{_NAME}|\d{{2,5}}[?#]\w+=.*")


def is_no_value(match: re.Match[str]) -> bool:
    """Tells whether what follows a name such as "password" is a type, an expression, or where the secret is kept."""
    text, value = match.string, match["value"]
    if not value:
        quoted = match["quoted"]
        return bool(
            _REFERENCE.fullmatch(quoted) or _NO_STRING.fullmatch(quoted) or _MENU_FOLLOWS.match(text, match.end())
        )
    if _REFERENCE.fullmatch(value) or _DESCRIPTION.fullmatch(value):
        return True
    before, after = text[max(0, match.start() - 12) : match.start()], text[match.end() : match.end() + 3]
    label = text[match.start() : match.start("value")]
    if match["link"]:
        return label.lower() == "pin to " and bool(_IMPERATIVE.search(before))
    return bool(
        _TYPE.fullmatch(value)
        or (label.endswith(" = ") and (_CALL.fullmatch(value) or (value.isalpha() and _UNPACKED.search(before))))
        or (_VARIABLE.fullmatch(value) and after.startswith((",", ")", ";", " }")))
        or (label.endswith(":") and value.startswith("?") and after.startswith("}"))  # ${PASSWORD:?required}
    )


def is_no_login(match: re.Match[str]) -> bool:
    """Tells whether what stands as a URL's password is the word for one, a port and a query, or an image's tag."""
    return bool(_URL_PLACEHOLDER.fullmatch(match["value"])) or match.string.startswith("sha256:", match.end())
