"""Moments of sliding windows, from additions alone, so that a spike leaves nothing behind once it has passed.

Each window is split at a pivot row: running sums back from the pivot, plus one running sum on from it. When the
pivot leaves the window, the newest row takes over. So a row is added twice, however long the window. The pivot
is also the origin, which keeps every window's digits.
"""

from collections.abc import Iterator

import numpy as np

from kaiki.numeric.block import Block, Inputs, Space, block_in, new_space, stage, weighted_part
from kaiki.numeric.double_double import add
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import Floats, Integers, each, view
from kaiki.numeric.moments import Moments, exponents_for
from kaiki.numeric.rows import Rows
from kaiki.numeric.scatter import add_row

_SUMS_AT_ONCE = 1 << 16
_PIVOT, _BASE = range(2)


def window_moments(
    rows: Rows, whole: Moments, starts: Integers, newest: Integers, ends: range
) -> Iterator[tuple[slice, Moments]]:
    """For runs of `ends`, the Moments (without counts) of the windows from row `starts[end]` to row `end`.

    `whole` is the Moments of all the rows. `newest[row]` is the last row up to it that counts, or −1.
    """
    basis, terms, offset = whole.basis, rows.terms_in(whole.basis), int(starts[ends.start])
    pivot_origin = np.zeros((1, basis.variables))
    exponents = exponents_for(basis, whole.ranges, pivot_origin)
    inputs, _held = rows.take(slice(offset, ends.stop)).inputs(basis, pivot_origin, exponents)
    starts, newest = starts[ends.start : ends.stop] - offset, newest[ends.start : ends.stop] - offset
    longest = int((np.arange(ends.start, ends.stop) - offset - starts).max()) + 1
    # Slot 0 runs on from the pivot. Slot 1 + k runs back to row base + k, and only a window's start needs one.
    running = np.zeros((min(longest, int(starts[-1]) + 1) + 2, basis.products, 2))
    state, space = np.array([-1, 0]), new_space(inputs, longest)
    slide = _slide.pick(len(ends) * (len(terms) ** 2 * 5e-6 + 2e-4 / min(longest, 10)))
    length = max(_SUMS_AT_ONCE // basis.products, 8)
    for first in range(0, len(ends), length):
        count = min(length, len(ends) - first)
        sums, origins = np.empty((count, basis.products, 2)), np.empty((count, basis.variables))
        bounds = ends.start - offset + first, starts[first:], newest[first:]
        slide(inputs, space, terms, np.array(basis.shiftable), bounds, state, running, sums, origins)
        error = whole.error + 2.0**-104 * longest**0.5
        moments = whole._replace(sums=sums, origins=origins, exponents=exponents, error=error)
        yield slice(ends.start + first, ends.start + first + count), moments


@InPlaceKernel
def _slide(
    inputs: Inputs,
    space: Space,
    terms: Integers,
    shiftable: np.ndarray,
    bounds: tuple[int, Integers, Integers],
    state: Integers,
    running: Floats,
    sums: Floats,
    origins: Floats,
) -> None:
    first, starts, newest = bounds
    block, part = block_in(space), weighted_part(inputs)
    staged = stop = 0
    for window in range(len(sums)):
        end, start = first + window, starts[window]
        if state[_PIVOT] < start:
            state[_PIVOT], state[_BASE], stop = newest[window], start, 0
            _restart(block, inputs, terms, shiftable, start, newest[window], running)
        else:
            if end >= stop:
                staged, stop = end, min(end + block.rows, first + len(sums))
                stage(block, inputs, staged, stop - staged)
            add_row(block, part, inputs[1], end, end - staged, terms, running, 0)
        back = 1 + start - state[_BASE]
        for place in each(sums.shape[1]):
            onward = running[0, place, 0], running[0, place, 1]
            total = add(onward, (running[back, place, 0], running[back, place, 1]))
            sums[window, place, 0], sums[window, place, 1] = total
        for variable in each(origins.shape[1]):
            origins[window, variable] = inputs[2][0, variable]


def _restart(
    block: Block,
    inputs: Inputs,
    terms: Integers,
    shiftable: np.ndarray,
    start: int,
    pivot: int,
    running: Floats,
) -> None:
    """Moves the origin to a new pivot, and sums back from it to `start`."""
    sources, part = inputs[0], weighted_part(inputs)
    slot = min(max(1 + pivot - start, 1), len(running) - 1)
    for place in each(running.shape[1]):
        running[0, place, 0] = running[0, place, 1] = running[slot, place, 0] = running[slot, place, 1] = 0.0
    for variable in range(len(shiftable) if pivot >= start else 0):
        if shiftable[variable]:
            inputs[2][0, variable] = view(sources[variable, 0] + pivot * sources[variable, 1], 1, 8, np.float64)[0]
    for stop in range(pivot + 1, start, -block.rows):
        staged = max(stop - block.rows, start)
        stage(block, inputs, staged, stop - staged)
        for row in range(stop - 1, staged - 1, -1):
            if 1 + row - start < slot:
                slot -= 1
                for place in each(running.shape[1]):
                    running[slot, place, 0] = running[slot + 1, place, 0]
                    running[slot, place, 1] = running[slot + 1, place, 1]
            add_row(block, part, inputs[1], row, row - staged, terms, running, slot)
