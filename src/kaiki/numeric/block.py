"""Kernel code that stages a few hundred rows in cache: read, screened, shifted, multiplied out and weighted."""

from typing import NamedTuple, TypeAlias

import numpy as np

from kaiki.numeric.double_double import Pair, multiply, two_sum
from kaiki.numeric.lanes import (
    WIDTH,
    Floats,
    Integers,
    each,
    greatest,
    least,
    load,
    load_apart,
    spread,
    step,
    store,
    total,
    view,
    where,
)

# sources: for each variable, then the weight if there is one: (address, stride, address of lows or 0, kind).
# codes:   rows of each row's group, then of the columns that its categories pick. Negative is a blank.
# origins: for each group, each variable's origin.  scales: each source's power of two.  recipe: see Basis.
Inputs: TypeAlias = tuple[Integers, Integers, Floats, Floats, Integers]
KINDS = (np.float64, np.float32, np.int64, np.int32)

# Kernels allocate nothing, so their callers bring a Block's memory.
Space: TypeAlias = tuple[Floats, int, int, Floats, Integers]
_COMPILED_ROWS, _INTERPRETED_ROWS = 512, 4096

# A block's parts. Each has a column a slot. Slot 0 of HIGH is 1 for a row that counts, and 0 otherwise.
HIGH, LOW, WEIGHTED, WEIGHTED_LOW, _SPARE = range(5)
_WEIGHT, _CHECK, _ORIGIN = range(3)
_SHRINK = 2.0**-16  # so that finite values never add up to infinity
# A tally's entries, which are followed by the first rows with a blank.
KEPT, MISSING, INFINITE, LISTED = range(4)
TALLY_SIZE = LISTED + 10


class Block(NamedTuple):
    cells: Floats
    rows: int
    slots: int
    norms: Floats
    """Each slot's weighted length. After them, whether each slot's lows have ever been used, and then scratch."""
    ranges: Floats
    """The least and the greatest of each source so far."""
    tally: Integers


def new_space(inputs: Inputs, rows: int) -> Space:
    sources, _, origins, _, recipe = inputs
    slots = 1 + origins.shape[1] + len(recipe)
    rows = min(padded(max(rows, 1)), _INTERPRETED_ROWS if slots < 16 else _COMPILED_ROWS)
    cells = np.zeros((4 * slots + 3) * (rows + WIDTH) + 4 * slots + WIDTH)
    return cells, rows, slots, np.empty((2, len(sources))), np.zeros(TALLY_SIZE, np.int64)


def block_in(space: Space) -> Block:
    cells, rows, slots, ranges, tally = space
    for source in each(ranges.shape[1]):
        ranges[0, source], ranges[1, source] = np.inf, -np.inf
    aligned = 4 * slots + ((-np.int64(cells.ctypes.data) >> 3) - 4 * slots & 7)
    return Block(cells[aligned:], min(rows, max(_COMPILED_ROWS, step(rows))), slots, cells, ranges, tally)


def padded(rows: int) -> int:
    return (rows + WIDTH - 1) & -WIDTH


def at(block: Block, part: int, slot: int) -> int:
    """Where a column starts. The gap between columns keeps them out of each other's cache lines."""
    return (part * block.slots + slot) * (block.rows + WIDTH)


def weighted_part(inputs: Inputs) -> int:
    """The part that holds weight × column. The next one holds its lows."""
    return WEIGHTED if len(inputs[0]) > inputs[2].shape[1] else HIGH


def value_at(block: Block, part: int, slot: int, row: int) -> Pair:
    return block.cells[np.uint64(at(block, part, slot) + row)], block.cells[np.uint64(at(block, part + 1, slot) + row)]


def lanes_at(block: Block, part: int, slot: int, row: int, width: int) -> Pair:
    cells = block.cells
    return load(cells, at(block, part, slot) + row, width), load(cells, at(block, part + 1, slot) + row, width)


def stage(block: Block, inputs: Inputs, start: int, count: int) -> bool:
    """Fills the block from row `start`, with zeros for rows that don't count. Says whether any low is in use."""
    _read(block, inputs, start, count)
    _screen(block, inputs, start, count)
    has_lows = False
    for variable in range(inputs[2].shape[1]):
        has_lows |= _shift(block, inputs, variable, start, count)
    recipe = inputs[4]
    for made in range(len(recipe)):
        slot = block.slots - len(recipe) + made
        _multiply(block, recipe[made, 0], recipe[made, 1], HIGH, slot, count)
    if weighted_part(inputs) == WEIGHTED:
        for slot in range(block.slots):
            _multiply(block, 0, slot, WEIGHTED, slot, count)
        return True
    return has_lows or len(recipe) > 0


