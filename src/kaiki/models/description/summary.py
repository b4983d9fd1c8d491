"""The statistics of one set of rows. Each column uses its own values, and each pair its complete pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kaiki.models.description.rows import Part
from kaiki.models.pair_sums import PairSums, root
from kaiki.numeric.accumulate import Rows, accumulate
from kaiki.numeric.double_double import add_product, divide, multiply, negate
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments
from kaiki.numeric.order import Span, ranked

QUARTILES = ("inclusive", "exclusive", "halves")

Sets: TypeAlias = dict[tuple[int, ...], Moments]


class Column(NamedTuple):
    name: str
    n: int = 0
    missing: int = 0
    """Rows in which it is blank."""
    sum: float = math.nan
    mean: float = math.nan
    mean_std_error: float = math.nan
    population_variance: float = math.nan
    sample_variance: float = math.nan
    population_sd: float = math.nan
    sample_sd: float = math.nan
    min: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    max: float = math.nan
    range: float = math.nan
    iqr: float = math.nan


class Pairs(NamedTuple):
    """Square matrices, with a row and a column for each of the described columns."""

    n: Floats
    population_covariance: Floats
    sample_covariance: Floats
    r: Floats


class Summary(NamedTuple):
    columns: list[Column]
    pairs: Pairs
    ranked: dict[tuple[int, int], Fraction]
    """The value at each (column, rank) that a quartile needs."""
    sets: Sets
    """The sums of each set of columns over the rows that have them all, smaller sets first."""
    parts: Iterable[Part]

    def sums(self, x: int, y: int) -> PairSums:
        columns, moments = next(item for item in self.sets.items() if x in item[0] and y in item[0])
        return PairSums.of(moments, columns.index(x) + 1, columns.index(y) + 1)

    def complete(self, columns: Sequence[int]) -> Iterator[list[Floats]]:
        """In batches, the rows that have all these columns: each column, and then the counts."""
        for part in self.parts:
            values, counts = part.complete(columns)
            yield [*values, np.broadcast_to(1.0, len(values[0])) if counts is None else counts]


class Infinite(Exception):
    """Holds the row and the column of an infinite value."""


class _Irregular(Exception):
    """Some value is blank or infinite."""


def summarise(names: Sequence[str], parts: Iterable[Part], quartiles: str) -> Summary:
    sets, blanks = _sum_sets(parts, len(names))
    own = {
        column: (moments, at)
        for columns, moments in reversed(sets.items())
        for at, column in enumerate(columns)
    }
    places, ranks = {}, {}
    for column, (moments, at) in sorted(own.items()):
        if moments.count:
            span = Span(column, moments.ranges.item(0, at), moments.ranges.item(1, at), moments.count)
            places[span] = quartile_places(int(moments.weight()), quartiles)
            ranks[span] = sorted({end(place) for place in places[span] for end in (math.floor, math.ceil)})
    first = next(iter(parts))
    typed = [column.typed or column.low is not None for column in first.columns]
    found = ranked(
        lambda: (([c.values for c in p.columns], p.counts) for p in parts), ranks, first.counts is not None
    )
    values = {key: _meant(value, typed[key[0]]) for key, value in found.items()}
    columns = [Column(name, 0, blanks[column]) for column, name in enumerate(names)]
    for (column, *extremes, _), positions in places.items():
        moments, at = own[column]
        low, high = (_meant(end, typed[column]) for end in extremes)
        q1, median, q3 = (between(values, column, place) for place in positions)
        exact = (*_spread(moments, at + 1), low, q1, median, q3, high, high - low, q3 - q1)
        columns[column] = Column(names[column], int(moments.weight()), blanks[column], *map(_nearest, exact))
    return Summary(columns, _pairs(sets, len(names)), values, sets, parts)


def quartile_places(n: int, definition: str) -> tuple[Fraction, Fraction, Fraction]:
    """Where the three quartiles lie among n values in order, counted from 1."""
    numerator = {"inclusive": n + 3, "exclusive": n + 1, "halves": n // 2 * 2 + 2}[definition]
    first = max(Fraction(numerator, 4), Fraction(1))
    return first, Fraction(n + 1, 2), n + 1 - first


def between(values: dict[tuple[int, int], Fraction], column: int, place: Fraction) -> Fraction:
    below, above = values[column, math.floor(place)], values[column, math.ceil(place)]
    return below + place % 1 * (above - below)


def _spread(moments: Moments, column: int) -> tuple[Fraction | None, ...]:
    n, mean, squares = moments.weight(), moments.mean(column), moments.comoment(column, column)
    if n == 1:
        return mean, mean, None, squares, None, squares, None
    variance, unbiased = squares / n, squares / (n - 1)
    return n * mean, mean, root(unbiased / n), variance, unbiased, root(variance), root(unbiased)


def _meant(value: float, typed: bool) -> Fraction:
    return Fraction(repr(value) if typed else value)


def _nearest(value: Fraction | None) -> float:
    try:
        return math.nan if value is None else float(value)
    except OverflowError:
        return math.inf if value and value > 0 else -math.inf


def _sum_sets(parts: Iterable[Part], width: int) -> tuple[Sets, list[int]]:
    """The sums, and each column's number of blanks.

    Without blanks, one set of all the columns does. A column with blanks needs sets of its own.
    """
    with suppress(_Irregular):
        return _sums(parts, [tuple(range(width))], regular=True), [0] * width
    blanks = np.sum([_count_blanks(part) for part in parts], axis=0).tolist()
    gappy = [column for column in range(width) if blanks[column]]
    full = tuple(column for column in range(width) if not blanks[column])
    wanted = [*([full] if full else []), *((*full, column) for column in gappy), *combinations(gappy, 2)]
    return _sums(parts, wanted, regular=False), blanks


def _sums(parts: Iterable[Part], wanted: list[tuple[int, ...]], regular: bool) -> Sets:
    sets: Sets = {}
    for part in parts:
        for columns in wanted:
            moments, tally = accumulate(Rows([part.columns[column] for column in columns], part.counts))
            if regular and (tally.missing or tally.infinite is not None):
                raise _Irregular
            sets[columns] = sets[columns].merge(moments) if columns in sets else moments
    return sets


def _count_blanks(part: Part) -> list[int]:
    blanks = [len(part.rows) - np.count_nonzero(np.isfinite(column.values)) for column in part.columns]
    for column in np.flatnonzero(blanks):
        if (infinite := np.isinf(part.columns[column].values)).any():
            raise Infinite(int(part.rows[infinite.argmax()]), column)
    return [int(count) for count in blanks]


def _pairs(sets: Sets, width: int) -> Pairs:
    """A pair is in every set after the first that has it, too, but over fewer rows."""
    matrices = np.empty((len(Pairs._fields), width, width))
    for columns, moments in reversed(sets.items()):
        for matrix, values in zip(matrices, _pairs_of(moments)):
            matrix[np.ix_(columns, columns)] = values
    return Pairs(*matrices)


def _pairs_of(moments: Moments) -> tuple[Any, ...]:
    """Every pair at once in double-double, where exact fractions would take too long for a wide table."""
    high, low = moments.matrix()
    n, exponents = float(moments.weight()), moments.column_exponents()[1:]
    with np.errstate(all="ignore"):
        means = divide((high[:1, 1:], low[:1, 1:]), (high[0, 0], low[0, 0]))
        centred = add_product((high[1:, 1:], low[1:, 1:]), negate(means), (high[1:, :1], low[1:, :1]))
        lengths = np.sqrt(high.diagonal()[1:])
        real = ~(abs(centred[0]) <= 4 * moments.error * np.outer(lengths, lengths))
        centred = centred[0] * real, centred[1] * real
        slopes = divide(centred, (centred[0].diagonal(), centred[1].diagonal()))
        r = np.sign(centred[0]) * np.sqrt(np.minimum(multiply(slopes, (slopes[0].T, slopes[1].T))[0], 1))
        scale = np.add.outer(exponents, exponents) + moments.exponents[-1]
        covariances = (np.ldexp(divide(centred, (np.float64(by), 0.0))[0], scale) for by in (n, n - 1))
        return n, *covariances, r
