from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaiki import DataError
from kaiki.tables import read_table
from kaiki.tables.spelling import read_number

SPELLINGS = {
    "1,200": 1200, "1,234,567.5": 1234567.5, "12,34,567": 1234567, "1 200": 1200, "1'200.5": 1200.5,
    "１２．５": 12.5, "−3": -3, "－３": -3, "▲5": -5, "△ 1,200": -1200, "(123)": -123, "5-": -5, "+5": 5,
    "$1,200.50": 1200.5, "-$5": -5, "$-5": -5, "($5)": -5, "$ (5)": -5, "￥980": 980, "\\980": 980, "980円": 980,
    "5 €": 5, "1E-3": 0.001, "1.5D+02": 150, "1.5×10^3": 1500, "50%": 0.5, "7.3％": 0.073, "(2%)": -0.02,
    ".5": 0.5, "5.": 5, " 5 ": 5, "TRUE": 1, "2024年": 2024, "令和元年度": 2019,
    "ー5": -5, "5.-": 5, "#VALEUR!": None, "Err:502": None,
    "": None, "NA": None, "n/a": None, "#DIV/0!": None, "#N/A": None, "-": None, "―": None, "欠測": None,
}  # fmt: skip
NOT_NUMBERS = [
    "<0.5",
    "12o",
    "1,2",
    "1,2345",
    "1.2.3",
    "10²",
    "①",
    "½",
    "--5",
    "(5",
    "-(5)",
    "1e",
    "0x10",
    "1_0",
    "5 5",
]


def file_with(cell, separator=",", usual="1.5"):
    """The cell is far enough down for a large file to meet it in a block."""
    rows = ["x", "y"], *[["1", usual]] * 100, ["1", f'"{cell}"'], *[["1", usual]] * 100
    return "\n".join(map(separator.join, rows))


@pytest.mark.parametrize("cell", SPELLINGS)
def test_spellings(read, size, cell):
    assert read(file_with(cell))["y"][99:102] == [1.5, SPELLINGS[cell], 1.5]


@pytest.mark.parametrize("cell", NOT_NUMBERS)
def test_what_is_not_a_number(read, size, cell):
    with pytest.raises(DataError, match="row 101"):
        read(file_with(cell))


@pytest.mark.parametrize(
    ("cell", "value"), [("1.200", 1200), ("1.234,5", 1234.5), ("1,200", 1.2), ("-2,5%", -0.025), ("5,-", 5)]
)
def test_decimal_commas(read, size, cell, value):
    assert read(file_with(cell, ";", "1,5"))["y"][100] == value


def test_a_late_decimal_mark(read, size):
    assert read(file_with("2.5", ",", "1"))["y"][100] == read(file_with("2,5", ";", "1"))["y"][100] == 2.5
    with pytest.raises(DataError, match="row 101"):
        read(file_with("2.5", ";", "1,5"))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x;y\n0,5;1,200\n1;1,350\n", [1.2, 1.35]),
        ("x;y\n0,5;1.200\n1;1.350\n", [1200, 1350]),
        ("x;y\n1;1.200\n2;980\n", [1200, 980]),
        ("x\ty\n1\t1,200\n2\t980\n", [1200, 980]),
        ("x\ty\n1\t1.200\n2\t1.350\n", [1.2, 1.35]),
        ("x\ty\n1\t100\n2\t100.125\n", [100, 100.125]),
        ("年\ty\n1\t1,200\n2\t1,350\n", [1200, 1350]),
    ],
)
def test_the_table_decides_the_mark(read, content, values):
    assert read(content)["y"] == values


@pytest.mark.parametrize("content", ["x;y\n1;1,200\n2;1,350\n", "x\ty\n1\t1,200\n2\t1,350\n"])
def test_a_doubtful_mark_names_the_option(read, content):
    with pytest.raises(DataError, match="--decimal"):
        read(content)
    assert (read(content, decimal=",")["y"], read(content, decimal=".")["y"]) == ([1.2, 1.35], [1200, 1350])


def test_a_whole_number_among_decimals_does_not_make_them_thousands(read):
    with pytest.raises(DataError, match="--decimal"):
        read("x;y\n1;100\n2;100,125\n3;99,875\n")


def test_one_slip_does_not_turn_thousands_into_decimals(read):
    with pytest.raises(DataError):
        read("x,y\n" + '1,"1,200"\n' * 6 + '2,"1,35"\n')


def test_a_files_own_missing_values(read, size):
    assert read(file_with("-9.990"), missing=-9.99)["y"][100] is None
    assert read(file_with("ND"), missing=["ND", "-1"])["y"][100] is None
    assert read(file_with("-9,99", ";", "1,5"), missing="-9.99")["y"][100] is None


def exact(table, name):
    pairs = (batch.numbers[name].exact() for batch in table.batches([name]))
    return [
        Fraction(value) + Fraction(0 if low is None else low[row]) if value == value else None
        for high, low in pairs
        for row, value in enumerate(high)
    ]


@pytest.mark.parametrize("odd", ["1700000000123456789", "", "NA"])
def test_long_integers_keep_every_digit(size, odd):
    values = exact(read_table(file_with(odd, usual="1700000000123456781").encode()), "y")
    assert set(values) - {None} <= {1700000000123456781, 1700000000123456789}


@pytest.mark.parametrize("cell", ["10000000.1", "0.12345678901234567891", "33.3%"])
def test_a_number_means_the_decimal_that_was_typed(cell):
    meant = Fraction(cell.strip("%")) / (100 if "%" in cell else 1)
    assert abs(exact(read_table(file_with(cell).encode()), "y")[100] / meant - 1) < 1e-30


@given(st.decimals(-(10**12), 10**12, places=3))
def test_grouped_numbers_come_back(number):
    english = f"{number:,}"
    german = english.translate(str.maketrans(",.", ".,"))
    assert Fraction(read_number(english, ".")) == Fraction(read_number(german, ",")) == Fraction(number)
