"""Finds the table within a sheet: which rows are titles, header, data and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, TypeAlias

from kaiki.errors import DataError
from kaiki.tables.cells import cell_kind, cell_text
from kaiki.tables.header import is_units
from kaiki.tables.options import Options
from kaiki.tables.sheet import (
    MOST_COLUMNS,
    Row,
    Sheet,
    extent,
    filled,
    is_empty,
    is_value,
    is_word,
    main_width,
    spread,
    weight,
)
from kaiki.tables.spelling import plain
from kaiki.tables.table import Kind

Role: TypeAlias = Literal["title", "header", "blank", "comment", "repeat", "total", "note", "misshapen"]
"""Why a row is not data."""

_COMMENT = re.compile(r"\s*(?:#+|//+|%+(?= ))\s*")
_NOTE = re.compile(
    r"\s*[(（]?(?:[※*＊†]\s*\S|注|出典|出所|資料|備考|(?:source|note|quelle)s?\b)", re.IGNORECASE
)
_RULE = re.compile(r"\s*[-=_:+─━]{3,}\s*")
_CENSORED = re.compile(r"\s*(?:[<>≤≥≦≧＜＞]\s*[\d.]+|N\.?D\.?|n\.d\.|[未不]検出)\s*")
_MOST_SIDEWAYS_ROWS = 30
_MOST_ROWS_ABOVE = 2000


class Layout:
    """Positions are 0-based rows of the sheet."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self._rows, self._spaced = sheet.head, sheet.separator == " "
        self._first = options.skip or 0
        sample = spread([row for row in self._rows[self._first :] if "".join(map(str, row[:1]))[:1] != "#"])
        self.cell_count = main_width(sample)[0] or main_width(self._rows[self._first :])[0]
        """How many cells most rows of data have."""
        if not self.cell_count:
            raise DataError("tables.empty", file=sheet.name)
        if max(map(len, self._rows)) > MOST_COLUMNS:
            raise DataError("tables.many_columns", file=sheet.name, limit=MOST_COLUMNS)
        body = [row for row in sample if len(row) == self.cell_count and weight(row)]
        body = list(spread(body, max(5, 2000 // self.cell_count)))
        self.kinds = [_commonest_kind(cells) for cells in zip(*body)] or ["text"] * self.cell_count
        self._values = [column for column, kind in enumerate(self.kinds) if kind in ("number", "date")]
        self._typical = sorted(map(self._matches, body))[len(body) // 2] if body else 0
        self.start, self.header = self._find_header(options)
        """The first row of data, and the header's cells by row."""
        self.width = max([self.cell_count, *map(extent, self.header.values())])
        self._odd_start = any(str(self._rows[position][0])[:1].isdigit() for position in self.header)
        if options.names is None:
            self._check_header(sheet.name)

    def role(self, row: Row) -> Role | None:
        """Why a row among the data is not data."""
        if (
            row
            and isinstance(row[0], str)
            and row[0][-1:].isdigit()
            and row[0][0].isdigit()
            and not self._odd_start
        ):
            return None
        if not extent(row):
            return "blank"
        if self._is_comment(row):
            return "comment"
        is_repeat = any(row == self._rows[position] for position in self.header) and not self._fits(row)
        return "repeat" if is_repeat else None

    def notes_start(self, rows: Sequence[Row]) -> int:
        """Where the notes at the end of these rows begin."""
        end = len(rows)
        while self._values and end and not (self._fits(rows[end - 1]) and not _is_marked(rows[end - 1])):
            end -= 1
        after_gap = False
        for position in range(end, len(rows)):
            after_gap = after_gap or not extent(rows[position])
            if extent(rows[position]) and not self._is_note(rows[position], after_gap):
                end = position + 1
        return end

    def _is_note(self, row: Row, after_gap: bool) -> bool:
        if _is_marked(row) or self._is_comment(row) or all(map(_is_rule, filled(row))):
            return True
        words = [
            cell for cell in self._value_cells(row) if is_word(cell) and not _CENSORED.fullmatch(str(cell))
        ]
        if self._matches(row):
            return bool(words) and is_word(filled(row)[0]) and (after_gap or len(row) != self.cell_count)
        if len(filled(row)) == 1:
            return cell_kind(filled(row)[0]) == "text" and (after_gap or is_word(filled(row)[0]))
        return bool(words) and (after_gap or len(row) != self.cell_count or self.kinds[0] != "text")

    def _is_comment(self, row: Row) -> bool:
        """#3 may be the name of a sample, and #N/A is a missing value."""
        if not (row and isinstance(row[0], str) and _COMMENT.match(row[0])) or cell_kind(row[0]) == "empty":
            return False
        return self.kinds[0] != "text" or not self._fits(row)

    def _value_cells(self, row: Row) -> Row:
        return [row[column] for column in self._values if column < len(row)]

    def _matches(self, row: Row) -> int:
        """How many cells are values of their column's kind."""
        return sum(
            cell_kind(row[column]) == self.kinds[column] for column in self._values if column < len(row)
        )

    def _names(self, row: Row) -> int:
        """How many cells are something else, where values belong."""
        return sum(cell_kind(cell) != "empty" for cell in self._value_cells(row)) - self._matches(row)

    def _fits(self, row: Row) -> bool:
        is_shaped = len(row) == self.cell_count or (not self._spaced and len(row) > 1)
        return is_shaped and 2 * self._matches(row) > self._typical and not self._names(row)

    def _find_header(self, options: Options) -> tuple[int, dict[int, Row]]:
        rows = self._rows
        used = [position for position in range(self._first, len(rows)) if extent(rows[position])]
        if options.header is not None and options.skip is not None:
            header = used[: options.header]
        else:
            start = self._find_start(used[:_MOST_ROWS_ABOVE])
            above = [
                position for position in used if position < start and not _is_rule(filled(rows[position])[0])
            ]
            header = self._header_rows(above)
            if options.skip is not None and above:
                header = above
            if options.header is None:
                return start, {position: self._header_cells(rows[position]) for position in header}
            if not options.header:
                return min([*header, start]) if options.names is None and above == header else start, {}
            header = above[-options.header :]
            header += [position for position in used if position >= start][: options.header - len(header)]
        start = header[-1] + 1 if header else self._first
        return start, {position: self._header_cells(rows[position]) for position in header}

    def _find_start(self, used: list[int]) -> int:
        """The first row of data: the first clean one, and the flawed ones just above it."""
        rows = [self._rows[position] for position in used]
        clean = (index for index, row in enumerate(rows) if self._fits(row) and not self._is_comment(row))
        index = next((index for index in clean if not self._is_numeric_header(rows, index)), None)
        if index is None:  # all is text, or every row is flawed
            full = (index for index, row in enumerate(rows) if len(row) == self.cell_count)
            index = next(full, 0)
            return used[index] + (not self._matches(rows[index]))
        while index and self._is_flawed_data(rows, index - 1):
            index -= 1
        return used[index]

    def _is_numeric_header(self, rows: Sequence[Row], index: int) -> bool:
        """Years as names, or a row of numbers above the names."""
        row, below = rows[index], rows[index + 1 : index + 6]
        values = [plain(cell_text(cell)) for cell in self._value_cells(row)]
        is_first = not (index and self._is_names(rows[index - 1]))
        if (
            below
            and self._is_names(below[0])
            and len(set(filled(below[0]))) > 1
            and below[0] not in rows[:index]
        ):
            return len(below) > 1 and (is_first or _are_years(values))
        if len(row) > 2 and list(row) == ["", *map(str, range(len(row) - 1))]:
            return is_first  # as pandas names columns
        are_names = is_first and _are_years(values) and len(set(values)) == len(values) > 1
        return are_names and bool(below) and not any(_are_years(self._value_cells(row)) for row in below)

    def _is_names(self, row: Row) -> bool:
        return 2 * self._names(row) > len(self._values) and not self._is_comment(row)

    def _is_flawed_data(self, rows: Sequence[Row], index: int) -> bool:
        row = rows[index]
        if self._is_comment(row) or _is_rule(filled(row)[0]) or self._fits(row):
            return False
        is_under_names = self._is_under_names(rows, index)
        if len(row) != self.cell_count:
            return is_under_names and self._matches(row) > 0 and not self._names(row)
        if self._matches(row):
            return is_under_names or cell_kind(filled(row)[0]) == self.kinds[0] != "text"
        if self._names(row):
            return is_under_names and any(_CENSORED.fullmatch(str(cell)) for cell in row)
        return is_under_names and not is_units(row[1:] if len(filled(row)) > 1 and "-" not in row else ["?"])

    def _is_under_names(self, rows: Sequence[Row], index: int) -> bool:
        for row in reversed(rows[max(index - 200, 0) : index]):
            if not self._matches(row) and self._is_names(row):
                return (
                    len(filled(row)) >= min(2, self.cell_count)
                    and len(self._header_cells(row)) == self.cell_count
                )
        return False

    def _header_rows(self, above: list[int]) -> list[int]:
        """The rows of names among those above the data. A comment serves if nothing else does."""
        header: list[int] = []
        for position in reversed(
            [position for position in above if not self._is_comment(self._rows[position])]
        ):
            row = self._header_cells(self._rows[position])
            is_lone = len(filled(row)) == 1 < len(self.kinds) - self.kinds.count("empty")
            if is_lone and not any(map(len, map(str, filled(row[self._leftmost + 1 :])))):
                break
            is_apart = header and (position + 1 != header[0] or len(row) != len(self._rows[header[0]]))
            if (is_apart or (header and self.cell_count == 1)) and not all(
                is_units(self._rows[p]) for p in header
            ):
                break
            if len(row) != self.cell_count and (header or (self._spaced and len(row) > self.cell_count)):
                break
            header.insert(0, position)
        if not header and above and self._is_comment(self._rows[above[-1]]):
            cells = self._header_cells(self._rows[above[-1]])
            return above[-1:] if len(cells) == self.cell_count and self._names(cells) else []
        return header

    @property
    def _leftmost(self) -> int:
        return next(column for column, kind in enumerate(self.kinds) if kind != "empty")

    def _header_cells(self, row: Row) -> Row:
        """The names without a comment sign, or a caption such as "Data:", before them."""
        if self._spaced and len(row) > self.cell_count and re.fullmatch(r"#+|%|//|.*:", row[0]):
            return row[1:]
        if self._is_comment(row) and (name := _COMMENT.sub("", row[0], 1)):
            return [name, *row[1:]]
        return row

    def _check_header(self, file: str) -> None:
        if not self.header or not (
            body := [row for row in self._rows[self.start :][:200] if self._fits(row)]
        ):
            return
        names = max(self.header.values(), key=len)
        used = max(extent(row) for row in body if len(row) == self.cell_count or row is body[0])
        has_room = extent(names) <= max(map(len, self._rows[self.start :]))
        if len(names) < min(used, self.cell_count) or not has_room:
            line = next(position for position, row in self.header.items() if row is names) + 1
            raise DataError("tables.shifted_header", file=file, line=line, names=extent(names), columns=used)


def turn_upright(sheet: Sheet, options: Options) -> Sheet | None:
    """The sheet transposed, if each of its variables is a row."""
    if options.sideways is False or (options.sideways is None and len(sheet.head) > _MOST_SIDEWAYS_ROWS):
        return None
    rows = sheet.head[options.skip : len(sheet.head) - (options.footer or 0)]
    rows = [row for row in rows if len(filled(row)) > 1 and not _is_rule(filled(row)[0])]
    longest = max(map(extent, rows), default=0)
    rows = [row for row in rows if weight(row) >= 1 or extent(row) == longest]
    if not options.sideways and not (options.header is options.names is None and _runs_sideways(rows)):
        return None
    if len(set(map(extent, rows))) > 1 and sheet.separator == " ":
        raise DataError("tables.uneven_sideways", file=sheet.name)
    turned = Sheet(sheet.name, [list(cells) for cells in zip_longest(*rows, fillvalue="")])
    turned.__dict__ = sheet.__dict__ | turned.__dict__
    return turned


def _runs_sideways(rows: Sequence[Row]) -> bool:
    """Rows that each start with a name and go on with more values than there are rows."""
    margin = min((next(i for i, cell in enumerate(row) if not is_empty(cell)) for row in rows), default=0)
    rows = [row[margin:] for row in rows]
    if len(rows) < 2 or (count := extent(rows[0]) - 1) <= len(rows):
        return False
    if all(cell_kind(cell) != "text" for row in rows for cell in row):
        return len(rows) == 2 and count >= 4
    marks = [cell_text(cell).strip() for cell in filled(rows[0][1:])]
    is_lettered = count > 3 and marks[0] in "AＡ①ア" and all(len(mark) == 1 for mark in marks)
    is_lettered = is_lettered or (count > 3 and all(re.match(r"\d", mark) for mark in marks))
    if len(rows) > 3 and _are_years(marks):
        return False
    return all(is_word(row[0]) and 2 * sum(map(is_value, row[1:])) > count for row in rows[is_lettered:])


def _commonest_kind(cells: Row) -> Kind:
    counts = Counter(map(cell_kind, cells))
    kinds: tuple[Kind, ...] = ("number", "date", "text")
    return max(kinds, key=counts.__getitem__) if counts["empty"] < len(cells) else "empty"


def _are_years(cells: Row) -> bool:
    return all(re.fullmatch(r"(1[89]|2[01])\d\d(年度?)?", plain(cell_text(cell))) for cell in cells)


def _is_rule(cell: object) -> bool:
    return isinstance(cell, str) and bool(_RULE.fullmatch(cell))


def _is_marked(row: Row) -> bool:
    return bool(extent(row) and _NOTE.match(str(filled(row)[0])))
