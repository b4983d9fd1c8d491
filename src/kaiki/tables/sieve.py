"""Sorts a sheet's rows into data and the rest, and remembers why each of the rest was left out."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.tables.layout import Layout, Role
from kaiki.tables.options import Options
from kaiki.tables.sheet import Row, Sheet, extent
from kaiki.tables.totals import row_label


class Piece(NamedTuple):
    """Rows of data, and the 0-based lines of the sheet that they are on."""

    rows: list[Row]
    lines: list[int]

    def without(self, lines: Container[int]) -> "Piece":
        kept = [index for index, line in enumerate(self.lines) if line not in lines]
        return Piece([self.rows[index] for index in kept], [self.lines[index] for index in kept])

    def column(self, position: int) -> Row:
        return [row[position] for row in self.rows]


class Sieve:
    def __init__(self, sheet: Sheet, layout: Layout, options: Options) -> None:
        self.sheet, self._layout, self._options = sheet, layout, options
        self.left_out: dict[int, Role] = {
            line: "header" if line in layout.header else "title" if extent(row) else "blank"
            for line, row in enumerate(sheet.head[: layout.start])
        }
        """Why each line that is not data was left out. Blank lines are listed only within the head."""
        self.head = self.data(sheet.head[layout.start :], layout.start, sheet.whole)

    def data(self, rows: Sequence[Row], first_line: int, is_last: bool) -> Piece:
        """The rows that are data, each with the table's number of cells."""
        end = self._footer_start(rows) if is_last else len(rows)
        for line, row in enumerate(rows[end:], first_line + end):
            self.left_out[line] = "note" if extent(row) else "blank"
        piece = Piece([], [])
        for line, row in enumerate(rows[:end], first_line):
            role = self._layout.role(row)
            if not role and len(row) != self._layout.width:
                row, role = self._reshaped(row, line, is_last and line == first_line + end - 1)
            if not role:
                piece.rows.append(row)
                piece.lines.append(line)
            elif role != "blank" or line < len(self.sheet.head):
                self.left_out[line] = role
        return piece

    def notices(self) -> list[Message]:
        by_role: dict[Role, list[int]] = {}
        for line, role in sorted(self.left_out.items()):
            by_role.setdefault(role, []).append(line + 1)
        by_role.pop("blank", None)
        file, header, notices = self.sheet.name, by_role.pop("header", []), []
        if count := sum(map(len, by_role.values())):
            parts = [
                Message("tables.role_on_lines", role=Message(f"tables.role_{role}"), lines=lines)
                for role, lines in by_role.items()
            ]
            notices.append(Message("tables.not_data", file=file, count=count, parts=parts))
        if len(header) > 1:
            notices.append(Message("tables.header_lines", file=file, lines=header))
        return notices

    def _footer_start(self, rows: Sequence[Row]) -> int:
        if self._options.footer is None:
            return self._layout.notes_start(rows)
        end = next((end for end in range(len(rows), 0, -1) if extent(rows[end - 1])), 0)
        return max(end - self._options.footer, 0)

    def _reshaped(self, row: Row, line: int, is_last: bool) -> tuple[Row, Role | None]:
        """Cells left off the end are blank, unless that could hide a shift or a file cut short."""
        layout, cells = self._layout, len(row)
        lacks_values = {"number", "date"} & set(layout.profile.kinds[cells:]) and not row_label(row)
        if layout.is_too_long(row):
            key = "tables.long_row"
        elif lacks_values and is_last:
            key = "tables.short_last_row"
        elif lacks_values and self.sheet.separator == " ":
            key = "tables.short_row"
        else:
            return [*row, *[""] * layout.width][: layout.width], None
        if self._options.skip_invalid:
            return row, "misshapen"
        raise DataError(key, file=self.sheet.name, line=line + 1, cells=cells, columns=layout.width)
