import csv
import json
from pathlib import Path

import numpy as np
import pytest

import kaiki
from kaiki.models.trendlines.design import KINDS
from kaiki.report.figure import Line

DECAY = Path(__file__).parents[2] / "examples" / "decay.csv"
GROUPS = "g,x,y\n" + "".join(f"a,{x},{2**x}\nb,{x},{3 * x - 5}\n" for x in range(1, 8)) + "c,1,1\n"


def test_no_kind_compares_them_in_one_table_and_one_plot(run):
    text = run("trend", DECAY, "--plot", "all.svg", "--output", "all.csv", "--predict", 120).stdout
    assert "248.2457" in text and "260.6792" in text and "43.08792" in text
    assert Path("all.svg").stat().st_size > 0
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert [row["kind"] for row in rows][:2] == ["exponential", "power"]


def test_json_is_the_same_in_both_languages(run, each_form):
    english, japanese = (run("trend", DECAY, "--json", "--lang", lang).stdout for lang in ("en", "ja"))
    assert english == japanese
    assert {"key", "status", "terms", "r_squared", "aicc"} <= json.loads(english)["fits"][0].keys()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_explains_itself_and_has_its_pictures(run, kind):
    assert "近似" in run("trend", DECAY, "--kind", kind, "--derivation", "--lang", "ja").stdout
    fit = kaiki.fit_trendline(data=DECAY, kind=kind)
    assert all(draw().panels[0].layers for draw in fit.figures().values())


def test_the_working_of_a_fit_on_logs_goes_there_and_back(run):
    text = run("trend", DECAY, "--kind", "power", "--explain").stdout
    assert text.index("ln y = ln a + b ln x") < text.index("-2.035768 x + 13.13449") < text.index("a = e^13.13449")


def test_the_forecast_extends_the_curve_and_needs_a_picture(run):
    fit = kaiki.fit_trendline(data=DECAY, kind="linear", forward=100, backward=20)
    curve = next(layer for layer in fit.figures()["fit"]().panels[0].layers if isinstance(layer, Line)).through
    np.testing.assert_allclose(curve[[0, -1]], [[30, fit.predict(30)], [400, fit.predict(400)]])
    assert "--plot" in run("trend", DECAY, "--forward", 5, code=2).stderr


def test_output_has_residuals_in_y(run):
    run("trend", DECAY, "--kind", "exponential", "--output", "rows.csv")
    row = next(csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines()))
    assert float(row["fitted"]) + float(row["residual"]) == pytest.approx(120, rel=1e-14)


def test_one_kind_by_group(run):
    fits = json.loads(run("trend", "-", "--by", "g", "--kind", "exponential", "--json", stdin=GROUPS).stdout)["fits"]
    assert [fit["status"] for fit in fits] == ["ok", "not_positive", "too_few_rows"]
    assert fits[0]["terms"][1]["estimate"] == pytest.approx(np.log(2))


def test_a_comparison_for_each_group(run):
    a, b, c = json.loads(run("trend", "-", "--by", "g", "--json", stdin=GROUPS).stdout)["fits"]
    assert (a["fits"][0]["key"], b["fits"][0]["key"], c["status"]) == (
        "exponential",
        "linear",
        "too_few_rows",
    )
    assert "g = b" in run("trend", "-", "--by", "g", "--output", "best.csv", "--report", "r.html", stdin=GROUPS).stdout
    assert "b,ok,linear" in Path("best.csv").read_text("utf-8-sig")


def test_only_one_trendline_can_be_saved(run):
    assert "--kind" in run("trend", DECAY, "--save", "m.json", code=2).stderr
    run("trend", DECAY, "--kind", "power", "--save", "m.json")
    assert kaiki.load("m.json").kind == "power"


def test_a_value_without_a_logarithm_is_an_error_that_names_its_row(run):
    result = run("trend", "-", "--kind", "power", "--lang", "ja", stdin="x,y\n1,2\n2,-1\n3,4\n", code=1)
    assert "行番号 2" in result.stderr
