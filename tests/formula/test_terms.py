import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from exact import digits, least_squares, powers

import kaiki

rng = np.random.default_rng(7)
DATA = pd.DataFrame(
    {
        "y": rng.normal(size=90),
        "a": rng.normal(500, 2, 90),
        "b": rng.uniform(1, 2, 90),
        "g": rng.choice(["p", "q", "r"], 90),
        "h": rng.choice(["u", "v"], 90),
        "k": rng.choice([10, 9], 90),
    }
)


# The orders and the columns are those of R's model.matrix.
@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("a*b + h", "Intercept a b h[v] a:b"),
        ("b:a + a", "Intercept a b:a"),
        ("g*h", "Intercept g[q] g[r] h[v] g[q]:h[v] g[r]:h[v]"),
        ("0 + g + h", "g[p] g[q] g[r] h[v]"),
        ("a + h - 1", "a h[u] h[v]"),
        ("h + h:a", "Intercept h[v] h[u]:a h[v]:a"),
        ("a + a:h", "Intercept a a:h[v]"),
        ("(a + b):h - a:h", "Intercept b:h[u] b:h[v]"),
        ("C(k) + factor(h)", "Intercept k[10] h[v]"),
        (". - g - h", "Intercept a b k"),
        ("poly(b, 2) + b**2 + I(a/b) + log(a)", "Intercept b b^2 I(a/b) log(a)"),
        ("A + 1 + a", "Intercept a"),
        ("1", "Intercept"),
    ],
)
def test_terms_and_their_order(formula, names):
    assert kaiki.fit_formula(f"y ~ {formula}", DATA).names == names.split()


