"""A Document: what to show, in no language or format yet. Renderers alone translate, round and escape."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

from kaiki.messages import Message

if TYPE_CHECKING:
    from kaiki.report.figure import Figure

T = TypeVar("T")


class Number(NamedTuple):
    """A number shown as a decimal, to other than a bare float's seven significant digits or in a style."""

    value: float | Fraction | None
    digits: int = 7
    style: Literal["plain", "p", "percent"] = "plain"


class Math:
    r"""A formula in a small part of LaTeX, with `#name` slots for anything that `Inline` allows.

    `Math(r"#slope = \frac{S_{xy}}{S_{xx}} = #value", slope=Message(...), value=9.6)`. Templates are ours;
    users' text goes only in slots, where it stays text. A slot that holds a list is its items side by side.
    A negative number after + or − flips that sign, and is bracketed after \times or before ^.

    The subset:
    - `\frac{}{}`, `\sqrt{}`, `\bar{}`, `\hat{}`, `\tilde{}`, `^`, `_`, `\sum`, `\partial` and Greek letters
    - functions (`\ln`, `\exp`, `\min`, any `\operatorname{}` or `\mathrm{}`) and `\text{}`
    - `( ) [ ] \{ \}` and `\left| \right|`, which grow by themselves and must balance; `|` and `\|`
    - `\begin{pmatrix} & \\ \end{pmatrix}`, `\cdots \vdots \ddots \infty \top \circ`, `\,` and `\quad`
    - `+ - = < > / \times \cdot \div \pm \approx \ne \le \ge \sim \to \Rightarrow`
    """

    __slots__ = ("slots", "template")

    def __init__(self, template: str, /, **slots: Any) -> None:
        self.template = template
        self.slots = slots


# A str is users' text, shown as typed. None and NaN are shown as undefined, and "" as nothing.
# A Fraction is shown as one if it is short and no short decimal. A Message's arguments may be Inline too.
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


def matrix(rows: Sequence[Sequence[Inline]]) -> Math:
    """A bracketed matrix. Give a column vector as rows of one."""
    cells = {f"c{i}x{j}": cell for i, row in enumerate(rows) for j, cell in enumerate(row)}
    lines = (" & ".join(f"#c{i}x{j}" for j in range(len(row))) for i, row in enumerate(rows))
    return Math(r"\begin{pmatrix}" + r"\\".join(lines) + r"\end{pmatrix}", **cells)


def series(terms: Sequence[Inline], between: str = "+") -> Math:
    """The terms with a sign between them. A term that is None stands for terms left out (⋯)."""
    slots = {f"t{i}": Math(r"\cdots") if term is None else term for i, term in enumerate(terms)}
    return Math(f" {between} ".join(f"#{name}" for name in slots) or "0", **slots)


def abridged(count: int, item: Callable[[int], T], most: int = 30, ends: int = 5) -> list[T | None]:
    """`item(i)` for each i below `count`; of more than `most`, the first and last few around a None."""
    if count <= most:
        return [item(i) for i in range(count)]
    return [*map(item, range(ends)), None, *map(item, range(count - ends, count))]


def is_short_fraction(value: Fraction) -> bool:
    """Whether it reads better as a fraction than as a decimal."""
    top, bottom = abs(value.numerator), value.denominator
    return top < 1000 and bottom < 1000 and 10**7 % bottom != 0
