import pickle

import numpy as np
import pytest

from kaiki import KaikiError
from kaiki.formula.selection import select
from kaiki.tables import from_columns

TABLE = from_columns(
    {
        "year": [1999, 2000, 2001, None, 2003],
        "種類": ["a", "b", None, "b", "c"],
        "start": ["2024-01-01", "2024-01-05", "2024-02-01", "2024-02-02", "2024-03-01"],
        "end": ["2024-01-09", "2024-01-06", "2024-01-31", "2024-02-20", "2024-03-01"],
        "small": np.float32([0.1, 0.2, 0.3, 0.1, 0.5]),
        "id": np.arange(5) + 2**60,
        "ok": np.array([True, False, True, True, False]),
    }
)


def rows(table):
    return [row + 1 for batch in table.batches(["small"]) for row in batch.positions().tolist()]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("year >= 2000", [2, 3, 5]),
        ("not year >= 2000", [1]),
        ("1999 < year <= 2001", [2, 3]),
        ("year > 2002 or 種類 = 'b'", [2, 4, 5]),
        ("種類 != b", [1, 5]),
        ("種類 == ''", [3]),
        ("sqrt(year - 2000) < 1.5", [2, 3]),
        ("start >= 2024-02-01", [3, 4, 5]),
        ("start == '2024/1/5'", [2]),
        ("end > start", [1, 2, 4]),
        ("end - start > 7", [1, 4]),
        ("small == 0.1", [1, 4]),
        (f"id == {2**60 + 1}", [2]),
        ("ok & Year > 0", [1, 3]),
        ("ok == FALSE", [2, 5]),
    ],
)
def test_where(where, kept):
    assert rows(select(TABLE, where)) == kept


@pytest.mark.parametrize("exclude", ["1,3-4", [1, 3, 4, 4], ["１、３〜４"], np.array([4, 3, 1])])
def test_exclude(exclude):
    assert rows(select(TABLE, exclude=exclude)) == [2, 5]


def test_rows_left_out_are_counted_once_a_pass():
    table = pickle.loads(pickle.dumps(select(TABLE, "year > 1999", "4-5")))
    assert rows(table) == rows(table) == [2, 3]
    assert [str(notice) for notice in table.notices()[-2:]] == [
        "Left out 2 rows by number (row 4–5).",
        "Left out 1 row where “year > 1999” is not true.",
    ]


def test_no_choice_costs_nothing():
    assert select(TABLE) is select(TABLE, exclude=()) is TABLE


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"where": "year + 1"}, "not_a_condition"),
        ({"where": "yeer > 1"}, "unknown_column"),
        ({"where": "year == 'x'"}, "not_a_number"),
        ({"where": "種類 == a-b"}, "not_text"),
        ({"where": "start > 5"}, "not_a_date"),
        ({"where": "year > 3000"}, "none_met"),
        ({"exclude": 6}, "no_such_row"),
        ({"exclude": 0}, "bad_rows"),
        ({"exclude": "4-2"}, "bad_rows"),
        ({"exclude": [True, False]}, "bad_rows"),
    ],
)
def test_refusals(options, code):
    with pytest.raises(KaikiError) as caught:
        rows(select(TABLE, **options))
    assert caught.value.message.code == code
