"""Damped least squares (Levenberg–Marquardt), for any number of independent problems at once.

The iteration sees a problem only through its normal matrix: the cross-products of [J, r], where r holds the
residuals and J their derivatives. So a caller may form that matrix in any way, from any number of rows.
`begin` and `advance` are written for `Kernel`, so a compiled caller can run the same loop as `minimise`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, Integers, Lanes, each, sqrt, where

RUNNING = 0
CONVERGED = 1
UNDEFINED = 2
"""The residuals or their derivatives are not finite at the start."""
STALLED = 3
"""The sum of squares slopes down, but no step lowers it: a kink, or the edge of the model's domain."""
EXHAUSTED = 4
"""The steps allowed were used up."""

EPSILON = 2.0**-52
_LEAST_DAMPING = 1e-15


class Outcome(NamedTuple):
    """Each field has a row a problem."""

    parameters: Floats
    normal: Floats
    """The normal matrix at `parameters`. Its last entry is the residual sum of squares."""
    status: Integers
    steps: Integers

    @property
    def rss(self) -> Floats:
        return self.normal[:, -1, -1]


class State(NamedTuple):
    point: Floats
    normal: Floats
    trial: Floats
    """Where the next normal matrix is wanted."""
    step: Floats
    promised: Floats
    """The fall in the sum of squares that the linear model expects of `step`."""
    damping: Floats
    growth: Floats
    scale: Floats
    factor: Floats
    noise: Floats
    status: Integers


def normal_matrix(columns: Floats) -> Floats:
    """From (problems, parameters + 1, rows): the derivatives of the residuals, then the residuals."""
    return columns @ columns.copy().mT  # for few long rows, BLAS's symmetric product is the slower


def minimise(
    linearise: Callable[[Floats, Integers], Floats],
    start: Floats,
    *,
    noise: Floats | float = 0.0,
    bounds: Floats | None = None,
    move: Callable[[Floats, Floats], Floats] | None = None,
    tolerance: float = 1e-14,
    damping: float = 1e-4,
    limit: int = 200,
    interpreted: bool = False,
) -> Outcome:
    """Minimises from each row of `start`.

    `linearise(points, problems)` gives the normal matrices of the problems that are still running.
    `noise` is the norm of the rounding errors in a problem's residuals: about EPSILON × the data's norm.
    `bounds` is a row of lower limits and a row of upper ones.
    `move(points, steps)` replaces addition, for points that have more coordinates than freedoms.
    A problem has converged when a step would move its residuals by less than `tolerance` × their norm.
    `interpreted` is for callers whose own work outweighs the step's, and that should never wait for Numba.
    """
    count = len(start)
    running = np.arange(count)
    with np.errstate(all="ignore"):
        found = linearise(start, running)
        freedoms = found.shape[1] - 1
        limits = no_bounds(freedoms) if bounds is None else bounds
        state = begin(np.array(start, np.float64, order="C"), freedoms, noise + np.zeros(count), damping)
        outcome = Outcome(state.point.copy(), state.normal.copy(), state.status.copy(), np.zeros(count, int))
        for steps in range(limit + 1):
            kernel = advance if interpreted else _advance.pick(freedoms**2 * (1e-5 + 3e-8 * len(running)))
            kernel(state, np.ascontiguousarray(found), limits, tolerance, move is None)
            if steps == limit:
                state.status[state.status == RUNNING] = EXHAUSTED
            if state.status.any() or not count:
                running, state = _retire(running, state, outcome, steps)
                if not len(running):
                    break
            if move is not None:
                state.trial[:] = move(state.point, state.step)
            found = linearise(state.trial, running)
    return outcome


def no_bounds(freedoms: int) -> Floats:
    return np.array([[-np.inf] * freedoms, [np.inf] * freedoms])


def _retire(running: Integers, state: State, outcome: Outcome, steps: int) -> tuple[Integers, State]:
    ended = state.status != RUNNING
    for field, values in zip(outcome, (state.point, state.normal, state.status)):
        field[running[ended]] = values[ended]
    outcome.steps[running[ended]] = steps
    kept = np.flatnonzero(~ended)
    return running[kept], State._make(field[kept] for field in state)


def begin(start: Floats, freedoms: int, noise: Floats, damping: float) -> State:
    count = len(start)
    normal = np.zeros((count, freedoms + 1, freedoms + 1))
    dampings, growths = np.zeros(count), np.zeros(count)
    for k in each(count):
        normal[k, freedoms, freedoms], dampings[k], growths[k] = np.inf, damping, 2.0
    return State(
        start.copy(),
        normal,
        start.copy(),
        np.zeros((count, freedoms)),
        np.zeros(count),
        dampings,
        growths,
        np.zeros((count, freedoms)),
        np.zeros((count, freedoms, freedoms)),
        noise,
        np.zeros(count, np.int64),
    )


def advance(state: State, found: Floats, bounds: Floats, tolerance: float, additive: bool) -> None:
    """Takes the normal matrices `found` at `state.trial`, and sets the next trial and the status."""
    for k in each(len(found)):
        gain = _gain(state, k, found, _noise(state, k, additive))
        _keep_if(gain > 0, state, k, found)
        _adjust_damping(state, k, gain)
        slope = _solve_damped(state, k, bounds)
        _judge(state, k, slope, _noise(state, k, additive), tolerance)
        if additive:
            _step_within(state, k, bounds)


