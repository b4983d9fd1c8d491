"""The data with its fitted values and residuals, and a native scatter chart of the fit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import Regression
from kaiki.numeric.lanes import Floats
from kaiki.render.text import inline
from kaiki.render.toolpak.listing import Listing, print_one_page_wide, write_columns
from kaiki.render.xlsx import Sheet

_DATA_COLOUR, _FIT_COLOUR = "#0072b2", "#d55e00"
_MOST_LARGE_MARKERS = 500


def write_data(workbook: Any, fit: Regression, listing: Listing, curve: Callable[[Floats], Floats], lang: str) -> None:
    """With one predictor the chart has `curve(x)`. With more, it sets the observed against the fitted values."""
    sheet, columns = Sheet(workbook, Message("toolpak.data_sheet"), lang), _columns(fit, listing)
    headings, y = [heading for heading, _ in columns], len(listing.predictors) + 1
    if len(listing.predictors) == 1 and not fit.levels:
        x, points = 1, curve(columns[1][1])
    else:
        x, points = y + 1, np.array([[listing.fitted.min()] * 2, [listing.fitted.max()] * 2])
    points = points[np.isfinite(points).all(axis=1)]
    sheet.write_row(headings, "header")
    write_columns(sheet, [values for _, values in columns])
    titles = [inline(headings[column], lang) for column in (x, y)]
    chart = _chart(workbook, _series(sheet.worksheet.name, x, y, len(listing.y)), titles, len(listing.y))
    _add_fit(chart, workbook, [headings[x], Message("pictures.fit")], points, lang)
    sheet.worksheet.insert_chart(1, len(columns) + 1, chart, {"x_scale": 1.3, "y_scale": 1.3})
    sheet.worksheet.freeze_panes(1, 0)
    print_one_page_wide(sheet)


def _columns(fit: Regression, listing: Listing) -> list[tuple[Any, Any]]:
    columns: list[tuple[Any, Any]] = [
        (Message("toolpak.row"), listing.rows),
        *listing.predictors.items(),
        (fit.response, listing.y),
        (Message("toolpak.predicted", y=fit.response), listing.fitted),
        (Message("toolpak.residuals"), listing.residuals),
    ]
    if fit.weighting.kind:
        columns.append((Message("toolpak.weight"), listing.weights))
    for name, axis in fit.axes.items():
        columns.append((Message("toolpak.date", name=name), list(map(axis.text, listing.predictors[name]))))
    return columns


def _chart(workbook: Any, series: dict[str, Any], titles: list[str], count: int) -> Any:
    chart = workbook.add_chart({"type": "scatter"})
    colour, size = {"color": _DATA_COLOUR}, 6 if count <= _MOST_LARGE_MARKERS else 2
    marker = {"type": "circle", "size": size, "fill": colour, "border": colour}
    chart.add_series(series | {"marker": marker})
    axis = {"label_position": "low", "major_gridlines": {"visible": True, "line": {"color": "#e0e0e0"}}}
    # An invisible joiner keeps XlsxWriter from taking a name such as Data!A1 for a reference.
    x_title, y_title = (title.replace("!", "!\u2060") for title in titles)
    chart.set_x_axis(axis | {"name": x_title})
    chart.set_y_axis(axis | {"name": y_title})
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom"})
    return chart


def _add_fit(chart: Any, workbook: Any, header: list[Any], points: Floats, lang: str) -> None:
    """The curve's points are kept on a hidden sheet, in order of x, which the data need not be."""
    sheet = Sheet(workbook, Message("toolpak.curve_sheet"), lang)
    sheet.write_row(header, "header")
    write_columns(sheet, list(points.T))
    sheet.worksheet.hide()
    line = {"marker": {"type": "none"}, "line": {"color": _FIT_COLOUR, "width": 1.75}}
    chart.add_series(_series(sheet.worksheet.name, 0, 1, len(points)) | line)


def _series(sheet: str, x: int, y: int, count: int) -> dict[str, Any]:
    return {"name": [sheet, 0, y], "categories": [sheet, 1, x, count, x], "values": [sheet, 1, y, count, y]}
