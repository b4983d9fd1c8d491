"""Fits that resist outliers: M-estimates by reweighted least squares, scaled by the median absolute residual."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.messages import Message
from kaiki.models.adjusted import AdjustedFit, Adjustment, Downweighted
from kaiki.models.linear import LinearFit, Residuals, residual_unit, to_user_units
from kaiki.models.passes import Pass, Resum, precisions, repeatable, repeats, scaled_inverse
from kaiki.numeric.lanes import Floats
from kaiki.numeric.order import Span, ranked
from kaiki.numeric.solve import Solution, solve

_NORMAL_QUARTILE = 0.6744897501960817
_MOST_STEPS, _PLAIN_STEPS = 5000, 100
_TOLERANCE = 1e-11  # of a standard error
_MOST_LISTED = 1000


class Psi(NamedTuple):
    """Functions of |residual| ÷ (tuning × scale). Each tuning is 95% efficient on normal errors."""

    tuning: float
    weight: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


PSI = {
    "huber": Psi(1.345, lambda u: 1 / np.maximum(u, 1), lambda u: np.where(u <= 1, 1.0, 0.0)),
    "bisquare": Psi(
        4.685,
        lambda u: (1 - np.minimum(u, 1) ** 2) ** 2,
        lambda u: (1 - np.minimum(u, 1) ** 2) * (1 - 5 * np.minimum(u, 1) ** 2),
    ),
}


class _Pace:
    """In a few rows, the scale can creep or cycle. This lengthens steps that agree, and shortens those that don't."""

    def __init__(self) -> None:
        self.length, self.change = 1.0, 0.0

    def next(self, scale: float, proposed: float) -> float:
        change = math.log(proposed / scale)
        self.length = min(self.length * (2 if change * self.change > 0 else 0.4), 1e6)
        self.change = change
        return scale * math.exp(max(-2, min(self.length * change, 2)))


def fit_resistant(fit: LinearFit, method: str) -> AdjustedFit:
    if fit.n == fit.rank:
        raise FitError("linear.too_few_rows", n=fit.n, needed=fit.n + 1, skipped=fit.sums.tally.missing)
    rows, held = repeatable(fit)

    def under(solution: Solution) -> Pass:
        def evaluated() -> Iterable[Residuals]:
            return (fit.residuals_of(part.batch, part.rows, solution) for part in rows())

        return list(evaluated()).copy if held else evaluated

    solution, scale = fit.solution, _scale(fit, rows, lambda part: part.residuals)
    rounding = 2.0**-50 * (_scale(fit, rows, lambda part: part.rows.variables[-1].floats()) or scale)
    parts, pace = under(solution), _Pace()
    for step in range(_MOST_STEPS):
        # If most rows lie on the fit, the others get no weight. A scale that creeps to 0 stalls a little above it.
        exact = scale <= (rounding if step < _PLAIN_STEPS else 2**16 * rounding)
        psi, width = (PSI["bisquare"], 1e3 * max(scale, rounding)) if exact else (PSI[method], scale)
        previous, solution = solution, _reweighted(fit, parts, psi, width)
        parts = under(solution)
        latest = _scale(fit, parts, lambda part: part.residuals)
        settled = _has_settled(previous, solution, scale)
        if exact or (settled and abs(latest - scale) <= _TOLERANCE * scale + rounding):
            return _finished(fit, method, solution, parts, psi, width, 0.0 if exact else scale)
        if step < _PLAIN_STEPS or latest < scale / 2:
            scale = latest
        elif settled:
            scale = pace.next(scale, latest)
    raise FitError("methods.not_settled", steps=_MOST_STEPS)


def robust_weights(fit: LinearFit, part: Residuals) -> Floats:
    assert fit.adjustment
    psi = PSI[fit.adjustment.method if fit.scatter else "bisquare"]
    return psi.weight(_distances(fit, part, psi, fit.adjustment.settings["scale"]))


