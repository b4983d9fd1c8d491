"""Least squares in exact fractions: the oracle for every linear fit."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import mpmath


class Exact(NamedTuple):
    coefficients: list
    std_errors: list
    rss: Fraction
    r_squared: Fraction
    inverse: list


def least_squares(columns, y, weights=None, intercept=True):
    """The regression of y on the columns, whose values may be floats, integers or decimal text."""
    y = [Fraction(value) for value in y]
    weights = [Fraction(1)] * len(y) if weights is None else [Fraction(weight) for weight in weights]
    columns = [[Fraction(1)] * len(y)] * intercept + [[Fraction(value) for value in each] for each in columns]
    size = len(columns)

    def dot(a, b):
        return sum(w * p * q for w, p, q in zip(weights, a, b))

    rows = [[dot(a, b) for b in (*columns, y)] + [Fraction(i == j) for j in range(size)] for i, a in enumerate(columns)]
    for k in range(size):
        rows[k] = [value / rows[k][k] for value in rows[k]]
        rows = [row if i == k else [a - row[k] * b for a, b in zip(row, rows[k])] for i, row in enumerate(rows)]
    coefficients, inverse = [row[size] for row in rows], [row[size + 1 :] for row in rows]
    rss = dot(y, y) - sum(b * dot(column, y) for b, column in zip(coefficients, columns))
    total = dot(y, y) - (dot(columns[0], y) ** 2 / sum(weights) if intercept else 0)
    df = sum(weight > 0 for weight in weights) - size
    errors = [root(rss / df * inverse[k][k]) if df else math.nan for k in range(size)]
    return Exact(coefficients, errors, rss, 1 - rss / total if total else math.nan, inverse)


def powers(x, degree):
    return [[Fraction(value) ** k for value in x] for k in range(1, degree + 1)]


def root(value):
    with mpmath.workdps(40):
        return float(mpmath.sqrt(mpmath.mpf(value.numerator) / value.denominator))


def digits(found, right):
    """The fewest correct significant digits; where the right value is 0, decimal places."""
    errors = [
        abs(Fraction(float(a)) - Fraction(b)) / (abs(Fraction(b)) or 1) for a, b in zip(found, right, strict=True)
    ]
    return min(16.0, -math.log10(max(errors) or 1e-16))


NIST_DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10, "Longley": 1} | {
    f"Wampler{k}": 5 for k in range(1, 6)
}


def nist_linear(folder, name):
    """A set's rows as text (y first), and its certified coefficients, errors, residual SD and R²."""
    lines = (folder / "nist/linear" / f"{name}.dat").read_text().splitlines()
    header = "\n".join(lines[:60])
    coefficients, errors = zip(*re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)\s*$", header, re.MULTILINE))
    sd, r_squared = (re.search(rf"{label} +([-\d.]\S*)", header)[1] for label in ("Standard Deviation", "R-Squared"))
    return [line.split() for line in lines[60:] if line.strip()], coefficients, errors, sd, r_squared
