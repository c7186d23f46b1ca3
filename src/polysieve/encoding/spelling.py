"""When two pieces of text are the same name, category or label, and how messages quote them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

# Text that stands for "no value", in lower case. The second kind may also be a category, as NA is
# beside EU, and the third means a gap only among numbers.
BLANKS = ("", "?", "nan", "<na>", "#n/a", "\\n")
GAP_WORDS = ("na", "n/a", "null", "none", "nat")
NUMBER_GAPS = (
    *BLANKS,
    *GAP_WORDS,
    *("-", "--", ".", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
)

_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---", "\ufeff\u200b\0")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0{1,2})?")
# Between two digits a mark tells x1_1 from x11, and at either end it may be a sign.
_WORD_BREAK = re.compile(r"(?<=[^\s_.\d-])[\s_.-]+(?=.)|(?<=\d)[\s_.-]+(?=[^\s_.\d-])")


def tidy(text: str) -> str:
    """Without the differences that nobody can see: padding, odd spaces, Unicode forms."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY))
    return " ".join(text.split())


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def column_key(name: str) -> str:
    """Equal for 'Marital Status', 'marital_status' and 'maritalStatus'."""
    return _WORD_BREAK.sub("", name_key(name)).replace(" ", "_")


def value_key(value: str) -> str:
    """Equal for 'Private', 'PRIVATE' and 'private.', and for '1', '+1' and '1.0'."""
    key = name_key(value).removesuffix(".")
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key


def find_names(names: Sequence[str], wanted: Collection[str], source: object) -> dict[str, int]:
    """The position among `names` of each wanted one that is there, by the closest likeness."""
    exact = {name: position for position, name in enumerate(names)}
    found = {name: exact[name] for name in wanted if name in exact}
    for key in (tidy, name_key, column_key):
        if not (lacking := [name for name in wanted if name not in found]):
            break
        taken, alike = set(found.values()), defaultdict(list)
        for position, name in enumerate(names):
            if position not in taken:
                alike[key(name)].append(position)
        for name in lacking:
            positions = alike.pop(key(name), [])
            if len(positions) > 1:
                rivals = listing([names[position] for position in positions])
                raise ValueError(
                    f"{source}: {name!r} could be any of {rivals}. Rename all but one."
                )
            if positions:
                found[name] = positions[0]
    return found


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def percent(share: float, decimals: int = 0) -> str:
    """Rounded, but to 0% or 100% only if that is exact."""
    edge = min(share, 1 - share)
    if 0 < edge < 0.001:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.{0 if edge == 0 else 1 if edge < 0.01 else decimals}%}"


def listing(names: Sequence[object], most: int = 8) -> str:
    """Quoted names for a one-line message."""
    shown = ", ".join(repr(shorten(str(name))) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
