"""Variable projection: the linear parameters are solved for exactly, and only the others are iterated on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaiki.models.curves.model import Model
from kaiki.models.curves.sample import Sample
from kaiki.numeric.iteration import CONVERGED, EPSILON, minimise, normal_matrix
from kaiki.numeric.lanes import Floats, Integers

_CELLS_AT_ONCE = 1 << 14  # so that a column stays in the cache
_DEPENDENT = 1e-11


class Candidates(NamedTuple):
    points: Floats
    """A row of parameters each."""
    rss: Floats
    """Infinite where the curve is undefined."""
    settled: NDArray[np.bool_]
    """Whether the point is known to be a minimum."""

    def take(self, rows: Integers | slice) -> "Candidates":
        return Candidates(self.points[rows], self.rss[rows], self.settled[rows])

    def join(self, other: "Candidates") -> "Candidates":
        return Candidates._make(map(np.concatenate, zip(self, other)))


class Separable:
    def __init__(self, model: Model, sample: Sample, bounds: Floats) -> None:
        self.model, self.sample, self.bounds = model, sample.normalised(), bounds
        self.linear, self.nonlinear = list(model.linear), list(model.nonlinear)
        self.noise = 4 * EPSILON * float(np.linalg.norm(self.sample.weigh(sample.y)))

    def complete(self, points: Floats) -> Candidates:
        """The points with their best linear parameters."""
        done, rss = np.empty_like(points), np.empty(len(points))
        for part in self._parts(len(points)):
            done[part], residuals, _ = self._project(points[part])
            rss[part] = np.vecdot(residuals, residuals)
        return Candidates(done, np.where(np.isfinite(rss), rss, np.inf), np.zeros(len(rss), bool))

    def polish(self, points: Floats, tolerance: float, limit: int) -> Candidates:
        """The minima that the points lead to, or where they had got to after `limit` steps."""
        if not self.nonlinear or not len(points):
            return self.complete(points)

        def with_shapes(shapes: Floats) -> Floats:
            whole = np.zeros((len(shapes), points.shape[1]))
            whole[:, self.nonlinear] = shapes
            return whole

        def linearise(shapes: Floats, _: Integers) -> Floats:
            return np.vstack([self._linearise(with_shapes(shapes[part])) for part in self._parts(len(shapes))])

        outcome = minimise(
            linearise,
            points[:, self.nonlinear],
            noise=self.noise,
            bounds=np.ascontiguousarray(self.bounds[:, self.nonlinear]),
            tolerance=max(tolerance, self.model.precision),
            damping=1e-3,
            limit=limit,
            interpreted=True,
        )
        return self.complete(with_shapes(outcome.parameters))._replace(settled=outcome.status == CONVERGED)

    def _parts(self, count: int) -> list[slice]:
        size = max(_CELLS_AT_ONCE // len(self.sample.y), 1)
        return [slice(first, first + size) for first in range(0, count, size)]

    def _linearise(self, points: Floats) -> Floats:
        """Kaufman's derivatives: the part of each slope that the linear parameters can't make up for."""
        points, residuals, directions = self._project(points)
        columns = self.sample.weigh(self.model.columns(self.model.nonlinear, points, self.sample.variables))
        sizes = np.vecdot(columns, columns)
        columns -= (columns @ directions.mT) @ directions
        # What is left may be only rounding, as for b in a*b*x. Following it would lead anywhere.
        columns[np.vecdot(columns, columns) < (100 * self.model.precision) ** 2 * sizes] = 0.0
        columns[:, -1] = residuals
        return normal_matrix(columns)

    def _project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The completed points, their residuals, and orthonormal rows that span the free linear terms."""
        points = points.copy()
        points[:, self.linear] = 0.0
        columns = self.model.columns(self.model.linear, points, self.sample.variables)
        columns[:, -1] -= self.sample.y
        columns = self.sample.weigh(columns)
        basis, rest = columns[:, :-1], columns[:, -1]
        low, high = self.bounds[:, self.linear]
        held = np.zeros((len(points), len(self.linear)))
        while True:
            solved, directions = _least_squares(basis, -rest)
            solved = np.where(basis.any(axis=2), solved, held) if held.any() else solved
            beyond = (solved < low) | (solved > high)
            if not beyond.any():
                break
            # A parameter that passes a bound is held there, and the rest are solved for again.
            moved = np.where(beyond, np.clip(solved, low, high), 0.0)
            rest, held = rest + _combine(moved, basis), np.where(beyond, moved, held)
            basis = np.where(beyond[:, :, None], 0.0, basis)
        points[:, self.linear] = solved
        return points, rest + _combine(solved, basis), directions


def _combine(coefficients: Floats, rows: Floats) -> Floats:
    return (coefficients[:, None] @ rows)[:, 0]


def _least_squares(basis: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Gram–Schmidt, twice over, for every problem at once. A term that adds nothing gets the coefficient 0."""
    problems, terms, _ = basis.shape
    sizes = np.maximum(abs(basis).max(axis=2), 1e-300)
    directions = basis / sizes[:, :, None]
    triangle = np.zeros((problems, terms, terms))
    for term in range(terms):
        row, earlier = directions[:, term], directions[:, :term]
        for _ in range(2 if term else 0):
            shares = np.vecdot(earlier, row[:, None])
            row -= _combine(shares, earlier)
            triangle[:, :term, term] += shares
        length = np.sqrt(np.vecdot(row, row))
        triangle[:, term, term] = np.where(length < _DEPENDENT, np.inf, length)
        row /= triangle[:, term, term, None]
    solved = np.vecdot(directions, target[:, None])
    for term in reversed(range(terms)):
        solved[:, term] /= triangle[:, term, term]
        solved[:, :term] -= triangle[:, :term, term] * solved[:, term, None]
    return solved / sizes, directions
