import datetime
import pickle
import statistics
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kaiki
from kaiki import excel
from kaiki.messages import speaking


@given(st.lists(st.integers(-999, 999), min_size=2, max_size=30), st.sampled_from([0, 1e9]), st.integers(0, 30))
def test_agrees_with_exact_arithmetic_however_the_values_are_split(steps, offset, cut):
    values = [offset + step / 8 for step in steps]
    exact, arguments = list(map(Fraction, values)), (values[:cut], *values[cut:])
    assert excel.average(*arguments) == pytest.approx(statistics.mean(exact), rel=1e-15)
    assert excel.devsq(*arguments) == pytest.approx(statistics.pvariance(exact) * len(exact), rel=1e-15)
    assert excel.var_p(*arguments) == pytest.approx(statistics.pvariance(exact), rel=1e-15)
    assert excel.var_s(*arguments) == pytest.approx(statistics.variance(exact), rel=1e-15)
    assert excel.stdev_p(*arguments) == pytest.approx(statistics.pstdev(values), rel=1e-15)
    assert excel.stdev_s(*arguments) == pytest.approx(statistics.stdev(values), rel=1e-15)


def test_older_names_divide_as_excel_does():
    assert [f([1, 3]) for f in (excel.var, excel.varp, excel.stdev, excel.stdevp)] == [2, 1, 2**0.5, 1]


def test_text_and_logical_values_count_only_when_given_directly():
    assert excel.average([4, "10", True, None, "", np.True_]) == 4
    assert excel.average(4, "10", True) == 5
    assert excel.average(4, None) == 2  # as AVERAGE(4,) is


@pytest.mark.parametrize(
    "cells",
    [
        (1, None, 5),
        [[1, None], [np.nan, 5]],
        np.array([[1, np.nan, 5]], np.float32),
        np.ma.array([1, 99, 5], mask=[0, 1, 0]),
        np.array([1, "a", 5], object),
        pd.Series([1, None, 5], dtype="Int64"),
        pd.DataFrame({"name": ["a", "b"], "value": [1, 5]}),
        pl.Series([1, None, 5]),
        pl.DataFrame({"a": [1, None], "b": [None, 5]}),
        pl.DataFrame({"a": [1.0, 5.0], "b": [True, False]}),
        pa.array([1, None, 5]),
        pa.table({"a": [1, None, 5], "b": [True, False, True]}),
        [Decimal(1), Fraction(5), pd.NA, pd.NaT],
        range(1, 6, 4),
    ],
    ids=lambda cells: type(cells).__name__,
)
def test_any_container_is_a_range(cells):
    assert (excel.average(cells), excel.devsq(cells)) == (3, 8)


def test_dates_are_serial_numbers():
    assert excel.average([datetime.time(6), datetime.time(18)]) == 0.5
    days = [datetime.date(2024, 1, 1), datetime.datetime(2024, 1, 2, 12)]
    assert excel.average(days) == excel.average(pd.Series(pd.to_datetime(days))) == 45292.75


def test_no_digit_is_lost_to_an_offset_or_a_scale():
    assert excel.var_s([Decimal(f"10000000.{digit}") for digit in (1, 2, 3)]) == pytest.approx(0.01, rel=1e-15)
    assert excel.var_s([2**62 + 1, 2**62 + 2, 2**62 + 3]) == 1
    assert excel.stdev_p([1e200, 3e200]) == pytest.approx(1e200, rel=1e-15)


@pytest.mark.parametrize(
    ("function", "arguments", "code"),
    [
        (excel.average, [], "#DIV/0!"),
        (excel.average, [["a", None]], "#DIV/0!"),
        (excel.devsq, [[]], "#NUM!"),
        (excel.var_s, [7], "#DIV/0!"),
        (excel.average, [1, "seven"], "#VALUE!"),
        (excel.average, [1, ""], "#VALUE!"),
        (excel.average, [[1, "#REF!"], "#N/A"], "#REF!"),
        (excel.average, [[1, np.inf]], "#NUM!"),
        (excel.var_p, [[1e200, 3e200]], "#NUM!"),
        (excel.average, [[[1, 2], [3]]], "#VALUE!"),
        (excel.average, [[1, [2]]], "#VALUE!"),
        (excel.average, [np.ones((2, 2, 2))], "#VALUE!"),
        (excel.average, [{"a": 1}], "#VALUE!"),
        (excel.average, [1j], "#VALUE!"),
    ],
)
def test_error_values(function, arguments, code):
    with pytest.raises(excel.ExcelError, match=code) as caught:
        function(*arguments)
    assert caught.value.code == code


def test_an_error_is_a_kaiki_error_that_travels_and_speaks_japanese():
    with pytest.raises(kaiki.KaikiError) as caught:
        excel.stdev_s([1])
    assert pickle.loads(pickle.dumps(caught.value)).code == "#DIV/0!"
    with speaking("ja"):
        assert "数値が 2 個以上必要" in str(caught.value)
    with pytest.raises(excel.ExcelError, match="#DIV/0!"):
        excel.average([1, 2, caught.value])
