"""Groups and windows."""

import numpy as np
import polars as pl
import polars_ds as pds
import polars_ols  # noqa: F401  (it registers pl.Expr.least_squares)
from harness import Case

import kaiki


def table(rows, predictors=2, seed=4):
    rng = np.random.default_rng(seed)
    columns = {name: rng.normal(size=rows) for name in "abcd"[:predictors]}
    return pl.DataFrame(columns | {"y": sum(columns.values()) + rng.normal(size=rows)})


def whole(fits):
    return fits.coefficients, fits.std_errors, fits.r_squared, fits.n


def grouped(name, frame, keys):
    frame = frame.with_columns(g=keys)
    query = pds.lin_reg("a", "b", target="y", add_bias=True)
    peers = {"polars-ds": lambda: frame.group_by("g").agg(query)}
    return Case(name, lambda: whole(kaiki.fit_groups("y ~ a + b", frame, by="g")), peers)


def rolling(frame, window):
    ols = pl.col("y").least_squares.rolling_ols("a", "b", window_size=window, add_intercept=True, mode="coefficients")
    ds = pds.rolling_lin_reg("a", "b", target="y", add_bias=True, window_size=window)
    peers = {"polars-ds": lambda: frame.select(ds), "polars-ols": lambda: frame.select(ols)}
    return Case(f"1e6 rows, window {window:,}", lambda: whole(kaiki.fit_rolling("y ~ a + b", frame, window)), peers)


def cases():
    frame, rng = table(2_000_000), np.random.default_rng(5)
    keys = rng.integers(0, 20_000, len(frame))
    yield grouped("2e6 rows, 20,000 groups, shuffled", frame, keys)
    yield grouped("2e6 rows, 20,000 groups, sorted", frame, np.sort(keys))
    yield grouped("2e6 rows, 20,000 groups, string keys", frame, "id" + pl.Series(keys).cast(pl.String))
    yield grouped("2e6 rows, 7 groups", frame, keys % 7)
    yield grouped("200 rows, 4 groups", frame.head(200), keys[:200] % 4)
    yield grouped("5e6 rows, 1e6 groups", table(5_000_000), rng.permutation(5_000_000) // 5)
    for window in (10, 250, 50_000):
        yield rolling(frame.head(1_000_000), window)
