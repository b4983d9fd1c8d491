"""A solution's value and leverage at given rows, in double-double, so that cancelling terms cost no digits."""

from typing import NamedTuple

import numpy as np

from kaiki.numeric.block import (
    HIGH,
    Block,
    Inputs,
    Space,
    block_in,
    lanes_at,
    new_space,
    padded,
    stage,
)
from kaiki.numeric.double_double import Pair, add, add_product, negate
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import WIDTH, Floats, Integers, each, load, spread, step, store, where
from kaiki.numeric.rows import Rows
from kaiki.numeric.solve import Solution
from kaiki.numeric.threads import cut, map_threads

_FITTED, _INNER, _FORM, _ENTRY = range(4)


class Evaluation(NamedTuple):
    """In the user's units, and NaN for a row with a blank."""

    fitted: Floats
    residuals: Floats
    forms: Floats
    """z·inverse·z for each row z, in the Moments' scaled units: times a row's scaled weight, its leverage."""


def evaluate(solution: Solution, rows: Rows, forms: bool = True, matrix: Floats | None = None) -> Evaluation:
    """`rows` holds every variable; the response may be zeros. A category with no column has the code len(columns).

    `matrix`, laid out as `solution.swept`, stands in for it: with a covariance there, `forms` are variances.
    """
    moments, terms = solution.moments, rows.terms_in(solution.moments.basis)
    triangle = solution.swept if matrix is None else matrix
    size = triangle.shape[-1]
    matrix = np.zeros((2, size + 1, size + 1))
    matrix[:, :size, :size] = np.where(np.tri(size, dtype=bool), triangle, triangle.swapaxes(1, 2))
    response = moments.basis.columns[-1].factors[0]
    origin = float(np.ldexp(moments.origins[response], -moments.exponents[response]))
    steps = len(terms) * (len(terms) // 2 + 2 if forms else 1)
    kernel = _evaluate.pick(steps * (4e-5 + rows.size * 5e-8))
    results = np.empty((3, rows.size))

    def run(part: range) -> None:
        own = rows._replace(weights=None).take(slice(part.start, part.stop))
        inputs, _held = own.inputs(moments.basis, moments.origins, moments.exponents)
        space = new_space(inputs, len(part))
        scratch = np.zeros(8 * (space[1] + WIDTH)), np.zeros((len(terms), space[1]), np.int64)
        kernel(inputs, space, scratch, part.start, len(part), terms, matrix, origin, forms, results)

    map_threads(run, cut(rows.size, rows.size * steps >> 19))
    if moments.exponents[response]:
        with np.errstate(over="ignore"):
            results[:2] = np.ldexp(results[:2], moments.exponents[response])
    return Evaluation(*results)


@InPlaceKernel
def _evaluate(
    inputs: Inputs,
    space: Space,
    scratch: tuple[Floats, Integers],
    first: int,
    rows: int,
    terms: Integers,
    matrix: Floats,
    origin: float,
    forms: bool,
    results: Floats,
) -> None:
    block, response = block_in(space), len(terms) - 1
    pitch = block.rows + WIDTH
    work, places = scratch[0][: 8 * pitch], scratch[1]
    for start in range(0, rows, block.rows):
        count = min(block.rows, rows - start)
        stage(block, inputs, start, count)
        for term in range(len(terms)):
            if terms[term, 1] < 0:
                codes = inputs[1][-terms[term, 1], start:]
                for row in each(count):
                    places[term, row] = codes[row]  # a blank, −1, lands on the padding
            else:
                for row in each(count):
                    places[term, row] = terms[term, 1]
        _combine(block, work, _FITTED, matrix, terms, places, response, response, count)
        _clear(work, _FORM, count)
        for term in range(response if forms else 0):
            _combine(block, work, _INNER, matrix, terms, places, term, term + 1, count)
            _add_times_column(block, work, _FORM, _INNER, terms[term, 0], count)
        _finish(block, work, terms[response, 0], origin, count)
        for line, held in ((0, _FITTED), (1, _INNER), (2, _FORM)):
            target, source = results[line, first + start :], work[2 * held * pitch :]
            for row in each(count):
                target[row] = source[row]


def _combine(
    block: Block,
    work: Floats,
    into: int,
    matrix: Floats,
    terms: Integers,
    places: Integers,
    line: int,
    stop: int,
    count: int,
) -> None:
    """Σ matrix[line, term] × term over the terms before `stop`, with the diagonal halved."""
    _clear(work, into, count)
    pitch = len(work) >> 3
    for term in range(stop):
        share = 0.5 if term == line else 1.0
        for half in range(2):
            entries, these, those = work[(2 * _ENTRY + half) * pitch :], places[line], places[term]
            if terms[line, 1] < 0 or terms[term, 1] < 0:
                for row in each(count):
                    entries[row] = share * matrix[half, these[row], those[row]]
            else:
                entry = share * matrix[half, terms[line, 1], terms[term, 1]]
                for row in each(count):
                    entries[row] = entry
        _add_times_column(block, work, into, _ENTRY, terms[term, 0], count)


def _clear(work: Floats, held: int, count: int) -> None:
    width = step(padded(count))
    for row in range(0, padded(count), width):
        _write(work, held, row, width, (spread(0.0), spread(0.0)))


def _add_times_column(block: Block, work: Floats, into: int, held: int, slot: int, count: int) -> None:
    width = step(padded(count))
    for row in range(0, padded(count), width):
        column = lanes_at(block, HIGH, slot, row, width)
        _write(
            work,
            into,
            row,
            width,
            add_product(_read(work, into, row, width), _read(work, held, row, width), column),
        )


def _finish(block: Block, work: Floats, response: int, origin: float, count: int) -> None:
    """Leaves the fitted values, the residuals (in _INNER) and the forms, each rounded once."""
    width = step(padded(count))
    for row in range(0, padded(count), width):
        blank = where(load(block.cells, row, width) > 0.0, 0.0, np.nan)
        fitted, form = _read(work, _FITTED, row, width), _read(work, _FORM, row, width)[0]
        residual = add(lanes_at(block, HIGH, response, row, width), negate(fitted))[0]
        _write(work, _FITTED, row, width, (add(fitted, (spread(origin), spread(0.0)))[0] + blank, blank))
        _write(work, _INNER, row, width, (residual + blank, blank))
        _write(work, _FORM, row, width, (abs(2.0 * form) + blank, blank))


def _read(work: Floats, held: int, row: int, width: int) -> Pair:
    pitch = len(work) >> 3
    return load(work, 2 * held * pitch + row, width), load(work, (2 * held + 1) * pitch + row, width)


def _write(work: Floats, held: int, row: int, width: int, value: Pair) -> None:
    pitch = len(work) >> 3
    store(work, 2 * held * pitch + row, width, value[0])
    store(work, (2 * held + 1) * pitch + row, width, value[1])
