import numpy as np
import pytest

from kaiki.report.density import MOST_POINTS, Cloud, thinned
from kaiki.report.figure import Points


def test_a_few_points_are_all_kept_with_their_rows():
    cloud = Cloud()
    cloud.add([np.array([1.0, np.nan, 3]), np.array([4.0, 5, 6])], np.array([7, 8, 9]))
    (points,) = cloud.layers()
    assert (points.at.tolist(), points.rows.tolist()) == ([[1, 4], [3, 6]], [7, 9])


@pytest.mark.parametrize("scale", [1, 1e-300, 1e300])
def test_many_become_a_density_in_which_an_outlier_stays_a_point(scale):
    at = np.random.default_rng(0).normal(size=(100_000, 2))
    at[777] = 9, -9
    density, lone = thinned(Points(at * scale))
    assert density.counts.sum() == len(at)
    assert 777 in lone.rows and len(lone.rows) < MOST_POINTS
    np.testing.assert_array_equal(lone.at, at[lone.rows] * scale)


def test_batches_that_widen_the_grid_give_the_histogram_of_the_whole():
    x, y = np.arange(60_000.0) ** 2, np.random.default_rng(0).normal(size=60_000)
    cloud = Cloud()
    for part in np.split(np.arange(60_000), 6):
        cloud.add([x[part], y[part]], part)
    density = cloud.layers()[0]
    expected, *_ = np.histogram2d(x, y, density.counts.shape, np.transpose([density.start, density.end]))
    np.testing.assert_array_equal(density.counts, expected)
