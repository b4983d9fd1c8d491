"""A whole descent in one kernel, for many small fits, where NumPy's cost for each call would be most of the time.

The kernel reads the equation as data, a tape of operations, so no equation needs compiling.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kaiki.models.curves.model import Equation
from kaiki.models.curves.program import Operation
from kaiki.models.curves.sample import unit
from kaiki.numeric.iteration import EPSILON, EXHAUSTED, RUNNING, advance, begin
from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Integers, each, where

MOST_ROWS = 1000
_NAMES = ("+", "-", "*", "/", "neg", "^", "exp", "log", "sqrt", "sin", "cos", "atan")
_ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _NEGATE, _POWER, _EXP, _LOG, _SQRT, _SIN, _COS, _ATAN = range(
    len(_NAMES)
)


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
    """The fields of a `Descent`. The rows of `data` are the variables, y, and the roots of the weights."""
    count, rows, y, roots = len(start), data.shape[1], data[-2], data[-1]
    registers = np.outer(constants, np.ones(rows))
    for variable in range(len(data) - 2):
        np.positive(data[variable], registers[count + variable])
    units, size = unit(start), unit(np.abs(y * roots).max())
    scales, limits = np.append(units, 1.0) / size, bounds / units
    state = begin((start / units).reshape(1, count), count, np.full(1, EPSILON * rows**0.5 / 4), 1e-4)
    columns, found = np.empty((count + 1, rows)), np.empty((1, count + 1, count + 1))
    steps = 0
    while state.status[0] == RUNNING and steps <= limit:
        for parameter in range(count):
            registers[parameter] = state.trial[0, parameter] * units[parameter]
        for step in range(len(operations)):
            code, result, left, right = operations[step]
            _operate(code, registers[result], registers[left], registers[right])
        _linearise(registers, outputs, y, roots, scales, columns, found[0])
        advance(state, found, limits, tolerance, True)
        steps += 1
    status = EXHAUSTED if state.status[0] == RUNNING else int(state.status[0])
    return state.point[0] * units, status, steps - 1, state.normal[0], scales


def _operate(code: int, result: Floats, a: Floats, b: Floats) -> None:
    if code == _ADD:
        np.add(a, b, result)
    elif code == _SUBTRACT:
        np.subtract(a, b, result)
    elif code == _MULTIPLY:
        np.multiply(a, b, result)
    elif code == _DIVIDE:
        np.divide(a, b, result)
    elif code == _NEGATE:
        np.negative(a, result)
    elif code == _POWER:
        np.power(a, b, result)
    elif code == _EXP:
        np.exp(a, result)
    elif code == _LOG:
        np.log(a, result)
    elif code == _SQRT:
        np.sqrt(a, result)
    elif code == _SIN:
        np.sin(a, result)
    elif code == _COS:
        np.cos(a, result)
    elif code == _ATAN:
        np.arctan(a, result)


def _linearise(
    registers: Floats,
    outputs: Integers,
    y: Floats,
    roots: Floats,
    scales: Floats,
    columns: Floats,
    normal: Floats,
) -> None:
    last = len(outputs) - 1
    for row in each(len(y)):
        for i in range(last):
            slope = registers[outputs[i], row]
            columns[i, row] = (
                where(slope == slope, slope, 0.0) * scales[i] * roots[row]
            )  # as in Model.columns
        columns[last, row] = (registers[outputs[last], row] - y[row]) * scales[last] * roots[row]
    for i in range(last + 1):
        for j in range(i + 1):
            normal[i, j] = normal[j, i] = np.sum(columns[i] * columns[j])
