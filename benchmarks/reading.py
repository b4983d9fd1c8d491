"""Reading files and frames. Set KAIKI_BENCH_DIR to keep the generated files between runs."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
from harness import Case, python

import kaiki

FORMULA = "y ~ a + b + c + d"
POLARS_DS = """import sys, polars as pl, polars_ds as pds
pl.read_csv(sys.argv[1]).select(pds.lin_reg(*"abcd", target="y", add_bias=True))"""
STATSMODELS = """import sys, pandas as pd, statsmodels.api as sm
frame = pd.read_csv(sys.argv[1]); sm.OLS(frame.y, sm.add_constant(frame[list("abcd")])).fit().bse"""


def made_up(rows, scale=1, places=6):
    random = np.random.default_rng(0)
    return pl.DataFrame({name: (scale * random.normal(size=rows)).round(places) for name in "abcdy"})


def saved(path, write):
    if not path.exists():
        write(path)
    return str(path)


def write_as_japanese_excel(frame, path):
    with open(path, "w", encoding="cp932", newline="") as file:
        file.write("収入,支出,貯蓄,負債,食費\r\n")
        for row in frame.iter_rows():
            file.write(",".join(f'"{value:,}"' if abs(value) >= 1000 else str(value) for value in row) + "\r\n")


def read(source):
    table = kaiki.read_table(source)
    return sum(len(batch.rows) for batch in table.batches(table.names))


def file_cases(folder):
    frame = made_up(2_400_000, scale=5000, places=2)
    clean = saved(folder / "clean.csv", frame.write_csv)
    japanese = saved(folder / "japanese.csv", partial(write_as_japanese_excel, frame))
    del frame
    yield Case("read a clean 100 MB CSV", partial(read, clean), {"Polars": partial(pl.read_csv, clean)})
    yield Case(
        "read it in CP932 with thousands separators",
        partial(read, japanese),
        {},
        {"the clean file": partial(read, clean)},
    )
    fit = partial(python, "-m", "kaiki", "fit")
    yield Case(
        "fit it in CP932 with thousands separators, whole process",
        fit(japanese, "食費 ~ ."),
        {},
        {"the clean file": fit(clean, FORMULA)},
    )
    large = saved(folder / "large.csv", lambda path: made_up(10_000_000).write_csv(path))
    peers = {
        "Polars + polars-ds": python("-c", POLARS_DS, large),
        "pandas + statsmodels": python("-c", STATSMODELS, large),
    }
    yield Case("fit a 470 MB CSV, whole process", fit(large, FORMULA), peers)
    parquet = saved(folder / "large.parquet", lambda path: made_up(10_000_000).write_parquet(path))
    yield Case("read 1e7×5 from Parquet", partial(read, parquet), {"Polars": partial(pl.read_parquet, parquet)})
    small = saved(folder / "small.csv", made_up(20).write_csv)
    yield Case("read a 20-row CSV", partial(read, small), {"pandas": partial(pd.read_csv, small)})
    preview = python("-m", "kaiki", "preview", small)
    yield Case("preview it, whole process", preview, {}, {"import numpy": python("-c", "import numpy")})


def cases():
    with TemporaryDirectory() as scratch:
        yield from file_cases(Path(os.environ.get("KAIKI_BENCH_DIR", scratch)))
    for library, frame in {"Polars": made_up(100), "pandas": made_up(100).to_pandas()}.items():
        yield Case(f"read a 100-row {library} frame", partial(read, frame), {}, {"to_numpy": frame.to_numpy})
