"""The kernels that add each row's cross-products to a matrix, or to entries, that the row itself picks."""

import numpy as np

from kaiki.numeric.basis import packed
from kaiki.numeric.block import (
    HIGH,
    Block,
    Inputs,
    Space,
    block_in,
    lanes_at,
    padded,
    stage,
    value_at,
    weighted_part,
)
from kaiki.numeric.double_double import add, add_product, multiply
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import WIDTH, Floats, Integers, load, load_apart, step, store

PITCH = 40
_ROWS_AT_ONCE = PITCH - WIDTH


@InPlaceKernel
def group_products(
    inputs: Inputs, space: Space, rows: int, terms: Integers, sums: Floats, counts: Integers, products: Floats
) -> None:
    """Adds each row to its own group's matrix, several entries at a time.

    `sums` is (groups, 2, padded entries): the highs, then the lows. `products` is scratch, (2, padded entries, PITCH).
    """
    block, part, groups, entries = block_in(space), weighted_part(inputs), inputs[1][0], sums.shape[2]
    width = step(entries)
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        stage(block, inputs, start, count)
        for first in range(0, count, _ROWS_AT_ONCE):
            some = min(_ROWS_AT_ONCE, count - first)
            _multiply_out(block, part, terms, first, padded(some), products)
            for row in range(some):
                if block.cells[first + row]:
                    group = groups[start + first + row]
                    counts[group] += 1
                    highs, lows = sums[group, 0], sums[group, 1]
                    for entry in range(0, entries, width):
                        new = (
                            load_apart(products[0, :, row], entry, width),
                            load_apart(products[1, :, row], entry, width),
                        )
                        high, low = add((load(highs, entry, width), load(lows, entry, width)), new)
                        store(highs, entry, width, high)
                        store(lows, entry, width, low)


def _multiply_out(block: Block, part: int, terms: Integers, start: int, length: int, products: Floats) -> None:
    width = step(length)
    for first in range(len(terms)):
        for second in range(first + 1):
            highs, lows = products[0, packed(first, second)], products[1, packed(first, second)]
            for row in range(0, length, width):
                a = lanes_at(block, part, terms[first, 0], start + row, width)
                high, low = multiply(a, lanes_at(block, HIGH, terms[second, 0], start + row, width))
                store(highs, row, width, high)
                store(lows, row, width, low)


@InPlaceKernel
def scatter_products(inputs: Inputs, space: Space, rows: int, terms: Integers, sums: Floats, counts: Integers) -> None:
    """Adds each row to its own group's matrix, at the columns that its categories pick.

    `terms` has a row (slot, column) for each value of a row that isn't zero. A negative column names a line of codes.
    """
    block, part, codes = block_in(space), weighted_part(inputs), inputs[1]
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        stage(block, inputs, start, count)
        for row in range(count):
            if block.cells[row]:
                group = codes[0, start + row]
                counts[group] += 1
                add_row(block, part, codes, start + row, row, terms, sums, group)


def add_row(
    block: Block,
    part: int,
    codes: Integers,
    row: int,
    staged: int,
    terms: Integers,
    sums: Floats,
    group: int,
) -> None:
    """Adds a row, which the block holds at `staged`, to one matrix. Its columns must rise."""
    if not block.cells[staged]:
        return
    matrix, place = np.uint64(group), 0  # unsigned places spare the compiled code a test for negative ones
    for first in range(len(terms)):
        a = value_at(block, part, terms[first, 0], staged)
        for second in range(first + 1):
            if len(codes) > 1:
                place = packed(_column(terms, codes, first, row), _column(terms, codes, second, row))
            entry, b = np.uint64(place), value_at(block, HIGH, terms[second, 0], staged)
            total = add_product((sums[matrix, entry, 0], sums[matrix, entry, 1]), a, b)
            sums[matrix, entry, 0], sums[matrix, entry, 1] = total
            place += 1


def _column(terms: Integers, codes: Integers, term: int, row: int) -> int:
    column = terms[term, 1]
    return column if column >= 0 else codes[np.uint64(-column), np.uint64(row)]
