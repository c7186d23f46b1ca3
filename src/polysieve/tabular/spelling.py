"""When two pieces of text are the same name, category or label."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---", "\ufeff\u200b\0")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0{1,2})?")


def tidy(text: str) -> str:
    """Without the differences that nobody can see: padding, odd spaces, Unicode forms."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    return " ".join(text.split())


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def value_key(value: str) -> str:
    """Equal for 'Private', 'PRIVATE' and 'private.', and for '1', '+1' and '1.0'."""
    key = name_key(value).removesuffix(".")
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key
