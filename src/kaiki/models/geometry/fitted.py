"""A whole job: read the points, set any outliers aside, fit each set, and measure how far its points stray."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from kaiki.errors import DataError, FitError
from kaiki.messages import Message
from kaiki.models.geometry.algebraic import basis_for
from kaiki.models.geometry.cloud import Cloud, Mask, each_point, gather
from kaiki.models.geometry.estimate import distances
from kaiki.models.geometry.fits import OK, REFUSALS, Fits, Request, fit_cloud, fit_moments
from kaiki.models.geometry.shapes import noun
from kaiki.models.geometry.source import Census, Source, as_one_group
from kaiki.models.part import Part
from kaiki.models.skipped import skipped_notices
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.distributions import t_critical
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments


class Form(NamedTuple):
    """How far each set's points stray from its shape, in the set's own units."""

    sizes: Integers
    squares: Floats
    lowest: Floats
    highest: Floats

    @classmethod
    def empty(cls, count: int) -> "Form":
        return cls(np.zeros(count, np.int64), np.zeros(count), np.full(count, np.inf), np.full(count, -np.inf))

    def merge(self, other: "Form") -> "Form":
        lowest, highest = np.minimum(self.lowest, other.lowest), np.maximum(self.highest, other.highest)
        return Form(self.sizes + other.sizes, self.squares + other.squares, lowest, highest)


class Outliers(NamedTuple):
    rows: Integers
    """By set, and rising within each."""
    ends: Integers
    """Set i's rows lie between entries i and i + 1."""
    cutoffs: Floats

    def of(self, index: int) -> "Outliers":
        rows = self.rows[self.ends[index] : self.ends[index + 1]]
        return Outliers(rows, np.array([0, len(rows)]), self.cutoffs[index : index + 1])


class Fitted(NamedTuple):
    """One shape for each set. Arrays have an entry a set."""

    request: Request
    source: Source
    census: Census
    fits: Fits
    form: Form
    moments: Moments | None
    outliers: Outliers | None = None

    def one(self, index: int) -> "Fitted":
        part = slice(index, index + 1)
        return Fitted(
            self.request,
            self.source._replace(only=index),
            self.census._replace(skipped=self.census.skipped[part]),
            self.fits.take(part),
            Form._make(field[part] for field in self.form),
            self.moments and self.moments.group(part),
            self.outliers and self.outliers.of(index),
        )

    @np.errstate(all="ignore")
    def quality(self) -> dict[str, Floats]:
        """The measures of fit, in the user's units."""
        shape, fits, form = self.request.shape, self.fits, self.form
        scale = np.where(fits.rss == 0, 0.0, fits.units.scale + 0 * fits.rss)
        df = fits.df * len(shape.surfaces)
        # Points about a line in space fill a tube, whose diameter is their straightness.
        lowest = -form.highest if shape.flat and len(shape.surfaces) > 1 else form.lowest
        squares = form.squares if self.request.algebraic else fits.rss
        return {
            "rms": np.sqrt(squares / fits.spread.weight) * scale,
            "form_error": (form.highest - lowest) * scale,
            "rss": fits.rss * scale * scale,
            "residual_sd": np.sqrt(fits.rss / np.where(df > 0, df, np.nan)) * scale,
            "df_residual": df.clip(0),
        }

    def replay(self) -> Iterator[Part]:
        """The points again, outliers included. Arrays are checked first, since their owner may have changed them."""
        if not self.source.table.paths:
            form = reduce(Form.merge, self.source.replay(self._measure_inliers), Form.empty(len(self.fits.n)))
            if not np.allclose([form.sizes, *form[2:]], [self.form.sizes, *self.form[2:]], 0, 1e-13, equal_nan=True):
                raise DataError("linear.data_changed")
        return self.source.replay(lambda points: points)

    def _measure_inliers(self, points: Part) -> Form:
        return _measure_points(
            self.request, self.fits, points.take(~self.is_outlier(points)) if self.outliers else points
        )

    def row_distances(self) -> Floats:
        """For each of the table's rows, with NaN for those that were left out. One group has just its own."""
        parts = [(points.positions(), self.distances(points)) for points in self.replay()]
        if self.source.only is not None:
            return np.concatenate([values for _, values in parts])
        found = np.full(self.source.table.row_count or parts[-1][0][-1] + 1, np.nan)
        for rows, values in parts:
            found[rows] = values
        return found

    def distances(self, points: Part) -> Floats:
        """The signed distance of each point from its set's shape."""
        runs, sizes, order = points.in_runs(len(self.fits.poses))
        found = np.empty(len(points.rows))
        with np.errstate(all="ignore"):
            own = distances(self.request.shape, gather(runs.columns, None, sizes, self.fits.units), self.fits.poses)
            found[order] = own[0] * each_point(self.fits.units.scale, sizes) + 0.0
        return found

    def is_outlier(self, points: Part) -> Mask:
        rows = points.positions()
        return np.isin(rows, self.outliers.rows) if self.outliers else np.zeros(len(rows), bool)

    def critical(self) -> Floats:
        """How many standard errors on each side of an estimate make its interval."""
        level = self.request.level
        distinct, places = np.unique(self.fits.df + (math.inf if self.request.known_sigma else 0), return_inverse=True)
        return np.array([t_critical(level, df) for df in distinct.tolist()])[places]

    def refusal(self, index: int) -> Message | None:
        """Why a set has no shape."""
        shape, status = self.request.shape, self.fits.status[index]
        if status == OK:
            return None
        count, skipped = int(self.form.sizes[index]), int(self.census.skipped[index])
        details = {"needed": shape.fewest, "count": count, "skipped": skipped, "name": self.source.names[-1]}
        return Message(REFUSALS[status], shape=noun(shape.name), **details)

    def reading_notices(self) -> list[Message]:
        if self.source.only is not None:
            skipped = int(self.census.skipped[0])
            return [Message("groups.rows_skipped", count=skipped)] if skipped else []
        return [*self.source.table.notices(), *self.source.notices, *skipped_notices(self.census.tally)]

    @np.errstate(all="ignore")
    def doubts(self) -> dict[Message, Mask]:
        """What some of the shapes can't be trusted for, with a mask of those sets."""
        fits, shape = self.fits, noun(self.request.shape.name)
        exact = (fits.df == 0) & (not self.request.known_sigma)
        doubts = {
            Message("shapes.no_nearest_ellipse"): fits.unbounded,
            Message("shapes.other_cylinder"): fits.rivalled,
            Message("shapes.no_freedom", shape=shape): exact,
        }
        if self.outliers and self.request.threshold is None:
            minority = np.diff(self.outliers.ends) > 1.2 * self.form.sizes
            doubts[Message("shapes.minority", shape=shape)] = minority
        if sizes := fits.readings.get("radius") or fits.readings.get("semi_axes"):
            vague = np.atleast_2d(self.critical() * sizes.std_error.T >= sizes.value.T).any(axis=0)
            doubts[Message("shapes.size_uncertain", shape=shape)] = vague & ~fits.unbounded
        return {message: mask for message, sets in doubts.items() if (mask := sets & (fits.status == OK)).any()}


