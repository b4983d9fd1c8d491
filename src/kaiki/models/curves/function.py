"""A curve that is known only by calling it. Its derivatives are differences, and its form is found by trial."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from kaiki.errors import UsageError
from kaiki.models.curves.guess import signed_sizes, within
from kaiki.models.curves.model import Guesser, Model, Positions
from kaiki.models.curves.sample import Sample
from kaiki.numeric.lanes import Floats

_STEP = 6e-6  # the cube root of the rounding, where a central difference errs least


class Function(Model):
    precision = 1e-9

    def __init__(self, function: Callable[..., Any], names: Sequence[str], fixed: Mapping[str, float]) -> None:
        self.function, self._names, self._fixed = function, names, fixed
        self.parameters = tuple(name for name in names if name not in fixed)
        self.linear, self.groups = (), []
        self._whole: Sequence[Floats] | None = None

    def studied_on(self, sample: Sample) -> tuple[Model, Sample]:
        """A copy that knows its linear parameters, and the sample to fit it to.

        If a row's value depends on other rows, as in a convolution or an integral, the copy always calls the
        function on all of them, and the sample gets a last variable that says which rows are wanted.
        """
        model = Function(self.function, self._names, self._fixed)
        size = abs(sample.variables[0]).mean() or 1.0
        spread = np.linspace(1.1, 0.8, len(self.parameters))
        trials = [spread * scale for scale in (1.0, size, 1 / size)]
        with np.errstate(all="ignore"):
            if not all(model._acts_row_by_row(point, sample) for point in trials):
                model._whole = sample.variables
                sample = sample._replace(variables=[*sample.variables, np.arange(float(len(sample.y)))])
            probe = sample.take(slice(None, None, len(sample.y) // 1000 + 1)).variables
            usable = [point for point in trials if np.isfinite(model._call(point, probe)).all()]
            for position in model.everything:
                bends = [model._bend([*model.linear, position], point, probe) for point in usable]
                if any(effect > 0 for _, effect in bends) and all(bend <= limit for bend, limit in bends):
                    model.linear += (position,)
        others = tuple(position for position in model.everything if position not in model.linear)
        model.groups = [*pairwise(others)] or [others]
        return model, sample

    def _acts_row_by_row(self, point: Floats, sample: Sample) -> bool:
        rows = np.arange(len(sample.y) // 2, len(sample.y), 2)[::-1]
        expected = self._call(point, sample.variables)[rows]
        try:
            return np.allclose(self._call(point, sample.take(rows).variables), expected, 1e-12, 0, True)
        except Exception:
            return False

    def _bend(self, positions: list[int], point: Floats, variables: Sequence[Floats]) -> tuple[float, float]:
        """How far the curve is from linear in these parameters together, and how far rounding could put it."""
        points = np.tile(point, (len(positions) + 2, 1))
        points[:, positions] *= np.vstack([np.eye(len(positions)), np.outer([0, -1.7], np.ones(len(positions)))])
        *singles, none, together = (self._call(each, variables) for each in points)
        effects = np.array(singles) - none
        bend = abs(together - none + 1.7 * effects.sum(axis=0)).max()
        return bend, 1e-12 * (abs(effects).max() + abs(none).max()) * effects[-1].any()

    def evaluate(self, wanted: Positions, parameters: Sequence[Any], variables: Sequence[Floats]) -> list[Any]:
        results = []
        for point in np.column_stack(parameters):
            value = self._call(point, variables)
            results.append([*(self._slope(position, point, variables, value) for position in wanted), value])
        return list(np.swapaxes(results, 0, 1))

    def _slope(self, position: int, point: Floats, variables: Sequence[Floats], value: Floats) -> Floats:
        def moved(step: float) -> Floats:
            return self._call(point + step * (np.arange(len(point)) == position), variables)

        at = point[position]
        if position in self.linear:
            step = max(abs(at), 1.0)
            return (moved(step) - value) / step
        # The step follows the curve, not the parameter: a peak at 1e6 may be 1 wide, and one at 1e-9 as wide.
        step = _STEP * (abs(at) or 1.0)
        for _ in range(5):
            step = (at + step) - at
            above, below = moved(step), moved(-step)
            rise, bend = abs(above - below).max(), abs(above + below - 2 * value).max()
            slope, rounding = (above - below) / (2 * step), 1e-15 * abs(value).max()
            if rise < 1e7 * rounding and bend <= rounding:
                step *= 300
            elif rise and not bend <= 5 * _STEP * rise + rounding:
                step = max(step * np.fmax(_STEP * rise / bend, 1e-4), 4 * np.spacing(abs(at)))
            else:
                break
        return slope

    def _call(self, point: Floats, variables: Sequence[Floats]) -> Floats:
        given = dict(zip(self.parameters, point)) | dict(self._fixed)
        xs = np.array(self._whole or variables)  # a copy, which the function may change
        try:
            values = self.function(xs[0] if len(xs) == 1 else xs, *[given[name] for name in self._names])
        except (ArithmeticError, TypeError, ValueError) as error:
            values, self.complaint = np.full(xs.shape[1], np.nan), error
        if np.shape(values) != xs.shape[1:] or np.iscomplexobj(values):
            raise UsageError("curves.bad_return", rows=xs.shape[1], shape=str(np.shape(values)))
        values = np.asarray(values, np.float64)
        return values if self._whole is None else values[variables[-1].astype(int)]

    def guesser(self, sample: Sample, rows: int, random: "np.random.Generator") -> Guesser:
        return _BlindGuesser(
            sample if self._whole is None else sample._replace(variables=sample.variables[:-1]), random
        )


class _BlindGuesser:
    """Tries every scale that the data has, for every parameter."""

    def __init__(self, sample: Sample, random: "np.random.Generator") -> None:
        self.sample, self.random = sample, random

    def fill(self, points: Floats, bounds: Floats, residuals: Floats) -> None:
        random, count = self.random, len(points)
        for values, limits in zip(points.T, bounds.T):
            rows = random.choice(len(residuals), count, p=self.sample.emphasis(residuals))
            scales = [np.ones(count), self.sample.y[rows]]
            for x in self.sample.variables:
                scales += [
                    x[rows],
                    np.full(count, np.ptp(x) / 10),
                    1 / x[rows],
                    np.full(count, 10 / np.ptp(x)),
                ]
            sizes = signed_sizes(random, 0, 0.7, count)
            sizes = np.where(random.random(count) < 0.5, abs(sizes), sizes)
            choices = np.array([*(scale * sizes for scale in scales), *[x[rows] for x in self.sample.variables] * 2])
            drawn = within(choices[random.integers(len(choices), size=count), np.arange(count)], limits, random)
            np.copyto(values, drawn, where=np.isnan(values))
