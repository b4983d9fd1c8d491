import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import curve_fit

import kaiki
from kaiki.formula.expression import arithmetic, evaluate
from kaiki.formula.syntax import parse
from kaiki.models.curves.catalogue import BUILT_INS

X = np.linspace(0.5, 10, 40)
Y = 3 * np.exp(-X / 2) + 1 + 0.02 * np.random.default_rng(0).normal(size=40)
DECAY = "a*exp(-b*x) + c"
FRAME = pd.DataFrame({"t": X, "A": Y, "site": ["p", "q"] * 20})


def decay(x, a, b, c):
    return a * np.exp(-b * x) + c


def scipy_fit(x=X, y=Y, start=(3, 0.5, 1), **options):
    return curve_fit(decay, x, y, start, xtol=1e-14, ftol=1e-14, **options)


def codes(fit):
    return [notice.code for notice in fit.notices]


def test_a_peak_without_a_start():
    y = [1.03, 1.12, 1.7, 3.03, 5.02, 5.97, 5.03, 3.04, 1.66, 1.16, 1.0]
    fit = kaiki.fit_curve("a*exp(-(x-m)^2/(2*s^2))+c", range(646, 667, 2), y)
    values = [5.000235921209757, 656.0011985693967, 2.9995794816604526, 0.9968705785924876]
    errors = [0.0222617657745546, 0.013561546642993619, 0.01849005923679999, 0.014902782257413144]
    np.testing.assert_allclose([fit.coefficients, fit.std_errors], [values, errors], rtol=1e-10)


def test_an_exponential_is_fitted_in_y():
    fit = kaiki.fit_curve("a*e^(b*x)", [50, 100, 150, 200, 250, 300], [120.0, 55.0, 31.0, 12.0, 7.1, 2.6])
    np.testing.assert_allclose(fit.coefficients, [248.24572633333352, -0.014629259176511452], rtol=1e-10)


@pytest.mark.parametrize(
    ("file", "model", "y", "where", "values", "errors"),
    [
        (
            "Puromycin",
            "michaelis-menten",
            "rate",
            "state == treated",
            [212.68374, 0.06412128],
            [6.947155, 0.00828095],
        ),
        (
            "DNase",
            "Asym/(1 + exp((xmid - log(conc))/scal))",
            "density",
            "Run == 1",
            [2.345179, 1.483089, 1.041455],
            [0.0781538, 0.0813531, 0.0322708],
        ),
        (
            "DNase",
            "4PL",
            "density",
            "Run == 1",
            [-0.00789714, 2.377239, 4.514989, 0.9411069],
            [0.0171997, 0.1095164, 0.4608894, 0.0504804],
        ),
    ],
)
def test_agrees_with_nls_in_r(reference, file, model, y, where, values, errors):
    fit = kaiki.fit_curve(model, "conc", y, data=reference / "real" / f"{file}.csv", where=where)
    np.testing.assert_allclose([fit.coefficients, fit.std_errors], [values, errors], rtol=1e-5)


TRUTHS = {
    "exponential-decay": [3, 0.5, 1],
    "exponential-growth": [3, 0.2],
    "power": [2, -1.5],
    "gaussian": [-3, 4, 0.7, 1],
    "lorentzian": [3, 4, 0.7, 1],
    "logistic": [5, 1.5, 4],
    "four-parameter-logistic": [1, 5, 3, 2],
    "michaelis-menten": [5, 2],
    "hill": [5, 3, 2.5],
    "gompertz": [5, 0.8, 3],
    "arrhenius": [1e3, 120],
    "sine": [2, 0.6, 1, -4],
    "damped-sine": [2, 0.2, 0.6, -2, 1],
}


