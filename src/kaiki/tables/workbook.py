"""xlsx, xls and ods workbooks as sheets."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.tables.names import find_name
from kaiki.tables.options import Options
from kaiki.tables.sheet import Row, Sheet, spread, weight
from kaiki.tables.source import Source

LARGEST_UNPACKED = 1 << 30
MOST_CELLS = 30_000_000


def read_sheet(source: Source, options: Options) -> Sheet:
    """The sheet that was asked for, or else the first visible one that holds a table of numbers."""
    content = source.start(LARGEST_UNPACKED)
    try:
        if content.startswith(b"PK") and _is_too_large(content):
            raise DataError("tables.large_workbook", file=source.name, size=LARGEST_UNPACKED >> 20, cells=MOST_CELLS)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets]
        if options.sheet is None:
            tried = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            tried = [find_name(options.sheet, titles, "tables.unknown_sheet")]
        sheet = _first_table(book, tried, source.name, has_merges=b"opendocument" not in content[:100])
    except (DataError, MemoryError):
        raise
    except Exception as error:  # a damaged archive raises whatever it happens to trip
        is_locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content
        is_locked = is_locked or "password" in str(error)
        raise DataError("tables.password" if is_locked else "tables.bad_workbook", file=source.name) from None
    sheet.titles = titles
    if len(tried) > 1:
        sheet.notices = [Message("tables.sheet_chosen", sheet=sheet.title, sheets=tried)]
    return sheet


def _first_table(book: CalamineWorkbook, titles: list[str], name: str, has_merges: bool) -> Sheet:
    best, most = Sheet(name, []), -1
    for title in titles:
        found = book.get_sheet_by_name(title, load_merged_cells=has_merges)
        rows = _filled_down(found.to_python(skip_empty_area=False), has_merges and found.merged_cell_ranges)
        rows_of_values = sum(weight(row) > 0 for row in spread(rows)) if rows else -1
        if rows_of_values > most:
            best, most = Sheet(name, rows), rows_of_values
            best.title = title
        if most >= 3:
            break
    return best


def _filled_down(rows: list[Any], merges: Any) -> list[Row]:
    """A label merged down several rows stands for each of them."""
    for (top, left), (bottom, _) in merges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _is_too_large(content: bytes) -> bool:
    """The reader holds every cell up to the farthest one, so a tiny file could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
            return True
        sheets = [member for member in archive.namelist() if "worksheets/" in member and member.endswith(".xml")]
        return any(_area(archive.open(sheet)) > MOST_CELLS for sheet in sheets)


def _area(stream: Any) -> int:
    """Rows times columns, up to the farthest cell of an xlsx sheet that holds something."""
    height = width = 0
    while xml := stream.read(1 << 22) + stream.readline(1 << 10):
        if places := re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*><[^/]', xml):
            letters, numbers = map(set, zip(*places))
            height = max(height, *map(int, numbers))
            last = max(letters, key=lambda column: (len(column), column))
            width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))
    return height * width
