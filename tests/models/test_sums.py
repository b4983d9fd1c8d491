import json

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import kaiki

FOOD = {"n": 15, "mean_x": 695, "mean_y": 203, "sxx": 602250, "sxy": 108225}


def test_nothing_rounded_is_carried_forward_and_nothing_unknown_is_invented(run):
    options = [word for name, value in FOOD.items() for word in (f"--{name.replace('_', '-')}", value)]
    result = json.loads(run("from-sums", *options, "--predict", 695, "--json").stdout)
    assert_allclose([term["estimate"] for term in result["terms"]], [78.107721, 0.1797011], rtol=3e-7)
    assert {result[key] for key in ("r", "r_squared", "rss", "f")} == {None}
    assert {term["std_error"] for term in result["terms"]} == {None}
    assert (result["predictions"][0]["fit"], result["predictions"][0]["ci_low"]) == (203, None)


@pytest.mark.parametrize("offset", [0, 10**9])
def test_raw_sums_give_the_fit_of_the_data(offset):
    x, y = [offset + k for k in range(1, 6)], [11, 19, 30, 41, 48]
    raw = {
        "sum_xx": sum(a * a for a in x),
        "sum_xy": sum(map(int.__mul__, x, y)),
        "sum_yy": sum(b * b for b in y),
    }
    fit = kaiki.fit_sums(5, sum_x=sum(x), sum_y=sum(y), **raw)
    expected = sm.OLS(y, sm.add_constant(np.arange(1.0, 6))).fit()
    assert (fit.slope, fit.intercept) == (9.6, 1 - 9.6 * offset)
    assert_allclose([fit.std_errors[1], fit.r_squared, fit.rss], [expected.bse[1], expected.rsquared, expected.ssr])
    limits = expected.get_prediction([1, 7]).conf_int(obs=True)[0]
    assert_allclose(fit.predict(offset + 7, intervals=True)[3:], limits)


@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_extreme_units(scale):
    fit = kaiki.fit_sums(10, 3 * scale, 1, 2 * scale**2, scale, 1)
    assert_allclose([fit.slope * scale, fit.intercept, fit.r_squared], [0.5, -0.5, 0.5])


def test_the_sums_of_a_perfect_fit_may_carry_rounding():
    assert kaiki.fit_sums(3, 0, 0, 0.1, 0.1 + 0.2, 0.9).r == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"n": 1}, "whole number"),
        ({"n": 2.5}, "whole number"),
        ({"sxx": 0}, "every x is the same"),
        ({"sxx": -1}, "can't be negative"),
        ({"sxx": None, "sum_xx": 100}, "can't be negative"),
        ({"syy": 100}, "outside −1 to 1"),
        ({"n": 2, "syy": 1e6}, "two points"),
        ({"sxy": None}, "--sum-xy"),
        ({"sum_x": 1}, "together"),
        ({"sxy": float("nan")}, "must be a number"),
        ({"mean_x": "abc"}, "must be a number"),
        ({"sxx": "1e9999"}, "must be a number"),
    ],
)
def test_impossible_sums_are_refused(change, words):
    with pytest.raises(kaiki.KaikiError, match=words):
        kaiki.fit_sums(**FOOD | change)


@pytest.mark.parametrize("syy", [None, 25000.5])
def test_a_saved_line_knows_just_what_the_sums_said(syy, tmp_path):
    fit = kaiki.fit_sums(**FOOD, syy=syy, x_name="income")
    fit.save(tmp_path / "line.json")
    assert kaiki.load(tmp_path / "line.json").to_dict() == fit.to_dict()


@pytest.mark.parametrize("syy", [None, 25000])
def test_the_mean_of_y_inverts_to_the_mean_of_x(syy):
    (inversion,) = kaiki.fit_sums(**FOOD, syy=syy, invert=[203]).to_dict()["inversions"]
    assert inversion["x"] == pytest.approx(695) and (inversion["low"] is None) == (syy is None)
