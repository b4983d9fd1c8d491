"""How well the data fix each parameter at a minimum, and which of them they can't separate."""

from typing import NamedTuple

import numpy as np

from kaiki.models.curves.descent import Descent, by_block
from kaiki.models.curves.model import Model, Positions
from kaiki.models.curves.sample import Sample
from kaiki.numeric.kernel import Kernel
from kaiki.numeric.lanes import Floats, each

_MOST_INFLATION = 1e6
_FAINT = 1e-9


class Spread(NamedTuple):
    factor: Floats
    """F, with a row a parameter, such that F·Fᵀ inverts JᵀWJ as far as that can be done."""
    inseparable: Positions = ()
    """Parameters that can move, alone or together, without changing the curve."""
    at_bound: Positions = ()
    """These are taken as fixed."""
    narrow: bool = False
    """The minimum lies in a valley too narrow for the normal matrix to see along."""

    @property
    def rank(self) -> int:
        return self.factor.shape[1] + len(self.at_bound)


def spread_at(descent: Descent, model: Model, sample: Sample, bounds: Floats) -> Spread:
    point, _, _, normal, scales = descent
    factor, reliable = _inverse_factor.pick(1e-5 * len(point) ** 2)(normal, scales, point, bounds)
    if reliable:
        return Spread(factor)
    # The normal matrix holds too few digits, so J itself is factored.
    triangles = np.vstack(by_block(lambda columns: np.linalg.qr(columns.T, "r"), model, sample, point, scales))
    lengths = np.sqrt(normal.diagonal()[:-1])
    free = (bounds[0] < point) & (point < bounds[1])
    live = free & [_matters(position, descent, model, sample) for position in model.everything]
    _, sizes, axes = np.linalg.svd(triangles[:, :-1][:, live] / lengths[live], full_matrices=False)
    determined = sizes > _least_size(model)
    factor = np.zeros((len(point), np.count_nonzero(determined)))
    factor[live] = (scales[:-1] / lengths)[live, None] * axes[determined].T / sizes[determined]
    loose = free.copy()
    loose[live] = (axes[~determined] ** 2).sum(axis=0) > 1e-8
    inseparable, at_bound = (tuple(np.flatnonzero(mask).tolist()) for mask in (loose, ~free))
    return Spread(factor, inseparable, at_bound, bool((sizes[determined] < 1e-6).any()))


def usual_rank(model: Model, sample: Sample, bounds: Floats) -> int:
    """How many parameters the data separate at ordinary values: one for a*b*x, wherever a and b are."""
    random = np.random.default_rng(0)
    some, points = sample.thinned(400, random), np.full((40, len(model.parameters)), np.nan)
    points[:, model.linear] = random.uniform(1, 2, (len(points), len(model.linear)))
    model.guesser(some, len(sample.y), random).fill(points, bounds, some.y)
    slopes = model.columns(model.everything, points, some.variables)[:, :-1]
    slopes = np.nan_to_num(slopes / np.hypot.reduce(slopes, axis=2, keepdims=True))
    return int(np.linalg.matrix_rank(slopes, _least_size(model)).max())


def _least_size(model: Model) -> float:
    """The least singular value, of columns of length 1, that is not rounding."""
    return max(1e-11, 100 * model.precision)


def _matters(position: int, descent: Descent, model: Model, sample: Sample) -> bool:
    """Whether the parameter can move the curve by more than rounding, before its slope ceases to hold.

    The steepness of a step between two rows can't, nor can the rate of a term whose amplitude is 0.
    """
    point, _, _, normal, scales = descent
    step = 1e-12 * scales[position] / scales[-1] / np.sqrt(normal[position, position])
    if step < 1e-3 * abs(point[position]) or (position in model.linear and step < np.inf):
        return True
    moved = point + np.where(np.arange(len(point)) == position, step, 0)
    change = model.values(moved, sample.variables) - model.values(point, sample.variables)
    return bool(0.7e-12 < np.linalg.norm(sample.weigh(change) * scales[-1]) < 1.4e-12)


@Kernel
def _inverse_factor(normal: Floats, scales: Floats, point: Floats, bounds: Floats) -> tuple[Floats, bool]:
    """The usual case, by elimination. It is reliable if no parameter is at a bound, faint or nearly dependent."""
    count = len(point)
    rest, factor, reliable = normal.copy(), np.zeros((count, count)), True
    for i in range(count):
        factor[i, i] = 1.0
        for j in range(i):
            share = rest[j, i] / rest[j, j]
            for k in each(count):
                rest[i, k] -= share * rest[j, k]
                factor[k, i] -= share * factor[k, j]
    for i in range(count):
        variance = 0.0
        for j in range(count):
            variance += factor[i, j] ** 2 / abs(rest[j, j])
            factor[i, j] *= scales[i] / np.sqrt(rest[j, j])
        effect = np.sqrt(normal[i, i]) * abs(point[i]) / (scales[i] / scales[-1])
        reliable &= variance * normal[i, i] < _MOST_INFLATION and effect > _FAINT
        reliable &= bounds[0, i] < point[i] < bounds[1, i]
    return factor, reliable
