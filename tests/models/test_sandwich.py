from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import kaiki
from kaiki.models import linear, sandwich

KINDS = {
    **{kind: ({"se": kind}, kind.upper(), lambda frame: None) for kind in ("hc0", "hc1", "hc2", "hc3")},
    "cluster": (
        {"se": "cluster", "cluster": "c"},
        "cluster",
        lambda frame: {"groups": pd.factorize(frame.c)[0]},
    ),
    "hac": ({"se": "hac", "lags": 3}, "HAC", lambda frame: {"maxlags": 3}),
}
UNORDERED = [kind for kind in KINDS if kind != "hac"]


@pytest.fixture
def frame():
    random = np.random.default_rng(1)
    a, b = random.normal(50, 1, 90), random.uniform(1, 3, 90)
    g, c = random.choice(list("pqr"), 90), random.integers(14, size=90)
    y = a + b * (g == "q") + b * random.normal(size=90)
    return pd.DataFrame({"a": a, "b": b, "g": g, "c": c, "w": random.integers(1, 4, 90), "y": y})


def assert_agrees(formula, frame, kind, weighted):
    options, name, settings = KINDS[kind]
    fit = kaiki.fit_formula(formula, frame, weights="w" if weighted else None, **options)
    model = smf.wls(formula, frame, weights=frame.w) if weighted else smf.ols(formula, frame)
    used = frame.loc[model.data.row_labels]
    theirs = model.fit(cov_type=name, cov_kwds=settings(used), use_t=True)
    order = np.argsort(theirs.params.to_numpy())[np.argsort(np.argsort(fit.coefficients))]
    expected = np.column_stack([theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()])
    assert_allclose([term[1:] for term in fit.terms], expected[order], rtol=1e-8, atol=1e-13)
    assert_allclose(fit.std_errors, expected[order, 1], rtol=1e-9)
    assert_allclose(fit.covariance, theirs.cov_params().to_numpy()[np.ix_(order, order)], rtol=1e-7)
    assert_allclose([fit.to_dict()["f"], fit.to_dict()["f_p"]], [theirs.fvalue, theirs.f_pvalue], rtol=1e-7)
    band = fit.predict(used[:5], intervals=True)
    half = theirs.get_prediction(used[:5], weights=1).se_mean * (expected[0, 5] - expected[0, 0]) / expected[0, 1]
    assert_allclose(band.ci_high - band.fit, half, rtol=1e-8)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("formula", ["y ~ a + b*g", "y ~ a + b - 1"])
def test_errors_tests_and_bands_agree_with_statsmodels(frame, formula, kind, weighted):
    frame.loc[[4, 40], "a"] = np.nan
    assert_agrees(formula, frame, kind, weighted)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "formula", "cluster"),
    [
        ("mtcars", "mpg ~ wt + hp", "carb"),
        ("penguins", "body_mass_g ~ flipper_length_mm + bill_depth_mm + species", "bill_length_mm"),
        ("airquality", "Ozone ~ Solar_R + Wind + Temp", "Month"),
        ("stackloss", "stack_loss ~ Air_Flow + Water_Temp", "Acid_Conc_"),
    ],
)
def test_real_data_agrees_with_statsmodels(reference, name, formula, cluster, kind):
    frame = pd.read_csv(reference / "real" / f"{name}.csv").rename(columns=lambda name: name.replace(".", "_"))
    frame = frame.assign(c=frame[cluster], w=1.0 + np.arange(len(frame)) % 5)
    assert_agrees(formula, frame, kind, weighted=False)
    assert_agrees(formula, frame, kind, weighted=True)


