import runpy
from pathlib import Path

import numpy as np
import pytest

import kaiki

STUDIES = Path(__file__).parents[3] / "benchmarks" / "studies"
nist, study = (runpy.run_path(STUDIES / f"{name}_curves.py") for name in ("nist", "random"))
NIST = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2 Lanczos1 Lanczos2
Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43 Roszman1 Thurber"""
X = np.linspace(0, 10, 50)
NOISE = 0.02 * np.random.default_rng(0).normal(size=50)
TWO_PEAKS = "a*exp(-(x - m)^2/(2*s^2)) + b*exp(-(x - n)^2/(2*t^2))"


@pytest.mark.parametrize("name", NIST.split())
def test_nist(reference, name):
    problem = nist["read_problem"](reference / "nist" / "nonlinear", name)
    assert problem.is_reached_by(problem.fit())
    for start in problem.starts:
        fit = problem.fit(start)
        assert nist["digits"](fit, fit.coefficients, problem.estimates) >= 8
        assert nist["digits"](fit, fit.std_errors, problem.std_errors) >= 6 or name == "Lanczos1"


@pytest.mark.parametrize("seed", range(20))
def test_a_random_problem_ends_below_its_true_sum(seed):
    problem = study["random_problem"](seed)
    assert kaiki.fit_curve(problem.equation, problem.x, problem.y).rss <= problem.true_rss


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-90, 1e170), (1e100, 1e-200), (3e-7, 7e8)])
def test_units_do_not_change_the_answer(x_unit, y_unit):
    y = np.exp(-((X - 4) ** 2)) + NOISE
    plain, scaled = kaiki.fit_curve("gaussian", X, y), kaiki.fit_curve("gaussian", X * x_unit, y * y_unit)
    units = np.array([y_unit, x_unit, x_unit, y_unit])
    np.testing.assert_allclose(scaled.coefficients / units, plain.coefficients, rtol=1e-8)
    np.testing.assert_allclose(scaled.std_errors / units, plain.std_errors, rtol=1e-8)


@pytest.mark.parametrize(("model", "y"), [("gaussian", np.exp(-((X - 4) ** 2))), ("sine", np.sin(3 * X))])
def test_timestamps_as_x(model, y):
    near, far = (kaiki.fit_curve(model, X + origin, y + NOISE) for origin in (0, 1.7e9))
    assert far.rss == pytest.approx(near.rss, rel=1e-4)
    assert far.coefficients[0] == pytest.approx(near.coefficients[0], rel=1e-4)


@pytest.mark.parametrize(
    ("model", "signal"),
    [
        ("gaussian", lambda x: 0.2 * np.exp(-((x - 333) ** 2) / 800)),
        ("gaussian", lambda x: 5 * np.exp(-((x - 333) ** 2) / 0.5)),
        ("sine", lambda x: np.sin(7 * x)),
    ],
    ids=["faint", "narrow", "fast"],
)
def test_large_noisy_data(model, signal):
    random = np.random.default_rng(1)
    x, noise = random.uniform(0, 1000, 150_000), random.normal(size=150_000)
    assert kaiki.fit_curve(model, x, signal(x) + noise).rss < noise @ noise


def test_the_search_repeats_itself_and_leaves_the_global_generator_alone():
    state = np.random.get_state()[1].copy()
    first, second = (kaiki.fit_curve("sine", X, np.sin(X) + NOISE).coefficients for _ in range(2))
    np.testing.assert_allclose(first, second, rtol=1e-12)
    np.testing.assert_array_equal(np.random.get_state()[1], state)


def test_widths_are_positive_and_peaks_rise_unless_a_start_says_otherwise():
    y = 2 * np.exp(-((X - 7) ** 2) / 2) + np.exp(-((X - 3) ** 2) / 0.5) + NOISE
    found = kaiki.fit_curve(TWO_PEAKS, X, y).coefficients
    np.testing.assert_allclose(found, [1, 3, 0.5, 2, 7, 1], rtol=0.03)
    steered = kaiki.fit_curve(TWO_PEAKS, X, y, start={"m": 7, "n": 3, "t": -1}).coefficients
    np.testing.assert_allclose(steered, [2, 7, 1, 1, 3, -0.5], rtol=0.03)


@pytest.mark.parametrize("phase", [-3, -1, 0.5, 2.5])
def test_a_wave_has_a_positive_amplitude_and_frequency_and_a_phase_within_pi(phase):
    fit = kaiki.fit_curve("a*sin(w*x + p)", X, 2 * np.sin(3 * X + phase) + NOISE)
    np.testing.assert_allclose(fit.coefficients, [2, 3, phase], atol=0.02)


def test_a_start_picks_its_own_minimum():
    y = 2 * np.exp(-((X - 8) ** 2)) + np.exp(-((X - 2) ** 2))
    peak = "a*exp(-(x - m)^2)"
    assert kaiki.fit_curve(peak, X, y).parameters["m"] == pytest.approx(8, abs=1e-3)
    for steering in ({"start": [1, 2.5]}, {"start": {"m": 2.5}}, {"bounds": {"m": (0, 5)}}):
        assert kaiki.fit_curve(peak, X, y, **steering).parameters["m"] == pytest.approx(2, abs=1e-3)


def test_a_hopeless_start_gives_way_to_the_search():
    fit = kaiki.fit_curve("a*exp(-b*x) + c", X, 3 * np.exp(-X / 2) + 1, start=[1, -500, 1])
    np.testing.assert_allclose(fit.coefficients, [3, 0.5, 1], rtol=1e-10)
    assert "start_abandoned" in [notice.code for notice in fit.notices]


def test_a_minimum_at_a_kink():
    fit = kaiki.fit_curve("a*abs(x - m) + c", X, abs(X - X[20]) - 0.5 * (np.arange(50) == 20))
    assert fit.parameters["m"] == pytest.approx(X[20], abs=0.01)


@pytest.mark.parametrize(
    ("model", "x", "y", "code"),
    [
        ("a*exp(-b*x) + c", X, 2 * X + 1, "no_finite_minimum"),
        ("michaelis-menten", X, 2 * X, "no_finite_minimum"),
        ("logistic", X, 1.0 * (X > 5), "no_finite_minimum"),
        ("a*exp(b*x)", [1, 2, 3, 4, 5], [0, 0, 0, 0, 1], "no_finite_minimum"),
        ("exponential-decay", X, 0 * X + 2, "no_finite_minimum"),
        ("exponential-decay", X + 2000, np.exp(-X), "out_of_range"),
    ],
)
def test_no_minimum_is_an_error(model, x, y, code):
    with pytest.raises(kaiki.FitError, match="did not converge") as caught:
        kaiki.fit_curve(model, x, y)
    assert caught.value.message.code == code


def test_inseparable_parameters_are_named_and_the_rest_stand():
    y = 2 * X + 1 + NOISE
    fit, line = kaiki.fit_curve("a*b*x + c", X, y), kaiki.fit(X, y)
    assert "can't separate a, b:" in str(fit.notices[0])
    assert np.isnan(fit.std_errors[:2]).all()
    assert (fit.df_residual, fit.std_errors[2]) == pytest.approx((48, line.std_errors[0]))
    np.testing.assert_allclose(fit.predict(3, intervals=True), line.predict(3, intervals=True))
