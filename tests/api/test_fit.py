import json
import math
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from exact import NIST_DEGREES, digits, least_squares, nist_linear, powers
from hypothesis import given
from hypothesis import strategies as st

import kaiki

YEARS, SALES = (
    list(range(2015, 2025)),
    ["3.1", "3.9", "5.2", "5.8", "6.1", "6.0", "6.4", "7.3", "8.9", "11.2"],
)
seeds = st.integers(0, 2**32)


def codes(fit):
    return [notice.code for notice in fit.notices]


@pytest.mark.parametrize("name", NIST_DEGREES)
def test_nist(reference, tmp_path, each_form, name):
    rows, coefficients, errors, sd, r_squared = nist_linear(reference, name)
    names = ["y", *(f"x{k}" for k in range(1, len(rows[0])))]
    (path := tmp_path / "set.csv").write_text("\n".join(map(",".join, [names, *rows])))
    options = {"degree": NIST_DEGREES[name], "intercept": not name.startswith("NoInt")}
    fit = kaiki.fit(names[1:], "y", data=path, **options)
    assert digits(fit.coefficients, coefficients) >= 14
    assert digits([*fit.std_errors, fit.residual_sd, fit.r_squared], [*errors, sd, r_squared]) >= 14
    floats = np.array(rows, float)
    assert digits(kaiki.fit(floats[:, 1:], floats[:, 0], **options).coefficients, coefficients) >= 13


def test_worked_examples():
    fit = kaiki.fit([116.5, 125.5, 128.1, 132.0, 141.0, 145.2], [21.3, 22.0, 26.9, 32.3, 33.1, 38.2])
    assert (fit.slope, fit.intercept, fit.r) == pytest.approx((0.6015539, -50.067486, 0.9410141), abs=5e-7)
    x, y = [1, 2, 3, 4, 5], [11, 19, 30, 41, 48]
    assert kaiki.fit(x, y).coefficients.tolist() == [1, 9.6]
    assert kaiki.fit(x, y, degree=2).coefficients.tolist() == [0, 366 / 35, -1 / 7]


@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [
        (range(1700000000, 1700000060, 10), ["20.1", "20.4", "20.5", "20.9", "21.0", "21.4"], 1),
        (YEARS, SALES, 3),
        (range(10, 70, 10), ["2.9", "7.2", "13.1", "20.8", "31.2", "42.9"], 2),
        (range(1_700_000_000_000_000_000, 1_700_000_000_000_000_018, 3), ["1", "3", "2.5", "5", "4", "7"], 2),
    ],
)
def test_far_off_x(each_form, x, y, degree):
    fit, exact = kaiki.fit(list(x), y, degree=degree), least_squares(powers(x, degree), y)
    assert digits([*fit.coefficients, *fit.std_errors], exact.coefficients + exact.std_errors) > 15


@given(seeds, st.integers(1, 4), st.booleans(), st.booleans(), st.sampled_from([0, 1e3, 1e7]))
def test_several_predictors_against_fractions(seed, width, intercept, weighted, offset):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(12, width)) + offset) * 10.0 ** rng.integers(-150, 150, width)
    y = (rng.normal(size=12) + offset) * 10.0 ** rng.integers(-150, 150)
    weights = rng.lognormal(size=12) * 10.0 ** rng.integers(-100, 100) if weighted else None
    fit, exact = (
        kaiki.fit(x, y, intercept=intercept, weights=weights),
        least_squares(x.T, y, weights, intercept),
    )
    assert digits([*fit.coefficients, *fit.std_errors], exact.coefficients + exact.std_errors) > 14
    assert digits([fit.r_squared], [exact.r_squared]) > 14


@given(seeds, st.integers(2, 12), st.sampled_from([0, 5, 2000]))
def test_polynomials_against_fractions(seed, degree, offset):
    rng = np.random.default_rng(seed)
    x, y = rng.permutation(64)[:20] / 16 + offset, rng.normal(size=20).round(3)
    fit, exact = kaiki.fit(x, y, degree=degree), least_squares(powers(x, degree), y)
    assert digits([*fit.coefficients, *fit.std_errors], exact.coefficients + exact.std_errors) > 14


