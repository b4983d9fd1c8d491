import pickle

import numpy as np
import pandas as pd
import pytest

import kaiki

rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": np.arange(60) + 1e6, "g": np.repeat(["c", "b", "a"], 20), "y": rng.normal(size=60)})
DATA.loc[[5, 47], "y"] = np.nan


def test_pieces_in_any_order_across_processes():
    options = {"weights": "1/x", "where": "x > 1000002"}
    first, second = (kaiki.Accumulator("y ~ poly(x, 2) + g", **options) for _ in range(2))
    first.update(DATA[:0]).update(DATA[:2]).update(DATA[2:30].to_dict("list"))
    second = pickle.loads(pickle.dumps(second.update(DATA[30:])))
    found, right = first.merge(second).fit(), kaiki.fit_formula("y ~ poly(x, 2) + g", DATA, **options)
    assert (found.names, found.n) == (right.names, right.n)
    assert [*found.coefficients, *found.std_errors] == pytest.approx(
        [*right.coefficients, *right.std_errors], rel=1e-14
    )
    assert "row 6, 48" in found.summary() and found.notices[0].arguments["count"] == 3
    assert second.fit().n == 29


def test_dates_keep_the_first_origin():
    days = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=8), "y": [1, 3, 2, 5, 6, 6, 9, 9.5]})
    sums = kaiki.Accumulator("y ~ t").update(days[:4]).update(days[4:])
    assert sums.fit().predict("2024-02-01") == pytest.approx(kaiki.fit_formula("y ~ t", days).predict("2024-02-01"))
    with pytest.raises(kaiki.UsageError, match="time_origin"):
        sums.merge(kaiki.Accumulator("y ~ t").update(days[4:]))


def test_refusals_leave_it_as_it_was():
    sums = kaiki.Accumulator("y ~ x")
    with pytest.raises(kaiki.FitError, match="no rows"):
        sums.fit()
    sums.update(DATA)
    with pytest.raises(kaiki.DataError, match="oops"):
        sums.update({"x": ["oops"], "y": [1]})
    with pytest.raises(kaiki.UsageError, match="different model"):
        sums.merge(kaiki.Accumulator("y ~ g").update(DATA))
    with pytest.raises(kaiki.DataError, match="only their sums"):
        sums.fit().predict()
    assert sums.fit().n == 58
