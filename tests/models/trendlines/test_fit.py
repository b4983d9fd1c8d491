import datetime
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import kaiki
from kaiki.models.trendlines.design import KINDS

X = np.array([50.0, 100, 150, 200, 250, 300])
Y = np.array([120.0, 55.0, 31.0, 12.0, 7.1, 2.6])


def test_an_exponential_is_the_spreadsheets_fit_on_logs():
    fit = kaiki.fit_trendline(X, Y, kind="exponential")
    assert fit.names == ["a", "b"]
    assert_allclose(fit.coefficients, [260.67920713398235, -0.015000398426871885], rtol=1e-14)
    assert "Fitted on logarithms, as Excel does" in fit.summary()


def test_each_r_squared_has_its_name():
    fit = kaiki.fit_trendline(X, Y, kind="power")
    entries, (a, b) = fit.to_dict(), fit.coefficients
    assert_allclose([np.log(a), b], [13.134494955565609, -2.035767605421677], rtol=1e-14)
    assert entries["r_squared_log_scale"] == entries["r_squared"] == pytest.approx(0.9188943551770637, rel=1e-14)
    assert entries["r_squared_original_scale"] == pytest.approx(0.6543417697276033, rel=1e-13)
    assert entries["squared_correlation"] == pytest.approx(np.corrcoef(Y, a * X**b)[0, 1] ** 2, rel=1e-13)
    assert "対数目盛での R²" in fit.summary("ja") and "元の目盛での R²" in fit.summary("ja")


@pytest.mark.parametrize("weights", [None, np.array([1, 2, 0.5, 3, 1, 4])])
@pytest.mark.parametrize("kind", KINDS)
def test_estimates_and_intervals_agree_with_statsmodels(kind, weights):
    def design(x):
        x = np.log(x) if kind in ("logarithmic", "power") else x
        return np.vander(x, 3 if kind == "polynomial" else 2, increasing=True)

    back, forth = (np.exp, np.log) if kind in ("exponential", "power") else (np.array, np.array)
    model = sm.WLS(forth(Y), design(X), weights=1 if weights is None else weights).fit()
    fit = kaiki.fit_trendline(X, Y, kind=kind, weights=weights, level=0.9)
    limits = model.conf_int(0.1)
    assert_allclose([term[-2:] for term in fit.terms], [back(limits[0]), *limits[1:]], rtol=1e-9)
    assert_allclose(fit.std_errors[1:], model.bse[1:], rtol=1e-9)
    at = np.array([75.0, 120, 310, 400])
    expected = model.get_prediction(design(at), weights=np.ones(4)).summary_frame(0.1).drop(columns="mean_se")
    got = fit.predict(at, intervals=True, new_weight=None if weights is None else 1)
    assert_allclose(np.transpose(got), back(expected), rtol=1e-9)
    centred = Y - np.average(Y, weights=weights)
    unexplained = np.average((Y - fit.predict()) ** 2, weights=weights) / np.average(centred**2, weights=weights)
    assert fit.r_squared_original_scale == pytest.approx(1 - unexplained, rel=1e-10)


def test_a_set_intercept():
    line = kaiki.fit_trendline(X, Y, kind="linear", intercept=100)
    assert (line.intercept, line.slope) == pytest.approx((100, X @ (Y - 100) / (X @ X)), rel=1e-14)
    assert (line.predict(0), line.df_residual, line.to_dict()["terms"][0]["std_error"]) == (100, 5, None)
    curve = kaiki.fit_trendline(X, Y, kind="exponential", intercept=250)
    assert_allclose(curve.coefficients, [250, X @ np.log(Y / 250) / (X @ X)], rtol=1e-14)
    cubic = kaiki.fit_trendline(X, X**3 - 7, kind="polynomial", degree=3, intercept=-7)
    assert cubic.coefficients.tolist() == [-7, 0, 0, 1]
    assert cubic.equation.endswith("- 7")


