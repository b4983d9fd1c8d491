"""The kernel that sums cross-products in about 106 bits."""

from typing import Any, TypeAlias

import numpy as np

from kaiki.numeric.basis import packed
from kaiki.numeric.block import (
    HIGH,
    LOW,
    Block,
    Inputs,
    Space,
    at,
    block_in,
    padded,
    stage,
    stage_plainly,
    weighted_part,
)
from kaiki.numeric.double_double import Pair, two_sum
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import Floats, Integers, Lanes, fma, has_many_registers, load, prefetch, spread, step, total

Three: TypeAlias = tuple[Any, Any, Any]


@InPlaceKernel
def sum_products(inputs: Inputs, space: Space, rows: int, terms: Integers, sums: Floats) -> None:
    """Adds every row to one packed matrix."""
    block, part, sources = block_in(space), weighted_part(inputs), inputs[0]
    height, breadth = _tile_shape()
    tiles = 0
    for second in range(0, len(terms), breadth):
        tiles += len(range(second, len(terms), height))
    sources_a_tile = len(sources) / tiles
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        has_lows = not stage_plainly(block, inputs, start, count) and stage(block, inputs, start, count)
        due = 0.25 * sources_a_tile
        for second in range(0, len(terms), breadth):
            for first in range(second, len(terms), height):
                ahead = (
                    _ahead(sources, due, start + count),
                    _ahead(sources, due + sources_a_tile / 2, start + count),
                )
                _add_tile(block, part, terms, first, second, padded(count), has_lows, ahead, sums)
                due += sources_a_tile


def _tile_shape() -> tuple[int, int]:
    """As many running sums as the registers hold. The compiler drops those of the 3 × 3 that are not folded."""
    return (3, 3) if has_many_registers() else (1, 2)


def _ahead(sources: Integers, due: float, start: int) -> tuple[int, int]:
    """The address and the stride of a source's next rows, to be fetched during the arithmetic on these."""
    source = int(due)
    # Interleaved columns share their cache lines: each fetches every eighth row, and its neighbours the others.
    return sources[source, 0] + sources[source, 1] * (start + (source & 7)), sources[source, 1]


def _add_tile(
    block: Block,
    part: int,
    terms: Integers,
    first: int,
    second: int,
    length: int,
    has_lows: bool,
    ahead: tuple[Any, Any],
    sums: Floats,
) -> None:
    cells, width = block.cells, step(length)
    a, a_norms = _three_columns(block, part, terms, first)
    b, b_norms = _three_columns(block, HIGH, terms, second)
    starts = _starts(a_norms[0], b_norms), _starts(a_norms[1], b_norms), _starts(a_norms[2], b_norms)
    top, middle, bottom = starts
    row, stride = 0, min(width, length)  # hidden from the compiler, which would unroll and run out of registers
    while row < length:
        prefetch(ahead[0][0] + row * ahead[0][1])
        if has_many_registers():  # fewer tiles have as much to fetch
            prefetch(ahead[1][0] + row * ahead[1][1])
        right = _load_three(cells, b, row, width)
        top = _on_grid(top, load(cells, a[0] + row, width), right)
        middle = _on_grid(middle, load(cells, a[1] + row, width), right)
        bottom = _on_grid(bottom, load(cells, a[2] + row, width), right)
        row += stride
    if has_lows:
        # The products of a high and a low are so small that plain floats hold them well enough.
        for left_lows, right_lows in ((at(block, LOW, 0), 0), (0, at(block, LOW, 0))):
            for row in range(0, length, width):
                right = _load_three(cells, b, row + right_lows, width)
                top = _off_grid(top, load(cells, a[0] + row + left_lows, width), right)
                middle = _off_grid(middle, load(cells, a[1] + row + left_lows, width), right)
                bottom = _off_grid(bottom, load(cells, a[2] + row + left_lows, width), right)
    _fold(sums, len(terms), first, second, top, starts[0])
    if _tile_shape()[0] == 3:
        _fold(sums, len(terms), first + 1, second, middle, starts[1])
        _fold(sums, len(terms), first + 2, second, bottom, starts[2])


def _three_columns(block: Block, part: int, terms: Integers, first: int) -> tuple[Three, Three]:
    """Their places and lengths. Past the last column, it stands in for the missing ones."""
    last, norms = len(terms) - 1, block.norms
    a, b, c = terms[first, 0], terms[min(first + 1, last), 0], terms[min(first + 2, last), 0]
    return (at(block, part, a), at(block, part, b), at(block, part, c)), (norms[a], norms[b], norms[c])


def _load_three(cells: Floats, places: Three, row: int, width: int) -> Three:
    a, b, c = places
    return load(cells, a + row, width), load(cells, b + row, width), load(cells, c + row, width)


def _starts(norm: float, norms: Three) -> Three:
    """Running sums that start above twice any partial sum of the products, by the Cauchy–Schwarz inequality."""
    bound, zero = 2.01 * norm, spread(0.0)
    return (
        (spread(bound * norms[0]), zero),
        (spread(bound * norms[1]), zero),
        (spread(bound * norms[2]), zero),
    )


def _on_grid(running: Three, a: Lanes, b: Three) -> Three:
    return _step(running[0], a, b[0]), _step(running[1], a, b[1]), _step(running[2], a, b[2])


def _step(running: Pair, a: Lanes, b: Lanes) -> Pair:
    """The running sum stays near its start, so each step of it is exact, and one more fma gives the rest."""
    high = fma(a, b, running[0])
    return high, running[1] + fma(a, b, running[0] - high)


def _off_grid(running: Three, a: Lanes, b: Three) -> Three:
    (high0, low0), (high1, low1), (high2, low2) = running
    return (high0, low0 + a * b[0]), (high1, low1 + a * b[1]), (high2, low2 + a * b[2])


def _fold(sums: Floats, size: int, row: int, column: int, running: Three, starts: Three) -> None:
    """Adds a tile's line to the totals. What the highs have gained lies on one grid, so its sum is exact."""
    for offset in range(_tile_shape()[1]):
        if column + offset <= row < size:
            entry, (highs, lows) = np.uint64(packed(row, column + offset)), running[offset]
            high, low = two_sum(sums[entry, 0], total(highs - starts[offset][0]))
            sums[entry, 0], sums[entry, 1] = two_sum(high, low + (sums[entry, 1] + total(lows)))
