"""The least-squares minimum of a curve: by descent from a start where there is one, or else by a search."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.models.curves.covariance import Spread, spread_at, usual_rank
from kaiki.models.curves.descent import Descent, descend, follow_valley
from kaiki.models.curves.model import Model
from kaiki.models.curves.sample import Sample
from kaiki.numeric.iteration import CONVERGED, STALLED, UNDEFINED
from kaiki.numeric.lanes import Floats


class Minimum(NamedTuple):
    descent: Descent
    spread: Spread
    searched: bool
    beaten: bool = False
    """The sum of squares goes a little lower where parameters run off or merge."""
    left_start: bool = False
    """The start led to no minimum, so the search went on without it."""


class Undefined(Exception):
    """No values of the parameters were found that give the curve a value at every row."""


class Problem(NamedTuple):
    model: Model
    sample: Sample
    start: Floats
    """NaN for the parameters that have none."""
    bounds: Floats

    def solve(self) -> Minimum:
        found: list[Minimum] = []
        tries: list[Descent] = []
        for descent, searched in self._attempts():
            tries += [] if descent.status == UNDEFINED else [descent]
            if descent.status == CONVERGED or (descent.status == STALLED and searched and self.model.has_kinks):
                found.append(self._examine(descent, searched))
                if not found[-1].spread.inseparable:
                    break
        best = found[0] if len(found) == len(tries) == 1 else self._choose(found, tries)
        if best.spread.inseparable:
            self._refuse_runaway(best)
        if best.searched and self._is_started():
            best = best._replace(left_start=True)
        return self._by_convention(best)

    def _is_started(self) -> bool:
        return not np.isnan(self.start[list(self.model.nonlinear)]).any()

    def _attempts(self) -> Iterator[tuple[Descent, bool]]:
        """Ever more thorough tries, each with whether it came from a search."""
        model, sample, start, bounds = self
        if not math.isnan(sum(start.tolist())):
            yield descend(model, sample, start, bounds, rough=True), False
        from kaiki.models.curves.search import refine, search

        if self._is_started():
            for point in refine(model, sample, start, bounds):
                yield descend(model, sample, point, bounds), False
            start = np.full_like(start, np.nan)
        if model.nonlinear:
            for point in search(model, sample, start, bounds):
                yield descend(model, sample, point, bounds), True

    def _examine(self, descent: Descent, searched: bool) -> Minimum:
        model, sample, _, bounds = self
        spread = spread_at(descent, model, sample, bounds)
        if spread.narrow and not spread.inseparable:
            further = descend(model, sample, follow_valley(model, sample, descent, spread.factor, bounds), bounds)
            if further.status == CONVERGED and further.misfit < descent.misfit:
                descent, spread = further, spread_at(further, model, sample, bounds)
        return Minimum(descent, spread, searched)

    def _choose(self, found: list[Minimum], tries: list[Descent]) -> Minimum:
        """A clear minimum stands against a lower sum with a flaw, if noise alone could account for the gap."""
        if not tries:
            raise Undefined
        lowest, rows, count = (
            min(tries, key=lambda descent: descent.misfit),
            len(self.sample.y),
            len(self.start),
        )

        def within(variances: float) -> list[Minimum]:
            allowed = lowest.misfit * (1 + variances / max(rows - count, 1)) ** 0.5
            return [each for each in found if each.descent.misfit <= allowed + 1e-14 * rows**0.5 / lowest.scales[-1]]

        close = within(1) or sorted(within(count), key=lambda minimum: minimum.descent.misfit)
        if not close:
            raise self._failure(lowest)
        best = min(close, key=lambda minimum: bool(minimum.spread.inseparable))
        return best._replace(beaten=all(best is not equal for equal in within(1e-3)))

    def _refuse_runaway(self, minimum: Minimum) -> None:
        """Parameters that are separable elsewhere have run off. That is a fit only if another term has not."""
        model, sample, _, bounds = self
        loose = minimum.spread.inseparable
        spoilt = len(model.groups) == 1 or all(set(group) & set(loose) for group in model.groups)
        if spoilt and minimum.spread.rank < usual_rank(model, sample, bounds):
            raise FitError("curves.no_finite_minimum", names=[model.parameters[position] for position in loose])

    def _failure(self, descent: Descent) -> FitError:
        values = dict(zip(self.model.parameters, descent.point.tolist()))
        for name, value in values.items():
            if abs(value) > 1e290 or 0 < abs(value) < 1e-290:
                return FitError("curves.out_of_range", name=name)
        return FitError("curves.not_converged", reached=[f"{name} = {value:.4g}" for name, value in values.items()])

    def _by_convention(self, minimum: Minimum) -> Minimum:
        model, sample, start, bounds = self
        point = minimum.descent.point
        keeps_signs = not minimum.searched and all(point.item(k) * start.item(k) > 0 for k in model.nonlinear)
        if keeps_signs and (len(model.groups) < 2 or (start.argsort() == point.argsort()).all()):
            return minimum
        from kaiki.models.curves.symmetry import conventional

        tidy = conventional(model, sample, point, start, bounds)
        if tidy is point or (descent := descend(model, sample, tidy, bounds)).status != minimum.descent.status:
            return minimum
        return minimum._replace(descent=descent, spread=spread_at(descent, model, sample, bounds))
