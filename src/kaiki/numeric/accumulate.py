"""Rows to Moments: chooses origins and scales, cuts the rows into tasks, and runs the kernels on threads."""

import math
from functools import reduce

import numpy as np

from kaiki.numeric.basis import Basis, packed, plain_basis
from kaiki.numeric.block import KEPT, Inputs, Space, new_space, padded
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.moments import Moments, exponents_for
from kaiki.numeric.origins import SAMPLE, better_origins, group_origins, input_rounding
from kaiki.numeric.products import sum_products
from kaiki.numeric.rows import Rows, Tally, read_tally
from kaiki.numeric.scatter import PITCH, group_products, scatter_products
from kaiki.numeric.threads import cut, in_waves

_CELLS_A_TASK = 1 << 20
_BLOCK_ERROR = 2.0**-96


def accumulate(rows: Rows, basis: Basis | None = None, groups: int | None = None) -> tuple[Moments, Tally]:
    """One pass over the rows. The basis defaults to [1, variables...]; with `groups`, `rows.codes[0]` says which."""
    basis = basis or plain_basis(len(rows.variables))
    origins, exponents = np.zeros(basis.variables), (0,) * (basis.variables + 1)
    if groups is not None:
        origins = group_origins(rows, basis, groups)
    elif rows.size > 16 * SAMPLE:
        sample, _ = accumulate(rows.take(slice(None, None, rows.size // SAMPLE | 1)), basis)
        origins, exponents = sample.origins, sample.exponents
    # A sample can mislead, so the sums themselves judge their frame. Nearly always the first one stands.
    for _ in range(4):
        moments, tally = accumulate_about(rows, basis, origins, exponents)
        exponents = exponents_for(basis, moments.ranges, origins)
        if groups is None and exponents == moments.exponents:
            origins = better_origins(moments)
            if origins is not moments.origins:
                exponents = exponents_for(basis, moments.ranges, origins)
        if origins is moments.origins and exponents == moments.exponents:
            break
    return moments, tally


def accumulate_about(
    rows: Rows, basis: Basis, origins: Floats, exponents: tuple[int, ...], in_place: bool = True
) -> tuple[Moments, Tally]:
    """As `accumulate`, in a given frame."""
    size, terms, rounding = rows.size, rows.terms_in(basis), input_rounding(rows, origins)
    groups, scattered = len(origins) if origins.ndim == 2 else 1, len(rows.codes) > 0
    cells = size * basis.variables
    tasks = max(cells // _CELLS_A_TASK, min((cells + size * packed(len(terms), 0) // 12) >> 19, 4))
    if scattered:  # each task has sums of its own, which must stay small beside its share of the work
        tasks = min(2 * tasks, size * packed(len(terms), 0) // (32 * groups * basis.products + 1))
    # Plain numbers are read in place. Anything else is converted a task at a time, to keep memory flat.
    in_place = in_place and tasks > 1 and not scattered and all(variable.is_plain() for variable in rows.variables)
    shared, _held = rows.inputs(basis, origins, exponents, in_place) if in_place else (None, None)

    def run(part: range) -> tuple[Moments, Tally]:
        if shared:
            sources = shared[0].copy()
            sources[:, 0] += part.start * sources[:, 1]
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
        return Moments(basis, sums, origins, exponents, count, ranges, rounding, error), read_tally(tally, part)

    if tasks < 2 or not groups:
        return run(range(size))
    moments, tally = reduce(_merge_tasks, in_waves(run, cut(size, tasks), 16 * groups * basis.products))
    are_whole = [place for place, variable in enumerate(rows.variables) if variable.values.dtype == np.int64]
    if in_place and (abs(moments.ranges[:, are_whole]) >= 2.0**53).any():  # their low bits were lost
        return accumulate_about(rows, basis, origins, exponents, in_place=False)
    return moments, tally


def _scatter(
    inputs: Inputs, space: Space, rows: int, terms: Integers, products: int, groups: int, all_rows: int
) -> tuple[Floats, Integers]:
    counts = np.zeros(groups, np.int64)
    if len(inputs[1]) > 1 or rows < 8 * groups:  # categories, or groups too small to repay a change of layout
        sums = np.zeros((groups, products, 2))
        scatter_products.pick(all_rows * len(terms) ** 2 * 3e-6)(inputs, space, rows, terms, sums, counts)
        return sums, counts
    sums, scratch = np.zeros((groups, 2, padded(products))), np.zeros((2, padded(products), PITCH))
    group_products.pick(all_rows * (8e-6 + products * 7e-7))(inputs, space, rows, terms, sums, counts, scratch)
    return np.ascontiguousarray(sums[:, :, :products].swapaxes(1, 2)), counts


def _merge_tasks(a: tuple[Moments, Tally], b: tuple[Moments, Tally]) -> tuple[Moments, Tally]:
    return a[0].plus(b[0]), a[1].merge(b[1])
