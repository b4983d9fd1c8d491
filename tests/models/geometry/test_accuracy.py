"""Fits against published answers and independent solvers."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from made_shapes import CASES, by_scipy, ellipse_distances, errors, numbers, points_on
from numpy.testing import assert_allclose

from kaiki import geometry

SHORT_ARC = [
    [100.2, 0],
    [99.7, 3.7],
    [99.9, 7.5],
    [99.2, 11.2],
    [99.1, 14.9],
    [98.0, 18.6],
    [97.7, 22.3],
    [96.5, 25.9],
]
WALL = [[x, k % 3, k // 3] for k, x in enumerate([2.01, 1.99, 2.0, 1.99, 2.01, 2.01, 2.01, 2.0, 1.99])]


@pytest.mark.parametrize("folder", ["circle2d", "line2d", "line3d", "plane", "sphere", "cylinder"])
def test_nist_pairs(reference, folder):
    files = sorted((reference / "nist/geometry" / folder).glob("*.ds"))
    assert files
    for file in files:
        points, truth = np.loadtxt(file, skiprows=1), np.loadtxt(file.with_suffix(".fit"))
        size, shape = np.ptp(points, axis=0).max(), folder.removesuffix("2d").removesuffix("3d")
        for source, tolerance in ((file, 1e-14), (points, 1e-11)):
            fit = geometry.fit_shape(shape, source)
            axis = getattr(fit, "direction", getattr(fit, "normal", None))
            misses = [] if axis is None else [*np.cross(axis, truth[3:6]) * size]
            if hasattr(fit, "radius"):
                misses.append(2 * fit.radius - truth[-1])
            misses += [*fit.center - truth[:3]] if hasattr(fit, "center") else [*np.cross(fit.point - truth[:3], axis)]
            assert np.abs(misses).max() < tolerance * max(size, abs(points).max() * (source is file)), file.name
        if folder == "circle2d":
            moving = np.ptp(points, axis=0) > 0
            flat = geometry.fit_circle(points[:, moving])
            assert_allclose([*flat.center, 2 * flat.radius], [*truth[:3][moving], truth[-1]], 0, 1e-11 * size)
            assert flat.std_errors["radius"] == pytest.approx(fit.std_errors["radius"], rel=1e-6, abs=1e-14)


def test_published_circles_and_ellipse(reference):
    folder = reference / "published"
    answers = json.loads((folder / "answers.json").read_text())
    for name, method in (
        ("ggs_circle_6", "geometric"),
        ("ggs_circle_6", "algebraic"),
        ("pratt_circle_4", "algebraic"),
    ):
        fit, answer = geometry.fit_circle(folder / f"{name}.csv", method=method), answers[name][method]
        assert_allclose([*fit.center, fit.radius], [*answer["center"], answer["radius"]], 0, 1e-6)
    assert geometry.fit_circle(folder / "pratt_circle_4.csv").rms < answers["pratt_circle_4"]["hyper"]["sigma"]
    fit, answer = geometry.fit_ellipse(folder / "ggs_ellipse_8.csv"), answers["ggs_ellipse_8"]["geometric"]
    assert_allclose([*numbers(fit), fit.rss], np.hstack(list(answer.values())), 0, 5e-5)


def test_scanned_sphere(reference):
    path = reference / "wild/pointcloud/gomb.csv"
    fit = geometry.fit_sphere(path, columns="2,3,4")
    assert fit.n == 164
    assert_allclose(numbers(fit), by_scipy(fit, np.loadtxt(path, delimiter=",")[:, 1:])[0], 0, 1e-3)


def test_short_arc():
    fit = geometry.fit_circle(SHORT_ARC)
    assert_allclose(numbers(fit), [-6.672223637038372, -1.1168595504714285, 106.74680622733413], 1e-12)
    assert_allclose(errors(fit), [30.91828670437932, 4.283164078463795, 31.09369168472124], 1e-12)
    assert fit.rss == pytest.approx(0.309269367889628, rel=1e-13)


def test_a_tiny_arc_keeps_its_digits():
    turn = np.linspace(0, 1e-4, 12)
    points = 1e4 * np.column_stack([np.sin(turn), -2 * np.sin(turn / 2) ** 2])
    points[:, 1] += np.random.default_rng(1).normal(0, 1e-7, 12)
    fit = geometry.fit_circle(points)
    with mpmath.workdps(60):
        p = mpmath.matrix(numbers(fit).tolist())
        for _ in range(8):
            rows = [(x - p[0], y - p[1], mpmath.hypot(x - p[0], y - p[1])) for x, y in points.tolist()]
            slopes = mpmath.matrix([[x / r, y / r, 1] for x, y, r in rows])
            p += mpmath.lu_solve(slopes, mpmath.matrix([r - p[2] for _, _, r in rows]))
        assert fit.radius == pytest.approx(float(p[2]), rel=1e-10)


def test_wall():
    assert_allclose(geometry.fit_plane(WALL).normal, [0.9999986108027404, 0.0016668510998775088, 0], 1e-12)


def test_a_thin_strip_keeps_its_normal():
    points = points_on("plane", 3, 30, 1e-12)[0] @ np.diag([1, 1e-5, 1e-5]) @ points_on("plane", 3, 1, 0, seed=3)[1]
    fit = geometry.fit_plane(points)
    with mpmath.workdps(60):
        exact = mpmath.matrix(points.tolist())
        centred = exact - mpmath.ones(30, 30) * exact / 30
        normal = np.array(mpmath.eigsy(centred.T * centred)[1][:, 0].tolist(), float).ravel()
    assert np.linalg.norm(np.cross(fit.normal, normal)) < 1e-14


@pytest.mark.parametrize(("shape", "dimension"), [CASES[k] for k in (2, 3, 5, 6, 7)])
@pytest.mark.parametrize("weighted", [False, True])
def test_against_scipy(shape, dimension, weighted):
    points = points_on(shape, dimension, 25, 0.01, arc=4)[0] + 3
    weights = np.random.default_rng(2).uniform(0.2, 5, 25) if weighted else None
    fit = geometry.fit_shape(shape, points, weights=weights)
    values, std_errors, distances = by_scipy(fit, points, 1.0 if weights is None else weights)
    assert_allclose(numbers(fit), values, 0, 1e-8)
    assert_allclose(errors(fit), std_errors, 1e-5)
    assert_allclose(fit.distances, distances, 0, 1e-8)
    assert fit.form_error == pytest.approx(np.ptp(distances))
    assert fit.rms == pytest.approx(np.sqrt(np.average(distances**2, weights=weights)))


@pytest.mark.parametrize("dimension", [2, 3])
def test_lines_against_the_svd(dimension):
    points = points_on("line", dimension, 40, 0.02)[0]
    fit, centred = geometry.fit_line(points), points - points.mean(axis=0)
    direction = np.linalg.svd(centred)[2][0]
    gaps = np.linalg.norm(centred - np.outer(centred @ direction, direction), axis=1)
    assert_allclose(fit.direction, direction * np.sign(direction[abs(direction).argmax()]), 1e-13)
    assert_allclose(abs(fit.distances), gaps, 0, 1e-14)
    assert fit.form_error == pytest.approx(2 * gaps.max() if dimension == 3 else np.ptp(centred @ fit.normal))


def test_circle_in_space():
    points = points_on("circle", 3, 30, 0.01, arc=3)[0]
    fit = geometry.fit_circle(points)
    height = (points - fit.center) @ fit.normal
    radial = np.linalg.norm(np.cross(points - fit.center, fit.normal), axis=1) - fit.radius
    assert_allclose(fit.distances, np.copysign(np.hypot(radial, height), radial), 0, 1e-14)
    assert fit.form_error == pytest.approx(np.ptp(radial))
    assert_allclose([radial.sum(), height.sum()], 0, atol=1e-13)  # two of the conditions for a minimum


@pytest.mark.parametrize(("shape", "dimension"), [("line", 2), ("plane", 3), ("circle", 2), ("sphere", 3)])
def test_algebraic_forms_are_regressions(shape, dimension):
    points = points_on(shape, dimension, 20, 0.02, arc=3)[0] * 5 + 7
    weights = np.random.default_rng(4).uniform(0.5, 2, 20)
    flat = shape in ("line", "plane")
    terms, target = (points[:, :-1], points[:, -1]) if flat else (points, -(points**2).sum(axis=1))
    oracle = sm.WLS(target, sm.add_constant(terms, prepend=False), weights).fit()

    def derived(p):
        if flat:
            return np.r_[-p[:-1], 1] / np.linalg.norm(np.r_[p[:-1], 1])
        return np.r_[-p[:-1] / 2, np.sqrt(p[:-1] @ p[:-1] / 4 - p[-1])]

    slopes = np.array(
        [derived(oracle.params + h) - derived(oracle.params - h) for h in 1e-6 * np.eye(len(oracle.params))]
    )
    fit = geometry.fit_shape(shape, points, method="algebraic", weights=weights)
    values, std_errors = (fit.normal, fit.std_errors["normal"]) if flat else (numbers(fit), errors(fit))
    assert_allclose(fit.coefficients, oracle.params, 1e-11)
    assert_allclose(fit.std_errors["coefficients"], oracle.bse, 1e-10)
    assert_allclose(abs(values), abs(derived(oracle.params)), 1e-11)
    assert_allclose(std_errors, np.sqrt(np.diag(slopes.T @ oracle.cov_params() @ slopes)) / 2e-6, 1e-6)
    true = (points - fit.point) @ fit.normal if flat else np.linalg.norm(points - fit.center, axis=1) - fit.radius
    assert_allclose(fit.distances, true, 0, 1e-13)
    assert fit.rms == pytest.approx(np.sqrt(np.average(true**2, weights=weights)))


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_typed_far_off_coordinates_lose_nothing(tmp_path, shape, dimension):
    steps = np.rint(points_on(shape, dimension, 20, 0.003)[0] * 1e4).astype(int)
    path = tmp_path / "survey.csv"
    path.write_text("\n".join(",".join(f"{float(Fraction(int(k), 10**4) + 10**9):.4f}" for k in row) for row in steps))
    for method in geometry.METHODS[: 1 + (shape != "cylinder" and (dimension == 2 or shape in ("plane", "sphere")))]:
        near, far = (geometry.fit_shape(shape, source, method=method) for source in (steps / 1e4, path))
        assert_allclose(far.distances, near.distances, 0, 1e-13)
        assert_allclose(errors(far), errors(near), 1e-9)


@pytest.mark.parametrize(("shape", "dimension"), CASES)
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_and_row_order_change_nothing(shape, dimension, unit):
    points = points_on(shape, dimension, 30, 0.01)[0]
    plain, scaled = geometry.fit_shape(shape, points), geometry.fit_shape(shape, points[::-1] * unit)
    assert_allclose(scaled.distances[::-1] / unit, plain.distances, 0, 1e-13)
    assert scaled.rms / unit == pytest.approx(plain.rms, rel=1e-12)


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_kinds_of_weight(shape, dimension):
    points, counts = points_on(shape, dimension, 15, 0.01)[0], np.arange(15) % 4
    counted, repeated = (
        geometry.fit_shape(shape, points, counts=counts),
        geometry.fit_shape(shape, points.repeat(counts, 0)),
    )
    assert counted.n == repeated.n
    assert_allclose([*numbers(counted), *errors(counted)], [*numbers(repeated), *errors(repeated)], 1e-9)
    assert counted.form_error == pytest.approx(repeated.form_error)
    known, doubled = (geometry.fit_shape(shape, points, sigma=sigma) for sigma in (0.01, 0.02))
    assert_allclose(2 * errors(known), errors(doubled), 1e-9)
    assert known.to_dict()["chi_square"] == pytest.approx((known.distances**2).sum() / 1e-4)
    if dimension == 2 or shape not in ("line", "circle"):
        assert_allclose(errors(known) * known.residual_sd, errors(geometry.fit_shape(shape, points)), 1e-9)


def test_exact_points_give_exact_zeros():
    fit = geometry.fit_circle([[3, 4], [5, 0], [-4, 3], [0, -5], [-3, -4]])
    assert (fit.center.tolist(), fit.rms, fit.form_error, fit.std_errors["radius"]) == ([0, 0], 0, 0, 0)
    assert fit.equation == "x² + y² = 5²"


def test_a_point_at_the_centre_is_no_trap():
    """By symmetry the centre and both axes are stationary, and the minima lie on the diagonals."""
    fit = geometry.fit_circle([[1, 0], [0, 1], [-1, 0], [0, -1], [0, 0]])
    assert abs(fit.center[0]) == pytest.approx(abs(fit.center[1]))
    assert fit.rss < 0.59


def test_distances_deep_inside_an_ellipse():
    turn = np.linspace(0, 6, 20)
    rim = np.column_stack([3 * np.cos(turn), np.sin(turn)])
    inner = np.array([[0.01, 1e-9], [2.66, 1e-6], [2.7, 1e-3], [-1, 0.2], [40, 3]])
    fit = geometry.fit_ellipse(np.vstack([rim, inner]), weights=[1] * 20 + [1e-30] * 5)
    assert_allclose(fit.distances[20:], ellipse_distances(inner, [0, 0], [3, 1], 0), 0, 1e-11)


@pytest.mark.parametrize("method", geometry.METHODS)
@pytest.mark.parametrize("curve", [np.cosh, np.square, np.sign])
def test_an_ellipse_fit_is_always_an_ellipse(method, curve):
    t = np.linspace(-1, 1, 14)
    fit = geometry.fit_ellipse(np.column_stack([np.sinh(t) if curve is np.cosh else t, curve(t)]), method=method)
    assert np.isfinite(numbers(fit)).all()
    assert fit.semi_axes[0] >= fit.semi_axes[1] > 0
    if method == "geometric" and curve is np.cosh:
        assert [notice.code for notice in fit.notices] == ["no_nearest_ellipse"]


def test_a_round_ellipse_has_no_angle():
    turn = np.arange(9.0)
    fit = geometry.fit_ellipse(np.column_stack([np.cos(turn), np.sin(turn)]))
    assert_allclose(fit.semi_axes, 1)
    assert fit.angle == 0
    assert np.isnan(fit.std_errors["angle"])


@pytest.mark.parametrize(("length", "arc"), [(200, 6.28), (0.05, 6.28), (3, 3.14), (50, 3.14)])
def test_cylinders_in_random_poses(length, arc):
    for seed in range(8):
        points, rotation = points_on("cylinder", 3, 40, 1e-3, seed, arc, length)
        truth = np.linalg.norm(np.cross(points, rotation[2]), axis=1) - 1
        assert geometry.fit_cylinder(points).rss <= truth @ truth


def test_intervals_cover_on_a_quarter_circle():
    turn = np.tile(np.linspace(0, np.pi / 2, 20), 2000)
    points = np.column_stack([np.cos(turn), np.sin(turn)]) + np.random.default_rng(0).normal(0, 0.005, (40_000, 2))
    fits = geometry.fit_groups("circle", points, by=np.arange(2000).repeat(20))
    assert 0.93 < np.mean(abs(fits.radius - 1) < 2.1098 * fits.std_errors["radius"]) < 0.97
    assert fits[0].intervals["radius"][1] == pytest.approx(fits.radius[0] + 2.1098 * fits.std_errors["radius"][0])


def test_a_contour_from_opencv():
    contour = np.array([[[13, 24]], [[14, 17]], [[5, 20]], [[10, 25]]], np.int32)
    circle = geometry.fit_circle(contour, weights=[1, 2, 3, 4])
    assert_allclose([*circle.center, circle.radius], [10, 20, 5], rtol=1e-14)
