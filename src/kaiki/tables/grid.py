"""A sheet of a text file or a workbook, read as a table."""

import math
import re
from array import array
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.tables import progress
from kaiki.tables.cells import cell_text, plain_numbers
from kaiki.tables.columns import Chunk, ColumnTable, Raw
from kaiki.tables.dates import is_date
from kaiki.tables.header import column_names
from kaiki.tables.labels import can_use_polars
from kaiki.tables.layout import Layout, Role
from kaiki.tables.names import distinct, loose
from kaiki.tables.options import Options
from kaiki.tables.sheet import Block, Row, Sheet, extent, filled, is_empty, spread
from kaiki.tables.sideways import turned_upright
from kaiki.tables.spelling import decimal_mark, likely_mark
from kaiki.tables.table import Kind
from kaiki.tables.totals import Candidate, Sums, confirm, find_candidates, outer_only, row_label

_COLUMNS_CONSULTED = 50
_DATE_NAME = re.compile("date|datum|day|ymd|time|日")


class Piece(NamedTuple):
    """Rows of data, and the 0-based lines of the sheet that they are on."""

    rows: list[Row]
    lines: list[int]

    def without(self, lines: Container[int]) -> "Piece":
        kept = [index for index, line in enumerate(self.lines) if line not in lines]
        return Piece([self.rows[index] for index in kept], [self.lines[index] for index in kept])


