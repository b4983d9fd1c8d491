"""Every pair of a command's options works or is refused in a sentence, and neither is ignored in silence."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from kaiki.cli import main

X, Y = "<b>$x_1$ & 50%", "食費（円）"
COMMANDS = {
    "fit": ["fit", "data.csv", "-x", X, "-y", Y],
    "describe": ["describe", "data.csv", "-x", X, "-x", Y],
    "from-sums": ["from-sums", "--n=9", "--mean-x=3", "--mean-y=5", "--sxx=10", "--sxy=20", "--syy=50"],
    "trend": ["trend", "data.csv", "-x", "日付", "-y", Y, "--kind=exponential"],
    "curve": ["curve", "data.csv", "a*exp(b*x) + c", "-x", X, "-y", Y, "--start=b=0.1"],
    "shape": ["shape", "circle", "data.csv", "--columns=u,v"],
    "predict": ["predict", "model.json", "data.csv"],
}
VALUES = {
    "--weights": "1/s^2",
    "--sigma": "s",
    "--counts": "k",
    "--sigma-x": "s",
    "--deming": "2",
    "--se": "hc3",
    "--cluster": "batch",
    "--lags": "2",
    "--degree": "3",
    "--intercept": "2",
    "--predict": "4.5",
    "--invert": "6",
    "--replicates": "3",
    "--new-weight": "2",
    "--new-sigma": "0.3",
    "--anova": "type2",
    "--compare": f"{Y} ~ 1",
    "--test": "Intercept = 1",
    "--level": "0.8",
    "--by": "群",
    "--window": "8",
    "--where": "u > -4",
    "--exclude": "2,5-6",
    "--lang": "ja",
    "--bound": "a=:1",
    "--fix": "c=2",
    "--method": "algebraic",
    "--threshold": "0.03",
    "--quartiles": "halves",
    "--class-width": "7",
    "--class-start": "-1",
    "--x-name": X,
    "--y-name": Y,
    "--save": "out.json",
    "--output": "out.csv",
}
# Pictures are slow, the reader has tests of its own, and the rest choose the data.
UNPAIRED = ("--plot", "--report", "--forward", "--backward", "--scheduler", "--list", "--sum-", "-x", "-y")
# The first changes nothing beside the second, and rightly so.
IMPLIED = {
    *[("--lang", "--json"), ("--diagnostics", "--json"), ("--explain", "--derivation")],
    *[("--robust", "--bisquare"), ("--robust", "--threshold"), ("--calibration", "--invert")],
    *[("--frequency", "--class-width"), ("--frequency", "--class-start")],
}


@pytest.fixture(autouse=True)
def data(run):
    random, rows = np.random.default_rng(1), [[X, Y, "日付", "群", "s", "k", "batch", "u", "v"]]
    for row in range(36):
        x, (noise, du, dv) = 1 + row / 3, random.normal(size=3)
        y = 3 * np.exp(x / 10) + noise / 5 + 4 * (row == 7)
        u, v = 5 * np.cos(row) + du / 50 + (row == 9), 5 * np.sin(row) + dv / 50
        date, group = np.datetime64("2024-01-01") + 2 * row, ["東", "=b_1", "$c"][row % 3]
        rows.append([f"{x:.2f}", f"{y:.2f}", date, group, 0.1 + row % 7 / 8, 1 + row % 4, f"b{row % 5}", u, v])
    for column in range(9):
        rows[4 + 3 * column][column] = ""
    Path("data.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
    run(*COMMANDS["fit"], "--save", "model.json")


def options_of(command):
    words, reader = COMMANDS[command], {option.name for option in main.get_command(None, "preview").params}
    given = {word.partition("=")[0] for word in words}
    return {
        flag: [flag] if option.is_flag else [flag, VALUES[flag]]
        for option in main.get_command(None, command).params
        if (flag := option.opts[0]).startswith("-") and flag not in given
        if flag in VALUES or not (flag.startswith(UNPAIRED) or option.name in reader - {"json", "output"})
    }


def outcome(*words):
    """All that was printed and written, or None for a refusal."""
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    files = {path.name: (path.read_bytes(), path.unlink()) for path in Path().glob("out*")}
    if result.exit_code:
        assert result.stderr.startswith(("Error: ", "エラー: ")) and not result.stdout and not files, words
        return None
    if "--json" in words:
        json.loads(result.stdout, parse_constant=pytest.fail)
    return result.output, files


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("command", COMMANDS)
def test_every_pair(command):
    words, options = COMMANDS[command], options_of(command)
    plain, alone = outcome(*words), {flag: outcome(*words, *given) for flag, given in options.items()}
    assert plain and plain not in alone.values()
    ignored = set()
    for first, second in combinations(options, 2):
        if both := outcome(*words, *options[first], *options[second]):
            ignored |= {pair for pair in [(first, second), (second, first)] if both == alone[pair[1]]}
    assert ignored <= IMPLIED
