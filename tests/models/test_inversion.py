import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import kaiki

X = np.array([1, 1, 2, 2, 5, 5, 10, 10, 20, 20, 50, 50])
Y = np.array([0.105, 0.098, 0.21, 0.196, 0.51, 0.49, 1.02, 0.97, 1.99, 1.9, 4.6, 4.45])


def codes(fit):
    return [notice.code for notice in fit.notices]


def test_a_weighted_calibration():
    fit = kaiki.fit(X, Y, weights="1/x^2")
    assert_allclose(fit.invert(3)[1:4], [31.098192440142682, 28.073988328990417, 34.857587197458166], rtol=1e-13)


@pytest.mark.parametrize("replicates", [1, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_lines_interval_is_fiellers(replicates, sign):
    fit, sxx = kaiki.fit(X, sign * Y), X.var() * 12
    reach, gap = (stats.t.ppf(0.95, 10) * fit.residual_sd) ** 2, sign * (2 - Y.mean())
    quadratic = [fit.slope**2 - reach / sxx, -2 * fit.slope * gap, gap**2 - reach * (1 / replicates + 1 / 12)]
    found = fit.invert(2 * sign, replicates=replicates, level=0.9)
    assert_allclose([found.low, found.high], sorted(np.roots(quadratic) + X.mean()), rtol=1e-12)


def test_replicates_are_given_in_any_form():
    fit = kaiki.fit(X, Y)
    found = fit.invert([[2.5, 3, 3.5], "2.5 3 3.5", "2.5,3,3.5", "２.５、３、３.５"])
    assert found == [fit.invert(3, replicates=3)] * 4
    assert fit.invert("1,200").y == 1200


@pytest.mark.parametrize("y", ["1,5", "abc", math.inf, [[]], "", None])
def test_bad_readings_are_refused(y):
    with pytest.raises(kaiki.UsageError):
        kaiki.fit(X, Y).invert(y)


def test_a_quadratic_gives_the_root_within_the_standards():
    fit = kaiki.fit(X, Y, degree=2)
    found = fit.invert(3)
    assert not found.others and not found.extrapolated
    band = fit.predict(found[1:4], intervals=True)
    assert_allclose([band.fit[0], band.pi_high[1], band.pi_low[2]], 3, rtol=1e-13)


def test_several_roots_and_none_are_reported():
    fit = kaiki.fit([1, 2, 3, 4, 5], [1, 4, 5.1, 4, 1], degree=2, invert=[3, 9])
    twice, never = fit.to_dict()["inversions"]
    assert twice["x"] + twice["others"][0]["x"] == pytest.approx(6) and never["x"] is None
    assert {"several_solutions", "no_solution"} <= set(codes(fit))


def test_a_slope_that_could_be_zero_limits_nothing():
    fit = kaiki.fit([1, 2, 3, 4], [3, 5, 2, 4.5], invert=[3.6, 50])
    assert [each[2:4] for each in fit.invert([3.6, 50])] == [(-math.inf, math.inf)] * 2
    assert "unbounded" in codes(fit) and "∞" in fit.summary()


def test_an_exact_line_inverts_exactly():
    assert [each.x for each in kaiki.fit([1, 2, 3], [3, 5, 7]).invert([1, 3, 6, 7, -199])] == [
        0,
        1,
        2.5,
        3,
        -100,
    ]


def test_transforms_keep_to_their_domain_and_poles_are_no_roots():
    logarithm = kaiki.fit_formula("y ~ log(x)", {"x": X * 1e6, "y": Y})
    inside, outside = logarithm.invert([1, 9])
    assert logarithm.predict(inside.x) == pytest.approx(1) and outside.extrapolated and not inside.extrapolated
    reciprocal = kaiki.fit_formula("y ~ I(1/(x - 0.3))", {"x": X, "y": 1 / (X - 0.3)}).invert(0.5)
    assert reciprocal.x == pytest.approx(2.3) and not reciprocal.others


def test_a_new_readings_weight_is_never_guessed():
    fit = kaiki.fit(X, Y, weights=1 / X**2, invert=3)
    assert math.isnan(fit.invert(3).low) and "new_weight_unknown" in codes(fit)
    assert 27 < fit.invert(3, new_weight=1 / 31**2).low < 29


def test_dates_come_back_as_dates():
    fit = kaiki.fit(["2024-01-01", "2024-01-11", "2024-01-21"], [0, 10, 20], invert=15)
    assert fit.to_dict()["inversions"][0]["date"] == "2024-01-16"


def test_it_needs_one_predictor():
    with pytest.raises(kaiki.UsageError, match="one predictor"):
        kaiki.fit(np.column_stack([X, X**2]), Y).invert(1)


def test_one_command_gives_the_whole_calibration(run):
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y))
    entries = json.loads(run("fit", "-", "--weights", "1/x^2", "--invert", 3, "--json", stdin=text).stdout)
    calibration, (intercept, slope) = entries["calibration"], entries["terms"]
    assert calibration["lack_of_fit"]["f"] == pytest.approx(1.8979650730397757, rel=1e-12)
    assert calibration["lod"] == pytest.approx(3.3 * intercept["std_error"] / slope["estimate"])
    back = [each["back_calculated"] for each in calibration["standards"]]
    assert_allclose(back, (Y - intercept["estimate"]) / slope["estimate"], rtol=1e-13)


def test_lack_of_fit_is_the_test_against_a_mean_for_each_x():
    fit, means = (kaiki.fit_formula(formula, {"x": X, "y": np.sqrt(Y)}) for formula in ("y ~ x", "y ~ C(x)"))
    found = fit.calibration()
    assert found.lack_of_fit.f == pytest.approx((fit.rss - means.rss) / 4 / (means.rss / 6))
    assert found.loq == pytest.approx(10 * fit.residual_sd / fit.slope)
    assert [notice.code for notice in found.notices()] == ["lacks_fit"]
    assert kaiki.fit(X[::2], Y[::2]).calibration().lack_of_fit is None