@pytest.mark.parametrize("name", BUILT_INS)
def test_each_built_in_recovers_its_parameters(name):
    names = kaiki.models.curves.curve.read_equation(name, ()).names
    truth = dict(zip([each for each in names if each != "x"], TRUTHS[name]))
    y = evaluate(arithmetic(parse(BUILT_INS[name].equation)), {"x": X, **truth})
    fit = kaiki.fit_curve(name.replace("-", " ").title(), X, y)
    assert fit.parameters == pytest.approx(truth, rel=1e-9)
    assert str(parse(BUILT_INS[name].equation)) == BUILT_INS[name].equation
    derived, at = {key: value.estimate for key, value in fit.derived.items()}, fit.predict
    if "FWHM" in derived:
        assert at(4 + derived["FWHM"] / 2) == pytest.approx((at(4) + 1) / 2)
    if "EC90" in derived:
        assert at(derived["EC90"]) == pytest.approx(0.1 * at(0) + 0.9 * at(1e30))
    if "steepest_slope" in derived:
        assert np.diff(at(np.arange(0, 10, 1e-3))).max() * 1e3 == pytest.approx(derived["steepest_slope"], 1e-5)


def test_a_derived_error_is_that_of_the_same_value_as_a_parameter():
    half_life = kaiki.fit_curve("exponential-decay", X, Y).derived["half_life"]
    assert half_life[1:] == pytest.approx(kaiki.fit_curve("a*2^(-x/h) + c", X, Y).terms[1][1:], rel=1e-7)


def test_weights_sigma_and_counts():
    sigma, counts = 0.01 * X, np.arange(40) % 3
    for options, peer in [
        ({"weights": "1/x^2"}, scipy_fit(sigma=sigma)),
        ({"sigma": sigma}, scipy_fit(sigma=sigma, absolute_sigma=True)),
        ({"counts": counts}, scipy_fit(X.repeat(counts), Y.repeat(counts))),
    ]:
        fit = kaiki.fit_curve(DECAY, X, Y, **options)
        np.testing.assert_allclose(fit.coefficients, peer[0], rtol=1e-6)
        np.testing.assert_allclose(fit.covariance, peer[1], rtol=1e-5)


def test_a_curve_that_is_linear_agrees_with_the_linear_fit():
    options = {"weights": "1/x", "predict": [3], "invert": [1.5]}
    curve, line = kaiki.fit_curve("a + b*x", X, Y, **options).to_dict(), kaiki.fit(X, Y, **options).to_dict()
    for key in ("n", "df_residual", "rss", "residual_sd", "r_squared", "adjusted_r_squared", "f", "f_p"):
        assert curve[key] == pytest.approx(line[key], rel=1e-9)
    assert curve["predictions"][0] == pytest.approx(line["predictions"][0])
    assert curve["inversions"][0]["low"] == pytest.approx(line["inversions"][0]["low"])


def test_bands_and_inversion():
    fit, ((a, b, c), covariance) = kaiki.fit_curve(DECAY, X, Y), scipy_fit()
    slopes = np.array([np.exp(-2 * b), -2 * a * np.exp(-2 * b), 1])
    reach = stats.t.ppf(0.975, 37) * np.sqrt(slopes @ covariance @ slopes + fit.rss / 37)
    assert fit.predict(2, intervals=True).pi_high == pytest.approx(decay(2, a, b, c) + reach, rel=1e-7)
    found = fit.invert(2.0)
    assert found.x == pytest.approx(np.log(a / (2 - c)) / b, rel=1e-7)
    assert fit.predict(found.low, intervals=True).pi_low == pytest.approx(2)
    assert np.isnan(fit.invert(0.5).x)


@pytest.mark.parametrize("bounds", [{"c": (None, 0.9)}, {"b": (0.6, None)}, {"a": (0, 2.5), "c": (1.2, 2)}])
def test_bounds_agree_with_scipy(bounds):
    fit = kaiki.fit_curve(DECAY, X, Y, bounds=bounds)
    limits = np.array([bounds.get(name, (None, None)) for name in "abc"], float).T
    limits = np.where(np.isnan(limits), [[-np.inf], [np.inf]], limits)
    peer, _ = scipy_fit(start=np.clip([3, 0.5, 1], *limits), bounds=limits, gtol=1e-14)
    np.testing.assert_allclose(fit.coefficients, peer, rtol=1e-5)
    assert codes(fit) == ["at_bound"]


