import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kaiki
from kaiki.models import linear, passes

X, Y = np.array([1.1, 1.9, 3.2, 3.9, 5.2, 5.8]), np.array([2.0, 4.3, 5.9, 8.4, 9.7, 12.3])
SX, SY = np.array([0.1, 0.1, 0.2, 0.2, 0.3, 0.3]), np.array([0.2, 0.3, 0.2, 0.3, 0.2, 0.3])


@pytest.mark.parametrize("held", [0, 1000])
def test_yorks_line_has_unscaled_errors(monkeypatch, held):
    monkeypatch.setattr(passes, "_CELLS_HELD", held)
    monkeypatch.setattr(linear, "_ROWS_AT_ONCE", 4)
    fit = kaiki.fit([*X, 9], [*Y, 0], sigma=[*SY, 1], sigma_x=[*SX, None])
    assert_allclose(fit.coefficients, [-0.14309455322142778, 2.070364379317318], rtol=1e-13)
    assert_allclose(fit.std_errors, [0.3369113880711361, 0.1156579409575597], rtol=1e-13)
    assert_allclose([fit.to_dict()["chi_square"], fit.n], [7.010812725022412, 6], rtol=1e-13)


def test_pearson_york(reference):
    path = reference / "published" / "pearson_york.csv"
    fit = kaiki.fit("x", "y", data=path, sigma="1/sqrt(w_y)", sigma_x="1/sqrt(w_x)")
    expected = [5.479910224, -0.480533407, 0.294970735, 0.057985009, 1.483294149]
    assert_allclose([*fit.coefficients, *fit.std_errors, fit.rss / 8], expected, atol=1e-9)


def test_exact_x_gives_the_weighted_fit():
    york, plain = kaiki.fit(X, Y, sigma=SY, sigma_x=0), kaiki.fit(X, Y, sigma=SY)
    assert_allclose([term[1:] for term in york.terms], [term[1:] for term in plain.terms], rtol=1e-11)


def test_offsets_and_units_cost_no_digits():
    x = np.array([11, 19, 32, 39, 52, 58]) + 10**15
    fit = kaiki.fit(x, Y * 1e60, sigma=SY * 1e60, sigma_x=SX * 10)
    assert_allclose([fit.slope, fit.std_errors[1]], [2.070364379317318e59, 0.1156579409575597e59], rtol=1e-13)


@pytest.mark.parametrize("intercept", [True, False])
def test_the_lowest_minimum_is_found(intercept):
    random, slopes = np.random.default_rng(8), np.tan(np.linspace(-1.57, 1.57, 4001))[:, None]
    for _ in range(20):
        (x, y), (sx, sy) = random.normal(size=(2, 7)), np.exp(random.normal(size=(2, 7)))
        w, e = 1 / (sy**2 + slopes**2 * sx**2), y - slopes * x
        sums = (w * e * e).sum(axis=1) - intercept * (w * e).sum(axis=1) ** 2 / w.sum(axis=1)
        assert sums.min() * 0.999 < kaiki.fit(x, y, sigma=sy, sigma_x=sx, intercept=intercept).rss <= sums.min()


@pytest.mark.parametrize("ratio", [1e-6, 1, 4, 1e6])
def test_demings_line_is_the_closed_form(ratio):
    (sxx, sxy), (_, syy) = np.cov(X, Y)
    gap = syy - ratio * sxx
    root = np.sqrt(gap * gap + 4 * ratio * sxy * sxy)
    slope = (gap + root) / (2 * sxy) if gap > 0 else 2 * ratio * sxy / (root - gap)
    fit, york = kaiki.fit(X, Y, deming=ratio), kaiki.fit(X, Y, sigma=ratio**0.5, sigma_x=1)
    assert_allclose(fit.coefficients, [Y.mean() - slope * X.mean(), slope], rtol=1e-11)
    assert_allclose(fit.std_errors, york.std_errors * york.residual_sd)


def test_demings_line_takes_counts_and_groups():
    counts = [1, 2, 3, 1, 2, 3]
    table = kaiki.fit_groups("y ~ x", pd.DataFrame({"x": X, "y": Y, "f": counts, "g": 0}), "g", counts="f", deming=2)
    assert_allclose(table.std_errors[0], kaiki.fit(X.repeat(counts), Y.repeat(counts), deming=2).std_errors)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"sigma_x": SX}, "york_needs_sigma"),
        ({"sigma_x": -SX, "sigma": SY}, "bad_sigma_x"),
        ({"deming": 1, "degree": 2}, "needs_line"),
        ({"deming": 0}, "bad_new_weight"),
    ],
)
def test_bad_requests_are_refused(options, code):
    with pytest.raises(kaiki.KaikiError) as error:
        kaiki.fit(X, Y, **options)
    assert error.value.message.code == code


def test_a_vertical_line_is_refused():
    with pytest.raises(kaiki.FitError, match="vertical"):
        kaiki.fit([-1, 1, -1, 1], [-5, -5, 5, 5], deming=1)


@pytest.mark.parametrize("sigma_x", [SX, 0.2, "x/10"])
def test_the_picture_has_error_bars_in_x(sigma_x):
    bars = kaiki.fit(X, Y, sigma=SY, sigma_x=sigma_x).figures()["fit"]().panels[0].layers[-1]
    assert_allclose((bars.ends - bars.starts)[:, 0] / 2, X / 10 if isinstance(sigma_x, str) else sigma_x)
