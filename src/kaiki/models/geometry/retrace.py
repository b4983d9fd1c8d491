"""What the working shows on the way to a shape: the textbook's normal equations, and the iteration's steps."""

from fractions import Fraction
from typing import Any

import numpy as np

from kaiki.models.geometry.cloud import gather
from kaiki.models.geometry.estimate import refine, unrefined
from kaiki.models.geometry.fits import OK
from kaiki.models.geometry.fitted import Fitted, fit_points
from kaiki.models.geometry.poses import parts
from kaiki.models.geometry.readings import read
from kaiki.models.geometry.starts import starts
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments

_STEPS_SHOWN = 5


def normal_equations(moments: Moments, size: int) -> tuple[Any, Any]:
    """The exact sums and right side of the linear form, with the constant last."""
    count = len(moments.basis.columns)
    products = np.array([[moments.product(i, j) for j in range(count)] for i in range(count)])
    # Each plain column, as a mix of the columns that were summed about the origins.
    mix = np.eye(count, dtype=int).astype(object)
    for axis, origin in enumerate(map(Fraction, moments.origins.tolist()), 1):
        mix[axis, 0] = origin
        if count > size + 1:
            mix[size + axis, [0, axis]] = origin**2, 2 * origin
    is_round = count > size + 1
    terms, target = (
        mix[[*range(1, size + is_round), 0]],
        -mix[size + 1 :].sum(axis=0) if is_round else mix[size],
    )
    return (terms @ products @ terms.T).tolist(), (terms @ products @ target).tolist()


def fitted_points(fitted: Fitted) -> Part:
    """The first set's inliers, in memory."""
    points = fitted.source.own(fitted.source.loaded()[1])
    return points.take(~fitted.is_outlier(points))


def as_algebraic(fitted: Fitted, points: Part) -> Fitted | None:
    """The linear form of a circle in the plane or of a sphere, where it has one."""
    request = fitted.request._replace(algebraic=True)
    if not request.one_pass or not request.shape.has_linear_form:
        return None
    fits, form, moments = fit_points(request, points, np.array([len(points.rows)]), np.array([False]))
    return fitted._replace(request=request, fits=fits, form=form, moments=moments) if fits.status[0] == OK else None


@np.errstate(all="ignore")
def first_steps(fitted: Fitted, points: Part, linear: Fitted | None) -> list[tuple[list[float], float]]:
    """The shape's numbers and its sum of squared distances, at the start and after each of the first steps."""
    shape, spread = fitted.request.shape, (linear or fitted).fits.spread
    cloud = gather(points.columns, points.weights, np.array([len(points.rows)]), spread.units)
    pose = linear.fits.poses if linear else _winning_start(fitted, cloud)
    path = []
    for _ in range(_STEPS_SHOWN + 1):
        readings = read(shape, spread.units, pose, np.zeros((len(shape.free),) * 2 + (1,)), parts(spread.poses)[0])
        values = np.hstack([reading.value[0] for reading in readings.values()]).tolist()
        path.append((values, unrefined(shape, cloud, pose).rss.item() * spread.units.scale[0] ** 2))
        for limit in (1, 20):  # a step that fails is tried again with more damping
            if not np.array_equal(after := refine(shape, cloud, pose, spread.weight, limit).parameters, pose):
                break
        if np.allclose(after, pose, 1e-8, 1e-8):
            break
        pose = after
    return path


def _winning_start(fitted: Fitted, cloud: Any) -> Floats:
    shape, spread = fitted.request.shape, fitted.fits.spread
    rivals = starts(shape, cloud, spread)[0]
    copies = np.zeros(len(rivals), int)
    rss = np.nan_to_num(refine(shape, cloud.select(copies), rivals, spread.weight[copies], 40).rss, nan=np.inf)
    return rivals[np.argmax(rss <= rss.min() * (1 + 1e-6)), None]
