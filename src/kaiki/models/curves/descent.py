"""From one point down to the nearest minimum, with every parameter and every row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kaiki.models.curves import tape
from kaiki.models.curves.model import Equation, Model
from kaiki.models.curves.sample import Sample, unit
from kaiki.numeric.iteration import CONVERGED, EPSILON, minimise, normal_matrix
from kaiki.numeric.lanes import Floats

MOST_STEPS = 200
TOLERANCE = 1e-10
_BLOCK = 1 << 15
_WORTH_A_TRIAL = 100_000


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


def descend(model: Model, sample: Sample, start: Floats, bounds: Floats, rough: bool = False) -> Descent:
    """`rough` says that the start may be far from the minimum."""
    rows = len(sample.y)
    if rows <= tape.MOST_ROWS and isinstance(model, Equation) and (recorded := tape.record(model)):
        return Descent(*tape.descend_by_tape(recorded, sample, start, bounds, TOLERANCE, MOST_STEPS))
    if rows > _WORTH_A_TRIAL and rough:
        # Most of the way is gone on a few of the rows. They are spaced unevenly, so as not to alias a wave.
        some = np.sort(np.arange(1 << 13) * 0.6180339887498949 % 1 * rows).astype(int)
        trial = descend(model, sample.take(some), start, bounds)
        if trial.status == CONVERGED:
            start, rough = trial.point, False
    weighted = sample.weigh(sample.y)
    size, units = unit(max(weighted.max(), -weighted.min())), unit(start)
    scales = np.append(units, 1.0) / size

    def linearise(points: Floats, _: object) -> Floats:
        return np.sum(by_block(normal_matrix, model, sample, points[0] * units, scales), axis=0)[None]

    outcome = minimise(
        linearise,
        start[None] / units,
        noise=EPSILON * rows**0.5 / 4,
        bounds=bounds / units,
        tolerance=max(TOLERANCE, model.precision),
        damping=1e-4 if rough else 1e-10,
        limit=MOST_STEPS,
    )
    point = outcome.parameters[0] * units
    return Descent(point, outcome.status.item(), outcome.steps.item(), outcome.normal[0], scales)


def follow_valley(model: Model, sample: Sample, descent: Descent, factor: Floats, bounds: Floats) -> Floats:
    """Goes on in coordinates in which the valley is round: a sine's frequency and phase far from x = 0, say.

    `factor` is that of the covariance at the end of the descent.
    """
    point, _, _, normal, scales = descent
    frame = np.zeros((len(scales), factor.shape[1] + 1))
    frame[:-1, :-1], frame[-1, -1] = factor / scales[:-1, None], 1.0

    def linearise(points: Floats, _: object) -> Floats:
        blocks = by_block(lambda columns: normal_matrix(frame.T @ columns), model, sample, points[0], scales)
        allowed = ((bounds[0] <= points) & (points <= bounds[1])).all()
        return np.sum(blocks, axis=0)[None] * (1.0 if allowed else np.nan)

    noise = EPSILON * float(np.sqrt(normal.diagonal()[:-1]) @ (abs(point) / (scales[:-1] / scales[-1])))
    outcome = minimise(
        linearise,
        point[None],
        noise=noise,
        move=lambda points, steps: points + steps @ factor.T / scales[-1],
        tolerance=TOLERANCE,
        limit=20,
        interpreted=True,
    )
    return outcome.parameters[0]


def by_block(
    reduce: Callable[[Floats], Any], model: Model, sample: Sample, point: Floats, scales: Floats
) -> list[Floats]:
    """`reduce` of the scaled [J, r] of each block of rows. The blocks stay in the cache, and J is never whole.

    There is a scale for each column, so with only one there is no J.
    """
    results = []
    for first in range(0, len(sample.y), _BLOCK):
        block = sample.take(slice(first, first + _BLOCK))
        columns = model.columns(model.everything[: len(scales) - 1], point[None], block.variables)[0]
        columns[-1] -= block.y
        columns *= scales[:, None]
        results.append(reduce(block.weigh(columns)))
    return results
