"""Moments: the cross-products of [1, columns...] in about 106 bits. Every linear result is read from them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.basis import Basis, Column, basis_of, packed
from kaiki.numeric.double_double import Pair, add, add_product, read, to_fraction, two_sum, write
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import Floats, Integers, each, span

_SAFE_EXPONENT = 100


class Moments(NamedTuple):
    """One set of sums or, with a leading axis on `sums`, `origins` and `count`, one a group.

    The sums are of (variable − origin) / 2**exponent, so that neither offsets nor units cost digits.
    """

    basis: Basis
    sums: Floats
    """The packed lower triangle, each entry a (high, low) pair."""
    origins: Floats
    exponents: tuple[int, ...]
    """One a variable, then the weights'."""
    count: Any
    """The rows summed."""
    ranges: Floats
    """The least and the greatest of each variable, then of the weights if there are any."""
    rounding: Floats
    """The relative rounding that each variable had been through when it came."""
    error: float
    """A bound on each sum's error, relative to the lengths of its two columns."""

    def merge(self, other: "Moments") -> "Moments":
        """The Moments of both sets of rows, over the columns of either."""
        if other.basis.columns != self.basis.columns:
            columns = tuple(dict.fromkeys(self.basis.columns + other.basis.columns))
            return self.select(columns).merge(other.select(columns))
        origins = self.origins
        if not np.array_equal(origins, other.origins):
            origins = np.where(origins == other.origins, origins, self._joint_mean(other))
        exponents = exponents_for(self.basis, self._joint_ranges(other), origins)
        return self.moved(origins, exponents).plus(other.moved(origins, exponents))

    def plus(self, other: "Moments") -> "Moments":
        """A merge of Moments that already share their columns, origins and exponents."""
        sums = self.sums.copy()
        _add_to.pick(sums.size * 5e-9)(sums.reshape(-1, 2), np.ascontiguousarray(other.sums).reshape(-1, 2))
        return self._replace(
            sums=sums,
            count=self.count + other.count,
            ranges=self._joint_ranges(other),
            rounding=np.maximum(self.rounding, other.rounding),
            error=max(self.error, other.error) + 2.0**-107,
        )

    def matches(self, other: "Moments") -> bool:
        """Whether both could be sums of the same rows, however those were batched."""
        if self.count != other.count or not np.array_equal(self.ranges, other.ranges):
            return False
        with np.errstate(all="ignore"):
            theirs = other.select(self.basis.columns).moved(self.origins, self.exponents)
            lengths = np.sqrt(self.sums[packed(np.arange(len(self.basis.columns)) + 1, -1), 0])
            rows, columns = np.tril_indices(len(lengths))
            return bool(np.all(abs((self.sums - theirs.sums).sum(axis=1)) <= 1e-20 * lengths[rows] * lengths[columns]))

    def _joint_ranges(self, other: "Moments") -> Floats:
        return np.array([np.fmin(self.ranges[0], other.ranges[0]), np.fmax(self.ranges[1], other.ranges[1])])

    def _joint_mean(self, other: "Moments") -> Floats:
        places = [packed(self.basis.positions.get(Column((v,)), 0), 0) for v in range(self.basis.variables)]
        top = max(self.exponents[-1], other.exponents[-1])
        weights = [np.ldexp(side.sums[..., :1, 0], side.exponents[-1] - top) for side in (self, other)]
        mean = np.zeros_like(self.origins)
        with np.errstate(all="ignore"):
            for side, weight in zip((self, other), weights):
                own = side.origins + np.ldexp(side.sums[..., places, 0] / side.sums[..., :1, 0], side.exponents[:-1])
                mean += np.where(weight > 0, own * (weight / sum(weights)), 0.0)
        return mean

    def moved(self, origins: Floats, exponents: tuple[int, ...] | None = None) -> "Moments":
        """The same rows, summed about other origins and in other units."""
        exponents = exponents or exponents_for(self.basis, self.ranges, origins)
        moved = self._replace(origins=origins, exponents=exponents)
        if exponents != self.exponents:
            change = self.column_exponents() - moved.column_exponents()
            rows, columns = np.tril_indices(len(change))
            change = change[rows] + change[columns] + self.exponents[-1] - exponents[-1]
            moved = moved._replace(sums=np.ldexp(self.sums, change[:, None]))
        if np.array_equal(origins, self.origins):
            return moved
        sums = moved.sums.reshape(-1, self.basis.products, 2).copy()
        old, new = (
            np.ldexp(side, np.negative(exponents[:-1])).reshape(len(sums), self.basis.variables)
            for side in (self.origins, origins)
        )
        size, steps = len(self.basis.columns), self.basis.steps
        _move.pick(len(sums) * (size + len(steps)) * 5e-5)(sums, old, new, steps, np.zeros((2, size, size)))
        return moved._replace(sums=sums.reshape(self.sums.shape))

    def select(self, columns: Sequence[Column]) -> "Moments":
        """These columns alone, the constant first. One that was never met is all zeros."""
        basis = basis_of(self.basis.variables, tuple(columns))
        if basis.columns == self.basis.columns:
            return self
        movable = np.array(basis.shiftable) | ~basis.powers.any(axis=0)
        source = self if movable.all() else self.moved(np.where(movable, self.origins, 0.0))
        positions = np.array([self.basis.positions.get(column, -1) for column in basis.columns])
        first, second = (positions[half] for half in np.tril_indices(len(positions)))
        least = np.minimum(first, second)
        sums = np.take(source.sums, packed(np.maximum(first, second), least), axis=-2)
        sums[..., least < 0, :] = 0.0
        return source._replace(basis=basis, sums=sums)

    def group(self, index: int | Integers | slice) -> "Moments":
        """One group's Moments, or some groups'."""
        counts = self.count[index]
        count = int(counts) if counts.ndim == 0 else counts
        return self._replace(sums=self.sums[index], origins=self.origins[index], count=count)

    def matrix(self) -> tuple[Floats, Floats]:
        """The full symmetric highs and lows, with groups along a last axis."""
        line = np.arange(len(self.basis.columns))
        places = packed(np.maximum.outer(line, line), np.minimum.outer(line, line))
        return self.sums[..., 0].T[places], self.sums[..., 1].T[places]

    def column_exponents(self) -> Integers:
        return self.basis.powers @ np.array(self.exponents[:-1], np.int64)

    def weight(self) -> Fraction:
        """The sum of the weights: without any, the number of rows."""
        return self.product(0, 0)

    def product(self, first: int, second: int) -> Fraction:
        """Σ weight × column × column, about the origins and in the user's units."""
        columns = self.basis.columns
        exponent = sum(self.exponents[v] for v in (*columns[first].factors, *columns[second].factors, -1))
        entry = self.sums[packed(max(first, second), min(first, second))]
        return to_fraction((entry[0], entry[1])) * Fraction(2) ** exponent

    def mean(self, column: int) -> Fraction:
        """The weighted mean of a column that is a plain variable."""
        (variable,) = self.basis.columns[column].factors
        total = self.product(column, 0) + Fraction(self.origins[variable]) * self.weight()
        return self._unless_noise(total, column, 0) / self.weight()

    def comoment(self, first: int, second: int) -> Fraction:
        """Σ weight × (a − ā)(b − b̄) for columns that are plain variables, and exactly 0 if below the error."""
        centred = self.product(first, second) - self.product(first, 0) * self.product(second, 0) / self.weight()
        return self._unless_noise(centred, first, second)

    def _unless_noise(self, value: Fraction, first: int, second: int) -> Fraction:
        bound = Fraction(4 * self.error) ** 2 * self.product(first, first) * self.product(second, second)
        return value if value * value > bound else Fraction(0)


