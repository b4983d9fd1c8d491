"""How each set of points is spread: its centroid and principal axes, which are also its best line and plane."""

from typing import Any, NamedTuple

import numpy as np

from kaiki.models.geometry.cloud import Cloud, Units, power_of_two
from kaiki.models.geometry.poses import parts, upright, within
from kaiki.models.geometry.surfaces import U, V, W
from kaiki.numeric import double_double as dd
from kaiki.numeric.eigen import eigen
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments


class Spread(NamedTuple):
    """Each field has an entry a set, in the set's own units."""

    units: Units
    weight: Floats
    poses: Floats
    """At the centroid, with u along the longest principal axis and w along the shortest."""
    variances: Floats
    """Along those axes, shaped (dimension, sets)."""

    def take(self, sets: Any) -> "Spread":
        return Spread(self.units.take(sets), self.weight[sets], self.poses[sets], self.variances[:, sets])

    def blur(self, rounding: Floats) -> Floats:
        """How far rounding may have moved the points along each principal axis, given each column's own."""
        size = len(self.variances)
        moves = rounding[:size, None] * (abs(self.units.base) / self.units.scale + 1.0)
        return np.einsum("ijm,jm->im", abs(parts(self.poses)[1][:size, :size]), moves) + 4 * EPSILON

    def span(self, rounding: Floats) -> Integers:
        """In how many directions each set is wider than rounding."""
        return (np.sqrt(self.variances) > self.blur(rounding)).sum(axis=0)


def spread_of(cloud: Cloud) -> Spread:
    """Where a direction is thin, a second pass in nearly the right frame recovers what the first lost of it."""
    poses = upright(len(cloud.sizes))
    for _ in range(2):
        weight, means, covariances = cloud.moments(poses, (U, V, W)[: len(cloud.coordinates)])
        variances, axes = eigen(covariances)
        poses = within(poses, means, axes)
        if (variances[-1] > 1e-3 * (variances[0] + (means * means).sum(axis=0))).all():
            break
    return Spread(cloud.units, weight, poses, variances.clip(0.0))


def spread_from(moments: Moments, size: int) -> Spread:
    """The same, from grouped Moments that begin with `size` coordinates, all in one unit."""
    high, low = (half[: size + 1, : size + 1] for half in moments.matrix())
    means = dd.divide((high[0, 1:], low[0, 1:]), (high[0, 0], low[0, 0]))
    squares = dd.divide((high[1:, 1:], low[1:, 1:]), (high[0, 0], low[0, 0]))
    covariances = dd.add_product(squares, dd.negate(means), (means[0][:, None], means[1][:, None]))
    rough_axes = eigen(covariances[0] / power_of_two(abs(covariances[0]).max(axis=(0, 1))))[1]
    unit, extent = 2.0 ** moments.exponents[0], power_of_two(np.sqrt(abs(np.trace(covariances[0]))))
    variances, axes = eigen(_turned(_turned(covariances, rough_axes), rough_axes)[0] / extent**2)
    base, rest = dd.add((moments.origins.T[:size], 0.0), (means[0] * unit, means[1] * unit))
    units = Units(base, extent * unit)
    poses = within(within(upright(len(extent)), rest / units.scale, rough_axes), 0.0 * rest, axes)
    return Spread(units, np.ldexp(high[0, 0], moments.exponents[-1]), poses, variances.clip(0.0))


def _turned(matrix: dd.Pair, axes: Floats) -> dd.Pair:
    """(axes × matrix)ᵀ. Twice over, that is the matrix in the frame of `axes`."""
    product = (0.0, 0.0)
    for k in range(len(axes)):
        product = dd.add_product(product, (matrix[0][k, :, None], matrix[1][k, :, None]), (axes[:, k], 0.0))
    return product
