"""Geometric fits of shapes, with their standard errors and form errors, beside peers that give neither."""

import tempfile
from contextlib import suppress
from pathlib import Path

import circle_fit
import numpy as np
import polars as pl
import pyransac3d
from harness import Case, python

from kaiki import geometry

random = np.random.default_rng(0)


def circles(count, size):
    turn = random.uniform(0, 2 * np.pi, (count, size))
    ring = np.stack([np.cos(turn), np.sin(turn)], axis=-1) * random.uniform(4, 6, (count, 1, 1))
    return ring + random.uniform(-100, 100, (count, 1, 2)) + random.normal(0, 0.05, ring.shape)


def plane(size, outliers=0.0):
    points = random.uniform(-10, 10, (size, 3))
    on = random.random(size) >= outliers
    points[on, 2] = points[on, :2] @ [0.3, -0.2] + random.normal(0, 0.01, on.sum())
    return points


def covariance_plane(points):
    return np.linalg.eigh(np.cov(points.T))[1][:, 0]


def robust_peers(points):
    """Each is given a threshold of three standard deviations, which kaiki is not."""
    peers = {"pyRANSAC-3D": lambda: pyransac3d.Plane().fit(points, 0.03)}
    with suppress(ImportError):
        import open3d

        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        peers["Open3D"] = lambda: cloud.segment_plane(0.03, 3, 1000)
    return peers


def circle_case(name, given, points):
    return Case(name, lambda: geometry.fit_circle(given), {"circle-fit": lambda: circle_fit.standardLSQ(points)})


def cases():
    (points,) = circles(1, 1_000_000)
    yield circle_case("circle, 1e6 points", points, points)
    yield circle_case("circle, 1e6 points in a frame", pl.DataFrame(points, ["x", "y"]), points)
    yield circle_case("circle, 50 points", points[:50], points[:50])

    sets = circles(10_000, 50)
    rows, labels = sets.reshape(-1, 2), np.arange(10_000).repeat(50)
    loop = {"a loop over circle-fit": lambda: [circle_fit.standardLSQ(each) for each in sets]}
    yield Case("10,000 circles of 50 points", lambda: geometry.fit_groups("circle", rows, by=labels), loop)

    points = plane(10_000_000)
    peer = {"numpy.cov with eigh": lambda: covariance_plane(points)}
    yield Case("plane, 1e7 points", lambda: geometry.fit_plane(points), peer)

    points = plane(1_000_000, outliers=0.3)
    yield Case("robust plane, 1e6 points", lambda: geometry.fit_plane(points, robust=True), robust_peers(points))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        pl.DataFrame(sets[0], ["x", "y"]).write_csv(path, float_precision=4)
        read = f"numpy.loadtxt({str(path)!r}, delimiter=',', skiprows=1)"
        script = f"import circle_fit, numpy; circle_fit.standardLSQ({read})"
        yield Case(
            "kaiki shape circle, 50 rows",
            python("-m", "kaiki", "shape", "circle", path),
            {"circle-fit": python("-c", script)},
            {"import numpy": python("-c", "import numpy")},
        )
        pl.DataFrame(plane(5_000_000), ["x", "y", "z"]).write_csv(path, float_precision=4)
        script = f"import numpy, pandas; numpy.linalg.eigh(pandas.read_csv({str(path)!r}).cov())"
        command = python("-m", "kaiki", "shape", "plane", path)
        yield Case("kaiki shape plane, 5e6 rows", command, {"pandas with eigh": python("-c", script)})
