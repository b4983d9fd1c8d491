"""describe beside pandas and Polars, and the time to draw or report ten million points."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import Case, python
from matplotlib.figure import Figure

import kaiki

PANDAS = "import sys, pandas; t = pandas.read_csv(sys.argv[1]); print(t.describe(), t.corr())"
POLARS = "import sys, polars; t = polars.read_csv(sys.argv[1]); print(t.describe(), t.corr())"


def columns(rows, width):
    return {f"c{k}": column for k, column in enumerate(np.random.default_rng(0).normal(50, 10, (width, rows)))}


def both(frame):
    return frame.describe(), frame.corr()


def in_memory(size, data):
    polars, pandas = pl.DataFrame(data), pd.DataFrame(data)
    peers = {"pandas": lambda: both(pandas), "Polars": lambda: both(polars)}
    yield Case(f"describe, Polars frame, {size}", lambda: kaiki.describe(polars), peers)
    yield Case(f"describe, pandas frame, {size}", lambda: kaiki.describe(pandas), peers)
    array = np.column_stack(list(data.values()))
    yield Case(f"describe, array, {size}", lambda: kaiki.describe(array), peers)


def with_blanks():
    """Polars' `corr` gives NaN here, so pandas is the only peer."""
    frame = pd.DataFrame(columns(10**6, 5))
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.01)
    yield Case("describe, 1% blanks, 1e6×5", lambda: kaiki.describe(frame), {"pandas": lambda: both(frame)})


def by_groups():
    frame = pd.DataFrame(columns(10**6, 2) | {"g": np.random.default_rng(1).integers(1000, size=10**6)})
    peers = {"pandas": lambda: both(frame.groupby("g"))}
    yield Case("describe, 1,000 groups, 1e6×2", lambda: kaiki.describe(frame, by="g"), peers)


def from_files(folder):
    for size, rows in (("100×5", 100), ("1e7×5", 10**7)):
        path = folder / f"{rows}.csv"
        pl.DataFrame(columns(rows, 5)).write_csv(path, float_precision=4)
        peers = {"pandas": python("-c", PANDAS, path), "Polars": python("-c", POLARS, path)}
        yield Case(f"kaiki describe, CSV, {size}", python("-m", "kaiki", "describe", path), peers)


def pictures(folder):
    x, y = columns(10**7, 2).values()
    y += x

    def every_point():
        figure = Figure()
        figure.subplots().plot(x, y, ".")
        figure.savefig(folder / "peer.png")

    peers = {"Matplotlib": every_point}
    yield Case("fit and plot, 1e7 points", lambda: kaiki.fit(x, y).plot(folder / "a.png"), peers)
    yield Case("fit and HTML report, 1e7 points", lambda: kaiki.fit(x, y).report(folder / "a.html"), peers)


def cases():
    yield from in_memory("100×5", columns(100, 5))
    yield from in_memory("1e7×5", columns(10**7, 5))
    yield from with_blanks()
    yield from by_groups()
    with tempfile.TemporaryDirectory() as folder:
        yield from from_files(Path(folder))
        yield from pictures(Path(folder))
