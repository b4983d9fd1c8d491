"""Degenerate data and wrong arguments give a result or a KaikiError, and never a warning."""

import json
from contextlib import suppress

import numpy as np
import pytest

import kaiki
from kaiki import geometry

pytestmark = pytest.mark.filterwarnings("error")
X = np.arange(1.0, 13)
Y = 2 * X + np.cos(5 * X)
DATA = {
    **{f"{rows} rows": (X[:rows], Y[:rows]) for rows in range(3)},
    "constant": (0 * X, 0 * X),
    "blank": (X, np.nan * X),
    "tiny": (X * 1e-300, Y * 1e-300),
    "unlike": (X * 1e-300, Y * 1e300),
    "greatest": ((X - 6) * 2.9e307, Y),
}
JOBS = [
    lambda data: kaiki.fit("x", "y", data=data, predict=2, invert=3, calibration=True),
    lambda data: kaiki.fit("x", "y", data=data, robust=True),
    lambda data: kaiki.fit("x", "y", data=data, sigma=1.0, sigma_x=1.0),
    lambda data: kaiki.fit_groups("y ~ x", data, "g"),
    lambda data: kaiki.fit_rolling("y ~ x", data, 3),
    lambda data: kaiki.fit_trendline("x", "y", data=data, kind=None),
    lambda data: kaiki.fit_curve("a*x + b", "x", "y", data=data),
    lambda data: kaiki.describe(data, frequency=True),
    geometry.fit_line,
]


@pytest.mark.parametrize("name", DATA)
def test_degenerate_data(name):
    x, y = DATA[name]
    for job in JOBS:
        with suppress(kaiki.KaikiError):
            result = job({"x": x, "y": y, "g": list("ab" * 6)[: len(x)]})
            assert json.dumps(result.to_dict(), allow_nan=False) and result.summary() and result.explain("ja")
            assert result.report_document()


@pytest.mark.parametrize(
    "call",
    [
        lambda: kaiki.fit(X, Y, level=10**400),
        lambda: kaiki.fit(X, Y, counts=1e308),
        lambda: kaiki.fit(X, Y, predict=""),
        lambda: kaiki.fit(X, Y).save(None),
        lambda: kaiki.fit(X, Y).plot(0),
        lambda: kaiki.fit(X, Y).plot(kind=["fit"]),
        lambda: kaiki.fit(X, Y).plot(ax=[]),
        lambda: kaiki.load(0),
        lambda: kaiki.describe(X, 1.5),
        lambda: geometry.fit_line(np.c_[X, Y], treshold=1),
    ],
)
def test_wrong_arguments(call):
    with pytest.raises(kaiki.KaikiError):
        call()


def test_a_group_without_a_fit_has_the_keys_of_one():
    fits = kaiki.fit_groups("y ~ x", {"x": X, "y": Y}, X > 1, se="hc1").to_dict()["fits"]
    assert [fit["status"] for fit in fits] == ["too_few_rows", "ok"]
    assert (fits[0]["n"], fits[0]["r_squared"], fits[0]["terms"][1]["estimate"]) == (1, None, None)


def test_an_estimated_date_is_no_finer_than_is_useful():
    def found(step):
        data = {"t": np.datetime64("2024-01-01") + X.astype(int) * step, "y": Y}
        return kaiki.fit("t", "y", data=data, invert=9.1).to_dict()["inversions"][0]["date"]

    assert (len(found(30)), len(found(1))) == (len("2024-05-16"), len("2024-01-05 13:20"))


@pytest.mark.parametrize("scale", [1, 1e300])
def test_a_script_without_a_font_still_draws(tmp_path, scale):
    kaiki.fit(data={"ᏣᎳᎩ": X / scale, "무게": Y * scale}).plot(tmp_path / "fit.png", kind="squares")
    assert (tmp_path / "fit.png").stat().st_size
