"""x from y for any regression on one predictor. The interval is every x nearby whose prediction band holds y."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import UsageError
from kaiki.messages import Message
from kaiki.models.inference import Regression
from kaiki.numeric.lanes import Floats
from kaiki.tables.spelling import read_number

_CELLS = 1024  # of the search across the data's range
_BITS = 72  # by which a cell is narrowed: more than a float holds


class Reading(NamedTuple):
    y: float
    replicates: int = 1
    """How many measurements y is the mean of."""


class Inversion(NamedTuple):
    """x is NaN if the fit never reaches y. A limit is infinite where the band never lets go of y."""

    y: float
    x: float
    low: float
    high: float
    replicates: int
    extrapolated: bool
    others: tuple["Inversion", ...] = ()
    """Further solutions within the data's range."""


def read_readings(given: Any, replicates: Any = None) -> tuple[list[Reading], bool]:
    """The readings, and whether there was one alone. Each is a number, or the replicates as a list or as text."""
    if replicates is not None and not (isinstance(replicates, Integral) and int(replicates) > 0):
        raise UsageError("calibration.bad_replicates", value=str(replicates))
    single = _is_single(given)
    readings = []
    for item in [given] if single else given:
        values = [value for part in ([item] if _is_single(item) else item) for value in _numbers(part)]
        if not values or (len(values) > 1 and replicates not in (None, len(values))):
            raise UsageError("calibration.replicates_differ", count=len(values), replicates=replicates or 1)
        readings.append(Reading(math.fsum(values) / len(values), int(replicates or len(values))))
    return readings, single


def _is_single(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "shape", None) == ()


def _numbers(value: Any) -> list[float]:
    if isinstance(value, Real | np.ndarray) and not np.isinf(float(value)):
        return [float(value)]
    text = str(value)
    # A comma parts readings unless it could belong to one number, as in 1,200 or 1,5.
    is_one = "," in text and " " not in text and any(read_number(text, mark) for mark in ".,")
    words = [text] if is_one else re.split(r"[\s,;、，]+", text.strip())
    numbers = [float(read_number(word, ".") or "nan") for word in words]
    if not all(map(math.isfinite, numbers)):
        raise UsageError("calibration.bad_reading", value=text)
    return numbers


def invert(
    model: Regression,
    readings: Sequence[Reading],
    level: float | None = None,
    new_weight: Any = None,
    new_sigma: Any = None,
) -> list[Inversion]:
    grid, y = _search_grid(model), np.array([reading.y for reading in readings])
    owners, roots, outside = solutions(model, y)
    counts = np.array([reading.replicates for reading in readings], float)
    limits = np.empty((len(roots), 2))
    for count in set(counts[owners].tolist()):

        def band(x: Floats, count: float = count) -> tuple[Floats, Floats]:
            return model.predict(model.along(x), level, new_weight, new_sigma, count)[3:]

        these = counts[owners] == count
        limits[these] = _limits(band, grid, y[owners[these]], roots[these])
    found: list[list[Inversion]] = [[] for _ in readings]
    for owner, x, (low, high), beyond in zip(owners, roots.tolist(), limits.tolist(), outside.tolist()):
        found[owner].append(Inversion(readings[owner].y, x, low, high, readings[owner].replicates, beyond))
    return [
        own[0]._replace(others=tuple(own[1:])) if own else Inversion(value, *[math.nan] * 3, count, False)  # type: ignore[call-arg, arg-type]
        for own, (value, count) in zip(found, readings)
    ]


def solutions(model: Regression, y: Floats, near: Floats | None = None) -> tuple[np.ndarray, Floats, np.ndarray]:
    """For each y, every x within the data's range that gives it, or else the nearest outside.

    With `near`, it is the one that is nearest to that x.
    Returns, for each solution: the position of its y, its x, and whether it is an extrapolation.
    """

    def curve(x: Floats) -> Floats:
        return model.mean_at(model.along(x), errors=False)[0]

    grid = _search_grid(model)
    with np.errstate(all="ignore"):
        heights = curve(grid)
        crossings = [(owner, *cell) for owner, value in enumerate(y) for cell in _crossed(grid, heights - value)]
        owners, left, right = np.array(crossings, np.int64).reshape(-1, 3).T
        roots = _roots(curve, grid[left], grid[right], y[owners])
        misses = abs(np.array([curve(roots), heights[left], heights[right]]) - y[owners])
        real = misses[0] <= misses[1:].min(axis=0) + 1e-9 * misses[1:].max(axis=0)  # and not a pole
    owners, roots = owners[real], roots[real]
    outside = model.outside(model.along(roots))
    distances = np.where(outside, abs(roots - sum(_span(model)) / 2), 0.0)
    distances = distances if near is None else abs(roots - near[owners])
    nearest = np.full(len(y), np.inf)
    np.minimum.at(nearest, owners, distances)
    kept = distances == nearest[owners]
    return owners[kept], roots[kept], outside[kept]