def exponents_for(basis: Basis, ranges: Floats, origins: Floats) -> tuple[int, ...]:
    """Powers of two that keep every product far from overflow and underflow: 0 wherever that is safe."""
    centres = origins.tolist() if origins.ndim == 1 else [0.0] * basis.variables
    exponents = [0] * (basis.variables + 1)
    for source, (least, greatest, centre, degree) in enumerate(
        zip(*ranges.tolist(), [*centres, 0.0], [*basis.degrees, 1])
    ):
        exponent = math.frexp(max(greatest / 2 - centre / 2, centre / 2 - least / 2) or centre / 2)[1]
        if abs(exponent) * degree > _SAFE_EXPONENT:
            exponents[source] = max(exponent, -1000)
    return tuple(exponents)


@InPlaceKernel
def _add_to(sums: Floats, more: Floats) -> None:
    for entry in each(len(sums)):
        sums[entry, 0], sums[entry, 1] = add((sums[entry, 0], sums[entry, 1]), (more[entry, 0], more[entry, 1]))


@InPlaceKernel
def _move(sums: Floats, old: Floats, new: Floats, steps: Integers, work: Floats) -> None:
    matrix = work[0], work[1]
    for group in range(len(sums)):
        if sums[group, 0, 0]:
            for row in range(len(work[0])):
                line = sums[group, packed(row, 0) :]
                for column in each(row + 1):
                    write(matrix, row, column, (line[column, 0], line[column, 1]))
                    write(matrix, column, row, (line[column, 0], line[column, 1]))
            for index in range(len(steps) - 1, -1, -1):
                by = two_sum(old[group, steps[index, 2]], -new[group, steps[index, 2]])
                if by[0]:
                    shear(matrix, steps[index, 1], steps[index, 0], by)
            for row in range(len(work[0])):
                line = sums[group, packed(row, 0) :]
                for column in each(row + 1):
                    line[column, 0], line[column, 1] = read(matrix, row, column)


def shear(matrix: Pair, target: int, source: int, by: Pair) -> None:
    """Adds `by` × one row to another in a symmetric matrix, and the same for the columns."""
    for other in span(0, len(matrix[0])):
        write(matrix, target, other, add_product(read(matrix, target, other), by, read(matrix, source, other)))
    for other in span(0, len(matrix[0])):
        write(matrix, other, target, add_product(read(matrix, other, target), by, read(matrix, other, source)))