@pytest.mark.parametrize(
    "formula",
    [
        "a*b*h",
        "g*h + b",
        "0 + g + a",
        "g + g:a",
        "a + a:g",
        "a:b",
        "b + I(b**3) + h",
        "np.log(b)*g",
        "a*g - 1",
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_against_statsmodels(each_form, formula, weighted):
    ours = kaiki.fit_formula(f"y ~ {formula}", DATA, weights="b" if weighted else None)
    theirs = smf.wls(f"y ~ {formula}", DATA, weights=DATA.b if weighted else 1).fit()
    assert sorted(ours.coefficients) == pytest.approx(sorted(theirs.params), rel=1e-7)
    assert sorted(ours.std_errors) == pytest.approx(sorted(theirs.bse), rel=1e-7)
    found, right = ours.predict(DATA[:9], intervals=True), theirs.get_prediction(DATA[:9]).summary_frame()
    assert found.ci_low == pytest.approx(right.mean_ci_lower, rel=1e-7)


@pytest.mark.parametrize(
    ("name", "formula", "weights"),
    [
        ("mtcars", "mpg ~ wt*hp + C(cyl)", "qsec"),
        ("penguins", "body_mass_g ~ flipper_length_mm*species + sex + island", "bill_depth_mm"),
        ("airquality", "Ozone ~ Solar_R + Wind + Temp + C(Month)", "Day"),
        ("stackloss", "stack_loss ~ Air_Flow + Water_Temp + Acid_Conc_", "Air_Flow"),
    ],
)
def test_real_data(reference, name, formula, weights):
    data = pd.read_csv(reference / "real" / f"{name}.csv").rename(columns=lambda column: column.replace(".", "_"))
    for column in (None, weights):
        ours = kaiki.fit_formula(formula, data, weights=column)
        theirs = smf.wls(formula, data, weights=data[column] if column else 1).fit()
        found = [*sorted(ours.coefficients), *sorted(ours.std_errors), ours.r_squared, ours.n]
        assert found == pytest.approx(
            [*sorted(theirs.params), *sorted(theirs.bse), theirs.rsquared, theirs.nobs], rel=1e-9
        )


@pytest.mark.parametrize("name", ["AtmWtAg", "SiRstv", *(f"SmLs0{k}" for k in range(1, 10))])
def test_nist_analysis_of_variance(reference, tmp_path, name):
    lines = (reference / "nist/anova" / f"{name}.dat").read_text().splitlines()
    (path := tmp_path / "set.csv").write_text("\n".join(["g,y", *(",".join(line.split()) for line in lines[60:])]))
    certified = next(line for line in lines if re.match(r"Between \w+ +\d", line)).split()[-1]
    assert digits([kaiki.fit_formula("y ~ C(g)", path).record.goodness.f], [certified]) >= 14


def test_a_power_alone_is_not_shifted():
    exact = least_squares([powers(DATA.a, 2)[1]], DATA.y)
    assert digits(kaiki.fit_formula("y ~ a^2", DATA).coefficients, exact.coefficients) > 15


def test_a_redundant_lower_term_leaves_the_higher_one_right():
    data = DATA.assign(twice=2 * DATA.a)
    fit, right = kaiki.fit_formula("y ~ twice + a*b", data), kaiki.fit_formula("y ~ twice + b + a:b", data)
    assert np.isnan(fit.coefficients[2])
    assert np.delete(fit.coefficients, 2) == pytest.approx(right.coefficients, rel=1e-12)


def test_levels():
    ordered = DATA.assign(g=pd.Categorical(DATA.g, ["r", "unused", "q", "p"]))
    assert kaiki.fit_formula("y ~ g", ordered).names == ["Intercept", "g[q]", "g[p]"]
    blanked = DATA.assign(y=DATA.y.where(DATA.g != "p"))
    assert kaiki.fit_formula("y ~ g", blanked).names == ["Intercept", "g[r]"]


def test_many_levels_match_the_group_means():
    codes = np.arange(6000) % 300
    y = np.random.default_rng(0).normal(codes, 1)
    fit = kaiki.fit_formula("y ~ 0 + C(g)", {"g": codes, "y": y})
    assert fit.coefficients == pytest.approx(np.bincount(codes, y) / 20, rel=1e-13)


def test_counts_repeat_rows_and_zero_weights_remove_them():
    counts = np.arange(90) % 4
    repeated = kaiki.fit_formula("y ~ a + g", DATA.loc[DATA.index.repeat(counts)])
    counted = kaiki.fit_formula("y ~ a + g", DATA, counts=counts)
    assert (counted.n, *counted.std_errors) == pytest.approx((repeated.n, *repeated.std_errors), rel=1e-14)
    removed, zeroed = (
        kaiki.fit_formula("y ~ a", DATA[counts > 0]),
        kaiki.fit_formula("y ~ a", DATA, weights=counts > 0),
    )
    assert (zeroed.n, *zeroed.std_errors) == pytest.approx((removed.n, *removed.std_errors), rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ (a + b)^2", r"I\(\(a \+ b\)\^2\).*\(a \+ b\)\*\(a \+ b\)"),
        ("y ~ a/b", r"I\(a/b\)"),
        ("y ~ a + 2*b", "character"),
        ("a + b", "not a formula"),
        ("y ~ 0", "no terms"),
        ("y ~ poly(a)", "degree"),
        ("y ~ a^99", "0 to 30"),
        ("y ~ log(y)", "undefined or infinite at row"),
        ("y ~ C(a)", "“a”.*ID"),
        ("y ~ __import__(a)", "__import__"),
        ("y ~ aa", "aa"),
        ("y ~ " + "*".join(f"log(a + {k})" for k in range(20)), "limit"),
    ],
)
def test_bad_formulas(formula, words):
    with pytest.raises(kaiki.KaikiError, match=words):
        kaiki.fit_formula(formula, DATA)


def test_an_id_among_many_rows_is_refused():
    with pytest.raises(kaiki.FitError, match=r"C\(id\)|“id”"):
        kaiki.fit_formula("y ~ C(id)", {"id": np.arange(50_000), "y": np.arange(50_000.0)})
