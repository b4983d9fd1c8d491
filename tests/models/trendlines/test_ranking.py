import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

import kaiki

X = np.array([50.0, 100, 150, 200, 250, 300])
Y = np.array([120.0, 55.0, 31.0, 12.0, 7.1, 2.6])
SHAPES = {
    "linear": lambda x: 3 + 2 * x,
    "polynomial": lambda x: 30 - 8 * x + x * x,
    "logarithmic": lambda x: 4 + 5 * np.log(x),
    "exponential": lambda x: 2 * np.exp(0.4 * x),
    "power": lambda x: 2 * x**2.6,
}


def compared(x=X, y=Y, **options):
    return {fit["key"]: fit for fit in kaiki.fit_trendline(x, y, kind=None, **options).to_dict()["fits"]}


def test_fits_on_logs_are_ranked_by_their_fit_in_y_with_excels_beside():
    fits = compared()
    assert list(fits) == ["exponential", "power", "logarithmic", "linear", "polynomial"]
    in_y = fits["exponential"]["fit_in_y"]["coefficients"]
    assert in_y == pytest.approx({"a": 248.24572633333352, "b": -0.014629259176511452}, rel=1e-11)
    assert fits["exponential"]["terms"][0]["estimate"] == pytest.approx(260.67920713398235, rel=1e-13)
    power, _ = curve_fit(lambda x, a, b: a * x**b, X, Y, [3e4, -1.4], ftol=1e-14, xtol=1e-14)
    assert_allclose(list(fits["power"]["fit_in_y"]["coefficients"].values()), power, rtol=1e-6)


def test_aicc_counts_the_variance_unless_it_is_known():
    rss = np.polyfit(X, Y, 1, full=True)[1][0]
    assert compared()["linear"]["aicc"] == pytest.approx(6 * np.log(rss / 6) + 2 * 3 + 2 * 3 * 4 / (6 - 3 - 1))
    assert compared(sigma=2.0)["linear"]["aicc"] == pytest.approx(rss / 4 + 2 * 2 + 2 * 2 * 3 / (6 - 2 - 1))


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("kind", SHAPES)
def test_the_kind_that_made_the_data_wins(kind, noise):
    x = np.linspace(1, 10, 40)
    y = SHAPES[kind](x) + noise * (-1) ** np.arange(40)
    assert kaiki.fit_trendline(x, y, kind=None).best.kind == kind


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_units_do_not_change_the_ranking(scale):
    assert list(compared(X * scale, Y * scale)) == list(compared())


def test_a_distant_origin_does_not_change_the_exponential():
    assert compared(X + 1.7e9)["exponential"]["aicc"] == pytest.approx(compared()["exponential"]["aicc"])


def test_a_set_intercept_holds_in_y_too():
    fits = compared(intercept=250)
    (b,), _ = curve_fit(lambda x, b: 250 * np.exp(b * x), X, Y, [-0.01], ftol=1e-14)
    assert fits["exponential"]["fit_in_y"]["coefficients"] == pytest.approx({"a": 250, "b": b})
    assert fits["power"]["status"] == fits["logarithmic"]["status"] == "has_no_intercept"


def test_kinds_that_do_not_apply_come_last_and_say_why():
    comparison = kaiki.fit_trendline(X, Y - 10, kind=None)
    assert list(zip(comparison.keys, comparison.status))[3:] == [
        ("exponential", "not_positive"),
        ("power", "not_positive"),
    ]
    assert "Power is left out. “y” is zero or negative at row 5, 6" in comparison.summary()
    assert comparison.to_polars()["aicc"].fill_nan(None).null_count() == 2
    with pytest.raises(kaiki.FitError, match="row 5, 6"):
        comparison["power"]


def test_with_too_few_rows_for_aicc_the_simpler_and_closer_come_first():
    comparison = kaiki.fit_trendline(X[:4], Y[:4], kind=None)
    assert (comparison.keys[0], comparison.keys[-1]) == ("exponential", "polynomial")
    assert [notice.code for notice in comparison.notices] == ["no_aicc"]


def test_it_is_an_error_if_no_kind_applies():
    with pytest.raises(kaiki.FitError, match="constant"):
        kaiki.fit_trendline([2, 2, 2], [1, 2, 3], kind=None)
