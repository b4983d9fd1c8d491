"""A linear model before it is fitted: what to sum from each batch, and which columns to solve for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.formula.design import Design, label
from kaiki.models.fold import fold
from kaiki.models.skipped import refuse_infinite
from kaiki.models.weights import UNWEIGHTED, Weighting
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.basis import Basis, packed
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Rows, Tally
from kaiki.tables.combine import level_order
from kaiki.tables.table import Batch, Table


class Sums(NamedTuple):
    """All that one pass keeps."""

    moments: Moments
    tally: Tally

    def merge(self, later: "Sums") -> "Sums":
        return Sums(self.moments.merge(later.moments), self.tally.merge(later.tally))

    def after(self, rows: int) -> "Sums":
        """With its rows numbered on from those of an earlier piece."""
        return Sums(self.moments, self.tally.after(rows))


class LinearModel(NamedTuple):
    design: Design
    weighting: Weighting = UNWEIGHTED
    level: float = 0.95

    @property
    def numbers(self) -> list[str]:
        """The number columns that a pass reads."""
        if self.weighting.tree is None:
            return self.design.numbers
        return list(dict.fromkeys(self.design.numbers + self.weighting.columns))

    def rows(self, batch: Batch, table: Table, basis: Basis | None = None) -> tuple[Rows, Basis]:
        return self.design.rows(batch, self.weighting.read(batch, table), basis)

    def sum_batch(self, batch: Batch, table: Table) -> Sums:
        rows, basis = self.rows(batch, table)
        moments, tally = accumulate(rows, basis)
        return Sums(moments, self.checked(tally, rows, batch, table))

    def checked(self, tally: Tally, rows: Rows, batch: Batch, table: Table) -> Tally:
        """The tally in the table's row numbers, or an error if it met an infinity."""
        if tally.infinite is not None:
            refuse_infinite(tally.infinite, batch, table, dict(zip(map(label, self.design.variables), rows.variables)))
        return tally.renumbered(batch.rows)

    def sum_table(self, table: Table) -> Sums | None:
        """None if the table has no rows."""
        return fold(table, self.sum_batch, self.numbers, self.design.categories)

    def levels(self, moments: Moments, declared: Sequence[Sequence[Any] | None]) -> list[list[Any]]:
        """Each category's levels that have rows, in its declared order or else sorted."""
        found: list[list[Any]] = [[] for _ in declared]
        for place, (factors, cell) in enumerate(moments.basis.columns if declared else ()):
            if len(cell) == 1 and not factors and moments.sums[..., packed(place, place), 0].any():
                category, level = cell[0]
                found[category].append(level)
        for name, levels, order in zip(self.design.categories, found, declared):
            ranks = {level: rank for rank, level in enumerate(order or ())}
            levels.sort(key=level_order)
            if ranks.keys() >= set(levels):
                levels.sort(key=ranks.__getitem__)
            if len(levels) == np.sum(moments.count) > 2 and self.weighting.kind != "counts":
                raise FitError("linear.identifier", name=name, count=len(levels))
        return found
