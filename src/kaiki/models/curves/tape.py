"""A whole descent in one kernel, for many small fits, where NumPy's cost for each call would be most of the time.

The kernel reads the equation as data, a tape of operations, so no equation needs compiling.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kaiki.models.curves.model import Equation
from kaiki.models.curves.program import Operation
from kaiki.models.curves.sample import Sample, unit
from kaiki.numeric.iteration import EPSILON, EXHAUSTED, RUNNING, advance, begin
from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Integers, Lanes, each, total, where

MOST_ROWS = 1000
_NAMES = ("+", "-", "*", "/", "neg", "^", "exp", "log", "sqrt", "sin", "cos", "atan")
_ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _NEGATE, _POWER, _EXP, _LOG, _SQRT, _SIN, _COS, _ATAN = range(len(_NAMES))


class Tape(NamedTuple):
    operations: Integers
    """Each row holds a code, and the registers of the result and of the two operands."""
    constants: Floats
    """What each register starts with."""
    outputs: Integers


@lru_cache(64)
def record(equation: Equation) -> Tape | None:
    """None if the equation has a function that the kernel lacks."""
    program = equation.program(equation.everything)
    steps = [0.0] * (len(equation.parameters) + len(equation.variables)) + program.steps
    operations = [(place, step) for place, step in enumerate(steps) if isinstance(step, Operation)]
    if any(step.name not in _NAMES for _, step in operations):
        return None
    rows = [(_NAMES.index(name), place, operands[0], operands[-1]) for place, (name, operands) in operations]
    constants = [step if isinstance(step, float) else 0.0 for step in steps]
    return Tape(np.array(rows, np.int64).reshape(-1, 4), np.array(constants), np.array(program.outputs))


def descend_by_tape(
    tape: Tape, sample: Sample, start: Floats, bounds: Floats, tolerance: float, limit: int
) -> tuple[Floats, int, int, Floats, Floats]:
    """The fields of a `Descent`."""
    roots = np.ones(len(sample.y)) if sample.roots is None else sample.roots
    data = np.array([*sample.variables, sample.y, roots])
    return play.pick(3e-4 * len(start) ** 2)(*tape, data, start, bounds, tolerance, limit)


@Kernel
def play(
    operations: Integers,
    constants: Floats,
    outputs: Integers,
    data: Floats,
    start: Floats,
    bounds: Floats,
    tolerance: float,
    limit: int,
) -> tuple[Floats, int, int, Floats, Floats]:
    count, rows = len(start), data.shape[1]
    registers = _loaded(constants, count, data)
    scales, point, limits = _scaled(data, start, bounds)
    state = begin(point, count, np.zeros(1) + EPSILON * rows**0.5 / 4, 1e-4)
    columns, found = np.zeros((count + 1, rows)), np.zeros((1, count + 1, count + 1))
    steps = 0
    while state.status[0] == RUNNING and steps <= limit:
        for i in range(count):
            for row in each(rows):
                registers[i, row] = state.trial[0, i] * (scales[i] / scales[count])
        for i in range(len(operations)):
            _operate(operations[i, 0], registers, operations[i, 1], operations[i, 2], operations[i, 3])
        _linearise(registers, outputs, data, scales, columns, found)
        advance(state, found, limits, tolerance, True)
        steps += 1
    for i in range(count):
        point[0, i] = state.point[0, i] * (scales[i] / scales[count])
    status = EXHAUSTED if state.status[0] == RUNNING else int(state.status[0])
    return point[0], status, steps - 1, state.normal[0], scales


def _loaded(constants: Floats, count: int, data: Floats) -> Floats:
    registers = np.zeros((len(constants), data.shape[1]))
    for i in range(len(constants)):
        is_variable = count <= i < count + len(data) - 2
        for row in each(data.shape[1]):
            registers[i, row] = data[i - count, row] if is_variable else constants[i]
    return registers


def _scaled(data: Floats, start: Floats, bounds: Floats) -> tuple[Floats, Floats, Floats]:
    """The columns' scales, and the start and bounds in units that bring each parameter near 1."""
    count = len(start)
    scales, point, limits = np.zeros(count + 1), np.zeros((1, count)), np.zeros((2, count))
    scales[count] = 1 / unit(np.abs(data[-2] * data[-1]).max())
    for i in range(count):
        size = unit(start[i])
        scales[i], point[0, i] = size * scales[count], start[i] / size
        limits[0, i], limits[1, i] = bounds[0, i] / size, bounds[1, i] / size
    return scales, point, limits


def _operate(code: int, registers: Floats, result: int, left: int, right: int) -> None:
    out, a, b = registers[result], registers[left], registers[right]
    for row in each(len(out)):
        out[row] = _compute(code, a[row], b[row])


def _compute(code: int, a: Lanes, b: Lanes) -> Lanes:
    if code <= _NEGATE:
        if code == _ADD:
            return a + b
        if code == _SUBTRACT:
            return a - b
        if code == _MULTIPLY:
            return a * b
        return a / b if code == _DIVIDE else -a
    if code == _EXP:
        return np.exp(a)
    if code == _POWER:
        return a**b
    if code == _LOG:
        return np.log(a)
    if code == _SQRT:
        return np.sqrt(a)
    if code == _SIN:
        return np.sin(a)
    return np.cos(a) if code == _COS else np.arctan(a)


def _linearise(
    registers: Floats, outputs: Integers, data: Floats, scales: Floats, columns: Floats, found: Floats
) -> None:
    last, y, roots = len(outputs) - 1, data[-2], data[-1]
    for i in range(last + 1):
        values, column = registers[outputs[i]], columns[i]
        for row in each(len(y)):
            # An undefined slope is 0, as in Model.columns.
            value = values[row] - y[row] if i == last else where(values[row] == values[row], values[row], 0.0)
            column[row] = value * scales[i] * roots[row]
        for j in range(i + 1):
            other, running = columns[j], 0.0
            for row in each(len(y)):
                running += total(column[row] * other[row])
            found[0, i, j] = found[0, j, i] = running
