"""A grid of cells, before anything is known of its layout."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from kaiki.messages import Message
from kaiki.tables.cells import cell_kind

Row: TypeAlias = Sequence[Any]

MOST_COLUMNS = 20_000
_CELLS_WEIGHED = 40
_ROWS_WEIGHED = 100
_NEARLY_A_NUMBER = re.compile(r"\s*[-+−▲<>≤≥≦≧＜＞~≈]?\s*\.?\d(?![)）]\s*[^\W\d]).{0,12}")


class Block(NamedTuple):
    """Whole rows from further down a large text file."""

    text: bytes
    """In UTF-8."""
    share: float
    """How much of the file has been read."""
    is_last: bool = False
    columns: Mapping[str, Any] | None = None
    """In place of the text, once a faster reader has been through it."""
    row_count: int = 0


class Sheet:
    separator: str | None = None
    notices: Sequence[Message] = ()
    title: str | None = None
    """Its name in a workbook."""
    titles: Sequence[str] = ()

    def __init__(self, name: str, head: list[Row], whole: bool = True) -> None:
        self.name = name
        self.head = head
        """The first rows. Blank cells are empty strings."""
        self.whole = whole
        """Whether `head` is all there is."""

    @property
    def encoding(self) -> str | None:
        return None

    def rest(self) -> Iterator[Block]:
        """What follows the head. The last block is short."""
        return iter(())

    def split(self, text: bytes) -> list[Row]:
        raise NotImplementedError


def is_empty(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if not is_empty(cell)]


def extent(row: Row) -> int:
    """The row's length without its trailing empty cells."""
    return next((end for end in range(len(row), 0, -1) if not is_empty(row[end - 1])), 0)


def is_rule(row: Row) -> bool:
    """A line drawn in text."""
    return all(re.fullmatch(r"\s*[-=_:+─━]{3,}\s*", str(cell)) for cell in filled(row))


def is_value(cell: Any) -> bool:
    return cell_kind(cell) in ("number", "date")


def is_word(cell: Any) -> bool:
    """Text that is no attempt at a number, as <0.5 and 12o are."""
    return cell_kind(cell) == "text" and not _NEARLY_A_NUMBER.fullmatch(str(cell))


def weight(row: Row) -> float:
    """How much a row looks like data: its count of values, times their share of its cells."""
    kinds = Counter(map(cell_kind, filled(row)[:_CELLS_WEIGHED]))
    values = kinds["number"] + kinds["date"]
    return values and values**2 / (values + kinds["text"])


def spread(rows: Sequence[Any], count: int = _ROWS_WEIGHED) -> Sequence[Any]:
    """Up to `count` of the rows. The step is odd, so that it doesn't land on every other, blank, line."""
    return rows[:: (len(rows) // count + 1) | 1] if len(rows) > count else rows


def main_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The number of cells in the rows that hold the data, and the weight of those rows."""
    weights: dict[int, float] = {}
    for row in reversed(rows):
        if filled(row):
            weights[len(row)] = weights.get(len(row), 0.0) + weight(row) + 1e-6
    return max(weights.items(), key=lambda item: item[1], default=(0, 0.0))