def test_a_fixed_parameter_is_a_number():
    fixed, typed = kaiki.fit_curve(DECAY, X, Y, fix="c=2/2"), kaiki.fit_curve("a*exp(-b*x) + 1", X, Y)
    np.testing.assert_allclose(fixed.coefficients, [*typed.coefficients, 1])
    np.testing.assert_allclose(fixed.std_errors, [*typed.std_errors, np.nan])


@pytest.mark.parametrize(
    ("model", "options", "variables"),
    [
        ("a*exp(-b*t) + c", {"data": FRAME}, {"t": "t"}),
        ("A = a*exp(-b*x) + c", {"data": FRAME[["A", "t"]]}, {"x": "t"}),
        ("f(x) = A*exp(-b*x) + c", {"data": FRAME, "start": {"A": 1}}, {"x": "t"}),
        ("decay", {"data": {"rate": Y, "x": 2 * X, "time": X}, "x": "time", "y": 1}, {"x": "time"}),
        ("a*exp(-sigma*x) + c", {"x": FRAME.t, "y": FRAME.A, "sigma": np.ones(40)}, {"x": "t"}),
        ("a*exp(-b*x1/x2) + c", {"x": np.c_[X * X, X], "y": Y}, {"x1": "x1", "x2": "x2"}),
        ("a*exp(-b*x/u) + c", {"data": {"u": X, "v": X * X, "w": Y}}, {"x": "v", "u": "u"}),
        (
            "温度 ＝ ａ×exp(−ｂ×時間（分）) ＋ 室温",
            {"data": {"温度": Y, "時間（分）": X}},
            {"時間（分）": "時間（分）"},
        ),
    ],
)
def test_which_names_are_variables(model, options, variables):
    fit = kaiki.fit_curve(model, **options)
    assert fit.variables == variables
    np.testing.assert_allclose(fit.coefficients, scipy_fit()[0], rtol=1e-6)


def test_a_transformed_left_side():
    fit, line = kaiki.fit_curve("log(A) = a + b*t", data=FRAME), kaiki.fit(X, np.log(Y))
    np.testing.assert_allclose([fit.coefficients, fit.std_errors], [line.coefficients, line.std_errors])


def test_blank_rows_are_skipped_and_counted():
    fit = kaiki.fit_curve(DECAY, X, np.where(np.arange(40) == 4, np.nan, Y), exclude=1)
    np.testing.assert_allclose(fit.coefficients, scipy_fit(np.delete(X, [0, 4]), np.delete(Y, [0, 4]))[0], 1e-6)
    assert (fit.n, fit.to_dict()["rows_skipped"], codes(fit)) == (38, 1, ["rows_excluded", "rows_skipped"])


def test_one_bad_group_does_not_stop_the_rest():
    table = kaiki.fit_curve(DECAY, X, Y, by=["lone"] + ["p", "q", "q"] * 13)
    assert list(table.status) == ["too_few_rows", "ok", "ok"]
    np.testing.assert_allclose(table.coefficients[1], scipy_fit(X[1::3], Y[1::3])[0], rtol=1e-6)


@pytest.mark.parametrize(
    ("model", "options"),
    [("decay", {"fix": {"offset": 1}, "weights": "1/y^2"}), (decay, {}), ("log(y) = e*pi*b*x^2 + c", {})],
)
def test_a_loaded_curve_answers_as_the_fit_did(tmp_path, model, options):
    fit = kaiki.fit_curve(model, X, Y, **options)
    fit.save(tmp_path / "model.json")
    loaded = kaiki.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict([1, 20], intervals=True), fit.predict([1, 20], intervals=True))
    assert loaded.to_dict() | {"notices": []} == fit.to_dict() | {"notices": []}


