"""NIST's 27 nonlinear problems, from the equation alone and from each of NIST's two starts.

They are read from the folder KAIKI_REFERENCE.
"""

import json
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import kaiki


class Problem(NamedTuple):
    equation: str
    data: dict[str, np.ndarray]
    starts: list[dict[str, float]]
    estimates: dict[str, float]
    std_errors: dict[str, float]
    rss: float

    def fit(self, start=None):
        return kaiki.fit_curve(self.equation, data=self.data, start=start)

    def is_reached_by(self, fit):
        """Lanczos1's certified sum is all rounding, so it gets a floor."""
        return abs(fit.rss - self.rss) <= 1e-8 * self.rss + 1e-26


def read_problem(folder, name):
    text = (folder / f"{name}.dat").read_text()
    rows = re.findall(r"^\s*(b\d) =\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)", text, re.MULTILINE)
    *starts, estimates, std_errors = ({row[0]: float(row[k]) for row in rows} for k in range(1, 5))
    lines = text.splitlines()
    data = dict(zip(lines[59].split()[1:], np.loadtxt(lines[60:]).T.copy()))
    equation = json.loads((folder / "models.json").read_text())[name]
    rss = float(re.search(r"Residual Sum of Squares:\s+(\S+)", text)[1])
    left = "log(y)" if name == "Nelson" else "y"
    return Problem(f"{left} = {equation}", data, starts, estimates, std_errors, rss)


def digits(fit, values, certified):
    """The fewest correct digits, up to the 11 that NIST gives."""
    errors = [abs(value / certified[name] - 1) for name, value in zip(fit.names, values)]
    return -np.log10(max(*errors, 1e-11))


def main(folder):
    seconds = []
    print("| problem | no start | seconds | estimates' digits | errors' digits |\n|---|---|---|---|---|")
    for name in json.loads((folder / "models.json").read_text()):
        problem, began = read_problem(folder, name), time.perf_counter()
        reached = "reached" if problem.is_reached_by(problem.fit()) else "MISSED"
        seconds.append(time.perf_counter() - began)
        fits = [problem.fit(start) for start in problem.starts]
        estimates = ", ".join(f"{digits(fit, fit.coefficients, problem.estimates):.1f}" for fit in fits)
        errors = ", ".join(f"{digits(fit, fit.std_errors, problem.std_errors):.1f}" for fit in fits)
        print(f"| {name} | {reached} | {seconds[-1]:.2f} | {estimates} | {errors} |", flush=True)
    print(f"\nMedian {np.median(seconds):.2f} s, longest {max(seconds):.2f} s.")


if __name__ == "__main__":
    main(Path(os.environ["KAIKI_REFERENCE"], "nist/nonlinear"))
