"""Checks the rows that are labelled as totals against the rest of the table, and leaves out those that add up."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.tables.cells import cell_text
from kaiki.tables.columns import ColumnTable
from kaiki.tables.sheet import Block, Row, filled
from kaiki.tables.sieve import Piece, Sieve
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

_MOST_ROWS_ADDED_UP = 1000


class Audit:
    """It makes passes of its own over the table, even during another, with the rows in question left out."""

    def __init__(self, table: ColumnTable, sieve: Sieve, positions: Mapping[str, int]) -> None:
        self._table, self._sieve, self._positions, self._sheet = table, sieve, positions, sieve.sheet
        self._is_on = not table.options.keep_totals
        self._is_total: dict[int, bool] = {}
        self._doubts: list[Message] = []
        self._awaits_subtotal = False

    def check_head(self, has_labels: bool) -> None:
        self._sieve.head = self._without_totals(self._sieve.head, True, self._sheet.whole)
        if self._is_on and has_labels and not self._sheet.whole:
            text = "".join(cell for row in self._sieve.head.rows for cell in row)
            self._awaits_subtotal = not mentions_total(text.encode())

    def wants(self, text: bytes) -> bool:
        """Whether `check_block` needs this text."""
        return self._awaits_subtotal and mentions_total(text)

    def check_block(self, block: Block, first_line: int, rows_above: int) -> None:
        """Refuses a subtotal far down a large file. If the first such row is none, its word is just a name."""
        if block.is_last or not self.wants(block.text):
            return
        self._awaits_subtotal = False
        rows, lines = self._sieve.data(self._sheet.split(block.text), first_line, False)
        index = next((index for index, row in enumerate(rows) if row_label(row) == "total"), None)
        if index is not None:
            row = Candidate(lines[index], rows[index], "total", rows_above + index, False)
            if self._sums([row]).match(row, self._figures(row.row)):
                self._awaits_subtotal = True
                raise DataError("tables.subtotals", file=self._sheet.name, line=row.line + 1)

    def checked_tail(self, piece: Piece) -> Piece:
        return self._without_totals(piece, False, True)

    def notices(self) -> list[Message]:
        """A sum without a label is data, but it seldom is so by chance."""
        table, head = self._table, self._sieve.head
        if self._doubts or not (self._is_on and self._sheet.whole and len(head.rows) <= _MOST_ROWS_ADDED_UP):
            return self._doubts[:1]
        columns = ((name, next(table.chunks([name], ()))[1][name]) for name in self._number_names())
        if (row := summing_row(table.readable(name, raw) for name, raw in columns)) is None:
            return []
        return [Message("tables.unlabelled_total", file=self._sheet.name, line=head.lines[row] + 1)]

    def _without_totals(self, piece: Piece, is_first: bool, is_last: bool) -> Piece:
        candidates = find_candidates(*piece, is_first, is_last) if self._is_on else []
        if any(row.line not in self._is_total for row in candidates):
            totals = self._confirmed(piece, candidates, is_first)
            if totals is None:
                self._is_total |= {row.line: False for row in candidates}
                candidates = outer_only(candidates)
                totals = self._confirmed(piece, candidates, is_first) if candidates else None
            self._record(candidates, {total.line for total in totals or ()})
        return piece.without({line for line, is_total in self._is_total.items() if is_total})

    def _confirmed(self, piece: Piece, candidates: list[Candidate], is_first: bool) -> list[Candidate] | None:
        self._is_total |= {row.line: True for row in candidates}
        if is_first:
            self._sieve.head = piece.without({row.line for row in candidates})
        sums = self._sums(candidates)
        return confirm(candidates, lambda row: sums.match(row, self._figures(row.row)))

    def _record(self, candidates: Sequence[Candidate], totals: Container[int]) -> None:
        file = self._sheet.name
        for line, row, label, _, is_outer in candidates:
            self._is_total[line] = line in totals
            if line in totals and not (is_outer or self._sheet.whole):
                raise DataError("tables.subtotals", file=file, line=line + 1)
            if line in totals:
                self._sieve.left_out[line] = "total"
            elif is_outer and label != "statistic":
                text = cell_text(filled(row)[0])
                self._doubts.append(Message("tables.unmatched_total", file=file, line=line + 1, label=text))

    def _number_names(self) -> Iterator[str]:
        return (name for name in self._table.names if self._table.kind(name) == "number")

    def _sums(self, candidates: Sequence[Candidate]) -> Sums:
        table, names = self._table, list(self._number_names())
        blocks = (
            (rows, np.column_stack([table.readable(name, columns[name]) for name in names]))
            for rows, columns in (table.chunks(names, ()) if names else ())
        )
        return Sums(blocks, candidates, len(names))

    def _figures(self, row: Row) -> dict[int, Decimal]:
        """The row's numbers as they were written, by their place among the columns of numbers."""
        numbers = [self._table.style(name).number(row[self._positions[name]]) for name in self._number_names()]
        figures = {at: Decimal(cell_text(number)) for at, number in enumerate(numbers) if number is not None}
        return {at: figure for at, figure in figures.items() if math.isfinite(figure)}
