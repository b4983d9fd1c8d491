"""From one point down to the nearest minimum, with every parameter and every row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kaiki.models.curves import tape
from kaiki.models.curves.model import Equation, Model
from kaiki.models.curves.sample import Sample, unit
from kaiki.numeric.iteration import EPSILON, minimise, normal_matrix
from kaiki.numeric.lanes import Floats
from kaiki.numeric.threads import map_threads

MOST_STEPS = 1000
TOLERANCE = 1e-12
_BLOCK = 1 << 14


class Descent(NamedTuple):
    point: Floats
    status: int
    steps: int
    normal: Floats
    """Of [J, r] with its columns multiplied by `scales`, which keep every square within range."""
    scales: Floats

    @property
    def misfit(self) -> float:
        """The norm of the weighted residuals."""
        return self.normal.item(-1) ** 0.5 / self.scales.item(-1)


def descend(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Descent:
    rows = len(sample.y)
    if rows <= tape.MOST_ROWS and isinstance(model, Equation) and (recorded := tape.record(model)):
        data = np.array(
            [*sample.variables, sample.y, np.ones(rows) if sample.roots is None else sample.roots]
        )
        return Descent(
            *tape.play.pick(3e-4 * len(start) ** 2)(*recorded, data, start, bounds, TOLERANCE, MOST_STEPS)
        )
    weighted = sample.weigh(sample.y)
    size, units = unit(max(weighted.max(), -weighted.min())), unit(start)
    scales = np.append(units, 1.0) / size

    def linearise(points: Floats, _: object) -> Floats:
        return np.sum(by_block(_products, model, sample, points[0] * units, scales), axis=0)[None]

    outcome = minimise(
        linearise,
        start[None] / units,
        noise=EPSILON * rows**0.5 / 4,
        bounds=bounds / units,
        tolerance=max(TOLERANCE, model.precision),
        limit=MOST_STEPS,
    )
    point = outcome.parameters[0] * units
    return Descent(point, outcome.status.item(), outcome.steps.item(), outcome.normal[0], scales)


def by_block(
    reduce: Callable[[Floats], Floats], model: Model, sample: Sample, point: Floats, scales: Floats
) -> list[Floats]:
    """`reduce` of the scaled [J, r] of each block of rows. The blocks stay in the cache, and J is never whole."""

    def run(first: int) -> Floats:
        block = sample.take(slice(first, first + _BLOCK))
        with np.errstate(all="ignore"):  # each thread has a setting of its own
            columns = model.columns(model.everything, point[None], block.variables)[0]
            columns[-1] -= block.y
            columns *= scales[:, None]
            return reduce(block.weigh(columns))

    return map_threads(run, range(0, len(sample.y), _BLOCK))


def _products(columns: Floats) -> Floats:
    """For a few long rows, dot products beat a matrix product."""
    return np.vecdot(columns[:, None], columns) if len(columns) < 6 else normal_matrix(columns)
