"""The points of a table: summed in one pass, loaded whole, or replayed a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kaiki.errors import FitError
from kaiki.messages import Message
from kaiki.models.fold import fold
from kaiki.models.geometry.cloud import Mask
from kaiki.models.grouping import key_order, keys_of, split
from kaiki.models.groups import GroupSums
from kaiki.models.linear_model import Sums
from kaiki.models.part import Part
from kaiki.models.skipped import refuse_infinite, tally_of
from kaiki.models.weights import Weighting
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.basis import Basis
from kaiki.numeric.lanes import Integers
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Tally, usable_rows
from kaiki.numeric.threads import map_threads, thread_count
from kaiki.tables.combine import gather, recode
from kaiki.tables.table import Batch, Table

T = TypeVar("T")
S = TypeVar("S", Sums, GroupSums)
_PART = 1 << 18


class Census(NamedTuple):
    """The rows that were left out."""

    tally: Tally
    skipped: Integers
    """How many of each set's had a missing value."""
    infinite: Mask
    """Which sets hold an infinity. Without groups, that is an error instead."""


class Source(NamedTuple):
    table: Table
    names: Sequence[str]
    weighting: Weighting
    notices: Sequence[Message] = ()
    by: Sequence[str] = ()
    keys: Sequence[Any] = ()
    """Sorted, once a pass has found them."""
    only: int | None = None
    """The one group to replay."""
    complete: bool = False
    """A pass has shown that every row is usable."""

    @property
    def labels(self) -> Sequence[str]:
        """The coordinates' names, or x, y and z for a file without a header."""
        unnamed = all(name.removeprefix("column").isdecimal() for name in self.names)
        return list("xyz"[: len(self.names)]) if unnamed else self.names

    def summed(self, basis: Basis) -> tuple["Source", Moments, Census]:
        """Each set's Moments, from one pass."""
        if self.by:
            return self._summed_by_key(basis)

        def sum_batch(batch: Batch, _: Table) -> Sums:
            moments, tally = accumulate(self._points(batch).for_sums(), basis)
            return Sums(moments, self._checked(tally, batch))

        moments, tally = _unless_empty(fold(self.table, sum_batch, self._numbers()))
        census = Census(tally, np.array([tally.missing]), np.array([False]))
        return self._surveyed(tally), as_one_group(moments), census

    def _summed_by_key(self, basis: Basis) -> tuple["Source", Moments, Census]:
        infinite: set[Any] = set()

        def sum_batch(batch: Batch, _: Table) -> GroupSums:
            codes, keys = keys_of(batch, self.by)
            points, census = _sifted(self._points(batch, np.asarray(codes, np.int64)), len(keys))
            infinite.update(keys[group] for group in np.flatnonzero(census.infinite).tolist())
            return GroupSums(keys, accumulate(points.for_sums(), basis, len(keys))[0], census.skipped, census.tally)

        sums = _unless_empty(fold(self.table, sum_batch, self._numbers(), self.by))
        keys = list(sums.keys)
        order, marked = key_order(keys), np.array([key in infinite for key in keys])
        order = order[(sums.moments.count + sums.skipped)[order] + marked[order] > 0]
        source = self._replace(keys=[keys[group] for group in order.tolist()])
        return source, sums.moments.group(order), Census(sums.tally, sums.skipped[order], marked[order])

    def loaded(self) -> tuple["Source", Part, Integers, Census]:
        """The usable points in memory, sorted by set, and the size of each set."""
        if self.by:
            groups = split(self.table, self.by, self._numbers())
            sizes, source = np.diff(groups.starts), self._replace(keys=groups.keys)
            points, census = _sifted(self._points(groups.batch, np.arange(len(sizes)).repeat(sizes)), len(sizes))
            census = census._replace(tally=groups.keyless.merge(census.tally))
            if len(points.rows) < groups.starts[-1]:
                sizes = points.in_runs(len(sizes))[1]
        else:
            batch = gather(self.table, self._numbers())
            points, census = _sifted(self._points(batch), 1)
            if census.infinite[0]:
                self._checked(accumulate(self._points(batch).for_sums())[1], batch)
            sizes, source = np.array([len(points.rows)]), self._surveyed(census.tally)
        if not len(points.rows):
            raise _no_rows(census.tally)
        return source, points, sizes, census

    def replay(self, visit: Callable[[Part], T]) -> Iterator[T]:
        """What `visit` makes of each part of the usable points, in order. Parts share the threads."""
        wave, places = 4 * thread_count() * _PART, {key: place for place, key in enumerate(self.keys)}
        for batch in self.table.batches(self._numbers(), self.by):
            keys = keys_of(batch, self.by) if self.by else None
            points = self._points(batch, keys and recode(keys, [places.get(key, -1) for key in keys.levels]))
            for first in range(0, len(batch.rows), wave):
                ends = range(first, min(first + wave, len(batch.rows)), _PART)
                parts = [self._usable(points.take(slice(at, at + _PART))) for at in ends]
                yield from map_threads(visit, [part for part in parts if len(part.rows)])

    def own(self, points: Part) -> Part:
        return points if self.only is None else points.take(points.groups == self.only)._replace(groups=None)

    def _usable(self, points: Part) -> Part:
        usable = self.complete or usable_rows(points.for_sums())
        return self.own(points if np.all(usable) else points.take(usable))

    def _surveyed(self, tally: Tally) -> "Source":
        return self._replace(complete=tally == Tally())

    def _numbers(self) -> list[str]:
        return list(dict.fromkeys([*self.names, *self.weighting.columns]))

    def _points(self, batch: Batch, sets: Any = None) -> Part:
        weights = self.weighting.read(batch, self.table)
        return Part(batch.rows, [batch.numbers[name] for name in self.names], weights, sets)

    def _checked(self, tally: Tally, batch: Batch) -> Tally:
        if tally.infinite is not None:
            refuse_infinite(tally.infinite, batch, self.table)
        return tally.renumbered(batch.rows)


def as_one_group(moments: Moments) -> Moments:
    count: Any = np.array([moments.count])
    return moments._replace(sums=moments.sums[None], origins=moments.origins[None], count=count)


def _sifted(points: Part, count: int) -> tuple[Part, Census]:
    """The usable points, and an account of the rest."""
    usable = usable_rows(points.for_sums())
    if usable.all():
        return points, Census(Tally(), np.zeros(count, np.int64), np.zeros(count, bool))
    rest = points.take(~usable)
    sets = rest.group_numbers()
    values = np.array([column.floats() for column in rest.columns])
    weights = np.ones(len(sets)) if rest.weights is None else rest.weights
    missing = np.isnan(values).any(axis=0) | np.isnan(weights) | (sets < 0)
    weightless = ~missing & (weights == 0)
    tally = tally_of(np.sort(rest.positions()[missing]), int(weightless.sum()))
    skipped, infinite = (
        np.bincount(sets[rows] + 1, minlength=count + 1)[1:] for rows in (missing, ~missing & ~weightless)
    )
    return points.take(usable), Census(tally, skipped, infinite > 0)


def _unless_empty(sums: S | None) -> S:
    if sums is None or not np.any(sums.moments.count):
        raise _no_rows(sums.tally if sums else Tally())
    return sums


def _no_rows(tally: Tally) -> FitError:
    return FitError("linear.no_rows", skipped=tally.missing + tally.weightless)
