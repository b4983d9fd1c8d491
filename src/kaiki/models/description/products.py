"""The sums behind every mean, variance and covariance, each over the rows that its own columns have."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from kaiki.models.part import Part
from kaiki.numeric.accumulate import accumulate, accumulate_about
from kaiki.numeric.basis import Column, basis_of
from kaiki.numeric.double_double import Pair
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments, exponents_for
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows

_CELLS_FILLED_AT_ONCE = 1 << 21


class Infinite(Exception):
    """Holds the row and the column of an infinite value."""


class Products(NamedTuple):
    """With z = (value − origin) / 2**exponent, entry [i, j] is a sum over the rows that have columns i and j.

    Where there are no blanks, the entries that don't depend on j are held once, and broadcast.
    """

    n: Any
    first: Pair
    """Σ zᵢ"""
    second: Pair
    """Σ zᵢ²"""
    cross: Pair
    """Σ zᵢzⱼ"""
    origins: Floats
    exponents: Any
    error: float
    """Relative to the lengths of the two whole columns."""
    ranges: Floats
    blanks: list[int]
    rows: int


def products(parts: Iterable[Part], width: int) -> Products:
    total, rows = None, 0
    for part in parts:
        moments, tally = accumulate(Rows(part.columns, part.weights))
        if tally.missing or tally.infinite is not None:
            return _with_blanks(parts, width)
        total, rows = moments if total is None else total.merge(moments), rows + len(part.rows)
    assert total
    return products_of(total, rows)


def complete_moments(parts: Iterable[Part], columns: Sequence[int]) -> Moments:
    """Over the rows that have all these columns."""
    rows = (Rows([part.columns[column] for column in columns], part.weights) for part in parts)
    return reduce(Moments.merge, (accumulate(each)[0] for each in rows))


def products_of(moments: Moments, rows: int) -> Products:
    high, low = moments.matrix()
    width = len(high) - 1
    first, cross = (high[1:, :1], low[1:, :1]), (high[1:, 1:], low[1:, 1:])
    second = high.diagonal()[1:, None], low.diagonal()[1:, None]
    frame = moments.origins, np.array(moments.exponents[:width]), moments.error
    return Products(high[0, 0], first, second, cross, *frame, moments.ranges[:, :width], [0] * width, rows)


def _with_blanks(parts: Iterable[Part], width: int) -> Products:
    """One set of sums serves every pair.

    A blank is filled with its column's origin, so that it adds nothing. Each column with blanks gains a mask of
    ones and zeros, whose products with z and z² are their sums over that column's rows.
    """
    blanks, origins, ranges, rows = _survey(parts, width)
    gappy = np.flatnonzero(blanks).tolist()
    variables = width + len(gappy)
    columns = (Column(), *(Column((v,)) for v in range(variables)), *(Column((v, v)) for v in range(width)))
    basis, all_origins = basis_of(variables, columns), np.pad(origins, (0, len(gappy)))
    extents = np.pad(np.where(np.isfinite(ranges), ranges, origins), ((0, 0), (0, len(gappy))))
    exponents = exponents_for(basis, extents, all_origins)
    sums = (accumulate_about(each, basis, all_origins, exponents)[0] for each in _filled(parts, origins, gappy))
    moments = reduce(Moments.plus, sums)
    high, low = moments.matrix()
    values, masks = np.arange(1, width + 1), np.zeros(width, int)
    masks[gappy] = np.arange(width + 1, variables + 1)

    def block(down: Any, across: Any) -> Pair:
        return high[np.ix_(down, across)], low[np.ix_(down, across)]

    blocks = block(values, masks), block(values + variables, masks), block(values, values)
    frame = origins, np.array(exponents[:width]), moments.error * math.sqrt(high[0, 0])
    return Products(block(masks, masks)[0], *blocks, *frame, ranges, blanks, rows)


def _survey(parts: Iterable[Part], width: int) -> tuple[list[int], Floats, Floats, int]:
    """Each column's blanks, one of its own values as an origin, and its range; and the number of rows."""
    blanks, origins, rows = [0] * width, np.zeros(width), 0
    ranges = np.array([[np.inf], [-np.inf]]).repeat(width, axis=1)
    for part in _small(parts):
        rows += len(part.rows)
        for column, numbers in enumerate(part.columns):
            known = ~np.isnan(numbers.values)
            blanks[column] += len(known) - int(np.count_nonzero(known))
            counted = known if part.weights is None else known & (part.weights > 0)
            if len(values := numbers.values[counted]):
                origins[column], least, greatest = values[0], values.min(), values.max()
                if math.isinf(least) or math.isinf(greatest):
                    raise Infinite(int(part.rows[(counted & np.isinf(numbers.values)).argmax()]), column)
                ranges[:, column] = min(ranges[0, column], least), max(ranges[1, column], greatest)
    return blanks, origins, ranges, rows


def _filled(parts: Iterable[Part], origins: Floats, gappy: list[int]) -> Iterator[Rows]:
    for part in _small(parts):
        columns, masks = list(part.columns), []
        for column in gappy:
            high, low = columns[column].exact()
            blank = np.isnan(high)
            low = None if low is None else np.where(blank, 0.0, low)
            columns[column] = Numbers(np.where(blank, origins[column], high), low)
            masks.append(Numbers(1.0 - blank))
        yield Rows(columns + masks, part.weights)


def _small(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        size = max(_CELLS_FILLED_AT_ONCE // len(part.columns), 4096)
        yield from (part.take(slice(start, start + size)) for start in range(0, len(part.rows), size))
