import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_shapes import CASES, points_on

from kaiki import geometry
from kaiki.messages import LANGUAGES

EXAMPLES = Path(__file__).parents[2] / "examples"
RING = "x,y\n1,7\n2,6\n5,8\n7,7\n9,5\n3,7\n"


def test_json(run):
    found = json.loads(run("shape", "circle", "-", "--json", stdin=RING).stdout)
    assert (found["shape"], found["n"], found["outliers"], found["notices"]) == ("circle", 6, [], [])
    assert found["center"] == pytest.approx([4.739782, 2.983533])
    assert set(found["std_errors"]) == {"center", "radius"}


def test_the_working_of_a_circle(run):
    text = run("shape", "circle", "-", "--explain", stdin=RING).stdout
    for words in (
        "x² + y² + Ax + By + C = 0",
        "169  174  27",
        "LU factors",
        "x₀ = -A/2",
        "4.108762",
        "Converged  4.739782",
    ):
        assert words in text


def test_the_working_of_a_plane_in_japanese(run):
    rows = "x,y,z\n0,0,1\n1,0,3\n0,1,4\n1,1,7\n"
    text = run("shape", "plane", "-", "--method", "algebraic", "--explain", "--lang", "ja", stdin=rows).stdout
    for words in ("z = 2.5 x + 3.5 y + 0.75", "正規方程式", "LU 分解", "平面度"):
        assert words in text


def test_output_has_every_row_with_its_distance(run):
    found = json.loads(
        run("shape", "cylinder", EXAMPLES / "pipe.xyz", "--robust", "--json", "--output", "rows.csv").stdout
    )
    rows = pl.read_csv("rows.csv")
    assert len(rows) == 300
    assert (rows.filter("outlier")["row"] - 1).to_list() == found["outliers"]
    assert np.ptp(rows.filter(~pl.col("outlier"))["distance"].to_numpy()) == pytest.approx(found["form_error"])


def test_groups_combine_with_everything(run):
    options = [
        "--by",
        "hole",
        "--robust",
        "--sigma",
        "0.01",
        "--where",
        "x > 7.5",
        "--exclude",
        "10",
        "--explain",
    ]
    files = ["--output", "fits.csv", "--report", "fits.md"]
    text = run("shape", "circle", EXAMPLES / "holes.csv", *options, *files).stdout
    assert "hole = C" in text
    assert pl.read_csv("fits.csv").select("status", "n").rows() == [
        ("ok", 7),
        ("ok", 7),
        ("ok", 8),
        ("collinear", 3),
    ]


@pytest.mark.parametrize(("shape", "count"), [("sphere", 3), ("circle", 2)])
def test_a_column_of_point_numbers_is_not_taken_for_a_coordinate(run, shape, count):
    np.savetxt("p.csv", np.column_stack([np.arange(9) + 1, points_on(shape, count, 9, 0.01)[0]]), "%g", ",")
    command = run("shape", shape, "p.csv", code=2).stderr.partition("For example: kaiki ")[2].split()
    assert json.loads(run(*command, "--json").stdout)["radius"] == pytest.approx(1, abs=0.02)


def test_a_refusal_is_one_sentence(run):
    result = run("shape", "circle", "-", stdin="0 1\n1 3\n2 5\n3 7\n", code=1)
    assert "collinear" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(("shape", "dimension"), CASES)
def test_every_shape_explains_and_draws_itself(shape, dimension):
    name = "<b>$x_1$ & 50%"
    points = points_on(shape, dimension, 40, 0.01)[0]
    fit = geometry.fit_shape(shape, dict(zip([name, "高さ", "c"], points.T)), weights=np.linspace(1, 2, 40))
    for lang in LANGUAGES:
        assert name in fit.summary(lang)
        assert f"{fit.rms:.7g}" in fit.explain(lang)
    figures = {kind: draw() for kind, draw in fit.figures().items()}
    assert list(figures) == ["fit", "form", "distances"]
    data, *_, stems = figures["fit"].panels[0].layers
    assert data.at == pytest.approx(points)
    assert np.linalg.norm(stems.ends - stems.starts, axis=1) == pytest.approx(abs(fit.distances))


def test_roundness_is_magnified_by_the_factor_that_it_states():
    fit = geometry.fit_circle(EXAMPLES / "bore.csv")
    figure = fit.figures()["form"]()
    radii = np.linalg.norm(figure.panels[0].layers[0].at - fit.center, axis=1)
    assert radii - fit.radius == pytest.approx(figure.caption.arguments["factor"] * fit.distances)


def test_reports_and_plots(run):
    run(
        "shape",
        "plane",
        EXAMPLES / "plate.csv",
        "--report",
        "plate.html",
        "--plot",
        "plate.png",
        "--plot-kind",
        "form",
    )
    assert Path("plate.html").read_text().count("<img") == 3
    assert Path("plate.png").read_bytes().startswith(b"\x89PNG")
