"""Refusals, groups, streams and the compiled kernels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_shapes import CASES, errors, numbers, points_on
from numpy.testing import assert_allclose

from kaiki import KaikiError, geometry
from kaiki.numeric.kernel import Kernel
from kaiki.tables import from_columns
from kaiki.tables.memory import MemoryTable

STEPS = np.arange(12.0)[:, None]
FLAT = points_on("plane", 3, 12, 0)[0]


def code_of(job, *arguments, **options):
    with pytest.raises(KaikiError) as error:
        job(*arguments, **options)
    return error.value.message.code


@pytest.mark.parametrize(
    ("shape", "points", "code"),
    [
        ("circle", [[0, 1], [1, 3], [2, 5], [3, 7]], "collinear"),
        ("circle", STEPS * [0.1, 0.3] + 1e6, "collinear"),
        ("circle", (STEPS * [0.1, 0.3]).astype(np.float32), "collinear"),
        ("circle", STEPS * [0.1, 0.3, 0.7], "collinear"),
        ("circle", [[0, 0], [1, 1]] * 3, "collinear"),
        ("circle", [[0, 0], [1, 1]], "too_few_points"),
        ("circle", np.empty((0, 2)), "no_rows"),
        ("circle", np.full((4, 2), np.nan), "no_rows"),
        ("circle", [[0, 0], [1, 1], [np.inf, 2], [3, 1]], "infinite"),
        ("line", [[0, 0], [1, 1], [np.inf, 2], [3, 1]], "infinite"),
        ("line", [[0.1, 0.7]] * 5, "coincident"),
        ("line", [[0, 0], [0, 1], [1, 0], [1, 1]], "undetermined"),
        ("plane", STEPS * [0.1, 0.3, 0.7] + 5, "collinear"),
        ("plane", [[1, 2, 3]], "too_few_points"),
        ("sphere", FLAT + 100, "coplanar"),
        ("sphere", points_on("circle", 3, 12, 0)[0], "coplanar"),
        ("sphere", np.zeros((9, 3)), "coincident"),
        ("ellipse", STEPS * [1, 2], "collinear"),
        ("ellipse", [[2, 0], [0, 1], [-2, 0.5], [0, -1]] * 3, "undetermined"),
        ("cylinder", FLAT, "coplanar"),
        ("cylinder", STEPS * [1, 2, 3], "collinear"),
        ("cylinder", points_on("cylinder", 3, 5, 0)[0], "too_few_points"),
    ],
)
def test_refusals(shape, points, code):
    assert code_of(geometry.fit_shape, shape, points) == code


def test_refusals_of_the_linear_forms():
    wall = [[2, y, z] for y in range(3) for z in range(3)]
    assert code_of(geometry.fit_plane, wall, method="algebraic") == "upright"
    assert code_of(geometry.fit_circle, STEPS * [0.1, 0.3], method="algebraic") == "collinear"
    assert code_of(geometry.fit_cylinder, FLAT, method="algebraic") == "no_linear_form"


@pytest.mark.parametrize(
    ("points", "options", "code"),
    [
        (FLAT.T, {}, "choose_array_columns"),
        ([1, 2, 3], {}, "too_few_columns"),
        (FLAT, {"columns": "x,x"}, "bad_columns"),
        (FLAT, {"method": "taubin"}, "bad_choice"),
        (FLAT, {"threshold": -1}, "bad_threshold"),
        (FLAT, {"level": 95}, "bad_level"),
        (FLAT, {"weights": [1, 2]}, "unequal_lengths"),
    ],
)
def test_bad_requests(points, options, code):
    assert code_of(geometry.fit_circle, points, **options) == code


def test_notices_of_doubt():
    three = geometry.fit_circle([[0, 0], [2, 0], [0, 2]])
    assert [notice.code for notice in three.notices] == ["no_freedom"]
    assert three.to_dict()["std_errors"] == {"center": [None, None], "radius": None}
    straight = geometry.fit_circle(points_on("line", 2, 20, 0.01)[0])
    assert [notice.code for notice in straight.notices] == ["size_uncertain"]


def test_every_kind_of_source_gives_the_same_fit():
    points = points_on("sphere", 3, 20, 0.01)[0]
    kept, columns = points.copy(), dict(zip("xyz", points.T))
    shuffled = {"id": np.arange(20), "Z [mm]": points[:, 2], "X [mm]": points[:, 0], "Y [mm]": points[:, 1]}
    sources = [
        points.tolist(),
        np.asfortranarray(points),
        columns,
        pd.DataFrame(columns),
        pl.LazyFrame(columns),
        shuffled,
    ]
    for source in sources:
        assert_allclose(numbers(geometry.fit_sphere(source)), numbers(geometry.fit_sphere(points)), 0, 1e-14)
    assert np.array_equal(points, kept)


def test_points_that_were_changed_after_the_fit_are_noticed():
    points = points_on("circle", 2, 20, 0.01)[0]
    fit = geometry.fit_circle(points)
    points += 1
    assert code_of(lambda: fit.distances) == "data_changed"


def mixed_groups(shape, dimension):
    """Shuffled rows of three good groups, a short one, a blank one, an infinite one, and a row with no key."""
    good = [points_on(shape, dimension, 20 + k, 0.01, k)[0] * 10**k + 50 * k for k in range(3)]
    bad = [
        np.ones((1, dimension)),
        np.full((2, dimension), np.nan),
        np.vstack([good[0], good[0][:1] * np.inf]),
    ]
    sets = [*good, *bad, np.zeros((1, dimension))]
    labels = np.array([*"abcdef", None], object).repeat([len(each) for each in sets])
    order = np.random.default_rng(0).permutation(len(labels))
    return good, np.vstack(sets)[order], labels[order]


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_groups_are_their_own_fits_and_bad_ones_stop_nothing(shape, dimension):
    good, points, labels = mixed_groups(shape, dimension)
    fits = geometry.fit_groups(shape, points, by=labels)
    assert list(fits.keys) == list("abcdef")
    assert list(fits.status) == ["ok"] * 3 + ["too_few_points"] * 2 + ["infinite"]
    assert np.isnan(fits.rms[3:]).all()
    for key, own in zip("abc", good):
        alone = geometry.fit_shape(shape, own)
        assert_allclose([*numbers(fits[key]), *errors(fits[key])], [*numbers(alone), *errors(alone)], 1e-9)
        assert fits[key].form_error == pytest.approx(alone.form_error)
        assert_allclose(np.sort(fits.distances[labels == key]), np.sort(alone.distances), 0, 1e-11)
        assert_allclose(fits[key].distances, fits.distances[labels == key])
    assert code_of(fits.__getitem__, "d") == "too_few_points"
    entries = fits.to_dict()["fits"]
    assert (entries[4]["rms"], entries[4]["rows_skipped"]) == (None, 2)
    assert fits.to_polars()["rms"][0] == fits.rms[0]


def test_robust_groups_with_a_short_list_of_labels():
    ring = [[10, 0], [0, 10], [-10, 0], [0, -10], [6, 8], [-8, 6]]
    assert geometry.fit_groups("circle", ring, by=[1, 1, 1, 2, 2, 2]).radius == pytest.approx([10, 10])
    fits = geometry.fit_groups("circle", [[25, 3], *ring, *ring, [1, 1]], by=[2] * 7 + [1] * 7, robust=True)
    assert (fits.outliers, fits[1].outliers, fits[2].outliers) == ([0, 13], [13], [0])


class Trickle(MemoryTable):
    """A table that comes seven rows at a time."""

    def batches(self, numbers, labels=()):
        for batch in super().batches(numbers, labels):
            for start in range(0, len(batch.rows), 7):
                yield batch.take(slice(start, start + 7))


@pytest.mark.parametrize(
    ("shape", "dimension", "method"),
    [
        ("line", 3, "geometric"),
        ("plane", 3, "geometric"),
        ("plane", 3, "algebraic"),
        ("circle", 2, "algebraic"),
        ("sphere", 3, "algebraic"),
    ],
)
def test_one_pass_shapes_stream(monkeypatch, shape, dimension, method):
    monkeypatch.setattr("kaiki.models.geometry.source.Source.loaded", None)
    points = points_on(shape, dimension, 60, 0.01)[0] + 1e6
    points[13] = np.nan
    whole = from_columns({**dict(zip("xyz", points.T)), "g": np.arange(60) // 25})
    tables = whole, Trickle(whole.columns, 60)
    once, streamed = (geometry.fit_shape(shape, table, method=method) for table in tables)
    assert_allclose([*numbers(streamed), streamed.rms], [*numbers(once), once.rms], 1e-13)
    assert_allclose(streamed.distances, once.distances, 0, 1e-14)
    assert streamed.explain() == once.explain()
    once, streamed = (geometry.fit_groups(shape, table, by="g", method=method) for table in tables)
    assert_allclose([streamed.rms, streamed.form_error], [once.rms, once.form_error], 1e-12)


@pytest.mark.parametrize(("shape", "dimension"), [CASES[k] for k in (3, 4, 5, 6, 7)])
def test_compiled_kernels_agree_with_interpreted_ones(monkeypatch, shape, dimension):
    points, weights = points_on(shape, dimension, 2500, 0.01)[0], np.linspace(1, 2, 2500)
    fits = []
    for form in ("interpreted", "compiled"):
        monkeypatch.setattr(Kernel, "pick", lambda kernel, seconds, form=form: getattr(kernel, form))
        fits.append(geometry.fit_shape(shape, points, weights=weights))
    assert_allclose(*([*numbers(fit), *errors(fit), fit.form_error] for fit in fits), 0, 1e-13)


def test_the_corners_of_a_box_fit_three_cylinders():
    corners = [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (0, 3)]
    assert [notice.code for notice in geometry.fit_cylinder(corners).notices] == ["other_cylinder"]
    assert not geometry.fit_cylinder(points_on("cylinder", 3, 12, 0.001)[0]).notices
