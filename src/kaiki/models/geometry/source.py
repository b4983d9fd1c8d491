"""The points of a table: summed in one pass, loaded whole, or replayed a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kaiki.messages import Message
from kaiki.models.skipped import refuse_infinite
from kaiki.models.weights import Weighting
from kaiki.numeric.accumulate import Rows, Tally, accumulate, usable_rows
from kaiki.numeric.basis import Basis
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.threads import map_threads, thread_count
from kaiki.tables.combine import gather
from kaiki.tables.table import Batch, Table

T = TypeVar("T")
_PART = 1 << 18


class Points(NamedTuple):
    columns: Sequence[Numbers]
    weights: Floats | None
    rows: range | Integers
    """Each point's 0-based row in the table."""
    sets: Integers | None = None
    """Each point's group, where there are groups."""

    def take(self, picked: Any) -> "Points":
        rows = self.rows[picked] if isinstance(picked, slice) else self.positions()[picked]
        weights, sets = (None if each is None else each[picked] for each in (self.weights, self.sets))
        return Points([column.take(picked) for column in self.columns], weights, rows, sets)

    def positions(self) -> Integers:
        return Batch(self.rows, {}, {}).positions()

    def for_sums(self) -> Rows:
        rows = Rows(self.columns, self.weights)
        return rows if self.sets is None else rows._replace(codes=self.sets[None])

    def in_runs(self, count: int) -> tuple["Points", Integers, Any]:
        """The points sorted by set, the sizes of the `count` sets, and where each point came from."""
        if self.sets is None:
            return self, np.array([len(self.rows)]), slice(None)
        if (self.sets[1:] >= self.sets[:-1]).all():
            return self, np.diff(self.sets.searchsorted(np.arange(count + 1))), slice(None)
        order = self.sets.astype(np.min_scalar_type(count)).argsort(kind="stable")  # a radix sort, if short
        return self.take(order), np.bincount(self.sets, minlength=count), order


class Source(NamedTuple):
    table: Table
    names: Sequence[str]
    weighting: Weighting
    notices: Sequence[Message] = ()
    grouping: Any = None
    only: int | None = None
    """The one group to replay."""
    complete: bool = False
    """A pass has shown that every row is usable."""

    def set_count(self) -> int:
        return 1

    def summed(self, basis: Basis) -> tuple[Moments | None, Tally]:
        moments, tally = None, Tally()
        for batch in self.table.batches(*self._columns()):
            part, skipped = accumulate(self._points(batch).for_sums(), basis)
            moments = part if moments is None else moments.merge(part)
            tally = tally.merge(self._checked(skipped, batch))
        return moments, tally

    def loaded(self) -> tuple[Points, Tally]:
        batch = gather(self.table, *self._columns())
        points = self._points(batch)
        usable = usable_rows(points.for_sums())
        if usable.all():
            return points, Tally()
        return points.take(usable), self._checked(accumulate(Rows(points.columns, points.weights))[1], batch)

    def replay(self, visit: Callable[[Points], T]) -> Iterator[T]:
        """What `visit` makes of each part of the usable points, in order. Parts share the threads."""
        wave = 4 * thread_count() * _PART
        for batch in self.table.batches(*self._columns()):
            points = self._points(batch)
            for first in range(0, len(batch.rows), wave):
                ends = range(first, min(first + wave, len(batch.rows)), _PART)
                parts = [self._usable(points.take(slice(at, at + _PART))) for at in ends]
                yield from map_threads(visit, [part for part in parts if len(part.rows)])

    def _usable(self, points: Points) -> Points:
        return self.own(points if self.complete else points.take(usable_rows(points.for_sums())))

    def own(self, points: Points) -> Points:
        return points if self.only is None else points.take(points.sets == self.only)._replace(sets=None)

    def _columns(self) -> tuple[list[str], Sequence[str]]:
        return list(dict.fromkeys([*self.names, *self.weighting.columns])), ()

    def _points(self, batch: Batch) -> Points:
        weights = self.weighting.read(batch, self.table)
        return Points([batch.numbers[name] for name in self.names], weights, batch.rows)

    def _checked(self, tally: Tally, batch: Batch) -> Tally:
        if tally.infinite is not None:
            refuse_infinite(tally.infinite, batch, self.table)
        return tally.renumbered(batch.rows)