@pytest.mark.parametrize("kind", UNORDERED)
def test_counts_are_repeated_rows(frame, kind):
    counted = kaiki.fit_formula("y ~ a*g", frame, counts="w", **KINDS[kind][0])
    repeated = kaiki.fit_formula("y ~ a*g", frame.loc[frame.index.repeat(frame.w)], **KINDS[kind][0])
    assert_allclose(counted.covariance, repeated.covariance, rtol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
def test_rows_of_weight_zero_are_removed_rows(frame, kind):
    frame.loc[frame.c == 3, "w"] = 0
    fits = [kaiki.fit_formula("y ~ a + g", rows, weights="w", **KINDS[kind][0]) for rows in (frame, frame[frame.w > 0])]
    assert_allclose(*([term[1:] for term in fit.terms] for fit in fits), rtol=1e-11)


def test_a_row_without_a_cluster_is_skipped_and_counted(frame):
    fit = kaiki.fit(frame.a, frame.y, cluster=[None, *frame.c[1:]])
    assert (fit.n, fit.to_dict()["rows_skipped"]) == (89, 1)
    assert_allclose(fit.std_errors, kaiki.fit(frame.a[1:], frame.y[1:], cluster=frame.c[1:]).std_errors)


@pytest.mark.parametrize("kind", KINDS)
def test_batches_and_units_change_nothing(frame, kind, monkeypatch):
    whole = kaiki.fit_formula("y ~ a + b*g", frame, **KINDS[kind][0])
    monkeypatch.setattr(linear, "_ROWS_AT_ONCE", 31)
    monkeypatch.setattr(sandwich, "_CELLS_AT_ONCE", 1)
    scaled = frame.assign(y=frame.y * 1e200, a=frame.a * 1e150, w=1e-100)
    parts = kaiki.fit_formula("y ~ a + b*g", scaled, weights="w", **KINDS[kind][0])
    assert_allclose([term.t for term in parts.terms], [term.t for term in whole.terms], rtol=1e-10)


@pytest.mark.parametrize("options", [{"se": "hc0"}, {"se": "hac", "lags": 0}])
def test_a_cubic_in_timestamps_keeps_its_digits(options):
    x, y = [1_700_000_000 + k * k for k in range(12)], [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
    design = np.array([[Fraction(value) ** power for power in range(4)] for value in x])
    system = np.hstack([design.T @ design, design.T])
    for pivot in range(4):
        system[pivot] /= system[pivot, pivot]
        for row in {0, 1, 2, 3} - {pivot}:
            system[row] -= system[row, pivot] * system[pivot]
    shares = system[:, 4:] * (y - design @ (system[:, 4:] @ y))
    exact = np.sqrt((shares**2).sum(axis=1).astype(float))
    assert_allclose(kaiki.fit(x, y, degree=3, **options).std_errors, exact, rtol=1e-13)


def test_a_row_of_leverage_one_is_named(frame):
    frame.loc[6, "g"] = "alone"
    fit = kaiki.fit_formula("y ~ a + g", frame, se="hc3")
    assert np.isfinite(fit.std_errors).all()
    assert [notice.arguments["rows"] for notice in fit.notices if notice.code == "whole_leverage"] == [[7]]


def test_f_is_undefined_with_too_few_clusters(frame):
    assert kaiki.fit_formula("y ~ a + b + w", frame, cluster="g").to_dict()["f"] is None


def test_each_group_gets_its_own_errors(frame):
    table = kaiki.fit_groups("y ~ a", frame, by="g", cluster="c")
    assert_allclose(table["q"].std_errors, kaiki.fit_formula("y ~ a", frame[frame.g == "q"], cluster="c").std_errors)


def test_the_working_shows_no_classical_errors(frame):
    plain, fit = (kaiki.fit(frame.a, frame.y, se=se) for se in ("classical", "hc1"))
    classical, robust = (f"{each.std_errors[1]:.7g}" for each in (plain, fit))
    assert classical in plain.explain()
    assert classical not in fit.explain() and robust in fit.explain()


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"se": "hc9"}, "bad_choice"),
        ({"se": "cluster"}, "needs"),
        ({"se": "classical", "cluster": "c"}, "conflict"),
        ({"se": "hc1", "lags": 2}, "conflict"),
        ({"se": "hc1", "robust": True}, "conflict"),
        ({"lags": -1}, "bad_lags"),
        ({"lags": 90}, "too_many_lags"),
        ({"lags": 1, "counts": "w"}, "counts_have_no_order"),
        ({"se": "hc1", "sigma": "w"}, "not_with_sigma"),
        ({"cluster": "c", "where": "c == 3"}, "one_cluster"),
    ],
)
def test_bad_requests_are_refused(frame, options, code):
    with pytest.raises(kaiki.KaikiError) as error:
        kaiki.fit_formula("y ~ a", frame, **options)
    assert error.value.message.code == code
