"""Rows to Moments: chooses origins and scales, cuts the rows into tasks, and runs the kernels on threads."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.basis import Basis, Column, packed, plain_basis
from kaiki.numeric.block import INFINITE, KEPT, LISTED, MISSING, TALLY_SIZE, Inputs, Space, new_space, padded
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments, exponents_for
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.products import sum_products
from kaiki.numeric.scatter import PITCH, group_products, scatter_products
from kaiki.numeric.threads import map_threads, thread_count

_CELLS_A_TASK = 1 << 20
_SAMPLE = 256
_BLOCK_ERROR = 2.0**-96
_NO_CODES = np.zeros((0, 0), np.int64)


class Rows(NamedTuple):
    """What the kernels read. A row with a NaN or a negative code is missing."""

    variables: Sequence[Numbers]
    weights: Floats | None = None
    """Not negative. A row of weight 0 is not counted."""
    codes: Integers = _NO_CODES
    """Each row's group, then a line for each term with categories: the column that the row falls in."""
    terms: Integers | None = None
    """See `scatter_products`. By default, every column of the basis."""

    @property
    def size(self) -> int:
        return len(self.variables[0].values)

    def take(self, part: slice) -> "Rows":
        weights = None if self.weights is None else self.weights[part]
        codes = np.ascontiguousarray(self.codes[:, part])
        return Rows([variable.take(part) for variable in self.variables], weights, codes, self.terms)

    def terms_in(self, basis: Basis) -> Integers:
        return basis.terms if self.terms is None else self.terms

    def inputs(self, basis: Basis, origins: Floats, exponents: Sequence[int]) -> tuple[Inputs, list[Any]]:
        """A kernel's inputs, and the arrays behind their addresses, which must be kept until it returns."""
        arrays = [variable.exact() for variable in self.variables]
        if self.weights is not None:
            arrays.append((self.weights, None))
        sources, held = [], []
        for high, low in arrays:
            if high.strides[0] <= 0 or not high.flags.aligned:
                high = high.copy()
            if low is not None:
                low = np.ascontiguousarray(low)
            sources.append(
                (high.ctypes.data, max(high.strides[0] >> 3, 1), 0 if low is None else low.ctypes.data)
            )
            held.append((high, low))
        scales = np.array([2.0**-exponent for exponent in exponents])
        origins = origins.reshape(-1, basis.variables) if origins.size else np.zeros((1, basis.variables))
        return (np.array(sources, np.int64), self.codes, origins, scales, basis.recipe), held


class Tally(NamedTuple):
    """The rows that were left out."""

    missing: int = 0
    first_missing: tuple[int, ...] = ()
    weightless: int = 0
    infinite: int | None = None
    """The first row that holds an infinity."""

    def merge(self, later: "Tally") -> "Tally":
        return Tally(
            self.missing + later.missing,
            (self.first_missing + later.first_missing)[: TALLY_SIZE - LISTED],
            self.weightless + later.weightless,
            later.infinite if self.infinite is None else self.infinite,
        )

    def after(self, rows: int) -> "Tally":
        return self._replace(first_missing=tuple(rows + row for row in self.first_missing))

    def renumbered(self, rows: Sequence[int] | Integers) -> "Tally":
        if not self.missing and self.infinite is None:
            return self
        infinite = None if self.infinite is None else int(rows[self.infinite])
        return self._replace(
            first_missing=tuple(int(rows[row]) for row in self.first_missing), infinite=infinite
        )


