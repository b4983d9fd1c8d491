"""The page's data: the bytes that it was given, and the cells that were changed since."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, repeat
from pathlib import PurePath
from typing import Any

import numpy as np
from msgspec.structs import asdict

from kaiki.errors import KaikiError
from kaiki.numeric.lanes import Integers
from kaiki.tables.cells import cell_text
from kaiki.tables.columns import ColumnTable
from kaiki.tables.files import open_source
from kaiki.tables.grid import GridTable
from kaiki.tables.options import Options
from kaiki.tables.sheet import Row, Sheet
from kaiki.tables.source import Source
from kaiki.tables.text import TextSheet
from kaiki.web.boxes import joined
from kaiki.web.request import Request

_MOST_NEW_LINES = 100_000
_SMALL = 1 << 16  # a worker has Polars loaded, so it pays for smaller files than at the command line


class File:
    """Bytes and how to read them. The reader never sees a path."""

    def __init__(self, name: str, content: bytes, options: dict[str, Any]) -> None:
        self.name, self.content = name, content
        self.options = {option: value for option, value in options.items() if value is not None}

    @cached_property
    def table(self) -> ColumnTable:
        return open_source(Source(self.name, self.content), Options.checked(self.options), _SMALL)

    @cached_property
    def readable(self) -> ColumnTable | None:
        with suppress(KaikiError):
            return self.table
        return None

    @cached_property
    def sheet(self) -> Sheet | None:
        """Even of a text that is not yet a table, so that it can be put right. Parquet and PLY have none."""
        if self.readable is None:
            with suppress(KaikiError):
                return TextSheet(Source(self.name, self.content), Options.checked(self.options), _SMALL)
        return self.table.sheet if isinstance(self.table, GridTable) else None

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each column is among the cells of a line."""
        if isinstance(self.readable, GridTable):
            return self.readable.positions
        return {name: position for position, name in enumerate(self.readable.names if self.readable else ())}

    @cached_property
    def data_lines(self) -> Integers:
        """The line of each row of data."""
        if self.readable is None:
            return np.zeros(0, np.int64)
        rows = sum(len(rows) for rows, _ in self.table.chunks((), ()))
        return self.table.data_lines() if isinstance(self.table, GridTable) else np.arange(1, rows + 1)

    def lines(self) -> Iterator[Row]:
        if (sheet := self.sheet) is None:
            yield from _column_lines(self.table)
            return
        yield from sheet.head
        for block in () if sheet.whole else sheet.rest():
            yield from sheet.split(block.text)


def open_file(request: Request, content: bytes) -> File:
    """The data as it stands on the page. A command run on this file gives the page's result."""
    content = joined(content) if request.origin == "boxes" else content
    file = File(request.name, content, asdict(request.reading))
    return _edited(file, request.edits) if request.edits else file


def _edited(file: File, edits: list[tuple[int, int, str | float]]) -> File:
    """A new text file, which the one reader then reads as it would any other."""
    changes: dict[int, dict[int, str]] = defaultdict(dict)
    # An edit makes a total wrong, and the reader would then take it for data.
    for line in _totals(file):
        changes[line] = {}
    for line, position, value in edits:
        changes[line][position] = value if isinstance(value, str) else _spelled(value, position, file)
    separator = file.sheet and file.sheet.separator
    separator = "\t" if separator == " " else separator or ","
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(_changed(file, changes))
    spent = ["sheet", "encoding", "sideways"]
    if isinstance(file.readable, GridTable) and file.readable.is_sideways:
        spent += ["skip", "footer"]
    options = file.options | dict.fromkeys(spent) | ({"separator": separator} if "separator" in file.options else {})
    return File(f"{PurePath(file.name).stem}-edited.txt", text.getvalue().encode("utf-8-sig", "replace"), options)


def _changed(file: File, changes: dict[int, dict[int, str]]) -> Iterator[Row]:
    totals, last = _totals(file), max(changes)
    width = max(file.positions.values(), default=1) + 1
    is_text = bool(file.sheet and file.sheet.separator)
    for line, row in enumerate(chain(file.lines(), repeat(None, _MOST_NEW_LINES))):
        if row is None and line > last:
            return
        if line not in changes:
            yield row if row and is_text else texts(row or ())
            continue
        cells = dict.fromkeys(range(max([width - 1, *changes[line]]) + 1), "") | dict(enumerate(texts(row or ())))
        cells[0] = "# " * (line in totals) + cells[0]
        yield list((cells | changes[line]).values())


def texts(row: Row) -> list[str]:
    return ["" if cell != cell else cell_text(cell) for cell in row]


def _totals(file: File) -> set[int]:
    if not isinstance(table := file.readable, GridTable) or not len(file.data_lines):  # after a whole pass
        return set()
    return {line for line, role in table.left_out.items() if role == "total"}


def _spelled(value: float, position: int, file: File) -> str:
    """With the decimal mark of its column."""
    marks = [file.table.style(name).mark for name, place in file.positions.items() if place == position]
    return cell_text(value).replace(".", "," if marks == [","] else ".")


def _column_lines(table: ColumnTable) -> Iterator[Row]:
    yield table.names
    numbers = [name for name in table.names if table.kind(name) == "number"]
    for batch in table.batches(numbers, [name for name in table.names if name not in numbers]):
        columns: dict[str, Any] = {name: column.values for name, column in batch.numbers.items()}
        columns |= {name: np.array([*levels, ""], object)[codes] for name, (codes, levels) in batch.labels.items()}
        yield from zip(*map(columns.__getitem__, table.names))
