"""Excel's functions and trendlines, beside SciPy, NumPy and kaiki's own `fit`."""

from pathlib import Path

import numpy as np
from harness import Case, python
from scipy.stats import linregress

import kaiki
from kaiki import excel

DECAY = Path(__file__).parents[1] / "examples" / "decay.csv"


def cases():
    random = np.random.default_rng(0)
    x = random.uniform(1, 10, 100)
    y = 2 * x + random.normal(size=100) + 5
    yield Case("slope, 100 points", lambda: excel.slope(y, x), {"linregress": lambda: linregress(x, y)})
    xs, ys = x.tolist(), y.tolist()
    yield Case("slope, 100 points in lists", lambda: excel.slope(ys, xs), {"linregress": lambda: linregress(xs, ys)})
    for width in (1, 5):
        x = random.uniform(1, 10, (1_000_000, width))
        y = x.sum(axis=1) + random.uniform(size=len(x))
        yield Case(
            f"linest with statistics, 1e6 × {width}",
            lambda: excel.linest(y, x, True, True),
            {"lstsq": lambda: np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)},
            {"kaiki.fit": lambda: kaiki.fit(x, y).std_errors},
        )
    x = x[:, 0].copy()
    yield Case(
        "exponential trendline, 1e6 points",
        lambda: kaiki.fit_trendline(x, y, kind="exponential"),
        {"polyfit on logs": lambda: np.polyfit(x, np.log(y), 1)},
    )
    script = f"import numpy as n; x, y = n.loadtxt({str(DECAY)!r}, delimiter=',', skiprows=1).T"
    for name, arguments in (("one kind", ["--kind", "exponential"]), ("all kinds", [])):
        yield Case(
            f"kaiki trend, 6 rows, {name}",
            python("-m", "kaiki", "trend", DECAY, *arguments),
            {"SciPy script": python("-c", f"{script}; from scipy.stats import linregress; linregress(x, n.log(y))")},
            {"import numpy": python("-c", "import numpy")},
        )
