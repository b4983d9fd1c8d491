from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaiki.render import latex_math, mathml, text, text_math
from kaiki.render.breaking import broken
from kaiki.render.inline import width
from kaiki.render.mathematics import parse
from kaiki.render.numerals import numeral
from kaiki.report.document import Equation, Grid, Math, Number, Paragraph, matrix, series


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (9.600000000000001, "9.6"),
        (0.60155386931234, "0.6015539"),
        (0.99999999999987, "1.000000"),
        (10000000.2, "10000000.2"),
        (-42257122.76190476, "-42257123"),
        (1.25e-200, "1.25e-200"),
        (-0.0, "0"),
        (np.float32(0.5), "0.5"),
        (np.int64(1234567), "1,234,567"),
        (Fraction(-1, 7), "-1/7"),
        (Fraction(48, 5), "9.6"),
        (Fraction(10) ** 400 / 3, "3.333333e+399"),
        (Number(Fraction(1, 3), 3), "0.333"),
        (Number(0.95, style="percent"), "95%"),
        (Number(0.000123456, style="p"), "0.0001235"),
    ],
)
def test_numerals(value, written):
    assert numeral(value) == written


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e308, max_value=1e308))
def test_a_numeral_reads_back_to_seven_digits(value):
    assert float(numeral(value)) == pytest.approx(value, rel=5.1e-7, abs=0)


@pytest.mark.parametrize(
    ("template", "written"),
    [
        ("1 + #a - #a", "1 - 2 + 2"),
        (r"#a \times #a + #a^2", "-2 × (-2) + (-2)²"),
        ("y = -#a", "y = -(-2)"),
        (r"\frac{\sum (x - \bar x)^2}{n - 1}", "Σ(x - x̄)² / (n - 1)"),
        (r"\frac{1}{2a} + \frac{a + b}{c}", "1 / (2 a) + (a + b) / c"),
        (r"\frac{1}{n} \sum x_i", "(1/n) Σxᵢ"),
        (r"1 \div #third + #third^2", "1 ÷ (1/3) + (1/3)²"),
        (r"\frac{\partial S}{\partial a} = \sqrt{s_x^2} \ln x", "∂S/∂a = √(s_x²) ln x"),
        ("#a #name^2", "-2 (body mass)²"),
        ("e^{#a x}", "e^(-2 x)"),
    ],
)
def test_formulas_keep_their_meaning_on_one_line(template, written):
    assert text.inline(Math(template, a=-2, third=Fraction(1, 3), name="body mass"), "en") == written


def test_one_tree_gives_mathml_and_latex():
    row = parse(Math(r"\frac{\alpha}{#small}", small=2e-9), "en")
    assert latex_math.write(row) == r"\frac{\alpha }{2\times 10^{-9}}"
    assert "<mfrac><mrow><mi>α</mi></mrow>" in mathml.write(row)
    assert "<msup><mn>10</mn><mn>−9</mn></msup>" in mathml.write(row)


def test_a_mistake_in_a_template_is_not_passed_over():
    with pytest.raises(ValueError, match="no command"):
        parse(Math(r"\fract{1}{2}"), "en")


def test_decimal_points_line_up_after_wide_characters():
    grid = Grid(["名前", "値"], [["身長（cm）", 1.5], ["x̄", -123.25]], [["合計", 0.001]])
    lines = text.render([grid], "ja").splitlines()
    assert len({width(line.partition(".")[0]) for line in lines if "." in line}) == 1


def test_a_wide_table_is_cut_and_repeats_its_first_column():
    lines = text.render([Grid(["", *map(str, range(40))], [["row", *[1.2345] * 40]])], "en").splitlines()
    assert max(map(len, lines)) <= 120
    assert sum(line.count("1.2345") for line in lines if line.startswith("row")) == 40


def test_matrices_are_set_out_in_rows():
    equation = Equation([Math("A = #A", A=matrix([[1, -20], [3, 4], [5, 6]]))])
    assert text.render([equation], "en").splitlines() == [
        "      ⎡ 1  -20 ⎤",
        "  A = ⎢ 3    4 ⎥",
        "      ⎣ 5    6 ⎦",
    ]


def test_control_characters_never_reach_the_terminal():
    name = "a\x1b[2J\x9b\r\n\u202eb"
    shown = text.render([Paragraph(name), Equation([Math("#name", name=name)]), Grid([name], [[name]])], "en")
    assert all(line.isprintable() for line in shown.split("\n"))


def test_a_long_equation_is_broken_for_the_page_and_loses_nothing():
    formula = Math("y = #sum", sum=series([Math("#b #x", b=-1.234567 * k, x=f"column {k}") for k in range(1, 13)]))
    lines = [text_math.write(left + right) for left, right in broken(Equation([formula]), "en")]
    assert len(lines) > 2 and max(map(len, lines)) < 90
    assert " ".join(lines).split() == text.inline(formula, "en").split()
