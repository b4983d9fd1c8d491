"""A sheet of a text file or a workbook, read as a table."""

import math
import re
from array import array
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.tables import progress
from kaiki.tables.cells import cell_kind, cell_text, plain_numbers
from kaiki.tables.columns import Chunk, ColumnTable, Raw, cells_of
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
from kaiki.tables.totals import (
    Candidate,
    Sums,
    confirm,
    find_candidates,
    mentions_total,
    outer_only,
    row_label,
    summing_row,
)

_COLUMNS_CONSULTED = 50
_MOST_ROWS_ADDED_UP = 1000


class GridTable(ColumnTable):
    from_file = True

    def __init__(self, sheet: Sheet, options: Options) -> None:
        turned = turned_upright(sheet, options)
        self.sheet, self.is_sideways = turned or sheet, bool(turned)
        self.options = options = options._replace(skip=None, footer=None) if turned else options
        self.layout = layout = Layout(self.sheet, options)
        self._sieve = Sieve(self.sheet, layout, options)
        self.left_out = self._sieve.left_out
        self._head = self._sieve.data(self.sheet.head[layout.start :], layout.start, self.sheet.whole)
        self.positions, self._aliases = self._name_columns()
        """Where each column is among a row's cells."""
        super().__init__(list(self.positions), options)
        self._lines: dict[int, Sequence[int]] = {}
        self._doubts: list[Message] = []
        self._is_total: dict[int, bool] = {}
        self._awaits_subtotal = False
        self._head = self._without_totals(self._head, True, self.sheet.whole)
        self._awaits_subtotal = not (self.sheet.whole or options.keep_totals) and self._has_plain_labels()
        self._lines.clear()
        self._kinds.clear()
        if self.sheet.whole:
            self.row_count = len(self._head.rows)
            if not self.row_count:
                raise DataError("tables.no_rows", file=sheet.name)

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
            starts = [loose(cell_text(row[0])) for row in self._head.rows[: MOST_SIDEWAYS_ROWS + 1]]
            is_row = not str(column).isdecimal() and starts.count(loose(str(column))) == 1
            if len(starts) <= MOST_SIDEWAYS_ROWS and not self.is_sideways and is_row:
                raise DataError("tables.is_row", name=str(column), file=self.sheet.name) from None
            raise

    def kind(self, name: str) -> Kind:
        if name not in self._kinds and super().kind(name) == "number" and self.options.date_order != "none":
            texts = (
                cell_text(cell) for cell in cells_of(self.sample(name), 100) if cell_kind(cell) != "empty"
            )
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
        kinds = self.layout.profile.kinds
        names = [
            name for name, position in self.positions.items() if "number" in kinds[position : position + 1]
        ]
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
        return np.concatenate(
            [np.array(lines, np.int64) for lines in self._lines.values() or [self._head.lines]]
        )

    def notices(self) -> list[Message]:
        file, notices = self.sheet.name, list(self.sheet.notices)
        if self.is_sideways:
            notices.append(Message("tables.sideways", file=file))
        doubts = self._doubts[:1] or self._unlabelled_total()
        return notices + self._sieve.notices() + doubts + super().notices()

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
                if self._awaits_subtotal and not block.is_last and mentions_total(block.text):
                    self._refuse_subtotal(self._sieve.data(self.sheet.split(block.text), line, False), above)
                lines: Sequence[int] = range(line, line + block.row_count)
                if block.columns is not None:
                    yield lines, block.columns
                    line += block.row_count
                else:
                    rows = self.sheet.split(block.text)
                    piece = self._sieve.data(rows, line, block.is_last)
                    piece = self._without_totals(piece, False, True) if block.is_last else piece
                    yield (lines := array("q", piece.lines)), self._columns(piece, numbers, others)
                    line += len(rows)
                above += len(lines)
        finally:
            progress.report(1)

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
        return reader.read(self.sheet.rest(), lambda text: self._awaits_subtotal and mentions_total(text))

    def _cells(self, name: str) -> Row:
        return self._head.column(self.positions[name])

    def _texts(self, name: str) -> list[str]:
        return [cell for cell in self._cells(name) if isinstance(cell, str)]

    def _columns(self, piece: Piece, numbers: Sequence[str], others: Sequence[str]) -> dict[str, Raw]:
        columns: dict[str, Raw] = {name: piece.column(self.positions[name]) for name in others}
        return columns | {name: self._plain(piece, name) for name in numbers}

    def _plain(self, piece: Piece, name: str) -> Raw:
        cells = piece.column(self.positions[name])
        return plain_numbers(cells, self.style(name).mark) or cells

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

    def _without_totals(self, piece: Piece, is_first: bool, is_last: bool) -> Piece:
        candidates = [] if self.options.keep_totals else find_candidates(*piece, is_first, is_last)
        if any(row.line not in self._is_total for row in candidates):
            totals = self._confirmed(piece, candidates, is_first)
            if totals is None:
                self._is_total |= {row.line: False for row in candidates}
                candidates = outer_only(candidates)
                totals = self._confirmed(piece, candidates, is_first) if candidates else None
            self._record(candidates, {total.line for total in totals or ()})
        return piece.without({line for line, is_total in self._is_total.items() if is_total})

    def _confirmed(self, piece: Piece, candidates: list[Candidate], is_first: bool) -> list[Candidate] | None:
        """Takes a pass over the table, without the candidates."""
        self._is_total |= {row.line: True for row in candidates}
        if is_first:
            self._head = piece.without({row.line for row in candidates})
        sums = self._sums(candidates)
        return confirm(candidates, lambda row: sums.match(row, self._figures(row.row)))

    def _has_plain_labels(self) -> bool:
        """Whether the head has a column of text, and no word in it that a subtotal would have."""
        text = "".join(cell for row in self._head.rows for cell in row)
        return "text" in self.layout.profile.kinds and not mentions_total(text.encode())

    def _refuse_subtotal(self, piece: Piece, rows_above: int) -> None:
        """Checks the first such row far down a large file. If that is no subtotal, the word is just a name."""
        self._awaits_subtotal = False
        index = next((index for index, row in enumerate(piece.rows) if row_label(row) == "total"), None)
        if index is not None:
            row = Candidate(piece.lines[index], piece.rows[index], "total", rows_above + index, False)
            if self._sums([row]).match(row, self._figures(row.row)):
                self._awaits_subtotal = True
                raise DataError("tables.subtotals", file=self.sheet.name, line=row.line + 1)

    def _unlabelled_total(self) -> list[Message]:
        """Without a label it is data, but it seldom is so by chance."""
        head = self._head
        if self.options.keep_totals or not self.sheet.whole or len(head.rows) > _MOST_ROWS_ADDED_UP:
            return []
        row = summing_row(self.readable(name, self._plain(head, name)) for name in self._number_names())
        if row is None:
            return []
        return [Message("tables.unlabelled_total", file=self.sheet.name, line=head.lines[row] + 1)]

    def _number_names(self) -> Iterator[str]:
        return (name for name in self.names if self.kind(name) == "number")

    def _sums(self, candidates: Sequence[Candidate]) -> Sums:
        names = list(self._number_names())
        blocks = (
            (rows, np.column_stack([self.readable(name, columns[name]) for name in names]))
            for rows, columns in (self.chunks(names, ()) if names else ())
        )
        return Sums(blocks, candidates, len(names))

    def _record(self, candidates: Sequence[Candidate], totals: Container[int]) -> None:
        file = self.sheet.name
        for line, row, label, _, is_outer in candidates:
            self._is_total[line] = line in totals
            if line in totals and not (is_outer or self.sheet.whole):
                raise DataError("tables.subtotals", file=file, line=line + 1)
            if line in totals:
                self.left_out[line] = "total"
            elif is_outer and label != "statistic":
                text = cell_text(filled(row)[0])
                self._doubts.append(Message("tables.unmatched_total", file=file, line=line + 1, label=text))

    def _figures(self, row: Row) -> dict[int, Decimal]:
        """The row's numbers as they were written, by their place among the columns of numbers."""
        numbers = [self.style(name).number(row[self.positions[name]]) for name in self._number_names()]
        figures = {at: Decimal(cell_text(number)) for at, number in enumerate(numbers) if number is not None}
        return {at: figure for at, figure in figures.items() if math.isfinite(figure)}
