"""The rows to describe, read once and kept for the later passes that medians and pictures need."""

import pickle
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.numbers import Numbers
from kaiki.tables.combine import joined_numbers
from kaiki.tables.table import Batch

MOST_CELLS_IN_MEMORY = 1 << 22


class Part(NamedTuple):
    rows: range | Integers
    columns: Sequence[Numbers]
    counts: Floats | None = None
    groups: Integers | None = None

    def positions(self) -> Integers:
        return Batch(self.rows, {}, {}).positions()

    def group_numbers(self) -> Integers:
        return np.zeros(len(self.rows), np.int64) if self.groups is None else self.groups

    def take(self, chosen: Integers | slice) -> "Part":
        rows = Batch(self.rows, {}, {}).take(chosen).rows
        counts = None if self.counts is None else self.counts[chosen]
        groups = None if self.groups is None else self.groups[chosen]
        return Part(rows, [column.take(chosen) for column in self.columns], counts, groups)

    def complete(self, columns: Sequence[int]) -> tuple[list[Floats], Floats | None]:
        """The values and counts of the rows that have all these columns."""
        values = [self.columns[column].values for column in columns]
        known = ~np.any([np.isnan(each) for each in values], axis=0)
        if known.all():
            return values, self.counts
        return [each[known] for each in values], None if self.counts is None else self.counts[known]


class Spool:
    """Parts in order. With `spill`, those past a small allowance wait in a nameless temporary file."""

    def __init__(self, spill: bool) -> None:
        self._allowance = MOST_CELLS_IN_MEMORY if spill else np.inf
        self._parts: list[Part | int] = []
        self._file: IO[bytes] | None = None

    def append(self, part: Part) -> None:
        self._allowance -= len(part.rows) * (len(part.columns) + 1)
        if self._allowance >= 0:
            self._parts.append(part)
            return
        if self._file is None:
            import tempfile

            self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._parts.append(self._file.tell())
        pickle.dump(part, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Part]:
        return (self._load(part) if isinstance(part, int) else part for part in self._parts)

    def _load(self, offset: int) -> Part:
        assert self._file
        with self._lock:
            self._file.seek(offset)
            return pickle.load(self._file)


class Members:
    """The rows of some groups, picked out afresh on each pass."""

    def __init__(self, parts: Iterable[Part], groups: range) -> None:
        self.parts, self.groups = parts, groups

    def __iter__(self) -> Iterator[Part]:
        for part in self.parts:
            assert part.groups is not None
            chosen = np.flatnonzero((part.groups >= self.groups.start) & (part.groups < self.groups.stop))
            if len(chosen):
                yield part.take(chosen)


def each_group(parts: Iterable[Part], sizes: Integers, width: int) -> Iterator[Iterable[Part]]:
    """The rows of each group in turn. One pass gathers as many groups as fit in memory together."""
    ends, first = sizes.cumsum(), 0
    while first < len(sizes):
        stop = int(ends.searchsorted(ends[first] - sizes[first] + 2 * MOST_CELLS_IN_MEMORY // width, "right"))
        if stop <= first + 1:
            yield Members(parts, range(first, first + 1))
            first += 1
            continue
        gathered = _joined(list(Members(parts, range(first, stop))))
        assert gathered.groups is not None
        for rows in np.split(gathered.groups.argsort(kind="stable"), sizes[first : stop - 1].cumsum()):
            yield [gathered.take(rows)]
        first = stop


def _joined(parts: list[Part]) -> Part:
    rows, columns, counts, groups = zip(*parts)
    joined_counts = None if counts[0] is None else np.concatenate(counts)
    return Part(
        np.concatenate(rows), list(map(joined_numbers, zip(*columns))), joined_counts, np.concatenate(groups)
    )
