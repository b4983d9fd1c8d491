"""The least-squares minimum of a curve: by descent from a start where there is one, or else by a search."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.models.curves.covariance import Spread, spread_at
from kaiki.models.curves.descent import Descent, descend
from kaiki.models.curves.model import Model
from kaiki.models.curves.sample import Sample
from kaiki.numeric.iteration import CONVERGED, STALLED, UNDEFINED
from kaiki.numeric.lanes import Floats


class Minimum(NamedTuple):
    descent: Descent
    spread: Spread
    searched: bool
    left_start: bool = False
    """The start led to no minimum, so the search went on without it."""


class Undefined(Exception):
    """No values of the parameters were found that give the curve a value at every row."""


def find_minimum(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Minimum:
    """`start` is NaN for the parameters that have none."""
    found: list[Minimum] = []
    failed: list[Descent] = []
    for descent, searched in _attempts(model, sample, start, bounds):
        if descent.status == UNDEFINED:
            continue
        if descent.status != CONVERGED and not (descent.status == STALLED and searched and model.has_kinks):
            failed.append(descent)
            continue
        found.append(Minimum(descent, spread_at(descent, model, sample, bounds), searched))
        if not found[-1].spread.inseparable:
            break
    best = _choose(found, failed, model, len(sample.y))
    if best.searched and not np.isnan(start[list(model.nonlinear)]).any():
        best = best._replace(left_start=True)
    return _by_convention(best, model, sample, start, bounds)


def _attempts(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Iterator[tuple[Descent, bool]]:
    """Ever more thorough tries, each with whether it came from a search."""
    missing = np.isnan(start)
    if not missing.any():
        yield descend(model, sample, start, bounds), False
    from kaiki.models.curves.search import refine, search

    if not missing[list(model.nonlinear)].any():
        for point in refine(model, sample, start, bounds).points:
            yield descend(model, sample, point, bounds), False
        start = np.full_like(start, np.nan)
    if model.nonlinear:
        for point in search(model, sample, start, bounds).points:
            yield descend(model, sample, point, bounds), True


def _choose(found: list[Minimum], failed: list[Descent], model: Model, rows: int) -> Minimum:
    """A minimum stands if no other try beats it by more than the noise could: by one residual variance."""
    tries = [*(minimum.descent for minimum in found), *failed]
    if not tries:
        raise Undefined
    lowest = min(tries, key=lambda descent: descent.misfit)
    rounding = 1e-14 * rows**0.5 / lowest.scales[-1]
    allowed = lowest.misfit * (1 + 1 / max(rows - len(model.parameters), 1)) ** 0.5 + rounding
    close = [minimum for minimum in found if minimum.descent.misfit <= allowed]
    if not close:
        reached = [f"{name} = {value:.4g}" for name, value in zip(model.parameters, lowest.point)]
        raise FitError("curves.not_converged", reached=reached)
    return min(close, key=lambda minimum: bool(minimum.spread.inseparable))


def _by_convention(minimum: Minimum, model: Model, sample: Sample, start: Floats, bounds: Floats) -> Minimum:
    point = minimum.descent.point
    keeps_to_start = not minimum.searched and all(point[k] * start[k] > 0 for k in model.nonlinear)
    if keeps_to_start and (len(model.groups) < 2 or (start.argsort() == point.argsort()).all()):
        return minimum
    from kaiki.models.curves.symmetry import conventional

    tidy = conventional(model, sample, point, start, bounds)
    if tidy is point:
        return minimum
    descent = descend(model, sample, tidy, bounds)
    if descent.status != minimum.descent.status:
        return minimum
    return minimum._replace(descent=descent, spread=spread_at(descent, model, sample, bounds))
