"""A Document as a worksheet. Numbers stay numbers, at full precision, and text is never a formula."""

import io
import math
from collections.abc import Sequence
from typing import Any

from kaiki.render import text
from kaiki.render.inline import filled, width
from kaiki.render.numerals import is_number
from kaiki.report.document import Block, Document, Equation, Facts, Grid, Heading, Inline, Number
from kaiki.report.figure import Figure

_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True},
    "header": {"bold": True, "top": 2, "bottom": 1, "align": "center"},
    "footer": {"top": 1},
    "equation": {"font_name": "Consolas"},
    "percent": {"num_format": "0.0#%"},
}
_COLUMN_WIDTHS = (14, 44)
_DPI, _ROWS_AN_INCH = 120, 4.8


class Sheet:
    """A new worksheet of an XlsxWriter workbook, filled from the top. `row` is the next free row."""

    def __init__(self, workbook: Any, name: Inline, lang: str) -> None:
        self.worksheet = workbook.add_worksheet(text.inline(name, lang))
        self.worksheet.fit_to_pages(1, 0)
        self.styles = {name: workbook.add_format(style) for name, style in _STYLES.items()}
        self.lang = lang
        self.row = 0
        self._widths: dict[int, int] = {}

    def write_document(self, document: Document) -> None:
        for block in document:
            self._block(block)
            self.row += 1

    def write_row(self, cells: Sequence[Inline], style: str = "plain") -> None:
        """A row of a table, whose columns widen to fit it."""
        for column, value in enumerate(cells):
            self._widen(column, width(self._cell(column, value, style)) + 2)
        self.row += 1

    def write_line(self, value: Inline, style: str = "plain") -> None:
        """A row with one cell, which may run on over the next."""
        self._cell(0, value, style)
        self.row += 1

    def _block(self, block: Block) -> None:
        match block:
            case Heading(words, level):
                self.write_line(words, "title" if level == 1 else "heading")
            case Facts(items):
                for item in items:
                    self.write_row(item)
            case Grid(header, rows, footer):
                if header:
                    self.write_row(header, "header")
                for at, row in enumerate([*rows, *footer]):
                    self.write_row(filled(row, block), "footer" if at == len(rows) else "plain")
            case Figure():
                self._figure(block)
            case _:
                for line in text.render([block], self.lang).split("\n"):
                    self.write_line(line, "equation" if isinstance(block, Equation) else "plain")

    def _cell(self, column: int, value: Any, style: str) -> str:
        """Returns the text that it wrote, if any."""
        number: Any = value.value if isinstance(value, Number) else value
        if is_number(number) and abs(number) < 1e308:
            percent = isinstance(value, Number) and value.style == "percent"
            self.worksheet.write_number(self.row, column, float(number), self.styles["percent" if percent else style])
            return ""
        words = text.inline(value, self.lang)
        write = self.worksheet.write_string if words else self.worksheet.write_blank
        write(self.row, column, words, self.styles[style])
        return words

    def _widen(self, column: int, needed: int) -> None:
        narrowest, widest = _COLUMN_WIDTHS
        needed = min(max(needed, narrowest), widest)
        if needed > self._widths.get(column, 0):
            self._widths[column] = needed
            self.worksheet.set_column(column, column, needed)

    def _figure(self, figure: Figure) -> None:
        from kaiki.render import pictures

        picture = pictures.draw(figure, self.lang)
        image = io.BytesIO(pictures.encode(picture, "png", _DPI))
        options = {"image_data": image, "description": text.description(figure, self.lang)}
        self.worksheet.insert_image(self.row, 0, "figure.png", options)
        self.row += math.ceil(picture.get_figheight() * _ROWS_AN_INCH)
        self.write_line(figure.caption)
