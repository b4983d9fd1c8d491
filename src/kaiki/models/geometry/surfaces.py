"""The distance from a point to each surface, with its derivatives. It runs on floats, arrays and lanes alike.

A surface is described in its own frame (u, v, w), whose origin lies on it, and by its bends there. A centre and
a radius would lose the digits of a short arc; a curvature keeps them, and may even pass through zero.
"""

from typing import TypeAlias

import numpy as np

from kaiki.numeric.lanes import Floats, Lanes, spread, sqrt, total, where

Triple: TypeAlias = tuple[Lanes, Lanes, Lanes]

ACROSS = 0  # v = 0
LEVEL = 1  # w = 0
TUBE = 2  # v + a(u² + v²)/2 = 0
BALL = 3  # v + a(u² + v² + w²)/2 = 0
OVAL = 4  # v + (au² + 2buv + cv²)/2 = 0
POWERS = 5  # not a surface: the monomials that starts are found from

# The positions in `terms`: the ways in which a surface can change, and then the distance.
SHIFT_U, SHIFT_V, SHIFT_W, TURN_U, TURN_V, TURN_W, BEND_A, BEND_B, BEND_C, DISTANCE = range(10)
ONE, U, V, W, SQUARE, UV, VV, UW, VW, WW = range(10)

_MOST_FOOT_STEPS = 60


def to_frame(pose: Floats, x: Lanes, y: Lanes, z: Lanes) -> Triple:
    x, y, z = x - pose[0], y - pose[1], z - pose[2]
    return (
        pose[3] * x + pose[4] * y + pose[5] * z,
        pose[6] * x + pose[7] * y + pose[8] * z,
        pose[9] * x + pose[10] * y + pose[11] * z,
    )


def offset(surface: int, pose: Floats, u: Lanes, v: Lanes, w: Lanes) -> tuple[Lanes, Triple, Triple]:
    """The signed distance, the unit normal at the nearest point, and the distance's slope in each bend."""
    zero, one = spread(0.0), spread(1.0)
    if surface == ACROSS:
        return v, (zero, one, zero), (zero, zero, zero)
    if surface == LEVEL:
        return w, (zero, zero, one), (zero, zero, zero)
    if surface == OVAL:
        return _from_ellipse(pose[12], pose[13], pose[14], u, v)
    return _from_sphere(pose[12], u, v, w if surface == BALL else zero)


def terms(surface: int, pose: Floats, u: Lanes, v: Lanes, w: Lanes) -> tuple[Lanes, ...]:
    """One row of the Jacobian, and the residual."""
    if surface == POWERS:
        return spread(1.0), u, v, w, u * u + v * v + w * w, u * v, v * v, u * w, v * w, w * w
    distance, (nu, nv, nw), (a, b, c) = offset(surface, pose, u, v, w)
    return -nu, -nv, -nw, nv * w - nw * v, nw * u - nu * w, nu * v - nv * u, a, b, c, distance


def _from_sphere(bend: Lanes, u: Lanes, v: Lanes, w: Lanes) -> tuple[Lanes, Triple, Triple]:
    square = u * u + v * v + w * w
    nu, nv, nw = bend * u, 1.0 + bend * v, bend * w
    length = sqrt(nu * nu + nv * nv + nw * nw + 1e-34)  # the centre itself has no normal
    distance = (2.0 * v + bend * square) / (1.0 + length)
    unit = 1.0 / length
    slope = where(length > 1e-8, 0.5 * (square - distance * distance) * unit, square)
    return distance, (nu * unit, nv * unit, nw * unit), (slope, spread(0.0), spread(0.0))


def ellipse_axes(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, ...]:
    """The centre, the semi-axes, and the major axis's cosine and sine. NaN if the conic is no ellipse."""
    determinant, half = a * c - b * b, 0.5 * (c - a)
    gap = sqrt(half * half + b * b + 1e-60)
    steepest = 0.5 * (a + c) + gap
    level = where((a > 0.0) & (determinant > 0.0), a / determinant, np.nan)
    cosine, sine = where(half >= 0.0, gap + half, -b), where(half >= 0.0, -b, gap - half)
    length = sqrt(cosine * cosine + sine * sine)
    major, minor = sqrt(level * steepest / determinant), sqrt(level / steepest)
    return b / determinant, -level, major, minor, cosine / length, sine / length


def _from_ellipse(a: Lanes, b: Lanes, c: Lanes, u: Lanes, v: Lanes) -> tuple[Lanes, Triple, Triple]:
    center_u, center_v, major, minor, cosine, sine = ellipse_axes(a, b, c)
    x = cosine * (u - center_u) + sine * (v - center_v)
    y = cosine * (v - center_v) - sine * (u - center_u)
    along, across = _foot(major, minor, x, y)
    nx, ny = along * minor, across * major
    unit = 1.0 / sqrt(nx * nx + ny * ny)
    distance = ((x - major * along) * nx + (y - minor * across) * ny) * unit
    nu, nv = (cosine * nx - sine * ny) * unit, (sine * nx + cosine * ny) * unit
    u, v = u - distance * nu, v - distance * nv
    gentleness = 1.0 / ((a * u + b * v) * nu + (1.0 + b * u + c * v) * nv)
    slopes = 0.5 * u * u * gentleness, u * v * gentleness, 0.5 * v * v * gentleness
    return distance, (nu, nv, spread(0.0)), slopes


def _foot(major: Lanes, minor: Lanes, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine and sine of the nearest point of an upright ellipse.

    They are p/(s + gap) and q/s, for the s > 0 that makes them a unit vector. The inverse of that vector's
    length is concave in s, so Newton's method from below never overshoots.
    """
    gap = abs(major * major - minor * minor)
    p, q = major * x, minor * where(abs(y) > 1e-100, y, 1e-100)
    s = where(abs(q) > abs(p) - gap, abs(q), abs(p) - gap)
    for _ in range(_MOST_FOOT_STEPS):
        wide, narrow = 1.0 / (s + gap), 1.0 / s
        cosine, sine = p * wide, q * narrow
        square = cosine * cosine + sine * sine
        length = sqrt(square)
        if total(where(length > 1.0 + 1e-15, length, 0.0)) == 0.0:
            break
        s = s + (length - 1.0) * square / (cosine * cosine * wide + sine * sine * narrow)
    return cosine / length, sine / length
