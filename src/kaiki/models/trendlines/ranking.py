"""Compares trendlines fairly: each kind by its least-squares fit in y, charged for its coefficients by AICc."""

import math
from typing import NamedTuple

import numpy as np

from kaiki.models.curves.fit import fit_equation
from kaiki.models.inference import Regression
from kaiki.models.trendlines.fit import Trendline
from kaiki.numeric.lanes import Floats
from kaiki.tables.table import Table

# About a point c among the data, where the level m and the rate b hardly depend on each other.
_CENTRED = {"exponential": "m*exp(b*(x - c))", "power": "m*(x/c)^b"}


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
    centre = 0.0 if form.intercept else _heaviest_end(trendline)
    start, fixed = {"b": trendline.coefficients[1], "m": _value_at(trendline, centre)}, {"c": centre}
    if form.intercept:
        fixed["m"] = start.pop("m")
    curve = fit_equation(
        table, _CENTRED[form.kind], form.x, form.y, trendline.weighting, trendline.level, start, fixed
    )
    m, b = curve.values["m"], curve.values["b"]
    with np.errstate(all="ignore"):
        a = m * np.exp(-b * (np.log(centre) if form.log_x else centre))
    return FitInY(curve, np.array([a, b]), curve.goodness.r_squared, _aicc(curve))


def _heaviest_end(trendline: Trendline) -> float:
    """The end of the data where the curve is highest, which counts for most in a fit in y."""
    return trendline.ranges[trendline.form.x][bool(trendline.coefficients[1] > 0)]


def _value_at(trendline: Trendline, x: float) -> float:
    return float(trendline.mean_at(trendline.along(np.array([x])), errors=False)[0][0])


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
