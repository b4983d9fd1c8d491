"""The starts, bounds and fixed values that a user gives, in every form that they come in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import KaikiError, UsageError
from kaiki.formula.expression import arithmetic, evaluate
from kaiki.formula.syntax import half_width, parse
from kaiki.numeric.lanes import Floats


class Steering(NamedTuple):
    """Each is keyed by parameter, except a start that is a plain sequence, which is keyed by position."""

    start: dict[Any, float]
    bounds: dict[Any, tuple[float, float]]
    fixed: dict[Any, float]

    @classmethod
    def of(cls, start: Any, bounds: Any, fix: Any) -> "Steering":
        """Each argument is a dict, or text such as "a=1", or a list of such texts."""
        return cls(
            {name: _number("start", name, value) for name, value in _entries("start", start)},
            {name: _interval(name, value) for name, value in _entries("bound", bounds)},
            {name: _number("fix", name, value) for name, value in _entries("fix", fix)},
        )

    @property
    def names(self) -> frozenset[Any]:
        return frozenset((*self.start, *self.bounds, *self.fixed))

    def arrays(self, parameters: Sequence[str]) -> tuple[Floats, Floats]:
        """The start, NaN where there is none, and the bounds, for those of `parameters` that are not fixed."""
        start = self.start
        if 0 in start:
            if len(start) != len(parameters):
                raise UsageError("curves.start_count", count=len(start), names=list(parameters))
            start = {name: value for name, value in zip(parameters, start.values()) if name not in self.fixed}
        for name in (*start, *self.bounds, *self.fixed):
            if name not in parameters:
                raise UsageError("curves.unknown_parameter", name=str(name), names=list(parameters))
            if name in self.fixed and (name in start or name in self.bounds):
                raise UsageError("curves.fixed_and_steered", name=name)
        for name, (low, high) in self.bounds.items():
            if not low <= start.get(name, low) <= high:
                raise UsageError("curves.start_outside", name=name, value=start[name], low=low, high=high)
        free = [name for name in parameters if name not in self.fixed]
        limits = [self.bounds.get(name, (-np.inf, np.inf)) for name in free]
        return np.array([start.get(name, np.nan) for name in free]), np.array([*zip(*limits)])


def _entries(option: str, given: Any) -> Iterable[tuple[Any, Any]]:
    if given is None:
        return ()
    if isinstance(given, dict | Mapping):
        return [(str(name), value) for name, value in given.items()]
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if option == "start" and not any(isinstance(item, str) for item in items):
        return enumerate(items)
    entries: dict[str, str] = {}
    for item in items:
        for text in re.split(r",(?=[^,]*=)", half_width(str(item))):
            name, _, value = text.partition("=")
            if not value or (name := name.strip().strip("`")) in entries:
                raise _unreadable(option, text)
            entries[name] = value
    return entries.items()


def _number(option: str, name: Any, value: Any, infinite: bool = False) -> float:
    """A number, or arithmetic such as pi/2."""
    try:
        try:
            number = float(value)
        except ValueError:
            number = float(evaluate(arithmetic(parse(value)), {}))
    except (KaikiError, KeyError, TypeError, OverflowError):
        number = np.nan
    if number != number or (abs(number) == np.inf and not infinite):
        raise _unreadable(option, f"{name}={value}")
    return number


def _interval(name: str, value: Any) -> tuple[float, float]:
    ends = half_width(value).split(":") if isinstance(value, str) else value
    if not hasattr(ends, "__len__") or len(ends) != 2:
        raise _unreadable("bound", f"{name}={value}")
    low, high = (
        default if end is None or not str(end).strip() else _number("bound", name, end, infinite=True)
        for end, default in zip(ends, (-np.inf, np.inf))
    )
    if not low < high:
        raise UsageError("curves.empty_bound", name=name, low=low, high=high)
    return low, high


def _unreadable(option: str, text: str) -> UsageError:
    if option == "bound":
        return UsageError("curves.bad_bound", text=text)
    return UsageError("curves.bad_value", option=option, text=text)
