import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import kaiki
from kaiki.models import linear, passes

NORMS = {"huber": sm.robust.norms.HuberT(), "bisquare": sm.robust.norms.TukeyBiweight()}


@pytest.fixture
def frame():
    random = np.random.default_rng(7)
    x, g = random.uniform(0, 10, 41), random.choice(list("pq"), 41)
    y = 2 * x + (g == "q") + random.normal(size=41) + 15 * np.isin(np.arange(41), [5, 20])
    return pd.DataFrame({"x": x, "g": g, "w": random.integers(1, 4, 41), "y": y})


def assert_agrees(fit, model):
    theirs = model.fit(conv="coefs", tol=1e-14, maxiter=500)
    assert_allclose([fit.coefficients, fit.std_errors], [theirs.params, theirs.bse], rtol=1e-9)
    assert_allclose(fit.residual_sd, theirs.scale, rtol=1e-9)
    listed = fit.to_dict()["downweighted"]
    assert_allclose(
        [each["weight"] for each in listed],
        np.asarray(theirs.weights)[[each["row"] - 1 for each in listed]],
        atol=1e-9,
    )
    return [each["row"] for each in listed]


@pytest.mark.parametrize("name", NORMS)
def test_it_agrees_with_statsmodels_and_lists_the_outliers(frame, name):
    fit = kaiki.fit_formula("y ~ g + x", frame, robust=name)
    rows = assert_agrees(fit, sm.RLM.from_formula("y ~ g + x", frame, M=NORMS[name]))
    assert set(rows[:2]) == {6, 21} and np.isnan(fit.r_squared)


@pytest.mark.parametrize("name", NORMS)
def test_stackloss(reference, name):
    frame = pd.read_csv(reference / "real" / "stackloss.csv")
    x, y = frame.iloc[:, -4:-1], frame.iloc[:, -1]
    assert assert_agrees(kaiki.fit(x, y, robust=name), sm.RLM(y, sm.add_constant(x), NORMS[name]))[:2] == [
        21,
        4,
    ]


def test_weights_whiten_and_counts_repeat(frame):
    root = np.sqrt(frame.w)
    fit = kaiki.fit(frame.x, frame.y, weights=frame.w, robust=True)
    assert_agrees(fit, sm.RLM(frame.y * root, np.column_stack([root, frame.x * root])))
    counted = kaiki.fit_formula("y ~ x - 1", frame, counts="w", robust=True)
    repeated = kaiki.fit_formula("y ~ x - 1", frame.loc[frame.index.repeat(frame.w)], robust=True)
    assert_allclose(counted.terms[0][1:], repeated.terms[0][1:], rtol=1e-9)


def test_rows_that_are_read_again_give_the_same_fit(frame, monkeypatch):
    frame.loc[9, "x"] = np.nan
    held = kaiki.fit(frame.x, frame.y, robust="bisquare")
    monkeypatch.setattr(passes, "_CELLS_HELD", 0)
    monkeypatch.setattr(linear, "_ROWS_AT_ONCE", 25)
    assert_allclose(kaiki.fit(frame.x, frame.y, robust="bisquare").std_errors, held.std_errors, rtol=1e-10)


@pytest.mark.parametrize("name", NORMS)
def test_an_exact_line_with_one_slip_is_recovered(name):
    fit = kaiki.fit(range(10), [0, 2, 4, 6, 80, 10, 12, 14, 16, 18], robust=name)
    assert_allclose([*fit.coefficients, fit.residuals[4]], [0, 2, 72], atol=1e-13)
    assert fit.to_dict()["downweighted"] == [{"row": 5, "weight": 0}]
    assert list(next(fit.output_rows())["robust_weight"].round(3)) == [1, 1, 1, 1, 0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("name", NORMS)
def test_the_size_of_a_wild_value_does_not_matter(frame, name):
    fits = [kaiki.fit(frame.x, frame.y.where(frame.index != 3, wild), robust=name) for wild in (1e3, 9.9e37)]
    assert_allclose(*([*fit.coefficients, *fit.std_errors] for fit in fits), rtol=1e-8)


def test_it_shows_nothing_that_belongs_to_least_squares(frame):
    fit = kaiki.fit(frame.x, frame.y, robust=True)
    assert "R²" not in fit.summary() + fit.explain() and "squares" not in fit.plot_kinds
    with pytest.raises(kaiki.UsageError):
        fit.diagnostics()


def test_a_scale_that_creeps_still_arrives():
    fit = kaiki.fit(range(5), [10, 2, 4, 6, 8], robust=True)
    assert_allclose([*fit.coefficients, fit.residual_sd], [0, 2, 0], atol=1e-14)


def test_the_picture_marks_the_rows_weighed_down(frame):
    marks = kaiki.fit(frame.x, frame.y, robust=True).figures()["fit"]().panels[0].layers[-1]
    assert marks.role == "outlier" and {5, 20} <= set(marks.rows)
