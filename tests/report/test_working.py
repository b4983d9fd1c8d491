"""The worked solutions: against files of known output, and by redoing the arithmetic that they print."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import kaiki
from kaiki.render import latex_math, mathml
from kaiki.render.mathematics import parse
from kaiki.report.document import Equation

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
WORKED = {
    "five-values": lambda: kaiki.describe(EXAMPLES / "five-values.csv"),
    "frequency-table": lambda: kaiki.describe(EXAMPLES / "frequency-table.csv", "class", counts="A"),
    "height-weight": lambda: kaiki.fit(data=EXAMPLES / "height-weight.csv"),
    "from-sums": lambda: kaiki.fit_sums(n=15, mean_x=695, mean_y=203, sxx=602250, sxy=108225),
    "line": lambda: kaiki.fit(data=EXAMPLES / "five-points.csv"),
    "quadratic": lambda: kaiki.fit(data=EXAMPLES / "five-points.csv", degree=2),
}
FIGURES = {
    "five-values": ["= 10", "= 16", "√16 = 4"],
    "frequency-table": ["= 64.75", "= 147.4375", "= 12.14238"],
    "height-weight": ["131.3833", "28.96667", "331.2567", "550.6683", "0.6015539", "-50.06749", "0.9410141"],
    "from-sums": ["= 0.1797011", "= 78.10772"],
    "line": ["ŷ = 9.6 x + 1", "= 0.9943893"],
    "quadratic": ["ŷ = -1/7 x² + 366/35 x + 0", "= 0.9946976"],
}
DATA = {
    "a": [1.5, -2, 3, 4, 6, 7, 9, 11],
    "b": [2, 7, 1, 8, 2, 8, 1, 8],
    "twice": [3, -4, 6, 8, 12, 14, 18, 22],
    "g": list("pqrpqrpq"),
    "w": [1, 2, 3, 1, 0, 2, 1, 4],
    "y": [9.1, 12, 4.5, 6, -1, 0.5, -7, -5],
}
FORMULAS = ["a", "a - 1", "1", "log(b)", "poly(a, 3)", "a + b", "a + twice + b", "a * g", "g - 1"]


def checked_lines(working):
    """Evaluates each stage of each line that is all arithmetic, and returns how many agreed."""
    count = 0
    for line in working.splitlines():
        stages = []
        for stage in re.split("[=≈]", line)[1:]:
            source = re.sub(r"√([\d.]+)", r"√(\1)", stage).replace("√", "sqrt").replace("²", "**2")
            source = source.replace("×", "*").replace("÷", "/")
            if re.fullmatch(r"(sqrt|[-+*/(). \de])+", source):
                stages.append(eval(source, {"sqrt": np.sqrt}))
        if len(stages) > 1:
            assert stages == pytest.approx([stages[-1]] * len(stages), rel=2e-4, abs=2e-5), line
            count += 1
    return count


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("name", WORKED)
def test_the_textbook_examples(name, lang):
    """KAIKI_UPDATE_GOLDEN=1 rewrites the files."""
    working, golden = WORKED[name]().explain(lang), ROOT / "tests" / "golden" / f"{name}.{lang}.txt"
    if os.environ.get("KAIKI_UPDATE_GOLDEN"):
        golden.write_text(working + "\n", "utf-8")
    assert working + "\n" == golden.read_text("utf-8")
    assert [figure for figure in FIGURES[name] if figure not in working] == []
    assert checked_lines(working) > 3


@pytest.mark.parametrize("weighting", [{}, {"weights": "w"}, {"counts": "w"}, {"sigma": "b"}])
@pytest.mark.parametrize("formula", FORMULAS)
def test_the_arithmetic_of_every_kind_of_linear_fit_holds(formula, weighting):
    fit = kaiki.fit_formula(f"y ~ {formula}", DATA, **weighting)
    assert checked_lines(fit.explain(derivation=True)) >= 2
    for block in fit.derivation_document():
        for row in (parse(line, "ja") for line in block.lines) if isinstance(block, Equation) else ():
            assert mathml.write(row) and latex_math.write(row)


def test_the_arithmetic_of_descriptions_and_sums_holds():
    assert checked_lines(kaiki.describe(DATA, ["a", "y"], counts="w", scores=True).explain()) > 25
    raw = kaiki.fit_sums(5, sum_x=-15, sum_y=149, sum_xx=55, sum_xy=-543, sum_yy=5367)
    assert checked_lines(raw.explain(derivation=True)) > 15


def test_a_long_table_shows_its_ends_and_the_true_totals():
    x = np.arange(1.0, 1001)
    lines = [line.split() for line in kaiki.fit(x, 2 * x).explain().splitlines()]
    start = next(at for at, line in enumerate(lines) if line[:2] == ["1", "2"])
    firsts = [line[0] for line in lines[start : start + 11]]
    assert firsts == [*"12345⋮", *map(str, range(996, 1001))]
    assert lines[start + 12][:3] == ["Total", "500500", "1001000"]


def test_the_factors_of_an_ill_conditioned_system_are_right():
    years = np.arange(2015.0, 2025)
    working = kaiki.fit(years, np.sin(years), degree=5).explain()
    # The last pivot is the squared length of the monic orthogonal quintic on ten equally spaced points.
    assert re.search(r"b₅ = \S+ ÷ 78000 =", working)


def test_a_wide_model_shows_the_corners_of_its_matrices():
    random = np.random.default_rng(0)
    working = kaiki.fit(random.normal(size=(80, 40)), random.normal(size=80)).explain()
    assert "⋱" in working and len(working.splitlines()) < 220
