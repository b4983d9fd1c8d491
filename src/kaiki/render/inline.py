"""What every format does alike: an Inline cut into runs, and a table's columns lined up."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kaiki.messages import Message
from kaiki.render.numerals import is_number, numeral
from kaiki.report.document import Grid, Inline, Math, Number

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Numeral(str):
    """A run that is a written number."""

    def with_minus(self) -> str:
        """With a true minus sign, for the formats that are typeset."""
        return self.replace("-", "−")


def runs(value: Any, lang: str) -> Iterator[str | Math]:
    """Words to escape, Numerals, and formulas. No control character comes through."""
    if isinstance(value, Message):
        for piece in value.pieces(lang):
            yield from runs(piece, lang)
    elif isinstance(value, Math):
        yield value
    elif is_number(value):
        yield Numeral(numeral(value))
    elif _is_undefined(value):
        yield Message("common.undefined").text(lang)
    elif text := printable(str(value)):
        yield text


def _is_undefined(value: Any) -> bool:
    return value is None or (not is_number(value) if isinstance(value, Number) else value != value)


def printable(text: str) -> str:
    """Line breaks and tabs become spaces, and what could steer a terminal becomes �."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def width(text: str) -> int:
    """The cells that the text takes in a terminal."""
    if text.isascii():
        return len(text)
    marks = ("Mn", "Me", "Cf")
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if unicodedata.category(c) not in marks
    )


class Column(NamedTuple):
    """How a column is set: numbers go to the right, padded so that their decimal points line up."""

    numeric: bool
    longest_tail: str

    def padding(self, cell: Inline) -> str:
        """The characters whose width must follow the cell."""
        return self.longest_tail[len(_tail(cell)) :] if is_number(cell) else ""

    def blanks(self, cell: Inline) -> str:
        """The padding as spaces that are as wide as a point and as a digit."""
        return "".join("\u2008" if character == "." else "\u2007" for character in self.padding(cell))


def columns(grid: Grid) -> list[Column]:
    cells = zip(*(filled(row, grid) for row in [*grid.rows, *grid.footer, ()] if row is not None))
    numbers = ([cell for cell in column if is_number(cell)] for column in cells)
    return [Column(bool(column), max(map(_tail, column), key=len, default="")) for column in numbers]


def filled(row: Sequence[Inline] | None, grid: Grid) -> list[Inline]:
    """The row with a cell for every column."""
    count = len(grid.header) or max((len(row) for row in grid.rows if row), default=0)
    return [Math(r"\vdots")] * count if row is None else [*row, *[""] * (count - len(row))]


def _tail(number: Inline) -> str:
    return numeral(number).lstrip("<-0123456789,")
