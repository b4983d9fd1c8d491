"""Poses to start the iteration from, each found in closed form by fitting the shape's equation."""

from functools import cache

import numpy as np

from kaiki.models.geometry.cloud import Cloud
from kaiki.models.geometry.poses import frames_around, within
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.spread import Spread
from kaiki.models.geometry.surfaces import SQUARE, UV, UW, VV, VW, WW, U, V, W
from kaiki.numeric.eigen import eigen
from kaiki.numeric.lanes import Floats, Integers

_AXES_TRIED = 300
_AXES_KEPT = 8
_AXES_APART = np.cos(np.radians(12))
_CYLINDERS_AT_ONCE = 32
# From a symmetric start, symmetric points would hold the iteration on a saddle.
_LOPSIDED = np.array([[0.013], [0.007], [0.003], [0.001]])


def starts(shape: Shape, cloud: Cloud, spread: Spread) -> Floats:
    """Shaped (sets, rivals, 15), the likeliest first."""
    if shape.flat:
        return spread.poses[:, None]
    if shape.name == "cylinder":
        chunks = [slice(at, at + _CYLINDERS_AT_ONCE) for at in range(0, len(cloud.sizes), _CYLINDERS_AT_ONCE)]
        return np.concatenate([_cylinders(cloud.select(chunk), spread.poses[chunk]) for chunk in chunks])
    _, means, covariances = cloud.moments(spread.poses, (U, V, W, SQUARE) if shape.span == 3 else (U, V, SQUARE))
    misfit, equation = _taubin(means[-1], covariances)
    round_start = round_pose(spread.poses, means[-1], equation + misfit * _LOPSIDED[: len(equation)])
    if shape.name != "ellipse":
        return round_start[:, None]
    direct = direct_ellipses(cloud, spread)
    round_start[:, 14] = round_start[:, 12]
    return np.stack([direct, np.where(np.isnan(direct), np.nan, round_start)], axis=1)