def stage_plainly(block: Block, inputs: Inputs, start: int, count: int) -> bool:
    """As `stage`, in one sweep, if every row counts and no value needs a low. Says whether that was so."""
    sources, codes, origins, scales, recipe = inputs
    cells, width, extremes = block.cells, step(count), block.norms[2 * block.slots :]
    blanks_are_common = block.tally[MISSING] * 1024 > start
    if count % WIDTH or len(codes) or len(recipe) or weighted_part(inputs) == WEIGHTED or blanks_are_common:
        return False
    for variable in range(len(sources)):
        if sources[variable, 2] or block.norms[block.slots + variable + 1]:
            return False
    for variable in range(len(sources)):
        high, origin, scale = at(block, HIGH, variable + 1), origins[0, variable], scales[variable]
        address, stride = _as_floats(sources[variable], start, count, cells[high:])
        source = view(address, count, stride, np.float64)
        smallest, largest, squares = spread(np.inf), spread(-np.inf), spread(0.0)
        for row in range(0, count, width):
            value = load(source, row, width) if source.strides[0] == 8 else load_apart(source, row, width)
            smallest, largest = where(smallest < value, smallest, value), where(largest > value, largest, value)
            value = (value - origin) * scale
            store(cells, high + row, width, value)
            squares = squares + value * value
        lowest, highest = least(smallest), greatest(largest)
        # A difference of floats within a factor of two is exact.
        is_exact = not origin or (min(origin / 2, origin * 2) <= lowest and highest <= max(origin / 2, origin * 2))
        if not (is_exact and total(squares) < np.inf):
            return False
        block.norms[variable + 1] = np.sqrt(total(squares))
        extremes[2 * variable], extremes[2 * variable + 1] = lowest, highest
    for variable in range(len(sources)):
        _widen_range(block, variable, extremes[2 * variable], extremes[2 * variable + 1])
    for row in range(0, count, width):
        store(cells, row, width, 1.0)
    block.norms[0] = np.sqrt(count)
    block.tally[KEPT] += count
    return True


def _read(block: Block, inputs: Inputs, start: int, count: int) -> None:
    """Copies the sources in. A row's check ends as NaN if it has a blank, or else infinite if a value is."""
    sources, codes, origins, _, _ = inputs
    cells, length, width = block.cells, padded(count), step(padded(count))
    checks = cells[at(block, _SPARE, _CHECK) :]
    for row in range(0, length, width):
        store(checks, row, width, 0.0)
    for row in range(count, length):
        checks[row] = np.nan
    for line in range(len(codes)):
        labels = codes[line, start : start + count]
        for row in range(count):
            if labels[row] < 0:
                checks[row] = np.nan
    for source in range(len(sources)):
        place = at(block, HIGH, source + 1) if source < origins.shape[1] else at(block, _SPARE, _WEIGHT)
        address, stride = _as_floats(sources[source], start, count, cells[place:])
        _copy(view(address, count, stride, np.float64), cells[place:], checks)
        lows = sources[source, 2]
        if lows:
            _copy(view(lows + 8 * start, count, 8, np.float64), cells[at(block, LOW, source + 1) :], checks)


def _as_floats(source: Integers, start: int, count: int, room: Floats) -> tuple[int, int]:
    """The address and the stride of a source's values: where they are, or else converted into `room`."""
    address, stride, kind = source[0] + start * source[1], source[1], source[3]
    if kind == 0:
        return address, stride
    if kind == 1:
        _convert(view(address, count, stride, np.float32), room)
    elif kind == 2:
        _convert(view(address, count, stride, np.int64), room)
    else:
        _convert(view(address, count, stride, np.int32), room)
    return int(np.int64(room.ctypes.data)), 8


def _convert(source: Floats, target: Floats) -> None:
    for row in each(len(source)):
        target[row] = source[row]


def _copy(source: Floats, target: Floats, checks: Floats) -> None:
    whole = len(source) & -WIDTH
    width = step(max(whole, 1))
    for row in range(0, whole, width):
        values = load(source, row, width) if source.strides[0] == 8 else load_apart(source, row, width)
        store(target, row, width, values)
        store(checks, row, width, load(checks, row, width) + abs(values) * _SHRINK)
    for row in range(whole, len(source)):
        target[row] = source[row]
        checks[row] += abs(source[row]) * _SHRINK


