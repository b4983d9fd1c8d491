"""The rows to describe, read once and kept for the later passes that medians and pictures need."""

import pickle
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from kaiki.models.part import Part
from kaiki.numeric.lanes import Integers
from kaiki.tables.combine import joined_numbers

MOST_CELLS_IN_MEMORY = 1 << 22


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


def rows_by_group(parts: Iterable[Part], sizes: Integers, width: int) -> Iterator[Iterable[Part]]:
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
    return Part(np.concatenate(rows), list(map(joined_numbers, zip(*columns))), joined_counts, np.concatenate(groups))
