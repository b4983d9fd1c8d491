import numpy as np
import pytest
from made_shapes import CASES, numbers, points_on
from numpy.testing import assert_allclose

from kaiki import KaikiError, geometry


def spoiled(shape, dimension, count, share, seed=0):
    points, random = points_on(shape, dimension, count, 0.002, seed)[0], np.random.default_rng(seed + 100)
    bad = np.sort(random.choice(count, int(share * count), replace=False))
    points[bad] = random.uniform(-2, 2, (len(bad), dimension))
    return points, bad


def test_one_outlier():
    points = [[10, 0], [0, 10], [-10, 0], [0, -10], [6, 8], [-8, 6], [-6, -8], [8, -6], [25, 3]]
    fit = geometry.fit_circle(points, robust=True)
    assert (fit.outliers, fit.n) == ([8], 8)
    assert_allclose(numbers(fit), [0, 0, 10], 0, 1e-14)
    assert fit.distances[8] == pytest.approx(np.hypot(25, 3) - 10)


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_half_are_outliers(shape, dimension):
    points, bad = spoiled(shape, dimension, 200, 0.5)
    fit = geometry.fit_shape(shape, points, robust=True)
    assert len(set(bad) ^ set(fit.outliers)) <= 3
    assert fit.outliers == np.flatnonzero(abs(fit.distances) > fit.threshold).tolist()
    assert_allclose(numbers(fit), numbers(geometry.fit_shape(shape, np.delete(points, fit.outliers, 0))), 0, 1e-10)


@pytest.mark.parametrize(("shape", "dimension"), CASES[:-1])
@pytest.mark.parametrize("count", [10, 60])
def test_clean_points_are_seldom_lost(shape, dimension, count):
    samples = [points_on(shape, dimension, count, 0.01, seed)[0] for seed in range(4)]
    assert sum(len(geometry.fit_shape(shape, points, robust=True).outliers) for points in samples) <= 1


def test_every_run_and_every_unit_gives_the_same_answer(each_form):
    points, bad = spoiled("plane", 3, 6000, 0.4)
    first, second, scaled = (geometry.fit_plane(points * unit, robust=True) for unit in (1, 1, 1e7))
    assert first.to_dict() == second.to_dict()
    assert first.outliers == scaled.outliers
    assert len(set(bad) ^ set(first.outliers)) < 25


@pytest.mark.parametrize("rival", ["cluster", "tighter circle", "sentinel"])
def test_outliers_that_agree_with_each_other(rival):
    other = {
        "cluster": np.random.default_rng(0).normal(3, 0.01, (80, 2)),
        "tighter circle": points_on("circle", 2, 80, 1e-5)[0] + 3,
        "sentinel": np.full((80, 2), -9.99e30),
    }[rival]
    fit = geometry.fit_circle(np.vstack([other, points_on("circle", 2, 120, 0.01)[0]]), robust=True)
    assert fit.outliers == list(range(80))


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_one_wild_value_among_a_few(shape, dimension):
    points = points_on(shape, dimension, 16, 0.001)[0]
    points[0, -1] = 1e38
    assert geometry.fit_shape(shape, points, robust=True).outliers == [0]


def test_one_face_of_a_box():
    random = np.random.default_rng(0)
    points = random.random((1500, 3))
    points[np.arange(1500), np.arange(1500) % 3] = random.normal(0, 0.001, 1500)
    fit = geometry.fit_plane(points, robust=True)
    assert fit.normal.max() > 0.9999
    assert 495 < fit.n < 520
    assert [notice.code for notice in fit.notices] == ["minority"]


def test_the_face_of_a_scanned_box(reference):
    pytest.importorskip("trimesh")
    """The face is warped by about a centimetre, and a side falls away from it for ten."""
    fit = geometry.fit_plane(reference / "wild/pointcloud/caixa7.ply", robust=True)
    assert 0.7 < fit.n / 8558 < 0.9
    assert fit.rms < 0.01
    assert fit.normal @ [0.3, -0.16, 0.94] > 0.995


def test_the_last_digit_of_a_gauge_makes_no_outliers():
    grid = np.array([[x, y, 2.0] for x in range(10) for y in range(10)])
    grid[::4, 2], grid[1::10, 2], grid[55, 2] = 2.01, 1.99, 2.3
    assert geometry.fit_plane(grid, robust=True).outliers == [55]


@pytest.mark.parametrize("share", [0.3, 0.7])
def test_threshold(share):
    points, bad = spoiled("circle", 2, 300, share)
    fit = geometry.fit_circle(points, threshold=0.01)
    assert fit.threshold == pytest.approx(0.01)
    assert fit.outliers == np.flatnonzero(abs(fit.distances) > 0.01).tolist()
    assert len(set(bad) ^ set(fit.outliers)) <= 4


def test_each_point_is_judged_by_its_own_sigma():
    sigma = np.where(np.arange(100) % 4, 0.001, 0.1)
    points = points_on("circle", 2, 100, 0)[0] * (1 + sigma * np.random.default_rng(0).normal(size=100))[:, None]
    points[1] *= 1.02
    assert geometry.fit_circle(points, sigma=sigma, robust=True).outliers == [1]


def test_counts_decide_which_points_are_the_majority():
    points = np.vstack([points_on("circle", 2, 10, 0.001)[0], 2 * points_on("circle", 2, 30, 0.001)[0]])
    assert geometry.fit_circle(points, counts=[9] * 10 + [1] * 30, robust=True).outliers == list(range(10, 40))


def test_outliers_keep_their_rows():
    points = points_on("circle", 2, 30, 0.001)[0]
    points[2], points[20] = np.nan, 5
    fit = geometry.fit_circle(points, robust=True, exclude=1, method="algebraic")
    assert fit.outliers == [20]
    assert np.flatnonzero(np.isnan(fit.distances)).tolist() == [0, 2]


@pytest.mark.parametrize("options", [{"robust": True}, {"threshold": 0.1}])
@pytest.mark.parametrize(
    ("points", "code"), [([[k, 2 * k] for k in range(20)], "collinear"), ([[1, 1]] * 20, "coincident")]
)
def test_degenerate_points_are_still_refused(points, code, options):
    with pytest.raises(KaikiError) as error:
        geometry.fit_circle(points, **options)
    assert error.value.message.code == code