@given(seeds, st.integers(-900, 900), st.integers(0, 10**15))
def test_units_offsets_and_order_change_nothing(seed, exponent, offset):
    rng = np.random.default_rng(seed)
    x, y, order = rng.permutation(30).astype(float), rng.normal(size=30), rng.permutation(30)
    plain = kaiki.fit(x, y)
    assert kaiki.fit(x[order], y[order]).coefficients.tolist() == plain.coefficients.tolist()
    assert kaiki.fit(np.ldexp(x, exponent), y).slope == math.ldexp(plain.slope, -exponent)
    shifted = kaiki.fit(x + offset, y)
    assert (
        digits([shifted.slope, shifted.std_errors[1], shifted.rss], [plain.slope, plain.std_errors[1], plain.rss]) > 15
    )


def test_every_figure_against_statsmodels():
    rng = np.random.default_rng(3)
    x, y, new = rng.normal(size=(40, 3)), rng.normal(size=40), rng.normal(size=(2, 3))
    theirs = sm.OLS(y, sm.add_constant(x)).fit()
    ours = kaiki.fit(x, y, level=0.9, predict=new).to_dict()
    terms = [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, *theirs.conf_int(0.1).T]
    np.testing.assert_allclose(pd.DataFrame(ours["terms"]).iloc[:, 1:].T, terms, rtol=1e-11)
    bands = theirs.get_prediction(sm.add_constant(new)).summary_frame(0.1).drop(columns="mean_se")
    np.testing.assert_allclose(pd.DataFrame(ours["predictions"]).iloc[:, 1:6].astype(float), bands, rtol=1e-11)
    figures = [ours[key] for key in ("rss", "r_squared", "adjusted_r_squared", "f", "f_p")]
    right = [theirs.ssr, theirs.rsquared, theirs.rsquared_adj, theirs.fvalue, theirs.f_pvalue]
    assert figures == pytest.approx(right, rel=1e-11)


@pytest.mark.parametrize("degree", [3, 6])
def test_predictions_and_the_printed_equation_survive_cancelling(degree):
    fit, exact = kaiki.fit(YEARS, SALES, degree=degree), least_squares(powers(YEARS, degree), SALES)
    right = sum(b * Fraction("2020.5") ** k for k, b in enumerate(exact.coefficients))
    assert digits([fit.predict(2020.5)], [right]) > 15
    printed = re.findall(r"[-+]?[\d.]+(?:e[-+]?\d+)?", fit.equation.replace(" ", ""))
    assert digits([sum(Fraction(b) * Fraction("2020.5") ** k for k, b in enumerate(printed[::-1]))], [right]) > 5


X, Y = np.array([1, 2, 4, 7, 8, 11]), [2.5, 3, 7, 9, 14, 15]


@pytest.mark.parametrize(
    "x",
    [
        *(X.astype(kind) for kind in ("i1", "u8", "f2", "f4", ">f8", "g", object)),
        np.repeat(X, 3).astype(float)[::3],
        X[::-1].astype(float)[::-1],
        np.rec.fromarrays([X.astype("i1"), X.astype(float)])["f1"],
        X[:, None],
        tuple(X.tolist()),
        pd.Series(X, dtype="Int32", index=X[::-1]),
        pl.Series(X),
        pa.chunked_array([X[:2], X[2:]]),
    ],
    ids=lambda x: f"{type(x).__name__} {getattr(x, 'dtype', '')}",
)
def test_any_kind_of_vector(each_form, x):
    assert kaiki.fit(x, Y).coefficients.tolist() == list(map(float, least_squares([X.tolist()], Y).coefficients))


def test_the_callers_data_is_left_alone():
    x = np.array([1.0, np.nan, 3, 4, 6])
    x.flags.writeable = False
    fit = kaiki.fit(x, np.ma.masked_array([1, 2, 3, 99, 5], [0, 0, 0, 1, 0]))
    assert (fit.n, fit.to_dict()["rows_skipped"]) == (3, 2)
    assert "row 2, 4" in fit.summary()


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_column_in_two_units_is_named(kind):
    x = np.column_stack([np.arange(1, 7), np.arange(1, 7) / 10]).astype(kind)
    fit = kaiki.fit(x, [2.1, 3.9, 6.2, 7.8, 10.1, 12.2])
    assert fit.coefficients[:2] == pytest.approx([-0.02, 2.02], rel=1e-12)
    assert set(fit.to_dict()["terms"][2].values()) == {"x2", None}
    assert "x2" in str(fit.notices[0]) and fit.df_residual == 4


