"""The textbook's linear forms, read from Moments: y = ax + b, z = ax + by + c, x² + y² + Ax + By + C = 0."""

from typing import NamedTuple

import numpy as np

from kaiki.models.geometry.poses import frames_around, parts, upright, within
from kaiki.models.geometry.readings import Reading, signs, snapped
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.spread import Spread
from kaiki.models.geometry.starts import round_pose
from kaiki.numeric.basis import Basis, Column, basis_of, plain_basis
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments, shear
from kaiki.numeric.solve import solve_groups


class Linear(NamedTuple):
    poses: Floats
    rss: Floats
    """Of the equation, scaled so that its residuals are lengths in the sets' units."""
    readings: dict[str, Reading]
    """With the standard errors that residuals of variance 1 would give."""


def basis_for(shape: Shape) -> Basis:
    """The constant and the coordinates, and for a round shape their squares."""
    plain = plain_basis(shape.dimension)
    squares = () if shape.flat else tuple(Column((axis, axis)) for axis in range(shape.dimension))
    return basis_of(shape.dimension, plain.columns + squares)


def linear_flat(moments: Moments, spread: Spread, footprint: Spread) -> Linear:
    """The last coordinate on the others. `footprint` is the spread of those others."""
    coefficients, variances, rss, _ = solve_groups(moments)
    unit, scale = 2.0 ** moments.exponents[0], spread.units.scale
    heaviness = 2.0 ** moments.exponents[-1]
    slopes, centroid = coefficients.T[1:], parts(spread.poses)[0][: len(spread.variances)]
    normal = np.vstack([-slopes, np.ones(len(rss))])
    length = np.linalg.norm(normal, axis=0)
    normal /= length
    # The slopes' errors are independent along the footprint's principal axes.
    tilts = np.pad(_ways(footprint), ((0, 0), (0, 1), (0, 0))) * (scale / footprint.units.scale) / length
    normal_error = np.linalg.norm(tilts - normal * (tilts * normal).sum(axis=1, keepdims=True), axis=0)
    point_error = np.eye(len(normal))[-1] * (scale / np.sqrt(spread.weight))[:, None]
    readings = {"point": Reading(snapped(spread.units.base + centroid * scale, scale).T, point_error)}
    axes = frames_around(normal)
    if len(normal) == 2:
        readings["direction"] = Reading((axes[0] * signs(axes[0]) + 0.0).T, normal_error[::-1].T)
    readings["normal"] = Reading((normal * signs(normal) + 0.0).T, normal_error.T)
    units = np.r_[np.ones(len(slopes)), unit]
    errors = np.sqrt(np.roll(variances, -1, axis=1) / heaviness) * (scale / unit)[:, None]
    readings["coefficients"] = Reading(np.roll(coefficients, -1, axis=1) * units, errors * units)
    poses = within(upright(len(rss)), centroid, axes if len(normal) == 2 else axes[[0, 2, 1]])
    return Linear(poses, rss * heaviness * (unit / scale) ** 2, readings)


def linear_round(moments: Moments, spread: Spread) -> Linear:
    """The squared distance from the centroid on the coordinates, whose slopes are twice the centre."""
    size, (base, scale) = len(spread.variances), spread.units
    coefficients, _, rss, _ = solve_groups(_with_square(moments.moved(base.T.copy(), moments.exponents), size))
    extent = scale / 2.0 ** moments.exponents[0]
    centroid, mean_square = parts(spread.poses)[0][:size], spread.variances.sum(axis=0)
    center = coefficients.T[1:] / (2 * extent)
    arm = center - centroid
    radius = np.sqrt(mean_square + (arm * arm).sum(axis=0))
    poses = round_pose(
        within(upright(len(rss)), centroid, np.eye(size)[..., None] + 0 * radius),
        mean_square,
        np.vstack([-arm, np.ones(len(rss))]) / radius,
    )
    ways = _ways(spread)

    def error_at(place: Floats) -> Floats:
        """Of the fitted squared distance, at a place measured from the centroid."""
        return 2 * radius * np.sqrt(1 / spread.weight + ((ways * place).sum(axis=1) ** 2).sum(axis=0))

    world, world_error = snapped(base + center * scale, scale), radius * np.linalg.norm(ways, axis=0) * scale
    constant = snapped((world * world).sum(axis=0) - (radius * scale) ** 2, 2 * (radius * scale) ** 2)
    readings = {
        "center": Reading(world.T, world_error.T),
        "radius": Reading(radius * scale, error_at(arm) / (2 * radius) * scale),
        "coefficients": Reading(
            np.vstack([0.0 - 2 * world, constant]).T,
            np.vstack([2 * world_error, error_at(base / scale) * scale**2]).T,
        ),
    }
    return Linear(poses, np.ldexp(rss, moments.exponents[-1]) / (2 * radius * extent**2) ** 2, readings)


def _ways(spread: Spread) -> Floats:
    """Rows whose outer products sum to the inverse of the scatter matrix."""
    size = len(spread.variances)
    return parts(spread.poses)[1][:size, :size] / np.sqrt(spread.weight * spread.variances)[:, None]


def _with_square(moments: Moments, size: int) -> Moments:
    """The Moments of the coordinates about their origins, and of the sum of their squares."""
    high, low = moments.matrix()
    for square in range(size + 2, 2 * size + 1):
        shear((high, low), size + 1, square, (1.0, 0.0))
    triangle = np.tril_indices(size + 2)
    return moments._replace(
        basis=plain_basis(size + 1),
        sums=np.ascontiguousarray(np.stack([high[triangle].T, low[triangle].T], axis=-1)),
        origins=np.zeros((len(moments.origins), size + 1)),
        exponents=(0,) * (size + 2),
        rounding=np.zeros(size + 1),
    )
