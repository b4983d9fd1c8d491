"""One rule for parameters whose sign, order or phase is arbitrary.

A parameter takes the sign of its start, or else is positive. Like terms keep the order of their starts, or else
rise by position or rate. A phase without a start makes its amplitude positive, and lies within half a turn of
0. A change is made only if it leaves the curve as it was, which is tested on the curve itself.
"""

from itertools import combinations

import numpy as np

from kaiki.formula.expression import ZERO, derivative, evaluate, names
from kaiki.formula.syntax import walk
from kaiki.models.curves.guess import roles
from kaiki.models.curves.model import PERIODIC, Equation, Model
from kaiki.models.curves.sample import Sample
from kaiki.models.curves.separable import Separable
from kaiki.numeric.iteration import EPSILON
from kaiki.numeric.lanes import Floats

_PROBES = 200


def conventional(model: Model, sample: Sample, point: Floats, start: Floats, bounds: Floats) -> Floats:
    """The parameters that follow the rule, among those that give the same curve as `point`."""
    curve = _Curve(model, sample, point, bounds)
    phases = _periods(model, point) if isinstance(model, Equation) else {}
    _settle_order(curve, start)
    _settle_signs(curve, np.where(start < 0, -1, 1), [k for k in model.nonlinear if k not in phases])
    _settle_order(curve, start)
    for position, period in phases.items():
        _settle_phase(curve, position, period, start)
    return curve.point


class _Curve:
    def __init__(self, model: Model, sample: Sample, point: Floats, bounds: Floats) -> None:
        self.model, self.point, self.bounds = model, point, bounds
        # Between the rows as well as at them, since different curves can pass through the same few points.
        rows = np.linspace(0, len(sample.y) - 1, _PROBES).astype(int)
        shares = np.arange(_PROBES) % 2 * np.linspace(0, 1, _PROBES)
        variables = [x[rows] + shares * (np.roll(x[rows], 7) - x[rows]) for x in sample.variables]
        probes = Sample(variables, model.values(point, variables))
        self.problem = Separable(model, probes.take(np.isfinite(probes.y)), bounds)
        # Rounding the parameters moves the curve too, by much more where a sine's argument is large.
        probes = self.problem.sample
        slopes = probes.weigh(model.columns(model.everything, point[None], probes.variables)[0, :-1] * point[:, None])
        self.tolerance = 1e5 * self.problem.noise + 10 * EPSILON * np.linalg.norm(
            np.nan_to_num(slopes, posinf=0, neginf=0)
        )

    def equivalent(self, changes: dict[int, float]) -> Floats | None:
        """The point with these changes and new linear parameters, if its curve is the same."""
        point = self.point.copy()
        point[list(changes)] = list(changes.values())
        [point], [rss], _ = self.problem.complete(point[None])
        allowed = (self.bounds[0] <= point).all() and (point <= self.bounds[1]).all()
        return point if allowed and rss < self.tolerance**2 else None

    def adopt(self, changes: dict[int, float]) -> bool:
        point = self.equivalent(changes)
        self.point = self.point if point is None else point
        return point is not None


def _settle_signs(curve: _Curve, signs: Floats, signed: list[int]) -> None:
    for position in signed:
        # A sign may flip only with that of a phase or of a later parameter, as in sin(w*x + p).
        partners = [k for k in curve.model.nonlinear if k > position or k not in signed]
        for flipped in [[position], *([position, partner] for partner in partners)]:
            if curve.point[position] * signs[position] < 0:
                curve.adopt({k: -curve.point[k] for k in flipped})


def _settle_order(curve: _Curve, start: Floats) -> None:
    model = curve.model
    order = model.nonlinear
    if isinstance(model, Equation):
        order = tuple(model.parameters.index(role.name) for role in roles(model))
    for first, second in combinations(model.groups, 2):
        a, b = ([k for k in order if k in own and k not in other] for own, other in ((first, second), (second, first)))
        if a and len(a) == len(b):
            steering = [(j, k) for j, k in zip(a, b) if abs(start[j] - start[k]) > 0]
            j, k = steering[0] if steering else (a[0], b[0])
            if np.isnan(start[a]).all() != np.isnan(start[b]).all():
                continue
            if (curve.point[j] > curve.point[k]) != (start[j] > start[k]):
                curve.adopt(dict(zip(a + b, curve.point[b + a])))


def _settle_phase(curve: _Curve, position: int, period: float, start: Floats) -> None:
    centre = np.nan_to_num(start[position])
    nearest = centre + (curve.point[position] - centre + period / 2) % period - period / 2
    if abs(nearest - curve.point[position]) > period / 2:
        curve.adopt({position: nearest})
    turned = curve.equivalent({position: nearest + np.copysign(period / 2, centre - nearest)})
    if turned is not None:
        flipped = [k for k in curve.model.linear if abs(turned[k] + curve.point[k]) < 1e-3 * abs(turned[k])]
        if flipped and (turned[flipped[0]] < 0) == (start[flipped[0]] < 0):
            curve.point = turned


def _periods(equation: Equation, point: Floats) -> dict[int, float]:
    """For each parameter that only shifts a sine or the like, the shift that makes one whole turn."""
    periods = {}
    for node in walk(equation.tree):
        if node.op == "call" and node.text in PERIODIC:
            for position in sorted(equation.positions(node)):
                slope = derivative(node.args[0], equation.parameters[position])
                if slope != ZERO and not {equation.parameters[position], *equation.variables} & {*names(slope)}:
                    periods[position] = 2 * np.pi / abs(evaluate(slope, dict(zip(equation.parameters, point))))
    return periods
