"""A line from its sums alone. They are laid out as Moments, so that it is solved like any other."""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Rational
from typing import Any

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.formula.design import plain_design
from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.linear_model import LinearModel, Sums
from kaiki.models.pair_sums import PairSums, root
from kaiki.numeric.double_double import from_fraction
from kaiki.numeric.moments import Moments, exponents_for
from kaiki.numeric.rows import Tally
from kaiki.tables.spelling import read_number

ALTERNATIVES = {"mean_x": "sum_x", "mean_y": "sum_y", "sxx": "sum_xx", "sxy": "sum_xy", "syy": "sum_yy"}
"""Each centred quantity, and the raw sum that may be given in its place."""
GIVEN = ("n", *ALTERNATIVES, *ALTERNATIVES.values())

_LARGEST = Fraction(10**300)
_ROUNDING = Fraction(1, 10**14)  # of sums that a program worked out in floats


class SumsFit(LinearFit):
    def __init__(self, given: Mapping[str, Any], names: tuple[str, str], level: float) -> None:
        self.given = {name: _number(name, value) for name, value in given.items() if value is not None}
        self.pair = _possible(_centred(self.given))
        model = LinearModel(plain_design(names[:1], names[1], 1, True), level=level)
        super().__init__(model, Sums(_moments(self.pair, model), Tally()), None)
        if self.pair.syy is None:
            self.solution = self.solution._replace(rss=math.nan)

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:  # type: ignore[override]
        return {}

    @cached_property
    def notices(self) -> list[Message]:  # type: ignore[override]
        return [Message("sums.no_syy")] if self.pair.syy is None else super().notices


def _number(name: str, value: Any) -> Fraction:
    """A float means the decimal that it prints as."""
    if isinstance(value, Rational):
        value = Fraction(int(value.numerator), int(value.denominator))
    else:
        text = read_number(str(value), ".")
        value = Fraction(text) if text and Decimal(text).is_finite() else None
    if value is None or not (value == 0 or 1 / _LARGEST < abs(value) < _LARGEST):
        raise UsageError("sums.not_a_number", name=name)
    return value


def _centred(given: Mapping[str, Fraction]) -> PairSums:
    n = given.get("n", Fraction(0))
    if n.denominator != 1 or not 2 <= n < 2**53:
        raise FitError("sums.bad_n")
    for centred, raw in ALTERNATIVES.items():
        if centred in given and raw in given:
            raise UsageError("common.conflict", first=centred, second=raw)
        if centred not in given and raw not in given and centred != "syy":
            raise UsageError(
                "sums.missing",
                centred=centred,
                raw=raw,
                option=centred.replace("_", "-"),
                other=raw.replace("_", "-"),
            )
    x, y = (given[name] if name in given else given[ALTERNATIVES[name]] / n for name in ("mean_x", "mean_y"))

    def about_means(name: str, product: Fraction) -> Any:
        raw = given.get(ALTERNATIVES[name])
        return given.get(name) if raw is None else raw - n * product

    return PairSums(n, x, y, about_means("sxx", x * x), about_means("sxy", x * y), about_means("syy", y * y))


def _possible(sums: PairSums) -> PairSums:
    """The sums, if some data could have them."""
    n, _, _, sxx, sxy, syy = sums
    for symbol, squares in (("x", sxx), ("y", syy)):
        if squares is not None and squares < 0:
            raise FitError("sums.negative_squares", v=symbol, value=float(max(squares, -_LARGEST)))
    if not sxx:
        raise FitError("sums.constant_x")
    if syy is None:
        return sums
    least = sxy * sxy / sxx
    if least > syy * (1 + _ROUNDING):
        raise FitError("sums.r_beyond_one")
    if n == 2 and least < syy * (1 - _ROUNDING):
        raise FitError("sums.two_points")
    return sums._replace(syy=least if n == 2 else max(syy, least))


def _moments(sums: PairSums, model: LinearModel) -> Moments:
    """About the floats nearest the means. Without Syy, y is taken to lie on the line."""
    n, mean_x, mean_y, sxx, sxy, syy = sums
    syy = sxy * sxy / sxx if syy is None else syy
    origins = np.array([float(mean_x), float(mean_y)])
    dx, dy = mean_x - Fraction(origins[0]), mean_y - Fraction(origins[1])
    spread = np.array([float(min(root(squares / n) + abs(d), _LARGEST)) for squares, d in ((sxx, dx), (syy, dy))])
    basis = model.design.basis
    exponents = exponents_for(basis, np.array([-spread, spread]), np.zeros(2))
    ux, uy = (Fraction(2) ** -exponent for exponent in exponents[:2])
    triangle = [
        n,
        n * dx * ux,
        (sxx + n * dx * dx) * ux * ux,
        n * dy * uy,
        (sxy + n * dx * dy) * ux * uy,
        (syy + n * dy * dy) * uy * uy,
    ]
    packed = np.array([from_fraction(entry) for entry in triangle])
    ranges = np.array([origins - spread, origins + spread])
    return Moments(basis, packed, origins, exponents, int(n), ranges, np.zeros(2), 2.0**-100)
