"""Fits of one shape to any number of sets of points, with a status and standard errors for each."""

from typing import NamedTuple

import numpy as np

from kaiki.models.geometry.algebraic import linear_flat, linear_round
from kaiki.models.geometry.cloud import Cloud, Mask, Units
from kaiki.models.geometry.estimate import Estimate, estimate, flat_estimate, unrefined
from kaiki.models.geometry.poses import parts
from kaiki.models.geometry.readings import Reading, read
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.spread import Spread, spread_from, spread_of
from kaiki.models.geometry.starts import direct_ellipses
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments

OK, INFINITE, TOO_FEW, COINCIDENT, COLLINEAR, COPLANAR, UNDETERMINED, UPRIGHT, NOT_CONVERGED = range(9)
REFUSALS = {
    INFINITE: "shapes.infinite",
    TOO_FEW: "shapes.too_few_points",
    COINCIDENT: "shapes.coincident",
    COLLINEAR: "shapes.collinear",
    COPLANAR: "shapes.coplanar",
    UNDETERMINED: "shapes.undetermined",
    UPRIGHT: "shapes.upright",
    NOT_CONVERGED: "shapes.not_converged",
}
_SINGULAR = 1e-13


class Request(NamedTuple):
    shape: Shape
    algebraic: bool = False
    known_sigma: bool = False
    """The weights are 1/σ², so standard errors are not scaled by the residuals."""
    repeats: bool = False
    """The weights are counts."""
    robust: bool = False
    threshold: float | None = None
    level: float = 0.95

    @property
    def one_pass(self) -> bool:
        return self.shape.flat or (self.algebraic and self.shape.name != "ellipse")


class Fits(NamedTuple):
    """Each field has an entry a set. Where the status is not OK, the numbers are NaN."""

    status: Integers
    n: Integers
    df: Integers
    """For each of the shape's surfaces."""
    spread: Spread
    poses: Floats
    rss: Floats
    """In the sets' own units."""
    readings: dict[str, Reading]
    rivalled: Mask
    unbounded: Mask
    """No ellipse is nearest, since ever longer ones come nearer. The direct fit stands in."""

    def take(self, sets: slice) -> "Fits":
        readings = {name: Reading(value[sets], error[sets]) for name, (value, error) in self.readings.items()}
        return Fits(
            self.status[sets],
            self.n[sets],
            self.df[sets],
            self.spread.take(sets),
            self.poses[sets],
            self.rss[sets],
            readings,
            self.rivalled[sets],
            self.unbounded[sets],
        )

    @property
    def units(self) -> Units:
        return self.spread.units


@np.errstate(all="ignore")
def fit_moments(request: Request, moments: Moments, infinite: Mask) -> Fits:
    """The one-pass shapes, from grouped Moments over `basis_for(shape)`."""
    shape, size = request.shape, request.shape.dimension
    exponents = (max(moments.exponents[:size]),) * size + moments.exponents[size:]
    moments = moments.moved(moments.origins, exponents)
    spread = spread_from(moments, size)
    judge = _Judge(request, spread, np.asarray(moments.count), moments.rounding, infinite)
    if not request.algebraic:
        excess = np.sqrt(spread.variances[shape.span - 1]) - np.sqrt(spread.variances[shape.span])
        judge.refuse(excess <= judge.blur[shape.span], UNDETERMINED)
        return judge.geometric(flat_estimate(shape, spread))
    if shape.flat:
        footprint = spread_from(moments, size - 1)
        judge.refuse(footprint.span(moments.rounding) < size - 1, UPRIGHT)
        poses, rss, readings = linear_flat(moments, spread, footprint)
    else:
        poses, rss, readings = linear_round(moments, spread)
    rss = judge.without_noise(rss)
    sd = judge.residual_sd(rss)
    return judge.fits(poses, rss, {name: Reading(value, (error.T * sd).T) for name, (value, error) in readings.items()})


