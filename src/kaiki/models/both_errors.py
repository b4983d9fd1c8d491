"""A line through points with errors in x too: York's, for known errors, and Deming's, for a known ratio.

Both minimise Σ residual² ÷ (σy² + slope²·σx²). At that slope, the weighted regression on the points' most
likely true x has the same line, sum and covariance, so the result is read from Moments like any other.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import DataError, FitError
from kaiki.formula.design import label
from kaiki.formula.expression import evaluate, names
from kaiki.formula.syntax import Node
from kaiki.models.adjusted import AdjustedFit, Adjustment
from kaiki.models.inference import ratio
from kaiki.models.linear import LinearFit, Residuals, residual_unit
from kaiki.models.passes import Resum, precisions, repeatable, repeats, scaled_inverse
from kaiki.numeric.double_double import add
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers

_ANGLES = 180
_SAMPLE = 1000
_STEEPEST = 1e6  # times the spread of y ÷ that of x


class _Points(NamedTuple):
    """Centred, and scaled to a spread near 1. The variances are relative. A row that was not fitted counts 0."""

    x: Floats
    y: Floats
    x_variance: Floats
    y_variance: Floats
    counts: Floats


def fit_york(fit: LinearFit, sigma_x: Node) -> AdjustedFit:
    def deviations(part: Residuals) -> Floats:
        columns = {name: part.batch.numbers[name].floats() for name in names(sigma_x)}
        given = np.broadcast_to(evaluate(sigma_x, columns), len(part.residuals))
        for row in np.flatnonzero(~((given >= 0) & (given < np.inf) | np.isnan(part.residuals)))[:1]:
            place = fit.table and fit.table.place(int(part.batch.rows[row]))
            raise DataError("methods.bad_sigma_x", name=label(sigma_x), place=place, value=f"{given[row]:g}")
        return given

    return _fit(fit, deviations, names(sigma_x), "york", {"sigma_x": label(sigma_x)})


def fit_deming(fit: LinearFit, variance_ratio: float) -> AdjustedFit:
    """`variance_ratio` is that of y's errors to x's."""

    def deviations(part: Residuals) -> Any:
        with np.errstate(divide="ignore"):
            return 1 / np.sqrt(variance_ratio * precisions(fit, part))

    return _fit(fit, deviations, [], "deming", {"ratio": variance_ratio})


def _fit(
    fit: LinearFit,
    sigma_x: Callable[[Residuals], Any],
    columns: list[str],
    method: str,
    settings: dict[str, Any],
) -> AdjustedFit:
    (rows, held), centred = repeatable(fit, columns), fit.design.intercept
    low, high = fit.solution.moments.ranges[:, :2]
    centres = (low / 2 + high / 2) * centred
    units = np.maximum(high - centres, centres - low)
    units[units == 0] = 1.0
    heaviest = fit.solution.moments.ranges[1, -1] if fit.weighting.kind in ("weights", "sigma") else 1.0
    least = heaviest**-0.5  # of the standard deviations of y

    def points(part: Residuals) -> _Points:
        x, y = (_centred(*each) for each in zip(part.rows.variables, centres, units))
        with np.errstate(all="ignore"):
            variances = (sigma_x(part) / least * (units[1] / units[0])) ** 2, heaviest / precisions(fit, part)
        unused, values = np.isnan(part.residuals), (x, y, *variances, repeats(fit, part))
        return _Points(*(np.where(unused, blank, each) for blank, each in zip((0, 0, 0, 1, 0), values)))

    every = list(map(points, rows())).copy if held else lambda: map(points, rows())
    with np.errstate(all="ignore"):
        slope = _best_slope(every, centred, fit.solution.moments.count)
    intercept, sums = _profile(every(), np.array([slope]), centred)[0][0], Resum(fit)
    for part, (x, y, x_variance, y_variance, counts) in zip(rows(), every()):
        weights = 1 / (y_variance + slope * slope * x_variance)
        shift = slope * x_variance * weights * (y - intercept - slope * x)
        moved = map(_moved, part.rows.variables, (shift * units[0], slope * shift * units[1]))
        sums.add(part.batch, counts * weights * heaviest, dict(enumerate(moved)))
    solution = sums.solve()
    unit = residual_unit(solution.moments)
    scatter = math.sqrt(ratio(solution.rss, fit.n - fit.rank)) * unit
    covariance = scaled_inverse(solution, 1.0 if method == "york" else scatter)
    rss = solution.rss * unit * unit
    return AdjustedFit(fit, Adjustment(method, settings, covariance, solution.moments, rss, scatter))


def _centred(variable: Numbers, centre: float, unit: float) -> Floats:
    high, low = variable.exact()
    return (high - centre + (0.0 if low is None else low)) / unit


def _moved(variable: Numbers, by: Floats) -> Numbers:
    high, low = variable.exact()
    with np.errstate(invalid="ignore"):
        return Numbers(*add((high, 0.0 if low is None else low), (by, 0.0)), precision=variable.rounding())


def _profile(parts: Iterable[_Points], slopes: Floats, centred: bool) -> tuple[Floats, Floats, Floats]:
    """For each slope: the best intercept, the sum of squares, and half that sum's derivative by the angle."""
    sums, slope = np.zeros((8, len(slopes))), slopes[:, None]
    for x, y, x_variance, y_variance, counts in parts:
        w, e = 1 / (y_variance + slope * slope * x_variance), y - slope * x
        v = x_variance * w * w
        sums += [each @ counts for each in (w, w * e, w * e * e, w * x, w * e * x, v, v * e, v * e * e)]
    w, we, wee, wx, wex, v, ve, vee = sums
    a = we / w * centred
    return a, wee - a * we, (a * wx - wex - slopes * (vee - 2 * a * ve + a * a * v)) * (1 + slopes * slopes)


def _best_slope(parts: Callable[[], Iterable[_Points]], centred: bool, count: int) -> float:
    """The sum can have several minima, so a sample picks among all directions before all the rows refine it."""
    angles, stride = (np.arange(_ANGLES) + 0.5) * math.pi / _ANGLES - math.pi / 2, count // _SAMPLE + 1
    sample = (_Points(*(each[part.counts > 0][::stride] for each in part)) for part in parts())
    start = float(angles[_profile(sample, np.tan(angles), centred)[1].argmin()])
    angle = _downhill_root(lambda at: float(_profile(parts(), np.tan([at]), centred)[2][0]), start)
    if not abs(math.tan(angle)) < _STEEPEST:
        raise FitError("methods.no_line")
    return math.tan(angle)


def _downhill_root(derivative: Callable[[float], float], start: float) -> float:
    """Steps downhill until the derivative turns, then closes in by the Illinois method. NaN if it never turns."""
    a = b = start
    at_a = at_b = derivative(start)
    step = -math.copysign(math.pi / _ANGLES, at_a)
    while at_b and (at_a > 0) == (at_b > 0):
        if abs(step) > math.pi:
            return math.nan
        a, at_a, b, step = b, at_b, b + step, 1.5 * step
        at_b = derivative(b)
    for _ in range(100):
        new = b - at_b / (at_b - at_a) * (b - a) if at_b else b
        if abs(new - b) <= 2.0**-51 * max(abs(b), 1e-3):
            return new
        at_new = derivative(new)
        a, at_a = (a, at_a / 2) if (at_new > 0) == (at_b > 0) else (b, at_b)
        b, at_b = new, at_new
    return b