def _distances(fit: LinearFit, part: Residuals, psi: Psi, scale: float) -> Floats:
    with np.errstate(over="ignore"):
        return abs(part.residuals) * np.sqrt(precisions(fit, part)) / (psi.tuning * scale or 1e-300)


def _scale(fit: LinearFit, parts: Pass, values: Callable[[Residuals], Floats]) -> float:
    """The standard deviation that a normal sample with this median size would have."""
    counted = fit.weighting.kind == "counts"

    def sizes() -> Iterable[tuple[list[Floats], Floats | None]]:
        for part in parts():
            used = ~np.isnan(part.residuals)
            counts = repeats(fit, part)[used] if counted else None
            yield [(abs(values(part)) * np.sqrt(precisions(fit, part)))[used]], counts

    middle = {Span(0, 0.0, math.inf, fit.solution.moments.count): [(fit.n + 1) // 2, fit.n // 2 + 1]}
    return float(np.mean(list(ranked(sizes, middle, counted).values()))) / _NORMAL_QUARTILE


def _reweighted(fit: LinearFit, parts: Pass, psi: Psi, scale: float) -> Solution:
    sums = Resum(fit)
    for part in parts():
        weights = psi.weight(_distances(fit, part, psi, scale))
        sums.add(part.batch, weights if part.rows.weights is None else weights * part.rows.weights)
    solution = sums.solve()
    if np.count_nonzero(solution.variances) < fit.rank:
        raise FitError("methods.weighed_out")
    return solution


def _has_settled(before: Solution, after: Solution, scale: float) -> bool:
    old, new = (to_user_units(each.moments, each.coefficients, each.variances) for each in (before, after))
    errors = np.sqrt(after.variances) * (scale / residual_unit(after.moments))
    allowed = _TOLERANCE * to_user_units(after.moments, errors, after.variances) + 2.0**-51 * abs(new)
    with np.errstate(invalid="ignore"):
        return not np.any(abs(new - old) > allowed)


def _finished(
    fit: LinearFit, method: str, solution: Solution, parts: Pass, psi: Psi, width: float, scale: float
) -> AdjustedFit:
    """The covariance is Huber's first form, with his correction for small samples."""
    sums, far, count = np.zeros(4), np.zeros((2, 0)), 0
    for part in parts():
        used = ~np.isnan(part.residuals)
        u, counts = _distances(fit, part, psi, width)[used], repeats(fit, part)[used]
        weights, slopes = psi.weight(u), psi.slope(u)
        with np.errstate(all="ignore"):
            squares = (part.residuals**2 * precisions(fit, part))[used]
            sums += np.array([np.where(weights, u * weights, 0) ** 2, slopes, slopes**2, squares]) @ counts
        beyond = u * psi.tuning > PSI["huber"].tuning
        far = np.hstack([far, [part.batch.positions()[used][beyond] + 1, weights[beyond]]])
        far, count = far[:, np.argsort(far[1], kind="stable")[:_MOST_LISTED]], count + int(beyond.sum())
    pull, slope, slope_square = sums[:3] / fit.n
    correction = 1 + fit.rank / fit.n * (slope_square - slope * slope) / (slope * slope)
    spread = correction * psi.tuning * scale * math.sqrt(pull * fit.n / (fit.n - fit.rank)) / slope
    frame = solution.moments
    with np.errstate(all="ignore"):
        unweighted = solve(
            fit.solution.moments.moved(frame.origins, frame.exponents)._replace(ranges=frame.ranges),
            fit.design.intercept,
        )
    listed = [Downweighted(int(row), weight) for row, weight in far.T.tolist()]
    settings = {"tuning": PSI[method].tuning, "scale": width, "rows_downweighted": count}
    notices = [] if scale else [Message("methods.mostly_exact")]
    covariance = scaled_inverse(unweighted, spread)
    return AdjustedFit(fit, Adjustment(method, settings, covariance, frame, sums[3], scale, notices, listed))
