"""The kinds of trendline, and the linear model that each one is."""

import math
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.formula.design import HIGHEST_DEGREE, Design, label, plain_design
from kaiki.formula.expression import number
from kaiki.formula.syntax import Node
from kaiki.numeric.basis import Basis
from kaiki.numeric.double_double import add
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows, usable_rows
from kaiki.tables.table import Batch

KINDS = ("linear", "polynomial", "logarithmic", "exponential", "power")


class Form(NamedTuple):
    """What is fitted."""

    kind: str
    x: str
    y: str
    degree: int = 1
    intercept: float | None = None
    """The value at x = 0, if the user has set it."""

    @classmethod
    def checked(cls, kind: Any, x: str, y: str, degree: Any = None, intercept: Any = None) -> "Form":
        """`intercept` may also be True or False, as for `kaiki.fit`."""
        if not isinstance(kind, str) or kind not in KINDS:
            raise UsageError("common.bad_choice", option="kind", value=str(kind), choices=KINDS)
        if degree is not None and kind != "polynomial":
            raise UsageError("trend.degree_needs_polynomial")
        if degree is not None and not (isinstance(degree, Integral) and 2 <= int(degree) <= HIGHEST_DEGREE):
            raise UsageError("trend.bad_degree", degree=str(degree), limit=HIGHEST_DEGREE)
        if intercept is True or intercept is None:
            intercept = None
        elif not (isinstance(intercept, Real) and math.isfinite(intercept)):
            raise UsageError("trend.bad_intercept", value=str(intercept))
        degree = int(degree or 2) if kind == "polynomial" else 1
        return cls(kind, x, y, degree, intercept if intercept is None else float(intercept))

    @property
    def log_x(self) -> bool:
        return self.kind in ("logarithmic", "power")

    @property
    def log_y(self) -> bool:
        return self.kind in ("exponential", "power")

    def intercept_trouble(self) -> str | None:
        """The key of the message that says why this kind can't take the set intercept."""
        if self.intercept is not None and self.log_x:
            return "trend.has_no_intercept"
        if self.intercept is not None and self.log_y and self.intercept <= 0:
            return "trend.intercept_not_positive"
        return None


class TrendDesign(Design):
    """A set intercept c is taken out of y, as y − c or ln(y/c), and the line then has none of its own."""

    def __init__(self, form: Form, known_sigma: bool) -> None:
        self.form, self.known_sigma = form, known_sigma
        x, y = Node("name", text=form.x), Node("name", text=form.y)
        if form.intercept and form.log_y:
            y = Node("/", (y, number(form.intercept)))
        elif form.intercept:
            size = number(abs(form.intercept))
            y = Node("+", (y, Node("neg", (size,)) if form.intercept > 0 else size))
        x, y = (Node("call", (tree,), "ln") if log else tree for tree, log in ((x, form.log_x), (y, form.log_y)))
        pieces = plain_design((label(x),), form.y, form.degree, True).pieces
        super().__init__((x, y), (), pieces, form.intercept is None)

    def values(self, batch: Batch, response: bool = True) -> list[Numbers]:
        """NaN where there is no logarithm. `rows` refuses that in the data."""
        form, x = self.form, batch.numbers[self.form.x]
        y = self._response(batch.numbers[form.y]) if response else Numbers(np.zeros(len(batch.rows)))
        return [_logarithm(x) if form.log_x else x, y]

    def rows(
        self, batch: Batch, weights: Floats | None = None, basis: Basis | None = None, response: bool = True
    ) -> tuple[Rows, Basis]:
        if response:
            self._refuse_non_positive(batch, weights)
        if weights is not None and self.known_sigma and self.form.log_y:
            y = batch.numbers[self.form.y].floats()
            with np.errstate(over="ignore"):  # the standard deviation of ln y is σ/y
                weights = np.minimum(weights * y * y, np.finfo(float).max)
        return super().rows(batch, weights, basis, response)

    def _response(self, y: Numbers) -> Numbers:
        if self.form.log_y:
            return _logarithm(y, self.form.intercept or 1.0)
        if not self.form.intercept:
            return y
        (high, low), (by, by_low) = (
            y.exact(),
            Numbers(np.array([-self.form.intercept]), typed=y.typed).exact(),
        )
        with np.errstate(invalid="ignore"):
            shifted = add((high, 0.0 if low is None else low), (by, 0.0 if by_low is None else by_low))
        return Numbers(np.where(np.isinf(high), high, shifted[0]), shifted[1], precision=y.rounding())

    def _refuse_non_positive(self, batch: Batch, weights: Floats | None) -> None:
        form = self.form
        for name in [form.x] * form.log_x + [form.y] * form.log_y:
            if (bad := batch.numbers[name].values <= 0).any():
                bad &= usable_rows(Rows([batch.numbers[form.x], batch.numbers[form.y]], weights))
                if rows := (batch.positions()[bad] + 1).tolist():
                    raise FitError("trend.not_positive", name=name, rows=rows)


def _logarithm(column: Numbers, unit: float = 1.0) -> Numbers:
    with np.errstate(all="ignore"):
        values = column.floats() if unit == 1 else column.floats() / unit
        logarithms = np.log(values)
    logarithms[values == 0] = np.nan
    return Numbers(logarithms, precision=max(column.rounding(), 2.0**-52))
