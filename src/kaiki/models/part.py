"""Some rows of a few columns, with their weights and groups: what shapes and descriptions work on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.tables.table import Batch


class Part(NamedTuple):
    rows: range | Integers
    """Each row's 0-based position in the table."""
    columns: Sequence[Numbers]
    weights: Floats | None = None
    groups: Integers | None = None

    def positions(self) -> Integers:
        return Batch(self.rows, {}, {}).positions()

    def group_numbers(self) -> Integers:
        return np.zeros(len(self.rows), np.int64) if self.groups is None else self.groups

    def take(self, picked: Any) -> "Part":
        """The rows picked by a slice, a mask or positions."""
        rows = self.rows[picked] if isinstance(picked, slice) else self.positions()[picked]
        weights, groups = (None if each is None else each[picked] for each in (self.weights, self.groups))
        return Part(rows, [column.take(picked) for column in self.columns], weights, groups)

    def complete(self, columns: Sequence[int]) -> tuple[list[Floats], Floats | None]:
        """The values and weights of the rows that have all these columns."""
        values = [self.columns[column].values for column in columns]
        known = ~np.any([np.isnan(each) for each in values], axis=0)
        if known.all():
            return values, self.weights
        return [each[known] for each in values], None if self.weights is None else self.weights[known]

    def for_sums(self) -> Rows:
        rows = Rows(self.columns, self.weights)
        return rows if self.groups is None else rows._replace(codes=self.groups[None])

    def in_runs(self, count: int) -> tuple["Part", Integers, Any]:
        """The rows sorted by group, the sizes of the `count` groups, and where each row came from."""
        groups = self.groups
        if groups is None:
            return self, np.array([len(self.rows)]), slice(None)
        if (groups[1:] >= groups[:-1]).all():
            return self, np.diff(groups.searchsorted(np.arange(count + 1))), slice(None)
        order = groups.astype(np.min_scalar_type(count)).argsort(kind="stable")  # a radix sort, if short
        return self.take(order), np.bincount(groups, minlength=count), order
