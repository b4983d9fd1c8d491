"""Textbook tables that run sideways, with x in one row and y in the next."""

import re
from collections.abc import Sequence
from copy import copy
from itertools import zip_longest

from kaiki.errors import DataError
from kaiki.tables.cells import cell_kind, cell_text
from kaiki.tables.header import are_years
from kaiki.tables.options import Options
from kaiki.tables.sheet import Row, Sheet, extent, filled, is_empty, is_rule, is_value, is_word, weight

MOST_SIDEWAYS_ROWS = 30
_NAME_AND_VALUE = re.compile(r"\s*([^\W\d][^:=：]*?)\s*[:=：]\s*(\S+)\s*")


def turned_upright(sheet: Sheet, options: Options) -> Sheet | None:
    """The sheet transposed, if each of its variables is a row."""
    is_short = sheet.whole and len(sheet.head) <= MOST_SIDEWAYS_ROWS
    is_open = options.sideways is None and options.header is None and not options.names
    if not (options.sideways or (is_short and is_open)):
        return None
    rows = sheet.head[options.skip : len(sheet.head) - (options.footer or 0)]
    rows = [_name_apart(row) for row in rows if len(filled(row)) > 1 and not is_rule(row)]
    longest = max(map(extent, rows), default=0)
    rows = [row for row in rows if weight(row) >= 1 or extent(row) == longest]
    if not options.sideways and not _runs_sideways(rows):
        return None
    rows = _unwrapped(rows)
    if sheet.separator == " " and len(set(map(extent, rows))) > 1:
        raise DataError("tables.uneven_sideways", file=sheet.name)
    turned = copy(sheet)
    turned.head = [list(cells) for cells in zip_longest(*rows, fillvalue="")]
    return turned


def _name_apart(row: Row) -> Row:
    """In "x: 1, 2, 3" the first cell holds both."""
    match = _NAME_AND_VALUE.fullmatch(str(row[0]))
    return [*match.groups(), *row[1:]] if match and is_value(match[2]) else row


def _unwrapped(rows: list[Row]) -> list[Row]:
    """A table too long for the page goes on below, under the same names."""
    names = [row[0] for row in rows]
    count = len(set(names))
    bands = [rows[start : start + count] for start in range(0, len(rows), count or 1)]
    is_wrapped = count > 1 and names == names[:count] * len(bands) and all(map(is_word, names))
    if not is_wrapped or any(len(set(map(len, band))) > 1 for band in bands):
        return rows
    return [[name, *(cell for band in bands for cell in band[at][1:])] for at, name in enumerate(names[:count])]


def _runs_sideways(rows: Sequence[Row]) -> bool:
    """Each row has a name and then more values than there are rows; or there are just two long rows."""
    margin = min((list(map(is_empty, row)).index(False) for row in rows), default=0)
    rows = [row[margin:] for row in rows]
    if len(rows) < 2 or (count := extent(rows[0]) - 1) <= len(rows):
        return False
    if all(cell_kind(cell) != "text" for row in rows for cell in row):
        return len(rows) == 2 and count >= 4
    tops = [cell_text(cell).strip() for cell in filled(rows[0][1:])]
    if len(rows) > 3 and are_years(tops):
        return False
    if count > 3 and _are_serial(tops):
        rows = rows[1:]
    return all(is_word(row[0]) and 2 * sum(map(is_value, row[1:])) > count for row in rows)


def _are_serial(tops: Sequence[str]) -> bool:
    """A, B, C or 1月, 2月: the marks of cases, not the names of variables."""
    is_lettered = tops[0] in "AＡ①ア" and all(len(top) == 1 for top in tops[:-2])
    return is_lettered or all(top[0].isdigit() for top in tops[:-1])
