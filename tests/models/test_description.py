import json
import pickle
import re
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import kaiki
from kaiki.models.description import rows
from kaiki.models.description.classes import read_class

CLASS_VALUES = [35, 45, 55, 65, 75, 85, 95]
COUNTS_A, COUNTS_B = [1, 4, 6, 18, 7, 3, 1], [0, 1, 7, 25, 5, 2, 0]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(100, 15, (300, 4)).round(2), columns=list("abcd"))
    frame.loc[::7, "b"] = frame.loc[::5, "d"] = np.nan
    return frame.assign(g=random.choice(["x", "y", "z", "w"], 300, p=[0.7, 0.1, 0.1, 0.1]))


def test_five_values():
    found = kaiki.describe([4, 8, 10, 12, 16])
    assert (found.n, found.mean, found.population_variance, found.population_sd) == (5, 10, 16, 4)
    assert (found.sample_variance, found.mean_std_error, found.median, found.range) == (20, 2, 10, 12)
    assert found.hensachi().tolist() == [35, 45, 50, 55, 65]


@pytest.mark.parametrize(("counts", "mean", "variance"), [(COUNTS_A, 64.75, 147.4375), (COUNTS_B, 65, 60)])
@pytest.mark.parametrize("spelling", ["{0}〜{1}", "{0}-{1}", "{0}以上{1}未満", None])
def test_frequency_tables(counts, mean, variance, spelling):
    classes = [spelling.format(value - 5, value + 5) if spelling else value for value in CLASS_VALUES]
    found = kaiki.describe({"class": classes, "f": counts}, counts="f")
    assert (found.n, found.mean, found.population_variance) == (40, mean, variance)
    table = found.frequency_table()
    assert dict(zip(table.low[table.count > 0] + 5, table.count[table.count > 0])) == {
        value: count for value, count in zip(CLASS_VALUES, counts) if count
    }


@pytest.mark.parametrize(
    ("cell", "ends"),
    [
        ("３０～４０", (30, 40)),
        ("150cm以上 155cm未満", (150, 155)),
        ("30以上〜40未満", (30, 40)),
        ("-10--5", (-10, -5)),
        ("−10 to 5", (-10, 5)),
        ("[0.5, 1.5)", (0.5, 1.5)),
        ("1,000〜2,000円", (1000, 2000)),
        ("30 ≤ x < 40", (30, 40)),
        ("40-30", None),
        ("2024-01-05", None),
        ("90以上", None),
    ],
)
def test_spellings_of_a_class(cell, ends):
    assert read_class(cell) == ends


@pytest.mark.parametrize("classes", [["1-3", "4-6", "7-9", "10-12"], ["0-9", "10-19", "20-29", "30-39"]])
def test_classes_in_a_file_are_not_taken_for_dates(classes, tmp_path):
    (tmp_path / "f.csv").write_text("class,f\n" + "".join(f"{name},2\n" for name in classes))
    middles = [sum(map(int, name.split("-"))) / 2 for name in classes]
    assert kaiki.describe(tmp_path / "f.csv", counts="f").mean == np.mean(middles)


