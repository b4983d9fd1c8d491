"""The three kinds of weight, and the weight of each row or new point."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np

from kaiki.errors import DataError, KaikiError, UsageError
from kaiki.formula.expression import arithmetic, evaluate, names, substitute
from kaiki.formula.syntax import Node, parse
from kaiki.messages import Message
from kaiki.numeric.lanes import Floats
from kaiki.tables.table import Batch, Table


class Weighting(NamedTuple):
    kind: Literal["weights", "sigma", "counts"] | None = None
    """weights: proportional to 1/variance. sigma: known standard deviations. counts: how often a row occurs."""
    tree: Node | None = None
    """A column, or an expression of columns."""

    @classmethod
    def of(cls, table: Table, aliases: Mapping[str, str] = {}, **given: Any) -> "Weighting":
        """From `weights=`, `sigma=` and `counts=`. `aliases` say which columns x and y stand for."""
        chosen = [(kind, value) for kind, value in given.items() if value is not None]
        if not chosen:
            return UNWEIGHTED
        if len(chosen) > 1:
            raise UsageError("common.conflict", first=f"--{chosen[0][0]}", second=f"--{chosen[1][0]}")
        kind, value = chosen[0]
        return cls(kind, column_or_expression(value, table, aliases))  # type: ignore[arg-type]

    @property
    def columns(self) -> list[str]:
        return names(self.tree) if self.tree else []

    @property
    def label(self) -> str:
        return "" if self.tree is None else self.tree.text if self.tree.op == "name" else str(self.tree)

    def read(self, batch: Batch, table: Table) -> Floats | None:
        """Each row's weight (1/σ² for sigma), NaN where it is blank."""
        if self.tree is None:
            return None
        columns = {name: batch.numbers[name].floats() for name in self.columns}
        given = np.broadcast_to(evaluate(self.tree, columns), len(batch.rows))
        weights = self._as_weights(given)
        fine = (weights >= 0) & (weights < np.inf)
        if self.kind == "counts":
            fine &= (weights == np.rint(weights)) & (weights <= _GREATEST_COUNT)
        if not fine.all():
            for column in batch.numbers.values():
                fine |= np.isnan(column.values)  # the row is skipped anyway
            if not fine.all():
                row = int(np.argmin(fine))
                place = table.place(int(batch.rows[row]))
                raise DataError(_BAD[str(self.kind)], name=self.label, place=place, value=f"{given[row]:g}")
        return weights

    def at(self, values: Mapping[str, Any], new_weight: float | None, new_sigma: float | None) -> Any:
        """The weight of new points, from the user or from the expression. NaN where neither gives one."""
        for option, value, kind in (
            ("--new-weight", new_weight, "weights"),
            ("--new-sigma", new_sigma, "sigma"),
        ):
            if value is not None and self.kind != kind:
                raise UsageError("common.needs", option=option, other=f"--{kind}")
            if value is not None and not _is_positive(np.asarray(value)):
                raise UsageError("linear.bad_new_weight", option=option)
        if self.tree is None or self.kind == "counts":
            return 1.0
        given: Any = new_sigma if new_weight is None else new_weight
        if given is None:
            given = evaluate(self.tree, values) if set(self.columns) <= set(values) else np.nan
        weights = self._as_weights(np.asarray(given, np.float64))
        return np.where(weights > 0, weights, np.nan)

    def unknown(self) -> Message:
        """What to tell a user whose new point has no weight."""
        option = "--new-sigma" if self.kind == "sigma" else "--new-weight"
        return Message("linear.new_weight_unknown", option=option)

    def _as_weights(self, given: Floats) -> Floats:
        if self.kind != "sigma":
            return given
        with np.errstate(all="ignore"):
            return np.where(given > 0, 1 / given**2, np.nan)


UNWEIGHTED = Weighting()
_GREATEST_COUNT = 2.0**53
_BAD = {"weights": "linear.bad_weight", "sigma": "linear.bad_sigma", "counts": "linear.bad_count"}


def _is_positive(values: np.ndarray) -> bool:
    return values.dtype.kind in "fiu" and bool(np.all((values > 0) & (values < np.inf)))


def column_or_expression(value: Any, table: Table, aliases: Mapping[str, str] = {}) -> Node:
    """A column by name or position, a constant, or an expression of columns."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return Node("number", text=repr(float(value)))
    try:
        return Node("name", text=table.find(value))
    except KaikiError:
        if not isinstance(value, str) or value.isdecimal():
            raise
    tree = arithmetic(parse(value, table.names), table.names)
    found = {name: name if name in table.names else aliases.get(name) or table.find(name) for name in names(tree)}
    return substitute(tree, {name: Node("name", text=column) for name, column in found.items()})
