import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kaiki.cli import main

TABLE = "身長,体重\n1,11\n2,19\n3,30\n4,41\n5,48\n"


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["--plot", "a.gif"], 2, ".png, .svg, .pdf"),
        (["--report", "a"], 2, ".html, .md, .tex, .xlsx"),
        (["--output", "a.txt"], 2, ".csv, .parquet"),
        (["--report", "nowhere/a.html"], 1, "folder"),
        (["--plot-kind", "box"], 2, "needs --plot"),
        (["--json", "--explain"], 2, "--report"),
    ],
)
def test_a_bad_request_is_refused_before_the_file_is_opened(run, options, code, words):
    assert words in run("describe", "absent.csv", *options, code=code).stderr


def test_nothing_is_written_if_one_output_would_replace_the_input(run):
    Path("in.csv").write_text(TABLE, "utf-8")
    run("describe", "in.csv", "--plot", "a.png", "--output", "./in.csv", code=2)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    assert Path("in.csv").read_text("utf-8") == TABLE


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_json_is_alone_on_stdout_beside_a_picture(run, suffix, start):
    result = run("describe", "-", "--json", "--plot", f"a.{suffix}", "--plot-kind", "zones", stdin=TABLE)
    assert json.loads(result.stdout)["pairs"][0]["population_covariance"] == 19.2
    assert Path(f"a.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(("charset", "lang", "words"), [("cp932", "ja", "傾き"), ("ascii", "en", "(x - xbar)^2")])
def test_a_narrow_console_gets_signs_spelled_out(charset, lang, words):
    def printed(*options):
        result = CliRunner(charset=charset).invoke(main, ["fit", "-", *options], input=TABLE.encode())
        assert result.exit_code == 0, result.exception
        return result.stdout

    assert words in printed("--derivation", "--lang", lang)
    assert json.loads(printed("--json"))["terms"][1]["name"] == "身長"
