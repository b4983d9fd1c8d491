"""Correct digits in the worst coefficient of each of NIST's linear sets, in the folder KAIKI_REFERENCE."""

import os
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import polars_ds as pds
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import kaiki

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from exact import NIST_DEGREES, digits, nist_linear


def polars_ds(design, y):
    frame = pl.DataFrame(design).with_columns(y=y)
    found = frame.select(pds.lin_reg(*frame.columns[:-1], target="y")).item()
    return np.zeros(design.shape[1]) if found is None else found  # no answer has no correct digit


PEERS = {
    "lstsq": lambda design, y: np.linalg.lstsq(design, y)[0],
    "statsmodels": lambda design, y: sm.OLS(y, design).fit().params,
    "scikit-learn": lambda design, y: LinearRegression(fit_intercept=False).fit(design, y).coef_,
    "polars-ds": polars_ds,
}


def scores(folder, name):
    rows, coefficients, errors, sd, r_squared = nist_linear(folder, name)
    degree, intercept, floats = NIST_DEGREES[name], not name.startswith("NoInt"), np.array(rows, float)
    names = ["y", *(f"x{k}" for k in range(1, len(rows[0])))]
    text = "\n".join(map(",".join, [names, *rows])).encode()
    from_file = kaiki.fit(names[1:], "y", data=text, degree=degree, intercept=intercept)
    from_arrays = kaiki.fit(floats[:, 1:], floats[:, 0], degree=degree, intercept=intercept)
    design = np.hstack([np.ones((len(rows), int(intercept))), *(floats[:, 1:] ** k for k in range(1, degree + 1))])
    return [
        digits(from_file.coefficients, coefficients),
        digits([*from_file.std_errors, from_file.residual_sd, from_file.r_squared], [*errors, sd, r_squared]),
        digits(from_arrays.coefficients, coefficients),
        *(digits(peer(design, floats[:, 0]), coefficients) for peer in PEERS.values()),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    columns = ["set", "kaiki, file", "its errors, SD, R²", "kaiki, arrays", *PEERS]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for name in NIST_DEGREES:
        found = np.clip(scores(Path(os.environ["KAIKI_REFERENCE"]), name), 0, 15)  # NIST certifies 15 digits
        print(f"| {name} | " + " | ".join(f"{abs(score):.1f}" for score in found) + " |")
