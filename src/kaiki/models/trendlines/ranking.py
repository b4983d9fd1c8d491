"""Compares trendlines fairly: each kind by its least-squares fit in y, charged for its coefficients by AICc."""

import math
from typing import NamedTuple

import numpy as np

from kaiki.models.curves.fit import fit_equation
from kaiki.models.inference import Regression
from kaiki.models.trendlines.fit import Trendline
from kaiki.numeric.lanes import Floats
from kaiki.tables.table import Table

# About a point c among the data, and over their span s, so that neither the origin nor the unit of x matters.
_CENTRED = {"exponential": "m*exp(b*((x - c)/s))", "power": "m*(x/c)^b"}


class FitInY(NamedTuple):
    curve: Regression
    coefficients: Floats
    """In the order of the trendline's."""
    r_squared: float
    aicc: float
    """−∞ for a perfect fit, and NaN where there are too few rows."""

    def standing(self) -> tuple[float, int, float]:
        """Lower is better. Where AICc can't decide, the simpler fit wins, and then the closer."""
        goodness = self.curve.goodness
        return math.inf if math.isnan(self.aicc) else self.aicc, -goodness.df_residual, goodness.rss


def fit_in_y(trendline: Trendline, table: Table) -> FitInY:
    """A fit on logs is fitted again in y, starting from where it is. Any other is in y already."""
    form = trendline.form
    if not form.log_y or not trendline.line.solution.rss:
        return FitInY(trendline, trendline.coefficients, trendline.in_y.r_squared, _aicc(trendline))
    (low, high), (a, b) = trendline.ranges[form.x], trendline.coefficients
    centre = 0.0 if form.intercept else high if b > 0 else low  # where the curve is highest, and counts for most
    span = 1.0 if form.log_x else high - low or high
    start, fixed = {"b": b * span}, {"c": centre} | ({} if form.log_x else {"s": span})
    if form.intercept:
        fixed["m"] = a
    else:
        start["m"] = trendline.mean_at(trendline.along(np.array([centre])), errors=False)[0][0]
    curve = fit_equation(table, _CENTRED[form.kind], form.x, form.y, trendline.weighting, trendline.level, start, fixed)
    b = curve.values["b"] / span
    with np.errstate(all="ignore"):
        a = curve.values["m"] * np.exp(-b * (np.log(centre) if form.log_x else centre))
    return FitInY(curve, np.array([a, b]), curve.goodness.r_squared, _aicc(curve))


def _aicc(fit: Regression) -> float:
    """Without the constant that all kinds share. The variance counts as a parameter unless it is known."""
    n, df, known = fit.goodness.n, fit.goodness.df_residual, fit.weighting.kind == "sigma"
    if df and not known and not fit.goodness.residual_sd:
        return -math.inf
    k = n - df + (not known)
    if n <= k + 1:
        return math.nan
    misfit = fit.goodness.rss if known else n * (2 * math.log(fit.goodness.residual_sd) + math.log(df / n))
    return misfit + 2 * k * n / (n - k - 1)