class GridTable(ColumnTable):
    from_file = True

    def __init__(self, sheet: Sheet, options: Options) -> None:
        turned = turned_upright(sheet, options)
        self.sheet, self.is_sideways = turned or sheet, bool(turned)
        self.options = options = options._replace(skip=None, footer=None) if turned else options
        self.layout = layout = Layout(self.sheet, options)
        self.left_out: dict[int, Role] = {
            line: "header" if line in layout.header else "title" if extent(row) else "blank"
            for line, row in enumerate(self.sheet.head[: layout.start])
        }
        """Why each line that is not data was left out. Blank lines are listed only within the head."""
        self._head = self._piece(self.sheet.head[layout.start :], layout.start, is_last=self.sheet.whole)
        self.positions, self._aliases = self._name_columns()
        """Where each column is among a row's cells."""
        super().__init__(list(self.positions), options)
        self._lines: dict[int, Sequence[int]] = {}
        self._doubts: list[Message] = []
        self._is_total: dict[int, bool] = {}
        self._head = self._without_totals(self._head, True, self.sheet.whole)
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
        return super().find(column)

    def kind(self, name: str) -> Kind:
        kind = super().kind(name)
        if kind == "number" and self.options.date_order != "none" and _DATE_NAME.search(name.lower()):
            cells = filled(spread(self._cells(name)))
            if cells and all(re.fullmatch(r"\d{8}", cell_text(cell)) and is_date(cell) for cell in cells):
                kind = self._kinds[name] = "date"
        return kind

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
        by_role: dict[Role, list[int]] = {}
        for line, role in sorted(self.left_out.items()):
            if role not in ("header", "blank"):
                by_role.setdefault(role, []).append(line + 1)
        if by_role:
            parts = [
                Message("tables.role_on_lines", role=Message(f"tables.role_{role}"), lines=lines)
                for role, lines in by_role.items()
            ]
            notices.append(
                Message("tables.not_data", file=file, count=sum(map(len, by_role.values())), parts=parts)
            )
        if len(self.layout.header) > 1:
            lines = [line + 1 for line in self.layout.header]
            notices.append(Message("tables.header_lines", file=file, lines=lines))
        return notices + self._doubts[:1] + super().notices()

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
        line = len(self.sheet.head)
        try:
            for block in self._blocks(numbers, others):
                progress.report(min(block.share, 0.999))
                if block.columns is not None:
                    yield range(line, line + block.row_count), block.columns
                    line += block.row_count
                    continue
                rows = self.sheet.split(block.text)
                piece = self._piece(rows, line, block.is_last)
                piece = self._without_totals(piece, False, True) if block.is_last else piece
                yield array("q", piece.lines), self._columns(piece, numbers, others)
                line += len(rows)
        finally:
            progress.report(1)

    def _blocks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Block]:
        layout, separator = self.layout, str(self.sheet.separator)
        if not (can_use_polars() and separator.isascii() and layout.width == layout.profile.cell_count):
            return self.sheet.rest()
        from kaiki.tables.blocks import BlockReader, Wanted

        marks = {name: self.style(name).mark for name in numbers}
        wanted = {
            name: Wanted(
                self.positions[name],
                self._cells(name),
                name in marks,
                marks.get(name),
                self.known_order(name),
            )
            for name in (*numbers, *others)
        }
        header = [self.sheet.head[line] for line in layout.header]
        return BlockReader(wanted, layout.width, separator, header).read(self.sheet.rest())

    def _cells(self, name: str) -> list[Any]:
        position = self.positions[name]
        return [row[position] for row in self._head.rows]

    def _texts(self, name: str) -> list[str]:
        return [cell for cell in self._cells(name) if isinstance(cell, str)]

    def _columns(self, piece: Piece, numbers: Sequence[str], others: Sequence[str]) -> dict[str, Raw]:
        columns: dict[str, Any] = {}
        for name in (*numbers, *others):
            position = self.positions[name]
            columns[name] = [row[position] for row in piece.rows]
        for name in numbers:
            columns[name] = plain_numbers(columns[name], self.style(name).mark) or columns[name]
        return columns

    def _piece(self, rows: Sequence[Row], first_line: int, is_last: bool) -> Piece:
        """The rows that are data, each with the table's number of cells."""
        layout, end = self.layout, len(rows)
        if is_last and self.options.footer is None:
            end = layout.notes_start(rows)
        elif is_last:
            while end and not extent(rows[end - 1]):
                end -= 1
            end = max(end - (self.options.footer or 0), 0)
        for line, row in enumerate(rows[end:], first_line + end):
            self.left_out[line] = "note" if extent(row) else "blank"
        piece = Piece([], [])
        for line, row in enumerate(rows[:end], first_line):
            role = layout.role(row)
            if not role and len(row) != layout.width:
                row, role = self._reshaped(row, line, is_last and line == first_line + end - 1)
            if not role:
                piece.rows.append(row)
                piece.lines.append(line)
            elif role != "blank" or line < len(self.sheet.head):
                self.left_out[line] = role
        return piece

    def _reshaped(self, row: Row, line: int, is_last: bool) -> tuple[Row, Role | None]:
        """Cells left off the end are blank, unless that could hide a shift or a file cut short."""
        layout = self.layout
        lacks_values = {"number", "date"} & set(layout.profile.kinds[len(row) :]) and not row_label(row)
        if extent(row) > layout.width:
            key = "tables.long_row"
        elif lacks_values and is_last:
            key = "tables.short_last_row"
        elif lacks_values and self.sheet.separator == " ":
            key = "tables.short_row"
        else:
            return [*row, *[""] * layout.width][: layout.width], None
        if self.options.skip_invalid:
            return row, "misshapen"
        raise DataError(key, file=self.sheet.name, line=line + 1, cells=extent(row), columns=layout.width)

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
        names = [name for name in self.names if self.kind(name) == "number"]
        blocks = (
            (rows, np.column_stack([self.readable(name, columns[name]) for name in names]))
            for rows, columns in (self.chunks(names, ()) if names else ())
        )
        sums = Sums(blocks, candidates, len(names))
        return confirm(candidates, lambda row: sums.match(row, self._figures(row.row, names)))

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

    def _figures(self, row: Row, names: Sequence[str]) -> dict[int, Decimal]:
        numbers = [self.style(name).number(row[self.positions[name]]) for name in names]
        figures = {
            column: Decimal(cell_text(number)) for column, number in enumerate(numbers) if number is not None
        }
        return {column: figure for column, figure in figures.items() if math.isfinite(figure)}