@pytest.mark.parametrize(
    "name", ["Lew", "Lottery", "Mavro", "Michelso", "NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "PiDigits"]
)
def test_nist_univariate(reference, name, run):
    path = reference / "nist" / "univariate" / f"{name}.dat"
    mean, sd = (float(re.search(rf" {symbol}: +(\S+)", path.read_text())[1]) for symbol in ("ybar", "s"))
    (column,) = json.loads(run("describe", path, "--json").stdout)["columns"]
    assert_allclose([column["mean"], column["sample_sd"]], [mean, sd], rtol=1e-14)


@given(st.lists(st.floats(-1e9, 1e9).filter(lambda v: not 0 < abs(v) < 1e-6), min_size=2, max_size=30))
def test_agrees_with_exact_fractions(values):
    found, exact = kaiki.describe(np.array(values)), list(map(Fraction, values))
    assert found.mean == pytest.approx(float(statistics.mean(exact)), rel=3e-16, abs=1e-18)
    assert found.sample_variance == pytest.approx(float(statistics.variance(exact)), rel=3e-16, abs=0)
    assert [found.q1, found.median, found.q3] == list(map(float, statistics.quantiles(exact, method="inclusive")))


@pytest.mark.parametrize("n", range(1, 10))
def test_the_other_quartiles(n):
    values = np.arange(n) ** 2.0
    exclusive, halves = (kaiki.describe(values, quartiles=name) for name in ("exclusive", "halves"))
    assert [exclusive.q1, exclusive.q3] == np.quantile(values, [0.25, 0.75], method="weibull").tolist()
    half = max(n // 2, 1)
    assert [halves.q1, halves.q3] == [np.median(values[:half]), np.median(values[-half:])]


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_units(scale):
    found = kaiki.describe(np.array([[1, 2], [2, 1], [3, 6.0]]) * scale)
    assert_allclose(found.sample_sd / scale, [1, 7**0.5], rtol=1e-15)
    assert found.r == pytest.approx(2 / 7**0.5, rel=1e-15)
    json.dumps(found.to_dict(), allow_nan=False)


def test_blanks_are_left_out_column_by_column_and_pair_by_pair(frame):
    numbers = frame[list("abcd")]
    found = kaiki.describe(frame)
    assert_array_equal(found.n, numbers.count())
    assert_allclose([found.mean, found.sample_sd, found.q3], numbers.describe().loc[["mean", "std", "75%"]])
    assert_allclose(found.r, numbers.corr(), rtol=1e-12)
    assert_allclose(found.sample_covariance, numbers.cov(), rtol=1e-12)
    assert [pair["n"] for pair in found.to_dict()["pairs"]] == [257, 300, 240, 257, 206, 240]
    assert [notice.code for notice in found.notices] == ["left_out", "blanks"]
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()


def test_counts_are_the_same_as_repeated_rows(frame):
    counts = np.arange(300) % 4
    counted, repeated = (
        kaiki.describe(frame, counts=counts),
        kaiki.describe(frame.loc[frame.index.repeat(counts)]),
    )
    for name in ("n", "mean", "sample_sd", "min", "q1", "median", "max", "r", "sample_covariance"):
        assert_allclose(getattr(counted, name), getattr(repeated, name), rtol=1e-14)


@pytest.mark.parametrize("allowance", [rows.MOST_CELLS_IN_MEMORY, 200])
def test_groups_from_files_that_may_not_fit_in_memory(frame, allowance, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_CELLS_IN_MEMORY", allowance)
    frame.loc[4, "g"] = None
    for part in range(3):
        frame[100 * part : 100 * part + 100].to_csv(tmp_path / f"{part}.csv", index=False)
    found, groups = kaiki.describe(str(tmp_path / "*.csv"), by="g"), frame.groupby("g")
    assert found.keys == list("wxyz") and found.to_dict()["rows_skipped"] == 1
    assert_allclose([found.mean, found.median, found.sample_sd], [groups.mean(), groups.median(), groups.std()])
    assert_allclose(found.r.reshape(-1, 4), groups.corr(), rtol=1e-11)
    expected = groups.transform(lambda x: (x - x.mean()) / x.std(ddof=0)).drop(index=4)
    assert_allclose(found.standard_scores(), expected, rtol=1e-9)


def test_a_large_frame_has_exact_quartiles():
    values = np.random.default_rng(0).lognormal(size=300_001)
    found = kaiki.describe(pl.DataFrame({"x": values}))
    assert [found.q1, found.median, found.q3] == np.sort(values)[[75_000, 150_000, 225_000]].tolist()


def test_what_is_undefined_is_null():
    result = kaiki.describe({"one": [1, None, None], "same": [0.1] * 3, "x": [1, 2, 4], "none": np.full(3, np.nan)})
    one, same, _, none = result.to_dict()["columns"]
    assert (one["population_sd"], one["sample_sd"], same["sample_sd"]) == (0, None, 0)
    assert (none["n"], none["mean"]) == (0, None)
    assert {pair["r"] for pair in result.to_dict()["pairs"]} == {None}
    assert "no values" in result.explain()


def test_a_value_on_an_edge_falls_in_the_class_above():
    table = kaiki.describe([0.1, 0.2, 0.3, 0.3, 0.7], class_width=0.1).frequency_table()
    assert table.low.tolist() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    assert table.count.tolist() == [1, 1, 2, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ([], {}, "No column|no values"),
        ({"a": ["x", "y"]}, {}, "No column"),
        ([1, np.inf], {}, "infinite at row 2"),
        ({"x": [1, np.nan], "y": [1, 2], "f": [1, -1]}, {"counts": "f"}, "count f is -1"),
        ([1, 2], {"counts": [0, 0]}, "no values"),
        ([1, 2], {"counts": [8e15, 8e15]}, "add up"),
        ({"c": ["0-10", "10-20", "20以上"], "f": [1, 2, 3]}, {"counts": "f"}, "open end"),
        ({"c": ["0-10", "10-20"], "f": [1, 2]}, {"counts": "f", "class_width": 5}, "already"),
        ([1, 2], {"class_width": 0}, "above 0"),
        ([1, 2], {"class_width": 1e-300}, "more than 1000 classes"),
        ([1, 2], {"class_start": 1.5}, "can't start"),
        ([1, 2], {"quartiles": "tukey"}, "inclusive"),
    ],
)
def test_refusals(data, options, words):
    with pytest.raises(kaiki.KaikiError, match=words):
        kaiki.describe(data, **options).summary()


@pytest.mark.parametrize(
    ("flags", "columns", "count"),
    [
        ([], ["g", "name", "n"], 8),
        (["--scores"], ["g", "row", "a", "a_z", "a_hensachi"], 300),
        (["--class-width", 50, "--class-start", 25], ["g", "name", "low", "high"], 24),
    ],
)
def test_the_tables_that_output_writes(frame, run, flags, columns, count):
    frame.to_csv("in.csv", index=False)
    shown = run("describe", "in.csv", "-x", "a", "-x", "b", "--by", "g", "--output", "out.csv", "--json", *flags)
    written = pl.read_csv("out.csv")
    assert (written.columns[: len(columns)], len(written)) == (columns, count)
    assert [fit["key"] for fit in json.loads(shown.stdout)["fits"]] == list("wxyz")


@pytest.mark.parametrize("outlier", [1e6, 1e15, 1e200])
@pytest.mark.parametrize("place", [0, 4])
def test_an_outlier_outside_a_pair_costs_it_no_digits(outlier, place):
    x, y = np.insert([0.1, 0.2, 0.4, 0.7], place, outlier), np.insert([1.5, 1.1, 2.9, 3.3], place, np.nan)
    found, alone = kaiki.describe(np.c_[x, y]), kaiki.describe(np.delete(np.c_[x, y], place, axis=0))
    assert_allclose([found.r, found.sample_covariance], [alone.r, alone.sample_covariance], rtol=4e-16)


@given(st.lists(st.tuples(*[st.sampled_from([None, "0.1", "0.3", "10000000.1", "-7"])] * 3), min_size=1))
def test_any_pattern_of_blanks_agrees_with_exact_fractions(table):
    table = [("1", "2", "3"), *table]
    found = kaiki.describe(kaiki.read_table(dict(zip("abc", map(list, zip(*table)))), decimal="."))
    for i, j in np.ndindex(3, 3):
        x, y = np.array([(Fraction(row[i]), Fraction(row[j])) for row in table if row[i] and row[j]]).T
        exact = (x * y).mean() - x.mean() * y.mean()
        assert found.population_covariance[i, j] == pytest.approx(float(exact), rel=1e-14, abs=0)
        assert np.isnan(found.r[i, j]) == (len(set(x)) == 1 or len(set(y)) == 1)


def test_each_group_has_its_own_frequencies_in_the_same_classes(frame):
    tables = kaiki.describe(frame, "b", by="g", class_width=10).frequency_table()
    edges = [*tables["w"].low, tables["w"].high[-1]]
    for key, group in frame.groupby("g"):
        assert_array_equal(tables[key].count, np.histogram(group["b"].dropna(), edges)[0])


def test_a_frequency_table_without_its_counts_gets_a_hint():
    assert "--counts" in kaiki.describe({"class": ["0-10", "10-20"], "f": [3, 4]}).summary()


@pytest.mark.parametrize("start", [np.int64(2**62), np.int64(-(2**62)), np.uint64(2**63)])
def test_integers_beyond_a_float_keep_their_order(start):
    column = kaiki.describe(start + np.array([5, 1, 3, 9, 7], start.dtype)).to_dict()["columns"][0]
    assert [column[name] - int(start) for name in ("min", "q1", "median", "q3", "max")] == [1, 3, 5, 7, 9]
    assert (column["range"], column["iqr"]) == (8, 4)
