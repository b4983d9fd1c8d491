"""Chooses rows by a condition (`--where`) and by number (`--exclude`)."""

import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any
from unicodedata import normalize

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.tables.table import Batch, Strays, Table
from kaiki.tables.view import View

RowNumbers = str | int | Iterable[str | int]


def select(table: Table, where: str | None = None, exclude: RowNumbers | None = None) -> Table:
    """The rows that meet `where`, apart from those in `exclude`: 1-based numbers, or text such as "3,7-9"."""
    if where is None and exclude is None:
        return table
    runs = _runs(() if exclude is None else exclude)
    return table if where is None and not len(runs) else Selection(table, where, runs)


class Selection(View):
    """Rows keep the numbers that they have in the whole table."""

    is_whole = True
    """False for a part, which may well have no row that meets the condition."""

    def __init__(self, table: Table, where: str | None, excluded: Integers) -> None:
        super().__init__(table)
        self.where, self.excluded, self.row_count = where, excluded, None
        self._condition = None
        self._unmet = 0
        if where is not None:
            from kaiki.formula.condition import Condition

            self._condition = Condition(where, table)

    def __reduce__(self) -> tuple[Any, ...]:
        return Selection, (self.table, self.where, self.excluded)

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        condition = self._condition
        wanted = [*numbers, *(condition.numbers if condition else ())]
        wanted_labels = [*labels, *(condition.labels if condition else ())]
        rows = unmet = 0
        wanted, wanted_labels = list(dict.fromkeys(wanted)), list(dict.fromkeys(wanted_labels))
        for batch, strays in self.table.lenient_batches(wanted, wanted_labels):
            # A row lies in an excluded run if an odd number of the runs' edges are at or before it.
            keep = np.searchsorted(self.excluded.ravel(), batch.positions(), "right") % 2 == 0
            if condition:
                _refuse([each for each in strays if each.column in condition.numbers], keep)
                holds = condition.holds(batch)
                unmet += int(np.count_nonzero(keep & ~holds))
                keep &= holds
            _refuse(strays, keep)
            rows = int(batch.rows[-1]) + 1 if len(keep) else rows
            if keep.any():
                asked = Batch(batch.rows, _only(batch.numbers, numbers), _only(batch.labels, labels))
                yield asked if keep.all() else asked.take(np.flatnonzero(keep))
        self._unmet = unmet
        if len(self.excluded) and self.excluded[-1, 1] > rows:
            raise DataError("selection.no_such_row", row=int(self.excluded[-1, 1]), rows=rows)
        if unmet and unmet + self._excluded_count() == rows and self.is_whole:
            raise DataError("selection.none_met", condition=self.where, rows=unmet)

    def notices(self) -> list[Message]:
        notices = self.table.notices()
        if len(self.excluded):
            runs = [f"{start + 1}–{stop}" if stop > start + 1 else stop for start, stop in self.excluded.tolist()]
            notices = [*notices, Message("selection.rows_excluded", count=self._excluded_count(), rows=runs)]
        if self.where is not None:
            notices = [*notices, Message("selection.rows_filtered", count=self._unmet, condition=self.where)]
        return notices

    def _excluded_count(self) -> int:
        return int(np.diff(self.excluded).sum())


def _refuse(strays: Sequence[Strays], keep: Any) -> None:
    """A cell that is not a number matters only in a row that is kept."""
    for _, positions, error in strays:
        if len(kept := positions[keep[positions]]):
            raise error(kept[0])


def _only(columns: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: columns[name] for name in names}


def _runs(rows: RowNumbers) -> Integers:
    """The 0-based start and stop of each run of rows, in order and apart."""
    items = rows if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
    merged: list[list[int]] = []
    for first, last in sorted(run for item in items for run in _read_runs(item)):
        if merged and first <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first - 1, last])
    return np.array(merged, np.int64).reshape(-1, 2)


def _read_runs(item: object) -> Iterator[tuple[int, int]]:
    if not isinstance(item, str | Integral):
        raise UsageError("selection.bad_rows", value=str(item))
    text = re.sub(r"\s*[-–−~〜:]\s*", "-", normalize("NFKC", str(item)))
    for word in re.findall(r"[^\s,、]+", text):
        match = re.fullmatch(r"([0-9]{1,18})(?:-([0-9]{1,18}))?", word)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise UsageError("selection.bad_rows", value=word)
        yield int(match[1]), int(match[2] or match[1])
