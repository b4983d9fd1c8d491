import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.anova import anova_lm

import kaiki


@pytest.fixture
def frame():
    random = np.random.default_rng(2)
    a, b, g = random.normal(500, 2, 60), random.normal(size=60), random.choice(list("pqr"), 60)
    y = a / 3 + b + (g == "r") * b + random.normal(size=60)
    return pd.DataFrame({"a": a, "b": b, "g": g, "w": random.integers(1, 5, 60), "y": y})


def rss(frame, terms):
    return kaiki.fit_formula("y ~ " + " + ".join(["1", *terms]), frame, weights="w").rss


@pytest.mark.parametrize("terms", [["b", "g", "a", "g:a"], ["a^2", "a", "b"], ["poly(a, 3)", "g"]])
def test_sequential_sums_are_the_falls_in_the_residual_sum(frame, terms):
    table = kaiki.fit_formula("y ~ " + " + ".join(terms), frame, weights="w").anova()
    falls = -np.diff([rss(frame, terms[:count]) for count in range(len(terms) + 1)])
    assert [row.name for row in table] == terms
    assert_allclose([row.ss for row in table], falls, rtol=1e-10)


@pytest.mark.parametrize("robust", [None, "hc3"])
def test_type_two_agrees_with_statsmodels(frame, robust):
    frame.a -= 497
    theirs = anova_lm(smf.ols("y ~ g*a + b", frame).fit(), typ=2, robust=robust)
    for row in kaiki.fit_formula("y ~ g*a + b", frame, se=robust).anova("type2"):
        assert_allclose([row.df, row.f, row.p], theirs.loc[row.name, ["df", "F", "PR(>F)"]], rtol=1e-9)


def test_a_redundant_term_has_no_degrees_of_freedom(frame):
    rows = kaiki.fit_formula("y ~ b + I(2*b) + a", frame).anova()
    assert [row.df for row in rows] == [1, 0, 1] and np.isnan(rows[1].f)


def test_nested_fits_agree_with_statsmodels(frame):
    formulas = ("y ~ b:a", "y ~ a*b + g")
    theirs = anova_lm(*(smf.wls(formula, frame, weights=frame.w).fit() for formula in formulas)).iloc[1]
    small, large = (kaiki.fit_formula(formula, frame, weights="w") for formula in formulas)
    for test in (large.compare(small), small.compare(large), large.compare("y ~ b:a")):
        assert_allclose([test.df, test.ss, test.f, test.p], theirs[["df_diff", "ss_diff", "F", "Pr(>F)"]], rtol=1e-9)


def test_fits_that_are_not_nested_are_refused(frame):
    fit = kaiki.fit_formula("y ~ a + b", frame)
    for other in ("y ~ w", "y ~ a + b", "a ~ b", "y ~ g", kaiki.fit_formula("y ~ a", frame[1:])):
        with pytest.raises(kaiki.UsageError):
            fit.compare(other)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("a = b/3", "3*a = b"),
        ("g[q] = g[r] = 0", "g[T.q] = 0, g[T.r] = 0"),
        ("intercept + 500*a = 167, 2*(b - b:g[r]) = 1", "Intercept + 500*a = 167, 2*b - 2*b:g[T.r] = 1"),
        ("`g[q]`", "g[T.q] = 0"),
    ],
)
@pytest.mark.parametrize("se", ["classical", "hc1"])
def test_hypotheses_agree_with_statsmodels(frame, ours, theirs, se):
    expected = smf.ols("y ~ a + b*g", frame).fit(cov_type="HC1" if se == "hc1" else "nonrobust").f_test(theirs)
    test = kaiki.fit_formula("y ~ a + b*g", frame, se=se).test(ours)
    assert_allclose([test.f, test.p], [expected.fvalue, expected.pvalue], rtol=1e-8)


@pytest.mark.parametrize("text", ["a*b = 1", "z = 0", "1 = 1", "a = 1, 2*a = 3", "a/0 = 1", "a > 0", "a =", "", 3])
def test_bad_hypotheses_are_refused(frame, text):
    with pytest.raises(kaiki.UsageError):
        kaiki.fit_formula("y ~ a + b", frame).test(text)


@pytest.mark.parametrize("weighted", [False, True])
def test_information_criteria_agree_with_statsmodels(frame, weighted):
    theirs = smf.wls("y ~ a + g", frame, weights=frame.w if weighted else 1.0).fit()
    fit = kaiki.fit_formula("y ~ a + g", frame, weights="w" if weighted else None)
    assert_allclose([fit.criteria.log_likelihood, fit.aic, fit.bic], [theirs.llf, theirs.aic, theirs.bic])


def test_standardised_coefficients_are_those_of_z_scores(frame):
    columns = pd.DataFrame({"a": frame.a, "b": frame.b, "ab": frame.a * frame.b, "y": frame.y})
    theirs = smf.ols("y ~ a + b + ab", (columns - columns.mean()) / columns.std()).fit().params[1:]
    assert_allclose(list(kaiki.fit_formula("y ~ a*b", frame).standardised.values()), theirs, rtol=1e-9)


def test_the_command_line_reaches_each_analysis(frame, run):
    frame.to_csv("data.csv", index=False)
    words = [
        "fit",
        "data.csv",
        "y ~ a + g",
        "--anova",
        "type2",
        "--compare",
        "y ~ a",
        "--test",
        "a = 0",
        "--aic",
    ]
    entries = json.loads(run(*words, "--standardised", "--json").stdout)
    assert entries["comparison"]["f"] == pytest.approx(entries["anova_terms"][1]["f"])
    assert entries["tests"][0]["f"] == pytest.approx(entries["terms"][1]["t"] ** 2)
    assert list(entries["standardised"]) == ["a", "g[q]", "g[r]"] and entries["bic"] > entries["aic"]
    assert run(*words, "--by", "w", "--lang", "ja").stdout.count("対数尤度") == 4
