import math

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.special import voigt_profile

import kaiki
from kaiki.formula.expression import arithmetic, evaluate
from kaiki.formula.syntax import parse
from kaiki.models.curves import covariance, tape

X = np.linspace(0, 10, 50)
NOISE = 0.02 * np.random.default_rng(0).normal(size=50)


@pytest.mark.parametrize(
    ("function", "truth", "traced"),
    [
        (lambda x, a, b, c: a * np.exp(-b * x) + c, [3, 0.5, 1], True),
        (lambda x, a, m, s: a / (1 + np.square((x - m) / s)), [3, 4, 0.5], True),
        (lambda x, a, k, b: np.where(x < k, a, a + b * (x - k)), [1, 4.03, 2], False),
        (lambda x, a, m, s: a * voigt_profile(x - m, abs(s), 0.6), [5, 4, 0.5], False),
        (lambda x, a, b: a * np.exp(-b * (x - np.mean(x))), [0.3, 0.5], False),
        (lambda x, a, b: a * np.cumsum(np.exp(-b * x)), [0.3, 0.5], False),
    ],
)
def test_a_function_agrees_with_scipy(function, truth, traced):
    y = function(X, *truth) + NOISE
    fit = kaiki.fit_curve(function, X, y)
    values, spread = curve_fit(function, X, y, truth, xtol=1e-14, ftol=1e-14)
    np.testing.assert_allclose(fit.coefficients, values, rtol=1e-6)
    np.testing.assert_allclose(fit.std_errors, np.sqrt(spread.diagonal()), rtol=1e-4)
    assert (fit.equation is not None) == traced


def test_a_function_of_all_the_rows_is_never_given_some():
    x = np.linspace(0, 10, 3000)
    fit = kaiki.fit_curve(lambda x, a, b: a * np.cumsum(np.exp(-b * x)), x, 2 * np.cumsum(np.exp(-x)))
    np.testing.assert_allclose(fit.coefficients, [2, 1], rtol=1e-8)


def test_a_value_that_a_function_reads_may_change():
    def function(x, a):
        return a * x**power

    for power in (2, 3):
        assert kaiki.fit_curve(function, X, 5 * X**power).coefficients == pytest.approx([5])


def test_several_variables_and_starred_parameters():
    z = np.cos(X) + 2
    fit = kaiki.fit_curve(lambda x, *p: p[0] * x[0] * x[1] ** p[1], np.c_[X, z], 2 * X * z**3, start=[1, 1])
    assert fit.parameters == pytest.approx({"p0": 2, "p1": 3})


@pytest.mark.parametrize(
    ("function", "code"),
    [
        (lambda x, a, b: a * math.exp(b * x), "function_failed"),
        (lambda x, a: [a, a], "bad_return"),
        (lambda x, *p: p[0] * x, "needs_starts"),
        (lambda x: x, "no_parameter"),
        (3, "not_a_curve"),
    ],
)
def test_unusable_functions(function, code):
    with pytest.raises(kaiki.KaikiError) as caught:
        kaiki.fit_curve(function, X, X)
    assert caught.value.message.code == code


def test_the_kernel_agrees_with_numpy(monkeypatch):
    equation = "a*x^b + log(1 + c*x)/sqrt(1 + x) - atan(c*x)*sin(x)*exp(-x) + cos(b*x)"
    y = evaluate(arithmetic(parse(equation)), {"x": X, "a": 2, "b": 0.7, "c": 3}) + NOISE

    def fit():
        found = kaiki.fit_curve(equation, X, y, start=[1.8, 0.75, 2], weights=1 + X)
        return [*found.coefficients, *found.std_errors, found.rss]

    with monkeypatch.context() as patch:
        patch.setattr(tape, "MOST_ROWS", 0)
        expected = fit()
    for form in ("interpreted", "compiled"):
        for kernel in (tape.play, covariance._inverse_factor):
            monkeypatch.setattr(kernel, "pick", lambda _, chosen=getattr(kernel, form): chosen)  # noqa: B008
        np.testing.assert_allclose(fit(), expected, rtol=1e-9)
