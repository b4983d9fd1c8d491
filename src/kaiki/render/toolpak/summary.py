"""The Analysis ToolPak's regression sheet, cell for cell."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import estimates, ratio
from kaiki.models.linear import LinearFit
from kaiki.render.toolpak.listing import Listing, print_one_page_wide, write_cell, write_columns
from kaiki.render.xlsx import Sheet
from kaiki.report.document import Inline
from kaiki.report.linear import anova_entries

SHEET_ROWS = 1_048_576
_ROWS_ABOVE_RESIDUALS = 22  # and one for each coefficient
_NOTE_COLUMN, _NOTE_ROWS = 3, range(2, 9)
_HEADER = {"italic": True, "top": 2, "bottom": 1, "align": "center"}
_NOT_AVAILABLE = object()


def rows_that_fit(fit: LinearFit) -> int:
    return SHEET_ROWS - _ROWS_ABOVE_RESIDUALS - len(fit.layout)


def write_summary(workbook: Any, fit: LinearFit, listing: Listing | None, notes: Sequence[Inline], lang: str) -> None:
    """Notes go where the ToolPak leaves the sheet empty, beside the regression statistics."""
    if len(notes) > len(_NOTE_ROWS):
        notes = [*notes[: len(_NOTE_ROWS) - 1], Message("toolpak.more_notes")]
    sheet = _ToolPakSheet(workbook, dict(zip(_NOTE_ROWS, notes)), lang)
    sheet.write_line(Message("toolpak.summary"))
    sheet.row += 1
    sheet.table([Message("toolpak.statistics"), ""], _statistics(fit), sheet.spanning)
    sheet.cells([])
    sheet.write_line(Message("toolpak.anova"))
    sheet.table(["", *_labels("df", "ss", "ms", "f", "significance")], _anova(fit))
    sheet.row += 1
    sheet.table(_coefficient_header(fit.level), _coefficients(fit))
    if listing is not None:
        sheet.row += 3
        _write_residuals(sheet, fit, listing)


class _ToolPakSheet(Sheet):
    def __init__(self, workbook: Any, notes: Mapping[int, Inline], lang: str) -> None:
        super().__init__(workbook, Message("toolpak.sheet"), lang)
        self._notes = notes
        self.header = workbook.add_format(_HEADER)
        self.spanning = workbook.add_format(_HEADER | {"align": "center_across"})
        self.last = workbook.add_format({"bottom": 2})
        print_one_page_wide(self)
        self.worksheet.set_column(0, 0, 20)
        self.worksheet.set_column(1, 8, 17)

    def table(self, header: Sequence[Any], rows: Sequence[Sequence[Any]], style: Any = None) -> None:
        self.cells(header, style or self.header)
        for row in rows:
            self.cells([*row, *[""] * (len(header) - len(row))], self.last if row is rows[-1] else None)

    def cells(self, values: Sequence[Any], style: Any = None) -> None:
        for column, value in enumerate(values):
            if value is _NOT_AVAILABLE:
                self.worksheet.write_formula(self.row, column, "=NA()", style, "#N/A")
            else:
                write_cell(self, self.row, column, value, style)
        if self.row in self._notes:
            write_cell(self, self.row, _NOTE_COLUMN, self._notes[self.row])
        self.row += 1


def _labels(*names: str) -> list[Message]:
    return [Message(f"toolpak.{name}") for name in names]


def _statistics(fit: LinearFit) -> list[tuple[Message, float]]:
    good = fit.goodness
    values = math.sqrt(good.r_squared), good.r_squared, good.adjusted_r_squared, good.residual_sd, good.n
    return list(zip(_labels("multiple_r", "r_square", "adjusted", "standard_error", "observations"), values))


def _anova(fit: LinearFit) -> list[list[Any]]:
    labels = _labels("regression", "residual", "total")
    if not fit.is_least_squares:
        return [[label, *[_NOT_AVAILABLE] * 2] for label in labels]
    rows = [[label, *entry.values()] for label, entry in zip(labels, anova_entries(fit).values())]
    rows[0] += [fit.goodness.f, fit.goodness.f_p]
    return rows


def _coefficient_header(level: float) -> list[Any]:
    chosen = f"{100 * level:.10g}"
    limits = [
        Message(key, level=percent)
        for percent in ("95", chosen if "." in chosen else chosen + ".0")
        for key in ("toolpak.lower", "toolpak.upper")
    ]
    return ["", *_labels("coefficients", "standard_error", "t", "p"), *limits]


def _coefficients(fit: LinearFit) -> list[list[Any]]:
    """As in Excel, a redundant term has the coefficient 0 and the standard error 0."""
    redundant = np.isnan(fit.coefficients)
    values, errors = (np.where(redundant, 0.0, each) for each in (fit.coefficients, fit.std_errors))
    usual, chosen = (estimates(fit.names, values, errors, fit.df, level) for level in (0.95, fit.level))
    rows: list[list[Any]] = [[*term[1:], *other[-2:]] for term, other in zip(usual, chosen)]
    if not fit.design.intercept:
        rows.insert(0, [0, *[_NOT_AVAILABLE] * 7])
    names = [
        Message("toolpak.x_variable", place=str(place)) if _is_unnamed(fit, term.name) else term.name
        for place, term in enumerate(fit.layout[1:], 1)
    ]
    return [[name, *row] for name, row in zip([Message("toolpak.intercept"), *names], rows)]


def _is_unnamed(fit: LinearFit, name: str) -> bool:
    """Whether kaiki made the name up, for a plain array or a file with no header."""
    from_file = fit.table is not None and bool(fit.table.paths)
    return bool(re.fullmatch(r"column\d+" if from_file else r"column\d+|x\d*|y", name))


def _write_residuals(sheet: _ToolPakSheet, fit: LinearFit, listing: Listing) -> None:
    y = "Y" if _is_unnamed(fit, fit.response) else fit.response
    good, counted = fit.goodness, fit.weighting.kind == "counts"
    spread = good.residual_sd * math.sqrt(ratio(good.df_residual, good.n - 1))
    standard = listing.residuals * (1 if counted else np.sqrt(listing.weights)) / (spread or np.nan)
    header = [
        Message("toolpak.observation"),
        Message("toolpak.predicted", y=y),
        *_labels("residuals", "standard_residuals"),
    ]
    order = np.argsort(listing.y, kind="stable")
    counts = listing.weights[order] if counted else np.ones(len(order))
    percentiles, gap = 100 * (np.cumsum(counts) - counts / 2) / good.n, np.full(len(order), None)
    columns = [listing.rows, listing.fitted, listing.residuals, standard, gap, percentiles, listing.y[order]]
    sheet.cells([Message("toolpak.residual_output"), *[None] * 4, Message("toolpak.probability_output")])
    sheet.row += 1
    sheet.cells([*header, None, Message("toolpak.percentile"), y], sheet.header)
    write_columns(sheet, [column[:-1] for column in columns])
    write_columns(sheet, [column[-1:] for column in columns], sheet.last)