@np.errstate(all="ignore")
def fit_cloud(request: Request, cloud: Cloud, rounding: Floats, infinite: Mask) -> Fits:
    """The shapes that need the points themselves. `rounding` is each coordinate's, relative to its size."""
    shape, spread = request.shape, spread_of(cloud)
    judge = _Judge(request, spread, cloud.sizes, rounding, infinite)
    spread.poses[judge.status != OK] = np.nan
    if request.algebraic:
        return judge.geometric(unrefined(shape, cloud, direct_ellipses(cloud, spread)))
    found = estimate(shape, cloud, spread)
    if shape.name != "ellipse":
        sag = abs(found.poses[:, 12]) * spread.variances[0]
        judge.refuse(sag <= judge.blur[shape.span - 1], COINCIDENT + shape.span - 1)
        judge.refuse(~found.converged, NOT_CONVERGED)
        return judge.geometric(found)
    unbounded = ~found.converged & (judge.status == OK)
    if unbounded.any():
        some = cloud.select(unbounded)
        for field, direct in zip(found, unrefined(shape, some, direct_ellipses(some, spread.take(unbounded)))):
            field[unbounded] = direct
    return judge.geometric(found)._replace(unbounded=unbounded)


class _Judge:
    """Keeps each set's status, which is the first reason found to refuse it."""

    def __init__(self, request: Request, spread: Spread, rows: Integers, rounding: Floats, infinite: Mask) -> None:
        shape = request.shape
        self.request, self.spread, self.blur = request, spread, spread.blur(rounding)
        self.n = np.rint(spread.weight).astype(np.int64) if request.repeats else rows
        self.df = self.n - shape.freedoms
        self.status = np.where(infinite, INFINITE, OK)
        self.refuse(rows < shape.fewest, TOO_FEW)
        span = spread.span(rounding)
        self.refuse(span < shape.span, COINCIDENT + span)

    def refuse(self, condition: Mask, reason: Integers | int) -> None:
        self.status = np.where(condition & (self.status == OK), reason, self.status)

    def without_noise(self, rss: Floats) -> Floats:
        return np.where(rss <= self.spread.weight * (2 * EPSILON) ** 2, 0.0, rss)

    def residual_sd(self, rss: Floats) -> Floats:
        """Of a point of weight 1, in the sets' units."""
        if self.request.known_sigma:
            return 1 / self.spread.units.scale + 0 * rss
        return np.sqrt(rss / np.where(self.df > 0, self.df, np.nan))

    def geometric(self, found: Estimate) -> Fits:
        shape, spread = self.request.shape, self.spread
        inverse, singular = _inverse(found.normal.transpose(1, 2, 0))
        self.refuse(singular, UNDETERMINED)
        # Points may scatter more within a circle's plane than out of it, so each surface has its own variance.
        rss = self.without_noise(found.rss.T)
        sd = self.residual_sd(rss).repeat(shape.freedoms, axis=0)
        readings = read(shape, spread.units, found.poses, inverse * sd * sd[:, None], parts(spread.poses)[0])
        return self.fits(found.poses, rss.sum(axis=0), readings)._replace(rivalled=found.rivalled)

    def fits(self, poses: Floats, rss: Floats, readings: dict[str, Reading]) -> Fits:
        failed = self.status != OK
        for array in (poses, rss, *(array for reading in readings.values() for array in reading)):
            array[failed] = np.nan
        return Fits(self.status, self.n, self.df, self.spread, poses, rss, readings, *np.zeros((2, len(rss)), bool))


def _inverse(matrices: Floats) -> tuple[Floats, Mask]:
    """Of positive definite (k, k, m) matrices, by sweeping each column; and which of them are singular."""
    work, singular = np.array(matrices, order="C"), np.zeros(matrices.shape[-1], bool)
    for k in range(len(work)):
        pivot, row = work[k, k].copy(), work[k] / work[k, k]
        singular |= ~(pivot > _SINGULAR * matrices[k, k])
        work -= work[k, :, None] * row
        work[k] = work[:, k] = row
        work[k, k] = -1 / pivot
    return -work, singular
