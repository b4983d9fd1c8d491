"""The classes of a frequency table, as people type them: 30〜40, 30-40, 30以上40未満, [30, 40)."""

import re
from fractions import Fraction
from typing import Any, NamedTuple
from unicodedata import normalize

from kaiki.tables.spelling import plain, read_number

_EDGE = r"([-+]?(?:[0-9][0-9,]*(?:\.[0-9]+)?|\.[0-9]+))\s*[^\W\d_]{0,3}?[%°]?C?\s*"  # a number, then its unit
_TO = r"(?:[~〜\-‐–—ー]|to|から)"
_CLOSED = re.compile(
    rf"{_EDGE}(?:(?:以上|超|より大きく)\s*[、,]?\s*{_TO}?|{_TO}\s*<?|(?:≤|≦|<=?)\s*\w\s*(?:≤|≦|<=?))\s*{_EDGE}(?:未満|以下|まで)?"
)
_BRACKETED = re.compile(r"[\[(]\s*([-+0-9.]+)\s*[,;]\s*([-+0-9.]+)\s*[\])]")
_OPEN = re.compile(
    rf"{_EDGE}(?:以上|未満|以下|超|\+|{_TO}|or more|and over)|(?:[~〜<>≤≥≦≧]=?|under|over)\s*{_EDGE}(?:未満)?"
)


class Class(NamedTuple):
    low: Fraction
    high: Fraction

    @property
    def value(self) -> Fraction:
        return (self.low + self.high) / 2


def read_class(cell: Any) -> Class | None:
    """The class that a cell names, if it has both its ends."""
    text = _text(cell)
    match = _CLOSED.fullmatch(text) or _BRACKETED.fullmatch(text)
    if not match:
        return None
    low, high = (read_number(edge, ".") or read_number(edge, ",") for edge in match.groups())
    return Class(Fraction(low), Fraction(high)) if low and high and float(low) <= float(high) else None


def is_class(cell: Any) -> bool:
    """Whether a cell names a class, even one with an open end."""
    return bool(read_class(cell) or _OPEN.fullmatch(_text(cell)))


def _text(cell: Any) -> str:
    return plain(normalize("NFKC", cell)) if isinstance(cell, str) and len(cell) < 80 else ""
