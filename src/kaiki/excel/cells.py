"""How Excel sees its arguments: ranges of numbers, blanks, text, logical values and errors."""

import datetime
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import KaikiError
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.tables.cells import Style, read_numbers
from kaiki.tables.columns import native_numbers
from kaiki.tables.dates import read_date
from kaiki.tables.memory import is_frame

_ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#SPILL!", "#CALC!"}
_DAY_ZERO, _DAY = np.datetime64("1899-12-30"), np.timedelta64(1, "D")
_PLAIN_TYPES = {float, int, np.float64, type(None)}


class ExcelError(KaikiError, ValueError):
    """What Excel shows as an error value. `code` is that value, and the message gives the cause."""

    @property
    def code(self) -> str:
        return self.message.arguments["code"]


class Range(NamedTuple):
    name: str
    """The argument that it came as."""
    cells: Numbers
    """Rows of cells, or a flat run that may be a row or a column. A cell that holds no number is NaN."""
    error: str | None = None
    """The first error value among the cells."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.values.shape

    def shaped(self, *shape: int) -> "Range":
        values, low, typed, precision = self.cells
        cells = Numbers(values.reshape(shape), None if low is None else low.reshape(shape), typed, precision)
        return Range(self.name, cells, self.error)

    def flat(self) -> Numbers:
        return self.cells if self.cells.values.ndim == 1 else self.shaped(-1).cells

    def pass_on_error(self) -> None:
        if self.error:
            raise ExcelError("excel.error_cell", code=self.error, name=self.name)


def is_range(value: Any) -> bool:
    if hasattr(value, "__array__"):
        return getattr(value, "ndim", 1) > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def read_range(value: Any, name: str) -> Range:
    """Arrays of numbers are not copied. A lone value is a range of one cell."""
    if not is_range(value):
        return _read_cells([value[()] if isinstance(value, np.ndarray) else value], name).shaped(1, 1)
    if isinstance(value, Mapping):
        raise ExcelError("excel.not_a_range", code="#VALUE!", name=name)
    if is_frame(value) and not hasattr(value, "iloc"):
        value = _unmixed(value)
    if hasattr(value, "__array__"):
        return _read_array(value, name)
    rows = list(value)
    if not rows or not is_range(rows[0]):
        return _read_cells(rows, name)
    rows = [list(row) if is_range(row) else [row] for row in rows]
    if len(set(map(len, rows))) > 1:
        raise ExcelError("excel.not_a_range", code="#VALUE!", name=name)
    return _read_cells([cell for row in rows for cell in row], name).shaped(len(rows), len(rows[0]))


def read_typed(value: Any, name: str) -> Any:
    """A value typed into the formula itself, where logical values and text that spells a number count."""
    cell = read_range(value, name)
    cell.pass_on_error()
    if value is None or isinstance(value, bool | np.bool):
        return int(bool(value))
    if not isinstance(value, str):
        return _number_in(value[()] if isinstance(value, np.ndarray) else value, name)
    number = Style().number(value)
    if number is None or not math.isfinite(number):
        raise ExcelError("excel.not_a_number", code="#VALUE!", name=name, value=value[:80])
    return number


def read_switch(value: Any, name: str, default: bool) -> bool:
    """TRUE or FALSE, in any of the forms that Excel takes. None is an argument left out."""
    if value is None or isinstance(value, bool | np.bool):
        return default if value is None else bool(value)
    if isinstance(value, str) and value.upper() in ("TRUE", "FALSE"):
        return value.upper() == "TRUE"
    number = read_range(value, name).flat().floats()
    if len(number) != 1 or np.isnan(number[0]):
        raise ExcelError("excel.not_logical", code="#VALUE!", name=name)
    return bool(number[0])


def moments_of(columns: Sequence[Numbers]) -> Moments:
    """Over the rows in which every column has a number."""
    moments, tally = accumulate(Rows(columns))
    if tally.infinite is not None:
        raise ExcelError("excel.infinite", code="#NUM!")
    return moments


def cell_value(number: Fraction | float) -> float:
    if not -sys.float_info.max <= number <= sys.float_info.max:
        raise ExcelError("excel.overflow", code="#NUM!")
    return float(number)


def _unmixed(frame: Any) -> Any:
    """Polars and Arrow would turn logical values and dates into numbers to make one array, so such go as rows."""
    import narwhals

    table = narwhals.from_native(frame, eager_only=True)
    return frame if all(kind.is_numeric() for kind in table.schema.values()) else table.rows()


def _read_array(value: Any, name: str) -> Range:
    array = np.asarray(value)
    if array.ndim > 2:
        raise ExcelError("excel.not_a_range", code="#VALUE!", name=name)
    if array.dtype.kind in "mM":
        array = _serial(array)
    if hasattr(value, "filled"):
        array = np.where(value.mask, np.nan if array.dtype.kind in "fiu" else np.array(None), array)
    if array.dtype.kind in "fiu":
        return Range(name, Numbers(array))
    return _read_cells(array.ravel().tolist(), name).shaped(*array.shape)


def _read_cells(cells: list[Any], name: str) -> Range:
    if set(map(type, cells)) <= _PLAIN_TYPES and (numbers := native_numbers(cells)):
        return Range(name, numbers)
    errors = (cell.code if isinstance(cell, ExcelError) else cell for cell in cells)
    error = next((cell for cell in errors if isinstance(cell, str) and cell in _ERRORS), None)
    return Range(name, read_numbers([_number_in(cell, name) for cell in cells], Style())[0], error)


def _number_in(cell: Any, name: str) -> Any:
    """None for a blank, text, a logical value or an error."""
    if isinstance(cell, str | bool | np.bool | ExcelError) or (not is_range(cell) and Style().is_blank(cell)):
        return None
    if isinstance(cell, datetime.datetime):
        cell = cell.replace(tzinfo=None)
    if isinstance(cell, datetime.time):
        cell = read_date(cell)
    if isinstance(cell, datetime.date | np.datetime64):
        return _serial(np.datetime64(cell))
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return _serial(np.timedelta64(cell))
    if not isinstance(cell, Real | Decimal):
        raise ExcelError("excel.not_a_range", code="#VALUE!", name=name)
    return cell


def _serial(times: Any) -> Any:
    """Dates and durations as Excel holds them, in days."""
    if times.dtype.kind == "m":
        return times / _DAY
    return (times.astype("M8[us]") - _DAY_ZERO) / _DAY
