"""Compiles the kernels and loads the libraries before a user's data needs them, by fitting made-up tables."""

import io
from contextlib import suppress

import numpy as np

from kaiki.web.replies import reply
from kaiki.web.request import Model, Request

_ROWS = 60_000
_MODELS = (
    Model("line"),
    Model("line", x=3, y=4),
    Model("line", weighting="weights", weight="n"),
    Model("polynomial"),
    Model("several", y=2, predictors=[0, 1]),
    Model("describe"),
    Model("trend"),
    Model("equation", equation="a*exp(b*x)"),
    Model("shape", shape="circle", columns=[0, 1]),
    Model("shape", shape="plane", columns=[0, 1, 2]),
)


def warm_up() -> None:
    generator = np.random.default_rng(0)
    x, count = generator.uniform(1, 2, _ROWS), generator.integers(1, 99, _ROWS)
    table = np.column_stack([x, x**2 + generator.normal(0, 0.01, _ROWS), x + count / 99, count, count**2])
    text = io.BytesIO()
    np.savetxt(text, table, "%.6g", "\t", header="x\ty\tz\tk\tn", comments="")
    for model in _MODELS:
        with suppress(Exception):  # the same fault will be reported if a user meets it
            reply(Request(model=model), text.getvalue())
