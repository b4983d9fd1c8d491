import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor

import kaiki
from kaiki.models import linear
from kaiki.results import linear as results


def codes(fit):
    return [notice.code for notice in fit.notices]


@pytest.fixture
def frame():
    random = np.random.default_rng(3)
    a, b, g = random.normal(20, 1, 40), random.normal(size=40), random.choice(list("pq"), 40)
    return pd.DataFrame({"a": a, "b": a + b, "g": g, "w": random.integers(1, 4, 40), "y": a + random.normal(size=40)})


def test_the_figures_agree_with_statsmodels(frame, monkeypatch):
    monkeypatch.setattr(linear, "_ROWS_AT_ONCE", 16)
    theirs, fit = sm.OLS.from_formula("y ~ g + a + b", frame).fit(), kaiki.fit_formula("y ~ g + a + b", frame)
    found, influence, design = fit.diagnostics(), theirs.get_influence(), theirs.model.exog
    expected = [influence.hat_matrix_diag, influence.resid_studentized, influence.resid_studentized_external]
    assert_allclose(list(fit.influence().values()), [*expected, influence.cooks_distance[0]], rtol=1e-9)
    assert_allclose([fit.fitted, fit.residuals], [theirs.fittedvalues, theirs.resid], rtol=1e-9)
    assert_allclose(found.durbin_watson, sm.stats.durbin_watson(theirs.resid))
    assert_allclose(found.breusch_pagan[0:3:2], het_breuschpagan(theirs.resid, design)[:2])
    assert_allclose(found.curvature.p, linear_reset(theirs, power=2, use_f=True).pvalue)
    assert_allclose(list(found.vif.values()), [variance_inflation_factor(design, k) for k in (1, 2, 3)])
    assert_allclose(found.outlier_p, theirs.outlier_test()["bonf(p)"].min())
    assert found.cooks_distance.row == influence.cooks_distance[0].argmax() + 1


def test_weights_give_the_influence_of_the_whitened_fit(frame):
    root = np.sqrt(frame.w)
    theirs = sm.OLS(frame.y * root, np.column_stack([root, frame.a * root])).fit().get_influence()
    ours = kaiki.fit(frame.a, frame.y, weights=frame.w).influence()
    assert_allclose(ours["studentised"], theirs.resid_studentized_external, rtol=1e-9)
    assert_allclose(ours["cooks_distance"], theirs.cooks_distance[0], rtol=1e-9)


def test_counts_are_repeated_rows(frame):
    counted = kaiki.fit_formula("y ~ a + b", frame, counts="w").diagnostics()
    repeated = kaiki.fit_formula("y ~ a + b", frame.loc[frame.index.repeat(frame.w)]).diagnostics()
    figures = [[d.durbin_watson, *d.breusch_pagan, *d.curvature, d.cooks_distance.value] for d in (counted, repeated)]
    assert_allclose(*figures, rtol=1e-9)


def test_anscombes_four_sets_are_told_apart():
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    sets = [
        (x, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
        (x, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
        (x, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
        ([8] * 7 + [19] + [8] * 3, [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89]),
    ]
    fits = [kaiki.fit(*each) for each in sets]
    assert list(map(codes, fits)) == [[], ["curved"], ["outlier"], ["high_leverage"]]
    assert "row 3" in fits[2].summary() and "row 8" in fits[3].to_dict()["notices"][0]["message"]


def test_well_behaved_data_is_left_in_peace():
    random, alarms = np.random.default_rng(4), 0
    for size in (5, 12, 30, 200) * 25:
        x = random.normal(size=size)
        alarms += bool(kaiki.fit(x, x + random.normal(size=size)).notices)
    assert alarms <= 2


def test_each_fault_is_named_until_it_is_allowed_for():
    random = np.random.default_rng(5)
    x, noise = np.linspace(1, 10, 300), random.normal(size=300)
    drift = np.convolve(random.normal(size=302), np.ones(3), "valid")
    assert codes(kaiki.fit(x, x * noise)) == ["unequal_spread"]
    assert codes(kaiki.fit(x, x * noise, weights="1/x^2")) == codes(kaiki.fit(x, x * noise, se="hc3")) == []
    assert codes(kaiki.fit(x, x + drift)) == ["autocorrelated"]
    assert codes(kaiki.fit(x, x + drift, se="hac")) == []
    assert codes(kaiki.fit(x, (x - 5.5) ** 2 + noise)) == ["curved"]
    assert codes(kaiki.fit(x, (x - 5.5) ** 2 + noise, degree=2)) == []
    assert codes(kaiki.fit(np.column_stack([x, x + drift / 20]), noise)) == ["collinear"]


@pytest.mark.parametrize("y", [[1, 2], [1, 2, 4], [2, 4, 6, 8], [5, 5, 5, 5], [1e200, 3e200, 2e200, 5e200]])
def test_degenerate_fits_are_checked_without_fuss(y):
    fit = kaiki.fit(range(len(y)), y, diagnostics=True, aic=True, anova="type2", standardised=True)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["diagnostics"]["findings"] == []
    assert "Diagnostics" in fit.summary()


def test_changed_data_is_never_used(frame):
    x, y = frame.a.to_numpy().copy(), frame.y.to_numpy().copy()
    fit = kaiki.fit(x, y)
    y[3] += 0.01
    assert codes(fit) == ["left_out"] and fit.to_dict()["diagnostics"] is None
    for later_pass in (fit.diagnostics, fit.predict, fit.influence, fit.calibration):
        with pytest.raises(kaiki.DataError, match="changed"):
            later_pass()


def test_a_deleted_file_leaves_a_summary(frame, tmp_path):
    frame.to_parquet(path := tmp_path / "data.parquet")
    fit = kaiki.fit_formula("y ~ a", path)
    path.unlink()
    assert "Slope" in fit.summary()


def test_many_rows_are_checked_on_request(monkeypatch):
    monkeypatch.setattr(results, "MOST_ROWS_CHECKED", 20)
    x = np.arange(30)
    assert codes(kaiki.fit(x, x**2)) == [] and "--diagnostics" in kaiki.fit(x, x**2).summary()
    assert codes(kaiki.fit(x, x**2, diagnostics=True)) == ["curved"]


def test_output_rows_stay_aligned_with_the_file(frame, run):
    frame.loc[2, "a"] = np.nan
    frame.rename(columns={"b": "fitted"}).to_csv("data.csv", index=False)
    run("fit", "data.csv", "y ~ a + fitted", "--weights", "w", "--exclude", 5, "--output", "rows.csv")
    rows = pd.read_csv("rows.csv").set_index("row")
    assert list(rows.index) == [1, 2, 3, 4, *range(6, 41)] and np.isnan(rows.residual[3])
    theirs = sm.WLS.from_formula("y ~ a + b", kept := frame.drop(index=[2, 4]), weights=kept.w).fit()
    assert_allclose(rows.fitted.dropna(), theirs.fittedvalues)


@pytest.mark.parametrize("size", [30, 6000])
def test_the_four_plots_show_a_normal_sample_as_a_line(size):
    x, noise = np.random.default_rng(6).normal(size=(2, size))
    panels = kaiki.fit(x, x + noise).figures()["diagnostics"]().panels
    assert len(panels) == 4 and np.corrcoef(panels[1].layers[0].at.T)[0, 1] > 0.97
