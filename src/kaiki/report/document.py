"""A Document: what to show, in no language or format yet. Renderers alone translate, round and escape."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from kaiki.messages import Message

if TYPE_CHECKING:
    from kaiki.report.figure import Figure


class Number(NamedTuple):
    """A number that needs more than a bare float's default of seven significant digits, or fewer."""

    value: float | Fraction | None
    digits: int = 7
    style: Literal["plain", "p", "percent"] = "plain"


class Math:
    r"""A formula in a small part of LaTeX, with `#name` slots for anything that `Inline` allows.

    `Math(r"#slope = \frac{S_{xy}}{S_{xx}} = #value", slope=Message(...), value=9.6)`. Templates are ours;
    users' text goes only in slots, where it stays text. A slot that holds a list is its items side by side.
    A negative number after + or − flips that sign, and is bracketed after \times or before ^.
    """

    __slots__ = ("slots", "template")

    def __init__(self, template: str, /, **slots: Any) -> None:
        self.template = template
        self.slots = slots


# A str is users' text, shown as typed. None and NaN are shown as undefined, and "" as nothing.
# A Message's arguments may be Inline too.
Inline: TypeAlias = Message | Math | Number | str | int | float | Fraction | None


class Heading(NamedTuple):
    text: Inline
    level: int = 1


class Paragraph(NamedTuple):
    text: Inline


class Notice(NamedTuple):
    """Something that the reader must not miss."""

    text: Message


class Equation(NamedTuple):
    """Displayed lines of mathematics. Lines after the first that begin with = continue it."""

    lines: Sequence[Math]


class Facts(NamedTuple):
    """Labelled values, one to a line."""

    items: Sequence[tuple[Inline, Inline]]


class Grid(NamedTuple):
    """A table. A row that is None stands for rows left out (⋮); `footer` holds totals and means."""

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline] | None]
    footer: Sequence[Sequence[Inline]] = ()


Block: TypeAlias = "Heading | Paragraph | Notice | Equation | Facts | Grid | Figure"
Document: TypeAlias = "list[Block]"
