import io
import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kaiki


@pytest.fixture
def model(run):
    rows = [f"2024-03-{day:02},{'ab'[day % 2]},{day * 2 + day % 3}" for day in range(1, 13)]
    Path("data.csv").write_text("\n".join(["day,g,y", *rows]))
    Path("new.csv").write_text("id,g,day\n7,b,2024-03-05\n8,,2024-03-06\n9,a,2024-04-01\n")
    run("fit", "data.csv", "y ~ day + g", "--save", "model.json")
    return kaiki.fit_formula("y ~ day + g", "data.csv")


def test_each_row_is_predicted_on_the_saved_time_axis(model, run):
    result = run("predict", "model.json", "new.csv")
    rows = pd.read_csv(io.StringIO(result.stdout))
    assert list(rows.id) == [7, 8, 9] and list(rows.extrapolated) == [False, False, True]
    expected = model.predict({"day": ["2024-03-05", "2024-04-01"], "g": ["b", "a"]}, intervals=True)
    assert_allclose(rows.loc[[0, 2], "fit":"pi_high"].T, expected)
    assert "1 row with a missing value" in result.stderr


def test_files_and_json_hold_the_same(model, run):
    entries = json.loads(run("predict", "model.json", "new.csv", "--json", "--output", "out.parquet").stdout)
    assert entries["predictions"][0]["at"] == {"day": "2024-03-05", "g": "b"}
    assert entries["predictions"][2]["pi_low"] == pd.read_parquet("out.parquet").pi_low[2]


@pytest.mark.parametrize(("text", "named"), [("g,z\na,1\n", "day"), ("day,g\n2024-03-01,c\n", "“c”")])
def test_a_missing_column_or_an_unseen_level_writes_nothing(model, run, text, named):
    Path("bad.csv").write_text(text)
    assert named in run("predict", "model.json", "bad.csv", "--output", "out.csv", code=1).stderr
    assert not Path("out.csv").exists()


def test_nothing_is_saved_over_the_data_or_for_groups(model, run):
    run("fit", "data.csv", "y ~ day", "--save", "data.csv", code=2)
    assert "one model" in run("fit", "data.csv", "y ~ day", "--by", "g", "--save", "m.json", code=2).stderr
    assert Path("data.csv").read_text().startswith("day")


def test_a_column_of_readings_is_inverted(run):
    Path("readings.csv").write_text("sample,signal\nA,3\nB,\nC,9\n")
    saved = Path(__file__).parents[1] / "models" / "saved" / "linear.json"
    rows = pd.read_csv(io.StringIO(run("predict", saved, "readings.csv", "--invert", "signal").stdout))
    assert_allclose(rows.loc[0, "x":"high"].astype(float), [31.098192440142682, 28.073988328990417, 34.857587197458166])
    assert list(rows.solutions) == [1, 0, 1] and list(rows.extrapolated) == [False, False, True]
    entries = json.loads(run("predict", saved, "readings.csv", "--invert", 2, "--json").stdout)
    assert [entry["y"] for entry in entries["inversions"]] == [3, None, 9]