def _screen(block: Block, inputs: Inputs, start: int, count: int) -> None:
    """Marks the rows that count, and tallies the others."""
    cells, tally, length = block.cells, block.tally, padded(count)
    check, weight, width = at(block, _SPARE, _CHECK), at(block, _SPARE, _WEIGHT), step(length)
    weighted = weighted_part(inputs) == WEIGHTED
    kept, blank, infinite, heaviest = spread(0.0), spread(0.0), spread(0.0), spread(0.0)
    for row in range(0, length, width):
        checks = load(cells, check + row, width)
        if weighted:
            weights = load(cells, weight + row, width)
            checks = where((weights == 0.0) & (checks == checks), -1.0, checks)
            store(cells, check + row, width, checks)
        keep = where((checks >= 0.0) & (checks < np.inf), 1.0, 0.0)
        store(cells, row, width, keep)
        kept = kept + keep
        blank = blank + where(checks != checks, 1.0, 0.0)
        infinite = infinite + where(checks == np.inf, 1.0, 0.0)
        if weighted:
            weights = where(keep > 0.0, load(cells, weight + row, width), 0.0)
            heaviest = where(weights > heaviest, weights, heaviest)
            store(cells, weight + row, width, weights * inputs[3][-1])
    if weighted:
        _widen_range(block, -1, 0.0, greatest(heaviest))
    block.norms[0] = np.sqrt(total(kept))
    tally[KEPT] += int(total(kept))
    listed, blanks = tally[MISSING], int(total(blank)) - (length - count)
    tally[MISSING] += blanks
    if (blanks and LISTED + listed < TALLY_SIZE) or (total(infinite) and not tally[INFINITE]):
        for row in range(count):
            if np.isnan(cells[check + row]) and LISTED + listed < TALLY_SIZE:
                tally[LISTED + listed] = start + row
                listed += 1
            elif cells[check + row] == np.inf and not tally[INFINITE]:
                tally[INFINITE] = start + row + 1


def _shift(block: Block, inputs: Inputs, variable: int, start: int, count: int) -> bool:
    """Turns a variable into (value − origin) × scale, exactly. Says whether that needed lows."""
    sources, codes, origins, scales, _ = inputs
    cells, length, scale = block.cells, padded(count), scales[variable]
    high, low, spare = at(block, HIGH, variable + 1), at(block, LOW, variable + 1), at(block, _SPARE, _ORIGIN)
    grouped, given_lows, width = len(origins) > 1, sources[variable, 2] != 0, step(length)
    if grouped:
        own_origins, groups = cells[spare : spare + count], codes[0, start : start + count]
        for row in each(count):
            own_origins[row] = origins[groups[row], variable]  # a blank, −1, takes any
    lows_in_use = block.slots + variable + 1
    exact = grouped or given_lows or origins[0, variable] != 0.0 or block.norms[lows_in_use] != 0.0
    smallest, largest, squares, lows = spread(np.inf), spread(-np.inf), spread(0.0), spread(0.0)
    for row in range(0, length, width):
        keep = load(cells, row, width) > 0.0
        value = where(keep, load(cells, high + row, width), np.nan)
        smallest = where(value < smallest, value, smallest)
        largest = where(value > largest, value, largest)
        value = value * scale
        if exact:
            origin = load(cells, spare + row, width) if grouped else spread(origins[0, variable])
            value, rest = two_sum(value, origin * -scale)
            if given_lows:
                value, rest = two_sum(value, rest + load(cells, low + row, width) * scale)
            rest = where(keep, rest, 0.0)
            store(cells, low + row, width, rest)
            lows = lows + abs(rest)
        value = where(keep, value, 0.0)
        store(cells, high + row, width, value)
        squares = squares + value * value
    _widen_range(block, variable, least(smallest), greatest(largest))
    block.norms[variable + 1] = np.sqrt(total(squares))
    block.norms[lows_in_use] = max(block.norms[lows_in_use], total(lows) if exact else 0.0)
    return exact and total(lows) > 0.0


def _widen_range(block: Block, source: int, lowest: float, highest: float) -> None:
    ranges = block.ranges
    ranges[0, source], ranges[1, source] = min(ranges[0, source], lowest), max(ranges[1, source], highest)


def _multiply(block: Block, left: int, right: int, part: int, slot: int, count: int) -> None:
    """The product of two slots or, into WEIGHTED, of the weights and a slot."""
    cells, length, width, squares = block.cells, padded(count), step(padded(count)), spread(0.0)
    for row in range(0, length, width):
        b = lanes_at(block, HIGH, right, row, width)
        if part == WEIGHTED:
            high, low = multiply((load(cells, at(block, _SPARE, _WEIGHT) + row, width), spread(0.0)), b)
        else:
            high, low = multiply(lanes_at(block, HIGH, left, row, width), b)
        store(cells, at(block, part, slot) + row, width, high)
        store(cells, at(block, part + 1, slot) + row, width, low)
        squares = squares + high * (b[0] if part == WEIGHTED else high)
    block.norms[slot] = np.sqrt(total(squares))
