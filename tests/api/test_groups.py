import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from exact import digits, least_squares, powers

import kaiki


def table(rows=120, seed=0, blanks=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"g": rng.choice(["p", "q", "r"], rows), "h": rng.choice(["u", "v"], rows)})
    data["a"] = rng.normal(size=rows) + data.g.map({"p": 0, "q": 1e9, "r": -50})
    data["b"], data["y"], data["w"] = rng.normal(size=rows), rng.normal(size=rows), rng.integers(0, 5, rows)
    data.loc[rng.choice(rows, blanks, replace=False), "y"] = np.nan
    return data


def figures(fit):
    return [*fit.coefficients, *fit.std_errors, fit.r_squared, fit.n]


def row_of(fits, k):
    return [*fits.coefficients[k], *fits.std_errors[k], fits.r_squared[k], fits.n[k]]


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ a + b", {}),
        ("y ~ poly(a, 4)", {}),
        ("y ~ a*h", {"weights": "w"}),
        ("y ~ 0 + b", {"counts": "w"}),
        ("y ~ a*b", {"sigma": "1 + w"}),
        ("y ~ a", {"predict": 1}),
    ],
)
def test_each_group_is_its_own_fit(each_form, formula, options):
    data = table(blanks=9)
    fits = kaiki.fit_groups(formula, data, by="g", **options)
    assert (list(fits.keys), list(fits.status)) == (["p", "q", "r"], ["ok"] * 3)
    for k, (key, rows) in enumerate(data.groupby("g")):
        alone = kaiki.fit_formula(formula, rows, **options)
        assert row_of(fits, k) == pytest.approx(figures(alone), rel=1e-13)
        assert figures(fits[key]) == pytest.approx(figures(alone), rel=1e-13)
        entry, whole = fits.to_dict()["fits"][k], alone.to_dict()
        for name in ("rows_skipped", "df_residual", "rss", "f_p", "adjusted_r_squared"):
            assert entry[name] == pytest.approx(whole[name], rel=1e-11)


def test_one_degenerate_group_never_stops_the_rest():
    data = {
        "g": [*"aaabbbcd", None],
        "x": [1, 2, 3, 5, 5, 5, 1, 1, 1],
        "y": [1, 2.1, 2.9, 4, 5, 6, 1, None, 1],
    }
    fits = kaiki.fit_groups("y ~ x", data, by="g")
    assert list(fits.status) == ["ok", "constant_x", "too_few_rows", "no_rows"]
    assert [*fits.coefficients[0], *fits.std_errors[0]] == pytest.approx(
        [0.1, 0.95, 0.18708286933869708, 0.08660254037844387]
    )
    assert np.isnan(fits.coefficients[1:]).all()
    assert "Skipped 2 rows" in fits.summary() and "x が一定" in fits.summary("ja")
    with pytest.raises(kaiki.FitError, match="constant"):
        fits["b"]


def test_groups_and_levels_first_seen_in_a_later_file(tmp_path):
    data = table(300).sort_values(["h", "g"], ascending=False)
    for k in range(6):
        data[50 * k : 50 * k + 50].to_csv(tmp_path / f"part{k}.csv", index=False)
    data = pd.concat(pd.read_csv(tmp_path / f"part{k}.csv") for k in range(6))
    for formula in ("y ~ b*h", "y ~ b + b^2 + h"):
        streamed, whole = (kaiki.fit_groups(formula, source, by="g") for source in (tmp_path / "part*.csv", data))
        np.testing.assert_allclose(streamed.coefficients, whole.coefficients, rtol=1e-12)
    streamed, whole = (kaiki.fit_formula("y ~ b*g + h", source) for source in (tmp_path / "part*.csv", data))
    assert streamed.names == whole.names and figures(streamed) == pytest.approx(figures(whole), rel=1e-12)


