"""A sheet of a text file or a workbook, read as a table."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.tables import progress
from kaiki.tables.audit import Audit
from kaiki.tables.cells import cell_kind, cell_text, plain_numbers
from kaiki.tables.columns import SAMPLE_SIZE, Chunk, ColumnTable, Raw, cells_of
from kaiki.tables.dates import are_packed_dates
from kaiki.tables.header import column_names
from kaiki.tables.labels import can_use_polars
from kaiki.tables.layout import Layout
from kaiki.tables.names import distinct, loose
from kaiki.tables.options import Options
from kaiki.tables.sheet import Block, Row, Sheet, filled, is_empty
from kaiki.tables.sideways import MOST_SIDEWAYS_ROWS, turned_upright
from kaiki.tables.sieve import Piece, Sieve
from kaiki.tables.spelling import decimal_mark, likely_mark
from kaiki.tables.table import Kind

_COLUMNS_CONSULTED = 50


class GridTable(ColumnTable):
    from_file = True

    def __init__(self, sheet: Sheet, options: Options) -> None:
        turned = turned_upright(sheet, options)
        self.sheet, self.is_sideways = turned or sheet, bool(turned)
        self.options = options = options._replace(skip=None, footer=None) if turned else options
        self.layout = layout = Layout(self.sheet, options)
        self._sieve = Sieve(self.sheet, layout, options)
        self.left_out = self._sieve.left_out
        self.positions, self._aliases = self._name_columns()
        """Where each column is among a row's cells."""
        super().__init__(list(self.positions), options)
        self._lines: dict[int, Sequence[int]] = {}
        self._audit = Audit(self, self._sieve, self.positions)
        self._audit.check_head(has_labels="text" in layout.profile.kinds)
        self._lines.clear()  # the audit saw other rows
        self._kinds.clear()
        if self.sheet.whole:
            self.row_count = len(self._head.rows)
            if not self.row_count:
                raise DataError("tables.no_rows", file=sheet.name)

    @property
    def _head(self) -> Piece:
        return self._sieve.head

    def find(self, column: str | int) -> str:
        """A column also answers to its cell in any row of the header."""
        if column not in self.positions and not str(column).isdecimal():
            key = loose(str(column))
            matches = [name for name, aliases in self._aliases.items() if key in map(loose, aliases)]
            if len(matches) == 1 and key not in map(loose, self.names):
                return matches[0]
        try:
            return super().find(column)
        except DataError:
            if self._names_a_row(str(column)):
                raise DataError("tables.is_row", name=str(column), file=self.sheet.name) from None
            raise

    def _names_a_row(self, name: str) -> bool:
        if self.is_sideways or name.isdecimal() or len(self._head.rows) > MOST_SIDEWAYS_ROWS:
            return False
        return [loose(cell_text(cell)) for cell in self._head.column(0)].count(loose(name)) == 1

    def kind(self, name: str) -> Kind:
        if name not in self._kinds and super().kind(name) == "number" and self.options.date_order != "none":
            cells = cells_of(self.sample(name), SAMPLE_SIZE)
            texts = (cell_text(cell) for cell in cells if cell_kind(cell) != "empty")
            self._kinds[name] = "date" if are_packed_dates(name, texts) else "number"
        return self._kinds[name]

    def sample(self, name: str) -> Raw:
        cells = filled(self._cells(name))
        return cells if self.sheet.whole or self.has_values(cells) else super().sample(name)

    def decimal_mark(self, name: str) -> str | None:
        """By the column's own evidence, then by that of the other columns, then by custom."""
        texts = self._texts(name)
        mark = decimal_mark(texts) or self._shared_mark
        return likely_mark(texts, mark, self.sheet.separator, self._is_japanese)

    @cached_property
    def _shared_mark(self) -> str | None:
        kinds = dict(enumerate(self.layout.profile.kinds))
        names = [name for name, position in self.positions.items() if kinds.get(position) == "number"]
        marks = {decimal_mark(self._texts(name)) for name in names[:_COLUMNS_CONSULTED]} - {None}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _is_japanese(self) -> bool:
        return bool(re.search("[\u3040-\u9fff]", "".join(self.names)))

    def place(self, row: int) -> Message:
        starts = sorted({0, *self._lines})
        start = starts[bisect_right(starts, row) - 1]
        lines = self._lines.get(start, self._head.lines)
        if self.is_sideways or row - start >= len(lines):
            return Message("tables.row_of_file", row=row + 1, file=self.sheet.name)
        return Message("tables.row_on_line", row=row + 1, line=lines[row - start] + 1, file=self.sheet.name)

    def data_lines(self) -> Integers:
        """The 0-based line of each row of data: of those in the head, and of all once a pass has ended."""
        runs = self._lines.values() or [self._head.lines]
        return np.concatenate([np.array(lines, np.int64) for lines in runs])

    def notices(self) -> list[Message]:
        sideways = [Message("tables.sideways", file=self.sheet.name)] if self.is_sideways else []
        return [
            *self.sheet.notices,
            *sideways,
            *self._sieve.notices(),
            *self._audit.notices(),
            *super().notices(),
        ]

    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for lines, columns in self._parsed(numbers, others):
            if len(lines):
                self._lines[start] = lines
                yield range(start, start + len(lines)), columns
                start += len(lines)

    def _parsed(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[tuple[Sequence[int], Any]]:
        yield self._head.lines, self._columns(self._head, numbers, others)
        if self.sheet.whole:
            return
        line, above = len(self.sheet.head), len(self._head.rows)
        try:
            for block in self._blocks(numbers, others):
                progress.report(min(block.share, 0.999))
                self._audit.check_block(block, line, above)
                count, lines, columns = self._parsed_block(block, line, numbers, others)
                yield lines, columns
                line, above = line + count, above + len(lines)
        finally:
            progress.report(1)

    def _parsed_block(
        self, block: Block, line: int, numbers: Sequence[str], others: Sequence[str]
    ) -> tuple[int, Sequence[int], Mapping[str, Raw]]:
        """How many lines it has, those that are data, and their columns."""
        if block.columns is not None:
            return block.row_count, range(line, line + block.row_count), block.columns
        rows = self.sheet.split(block.text)
        piece = self._sieve.data(rows, line, block.is_last)
        piece = self._audit.checked_tail(piece) if block.is_last else piece
        return len(rows), array("q", piece.lines), self._columns(piece, numbers, others)

    def _blocks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Block]:
        layout, separator = self.layout, str(self.sheet.separator)
        if not (can_use_polars() and separator.isascii() and layout.width == layout.profile.cell_count):
            return self.sheet.rest()
        from kaiki.tables.blocks import BlockReader, Wanted

        marks = {name: self.style(name).mark for name in numbers}
        wanted = {
            name: Wanted(self.positions[name], self._cells(name), marks.get(name), self.known_order(name))
            for name in (*numbers, *others)
        }
        header = [self.sheet.head[line] for line in layout.header]
        reader = BlockReader(wanted, numbers, layout.width, separator, header)
        return reader.read(self.sheet.rest(), self._audit.wants)

    def _cells(self, name: str) -> Row:
        return self._head.column(self.positions[name])

    def _texts(self, name: str) -> list[str]:
        return [cell for cell in self._cells(name) if isinstance(cell, str)]

    def _columns(self, piece: Piece, numbers: Sequence[str], others: Sequence[str]) -> dict[str, Raw]:
        columns: dict[str, Any] = {name: piece.column(self.positions[name]) for name in (*numbers, *others)}
        for name in numbers:
            columns[name] = plain_numbers(columns[name], self.style(name).mark) or columns[name]
        return columns

    def _name_columns(self) -> tuple[dict[str, int], dict[str, list[str]]]:
        names, aliases = column_names(list(self.layout.header.values()), self.layout.width)
        rows, given = self._head.rows, self.options.names
        kept = [at for at, name in enumerate(names) if name or not all(is_empty(row[at]) for row in rows)]
        if given is not None and len(given) not in (len(kept), len(names)):
            raise DataError("tables.wrong_names", file=self.sheet.name, names=len(given), columns=len(kept))
        if given is not None and len(given) != len(kept):
            kept = list(range(len(names)))
        chosen = [names[at] for at in kept] if given is None else list(map(str, given))
        final = distinct(name or f"column{number}" for number, name in enumerate(chosen, 1))
        self.unnamed = [name for name, written in zip(final, chosen) if not written and self.layout.header]
        return dict(zip(final, kept)), {name: aliases[at] for name, at in zip(final, kept)}
