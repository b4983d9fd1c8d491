"""The statistics of one set of rows. Each column uses its own values, and each pair its complete pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from kaiki.models.description.centred import Centred
from kaiki.models.description.products import complete_moments, products, products_of
from kaiki.models.pair_sums import PairSums
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.order import Span, ranked

QUARTILES = ("inclusive", "exclusive", "halves")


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
    mean_lows: Floats
    """What each mean lost in being rounded to a float."""
    parts: Iterable[Part]
    rows: int

    def sums(self, x: int, y: int) -> PairSums:
        """Exact, from one more pass."""
        return PairSums.of(complete_moments(self.parts, (x, y)), 1, 2)

    def complete(self, columns: Sequence[int]) -> Iterator[list[Floats]]:
        """In batches, the rows that have all these columns: each column, and then the counts."""
        for part in self.parts:
            values, counts = part.complete(columns)
            yield [*values, np.broadcast_to(1.0, len(values[0])) if counts is None else counts]


def summarise(names: Sequence[str], parts: Iterable[Part], quartiles: str) -> Summary:
    sums = products(parts, len(names))
    centred = Centred(sums)
    spreads, pairs = centred.columns(), centred.pairs()
    for pair in centred.doubtful_pairs() if any(sums.blanks) else ():
        alone = Centred(products_of(complete_moments(parts, pair), sums.rows))
        pairs[:, pair, pair[::-1]] = alone.pairs()[:, 0, 1:]
    counts = [int(n) for n in pairs[0].diagonal()]
    places = {
        Span(column, low, high, sums.rows - sums.blanks[column]): quartile_places(n, quartiles)
        for column, (n, low, high) in enumerate(zip(counts, *sums.ranges.tolist()))
        if n
    }
    ordered, values = _order_statistics(parts, places)
    described = [
        Column(name, n, sums.blanks[column], *(spreads[column] + ordered[column] if n else ()))
        for column, (name, n) in enumerate(zip(names, counts))
    ]
    return Summary(described, Pairs(*pairs), values, centred.mean_lows(), parts, sums.rows)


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
    origins = {span.column: span.low for span in places if _holds_long_integers(span)}
    ranks = {}
    for span, own in places.items():
        wanted = {*map(math.floor, own), *map(math.ceil, own)}
        if span.column in origins:
            slack = math.ulp(span.low) + math.ulp(span.high)
            span = span._replace(low=-slack, high=span.high - span.low + slack)
            wanted |= {1, int(2 * own[1] - 1)}
        ranks[span] = sorted(wanted)

    def passes() -> Iterator[tuple[list[Any], Floats | None]]:
        for part in parts:
            yield [_since(column, origins.get(at)) for at, column in enumerate(part.columns)], part.weights

    values = {
        (column, rank): Fraction(origins.get(column, 0)) + _meant(value, typed[column])
        for (column, rank), value in ranked(passes, ranks, first.weights is not None).items()
    }
    statistics = {}
    for (column, low, high, _), own in places.items():
        q1, median, q3 = (between(values, column, place) for place in own)
        least = values.get((column, 1), _meant(low, typed[column]))
        greatest = values.get((column, int(2 * own[1] - 1)), _meant(high, typed[column]))
        whole = column in origins
        statistics[column] = [
            int(value) if whole and value.denominator == 1 else _nearest(value)
            for value in (least, q1, median, q3, greatest, greatest - least, q3 - q1)
        ]
    return statistics, values


def _holds_long_integers(span: Span) -> bool:
    """Such as times in nanoseconds. Floats can't tell them apart, but can their distances from the least."""
    return 2.0**53 <= max(-span.low, span.high) <= 2.0**64 and span.high - span.low < 2.0**53


def _since(column: Numbers, origin: float | None) -> Any:
    if origin is None:
        return column.values
    high, low = column.exact()
    return high - origin if low is None else high - origin + low


def _meant(value: float, typed: bool) -> Fraction:
    return Fraction(repr(value) if typed else value)


def _nearest(size: Fraction) -> float:
    try:
        return float(size)
    except OverflowError:
        return math.inf
