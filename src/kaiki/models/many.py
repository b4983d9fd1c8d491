"""Many linear fits of one model as arrays: the common record of groups and of rolling windows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kaiki.formula.design import Coefficient
from kaiki.models.grouping import OK
from kaiki.models.linear import residual_unit, to_user_units
from kaiki.models.linear_model import LinearModel
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments
from kaiki.numeric.solve import solve_groups

# The first two have coefficients.
STATUSES = (OK, "redundant", "constant_x", "too_few_rows", "no_rows", "window_not_full", "no_group")
NOT_FULL, NO_GROUP = 5, 6
SAFE_DEGREE = 8
"""Above it, digits may run out, and only a single fit checks for that."""


class ManyFits(NamedTuple):
    """A row a fit, with NaN for what is undefined."""

    coefficients: Floats
    std_errors: Floats
    rss: Floats
    regression: Floats
    """Both sums of squares are in the Moments' scaled units."""
    n: Integers
    status: np.ndarray
    """Positions in STATUSES."""

    @classmethod
    def blank(cls, size: int, terms: int) -> "ManyFits":
        floats = (np.empty(shape) for shape in ((size, terms), (size, terms), size, size))
        return cls(*floats, np.empty(size, np.int64), np.empty(size, np.int8))  # type: ignore[call-arg, arg-type]

    def put(self, rows: slice | Integers, fits: "ManyFits") -> None:
        for column, values in zip(self, fits):
            column[rows] = values

    def refuse(self, rows: np.ndarray, status: int | Integers) -> None:
        for column in self[:4]:
            column[rows] = np.nan
        self.status[rows] = status


def read_many(model: LinearModel, layout: Sequence[Coefficient], moments: Moments) -> ManyFits:
    """Solves each group of the Moments, by the rules of a single fit."""
    design, first = model.design, 0 if model.design.intercept else 1
    moments = moments.select(design.columns(layout))
    coefficients, variances, rss, regression = solve_groups(moments, design.intercept)
    n = moments.count
    if model.weighting.kind == "counts":
        n = np.rint(np.ldexp(moments.sums[:, 0, 0], moments.exponents[-1])).astype(np.int64)
    terms = len(layout) - first
    rank = terms if variances[:, first:].all() else np.count_nonzero(variances, axis=1)
    with np.errstate(all="ignore"):
        known = model.weighting.kind == "sigma"
        scatter = 1 / residual_unit(moments) if known else np.sqrt(rss / (n - rank) + 0.0 / (n - rank))[:, None]
        errors = np.sqrt(variances) * scatter
    coefficients, errors = (to_user_units(moments, each, variances)[:, first:] for each in (coefficients, errors))
    fits = ManyFits(coefficients, errors, rss, regression, n, np.zeros(len(n), np.int8))
    if np.ndim(rank):
        constant = (rank == design.intercept) & bool(design.pieces)
        fits.status[:] = np.select([n == 0, n < terms, constant, rank < terms], [4, 3, 2, 1], 0)
        failed = fits.status > 1
        fits.refuse(failed, fits.status[failed])
    return fits
