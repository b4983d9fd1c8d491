"""One fitted shape in space: its frame, the nearest points on it, and an outline to draw."""

import math

import numpy as np

from kaiki.models.geometry.cloud import gather
from kaiki.models.geometry.fitted import Fitted
from kaiki.models.geometry.readings import sides, signs
from kaiki.models.geometry.surfaces import ellipse_axes, offset
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats

_MARGIN = 0.06
_SHORT_ARC = math.radians(100)  # of less than this, only the part that the points cover is drawn


class Placed:
    """Points "in the frame" are arrays shaped (3, ...), in the set's own units."""

    def __init__(self, fitted: Fitted) -> None:
        self.shape, self.units, self.pose = fitted.request.shape, fitted.fits.units, fitted.fits.poses[0]
        self.scale, self.side = float(self.units.scale[0]), float(sides(self.shape, self.pose[None])[0])
        self.origin, self.axes = (
            self.pose[: self.shape.dimension],
            self.pose[3:12].reshape(3, 3)[:, : self.shape.dimension],
        )

    @property
    def least_radius(self) -> float:
        return ellipse_axes(*self.pose[12:])[3] if self.shape.name == "ellipse" else abs(1 / self.pose[12])

    def direction_of(self, axis: int) -> float:
        """±1, which turns one of the frame's axes the way that results give it."""
        return signs(self.axes[axis, :, None])[0]

    def local(self, points: Part) -> Floats:
        count = len(points.rows)
        own = gather(points.columns, None, np.array([count]), self.units).coordinates[:, :count]
        return self.axes @ (own - self.origin[:, None])

    def from_world(self, places: Floats) -> Floats:
        return self.axes @ ((places - self.units.base) / self.scale - self.origin[:, None])

    def world(self, local: Floats) -> Floats:
        return (self.units.base[:, 0] + (self.origin + local.T @ self.axes) * self.scale).T

    def end_on(self, local: Floats) -> Floats:
        """Across the axis of a circle or a cylinder, and measured from it."""
        return np.array([local[0], local[1] + 1 / self.pose[12]]) * self.scale * self.side

    @np.errstate(all="ignore")
    def nearest(self, local: Floats) -> tuple[Floats, Floats, Floats]:
        """The nearest points of the shape; and the signed distances from its first surface, with their direction."""
        feet, found = local, []
        for surface in self.shape.surfaces:
            distance, normal, _ = offset(surface, self.pose, *local)
            normals = np.array(np.broadcast_arrays(distance, *normal)[1:])
            feet = feet - distance * normals
            found.append((distance * self.side, normals * self.side))
        return feet, *found[0]

    def outline(self, local: Floats) -> Floats:
        """A curve (3, k) or a mesh (3, k, k) that covers these points."""
        name = self.shape.name
        if name == "line":
            return np.outer([1, 0, 0], _across(local[0], 2))
        if name == "plane":
            u, v = np.meshgrid(_across(local[0], 9), _across(local[1], 9))
            return np.array([u, v, 0 * u])
        if name == "ellipse":
            return self._ellipse(local)
        if name == "circle":
            return self.ring(local)
        if name == "cylinder":
            heights = np.multiply.outer([0, 0, 1], _across(local[2], 7))
            return self.ring(local, 25)[:, None] + heights[..., None]
        return self._cap(local)

    def ring(self, local: Floats, count: int = 361) -> Floats:
        bend = self.pose[12]
        turn = _arc(np.arctan2(bend * local[0], 1 + bend * local[1]), count)
        return np.array([np.sin(turn), -2 * np.sin(turn / 2) ** 2, 0 * turn]) / bend

    def _cap(self, local: Floats) -> Floats:
        bend = self.pose[12]
        widest = np.arctan2(np.hypot(bend * local[0], bend * local[2]), 1 + bend * local[1]).max()
        widest = widest * (1 + _MARGIN) if widest < _SHORT_ARC / 2 else math.pi
        down, around = np.meshgrid(np.linspace(0, widest, 13), np.linspace(0, 2 * math.pi, 25))
        width = np.sin(down)
        return np.array([width * np.cos(around), -2 * np.sin(down / 2) ** 2, width * np.sin(around)]) / bend

    def _ellipse(self, local: Floats) -> Floats:
        center_u, center_v, major, minor, cosine, sine = ellipse_axes(*self.pose[12:])
        center, spokes = (
            np.array([[center_u], [center_v]]),
            np.array([[cosine, -sine], [sine, cosine]]) * [major, minor],
        )
        # Angles are counted from the frame's origin, which lies among the points.
        x, y = np.linalg.solve(spokes, np.column_stack([local[:2], [0, 0]]) - center)
        turn = _arc(np.angle((x + 1j * y) / complex(x[-1], y[-1]))[:-1], 361) + math.atan2(y[-1], x[-1])
        return np.vstack([center + spokes @ [np.cos(turn), np.sin(turn)], 0 * turn])


def _across(values: Floats, count: int) -> Floats:
    margin = _MARGIN * np.ptp(values)
    return np.linspace(values.min() - margin, values.max() + margin, count)


def _arc(angles: Floats, count: int) -> Floats:
    return _across(angles, count) if np.ptp(angles) < _SHORT_ARC else np.linspace(-math.pi, math.pi, count)
