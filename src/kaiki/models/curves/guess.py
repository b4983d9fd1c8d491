"""Draws values for an equation's nonlinear parameters, on the scales of the data.

Where a parameter stands says what size it should have. In a sum it should rival the other terms at some row:
`x - m` puts m among the x. Under a function it should make the argument vary by about 1 over the data, or
by some number of turns under a sine. So a wanted value is drawn for that part of the equation, and the path
down to the parameter is undone step by step. Units and offsets never enter.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from kaiki.formula.expression import evaluate, names
from kaiki.formula.syntax import Node
from kaiki.models.curves.model import PERIODIC, Equation
from kaiki.models.curves.sample import Sample
from kaiki.numeric.lanes import Floats

_INVERSES = {"exp": np.log, "log": np.exp, "sqrt": np.square, "abs": np.positive, "atan": np.tan}
_TRANSPARENT = ("sqrt", "abs")
_MOST_CYCLES = 1 << 14

Path = tuple[tuple[Node, int], ...]
"""Each node from the root down, with the position of the argument that leads on."""


class Role(NamedTuple):
    name: str
    path: Path
    known: frozenset[str]
    """The variables, and the parameters that are drawn before this one."""


def roles(equation: Equation) -> list[Role]:
    """The order of drawing. The innermost parameters come first, since the sizes of others depend on them."""
    waiting = [equation.parameters[position] for position in equation.nonlinear]
    paths = [(name, path) for name, path in _paths(equation.tree, ()) if name in waiting]
    order: list[Role] = []
    known = frozenset(equation.variables)

    def urgency(role: Role) -> tuple[int, bool]:
        anchors = [depth for depth, step in enumerate(role.path) if _sets_size(*step, role.known)]
        terms = [node.args[position] for node, position in role.path if node.op == "+"]
        return max(anchors, default=-1), not terms or any(name in equation.variables for name in names(terms[-1]))

    while choices := [Role(name, path, known) for name, path in paths if name not in known]:
        order.append(max(choices, key=urgency))
        known |= {order[-1].name}
    return order


def _paths(node: Node, path: Path) -> Iterator[tuple[str, Path]]:
    if node.op == "name":
        yield node.text, path
    for position, argument in enumerate(node.args):
        yield from _paths(argument, (*path, (node, position)))


def _sets_size(node: Node, position: int, known: frozenset[str]) -> bool:
    if node.op == "+":
        return bool(_known_terms(node, position, known))
    return (node.op == "call" and node.text not in _TRANSPARENT) or (node.op == "^" and position == 1)


def _known_terms(node: Node, position: int, known: frozenset[str]) -> tuple[Node, ...]:
    return tuple(term for k, term in enumerate(node.args) if k != position and known.issuperset(names(term)))


class EquationGuesser:
    def __init__(self, equation: Equation, sample: Sample, rows: int, random: np.random.Generator) -> None:
        self.equation, self.sample, self.random = equation, sample, random
        self.roles = roles(equation)
        self._ends = sample.ends()
        self._most_cycles = min(rows // 2, _MOST_CYCLES)

    def fill(self, points: Floats, bounds: Floats, residuals: Floats) -> None:
        self._count, self._residuals = len(points), residuals
        rows = np.tile([0, *self._ends], (len(points), 1))
        chances, drawn = self.sample.emphasis(residuals), dict[str, Floats]()
        for role in self.roles:
            position = self.equation.parameters.index(role.name)
            rows[:, 0] = self.random.choice(len(chances), len(points), p=chances)
            # Each value is taken at a drawn row and at the ends of the data. An unknown factor counts as 1.
            self._values: dict[str, Any] = dict.fromkeys(self.equation.parameters, 1.0) | drawn
            self._values |= {name: x[rows] for name, x in zip(self.equation.variables, self.sample.variables)}
            values = within(self._draw(role, self.sample.y[rows[:, 0]]), bounds[:, position], self.random)
            points[:, position] = np.where(np.isnan(points[:, position]), values, points[:, position])
            drawn[role.name] = points[:, position, None]

    def _draw(self, role: Role, y: Floats) -> Floats:
        value = self._descend(role, role.path, y, True)
        functions = [depth for depth, step in enumerate(role.path) if self._is_function(*step)]
        if not functions:
            return value
        # Far from x = 0, what matters is how much the argument changes over the data, not how large it is.
        node, position = role.path[functions[-1]]
        argument, below = node.args[position], role.path[functions[-1] + 1 :]
        wanted = self._turns(argument) if node.text in PERIODIC else self._sizes(0.3, 0.8)
        first = self._change(role, argument, self._descend(role, below, wanted, True, rival=False))
        scaled = self._descend(role, below, wanted * abs(wanted) / first, True, rival=False)
        works = abs(self._change(role, argument, scaled) / abs(wanted) - 1) < 0.5
        works &= abs(first / self._change(role, argument, 2 * scaled) - 1) > 1e-6
        return np.where(works & self._chance(0.9 if node.text in PERIODIC else 0.5), scaled, value)

    def _is_function(self, node: Node, position: int) -> bool:
        if node.op == "^":
            return position == 1 and self._varies(node.args[1])
        return node.op == "call" and node.text not in _TRANSPARENT

    def _change(self, role: Role, argument: Node, value: Floats) -> Floats:
        return np.ptp(self._at_rows(argument, {role.name: value[:, None]}), axis=1)

    def _descend(self, role: Role, path: Path, wanted: Floats, meant: bool, rival: bool = True) -> Floats:
        """The parameter's value that gives the top of `path` the `wanted` one.

        A wanted value stops being `meant` once it has been divided by a factor that is still unknown.
        """
        for node, position in path:
            undone = self._undo(node, position, wanted, role.known)
            if _sets_size(node, position, role.known) and rival:
                fresh = self._fresh(node, position, role.known)
                wanted, meant = np.where(self._chance(0.4 * meant) & np.isfinite(undone), undone, fresh), True
            elif node.op == "^" and self._varies(node.args[1]):
                wanted, meant = np.exp(self._sizes(0, 1) / self._at_rows(node.args[1])[:, 0]), True
            else:
                others = (argument for k, argument in enumerate(node.args) if k != position)
                meant &= node.op == "+" or all(role.known.issuperset(names(other)) for other in others)
                wanted = undone
        return wanted

    def _undo(self, node: Node, position: int, wanted: Floats, known: frozenset[str]) -> Floats:
        """What one argument must be for `node` to have the wanted value. NaN where that has no answer."""
        if node.op == "neg":
            return -wanted
        if node.op == "call":
            return _INVERSES[node.text](wanted) if node.text in _INVERSES else wanted * np.nan
        if node.op == "+":
            terms = _known_terms(node, position, known)
            return wanted - self._at_rows(Node("+", terms))[:, 0] if terms else wanted
        other = self._at_rows(node.args[1 - position])[:, 0]
        if node.op == "*":
            return wanted / other
        if node.op == "/":
            return other / wanted if position else wanted * other
        if position:
            return wanted * np.nan
        return abs(wanted) ** (1 / other) * np.where(other % 2 == 1, np.sign(wanted), 1)

    def _fresh(self, node: Node, position: int, known: frozenset[str]) -> Floats:
        if node.op != "+":
            return self._sizes(0.2, 1.1) if self._is_function(node, position) else self._sizes(0.1, 0.4)
        others = Node("+", _known_terms(node, position, known))
        rivals = self._at_rows(others)
        comparable = rivals[:, 0] * self._sizes(0, 1)
        if not self._varies(others):
            return comparable
        # The sum is 0 at a row, as at a peak, or beyond an end of the data, as at a pole.
        span, reach = np.ptp(rivals, axis=1), self._sizes(-0.7, 1)
        inside = rivals[:, 0] + span * self.random.normal(size=self._count) / len(self.sample.y)
        beyond = np.where(reach > 0, rivals.max(axis=1), rivals.min(axis=1)) + span * reach
        return np.where(self._chance(0.55), -inside, np.where(self._chance(0.5), -beyond, comparable))

    def _turns(self, argument: Node) -> Floats:
        """Angles to sweep over the data: any that the rows can resolve, but mostly those in their spectrum."""
        cycles = np.exp(self.random.uniform(np.log(0.1), np.log(self._most_cycles + 1), self._count))
        for name, x in zip(self.equation.variables, self.sample.variables):
            if name in names(argument) and np.ptp(x) > 0:
                size = 8 * self._most_cycles + 8
                cells = np.rint((x - x.min()) / np.ptp(x) * size).astype(int)
                signal = np.bincount(cells, self.sample.weigh(self.sample.weigh(self._residuals)))
                spectrum = abs(np.fft.rfft(signal, 8 * size)[: size + 1])
                power = (spectrum / (spectrum.max() or 1)) ** 6 + 1e-30
                peaks = (self.random.choice(size + 1, self._count, p=power / power.sum()) + 0.01) / 8
                cycles = np.where(self._chance(0.6), peaks, cycles)
        return 2 * np.pi * cycles

    def _varies(self, node: Node) -> bool:
        return any(name in self.equation.variables for name in names(node))

    def _at_rows(self, node: Node, changes: Mapping[str, Floats] = {}) -> Floats:
        return np.broadcast_to(evaluate(node, {**self._values, **changes}), (self._count, len(self._ends) + 1))

    def _sizes(self, centre: float, spread: float) -> Floats:
        return signed_sizes(self.random, centre, spread, self._count)

    def _chance(self, probability: float) -> Any:
        return self.random.random(self._count) < probability


def signed_sizes(random: np.random.Generator, centre: float, spread: float, count: int) -> Floats:
    """Numbers of either sign whose common logarithms are normal."""
    return 10 ** random.normal(centre, spread, count) * random.choice([-1, 1], count)


def within(values: Floats, bounds: Floats, random: np.random.Generator) -> Floats:
    """The values, with those outside the bounds replaced by some inside."""
    low, high = bounds
    if np.isfinite(high - low):
        inside = random.uniform(low, high, len(values))
    else:
        inside = low + abs(values) if np.isfinite(low) else high - abs(values)
    return np.where((values < low) | (values > high), inside, values)