_advance = Kernel(advance)


def _noise(state: State, k: Any, additive: bool) -> Lanes:
    """The rounding in the residuals: the caller's figure, and what rounding the parameters would cause."""
    noise = state.noise[k]
    if additive:
        for i in range(state.step.shape[1]):
            noise = noise + EPSILON / 2 * abs(state.point[k, i]) * sqrt(state.normal[k, i, i])
    return noise


def _gain(state: State, k: Any, found: Floats, noise: Lanes) -> Lanes:
    """The fall in the sum of squares, as a share of what was promised."""
    last = state.step.shape[1]
    before, size = state.normal[k, last, last], found[k, last, last]
    fall, fall_by_slopes = before - size, 0.0 * size
    for i in range(last):
        size = size + found[k, i, i]
        fall_by_slopes = fall_by_slopes - state.step[k, i] * (state.normal[k, i, last] + found[k, i, last])
    # Near a minimum the difference of two sums is all rounding, but the slopes still hold half their digits.
    blurred = abs(fall) < 8 * noise * sqrt(before) + 1e-12 * found[k, last, last]
    gain = where(blurred, fall_by_slopes, fall) / abs(state.promised[k])
    return where(size < np.inf, gain, -1.0)


def _keep_if(better: Lanes, state: State, k: Any, found: Floats) -> None:
    for i in range(state.point.shape[1]):
        state.point[k, i] = where(better, state.trial[k, i], state.point[k, i])
    for i in range(found.shape[1]):
        for j in range(found.shape[1]):
            state.normal[k, i, j] = where(better, found[k, i, j], state.normal[k, i, j])


def _adjust_damping(state: State, k: Any, gain: Lanes) -> None:
    """Nielsen's rule: less damping after a step that kept its promise, and ever more after failures."""
    excess = 2 * gain - 1
    relief = where(gain < np.inf, np.maximum(1 - excess * excess * excess, 0.05), 1.0)
    damping = state.damping[k] * where(gain > 0, relief, state.growth[k])
    state.damping[k] = np.maximum(damping, _LEAST_DAMPING)
    state.growth[k] = where(gain > 0, 2.0, 2 * state.growth[k])


def _solve_damped(state: State, k: Any, bounds: Floats) -> Lanes:
    """Sets the step, by Cholesky's method. Returns the greatest fall that any one parameter offers."""
    normal, factor, step, last = state.normal, state.factor, state.step, state.step.shape[1]
    steepest = promised = 0.0 * state.damping[k]
    for i in range(last):
        slope, curvature, at = normal[k, i, last], normal[k, i, i], state.point[k, i]
        # Damping by recent curvature stops a parameter from running off once it has ceased to matter.
        state.scale[k, i] = np.maximum(curvature, state.scale[k, i] / 2)
        added = state.damping[k] * state.scale[k, i]
        pivot, rest = curvature + added, -slope
        for j in range(i):
            entry = normal[k, i, j]
            for m in range(j):
                entry = entry - factor[k, i, m] * factor[k, j, m]
            entry = entry * factor[k, j, j]
            factor[k, i, j] = entry
            pivot, rest = pivot - entry * entry, rest - entry * step[k, j]
        held = (curvature == 0) | ((at <= bounds[0, i]) & (slope > 0)) | ((at >= bounds[1, i]) & (slope < 0))
        factor[k, i, i] = where(held | (added == 0), 0.0, 1 / sqrt(np.maximum(pivot, added)))
        step[k, i] = rest * factor[k, i, i]
        promised = promised + step[k, i] * step[k, i]
        steepest = np.maximum(steepest, where(held, 0.0, slope / curvature * slope))
    for i in range(last - 1, -1, -1):
        rest = step[k, i]
        for j in range(i + 1, last):
            rest = rest - factor[k, j, i] * step[k, j]
        step[k, i] = rest * factor[k, i, i]
        promised = promised + state.damping[k] * state.scale[k, i] * step[k, i] * step[k, i]
    state.promised[k] = promised
    return steepest


def _judge(state: State, k: Any, steepest: Lanes, noise: Lanes, tolerance: float) -> None:
    rss = state.normal[k, -1, -1]
    settled = state.promised[k] <= tolerance * tolerance * rss + noise * noise
    level = steepest <= (1e-10 + 100 * tolerance * tolerance) * rss + 1e4 * noise * noise
    ended = settled & (level | (state.damping[k] > 1e6))
    status = where(ended, where(level, 1.0 * CONVERGED, 1.0 * STALLED), 1.0 * RUNNING)
    state.status[k] = where(rss < np.inf, status, 1.0 * UNDEFINED)


def _step_within(state: State, k: Any, bounds: Floats) -> None:
    for i in range(state.step.shape[1]):
        wanted = state.point[k, i] + state.step[k, i]
        state.trial[k, i] = np.minimum(np.maximum(wanted, bounds[0, i]), bounds[1, i])
        state.step[k, i] = state.trial[k, i] - state.point[k, i]
