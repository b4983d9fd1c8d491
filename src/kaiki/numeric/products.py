"""The kernels that sum cross-products in about 106 bits."""

import numpy as np

from kaiki.numeric.basis import packed
from kaiki.numeric.block import (
    HIGH,
    LOW,
    Block,
    Inputs,
    at,
    new_block,
    padded,
    stage,
    value_at,
    weighted_part,
)
from kaiki.numeric.double_double import Pair, add_product, two_sum
from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Integers, Lanes, fma, load, prefetch, spread, step, total


@Kernel
def sum_products(inputs: Inputs, rows: int, pairs: Integers, sums: Floats) -> tuple[Floats, Integers]:
    """Adds every row to one packed matrix. Returns the ranges and the tally."""
    block, part = new_block(inputs, rows), weighted_part(inputs)
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        has_lows = stage(block, inputs, start, count)
        source = 0
        for first in range(0, len(pairs), 4):
            source = _fetch_ahead(inputs[0], source, start + count, block.rows, (first + 4) / len(pairs))
            _add_four(block, part, pairs, first, padded(count), has_lows, sums)
    return block.ranges, block.tally


def _fetch_ahead(sources: Integers, done: int, start: int, rows: int, share: float) -> int:
    """Asks for the next block's memory a little at a time, so that it arrives during the arithmetic."""
    if step(64) == 64:  # interpreted
        return done
    lines = rows >> 3
    wanted = int(share * len(sources) * lines)
    while done < wanted:
        source, line = divmod(done, lines)
        count = min(wanted - done, lines - line)
        address, stride = sources[source, 0], sources[source, 1]
        # Interleaved columns share their lines: each fetches every eighth row, and its neighbours the others.
        first = address + 8 * stride * (start + 8 * line + (source & 7))
        for ahead in range(count):
            prefetch(first + 64 * stride * ahead)
        done += count
    return done


def _add_four(
    block: Block, part: int, pairs: Integers, first: int, length: int, has_lows: bool, sums: Floats
) -> None:
    """Four dot products at once, since each step must wait for the one before it."""
    a0, b0, s0 = _operands(block, part, pairs, first)
    a1, b1, s1 = _operands(block, part, pairs, first + 1)
    a2, b2, s2 = _operands(block, part, pairs, first + 2)
    a3, b3, s3 = _operands(block, part, pairs, first + 3)
    cells, width, zero = block.cells, step(length), spread(0.0)
    t0, t1, t2, t3 = (spread(s0), zero), (spread(s1), zero), (spread(s2), zero), (spread(s3), zero)
    for row in range(0, length, width):
        t0 = _on_grid(t0, load(cells, a0 + row, width), load(cells, b0 + row, width))
        t1 = _on_grid(t1, load(cells, a1 + row, width), load(cells, b1 + row, width))
        t2 = _on_grid(t2, load(cells, a2 + row, width), load(cells, b2 + row, width))
        t3 = _on_grid(t3, load(cells, a3 + row, width), load(cells, b3 + row, width))
    c0, c1, c2, c3 = zero, zero, zero, zero
    if has_lows:
        lows = at(block, LOW, 0)
        for row in range(0, length, width):
            c0 = c0 + _cross(cells, a0 + row, b0 + row, lows, width)
            c1 = c1 + _cross(cells, a1 + row, b1 + row, lows, width)
            c2 = c2 + _cross(cells, a2 + row, b2 + row, lows, width)
            c3 = c3 + _cross(cells, a3 + row, b3 + row, lows, width)
    _fold(sums, pairs[first, 2], t0[0] - s0, t0[1] + c0)
    _fold(sums, pairs[first + 1, 2], t1[0] - s1, t1[1] + c1)
    _fold(sums, pairs[first + 2, 2], t2[0] - s2, t2[1] + c2)
    _fold(sums, pairs[first + 3, 2], t3[0] - s3, t3[1] + c3)


def _operands(block: Block, part: int, pairs: Integers, pair: int) -> tuple[int, int, float]:
    """Two columns, and a start above twice any partial sum of their products (by Cauchy–Schwarz)."""
    a, b = np.uint32(pairs[pair, 0]), np.uint32(pairs[pair, 1])
    start = 2.01 * block.norms[np.uint32(part * block.slots + a)] * block.norms[b]
    return at(block, part, int(a)), at(block, HIGH, int(b)), start


def _on_grid(running: Pair, a: Lanes, b: Lanes) -> Pair:
    """The running sum stays near its start, so each step of it is exact, and one more fma gives the rest."""
    high = fma(a, b, running[0])
    return high, running[1] + fma(a, b, running[0] - high)


def _cross(cells: Floats, a: int, b: int, lows: int, width: int) -> Lanes:
    return load(cells, a, width) * load(cells, b + lows, width) + load(cells, a + lows, width) * load(
        cells, b, width
    )


def _fold(sums: Floats, place: int, highs: Lanes, lows: Lanes) -> None:
    entry = np.uint32(place)
    high, low = two_sum(sums[entry, 0], total(highs))
    sums[entry, 0], sums[entry, 1] = two_sum(high, low + (sums[entry, 1] + total(lows)))


@Kernel
def scatter_products(
    inputs: Inputs, rows: int, terms: Integers, sums: Floats, counts: Integers
) -> tuple[Floats, Integers]:
    """Adds each row to its own group's matrix, at the columns that its categories pick.

    `terms` has a row (slot, column) for each value of a row that isn't zero. A negative column names a line of codes.
    """
    block, part, codes = new_block(inputs, rows), weighted_part(inputs), inputs[1]
    columns = terms[:, 1].copy()
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        stage(block, inputs, start, count)
        for row in range(count):
            if block.cells[row]:
                group = codes[0, start + row]
                counts[group] += 1
                add_row(block, part, codes, start + row, row, terms, columns, sums, group)
    return block.ranges, block.tally


def add_row(
    block: Block,
    part: int,
    codes: Integers,
    row: int,
    staged: int,
    terms: Integers,
    columns: Integers,
    sums: Floats,
    group: int,
) -> None:
    """Adds a row, which the block holds at `staged`, to one matrix. Its columns must rise."""
    if not block.cells[staged]:
        return
    for term in range(len(terms) if len(codes) > 1 else 0):
        if terms[term, 1] < 0:
            columns[term] = codes[-terms[term, 1], row]
    matrix = np.uint64(group)  # unsigned places spare the compiled code a test for negative ones
    for first in range(len(terms)):
        a, line = value_at(block, part, terms[first, 0], staged), packed(columns[first], 0)
        for second in range(first + 1):
            place, b = np.uint64(line + columns[second]), value_at(block, HIGH, terms[second, 0], staged)
            entry = sums[matrix, place, 0], sums[matrix, place, 1]
            sums[matrix, place, 0], sums[matrix, place, 1] = add_product(entry, a, b)
