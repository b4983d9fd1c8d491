"""The parts that every worked solution is made of."""

from fractions import Fraction
from typing import Any

from kaiki.report.document import Equation, Inline, Math, Number, is_short_fraction


def step(formula: str, numbers: str, value: Any, /, **slots: Any) -> Equation:
    """The formula, the formula with the numbers in it, and the result. Both templates share the slots."""
    slots = {name: Number(slot) if isinstance(slot, Fraction) else slot for name, slot in slots.items()}
    return Equation([Math(formula, **slots), Math(f"= {numbers} = #result", result=outcome(value), **slots)])


def outcome(value: Any) -> Inline:
    """A short fraction together with its decimal; otherwise the decimal alone."""
    value = simplest(value)
    if isinstance(value, Fraction) and is_short_fraction(value):
        return Math(r"#exact \approx #decimal", exact=value, decimal=Number(value))
    return value


def simplest(value: Any) -> Any:
    """The short fraction that a float or a long fraction stands for, if there is one."""
    if value is None or not 1e-4 < abs(value) < 1e6:
        return value
    near = Fraction(value).limit_denominator(9999)
    return near if abs(near - Fraction(value)) < 1e-15 * abs(near) else value
