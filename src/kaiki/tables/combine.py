"""Joins columns of labels into one, and vectors to a table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.numeric.numbers import Numbers
from kaiki.tables.table import Batch, Labels, Table
from kaiki.tables.view import View


def combine(columns: Sequence[Labels]) -> Labels:
    """Labels whose levels are the tuples that occur. A row with any blank is blank."""
    codes, levels = columns[0].codes, list(zip(columns[0].levels))
    for column in columns[1:]:
        width = len(column.levels)
        joint = np.where((codes < 0) | (column.codes < 0), -1, codes.astype(np.int64) * width + column.codes)
        if len(levels) * width <= 4 * len(joint):
            found = np.flatnonzero(np.bincount(joint + 1)[1:])
            renumbering = np.full(len(levels) * width + 1, -1)
            renumbering[found] = np.arange(len(found))
            codes = renumbering[joint]
        else:
            found, codes = np.unique(np.append(joint, -1), return_inverse=True)
            found, codes = found[1:], codes[:-1] - 1
        levels = [(*levels[code // width], column.levels[code % width]) for code in found.tolist()]
    return Labels(codes, levels)


def recode(labels: Labels, numbers: Any) -> Any:
    """The number of each row's level, and −1 for a blank."""
    return np.append(np.asarray(numbers, np.int64), -1)[labels.codes]


class Joined(View):
    """A table with more columns, given as vectors of the same length."""

    def __init__(self, table: Table, extra: Table) -> None:
        super().__init__(table)
        self.extra, self.names, self.row_count = extra, [*table.names, *extra.names], table.row_count

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        own = [[name for name in names if name in self.table.names] for names in (numbers, labels)]
        added = [[name for name in names if name in self.extra.names] for names in (numbers, labels)]
        vectors, rows = gather(self.extra, *added), 0
        for batch in self.table.batches(*own):
            rows += len(batch.rows)
            if rows <= len(vectors.rows):
                part = vectors.take(slice(rows - len(batch.rows), rows))
                yield Batch(batch.rows, batch.numbers | part.numbers, batch.labels | part.labels)
        if rows != len(vectors.rows):
            first, second = self.table.names[0], self.extra.names[0]
            raise DataError("tables.unequal_lengths", first=first, rows=rows, second=second, other=len(vectors.rows))

    def home(self, name: str) -> Table:
        return self.extra if name in self.extra.names else self.table


def gather(table: Table, numbers: Sequence[str], labels: Sequence[str] = ()) -> Batch:
    """All the rows as one batch, for work that needs them in memory."""
    batches = list(table.batches(numbers, labels))
    if len(batches) == 1:
        return batches[0]
    rows = np.concatenate([np.zeros(0, np.int64), *(batch.positions() for batch in batches)])
    return Batch(
        rows,
        {name: joined_numbers([batch.numbers[name] for batch in batches]) for name in numbers},
        {name: _joined_labels([batch.labels[name] for batch in batches]) for name in labels},
    )


def joined_numbers(parts: Sequence[Numbers]) -> Numbers:
    exact = [part.exact() for part in parts]
    values, lows = np.concatenate([np.zeros(0), *(high for high, _ in exact)]), None
    if any(low is not None for _, low in exact):
        lows = np.concatenate([np.zeros(len(high)) if low is None else low for high, low in exact])
    return Numbers(values, lows, precision=max((part.rounding() for part in parts), default=0.0))


def _joined_labels(parts: Sequence[Labels]) -> Labels:
    numbers: dict[Any, int] = {}
    codes = [recode(part, [numbers.setdefault(level, len(numbers)) for level in part.levels]) for part in parts]
    return Labels(np.concatenate([np.zeros(0, np.int64), *codes]), list(numbers))


def level_order(level: Any) -> tuple[Any, ...]:
    """Numbers, then text in dictionary order, as R sorts levels."""
    return (1, level.casefold(), level.swapcase()) if isinstance(level, str) else (0, level)
