"""A pose places a surface: a row of 15 numbers, which are its frame's origin, its three axes, and its bends."""

from collections.abc import Sequence

import numpy as np

from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Lanes, each

UPRIGHT = np.r_[0.0, 0.0, 0.0, np.eye(3).ravel(), 0.0, 0.0, 0.0]


def upright(count: int) -> Floats:
    return np.tile(UPRIGHT, (count, 1))


def parts(poses: Floats) -> tuple[Floats, Floats, Floats]:
    """Views of the origins (3, m), the axes as rows (3, 3, m), and the bends (3, m)."""
    return poses.T[:3], poses.T[3:12].reshape(3, 3, -1), poses.T[12:]


def within(poses: Floats, origin: Floats, axes: Floats, bends: Sequence[Lanes] = ()) -> Floats:
    """The poses whose origin and leading axes are given in the frames of `poses`."""
    nested = poses.copy()
    new_origin, new_axes, new_bends = parts(nested)
    outer = np.ascontiguousarray(new_axes[: len(axes)])
    new_origin += np.einsum("im,ijm->jm", origin, outer)
    new_axes[: len(axes)] = np.einsum("him,ijm->hjm", axes, outer)
    for k, bend in enumerate(bends):
        new_bends[k] = bend
    return nested


def frames_around(directions: Floats) -> Floats:
    """Axes as rows, of which the second is the given unit vector (2 or 3, m)."""
    if len(directions) == 2:
        return np.array([[directions[1], -directions[0]], directions])
    # The reflection that takes the second axis to ∓direction, with the sign that can't cancel.
    sign = np.copysign(1.0, directions[1])
    mirror = directions.copy()
    mirror[1] += sign
    return sign * (mirror[:, None] * mirror / abs(mirror[1]) - np.eye(3)[..., None])


def moved(poses: Floats, steps: Floats, free: Sequence[int]) -> Floats:
    """The poses after a step in each of the `free` shifts, turns and bends."""
    changes = np.zeros((len(poses), 9))
    changes[:, free] = steps
    return _move.pick(1e-4 + 2e-7 * len(poses))(poses, changes, np.empty_like(poses))


@Kernel
def _move(poses: Floats, changes: Floats, after: Floats) -> Floats:
    for k in each(len(poses)):
        # Cayley's rotation: exactly rigid, and to first order the turn that was asked for.
        p, q, r = 0.5 * changes[k, 3], 0.5 * changes[k, 4], 0.5 * changes[k, 5]
        factor = 2.0 / (1.0 + p * p + q * q + r * r)
        for j in range(3):
            u, v, w = poses[k, 3 + j], poses[k, 6 + j], poses[k, 9 + j]
            du, dv, dw = r * v - q * w, p * w - r * u, q * u - p * v
            after[k, j] = poses[k, j] + (changes[k, 0] * u + changes[k, 1] * v + changes[k, 2] * w)
            after[k, 3 + j] = u + factor * (du + r * dv - q * dw)
            after[k, 6 + j] = v + factor * (dv + p * dw - r * du)
            after[k, 9 + j] = w + factor * (dw + q * du - p * dv)
            after[k, 12 + j] = poses[k, 12 + j] + changes[k, 6 + j]
    return after
