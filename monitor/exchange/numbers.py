"""Numbers as people type them: 1234.5, 1234,5, 1'234.50, 1.234,5 or 1 234,5."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from pollenmon.errors import InputError

DecimalMark = Literal[".", ","]

_MISSING = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "nd", "n.d.", "missing"}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")
    for mark, other in (".,", ",.")
}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def parse_number(text: str, mark: DecimalMark) -> float:
    """NaN for a cell that says that it has no value, and a ValueError for one that is not a number."""
    text = _plain(text)
    if text.lower() in _MISSING:
        return math.nan
    if not _NUMBER[mark].fullmatch(text):
        raise ValueError(text)
    number = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
    if math.isinf(number):
        raise ValueError(text)
    return number


def decimal_mark(cells: Iterable[str], *, point_is_usual: bool) -> DecimalMark:
    """The mark that most of the cells show. Where all that have one look like 1.234, it cannot be known."""
    marked = [text for text in map(_plain, cells) if "." in text or "," in text]
    clear = [text for text in marked if not _EITHER.fullmatch(text)]
    points, commas = (sum(bool(_NUMBER[mark].fullmatch(text)) for text in clear) for mark in ".,")
    doubtful = [text for text in marked if _EITHER.fullmatch(text) and ("," in text or not point_is_usual)]
    if doubtful and not points and not commas:
        raise InputError(f"{doubtful[0]} may have a decimal mark or a thousands mark: give --decimal point or comma")
    return "," if commas > points else "."