def test_a_file_of_version_1_still_loads():
    loaded = kaiki.load(Path(__file__).parent / "curve-model.json")
    fit = kaiki.fit_curve("decay", data=Path(__file__).parents[2] / "examples" / "cooling.csv")
    np.testing.assert_allclose(loaded.predict(7, intervals=True), fit.predict(7, intervals=True), rtol=1e-8)


def test_changed_data_is_never_drawn():
    y = Y.copy()
    fit = kaiki.fit_curve(DECAY, X, y)
    y[3] += 1
    with pytest.raises(kaiki.DataError, match="changed"):
        fit.explain()


@pytest.mark.parametrize(
    ("model", "options", "code", "words"),
    [
        ("a*exq(x)", {}, "misspelt_function", "exp"),
        ("2*x", {}, "no_parameter", "x"),
        ("a*t", {}, "no_variable", "a*t"),
        ("gausian", {}, "misspelt_curve", "gaussian"),
        (DECAY, {"exclude": "3-40"}, "too_few_rows", "a, b, c"),
        ("a*log(x - 1) + b", {}, "undefined_on_data", "row 1, 2, 3,"),
        ("a*(x - 0.6)^b", {}, "undefined_on_data", "row 1,"),
        ("log(y - 1.5) = a*x", {}, "undefined_transform", "log(y - 1.5)"),
        ("2 = a*x", {}, "bad_left_side", "▶2"),
        ("+".join(f"a{k}*x" for k in range(41)), {}, "too_many_parameters", "41"),
        ("a" + "+x" * 2000, {}, "too_long", "2000"),
        (DECAY, {"start": {"k": 1}}, "unknown_parameter", "a, b, c"),
        (DECAY, {"start": [1, 2]}, "start_count", "2 values"),
        (DECAY, {"start": "a=one"}, "bad_value", "a=one"),
        (DECAY, {"start": {"a": 5}, "bounds": {"a": (0, 1)}}, "start_outside", "a = 5"),
        (DECAY, {"start": {"a": 5}, "fix": {"a": 1}}, "fixed_and_steered", "a"),
        (DECAY, {"bounds": "a=3:1"}, "empty_bound", "3"),
        (DECAY, {"bounds": ([0, 0, 0], [9, 9, 9])}, "bad_bound", "NAME=LOW:HIGH"),
        ("a*x", {"fix": {"a": 1}}, "all_fixed", "--fix"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(model, options, code, words):
    with pytest.raises(kaiki.KaikiError) as caught:
        kaiki.fit_curve(model, X, Y, **options)
    assert caught.value.message.code == code
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("model", "options", "code"),
    [
        ("A*exp(-b*t)", {}, "no_column_for_y"),
        ("A*exp(-b*x)", {"x": "t", "y": "A"}, "y_on_the_right"),
        ("a*exp(-b*t)", {"x": ["t", "site"], "y": "A"}, "unused_column"),
        ("A = a*x", {"y": "t"}, "conflict"),
    ],
)
def test_columns_that_do_not_add_up(model, options, code):
    with pytest.raises(kaiki.UsageError) as caught:
        kaiki.fit_curve(model, data=FRAME, **options)
    assert caught.value.message.code == code


@pytest.mark.parametrize("model", ["decay", lambda x, a, b: a * np.asarray(x) ** b])
def test_every_view_in_both_languages(model):
    fit = kaiki.fit_curve(model, X, Y, sigma=0.01 * X)
    assert json.dumps(fit.to_dict(), allow_nan=False)
    assert "パラメータ" in fit.summary("ja")
    assert "Levenberg" in fit.explain("en", derivation=True)
    assert all(draw().panels[0].layers for draw in fit.figures().values())


def test_the_deepest_equation_can_be_shown():
    fit = kaiki.fit_curve("a*" + "sin(" * 95 + "b*x" + ")" * 95, X, Y, start=[10, 0.1])
    assert fit.summary().count("sin") == 2 * 95
    assert "cos" in fit.explain()
