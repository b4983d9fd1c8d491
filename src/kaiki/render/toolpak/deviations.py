"""A line's table of deviations as live formulas. Each stores its value, for programs that don't recalculate."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from kaiki.formula.design import label
from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.pair_sums import PairSums
from kaiki.render.toolpak.listing import Listing, print_one_page_wide, write_cell
from kaiki.render.xlsx import Sheet
from kaiki.report.document import Inline

MOST_LIVE_ROWS = 50_000
_HEADINGS = ("x − x̄", "y − ȳ", "(x − x̄)(y − ȳ)", "(x − x̄)²", "(y − ȳ)²")


class _Live(NamedTuple):
    formula: str
    value: float | Fraction | None
    """None where the formula divides by zero."""


def write_deviations(workbook: Any, fit: LinearFit, listing: Listing, lang: str) -> None:
    """x is in column B, y in C, their deviations in D and E, the products in F to H, and any weights in I."""
    sheet, weighted = (
        Sheet(workbook, Message("toolpak.deviations_sheet"), lang),
        fit.weighting.kind is not None,
    )
    sums, total_row = PairSums.of(fit.solution.moments, 1, 2), len(listing.y) + 2
    names: list[Inline] = [
        Message("toolpak.row"),
        f"x: {label(fit.design.variables[0])}",
        f"y: {fit.response}",
    ]
    sheet.write_row([*names, *_HEADINGS, *[Message("toolpak.weight")] * weighted], "header")
    with np.errstate(all="ignore"):
        dx, dy = listing.x - float(sums.mean_x), listing.y - float(sums.mean_y)
        values = np.column_stack([dx, dy, dx * dy, dx * dx, dy * dy]).tolist()
    given = zip(*(column.tolist() for column in (listing.rows, listing.x, listing.y, listing.weights)))
    for r, ((row, x, y, weight), own) in enumerate(zip(given, values), 2):
        means = total_row + 1
        formulas = (f"B{r}-B${means}", f"C{r}-C${means}", f"D{r}*E{r}", f"D{r}^2", f"E{r}^2")
        _write(sheet, [row, x, y, *map(_Live, formulas, own), *[weight] * weighted])
    _write_totals(sheet, sums, total_row, weighted)
    sheet.row += 1
    for row in _results(fit, sums, total_row):
        _write(sheet, row)
    sheet.worksheet.set_column(0, 0, 16)
    sheet.worksheet.freeze_panes(1, 0)
    print_one_page_wide(sheet)


def _write_totals(sheet: Sheet, sums: PairSums, row: int, weighted: bool) -> None:
    def cells(letter: str) -> str:
        return f"{letter}2:{letter}{row - 1}"

    n, zero = sums.n, Fraction(0)
    totals = dict(zip("BCDEFGH", (n * sums.mean_x, n * sums.mean_y, zero, zero, sums.sxy, sums.sxx, sums.syy or zero)))
    summed = [
        _Live(f"SUMPRODUCT({cells(letter)},{cells('I')})" if weighted else f"SUM({cells(letter)})", total)
        for letter, total in totals.items()
    ]
    title = Message("toolpak.weighted_total" if weighted else "working.total")
    _write(sheet, [title, *summed, *[_Live(f"SUM({cells('I')})", n)] * weighted], "footer")
    count = f"$I{row}" if weighted else f"COUNT({cells('$B')})"
    means = [_Live(f"{letter}{row}/{count}", total / n) for letter, total in totals.items()]
    _write(sheet, [Message("working.mean"), *means])


def _results(fit: LinearFit, sums: PairSums, totals: int) -> list[list[Any]]:
    means, slope, r = totals + 1, totals + 3, totals + 5
    return [
        [Message("toolpak.slope"), _Live(f"F{totals}/G{totals}", fit.coefficients[1])],
        [Message("toolpak.intercept"), _Live(f"C{means}-B{slope}*B{means}", fit.coefficients[0])],
        [Message("linear.r"), _Live(f"F{totals}/SQRT(G{totals}*H{totals})", sums.r)],
        ["R²", _Live(f"B{r}^2", None if sums.r is None else fit.goodness.r_squared)],
    ]


def _write(sheet: Sheet, cells: Sequence[Any], style: str = "plain") -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, _Live):
            sheet.worksheet.write_formula(
                sheet.row, column, "=" + cell.formula, sheet.styles[style], _stored(cell.value)
            )
        else:
            write_cell(sheet, sheet.row, column, cell, sheet.styles[style])
    sheet.row += 1


def _stored(value: float | Fraction | None) -> float | str:
    if value is None:
        return "#DIV/0!"
    return float(value) if -1e308 < value < 1e308 else "#NUM!"
