"""A regression as Excel users know it: the Analysis ToolPak's sheet, the data with a chart, and live formulas."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.trendlines.fit import Trendline
from kaiki.numeric.lanes import Floats
from kaiki.render.toolpak.data import write_data
from kaiki.render.toolpak.deviations import MOST_LIVE_ROWS, write_deviations
from kaiki.render.toolpak.listing import Listing
from kaiki.render.toolpak.summary import SHEET_ROWS, rows_that_fit, write_summary
from kaiki.report.document import Inline, Paragraph
from kaiki.report.estimates import weighting_note
from kaiki.report.linear_figures import fitted_curve
from kaiki.report.trend_figures import Reach, drawn_curve
from kaiki.report.trendline import kind_name


def write_regression(workbook: Any, fit: LinearFit, lang: str) -> None:
    def curve(x: Floats) -> Floats:
        return fitted_curve(fit, x.min(), x.max())[0].through  # type: ignore[union-attr]

    _write(workbook, fit, fit, curve, [], lang)


def write_trendline(workbook: Any, trend: Trendline, reach: Reach, lang: str) -> None:
    """The ToolPak's sheet is that of the line that was fitted, and the data and the chart are in y."""
    form, line = trend.form, trend.line
    note = Message("toolpak.trendline", kind=kind_name(form.kind, form.degree), y=line.response)
    notes: list[Inline] = [] if form.kind == "linear" and not form.intercept else [note]
    _write(workbook, line, trend, lambda _: np.column_stack(drawn_curve(trend, reach)), notes, lang)


def _write(
    workbook: Any,
    line: LinearFit,
    shown: LinearFit | Trendline,
    curve: Callable[[Floats], Floats],
    notes: list[Inline],
    lang: str,
) -> None:
    count = line.sums.moments.count
    listing = Listing.of(line) if line.table and count <= rows_that_fit(line) else None
    has_deviations = line.design.is_line and line.design.intercept and line.is_least_squares
    if line.table is None:
        notes.append(Message("toolpak.no_rows"))
    elif listing is None:
        notes.append(Message("toolpak.too_many_rows", count=count, limit=SHEET_ROWS))
    elif has_deviations and count > MOST_LIVE_ROWS:
        notes.append(Message("toolpak.too_many_formulas", count=count, limit=MOST_LIVE_ROWS))
    notes += [line.method] if line.method else []
    notes += [note.text for note in weighting_note(line) if isinstance(note, Paragraph)]
    write_summary(workbook, line, listing, [*notes, *shown.notices], lang)
    if listing is not None:
        write_data(workbook, shown, listing if shown is line else Listing.of(shown), curve, lang)
        if has_deviations and count <= MOST_LIVE_ROWS:
            write_deviations(workbook, line, listing, lang)