def test_keys_of_several_columns_and_vectors():
    data = table()
    fits = kaiki.fit_groups("y ~ b", pl.from_pandas(data), by=["g", "h"])
    assert fits.keys[:2] == [("p", "u"), ("p", "v")]
    assert fits.to_pandas().n.tolist() == fits.to_polars()["n"].to_list() == data.groupby(["g", "h"]).size().tolist()
    assert kaiki.fit_groups("y ~ b", data, by=np.arange(120) % 11).keys == list(range(11))


@pytest.mark.parametrize("window", [4, 17, "expanding"])
@pytest.mark.parametrize("by", [None, "g"])
def test_each_window_is_a_fresh_fit(each_form, window, by):
    data = table(70, blanks=12)
    fits = kaiki.fit_rolling("y ~ a + b", data, window, by=by, weights="w")
    assert len(fits.coefficients) == 70
    for row in range(70):
        so_far = data[: row + 1] if by is None else data[: row + 1].query(f"g == '{data.g[row]}'")
        rows = so_far if window == "expanding" else so_far[-window:]
        used = rows.dropna().query("w > 0")
        if window != "expanding" and len(rows) < window:
            assert fits.status[row] == "window_not_full" and np.isnan(fits.coefficients[row]).all()
        elif len(used) < 3:
            assert fits.status[row] in ("too_few_rows", "no_rows")
        else:
            exact = least_squares([used.a, used.b], used.y, used.w.tolist())
            assert fits.n[row] == len(used) and digits(fits.coefficients[row], exact.coefficients) > 13


def test_a_spike_leaves_nothing_behind(each_form):
    x, y = [1, 2, 1e9, 4, 5, 6, 7, 8, 9, 10], [2.1, 3.9, 6.2, 7.8, 10.1, 12.2, 13.8, 16.1, 18.0, 20.3]
    fits = kaiki.fit_rolling("y ~ x", {"x": x, "y": y}, window=4)
    for end in range(4, 11):
        exact = least_squares([x[end - 4 : end]], y[end - 4 : end])
        assert digits(row_of(fits, end - 1)[:4], exact.coefficients + exact.std_errors) > 15


@pytest.mark.parametrize("window", [5, 700, 40_000, "expanding"])
def test_long_series_across_tasks(window):
    t, y = 1.7e9 + np.arange(300_000.0), np.random.default_rng(2).normal(size=300_000)
    fits = kaiki.fit_rolling("y ~ poly(t, 2)", {"t": t, "y": y}, window)
    for end in (75_008, 75_009, 150_017, 150_300, 300_000):
        rows = slice(0 if window == "expanding" else end - window, end)
        assert row_of(fits, end - 1) == pytest.approx(figures(kaiki.fit(t[rows], y[rows], degree=2)), rel=1e-12)


def test_many_groups_across_tasks():
    rng = np.random.default_rng(4)
    g, x, y = rng.integers(0, 3000, 600_000), rng.normal(size=600_000), rng.normal(size=600_000)
    fits = kaiki.fit_groups("y ~ x", {"g": g, "x": x, "y": y}, by="g")
    for key in (0, 1499, 2999):
        assert digits(fits.coefficients[key], least_squares(powers(x[g == key], 1), y[g == key]).coefficients) > 15


def test_the_command(run, tmp_path):
    table().to_csv(tmp_path / "data.csv", index=False)
    found = json.loads(run("fit", "data.csv", "y ~ b", "--by", "g", "--json").stdout)["fits"]
    assert [(fit["key"], fit["status"]) for fit in found] == [("p", "ok"), ("q", "ok"), ("r", "ok")]
    run("fit", "data.csv", "-x", "b", "-y", "y", "--by", "g", "--explain", "--report", "groups.html")
    run("fit", "data.csv", "y ~ b", "--window", 10, "--by", "h", "--output", "out.parquet", "--plot", "w.svg")
    assert pl.read_parquet(tmp_path / "out.parquet")["b"].null_count() == 18
    assert "predict" in run("fit", "data.csv", "y ~ b", "--window", 10, "--predict", 1, code=2).stderr
    assert "at least 2" in run("fit", "data.csv", "y ~ b", "--window", 1, code=2).stderr
