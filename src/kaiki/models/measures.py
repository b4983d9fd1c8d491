"""Figures that describe a linear fit beyond its summary: covariance, VIF, standardised coefficients, AIC."""

import math
from typing import NamedTuple

import numpy as np

from kaiki.models.linear import LinearFit, residual_unit
from kaiki.numeric.basis import packed
from kaiki.numeric.double_double import add_product, divide, negate
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments


class Criteria(NamedTuple):
    """As statsmodels counts: the error variance is no parameter. R's AIC is 2 more, and its BIC ln n more."""

    log_likelihood: float
    aic: float
    bic: float


def covariance(fit: LinearFit) -> Floats:
    exponents, known = fit.solution.moments.column_exponents(), fit.solution.variances > 0
    shifts = exponents[-1] - exponents[:-1]
    with np.errstate(over="ignore"):
        scaled = -fit.errors.plain[0, :-1, :-1] * fit.scaled_scatter * fit.scaled_scatter
        matrix = np.where(known & known[:, None], np.ldexp(scaled, shifts + shifts[:, None]), np.nan)
    return matrix[fit.first :, fit.first :]


def variance_inflation(fit: LinearFit) -> dict[str, float]:
    """For each coefficient but the intercept. Without one, the other columns are all that can explain a column."""
    solution = fit.solution
    factors = _squares(solution.moments, fit.design.intercept)[:-1] * solution.variances
    return _by_name(fit, np.where(solution.variances > 0, factors, np.nan)[1:])


def standardised(fit: LinearFit) -> dict[str, float]:
    """Each coefficient but the intercept, times the standard deviation of its column ÷ that of y."""
    moments = fit.ordinary.solution.moments
    with np.errstate(all="ignore"):
        spreads = np.ldexp(np.sqrt(_squares(moments, centred=True)), moments.column_exponents())
        return _by_name(fit, fit.coefficients[1 - fit.first :] * (spreads[1:-1] / spreads[-1]))


def criteria(fit: LinearFit) -> Criteria:
    """Of normal errors. Weights and sigmas take a pass, for the sum of their logarithms."""
    n, solution = fit.n, fit.solution
    if not fit.is_least_squares or not (solution.rss or fit.weighting.kind == "sigma"):
        return Criteria(math.nan, math.nan, math.nan)
    deviance = n * math.log(math.tau)
    if fit.weighting.kind == "sigma":
        deviance += fit.goodness.rss
    else:
        deviance += n * (math.log(solution.rss / n) + 2 * math.log(residual_unit(solution.moments)) + 1)
    for part in fit.replay() if fit.weighting.kind in ("weights", "sigma") else ():
        deviance -= float(np.log(np.asarray(part.rows.weights)[~np.isnan(part.residuals)]).sum())
    return Criteria(-deviance / 2, deviance + 2 * fit.rank, deviance + math.log(n) * fit.rank)


def _by_name(fit: LinearFit, values: Floats) -> dict[str, float]:
    return dict(zip((each.name for each in fit.layout[1:]), values.tolist()))


def _squares(moments: Moments, centred: bool) -> Floats:
    """Each plain column's sum of squares, in scaled units."""
    if not moments.basis.is_plain:
        moments = moments.moved(np.append(0 * moments.origins[:-1], moments.origins[-1]), moments.exponents)
    places = np.arange(len(moments.basis.columns))
    squares, totals = (tuple(moments.sums[packed(places, each)].T) for each in (places, 0))
    means = divide(totals, tuple(moments.sums[0]))
    return add_product(squares, negate(means), totals)[0].clip(0) if centred else squares[0]
