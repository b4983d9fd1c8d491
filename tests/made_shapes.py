"""Made-up points on known shapes, and an independent fit of each by SciPy."""

import numpy as np
from scipy.optimize import brentq, least_squares

CASES = [
    ("line", 2),
    ("line", 3),
    ("plane", 3),
    ("circle", 2),
    ("circle", 3),
    ("sphere", 3),
    ("ellipse", 2),
    ("cylinder", 3),
]
ATTRIBUTES = ("center", "radius", "point", "normal", "direction", "semi_axes", "angle")


def points_on(shape, dimension, count, noise, seed=0, arc=2 * np.pi, length=3.0):
    """Of about unit size, in a random pose about the origin. Returns the points and the rotation."""
    random = np.random.default_rng(seed)
    turn, box = random.uniform(0, arc, count), random.uniform(-1, 1, (count, 3))
    ring = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    points = {
        "line": box * [1, 0, 0],
        "plane": box * [1, 1, 0],
        "circle": ring,
        "ellipse": ring * [1, 0.6, 0],
        "sphere": box / np.linalg.norm(box, axis=1, keepdims=True),
        "cylinder": ring + box * [0, 0, length / 2],
    }[shape][:, :dimension]
    rotation = np.linalg.qr(random.normal(size=(dimension, dimension)))[0]
    return (points + random.normal(0, noise, points.shape)) @ rotation, rotation


def numbers(fit):
    return np.hstack([getattr(fit, name) for name in ATTRIBUTES if hasattr(fit, name)])


def errors(fit):
    return np.hstack([fit.std_errors[name] for name in ATTRIBUTES if hasattr(fit, name)])


def ellipse_distances(points, center, semi_axes, angle):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    (a, b), found = semi_axes, []
    for x, y in abs((points - center) @ turn):
        t = brentq(
            lambda t, x=x, y=y: (b * b - a * a) * np.sin(t) * np.cos(t) + a * x * np.sin(t) - b * y * np.cos(t),
            0,
            np.pi / 2,
            xtol=1e-15,
        )
        found.append(np.copysign(np.hypot(x - a * np.cos(t), y - b * np.sin(t)), np.hypot(x / a, y / b) - 1))
    return np.array(found)


def by_scipy(fit, points, weights=1.0):
    """From a start beside `fit`: the numbers, their standard errors and the signed distances."""
    root = np.sqrt(weights * np.ones(len(points)))
    centroid = np.average(points, axis=0, weights=root**2)
    axis = getattr(fit, "direction" if fit.shape == "cylinder" else "normal", None)
    across = None if axis is None else np.linalg.svd(axis[None])[2][1:]

    def tilted(angles):
        vector = axis + angles @ across
        return vector / np.linalg.norm(vector)

    def model(p):
        if fit.shape in ("circle", "sphere"):
            return p, np.linalg.norm(points - p[:-1], axis=1) - p[-1]
        if fit.shape == "ellipse":
            return p, ellipse_distances(points, p[:2], p[2:4], p[4])
        if fit.shape == "plane":
            normal = tilted(p[1:])
            return np.r_[centroid + p[0] * normal, normal], (points - centroid) @ normal - p[0]
        direction, point = tilted(p[2:4]), fit.point + p[:2] @ across
        point = point + (centroid - point) @ direction * direction
        return np.r_[p[4], point, direction], np.linalg.norm(np.cross(points - point, direction), axis=1) - p[4]

    start = {"plane": np.zeros(3), "cylinder": np.r_[0, 0, 0, 0, numbers(fit)[0]]}.get(fit.shape, numbers(fit))
    found = least_squares(lambda p: model(p)[1] * root, start + 1e-3, "3-point", xtol=1e-15, ftol=1e-15, gtol=1e-15)
    covariance = np.linalg.inv(found.jac.T @ found.jac) * 2 * found.cost / (len(points) - len(start))
    slopes = np.array([model(found.x + h)[0] - model(found.x - h)[0] for h in 1e-6 * np.eye(len(start))]) / 2e-6
    return model(found.x)[0], np.sqrt(np.diag(slopes.T @ covariance @ slopes)), model(found.x)[1]