def inversion_notices(inversions: Sequence[Inversion]) -> list[Message]:
    troubles: dict[str, Callable[[Inversion], Any]] = {
        "calibration.no_solution": lambda each: math.isnan(each.x) and not math.isnan(each.y),
        "calibration.several_solutions": lambda each: each.others,
        "calibration.extrapolation": lambda each: each.extrapolated,
        "calibration.unbounded": lambda each: math.isinf(each.high - each.low),
    }
    found = {key: [each.y for each in inversions if holds(each)] for key, holds in troubles.items()}
    return [Message(key, values=values) for key, values in found.items() if values]


def _span(model: Regression) -> tuple[float, float]:
    if len(model.predictors) != 1 or model.levels:
        raise UsageError("calibration.needs_one_predictor")
    return model.ranges.get(model.predictors[0], (-1.0, 1.0))


def _search_grid(model: Regression) -> Floats:
    """Even across the data, ever wider beyond it, and close to 0, where a domain often ends."""
    low, high = _span(model)
    with np.errstate(all="ignore"):
        beyond = (high - low) * np.exp2(np.arange(-40, 200) / 4)
        near_zero = max(-low, high) * np.exp2(np.arange(-100.0, 0))
        parts = [
            np.linspace(low, high, _CELLS + 1),
            low - beyond,
            high + beyond,
            near_zero,
            -near_zero,
            [0.0],
        ]
    grid = np.unique(np.concatenate(parts))
    return grid[abs(grid) < 1e300]


def _crossed(grid: Floats, gaps: Floats) -> Iterator[tuple[int, int]]:
    """The ends of each cell in which the gap changes sign, or twice a point at which it is exactly 0.

    A curve that levels out at y never leaves it again, and is not said to reach it.
    """
    apart = np.flatnonzero(gaps)
    sides = np.sign(gaps[apart])
    for step in np.flatnonzero((sides[:-1] * sides[1:] < 0) | (np.diff(apart) > 1)):
        left, right = apart[step : step + 2]
        if right > left + 1:
            left = right = left + 1 + abs(grid[left + 1 : right]).argmin()
        yield left, right


def _roots(curve: Callable[[Floats], Floats], left: Floats, right: Floats, y: Floats) -> Floats:
    """Rounding makes the curve equal y over a run of floats, so this closes in from both ends."""
    starts, ends, twice = np.append(left, right), np.append(right, left), np.tile(y, 2)[:, None]
    sides = np.sign(curve(starts)[:, None] - twice)
    edges = _edge(lambda x: (curve(x.ravel()).reshape(x.shape) - twice) * sides > 0, starts, ends)
    return edges[: len(y)] / 2 + edges[len(y) :] / 2


def _limits(band: Callable[[Floats], tuple[Floats, Floats]], grid: Floats, y: Floats, roots: Floats) -> Floats:
    """Walks out from each root to the first place where the band misses y."""
    with np.errstate(all="ignore"):
        lower, upper = band(grid)
        brackets = np.array([_brackets(grid, (lower <= at) & (at <= upper), x) for at, x in zip(y, roots)])
        starts, ends = brackets.reshape(-1, 2).T
        twice = np.repeat(y, 2)[:, None]

        def holds(x: Floats) -> np.ndarray:
            low, high = (edge.reshape(x.shape) for edge in band(x.ravel()))
            return (low <= twice) & (twice <= high)

        endless = np.isinf(ends)
        limits = np.where(endless, ends, _edge(holds, starts, np.asarray(np.where(endless, starts, ends))))
        return np.where(np.isnan(band(roots)[0])[:, None], np.nan, limits.reshape(-1, 2))


def _brackets(grid: Floats, holds: np.ndarray, root: float) -> list[tuple[float, float]]:
    """On each side of the root, the last x that holds and the first that doesn't."""
    misses = np.flatnonzero(~holds)
    below, above = misses[grid[misses] < root], misses[grid[misses] > root]
    # A slope that could be 0 leaves two rays, one to each side. No limit may cut the other off.
    if holds[0] and holds[-1] and not (len(below) and len(above)):
        below = above = misses[:0]
    return [
        (min(grid[below[-1] + 1], root), grid[below[-1]]) if len(below) else (root, -math.inf),
        (max(grid[above[0] - 1], root), grid[above[0]]) if len(above) else (root, math.inf),
    ]


def _edge(holds: Callable[[Floats], np.ndarray], starts: Floats, ends: Floats) -> Floats:
    """The last x that holds between each start, which does, and its end, which doesn't."""
    bits, each = max(1, 10 - len(starts).bit_length()), np.arange(len(starts))
    shares = np.linspace(0, 1, 2**bits + 1)
    for _ in range(0, _BITS if len(starts) else 0, bits):
        x = starts[:, None] + (ends - starts)[:, None] * shares
        x[:, -1] = ends
        held = np.logical_and.accumulate(holds(x[:, 1:-1]), axis=1).sum(axis=1)
        starts, ends = x[each, held], x[each, held + 1]
    return starts
