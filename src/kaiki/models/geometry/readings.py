"""What users ask of a fitted pose: centre, radius, normal and so on, each with its standard error."""

from typing import NamedTuple

import numpy as np

from kaiki.models.geometry.cloud import Units
from kaiki.models.geometry.poses import parts
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.surfaces import BEND_A, SHIFT_U, TURN_U, TURN_W, ellipse_axes
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats

ATTRIBUTES = ("center", "radius", "point", "normal", "direction", "semi_axes", "angle")
_TIE = 1e-9
_NUDGE = 1e-80


class Reading(NamedTuple):
    """Shaped (sets,), or (sets, components)."""

    value: Floats
    std_error: Floats


def read(shape: Shape, units: Units, poses: Floats, covariance: Floats, centroid: Floats) -> dict[str, Reading]:
    """`covariance` (k, k, m) is that of the shape's freedoms, and `centroid` (3, m) is in the sets' units."""
    gauge = _Gauge(shape, units, poses, covariance)
    bend, zero = gauge.bends[0], np.zeros(len(poses))
    if shape.name == "ellipse":
        return _read_ellipse(gauge)
    if shape.flat:
        readings = {"point": gauge.place(np.zeros((3, len(poses))), {})}
        if shape.name == "line":
            readings["direction"] = gauge.axis(0)
        return readings if shape.span < shape.dimension - 1 else readings | {"normal": gauge.axis(shape.span)}
    radius = gauge.length(abs(1 / bend), {BEND_A: bend**-2})
    slopes = {BEND_A: np.array([zero, bend**-2, zero])}
    if shape.name == "cylinder":
        middle = np.einsum("ijm,jm->im", gauge.axes, centroid - gauge.origin)
        point = gauge.place(np.array([zero, -1 / bend, middle[2]]), slopes, beside=middle)
        return {"point": point, "direction": gauge.axis(2), "radius": radius}
    readings = {"center": gauge.place(np.array([zero, -1 / bend, zero]), slopes), "radius": radius}
    return readings | {"normal": gauge.axis(2)} if len(shape.surfaces) > 1 else readings


def sides(shape: Shape, poses: Floats) -> Floats:
    """±1, which makes a distance positive outside a curved shape, and on the normal's side of a flat one."""
    _, axes, bends = parts(poses)
    return signs(axes[shape.span]) if shape.flat else np.copysign(1.0, bends[0])


def signs(vectors: Floats) -> Floats:
    """±1, which makes the largest component positive. Of components that tie, the first decides."""
    sizes = abs(vectors)
    leading = (sizes >= sizes.max(axis=0) - _TIE).argmax(axis=0)
    return np.copysign(1.0, vectors[leading, np.arange(len(leading))])


def snapped(values: Floats, size: Floats | float) -> Floats:
    """Zero where a value is only the rounding of numbers of this size."""
    return np.where(abs(values) <= 4 * EPSILON * size, 0.0, values)


class _Gauge:
    """Reads quantities given in the poses' frames. `slopes` are their derivatives, by freedom."""

    def __init__(self, shape: Shape, units: Units, poses: Floats, covariance: Floats) -> None:
        self.shape, self.units, self.covariance = shape, units, covariance
        self.origin, self.axes, self.bends = map(np.ascontiguousarray, parts(poses))

    def place(self, at: Floats, slopes: dict[int, Floats], beside: Floats | None = None) -> Reading:
        """With `beside`, the point slides along w to stay level with that fixed one."""
        slopes = slopes | _turning(at) | {SHIFT_U + k: np.eye(3)[k, :, None] + 0 * at for k in range(3)}
        for turn, slope in _turning(at - beside).items() if beside is not None else ():
            slopes[turn][2] = slope[2]
        error = self._vector_error(slopes)
        local = (self.origin + np.einsum("im,ijm->jm", at, self.axes))[: self.shape.dimension]
        scale = self.units.scale
        return Reading(snapped(self.units.base + local * scale, scale).T, (error * scale).T)

    def axis(self, which: int) -> Reading:
        vector = self.axes[which, : self.shape.dimension]
        error = self._vector_error(_turning(np.eye(3)[which, :, None] + 0 * self.origin))
        return Reading(snapped(vector * signs(vector), 1.0).T, error.T)

    def length(self, value: Floats, slopes: dict[int, Floats]) -> Reading:
        return Reading((value * self.units.scale).T, (self.error(slopes) * self.units.scale).T)

    def error(self, slopes: dict[int, Floats]) -> Floats:
        used = [(k, slopes[freedom]) for k, freedom in enumerate(self.shape.free) if freedom in slopes]
        return np.sqrt(abs(sum(a * self.covariance[i, j] * b for i, a in used for j, b in used)))

    def _vector_error(self, slopes: dict[int, Floats]) -> Floats:
        axes = self.axes[:, : self.shape.dimension]
        free = [freedom for freedom in self.shape.free if freedom in slopes]
        return self.error({k: np.einsum("im,ijm->jm", slopes[k], axes) for k in free})


def _turning(vector: Floats) -> dict[int, Floats]:
    u, v, w = vector
    zero = np.zeros_like(u)
    return dict(enumerate(np.array([[zero, -w, v], [w, zero, -u], [-v, u, zero]]), TURN_U))


def _read_ellipse(gauge: _Gauge) -> dict[str, Reading]:
    center_u, center_v, major, minor, cosine, sine = ellipse_axes(*gauge.bends)
    # The imaginary part of f(x + ih) / h is f′(x), with nothing lost to cancellation.
    nudged = {BEND_A + k: gauge.bends + 1j * _NUDGE * np.eye(3)[k, :, None] for k in range(3)}
    slopes = {bend: np.array(ellipse_axes(*bends)).imag / _NUDGE for bend, bends in nudged.items()}
    zero = np.zeros_like(major)
    x, y, _ = cosine * gauge.axes[0] + sine * gauge.axes[1]
    angle = np.arctan(snapped(y, 1.0) / snapped(x, 16.0))
    turns = {bend: cosine * slope[5] - sine * slope[4] for bend, slope in slopes.items()} | {TURN_W: zero + 1}
    circular = major - minor <= 1e-13 * major
    return {
        "center": gauge.place(
            np.array([center_u, center_v, zero]),
            {k: np.array([*slope[:2], zero]) for k, slope in slopes.items()},
        ),
        "semi_axes": gauge.length(np.array([major, minor]), {k: slope[2:4] for k, slope in slopes.items()}),
        "angle": Reading(
            np.where(circular, 0.0, np.where(angle == -np.pi / 2, -angle, angle + 0.0)),
            np.where(circular, np.nan, gauge.error(turns)),
        ),
    }
