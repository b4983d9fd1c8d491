"""The statistics of one set of rows. Each column uses its own values, and each pair its complete pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kaiki.models.description.rows import Part
from kaiki.models.pair_sums import PairSums
from kaiki.numeric.accumulate import Rows, accumulate
from kaiki.numeric.double_double import Pair, add, add_product, divide, multiply, negate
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
    pairs, own = np.empty((len(Pairs._fields), len(names), len(names))), {}
    # A later set may hold a column or a pair again, over fewer rows, so the first is written last.
    for columns, moments in reversed(sets.items()):
        statistics, matrices = _read(moments)
        pairs[np.ix_(range(len(pairs)), columns, columns)] = matrices
        for column, values, low, high in zip(columns, statistics, *moments.ranges.tolist()):
            own[column] = Span(column, low, high, moments.count), values
    counts = [int(n) for n in pairs[0].diagonal()]
    places = {own[column][0]: quartile_places(n, quartiles) for column, n in enumerate(counts) if n}
    ordered, values = _order_statistics(parts, places)
    described = [
        Column(name, n, blanks[column], *(own[column][1] + ordered[column] if n else ()))
        for column, (name, n) in enumerate(zip(names, counts))
    ]
    return Summary(described, Pairs(*pairs), values, sets, parts)


def quartile_places(n: int, definition: str) -> tuple[Fraction, Fraction, Fraction]:
    """Where the three quartiles lie among n values in order, counted from 1."""
    numerator = {"inclusive": n + 3, "exclusive": n + 1, "halves": n // 2 * 2 + 2}[definition]
    first = max(Fraction(numerator, 4), Fraction(1))
    return first, Fraction(n + 1, 2), n + 1 - first


def between(values: dict[tuple[int, int], Fraction], column: int, place: Fraction) -> Fraction:
    below, above = values[column, math.floor(place)], values[column, math.ceil(place)]
    return below if below == above else below + place % 1 * (above - below)


def _order_statistics(
    parts: Iterable[Part], places: dict[Span, tuple[Fraction, Fraction, Fraction]]
) -> tuple[dict[int, list[float]], dict[tuple[int, int], Fraction]]:
    """Each column's fields from `min` on, and the ranked values that they came from."""
    first = next(iter(parts))
    typed = [column.typed or column.low is not None for column in first.columns]
    ranks = {span: sorted({*map(math.floor, own), *map(math.ceil, own)}) for span, own in places.items()}

    def passes() -> Iterator[tuple[list[Any], Floats | None]]:
        return (([column.values for column in part.columns], part.counts) for part in parts)

    found = ranked(passes, ranks, first.counts is not None)
    values = {key: _meant(value, typed[key[0]]) for key, value in found.items()}
    statistics = {}
    for (column, low, high, _), own in places.items():
        q1, median, q3 = (between(values, column, place) for place in own)
        spans = _meant(high, typed[column]) - _meant(low, typed[column]), q3 - q1
        statistics[column] = [low, float(q1), float(median), float(q3), high, *map(_nearest, spans)]
    return statistics, values


def _meant(value: float, typed: bool) -> Fraction:
    return Fraction(repr(value) if typed else value)


def _nearest(size: Fraction) -> float:
    try:
        return float(size)
    except OverflowError:
        return math.inf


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
    for column in np.flatnonzero(blanks).tolist():
        if (infinite := np.isinf(part.columns[column].values)).any():
            raise Infinite(int(part.rows[infinite.argmax()]), column)
    return [int(count) for count in blanks]


@np.errstate(all="ignore")
def _read(moments: Moments) -> tuple[list[list[float]], Floats]:
    """Each column's fields from `sum` to `sample_sd`, and the matrices of `Pairs`.

    All at once in double-double, since exact fractions would be too slow for a wide table or many groups.
    """
    high, low = moments.matrix()
    n, exponents = high[0, 0], np.array(moments.exponents[:-1])
    offsets = divide((high[0, 1:], low[0, 1:]), (n, 0.0))
    means = add(offsets, (np.ldexp(moments.origins, -exponents), 0.0))
    centred = add_product((high[1:, 1:], low[1:, 1:]), negate(offsets), (high[1:, :1], low[1:, :1]))
    lengths = np.sqrt(high.diagonal()[1:])
    noise = 4 * moments.error * lengths
    means, centred = _above(means, noise / np.sqrt(n)), _above(centred, np.outer(noise, lengths))
    slopes = divide(centred, (centred[0].diagonal(), centred[1].diagonal()))
    r = np.sign(centred[0]) * np.sqrt(np.minimum(multiply(slopes, (slopes[0].T, slopes[1].T))[0], 1))
    covariances = divide(centred, (np.array([n, n - 1])[:, None, None], 0.0))[0]
    variances = covariances.diagonal(axis1=1, axis2=2)
    linear = np.ldexp([multiply(means, (n, 0.0))[0], means[0], np.sqrt(variances[1] / n)], exponents)
    columns = np.vstack([linear, np.ldexp(variances, 2 * exponents), np.ldexp(np.sqrt(variances), exponents)])
    pairs = [np.full_like(r, n), *np.ldexp(covariances, np.add.outer(exponents, exponents)), r]
    return columns.T.tolist(), np.array(pairs)


def _above(value: Pair, noise: Floats) -> Pair:
    """Exactly 0 where it is no more than the sums' error."""
    is_noise = abs(value[0]) <= noise
    return np.where(is_noise, 0.0, value[0]), np.where(is_noise, 0.0, value[1])
