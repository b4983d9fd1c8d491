"""The parts that every worked solution is made of."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from kaiki.messages import Message
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Equation, Grid, Inline, Math, Number, is_short_fraction

_MOST_ROWS = 50  # a school class fits whole
_END_ROWS = 5


def step(formula: str, numbers: str, value: Any, /, **slots: Any) -> Equation:
    """The formula, the formula with the numbers in it, and the result. Both templates share the slots."""
    slots = {name: Number(slot) if isinstance(slot, Fraction) else slot for name, slot in slots.items()}
    *stages, last = numbers.split(" = ")
    templates = [formula, *(f"= {stage}" for stage in stages), f"= {last} = #result"]
    return Equation([Math(template, result=outcome(value), **slots) for template in templates])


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


class Notation(NamedTuple):
    """How formulas are written: each template may use the slots #w, a row's weight, and #n, their total."""

    w: Math = Math("")
    n: Math = Math("n")

    @property
    def weighted(self) -> bool:
        return bool(self.w.template)

    def math(self, template: str, **slots: Any) -> Math:
        return Math(template, w=self.w, n=self.n, **slots)

    def step(self, formula: str, numbers: str, value: Any, /, **slots: Any) -> Equation:
        return step(formula, numbers, value, w=self.w, n=self.n, **slots)


UNWEIGHTED = Notation()
COUNTED = Notation(Math("f"))
WEIGHTED = Notation(Math("w"), Math(r"\sum w"))

Ends: TypeAlias = list[tuple[Any, ...] | None]
"""The rows that a worked table shows. None stands for those in between."""


def ends(batches: Iterable[Sequence[Floats]], most: int = _MOST_ROWS) -> Ends:
    """All the rows of some columns or, of a long table, the first and the last few."""
    first: list[tuple[float, ...]] = []
    last: list[tuple[float, ...]] = []
    for columns in batches:
        first += zip(*(column[: most + 1 - len(first)].tolist() for column in columns))
        last = [*last, *zip(*(column[-_END_ROWS:].tolist() for column in columns))][-_END_ROWS:]
    return [*first] if len(first) <= most else [*first[:_END_ROWS], None, *last]


def exact(value: float) -> Fraction:
    """The decimal that a float stands for."""
    return Fraction(value if isinstance(value, int) else repr(float(value)))


def difference(value: Fraction, other: Fraction) -> Fraction:
    """Exactly 0 where the two are the same float. A 64-bit whole number has no rounding to allow for."""
    is_timestamp = 2**53 < abs(value) < 2**64
    return value - other if is_timestamp or abs(value - other) * 2**52 > abs(value) else Fraction(0)


def worked_table(
    header: Sequence[Inline],
    rows: Ends,
    cells: Callable[..., Sequence[Fraction]],
    totals: Sequence[Fraction | str],
    means: Sequence[Fraction | str] = (),
) -> Grid:
    """`cells` is given each row's values. The totals are those of every row, shown or not."""

    def line(label: Inline, values: Sequence[Fraction | str]) -> list[Inline]:
        return [label, *(value if isinstance(value, str) else Number(value) for value in values)]

    footer = [
        line(Message("working.total"), totals),
        *([line(Message("working.mean"), means)] if means else []),
    ]
    return Grid(["", *header], [None if row is None else line("", cells(*map(exact, row))) for row in rows], footer)