def fit_shapes(request: Request, source: Source) -> Fitted:
    """Streams where it can: a line, a plane and the linear forms need only sums, and then a second pass."""
    if request.one_pass and not request.robust:
        source, moments, census = source.summed(basis_for(request.shape))
        fits = fit_moments(request, moments, census.infinite)
        form = reduce(Form.merge, source.replay(lambda points: _measure_points(request, fits, points)))
        return Fitted(request, source, census, fits, form, moments)
    source, points, sizes, census = source.loaded()
    outliers = None
    if request.robust:
        points, sizes, outliers = _without_outliers(request, points, sizes)
    return Fitted(request, source, census, *fit_points(request, points, sizes, census.infinite), outliers)


def fit_points(request: Request, points: Part, sizes: Integers, infinite: Mask) -> tuple[Fits, Form, Moments | None]:
    """From points in memory, sorted by set."""
    if request.one_pass:
        moments, _ = accumulate(
            points.for_sums(), basis_for(request.shape), None if points.groups is None else len(sizes)
        )
        moments = as_one_group(moments) if points.groups is None else moments
        fits = fit_moments(request, moments, infinite)
        return fits, _measure_points(request, fits, points), moments
    cloud = gather(points.columns, points.weights, sizes)
    fits = fit_cloud(request, cloud, np.array([column.rounding() for column in points.columns]), infinite)
    return fits, _measure(request, fits, cloud), None


def _without_outliers(request: Request, points: Part, sizes: Integers) -> tuple[Part, Integers, Outliers]:
    from kaiki.models.geometry.robust import find_inliers

    inliers, cutoffs, kept = np.ones(len(points.rows), bool), np.full(len(sizes), np.nan), sizes.copy()
    ends = sizes.cumsum()
    for index in np.flatnonzero(sizes > request.shape.fewest):
        run = slice(ends[index] - sizes[index], ends[index])
        own = points.take(run)
        inliers[run], cutoffs[index], _ = find_inliers(
            request.shape, own.columns, own.weights, request.repeats, request.threshold
        )
        kept[index] = np.count_nonzero(inliers[run])
    if not kept.any():
        raise FitError("shapes.no_inliers", shape=noun(request.shape.name))
    outliers = Outliers(points.positions()[np.flatnonzero(~inliers)], np.r_[0, (sizes - kept).cumsum()], cutoffs)
    return points.take(np.flatnonzero(inliers)), kept, outliers


def _measure_points(request: Request, fits: Fits, points: Part) -> Form:
    runs, sizes, _ = points.in_runs(len(fits.poses))
    if not sizes.any():
        return Form.empty(len(sizes))
    return _measure(request, fits, gather(runs.columns, runs.weights, sizes, fits.units))


@np.errstate(all="ignore")
def _measure(request: Request, fits: Fits, cloud: Cloud) -> Form:
    whole, part = distances(request.shape, cloud, fits.poses)
    form, filled = Form.empty(len(cloud.sizes)), cloud.sizes > 0
    form.lowest[filled] = np.minimum.reduceat(part, cloud.starts[filled])
    form.highest[filled] = np.maximum.reduceat(part, cloud.starts[filled])
    if request.algebraic:  # otherwise the fit's own sum is of these very distances
        weighted = whole * cloud.roots[: len(whole)] if len(cloud.roots) else whole
        form.squares[filled] = np.add.reduceat(weighted**2, cloud.starts[filled])
    return form._replace(sizes=cloud.sizes)
