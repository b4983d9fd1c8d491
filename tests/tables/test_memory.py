import pickle
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from kaiki import DataError, UsageError
from kaiki.tables import from_columns, from_vectors, read_table
from kaiki.tables.choose import choose_xy
from kaiki.tables.labels import factorize

COLUMNS = {
    "float": [0.5, None, 2.5],
    "int": [1, None, 3],
    "bool": [True, None, False],
    "decimal": [Decimal("0.5"), None, Decimal("2.5")],
    "spelled": ["1,200", None, "▲5"],
    "date": [date(2024, 1, 5), None, date(2024, 1, 1)],
    "text": ["u", None, "NA"],
}
READ = COLUMNS | {"spelled": [1200, None, -5], "date": [4, None, 0]}
FRAMES = {
    "dict": dict,
    "records": lambda columns: pl.DataFrame(columns).to_dicts(),
    "pandas": pd.DataFrame,
    "nullable pandas": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas on arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
}


def numbers_of(vector):
    return next(from_columns({"v": vector}).batches(["v"])).numbers["v"]


@pytest.mark.parametrize("frame", FRAMES)
def test_every_frame_reads_alike(read, frame):
    assert read(FRAMES[frame](COLUMNS)) == READ


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i1", "u8"])
def test_arrays_are_not_copied(dtype):
    array = np.arange(12).astype(dtype).reshape(4, 3)
    table, names, _ = from_vectors(array[::-1], y=[1, 2, 3, 4])
    column = next(table.batches(names)).numbers["x2"]
    assert np.shares_memory(column.values, array) and column.floats().tolist() == [10, 7, 4, 1]


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array, pd.Index])
def test_columns_of_frames_are_not_copied(make):
    column = make(np.arange(5.0))
    assert np.shares_memory(numbers_of(column).values, np.asarray(column))


@pytest.mark.parametrize(
    "vector",
    [
        [2**60 + 1, None],
        [2**60 + 1, 0.5],
        [str(2**60 + 1), ""],
        np.ma.masked_array([2**60 + 1, 7], [False, True]),
        pd.array([2**60 + 1, None]),
        pl.Series([2**60 + 1, None]),
        pa.array([2**60 + 1, None]),
    ],
)
def test_long_integers_keep_every_digit(vector):
    high, low = numbers_of(vector).exact()
    assert int(high[0]) + int(low[0]) == 2**60 + 1


def test_fractions_and_decimals_are_exact():
    meant = [Fraction(1, 3), Decimal("0.1"), 10**30 + 1]
    for value, high, low in zip(meant, *numbers_of(meant).exact()):
        assert abs((Fraction(high) + Fraction(low)) / Fraction(value) - 1) < 1e-31


def test_a_mask_hides_values_and_is_left_alone(read):
    array = np.ma.masked_array([[1.0, 2.0], [3.0, 4.0]], [[0, 1], [0, 0]])
    assert read(array) == {"x1": [1, 3], "x2": [None, 4]}
    assert array.data[0, 1] == 2


def test_vectors_are_named():
    assert from_vectors([[1, 2], [3, 4]], y=(1, 2), w=None)[1:] == (["x1", "x2"], {"y": "y"})
    assert from_vectors(pd.Series([1], name="a"), y=pl.Series("a", [1]))[1:] == (["a"], {"y": "a_2"})
    assert from_vectors(pd.DataFrame([[1, None]], columns=["a", "a"]), y=range(1))[1] == ["a", "a_2"]
    assert from_vectors(iter([1, 2]), y=np.ones((2, 1)))[0].row_count == 2


@pytest.mark.parametrize(
    ("x", "key"),
    [
        ([1, 2, 3], "unequal_lengths"),
        ([[1, 2], [3]], "ragged_rows"),
        ("name", "not_a_vector"),
        (pl.LazyFrame({"a": [1, 2]}), "not_a_vector"),
        (pd.DataFrame({"a": [1, 2]}).groupby("a"), "not_a_vector"),
        (5, "not_a_vector"),
        ({1, 2}, "not_a_vector"),
        (np.ones((2, 2, 2)), "not_a_vector"),
        ([1, "two"], "odd_number"),
        ([1, [2]], "odd_number"),
        (np.array([1j, 2]), "text_column"),
    ],
)
def test_faults_are_named(x, key):
    with pytest.raises(DataError) as raised:
        table, names, _ = from_vectors(x, y=[1, 2])
        list(table.batches(names))
    assert raised.value.message.code == key


def test_a_frames_own_order_of_categories(read):
    levels = ["low", "mid", "high"]
    for column in (
        pd.Categorical(["high", "low"], levels),
        pl.Series(["high", "low"], dtype=pl.Enum(levels)),
    ):
        table = from_columns({"g": column})
        assert list(table.categories("g")) == levels and read(table) == {"g": ["high", "low"]}


def test_dates_of_pandas(read):
    days = pd.date_range("2024-01-01", periods=2)
    for column in (days, days.tz_localize("Asia/Tokyo"), days.to_period("D"), list(days)):
        table = read_table({"t": column})
        assert read(table) == {"t": [0, 1]} and table.time_axis("t").number("2024-01-03") == 2


@pytest.mark.parametrize(
    "cells",
    [
        np.array([5, -3, 5, 0], np.int8),
        np.array([2**62, 1, 2**62]),
        np.array([2**64 - 1, 2**64 - 2], np.uint64),
        np.array([True, False]),
        np.array(["b", "a", "b"]),
        [f"k{n % 70_000}" for n in range(210_000)],
    ],
    ids=range(6),
)
def test_factorize(cells):
    codes, levels = factorize(cells)
    assert [levels[code] for code in codes] == list(cells) and len(levels) == len(set(cells))


def test_a_table_can_be_pickled(read):
    assert read(pickle.loads(pickle.dumps(read_table(COLUMNS)))) == READ


@pytest.mark.parametrize(
    ("content", "given", "chosen"),
    [
        ("name,a,b\np,1,2", {}, (["a"], "b")),
        ("name,a,b\np,1,2", {"y": "a"}, (["b"], "a")),
        ("y,x\n1,2", {}, (["x"], "y")),
        ("v,t\n1,2024-01-01", {}, (["t"], "v")),
        ("t,a,b\n2024-01-01,1,2", {}, (["a"], "b")),
        (",a,b\n0,1,2", {}, (["a"], "b")),
        ("a,b,w\n1,2,3", {"taken": ["w"]}, (["a"], "b")),
        ("a,b,c\n1,2,3", {"x": ["C", 1]}, (["c", "a"], "b")),
    ],
)
def test_choosing_x_and_y(content, given, chosen):
    assert choose_xy(read_table(content.encode()), **given) == chosen


def test_too_many_choices_get_a_command_to_paste(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.csv").write_text("a,b,c (m)\n1,2,3\n")
    with pytest.raises(UsageError, match=r"""kaiki fit d.csv -x a -y ['"]c \(m\)['"]$"""):
        choose_xy(read_table("d.csv"))
