"""Exact order statistics of any number of values, in bounded memory and without sorting them all.

A sample suggests a narrow span for each rank, and one pass nearly always confirms it and takes its values.
A span that holds too many is counted into bins instead, and the next pass takes the bin that holds the rank.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import WIDTH, Floats, greatest, load, spread, total, where
from kaiki.numeric.threads import map_threads

Parts: TypeAlias = Callable[[], Iterable[tuple[Sequence[Any], Floats | None]]]
"""Starts a pass, which yields some rows of every column, and how many times each row counts."""

_MOST_SORTED = 1 << 19
_COLUMNS_AT_ONCE = 24
_SAMPLE = 1 << 17
_BITS = 12
_BLOCK = 1 << 16  # rows that stay in cache while each span's values are picked out
_TASK = 1 << 20
_MAGNITUDE = (1 << 63) - 1


class Span(NamedTuple):
    """The values of a column from `low` to `high`, of which there are about `size`."""

    column: int
    low: float
    high: float
    size: float


def ranked(parts: Parts, ranks: Mapping[Span, Sequence[int]], weighted: bool) -> dict[tuple[int, int], float]:
    """The value at each (column, 1-based rank). Each span must be the whole of its column."""
    found: dict[tuple[int, int], float] = {}
    wholes = list(ranks)
    for first in range(0, len(wholes), _COLUMNS_AT_ONCE):
        found |= _search(parts, {span: ranks[span] for span in wholes[first : first + _COLUMNS_AT_ONCE]}, weighted)
    return found


def _search(parts: Parts, ranks: Mapping[Span, Sequence[int]], weighted: bool) -> dict[tuple[int, int], float]:
    wholes = {span.column: span for span in ranks}
    pending = [(span, rank) for span in ranks for rank in ranks[span]]
    if not weighted and any(span.size > _SAMPLE for span in ranks):
        pending = _guesses(parts, ranks)
    found = {}
    while pending:
        seen = _scan(parts, list(dict.fromkeys(span for span, _ in pending)))
        searches, pending = pending, []
        for span, rank in searches:
            narrower = seen[span].locate(rank) or wholes[span.column]
            if narrower.low == narrower.high:
                found[span.column, rank] = narrower.low
            else:
                pending.append((narrower, rank))
    return found


def _guesses(parts: Parts, ranks: Mapping[Span, Sequence[int]]) -> list[tuple[Span, int]]:
    """Spans that reach four standard errors either side of each rank's place in a random sample."""
    random, share = np.random.default_rng(0), _SAMPLE / max(span.size for span in ranks)
    samples = []
    for columns, _ in parts():
        size = len(columns[0])
        rows = np.sort(random.integers(size or 1, size=math.ceil(size * share)))
        samples.append([columns[span.column][rows] for span in ranks])
    guesses = []
    for whole, pieces in zip(ranks, zip(*samples)):
        sample = np.concatenate([[whole.low, whole.high], *pieces], dtype=np.float64)
        sample = np.sort(sample[sample == sample])
        reach, last = 2 * math.isqrt(len(sample)), len(sample) - 1
        for rank in ranks[whole]:
            place = round(rank / whole.size * last / 16) * 16  # rounded, so that neighbours share a span
            low, high = sample[np.clip([place - reach - 8, place + reach + 8], 0, last)].tolist()
            inside = sample.searchsorted(high, "right") - sample.searchsorted(low)
            guesses.append((Span(whole.column, low, high, whole.size * inside / len(sample)), rank))
    return guesses


