"""Formulas with categories, robust errors, diagnostics and resistant fits, beside statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from harness import Case

import kaiki

FORMULA = "y ~ a + b + c + d + e + g"


def made_frame(rows, levels):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde"))
    codes = random.integers(levels, size=rows)
    y = frame.sum(axis=1) + codes / levels + random.standard_t(5, rows)
    return frame.assign(y=y, g=[f"level{code}" for code in codes], site=random.integers(1000, size=rows))


def cases():
    for rows in (200, 1_000_000):
        frame = made_frame(rows, 20)
        kinds = {
            "classical": ({}, {}),
            "HC3": ({"se": "hc3"}, {"cov_type": "HC3"}),
            "clusters": ({"cluster": "site"}, {"cov_type": "cluster", "cov_kwds": {"groups": frame.site}}),
            "Newey–West": ({"lags": 10}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 10}}),
        }
        for name, (ours, theirs) in kinds.items():
            yield Case(
                f"{rows:,} rows, 5 numbers and 20 levels, {name}",
                lambda: kaiki.fit_formula(FORMULA, frame, **ours).std_errors,
                {"statsmodels": lambda: smf.ols(FORMULA, frame).fit(**theirs).bse},
            )
    frame = made_frame(100_000, 20)
    yield Case(
        "100,000 rows, leverage and Cook's distance",
        lambda: kaiki.fit_formula(FORMULA, frame).influence(),
        {"statsmodels": lambda: smf.ols(FORMULA, frame).fit().get_influence().cooks_distance},
    )
    yield Case(
        "100,000 rows, Huber",
        lambda: kaiki.fit_formula(FORMULA, frame, robust=True).std_errors,
        {"statsmodels": lambda: smf.rlm(FORMULA, frame).fit().bse},
    )
    frame = made_frame(5000, 1000)
    with np.errstate(all="ignore"):  # statsmodels divides by zero where a level has one row
        yield Case(
            "5,000 rows, 1,000 levels, HC3",
            lambda: kaiki.fit_formula(FORMULA, frame, se="hc3").std_errors,
            {"statsmodels": lambda: smf.ols(FORMULA, frame).fit(cov_type="HC3").bse},
        )