def accumulate(rows: Rows, basis: Basis | None = None, groups: int | None = None) -> tuple[Moments, Tally]:
    """One pass over the rows. The basis defaults to [1, variables...]; with `groups`, `rows.codes[0]` says which."""
    basis = basis or plain_basis(len(rows.variables))
    origins, exponents = np.zeros(basis.variables), (0,) * (basis.variables + 1)
    if groups is not None:
        origins = _group_origins(rows, basis, groups)
    elif rows.size > 16 * _SAMPLE:
        sample, _ = accumulate(rows.take(slice(None, None, rows.size // _SAMPLE | 1)), basis)
        origins, exponents = sample.origins, sample.exponents
    # A sample can mislead, so the sums themselves judge their frame. Nearly always the first one stands.
    for _ in range(4):
        moments, tally = accumulate_about(rows, basis, origins, exponents)
        exponents = exponents_for(basis, moments.ranges, origins)
        if groups is None and exponents == moments.exponents:
            origins = _better_origins(moments)
            if origins is not moments.origins:
                exponents = exponents_for(basis, moments.ranges, origins)
        if origins is moments.origins and exponents == moments.exponents:
            break
    return moments, tally


def accumulate_about(
    rows: Rows, basis: Basis, origins: Floats, exponents: tuple[int, ...]
) -> tuple[Moments, Tally]:
    """As `accumulate`, in a given frame."""
    size, terms, rounding = rows.size, rows.terms_in(basis), _rounding(rows, origins)
    groups, scattered = len(origins) if origins.ndim == 2 else 1, len(rows.codes) > 0
    cells = size * basis.variables
    tasks = max(cells // _CELLS_A_TASK, min((cells + size * packed(len(terms), 0) // 12) >> 19, 4))
    if scattered:  # each task has sums of its own, which must stay small beside its share of the work
        tasks = min(2 * tasks, size * packed(len(terms), 0) // (32 * groups * basis.products + 1))
    # Plain floats are read in place. Anything else is converted a task at a time, to keep memory flat.
    in_place = tasks > 1 and not scattered and all(variable.is_plain() for variable in rows.variables)
    shared, _held = rows.inputs(basis, origins, exponents) if in_place else (None, None)

    def run(part: range) -> tuple[Moments, Tally]:
        if shared:
            sources = shared[0].copy()
            sources[:, 0] += 8 * part.start * sources[:, 1]
            inputs = (sources, *shared[1:])
        else:
            own = rows if len(part) == size else rows.take(slice(part.start, part.stop))
            inputs, _held = own.inputs(basis, origins, exponents)
        space = new_space(inputs, len(part))
        ranges, tally = space[3:]
        if scattered:
            sums, counts = _scatter(inputs, space, len(part), terms, basis.products, groups, size)
            error = _BLOCK_ERROR + 2.0**-104 * math.sqrt(counts.max(initial=0))
            sums, count = (sums, counts) if origins.ndim == 2 else (sums[0], int(counts[0]))
        else:
            sums = np.zeros((basis.products, 2))
            sum_products.pick(basis.products * (1e-4 + size * 4e-8))(inputs, space, len(part), terms, sums)
            count, error = tally.item(KEPT), _BLOCK_ERROR
        return Moments(basis, sums, origins, exponents, count, ranges, rounding, error), _tally(tally, part)

    if tasks < 2 or not groups:
        return run(range(size))
    return reduce(_merge_tasks, in_waves(run, cut(size, tasks), 16 * groups * basis.products))


def _scatter(
    inputs: Inputs, space: Space, rows: int, terms: Integers, products: int, groups: int, all_rows: int
) -> tuple[Floats, Integers]:
    counts = np.zeros(groups, np.int64)
    if len(inputs[1]) > 1 or rows < 8 * groups:  # categories, or groups too small to repay a change of layout
        sums = np.zeros((groups, products, 2))
        scatter_products.pick(all_rows * len(terms) ** 2 * 3e-6)(inputs, space, rows, terms, sums, counts)
        return sums, counts
    sums, scratch = np.zeros((groups, 2, padded(products))), np.zeros((2, padded(products), PITCH))
    group_products.pick(all_rows * (8e-6 + products * 7e-7))(
        inputs, space, rows, terms, sums, counts, scratch
    )
    return np.ascontiguousarray(sums[:, :, :products].swapaxes(1, 2)), counts


def cut(size: int, tasks: int) -> list[range]:
    """Equal runs of rows, a power of two of them, at most `tasks`."""
    length = -(-size >> (max(tasks, 1).bit_length() - 1))
    length += -length % 256
    return [range(start, min(start + length, size)) for start in range(0, size, length or 1)]


def in_waves(run: Callable[[range], Any], parts: Sequence[range], bytes_each: int) -> Iterator[Any]:
    """Each part's result in order, with few enough at a time to bound the memory."""
    wave = max(thread_count(), (1 << 24) // bytes_each)
    for first in range(0, len(parts), wave):
        yield from map_threads(run, parts[first : first + wave])


def _merge_tasks(a: tuple[Moments, Tally], b: tuple[Moments, Tally]) -> tuple[Moments, Tally]:
    return a[0].plus(b[0]), a[1].merge(b[1])


def _tally(entries: Integers, part: range) -> Tally:
    values = entries.tolist()
    missing, infinite = values[MISSING], values[INFINITE] - 1 if values[INFINITE] else None
    listed = tuple(values[LISTED : LISTED + missing])
    return Tally(missing, listed, len(part) - values[KEPT] - missing, infinite).renumbered(part)


def _better_origins(moments: Moments) -> Floats:
    """The same origins, unless one is so far from its variable's mean that ten bits of the sums are wasted."""
    basis, sums, origins = moments.basis, moments.sums, moments.origins
    weight = sums.item(0, 0)
    for variable, shiftable in enumerate(basis.shiftable if weight else ()):
        if shiftable:
            column = basis.positions[Column((variable,))]
            mean = sums.item(packed(column, 0), 0) / weight
            spread = math.sqrt(max(sums.item(packed(column, column), 0) / weight - mean * mean, 0.0))
            if abs(mean) > spread * (32 ** (1 / basis.degrees[variable]) - 1):
                least, greatest = moments.ranges[:, variable]
                origin = min(
                    max(origins[variable] + math.ldexp(mean, moments.exponents[variable]), least), greatest
                )
                if origin != origins[variable]:
                    origins = origins.copy() if origins is moments.origins else origins
                    origins[variable] = origin
    return origins


def _group_origins(rows: Rows, basis: Basis, groups: int) -> Floats:
    """A row of each group's own or, since high powers need the middle, its mean."""
    origins, codes = np.zeros((groups, basis.variables)), rows.codes[0]
    shiftable = [(place, rows.variables[place].values) for place in np.flatnonzero(basis.shiftable).tolist()]
    if max(basis.degrees) > 2:
        usable = usable_rows(rows)
        sizes = np.bincount(codes[usable], minlength=groups)[codes[usable]]
        for place, values in shiftable:
            origins[:, place] = np.bincount(
                codes[usable], (values[usable] / sizes).astype(np.float64), groups
            )
        return origins
    chosen = np.full(groups, -1)
    for stride in (rows.size // (16 * groups + 1) | 1, 1):  # a sample nearly always meets every group
        members = np.flatnonzero(usable_rows(rows.take(slice(None, None, stride)))) * stride
        chosen[codes[members]] = members
        if stride == 1 or (chosen >= 0).all():
            break
    for place, values in shiftable:
        origins[chosen >= 0, place] = values[chosen[chosen >= 0]]
    return origins


def usable_rows(rows: Rows) -> np.ndarray:
    usable: Any = (rows.codes >= 0).all(axis=0) if len(rows.codes) else np.ones(rows.size, bool)
    for variable in rows.variables:
        usable &= np.isfinite(variable.values)
    return usable if rows.weights is None else usable & (rows.weights > 0)


def _rounding(rows: Rows, origins: Floats) -> Floats:
    """Whole numbers have not been rounded. That matters, and is checked, where an offset or a short type is."""
    rounding = [variable.rounding() for variable in rows.variables]
    offsets = origins.tolist() if origins.ndim == 1 else [1.0] * len(rounding)
    for place, (variable, relative, offset) in enumerate(zip(rows.variables, rounding, offsets)):
        if relative > 1e-15 or (relative and offset):
            sample = variable.values[:: rows.size // _SAMPLE | 1].astype(np.float64)
            if not ((sample != np.rint(sample)) & (sample == sample) | (abs(sample) * relative > 2)).any():
                rounding[place] = 0.0
    return np.array(rounding)
