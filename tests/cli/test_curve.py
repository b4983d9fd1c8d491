import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
COOLING = EXAMPLES / "cooling.csv"


def test_json_says_which_name_is_which(run):
    found = json.loads(run("curve", COOLING, "a*exp(-minutes/tau) + c", "--json", "--predict", 5).stdout)
    assert (found["variables"], found["parameters"]) == ({"minutes": "minutes"}, ["a", "tau", "c"])
    assert found["terms"][1]["ci_low"] < 11 < found["terms"][1]["ci_high"]
    assert found["predictions"][0]["at"] == 5


def test_steering(run):
    steering = ["--fix", "offset=21", "--bound", "rate=0.1:", "--start", "amplitude=50,rate=0.2"]
    terms = json.loads(run("curve", COOLING, "decay", *steering, "--json").stdout)["terms"]
    assert [(term["estimate"], term["std_error"]) for term in terms[1:]] == [(0.1, None), (21, None)]


def test_files_that_a_fit_writes(run):
    run("curve", COOLING, "decay", "--output", "rows.csv", "--report", "fit.html", "--save", "model.json")
    rows = list(csv.DictReader(Path("rows.csv").read_text("utf-8-sig").splitlines()))
    assert float(rows[3]["fitted"]) + float(rows[3]["residual"]) == pytest.approx(float(rows[3]["temperature"]))
    assert "Half-life" in Path("fit.html").read_text()
    assert json.loads(Path("model.json").read_text())["kind"] == "curve"


def test_groups(run):
    fits = json.loads(run("curve", EXAMPLES / "doses.csv", "4pl", "--by", "drug", "--json").stdout)["fits"]
    assert [(fit["key"], fit["status"], fit["n"]) for fit in fits] == [("A", "ok", 16), ("B", "ok", 16)]


def test_the_list(run):
    assert "ミカエリス・メンテン式" in run("curve", "--list", "--lang", "ja").stdout
    assert len(json.loads(run("curve", "--list", "--json").stdout)["curves"]) == 13


def test_exit_codes(run):
    assert "--list" in run("curve", COOLING, code=2).stderr
    assert "--list only" in run("curve", "--list", "--fix", "a=1", code=2).stderr
    assert "row 1," in run("curve", COOLING, "a*log(x)", code=1).stderr
    assert "-y english 'a*x^b'" in run("curve", EXAMPLES / "exam.csv", "a*x^b", "-y", "english", code=2).stderr


def test_a_search_compiles_nothing():
    script = (
        "import sys, kaiki; kaiki.fit_curve('a*exp(-((x-m)/s)^2) + b*exp(-((x-n)/t)^2) + c', data=sys.argv[1]);"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, EXAMPLES / "spectrum.csv"]).strip() == b"False"
