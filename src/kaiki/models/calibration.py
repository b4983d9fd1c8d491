"""What a laboratory asks of a calibration: its standards read back, its limits, and whether its shape fits."""

import math
from typing import NamedTuple

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.messages import Message
from kaiki.models.inference import ratio
from kaiki.models.inversion import solutions
from kaiki.models.linear import LinearFit
from kaiki.numeric.basis import Column
from kaiki.numeric.distributions import f_p_value
from kaiki.numeric.lanes import Floats

MOST_STANDARDS = 10_000
DETECTION, QUANTITATION = 3.3, 10.0


class Standard(NamedTuple):
    row: int
    x: float
    y: float
    back_calculated: float
    recovery: float
    """back_calculated ÷ x."""


class LackOfFit(NamedTuple):
    f: float
    df: int
    df_pure_error: int
    p: float


class Calibration(NamedTuple):
    standards: list[Standard]
    lod: float
    loq: float
    limits_from: str
    """The σ of 3.3·σ ÷ slope and 10·σ ÷ slope: "residual_sd" or, in a weighted fit, "intercept_std_error"."""
    lack_of_fit: LackOfFit | None
    """None where no x repeats, or where the fit is not by least squares."""

    def notices(self) -> list[Message]:
        return [Message("calibration.lacks_fit")] if self.lack_of_fit and self.lack_of_fit.p < 0.01 else []


def calibrate(fit: LinearFit) -> Calibration:
    if len(fit.predictors) != 1 or fit.levels:
        raise UsageError("calibration.needs_one_predictor")
    if fit.solution.moments.count > MOST_STANDARDS:
        raise FitError("calibration.too_many_standards", limit=MOST_STANDARDS)
    rows, x, y, residuals, weights = np.hstack([
        np.array([
            part.batch.positions() + 1,
            part.batch.numbers[fit.predictors[0]].floats(),
            part.rows.variables[-1].floats(),
            part.residuals,
            np.ones(len(part.residuals)) if part.rows.weights is None else part.rows.weights,
        ])[:, ~np.isnan(part.residuals)]
        for part in fit.replay()
    ])  # fmt: skip
    back = _back_calculated(fit, x, y)
    recoveries = back / np.where(x == 0, np.nan, x)
    standards = list(map(Standard, map(int, rows), *(each.tolist() for each in (x, y, back, recoveries))))
    source, noise = _noise_in_x(fit)
    lack = _lack_of_fit(fit, x, residuals, weights) if fit.is_least_squares else None
    return Calibration(standards, DETECTION * noise, QUANTITATION * noise, source, lack)


def _back_calculated(fit: LinearFit, x: Floats, y: Floats) -> Floats:
    """Of several solutions, the nearest to the standard's own x."""
    owners, roots, _ = solutions(fit, y, near=x)
    back = np.full(len(x), np.nan)
    back[owners] = roots
    return back


def _noise_in_x(fit: LinearFit) -> tuple[str, float]:
    """σ ÷ the slope at x = 0, as ICH Q2 has it. A weighted fit has no one residual SD, so σ is the intercept's."""
    weighted = fit.weighting.kind in ("weights", "sigma")
    sigma = (fit.std_errors[0] if fit.design.intercept else math.nan) if weighted else fit.scatter
    place = fit.solution.moments.basis.positions.get(Column((0,)))
    is_polynomial = all(tree.op == "name" for tree in fit.design.variables) and place
    slope = abs(fit.coefficients[place - fit.first]) if is_polynomial and place else math.nan
    return "intercept_std_error" if weighted else "residual_sd", float(ratio(sigma, slope))


def _lack_of_fit(fit: LinearFit, x: Floats, residuals: Floats, weights: Floats) -> LackOfFit | None:
    levels, codes = np.unique(x, return_inverse=True)
    df, df_pure = len(levels) - fit.rank, fit.n - len(levels)
    if df < 1 or df_pure < 1:
        return None
    residuals, weights = residuals / (abs(residuals).max() or 1), weights / weights.max()
    totals, one = np.bincount(codes, weights), np.empty(len(levels))
    one[codes] = residuals  # equal replicates must leave exactly no pure error
    means = one + np.bincount(codes, weights * (residuals - one[codes])) / totals
    f = ratio(float(totals @ means**2) / df, float(weights @ (residuals - means[codes]) ** 2) / df_pure)
    return LackOfFit(f, df, df_pure, f_p_value(f, df, df_pure))