def test_a_set_intercept_is_taken_from_the_decimals_that_were_typed(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,10000000.2\n2,10000000.3\n3,10000000.4\n")
    assert kaiki.fit_trendline(data=tmp_path / "a.csv", kind="linear", intercept=10000000.1).slope == 0.1


def test_counts_repeat_rows():
    counts = [1, 3, 0, 2, 1, 2]
    y = np.where(np.equal(counts, 0), 0, Y)  # a row that is not counted needs no logarithm
    counted = kaiki.fit_trendline(X, y, kind="power", counts=counts).to_dict()
    repeated = kaiki.fit_trendline(np.repeat(X, counts), np.repeat(Y, counts), kind="power").to_dict()
    for key in ("n", "rss", "r_squared_log_scale", "r_squared_original_scale", "squared_correlation"):
        assert counted[key] == pytest.approx(repeated[key], rel=1e-12)


def test_known_sigmas_are_those_of_y():
    sigma = np.array([9.0, 5, 3, 2, 1, 0.5])
    fit = kaiki.fit_trendline(X, Y, kind="exponential", sigma=sigma)
    line = kaiki.fit(X, np.log(Y), sigma=sigma / Y)
    assert_allclose([fit.coefficients[1], fit.std_errors[1], fit.rss], [line.slope, line.std_errors[1], line.rss])
    expected = line.predict(120, new_sigma=2 / fit.predict(120))
    assert_allclose(fit.predict(120, new_sigma=2), np.exp(expected))


def test_inversion_is_that_of_the_line():
    got, expected = (
        kaiki.fit_trendline(X, Y, kind="power").invert(20),
        kaiki.fit(np.log(X), np.log(Y)).invert(np.log(20)),
    )
    assert_allclose([got.x, got.low, got.high], np.exp([expected.x, expected.low, expected.high]), rtol=1e-9)


def test_the_ends_of_the_data_are_no_extrapolation():
    assert kaiki.fit_trendline(X, Y, kind="power", predict=[50, 300]).notices == []
    beyond = kaiki.fit_trendline(X, Y, kind="power", predict=[0]).to_dict()
    assert (beyond["predictions"][0]["fit"], beyond["notices"][0]["code"]) == (None, "extrapolation")


def test_an_a_that_no_float_holds_still_predicts():
    fit = kaiki.fit_trendline(X + 1e9, Y, kind="exponential")
    assert fit.predict(1e9 + 120) == pytest.approx(kaiki.fit_trendline(X, Y).predict(120), rel=1e-13)
    assert [notice.code for notice in fit.notices] == ["a_out_of_range"]


def test_rows_without_a_logarithm_are_named_but_skipped_rows_are_not():
    with pytest.raises(kaiki.FitError, match="“y” is zero or negative at row 2, 5,"):
        kaiki.fit_trendline([1, 2, 3, None, 5], [1, 0, 3, -4, -5], kind="exponential")
    with pytest.raises(kaiki.FitError, match="“x” is zero or negative at row 3,"):
        kaiki.fit_trendline([-1, 2, 0, 4], [1, 2, 3, 4], kind="logarithmic", exclude=1)


def test_dates():
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(4)]
    assert kaiki.fit_trendline(days, [3, 6, 12, 24]).predict("2024-01-06") == pytest.approx(96)
    with pytest.raises(kaiki.FitError, match="--time-origin"):
        kaiki.fit_trendline(days, [3, 6, 12, 24], kind="power")


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"kind": "cubic"}, "bad_choice"),
        ({"kind": "linear", "degree": 2}, "degree_needs_polynomial"),
        ({"kind": "polynomial", "degree": 2.5}, "bad_degree"),
        ({"kind": "power", "intercept": 1}, "has_no_intercept"),
        ({"kind": "exponential", "intercept": 0}, "intercept_not_positive"),
        ({"intercept": float("nan")}, "bad_intercept"),
        ({"forward": -1}, "bad_distance"),
        ({"robust": True}, "unknown_option"),
        ({"x": np.column_stack([X, X])}, "one_x"),
    ],
)
def test_requests_that_make_no_sense(options, code):
    with pytest.raises(kaiki.UsageError) as caught:
        kaiki.fit_trendline(**{"x": X, "y": Y} | options)
    assert caught.value.message.code == code


@pytest.mark.parametrize(
    "options",
    [
        *({"kind": kind} for kind in KINDS),
        {"intercept": 250, "sigma": "0.1*y"},
        {"kind": "linear", "intercept": -3},
    ],
)
def test_a_saved_trendline_answers_as_the_fit_did(tmp_path, options):
    fit = kaiki.fit_trendline(X, Y, **options)
    fit.save(tmp_path / "model.json")
    loaded = kaiki.load(tmp_path / "model.json")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.predict(75, intervals=True) == fit.predict(75, intervals=True)


def test_a_file_of_the_first_version_still_loads():
    loaded = kaiki.load(Path(__file__).parents[1] / "saved" / "trendline.json")
    assert loaded.predict(100) == pytest.approx(260.67920713398235 * np.exp(-1.5000398426871885), rel=1e-13)
