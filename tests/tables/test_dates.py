import json
from datetime import date, datetime, timedelta
from fractions import Fraction

import numpy as np
import pytest

from kaiki import DataError
from kaiki.tables import read_table
from kaiki.tables.time_axis import TimeAxis

DAYS = [date(2024, 1, 5) + timedelta(day) for day in range(150)]
FORMS = [
    "{0:%Y-%m-%d}", "{0.year}/{0.month}/{0.day}", "{0:%Y.%m.%d}", "{0:%d.%m.%Y}", "{0.month}/{0.day}/{0.year}",
    "{0:%d/%m/%Y}", "{0:%m/%d/%y}", "{0:%Y%m%d}",
    "{0.year}年{0.month}月{0.day}日", "{0.year}年{0.month}月{0.day}日(金)",
    "令和6年{0.month}月{0.day}日", "R6.{0.month}.{0.day}", "２０２４／{0.month}／{0.day}", "{0:%d-%b-%y}",
    '"{0:%B} {0.day}, {0.year}"', "{0:%d %b %Y}", "{0:%Y-%m-%d} 00:00:00", "{0:%Y-%m-%d}T00:00:00+09:00",
    "{0:%Y-%m-%d}T00:00:00.000Z", "{0:%m/%d/%Y} 12:00 AM", "{0:%Y/%m/%d} 0:00", "{0:%d.%m.%y}", "{0:%y/%m/%d}",
    "{0:%Y%m%d}000000", "{0:%Y%m%d}T0000", "{0:%Y-%b-%d}", "{0:%d/%b/%Y}",
]  # fmt: skip


def file_of(cells):
    return "date,y\n" + "".join(f"{cell},1\n" for cell in cells)


@pytest.mark.parametrize("form", FORMS)
def test_spellings(read, size, form):
    table = read_table(file_of(map(form.format, DAYS[::-1])).encode())
    assert read(table)["date"] == list(range(150))[::-1]
    assert str(table.notices()[-1]).replace(" (UTC+9:00)", "") == "“date” is counted in days since 2024-01-05."


def test_months_and_times(read):
    assert read(file_of(["1966/2", "1966-03", "昭和41年4月", "May 1966"]))["date"] == [0, 28, 59, 89]
    assert read(file_of(["9:00", "9:00:01.5", "1:00 PM", "25:00"]))["date"] == [0, 1.5, 14_400, 57_600]


def test_months_and_quarters(read):
    assert read(file_of(["Jan-24", "2024M02", "2024Q2", "Q3 2024"]))["date"] == [0, 31, 91, 182]
    assert read("年月,code\n202312,202312\n202401,202401\n") == {"年月": [0, 31], "code": [202312, 202401]}


def test_a_two_digit_year_is_placed_only_by_dates_that_run_in_order(read):
    as_text = sorted(f"{day:%d.%m.%y}" for day in DAYS[:50])
    for cells in (as_text, [f"{day}.01.24" for day in range(13, 29)]):
        with pytest.raises(DataError, match="--date-order"):
            read(file_of(cells))


def test_day_and_month_are_never_guessed(read, size):
    cells = ["01/02/2024", "01/03/2024"] * 50
    with pytest.raises(DataError, match="--date-order dmy, --date-order mdy"):
        read(file_of(cells))
    assert read(file_of(cells), date_order="mdy")["date"][1] == 1
    assert read(file_of([*cells, "13/03/2024", *cells]))["date"][1] == 29


def test_a_first_day_that_reads_both_ways_decides_nothing(read, size):
    with pytest.raises(DataError, match="--date-order"):
        read(file_of(["01/01/2024"] * 999 + ["01/02/2024"]))
    assert read(file_of(["01/01/2024"] * 999 + ["01/02/2024", "01/13/2024"]))["date"][-2:] == [1, 12]


@pytest.mark.parametrize("odd", ["01/02/2024", "2024-02-30", "soon", "45000", "12:30", "24-01-05x"])
def test_an_odd_date_is_named(read, size, odd):
    with pytest.raises(DataError, match=odd):
        read(file_of([*DAYS[:80], odd, *DAYS[80:]]))


def test_mixed_orders_are_refused(read, size):
    with pytest.raises(DataError, match="01/13/2024"):
        read(file_of(["13/01/2024"] * 80 + ["01/13/2024"] + ["13/01/2024"] * 80))


def test_a_clock_that_passes_midnight_is_refused(read):
    content = file_of(["23:58", "23:59", "0:00", "0:01"])
    with pytest.raises(DataError, match="midnight"):
        read(content)
    assert read(content, time_origin="0:00", time_unit="minutes")["date"] == [1438, 1439, 0, 1]


def test_options(read):
    content = file_of(["20240105", "20240112"])
    assert read(content, time_unit="weeks", time_origin="2023-12-29")["date"] == [1, 2]
    assert read(content, date_order="none")["date"] == [20240105, 20240112]


def test_an_option_for_dates_says_when_there_are_none(read):
    assert [notice.code for notice in read_table(b"x,y\n1,2\n", time_unit="years").notices()] == ["no_dates_used"]


def test_nanoseconds_are_exact():
    ticks = np.array([1700000000123456789, 1700000000123456790, 1800000000000000001])
    high, low = next(read_table({"t": ticks.astype("M8[ns]")}).batches(["t"])).numbers["t"].exact()
    for row, tick in enumerate(ticks.tolist()):
        meant = Fraction(tick - int(ticks[0]), 86_400 * 10**9)
        assert abs(Fraction(high[row]) + Fraction(low[row]) - meant) <= meant / 10**30


def test_an_axis_converts_both_ways_and_can_be_saved(read):
    axis = read_table(file_of(["13/01/2024 6:00", "14/01/2024"]).encode()).time_axis("date")
    assert TimeAxis.from_dict(json.loads(json.dumps(axis.to_dict()))) == axis
    assert [axis.number(at) for at in ("01/02/2024 6:00", datetime(2024, 1, 13, 18), "2.5", 3)] == [
        19,
        0.5,
        2.5,
        3,
    ]
    assert (axis.text(0.75), axis.text(1)) == ("2024-01-14", "2024-01-14 06:00")
    assert axis.number("20240114") == 0.75
    assert read(file_of(["01/02/2024 6:00"]), axes={"date": axis})["date"] == [19]
    with pytest.raises(DataError, match="not a date"):
        axis.number("soon")
