"""The commonest spellings of numbers and dates, read by Polars a column at a time. The rules get the rest."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product

import numpy as np
import polars as pl

from kaiki.numeric.numbers import Numbers
from kaiki.tables.columns import Partial, Raw
from kaiki.tables.dates import read_date
from kaiki.tables.labels import of_polars
from kaiki.tables.spelling import CURRENCY_SIGNS, MINUS_SIGNS, OTHER_MARK, grouped_digits

_DAY_FORMATS = {"ymd": "%Y-%m-%d", "dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y"}
_CLOCK_FORMATS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", "T%H:%M:%S%z", " %H:%M:%S%z")


def numbers_in_text(column: pl.Series, mark: str | None) -> Raw:
    values = _spelled_numbers(column, mark) if mark else column.cast(pl.Int64, strict=False).cast(pl.Float64)
    numbers = Numbers(values.to_numpy(), typed=True)
    is_read = np.abs(numbers.values) < 2.0**53  # the rules keep the last digits of a longer integer
    if np.count_nonzero(is_read) == column.count():
        return numbers
    return Partial(numbers, of_polars(column.set(pl.Series(is_read), None)))


def _spelled_numbers(column: pl.Series, mark: str) -> pl.Series:
    minus, currency = f"[{re.escape(MINUS_SIGNS)}]", f"[{re.escape(CURRENCY_SIGNS)}]"
    fraction = f"(?:[{mark}][0-9]+)?"
    amount = rf"(?:{grouped_digits(mark)}|[0-9]+){fraction}(?:%|{currency})?"
    scientific = rf"[0-9]+{fraction}[eE][-+]?[0-9]{{1,4}}"
    is_common = column.str.contains(rf"^ *{minus}?{currency}?(?:{amount}|{scientific}) *$")
    column = column if is_common.all() else column.set(~is_common, None)
    changes = dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(" '" + CURRENCY_SIGNS, "") | {"%": "e-2", ",": "."}
    values = column.str.replace_all(OTHER_MARK[mark], "", literal=True)
    if mark == "." and not (quick := values.cast(pl.Float64, strict=False)).count() < values.count():
        return quick
    return values.str.replace_many(changes).cast(pl.Float64, strict=False)


def date_format(cells: Sequence[str], order: str | None) -> str | None:
    """A format that reads the first date as the rules do."""
    cell = next(filter(None, cells), "")
    if (meant := read_date(cell, order)) is None:
        return None
    for day, mark, clock in product({"ymd", order or "ymd"}, "-/.", _CLOCK_FORMATS):
        form = _DAY_FORMATS[day].replace("-", mark) + clock
        with suppress(ValueError):
            read = datetime.strptime(re.sub(r"(?<=:\d\d)\.\d+", "", cell), form)
            if read_date(read) == meant.astype("M8[s]"):
                return form.replace("%S", "%S%.f")
    return None


def dates_in_text(column: pl.Series, form: str | None) -> Raw:
    if form:
        dates = column.str.to_datetime(form, time_unit="us", strict=False, cache=False)
        if dates.count() == column.count() and not (dates.dt.year() < 1000).any():
            return dates.to_numpy()
    return of_polars(column)