def _taubin(mean_square: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Taubin's fit of b·p + a(|p|² − mean)/2 = 0: its mean squared distance, roughly, and (b, a).

    The equation is scaled so that its gradient has a mean square of 1. Unlike the textbook's a = 2, that doesn't
    favour small circles, and it allows a straight line.
    """
    scales = np.ones(covariances.shape[1:])
    scales[-1] = 0.5 / np.sqrt(mean_square)
    values, vectors = eigen(covariances * scales * scales[:, None])
    vectors[-1, -1] *= 2.0 * scales[-1]
    return values[-1], vectors[-1]


def round_pose(frames: Floats, mean_square: Floats, equation: Floats) -> Floats:
    """The pose of b·p + a(|p|² − mean)/2 = 0, from (b, a)."""
    slope, bend = equation[:-1], equation[-1]
    origin, normal = _crossing(bend * np.eye(len(slope))[..., None], slope, -0.5 * bend * mean_square)
    length = np.sqrt((normal * normal).sum(axis=0))
    return within(frames, origin, frames_around(normal / length), [bend / length])


def _crossing(quadratic: Floats, slope: Floats, constant: Floats) -> tuple[Floats, Floats]:
    """A point of p·Qp/2 + slope·p + constant = 0 that is near the centroid, and the gradient there."""
    way = slope.copy()
    way[0] += 1e-100  # any way will do from the very centre
    way /= np.sqrt((way * way).sum(axis=0))
    turn, rise = np.einsum("ijm,jm->im", quadratic, way), (slope * way).sum(axis=0)
    reach = -2.0 * constant / (rise + np.sqrt(rise * rise - 2.0 * (turn * way).sum(axis=0) * constant))
    return reach * way, slope + reach * turn


def direct_ellipses(cloud: Cloud, spread: Spread) -> Floats:
    """The fit of Fitzgibbon, Pilu and Fisher: au² + buv + cv² + … = 0 with 4ac − b² = 1, so always an ellipse."""
    _, _, covariances = cloud.moments(spread.poses, (U, V, SQUARE, UV, VV))
    covariances[2] -= covariances[4]
    covariances[:, 2] -= covariances[:, 4]
    # A stretch doesn't change this fit, so each monomial can be brought to the same size.
    su, sv = np.sqrt(spread.variances)
    sizes = np.array([su, sv, su * su, su * sv, sv * sv])
    covariances /= sizes * sizes[:, None]
    cross = covariances[:2, 2:]
    values, vectors = eigen(covariances[2:, 2:] - np.einsum("kim,kjm->ijm", cross, cross))
    values[:, values[1] < 1e-13] = np.nan  # a whole family of conics passes through these points
    a, b, c = basis = vectors.transpose(1, 0, 2) / np.sqrt(values.clip(1e-15))
    best = eigen(2.0 * (a[:, None] * c + c[:, None] * a) - b[:, None] * b)[1][0]
    second = np.einsum("ijm,jm->im", basis, best)
    second *= np.sign(second[0])
    first = -np.einsum("ijm,jm->im", cross, second) / sizes[:2]
    a, b, c = second / sizes[2:]
    quadratic = np.array([[2.0 * a, b], [b, 2.0 * c]])
    origin, gradient = _crossing(quadratic, first, -(second[0] + second[2]))
    length = np.hypot(*gradient)
    axes = frames_around(gradient / length)
    bends = np.einsum("him,ijm,kjm->hkm", axes, quadratic / length, axes)
    return within(spread.poses, origin, axes, [bends[0, 0], bends[0, 1], bends[1, 1]])


def _cylinders(cloud: Cloud, frames: Floats) -> Floats:
    """Seen along its axis, a cylinder is a circle. Fit one along many axes, and keep the best that differ."""
    _, means, covariances = cloud.moments(frames, (U, V, W, SQUARE, UV, VV, UW, VW, WW))
    count = len(frames)
    directions = np.concatenate([_quadric_axes(covariances), np.tile(_hemisphere(), (count, 1, 1))], axis=1)
    tried = directions.shape[1]
    axes = frames_around(directions.reshape(-1, 3).T)[[0, 2, 1]]
    views = _projections(axes).T.reshape(count, tried, 9, 3)
    mean_square = np.einsum("mdi,im->md", views[..., 2], means).ravel()
    seen = (views.swapaxes(2, 3) @ covariances.T[:, None] @ views).reshape(-1, 3, 3).T
    misfit, equations = _taubin(mean_square, seen)
    kept = _distinct_best(directions, misfit.reshape(count, tried))
    along = within(frames.repeat(_AXES_KEPT, axis=0), np.zeros((3, len(kept))), axes[..., kept])
    return round_pose(along, mean_square[kept], equations[:, kept]).reshape(count, _AXES_KEPT, -1)


def _projections(axes: Floats) -> Floats:
    """The two coordinates across an axis, and the sum of their squares, in terms of the nine monomials."""
    u, v, w = axes[2]
    off = v * v + w * w
    views = np.zeros((3, 9, len(u)))
    views[:2, :3] = axes[:2]
    views[2, 3:] = off, -2 * u * v, u * u - v * v, -2 * u * w, -2 * v * w, u * u - w * w
    return views


def _quadric_axes(covariances: Floats) -> Floats:
    """The axes of the best quadric. One is exact for exact points, however narrow its valley."""
    sizes = np.sqrt(np.einsum("iim->mi", covariances)) + 1e-100
    scaled = np.nan_to_num(covariances.T / sizes[:, None] / sizes[..., None])
    square, uv, vv, uw, vw, ww = (np.linalg.eigh(scaled)[1][..., 0] / sizes).T[3:]
    quadratic = np.array([[2 * square, uv, uw], [uv, 2 * (square + vv), vw], [uw, vw, 2 * (square + ww)]])
    return np.linalg.eigh(np.nan_to_num(quadratic.T))[1].swapaxes(1, 2)


@cache
def _hemisphere() -> Floats:
    """The principal axes, which suit long and flat cylinders, and a Fibonacci spiral of others."""
    turns = np.arange(_AXES_TRIED) * np.pi * (3 - np.sqrt(5))
    heights = (np.arange(_AXES_TRIED) + 0.5) / _AXES_TRIED
    widths = np.sqrt(1 - heights**2)
    return np.vstack([np.eye(3), np.column_stack([heights, widths * np.cos(turns), widths * np.sin(turns)])])


def _distinct_best(directions: Floats, misfit: Floats) -> Integers:
    sets, kept = np.arange(len(misfit)), []
    for _ in range(_AXES_KEPT):
        best = np.nan_to_num(misfit, nan=np.inf).argmin(axis=1)
        kept.append(sets * misfit.shape[1] + best)
        near = abs(np.einsum("mdi,mi->md", directions, directions[sets, best])) > _AXES_APART
        misfit = np.where(near, np.inf, misfit)
    return np.column_stack(kept).ravel()
