"""The main job: a line, a polynomial or several predictors, with standard errors and R²."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
import statsmodels.api as sm
from harness import Case, python
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import kaiki

HEADLINES = {"1e7×1": (10_000_000, 1), "2e6×10": (2_000_000, 10), "2e5×100": (200_000, 100)}


def problem(rows, predictors, order="F", seed=1):
    rng = np.random.default_rng(seed)
    x = np.asarray(rng.normal(size=(rows, predictors)), order=order)
    return x, x @ rng.normal(size=predictors) + 3 + rng.normal(size=rows)


def whole_fit(*arguments, **options):
    fit = kaiki.fit(*arguments, **options)
    return fit.coefficients, fit.std_errors, fit.r_squared


def as_frame(x, y):
    return pl.DataFrame({f"x{k}": np.ascontiguousarray(column) for k, column in enumerate(x.T)} | {"y": y})


def polars_ds(frame, **options):
    """Coefficients alone, from a frame that is already built."""
    return lambda: frame.select(pds.lin_reg(*frame.columns[:-1], target="y", add_bias=True, **options))


def headline(name, x, y):
    ones = np.column_stack([np.ones(len(y)), x])

    def statsmodels():
        fit = sm.OLS(y, ones).fit()
        return fit.bse, fit.rsquared

    peers = {
        "polars-ds": polars_ds(as_frame(x, y)),
        "lstsq": lambda: np.linalg.lstsq(ones, y),
        "statsmodels": statsmodels,
        "scikit-learn": lambda: LinearRegression().fit(x, y),
    }
    limits = {"X.T @ X": lambda: x.T @ x, "one read": lambda: (x.max(), y.max())}
    return Case(name, lambda: whole_fit(x, y), peers, limits)


def cases():
    for name, shape in HEADLINES.items():
        for order in "CF"[: 1 + (shape[1] > 1)]:
            yield headline(f"{name}, {order} order", *problem(*shape, order))
    yield from one_predictor()
    yield from other_inputs()
    yield from whole_processes()


def one_predictor():
    x, y = (array.ravel() for array in problem(2_000_000, 1))
    yield Case("degree 5, 2e6 points", lambda: whole_fit(x, y, degree=5), {"polyfit": lambda: np.polyfit(x, y, 5)})
    for size in (100, 10_000):
        u, v = x[:size], y[:size]
        yield Case(f"{size:,} points, in a loop", lambda: whole_fit(u, v), {"linregress": lambda: linregress(u, v)})
    frame = pd.DataFrame({"x": x[:100], "y": y[:100]})
    peers = {"linregress": lambda: linregress(frame["x"], frame["y"])}
    yield Case("100 points from pandas", lambda: whole_fit("x", "y", data=frame), peers)
    a, b = x[:100].tolist(), y[:100].tolist()
    yield Case("100 points from lists", lambda: whole_fit(a, b), {"linregress": lambda: linregress(a, b)})


def other_inputs():
    x, y = problem(3_000_000, 6, "C", seed=2)
    frame, blanks = as_frame(x, y), np.where(np.arange(len(y)) % 53, y, np.nan)
    arrays = {
        "float32": (x.astype(np.float32), y.astype(np.float32)),
        "int64": ((x * 1000).astype(np.int64), y),
        "a strided view": (x[::2, ::2], y[::2]),
        "large offsets": (x + 1.7e9, y),
    }
    for name, (u, v) in arrays.items():
        yield Case(f"3e6×6, {name}", lambda: whole_fit(u, v), {"polars-ds": polars_ds(as_frame(u, v))})
    peers = {"polars-ds": polars_ds(as_frame(x, blanks).fill_nan(None), null_policy="skip")}
    yield Case("3e6×6, 2% blank", lambda: whole_fit(x, blanks), peers)
    weights = np.random.default_rng(3).uniform(0.5, 2, len(y))
    peers = {"scikit-learn": lambda: LinearRegression().fit(x, y, weights)}  # polars-ds' weights fail on Polars 2
    yield Case("3e6×6, weighted", lambda: whole_fit(x, y, weights=weights), peers)
    for name, data in {"Polars": frame, "pandas": frame.to_pandas(), "Arrow": frame.to_arrow()}.items():
        yield Case(
            f"3e6×6, {name}",
            lambda: whole_fit(frame.columns[:-1], "y", data=data),
            {"polars-ds": polars_ds(frame)},
        )
    x, y = problem(10_000, 1000, "C")
    yield Case("1e4×1000", lambda: whole_fit(x, y), {"polars-ds": polars_ds(as_frame(x, y))})


def whole_processes():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "small.csv")
        as_frame(*problem(20, 1)).write_csv(path, float_precision=2)
        peers = {"importing pandas and statsmodels": python("-c", "import pandas, statsmodels.api")}
        limits = {"importing NumPy": python("-c", "import numpy")}
        yield Case("kaiki fit, 20 rows, whole process", python("-m", "kaiki", "fit", path), peers, limits)
    for rows in (100_000, 10_000_000):
        data = f"import numpy as np; x, y = np.random.default_rng(0).random((2, {rows}))"
        ours = python("-c", f"{data}; import kaiki; kaiki.fit(x, y).std_errors")
        peers = {
            "linregress": python("-c", f"{data}; from scipy.stats import linregress; linregress(x, y)"),
            "polyfit": python("-c", f"{data}; np.polyfit(x, y, 1, cov=True)"),
        }
        yield Case(f"first call in a new process, {rows:,} points", ours, peers)
    yield Case("the same, first run after installing", with_empty_cache(ours), peers)


def with_empty_cache(job):
    def run():
        with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
            job()

    return run
