"""What the cells of one column mean, whether they come from a list, a frame, a workbook or a text file."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaiki.numeric.numbers import Numbers
from kaiki.tables import spelling
from kaiki.tables.dates import date_text, is_date, read_date
from kaiki.tables.table import Kind

_RECOVERED_DIGITS = 15
_MOST_LONG_DECIMALS = 5000  # in a longer column, more than 15 digits mean the nearest float
_LARGEST_INTEGER = 2**63 - 1


class Style(NamedTuple):
    """The conventions that a column follows."""

    mark: str | None = "."
    """The decimal mark. Without one, only cells that can be read in just one way are numbers."""
    missing: frozenset[Any] = frozenset()
    """The file's own words and numbers for a missing value."""
    from_file: bool = False

    def is_blank(self, cell: Any) -> bool:
        if isinstance(cell, str):
            return spelling.is_missing(cell) or cell.strip() in self.missing
        if cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType":
            return True
        if isinstance(cell, Decimal):
            return cell.is_nan()
        differs = cell != cell  # NaN and NaT
        return np.ndim(differs) == 0 and bool(differs)

    def number(self, cell: Any) -> int | float | Fraction | Decimal | None:
        """The exact number in a cell: NaN for a blank, and None for anything else."""
        if isinstance(cell, str):
            if cell.strip() in self.missing:
                return math.nan
            readings = {spelling.read_number(cell, mark) for mark in self.mark or ".,"} - {None}
            if len(readings) == 1:
                text = str(readings.pop())
                return int(text) if text.lstrip("-").isdecimal() else Decimal(text)
        if self.is_blank(cell):
            return math.nan
        if isinstance(cell, np.integer | np.floating | np.bool) and not isinstance(cell, np.timedelta64):
            return float(cell) if isinstance(cell, np.floating) else int(cell)
        return cell if isinstance(cell, int | float | Fraction | Decimal) else None

    def label(self, cell: Any, kind: Kind, order: str | None) -> Any:
        """The cell as a category, or None for a blank."""
        if isinstance(cell, str):
            if not self.from_file:
                return cell if cell and cell not in self.missing else None
            cell = cell.strip()
            if cell in spelling.ABSENT or cell in self.missing:
                return None
            if kind == "text" or _is_code(cell):
                return cell
        if self.is_blank(cell):
            return None
        if isinstance(cell, bool | np.bool):
            return bool(cell)
        if kind == "date" and (moment := read_date(cell, order)) is not None:
            return date_text(moment)
        number = self.number(str(cell) if isinstance(cell, np.floating) else cell)
        if number is None or (self.from_file and kind == "text"):
            return cell_text(cell)
        if not isinstance(number, int):
            number = _nearest(number)
            number = int(number) if number.is_integer() and abs(number) < 2**53 else number
        return None if number in self.missing else number


def _is_code(text: str) -> bool:
    """Such as 007 or TRUE, which would lose its look as a number."""
    return text.isalpha() or (text.isdecimal() and text[0] == "0" and text != "0")


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    moment = None if isinstance(cell, str | int) else read_date(cell)
    return str(cell) if moment is None else date_text(moment)


def cell_kind(cell: Any) -> Kind:
    if isinstance(cell, str):
        return _text_kind(cell) if len(cell) < 400 else "text"
    if Style().is_blank(cell):
        return "empty"
    if isinstance(cell, Number | np.bool) and not isinstance(cell, complex | np.timedelta64):
        return "number"
    return "date" if is_date(cell) else "text"


@lru_cache(4096)
def _text_kind(text: str) -> Kind:
    if spelling.is_missing(text):
        return "empty"
    return "number" if spelling.is_number(text) else "date" if is_date(text) else "text"


def commonest_kind(kinds: Iterable[Kind]) -> Kind:
    """Blanks don't count."""
    counts = Counter(kinds)
    ranked: tuple[Kind, ...] = ("empty", "number", "date", "text")
    return max(ranked, key=lambda kind: counts[kind] * (kind != "empty"))


def plain_numbers(cells: Sequence[Any], mark: str | None) -> Numbers | None:
    """A file's cells as numbers, quickly, if none of them needs the rules."""
    types = set(map(type, cells))
    if float in types and types <= {float, str} and {c for c in cells if type(c) is str} <= {""}:
        return Numbers(np.array([math.nan if cell == "" else cell for cell in cells]), typed=True)
    text = "\n".join(cells) if types == {str} else "?"
    if not re.fullmatch(rf"[-+0-9eE \n{mark or ''}]*", text) or text.count("\n") >= len(cells):
        return None
    is_whole = not re.search("[.,eE]", text)
    has_blanks = "" in cells
    if (len(cells) <= _MOST_LONG_DECIMALS or (is_whole and has_blanks)) and re.search("[0-9.,]{16}", text):
        return None
    texts = [cell or "nan" for cell in text.replace(",", ".").split("\n")]
    try:
        return Numbers(np.array(texts, np.int64 if is_whole and not has_blanks else float), typed=True)
    except (ValueError, OverflowError):
        return None


def read_numbers(cells: Sequence[Any], style: Style) -> tuple[Numbers, list[int]]:
    """The cells as numbers, and the positions of those that are neither numbers nor blank."""
    exact = [style.number(cell) for cell in cells]
    odd = [position for position, number in enumerate(exact) if number is None]
    numbers = [math.nan if number is None else number for number in exact]
    if all(isinstance(number, int) and abs(number) <= _LARGEST_INTEGER for number in numbers):
        return Numbers(np.array(numbers, np.int64), typed=True), odd
    high = [_nearest(number) for number in numbers]
    typed = style.from_file or not any(isinstance(n, float) and n == n for n in numbers)
    if all(_is_recovered(number, typed) for number in numbers):
        return Numbers(np.array(high), typed=typed), odd
    low = [_remainder(number, nearest, typed) for number, nearest in zip(numbers, high)]
    return Numbers(np.array(high), np.array(low), typed), odd


def _nearest(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _is_recovered(number: Any, typed: bool) -> bool:
    """Whether its float64 says all there is to say about the number."""
    if isinstance(number, Decimal):
        return typed and len(number.as_tuple().digits) <= _RECOVERED_DIGITS
    return isinstance(number, float) or (isinstance(number, int) and abs(number) < 2**53)


def _remainder(number: Any, nearest: float, typed: bool) -> float:
    if not nearest or not math.isfinite(nearest):
        return 0.0
    if typed and isinstance(number, float):
        number = Decimal(repr(number))
    return float(Fraction(number) - Fraction(nearest))


def read_dates(cells: Sequence[Any], style: Style, order: str | None) -> tuple[NDArray[Any], list[int]]:
    """The cells as datetime64, or as timedelta64 if most are times with no date, and those that are not."""
    moments = [None if style.is_blank(cell) else read_date(cell, order) for cell in cells]
    sorts = Counter(moment.dtype for moment in moments if moment is not None)
    sort = max(sorts, key=sorts.__getitem__, default=np.dtype("M8[us]"))
    dates = np.array([m if m is not None and m.dtype == sort else None for m in moments], sort)
    return dates, [row for row in np.flatnonzero(np.isnat(dates)).tolist() if not style.is_blank(cells[row])]