def test_rounding_in_large_columns_does_not_hide_redundancy():
    a, b, y = np.random.default_rng(0).normal(size=(3, 50))
    fit = kaiki.fit(np.column_stack([a + 1e9, b + 1e9, a - b]), y)
    assert np.isnan(fit.coefficients).tolist() == [False, False, False, True]


def test_a_close_but_real_column_is_kept():
    a, b, y = np.random.default_rng(0).normal(size=(3, 50))
    columns = [a, a + 1e-8 * b]
    assert digits(kaiki.fit(np.transpose(columns), y).coefficients, least_squares(columns, y).coefficients) > 13


def test_a_perfect_fit_has_no_ratios_of_noise(each_form):
    x = np.linspace(0.1, 7.3, 25)
    found = kaiki.fit(x, 0.3 * x, degree=2).to_dict()
    assert [term["estimate"] for term in found["terms"]] == [0, pytest.approx(0.3, rel=1e-15), 0]
    assert (found["rss"], found["r_squared"], found["f"], found["terms"][1]["t"]) == (0, 1, None, None)


def test_a_constant_y():
    fit = kaiki.fit([1, 2, 3, 5], [0.1] * 4)
    assert (fit.slope, fit.intercept, codes(fit)) == (0, 0.1, ["constant_y"])
    assert fit.to_dict()["r"] is fit.to_dict()["r_squared"] is None


def test_two_points():
    fit = kaiki.fit([1, 3], [2, 8])
    assert (fit.slope, fit.intercept, codes(fit)) == (3, -1, ["no_freedom"])
    assert np.isnan(fit.std_errors).all()


def test_lost_digits_are_owned_up_to():
    x, y = np.linspace(0, 1, 60), np.random.default_rng(0).normal(size=60)
    assert "few_digits" in codes(kaiki.fit(x, y, degree=22))
    with pytest.raises(kaiki.FitError, match="lower degree"):
        kaiki.fit(1e6**x, y, degree=20)
    assert "redundant" in codes(kaiki.fit(np.arange(60) % 4, y, degree=5))
    assert "few_digits" not in codes(kaiki.fit(x, y, degree=15))


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        ([1, 2, math.inf], [1, 2, 3], {}, "“x” is infinite at row 3"),
        ([1, "two", 3], [1, 2, 3], {}, "row 2"),
        ([1, 2, 3], [1, 2], {}, "3.*2"),
        ([1, 2, None], [1, 2, 3], {"degree": 2}, "at least 3 rows"),
        ([], [], {}, "no rows"),
        ([0.1, 0.1, 0.1], [1, 2, 3], {}, "x is constant"),
        (X, Y, {"degree": 31}, "0 to 30"),
        (X, Y, {"degree": 1.5}, "whole number"),
        (X, Y, {"level": 95}, "0.95"),
        (np.zeros((3, 2501)), [1, 2, 3], {}, "limit is 2500"),
        (X, Y, {"weights": [1, 1, -1, 1, 1, 1]}, "row 3"),
        (X, Y, {"sigma": [1, 0, 1, 1, 1, 1]}, "row 2"),
        (X, Y, {"counts": [1, 1.5, 1, 1, 1, 1]}, "whole numbers"),
        (X, Y, {"weights": X, "sigma": X}, "together"),
        ("heigth", "y", {"data": {"height": X, "y": Y}}, "height"),
        ("x", "y", {"data": "absent.csv"}, "absent.csv"),
        ("x", "y", {}, "data="),
    ],
)
def test_bad_input(x, y, options, words):
    with pytest.raises(kaiki.KaikiError, match=words):
        kaiki.fit(x, y, **options)


def test_the_command(run, tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n1,11\n2,19\n3,30\n4,41\n5,48\n")
    assert "y = 9.6 x + 1" in run("fit", "data.csv").stdout
    assert "傾き" in run("fit", "data.csv", "--lang", "ja").stdout
    english, japanese = (
        run("fit", "data.csv", "--json", "--predict", 9, "--lang", lang).stdout for lang in ("en", "ja")
    )
    assert english == japanese and json.loads(english)["predictions"][0]["fit"] == 87.4
    failed = run("fit", "absent.csv", code=1)
    assert "absent.csv" in failed.stderr and not failed.stdout
    run("fit", "data.csv", "--degree", 99, code=2)