class _Values:
    """All the values in a span, and the count below it."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.below = 0.0
        self.values: list[Floats] = []
        self.counts: list[Floats] = []

    def take(self, values: Floats, counts: Floats | None) -> None:
        under = values < self.span.low
        inside = (values <= self.span.high) ^ under
        if counts is not None:
            inside &= counts > 0
            self.counts.append(counts[inside])
        self.below += np.count_nonzero(under) if counts is None else counts[under].sum()
        self.values.append(values.compress(inside))

    def merge(self, other: "_Values") -> None:
        self.below += other.below
        self.values += other.values
        self.counts += other.counts

    @cached_property
    def _sorted(self) -> tuple[Floats, Floats | None]:
        values = np.concatenate(self.values)
        if not self.counts:
            return np.sort(values), None
        order = values.argsort()
        return values[order], np.concatenate(self.counts)[order].cumsum()

    def locate(self, rank: int) -> Span | None:
        values, running = self._sorted
        at = int(rank - self.below - 1 if running is None else running.searchsorted(rank - self.below))
        if rank <= self.below or at >= len(values):
            return None
        return Span(self.span.column, values.item(at), values.item(at), 1)


class _FewOfMany(_Values):
    """The same for a long column without counts, where a kernel is worth loading."""

    def take(self, values: Floats, counts: Floats | None) -> None:
        whole = len(values) - len(values) % WIDTH
        below, picked = _pick.compiled(values[:whole], self.span.low, self.span.high)
        self.below += below
        self.values.append(picked)
        if whole < len(values):
            super().take(values[whole:], counts)


class _Bins:
    """The count, the least and the greatest of the values below a span, and then of each bin within it.

    Bins are even in the floats' bits, so each pass settles `_BITS` of them however the values are spread.
    """

    def __init__(self, span: Span) -> None:
        self.span = span
        self.start, end = (_key(int(np.float64(edge).view(np.int64))) for edge in (span.low, span.high))
        self.shift = max(0, (end - self.start).bit_length() - _BITS)
        self.bins = np.tile([0.0, np.inf, -np.inf], (1 + (1 << _BITS), 1))

    def take(self, values: Floats, counts: Floats | None) -> None:
        counts = np.array([] if counts is None else counts, np.float64)
        _count.compiled(values, counts, self.span.low, self.span.high, self.start, self.shift, self.bins)

    def merge(self, other: "_Bins") -> None:
        for field, combine in enumerate((np.add, np.minimum, np.maximum)):
            combine(self.bins[:, field], other.bins[:, field], out=self.bins[:, field])

    def locate(self, rank: int) -> Span | None:
        at = self.bins[:, 0].cumsum().searchsorted(rank)
        if not 0 < at < len(self.bins):
            return None
        size, low, high = self.bins[at].tolist()
        return Span(self.span.column, low, high, size)


def _scan(parts: Parts, spans: list[Span]) -> dict[Span, Any]:
    """One pass, which picks out the values of each small span and bins those of each large one."""

    def begin(picker: type[_Values]) -> list[Any]:
        return [picker(span) if span.size <= _MOST_SORTED else _Bins(span) for span in spans]

    def run(task: tuple[Sequence[Any], Floats | None, int]) -> list[Any]:
        columns, counts, first = task
        takers = begin(_FewOfMany if counts is None and len(columns[0]) > _TASK else _Values)
        for start in range(first, min(first + _TASK, len(columns[0])), _BLOCK):
            rows = slice(start, start + _BLOCK)
            for column, theirs in groupby(takers, lambda taker: taker.span.column):
                values = np.ascontiguousarray(columns[column][rows], np.float64)
                for taker in theirs:
                    taker.take(values, None if counts is None else counts[rows])
        return takers

    totals = begin(_Values)
    for columns, counts in parts():
        for takers in map_threads(run, [(columns, counts, first) for first in range(0, len(columns[0]), _TASK)]):
            for merged, taker in zip(totals, takers):
                merged.merge(taker)
    return dict(zip(spans, totals))


def _key(bits: int) -> int:
    """An integer that rises with the float whose bits these are. Both zeros give 0."""
    sign = bits >> 63
    return ((bits & _MAGNITUDE) ^ sign) - sign


@Kernel
def _count(values: Floats, counts: Floats, low: float, high: float, start: int, shift: int, bins: Floats) -> None:
    bits, below = values.view(np.int64), 0.0
    for row in range(len(values)):
        value, count = values[row], counts[row] if len(counts) else 1.0
        below += count * (value < low)
        if (low <= value) & (value <= high) & (count > 0):
            at = np.uint64(1) + ((np.uint64(_key(bits[row])) - np.uint64(start)) >> np.uint64(shift))
            bins[at, 0] += count
            bins[at, 1], bins[at, 2] = min(bins[at, 1], value), max(bins[at, 2], value)
    bins[0, 0] += below


@Kernel
def _pick(values: Floats, low: float, high: float) -> tuple[float, Floats]:
    """The count below a span, and the values in it. Most registers hold none, and are passed over whole."""
    picked, count, below = np.empty(len(values)), np.uint64(0), spread(0.0)
    for start in range(0, len(values), WIDTH):
        some = load(values, start, WIDTH)
        below = below + where(some < low, 1.0, 0.0)
        if greatest(where(some <= high, some, -np.inf)) >= low:
            for row in range(WIDTH):
                value = picked[count] = values[np.uint64(start + row)]
                count += np.uint64((low <= value) & (value <= high))
    return total(below), picked[:count].copy()
