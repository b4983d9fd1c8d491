"""The fitted rows, gathered into whole columns, and the writing of such columns."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.models.linear import LinearFit
from kaiki.models.trendlines.fit import Trendline
from kaiki.numeric.lanes import Floats
from kaiki.render import text
from kaiki.render.xlsx import Sheet


class Listing(NamedTuple):
    rows: Floats
    """1-based, as the user counts them."""
    x: Floats
    """The first variable, after any transform."""
    y: Floats
    weights: Floats
    fitted: Floats
    residuals: Floats
    predictors: dict[str, Any]
    """The table's own columns: numbers, then categories."""

    @classmethod
    def of(cls, fit: LinearFit | Trendline) -> "Listing":
        pieces = []
        for batch, rows, fitted, residuals, _ in fit.replay():
            weights = np.ones(len(fitted)) if rows.weights is None else rows.weights
            columns = [batch.positions() + 1, rows.variables[0].floats(), rows.variables[-1].floats()]
            columns += [
                weights,
                fitted,
                residuals,
                *(batch.numbers[name].floats() for name in fit.predictors),
            ]
            columns += [np.array([*labels.levels, None], object)[labels.codes] for labels in batch.labels.values()]
            pieces.append([column[~np.isnan(residuals)] for column in columns])
        whole = [np.concatenate(column) for column in zip(*pieces)]
        return cls._make([*whole[:6], dict(zip([*fit.predictors, *fit.levels], whole[6:]))])


def print_one_page_wide(sheet: Sheet) -> None:
    sheet.worksheet.set_landscape()
    sheet.worksheet.fit_to_pages(1, 0)


def write_columns(sheet: Sheet, columns: Sequence[Any], style: Any = None) -> None:
    """Columns of equal length, from the sheet's next free row."""
    for values in zip(*(np.asarray(column).tolist() for column in columns)):
        for place, value in enumerate(values):
            write_cell(sheet, sheet.row, place, value, style)
        sheet.row += 1


def write_cell(sheet: Sheet, row: int, column: int, value: Any, style: Any = None) -> None:
    """Text stays text, whatever it looks like. A number that is undefined is Excel's #NUM!."""
    if value is None:  # a gap between tables
        return
    if isinstance(value, float | int) and not isinstance(value, bool):
        if math.isfinite(value):
            sheet.worksheet.write_number(row, column, value, style)
        else:
            sheet.worksheet.write_formula(row, column, "=#NUM!", style, "#NUM!")
    elif words := text.inline(value, sheet.lang):
        sheet.worksheet.write_string(row, column, words, style)
    else:
        sheet.worksheet.write_blank(row, column, None, style)
