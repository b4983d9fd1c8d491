"""Curve fits beside SciPy's curve_fit, from the same start. Both sides give standard errors."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case, python
from scipy.optimize import curve_fit

import kaiki

PEER_SCRIPT = """
import sys, numpy as np
from scipy.optimize import curve_fit
x, y = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
print(curve_fit(lambda x, a, b, c: a * np.exp(-b * x) + c, x, y, [2, 1, 1]))
"""


def decay(x, a, b, c):
    return a * np.exp(-b * x) + c


def peak(x, a, m, s, c):
    return a * np.exp(-((x - m) ** 2) / (2 * s**2)) + c


CURVES = {
    "decay": ("a*exp(-b*x) + c", decay, [2.5, 1.3, 0.5], {"a": 2, "b": 1, "c": 1}),
    "peak": ("a*exp(-(x - m)^2/(2*s^2)) + c", peak, [3, 2, 0.4, 1], {"a": 2, "m": 1.8, "s": 0.6, "c": 0.5}),
}


def observations(function, truth, rows):
    x = np.linspace(0, 4, rows)
    return x, function(x, *truth) + 0.1 * np.random.default_rng(0).normal(size=rows)


def fit(*arguments, **options):
    return lambda: kaiki.fit_curve(*arguments, **options).std_errors


def peer(function, x, y, start):
    return {"curve_fit": lambda: np.sqrt(curve_fit(function, x, y, list(start.values()))[1].diagonal())}


def cases():
    for rows in (100, 10_000, 1_000_000):
        for name, (equation, function, truth, start) in CURVES.items():
            x, y = observations(function, truth, rows)
            peers, size = peer(function, x, y, start), f"{name}, {rows:,} points"
            yield Case(f"{size}, equation", fit(equation, x, y, start=start), peers)
            yield Case(f"{size}, function", fit(function, x, y, start=start), peers)
            yield Case(f"{size}, no start (the peer has one)", fit(equation, x, y), peers)
    equation, function, truth, start = CURVES["decay"]
    frame = pd.DataFrame(dict(zip("xy", observations(function, truth, 1_000_000))))
    peers = peer(function, frame.x, frame.y, start)
    yield Case("decay, 1,000,000 points, frame", fit(equation, data=frame, start=start), peers)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100, 1_000_000):
            path = Path(folder, "decay.csv")
            frame[:: len(frame) // rows].to_csv(path, index=False, float_format="%.6f")
            ours = python("-m", "kaiki", "curve", path, equation)
            yield Case(f"command line, {rows:,} rows, no start", ours, {"curve_fit": python("-c", PEER_SCRIPT, path)})
