"""How well the data fix each parameter at a minimum, and which of them they can't separate."""

from typing import NamedTuple

import numpy as np

from kaiki.models.curves.descent import Descent, by_block
from kaiki.models.curves.model import Model, Positions
from kaiki.models.curves.sample import Sample
from kaiki.numeric.lanes import Floats

_WELL_CONDITIONED = 1e-6
_DEPENDENT = 1e-11


class Spread(NamedTuple):
    factor: Floats
    """F, with a row a parameter, such that F·Fᵀ inverts JᵀWJ as far as that can be done."""
    inseparable: Positions = ()
    """Parameters that can move, alone or together, without changing the curve."""
    at_bound: Positions = ()
    """These are taken as fixed."""

    @property
    def rank(self) -> int:
        return self.factor.shape[1] + len(self.at_bound)


def spread_at(descent: Descent, model: Model, sample: Sample, bounds: Floats) -> Spread:
    free = (bounds[0] < descent.point) & (descent.point < bounds[1])
    lengths = np.sqrt(descent.normal.diagonal()[:-1])
    back = (descent.scales[:-1] / lengths)[:, None]
    if free.all() and lengths.all():
        squares, axes = np.linalg.eigh(descent.normal[:-1, :-1] / lengths / lengths[:, None])
        if squares[0] > _WELL_CONDITIONED:
            return Spread(back * axes / np.sqrt(squares))
    # The normal matrix holds too few digits, so J itself is factored.
    triangles = by_block(
        lambda columns: np.linalg.qr(columns.T, "r"), model, sample, descent.point, descent.scales
    )
    live = free & (lengths > 0)
    _, sizes, axes = np.linalg.svd(np.vstack(triangles)[:, :-1][:, live] / lengths[live], full_matrices=False)
    determined = sizes > max(_DEPENDENT, 100 * model.precision)
    factor = np.zeros((len(free), np.count_nonzero(determined)))
    factor[live] = back[live] * axes[determined].T / sizes[determined]
    loose = free.copy()
    loose[live] = (axes[~determined] ** 2).sum(axis=0) > 1e-8
    return Spread(factor, tuple(np.flatnonzero(loose).tolist()), tuple(np.flatnonzero(~free).tolist()))
