"""Finds the table within a sheet: which rows are titles, header, data and notes."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from kaiki.errors import DataError
from kaiki.tables.cells import cell_kind
from kaiki.tables.header import are_years, is_units
from kaiki.tables.options import Options
from kaiki.tables.profile import Profile
from kaiki.tables.sheet import MOST_COLUMNS, Row, Sheet, extent, filled, is_rule, is_word

Role: TypeAlias = Literal["title", "header", "blank", "comment", "repeat", "total", "note", "misshapen"]
"""Why a row is not data."""

_NOTE = re.compile(r"\s*[(（]?(?:※|注[\d\s)）:：]|(?:出典|出所|資料|備考|sources?|notes?|quelle)\s*[)）:：])", re.I)
_MOST_ROWS_ABOVE = 2000
_LONGEST_LABEL = 20


class Layout:
    """Lines are 0-based rows of the sheet."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self._rows = rows = sheet.head
        lines = [line for line in range(options.skip or 0, len(rows)) if extent(rows[line])]
        if not lines:
            raise DataError("tables.empty", file=sheet.name)
        if max(map(len, rows)) > MOST_COLUMNS:
            raise DataError("tables.many_columns", file=sheet.name, limit=MOST_COLUMNS)
        self.profile = Profile(rows[lines[0] :], sheet.separator == " ")
        header, self.start = self._split(lines[:_MOST_ROWS_ABOVE], options)
        self.header = {line: self._header_cells(rows[line]) for line in header}
        self.width = max([self.profile.cell_count, *map(extent, self.header.values())])
        self._width_in_use = max([*(at + 1 for at in self.profile.used), *map(extent, self.header.values())])
        self._repeats = [rows[line] for line in header if not self.profile.fits(rows[line])]
        if options.names is None and header:
            self._check_header(sheet.name)

    def role(self, row: Row) -> Role | None:
        """Why a row among the data is not data."""
        if row in self._repeats:
            return "repeat"
        if row and str(row[0])[:1].isalnum():
            return None
        return "blank" if not extent(row) else "comment" if self.profile.is_comment(row) else None

    def notes_start(self, rows: Sequence[Row]) -> int:
        """Where the notes at the end of these rows begin."""
        end = len(rows)
        while end and self.profile.valued and not self._is_clean_data(rows[end - 1]):
            end -= 1
        is_apart = False
        for index in range(end, len(rows)):
            is_apart = is_apart or not extent(rows[index])
            if extent(rows[index]) and not self._is_note(rows[index], is_apart):
                end = index + 1
        return end

    def is_too_long(self, row: Row) -> bool:
        """Where lines end in a separator, an unquoted 1,200 spills into the empty cell at their end."""
        return len(row) > self.width and extent(row) > self._width_in_use

    def _is_clean_data(self, row: Row) -> bool:
        """A line such as "Source: Ministry, 2020" only looks like it."""
        return self.profile.fits(row) and not (_is_marked(row) and self.profile.values(row) < 2)

    def _is_note(self, row: Row, is_apart: bool) -> bool:
        profile, first = self.profile, filled(row)[0]
        if _is_marked(row) or profile.is_comment(row) or is_rule(row):
            return True
        is_apart = is_apart or len(row) != profile.cell_count
        if profile.is_caption(row) and profile.kinds[profile.used[0]] == "text":
            return is_apart or len(str(first)) > _LONGEST_LABEL  # else a row whose values are missing
        if len(filled(row)) == 1 < len(profile.used):
            return is_word(first) and not profile.has_stand_in(row)
        return is_apart and is_word(first) and profile.has_words(row)

    def _split(self, lines: list[int], options: Options) -> tuple[list[int], int]:
        """The lines of the header, and the line on which the data starts."""
        if options.skip is None or options.header is None:
            header, start = self._find_header(lines)
            if options.header is None:
                return header, start
            lines = lines[lines.index([*header, start][0]) :]
        header = lines[: options.header]
        return header, header[-1] + 1 if header else lines[0]

    def _find_header(self, lines: list[int]) -> tuple[list[int], int]:
        """Works upwards from the first clean row: through flawed rows of data, and then through names."""
        profile, rows = self.profile, self._rows
        plain = [line for line in lines if not profile.is_comment(rows[line]) and not is_rule(rows[line])]
        clean = (index for index, line in enumerate(plain) if profile.fits(rows[line]))
        first = next((index for index in clean if not self._is_numeric_header(plain, index)), None)
        if first is None:  # all is text, or every row is flawed
            line = next((line for line in plain if len(rows[line]) == profile.cell_count), lines[0])
            return ([], line) if profile.values(rows[line]) else ([line], line + 1)
        above, start = plain[:first], plain[first]
        names_end = len(above)
        while names_end:
            if self._is_names(above, names_end - 1) or profile.fits(rows[above[names_end - 1]]):
                break
            names_end -= 1
        header = self._header_block(above[:names_end])
        for line in reversed(above[names_end:]):
            if not self._is_flawed_data(line, start, bool(header)):
                is_passed = profile.is_caption(rows[line]) and header and header[-1] + 1 == line
                header = header if is_passed else []
                break
            start = line
        return header or self._header_of_last_resort([line for line in lines if line < start]), start

    def _is_numeric_header(self, lines: list[int], index: int) -> bool:
        """Years as names, or a row of numbers above the names."""
        profile, row = self.profile, self._rows[lines[index]]
        below = [self._rows[line] for line in lines[index + 1 : index + 6]]
        is_first = not any(self._is_names(lines, above) for above in range(max(index - 1, 0), index))
        if len(below) > 1 and self._is_names(lines, index + 1) and len(set(filled(below[0]))) > 1:
            is_repeat = below[0] in self._rows[: lines[index]]
            return not is_repeat and (is_first or (are_years(profile.value_cells(row)) and not filled(row[:1])))
        return is_first and bool(below) and (self._has_blank_corner(row, below) or self._are_years(row, below))

    def _has_blank_corner(self, row: Row, below: Sequence[Row]) -> bool:
        """Numbers as names, beside a column of row names that has none. pandas counts them from 0."""
        if len(row) < 3 or filled(row[:1]) or not all(filled(cells[:1]) for cells in below):
            return False
        return self.profile.kinds[0] == "text" or list(row[1:]) == list(map(str, range(len(row) - 1)))

    def _are_years(self, row: Row, below: Sequence[Row]) -> bool:
        top, *lower = map(self.profile.value_cells, (row, *below))
        has_labels = len(top) < len(filled(row))
        is_like_next = all(re.fullmatch(r"[12]\d{3}(?:\.\d*)?", str(cell).strip()) for cell in lower[0])
        if is_like_next and not has_labels:
            return False
        return are_years(top, in_steps=True) and not any(are_years(cells, in_steps=True) for cells in lower)

    def _is_names(self, lines: list[int], index: int) -> bool:
        profile, row = self.profile, self._header_cells(self._rows[lines[index]])
        if profile.is_caption(row) or (profile.is_spaced and len(row) > profile.cell_count):
            return False
        # "true" and "inf" are values, but may as well be names.
        if values := profile.values(["" if str(cell).strip().isalpha() else cell for cell in row]):
            return profile.strays(row) > values and not profile.has_stand_in(row)
        if profile.has_stand_in(row) and profile.has_only_stand_ins(row):  # ND,ND, or the ages <15,>65
            return not index or profile.is_caption(self._rows[lines[index - 1]])
        return profile.strays(row) > 0 or (index > 0 and set(filled(row)) == {"-"} and is_units(row))

    def _header_block(self, lines: list[int]) -> list[int]:
        """The last line, and those like it just above. Units may stand a blank line below their names."""
        header = lines[-1:]
        for line in reversed(lines[:-1]):
            row, only_units = self._rows[line], all(is_units(self._rows[below]) for below in header)
            is_like = len(row) == len(self._rows[header[0]]) and not self.profile.is_caption(row)
            is_next = line + 1 == header[0] and len(self.profile.used) > 1
            if not (is_like and (is_next or only_units)):
                break
            header.insert(0, line)
        return header

    def _is_flawed_data(self, line: int, next_data: int, has_header: bool) -> bool:
        profile, row = self.profile, self._rows[line]
        if not has_header:
            is_alike = profile.has_stand_in(row) or cell_kind(row[0]) == profile.kinds[0] != "text"
            return is_alike and len(row) == profile.cell_count
        if profile.is_caption(row) and is_word(filled(row)[0]):
            return len(row) == profile.cell_count and profile.kinds[profile.used[0]] == "text"
        return line + 1 == next_data or not profile.has_words(row)

    def _header_of_last_resort(self, above: list[int]) -> list[int]:
        """The line just above the data, if it has a cell for each column: "# x y", or "dose,10,20"."""
        row = self._header_cells(self._rows[above[-1]]) if above else ()
        is_header = len(row) == self.profile.cell_count and not self.profile.is_caption(row)
        return above[-1:] if is_header and self.profile.strays(row) and not is_rule(row) else []

    def _header_cells(self, row: Row) -> Row:
        """The names without a comment sign, or a caption such as "Data:", before them."""
        has_extra_cell = self.profile.is_spaced and len(row) > self.profile.cell_count
        if has_extra_cell and re.fullmatch("#+|%|//|.*:", row[0]):
            return row[1:]
        if self.profile.is_comment(row) and (name := re.sub(r"^\s*#+(?! of )", "", row[0]).strip()):
            return [name, *row[1:]]
        return row

    def _check_header(self, file: str) -> None:
        """Names and columns must pair off, apart from empty cells at the end of either."""
        rows = self._rows[self.start :]
        full = [row for row in rows[:200] if len(row) == self.profile.cell_count]
        line, names = max(self.header.items(), key=lambda item: len(item[1]))
        if full and (len(names) < (columns := max(map(extent, full))) or extent(names) > max(map(len, rows))):
            raise DataError("tables.shifted_header", file=file, line=line + 1, names=extent(names), columns=columns)


def _is_marked(row: Row) -> bool:
    return bool(extent(row) and _NOTE.match(str(filled(row)[0])))
