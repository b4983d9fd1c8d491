"""The poses that minimise squared orthogonal distances, for all the sets of a cloud at once."""

from functools import partial
from typing import NamedTuple

import numpy as np

from kaiki.models.geometry.cloud import Cloud, Mask, each_point
from kaiki.models.geometry.poses import moved
from kaiki.models.geometry.readings import sides
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.spread import Spread
from kaiki.models.geometry.starts import starts
from kaiki.models.geometry.surfaces import DISTANCE, OVAL, TURN_U, TURN_V, TURN_W, ellipse_axes
from kaiki.numeric.iteration import CONVERGED, EPSILON, Outcome, minimise
from kaiki.numeric.lanes import Floats
from kaiki.numeric.threads import map_threads

_SETS_A_TASK = 2560
_TRIAL_POINTS = 500
_TRIAL_STEPS = 40
_MOST_STEPS = 1000
_SAME_AXIS = np.cos(np.radians(15))
_LONGEST_ELLIPSE = 1e5  # times the points' extent: beyond it, the ellipse is on its way to a parabola


class Estimate(NamedTuple):
    """Each field has a row a set."""

    poses: Floats
    normal: Floats
    """JᵀJ, for the shape's freedoms."""
    rss: Floats
    """A column a surface."""
    converged: Mask
    rivalled: Mask
    """A cylinder about quite another axis fits about as well."""


def flat_estimate(shape: Shape, spread: Spread) -> Estimate:
    """A line or a plane needs no iteration: it lies along the principal axes."""
    count = len(spread.weight)
    sums = spread.weight * spread.variances
    levers = {TURN_U: sums[1], TURN_V: sums[0], TURN_W: sums[0]}
    diagonal = np.column_stack([levers.get(freedom, spread.weight) for freedom in shape.free])
    normal = diagonal[..., None] * np.eye(len(shape.free))
    return Estimate(spread.poses, normal, sums[shape.span :].T, np.ones(count, bool), np.zeros(count, bool))


def estimate(shape: Shape, cloud: Cloud, spread: Spread) -> Estimate:
    """Iterates from the best of the closed-form starts."""
    rivals = starts(shape, cloud, spread)
    start, rivalled = rivals[:, 0], np.zeros(len(rivals), bool)
    if rivals.shape[1] > 1:
        start, rivalled = _best_rival(shape, cloud, spread, rivals)
    outcome = refine(shape, cloud, start, spread.weight)
    poses, rss = outcome.parameters, outcome.rss[:, None]
    if len(shape.surfaces) > 1:
        rss = np.hstack([cloud.products(surface, poses, [DISTANCE])[:, 0] for surface in shape.surfaces])
    converged = (outcome.status == CONVERGED) & _bounded(shape, poses)
    return Estimate(poses, outcome.normal[:, :-1, :-1], rss, converged, rivalled)


def distances(shape: Shape, cloud: Cloud, poses: Floats) -> tuple[Floats, Floats]:
    """Each point's signed distance, and the part of it that counts as form error.

    From a line in space, a distance has no sign. From a circle in space it has that of its radial part.
    """
    first, *others = (cloud.distances(surface, poses) for surface in shape.surfaces)
    if shape.flat and others:
        return (np.hypot(first, others[0]),) * 2
    facing = sides(shape, poses)
    if (facing < 0).any():
        first *= each_point(facing, cloud.sizes)
    return np.copysign(np.hypot(first, others[0]), first) if others else first, first


def unrefined(shape: Shape, cloud: Cloud, poses: Floats) -> Estimate:
    found = linearise(shape, cloud, poses)
    return Estimate(poses, found[:, :-1, :-1], found[:, -1:, -1], np.ones(len(poses), bool), cloud.sizes < 0)


def refine(shape: Shape, cloud: Cloud, poses: Floats, weight: Floats, limit: int = _MOST_STEPS) -> Outcome:
    def run(part: slice) -> Outcome:
        own = cloud.select(part)
        return minimise(
            lambda trials, sets: linearise(shape, own.select(sets), trials),
            poses[part],
            noise=EPSILON * np.sqrt(weight[part]),
            move=partial(moved, free=shape.free),
            damping=1e-12,
            limit=limit,
        )

    parts = [slice(first, first + _SETS_A_TASK) for first in range(0, len(poses), _SETS_A_TASK)]
    return Outcome._make(map(np.concatenate, zip(*map_threads(run, parts))))


def linearise(shape: Shape, cloud: Cloud, poses: Floats) -> Floats:
    first, *others = (cloud.products(surface, poses, (*shape.free, DISTANCE)) for surface in shape.surfaces)
    return sum(others, first)


def _best_rival(shape: Shape, cloud: Cloud, spread: Spread, rivals: Floats) -> tuple[Floats, Mask]:
    count, each = rivals.shape[:2]
    owners = np.arange(count).repeat(each)
    sample = cloud.thinned(_TRIAL_POINTS).select(owners)
    poses = refine(shape, sample, rivals.reshape(count * each, -1), spread.weight[owners], _TRIAL_STEPS).parameters
    # Judged on all the points, since a sample may lack the few that tell the rivals apart.
    rss = cloud.select(owners).products(shape.surfaces[0], poses, [DISTANCE]).reshape(count, each)
    winners = np.arange(count), np.nan_to_num(rss, nan=np.inf).argmin(axis=1)
    poses = poses.reshape(rivals.shape)
    askew = abs(np.einsum("mri,mi->mr", poses[..., 9:12], poses[winners][:, 9:12])) < _SAME_AXIS
    # The factor is about what an F test allows at 1%, whatever the degrees of freedom.
    close = (rss[winners] + 1e-28 * spread.weight) * np.exp(8 / np.maximum(cloud.sizes - len(shape.free), 1))
    return poses[winners], (askew & (rss <= close[:, None])).any(axis=1)


def _bounded(shape: Shape, poses: Floats) -> Mask | bool:
    return OVAL not in shape.surfaces or ellipse_axes(*poses.T[12:])[2] < _LONGEST_ELLIPSE
