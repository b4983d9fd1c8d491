"""A Figure as the plain values that the page's chart draws. Labels are HTML; an axis has text alone."""

from typing import Any

import numpy as np

from kaiki.numeric.lanes import Floats
from kaiki.render import html, text
from kaiki.report.density import thinned
from kaiki.report.figure import Axis, Band, Density, Figure, Layer, Matrix, Panel, Points, Text
from kaiki.tables.time_axis import TimeAxis
from kaiki.web.data import File
from kaiki.web.picture import axis_columns

_TICKS = 6


def chart(figure: Figure, file: File, lang: str, movable: bool = False) -> dict[str, Any]:
    return {
        "panels": [_panel(panel, file, lang, movable) for panel in figure.panels],
        "caption": html.inline(figure.caption, lang),
        "description": text.description(figure, lang),
    }


def _panel(panel: Panel, file: File, lang: str, movable: bool) -> dict[str, Any]:
    layers = [part for whole in panel.layers for part in thinned(whole)]
    corners = np.vstack([np.empty((0, len(panel.axes))), *(_corners(layer, len(panel.axes)) for layer in layers)])
    axes = [_axis(axis, values[np.isfinite(values)], lang) for axis, values in zip(panel.axes, corners.T)]
    columns = axis_columns(panel, file.table)
    if movable and None not in columns:
        for axis, name in zip(axes, filter(None, columns)):
            axis["position"] = file.positions[name] if file.table.kind(name) == "number" else None
    return {
        "axes": axes,
        "layers": [_layer(layer, panel, file, lang) for layer in layers],
        "title": html.inline(panel.title, lang),
        "equal": panel.equal,
        "stretch": panel.stretch,
    }


def _layer(layer: Layer, panel: Panel, file: File, lang: str) -> dict[str, Any]:
    fields: dict[str, Any] = layer._asdict()
    fields |= {"type": type(layer).__name__, "label": html.inline(fields.get("label", ""), lang)}
    match layer:
        case Points(at, rows=rows):
            fields["lines"] = None if rows is None else file.data_lines[rows]
            fields["dates"] = [axis.time and list(map(axis.time.text, at[:, k])) for k, axis in enumerate(panel.axes)]
        case Density(counts):
            fields["counts"] = counts.T.astype(np.int64)
        case Text(text=words):
            fields["text"] = text.inline(words, lang)
    return fields


def _corners(layer: Layer, dimensions: int) -> Floats:
    """Points that the view must hold in order to hold the layer."""
    match layer:
        case Band(x, low, high):
            return np.column_stack([np.r_[x, x], np.r_[low, high]])
        case Matrix():
            return np.empty((0, dimensions))
    fields = layer._asdict()
    places = [fields[name] for name in fields.keys() & {"at", "through", "starts", "ends", "start", "end", "mesh"}]
    return np.vstack([np.reshape(place, (-1, dimensions)) for place in places])


def _axis(axis: Axis, values: Floats, lang: str) -> dict[str, Any]:
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    shown = {"label": text.inline(axis.label, lang), "extent": [low, high], "whole": axis.whole}
    if axis.names is not None:
        names = [text.inline(name, lang) for name in axis.names]
        shown |= {"ticks": list(range(len(names))), "names": names}
        return shown | {"extent": [-0.5, len(names) - 0.5]} if names else shown
    if axis.time is not None:
        ticks = _round_dates(axis.time, low, high)
        return shown | {"ticks": ticks, "names": list(map(axis.time.text, ticks))}
    return shown


def _round_dates(time: TimeAxis, low: float, high: float) -> list[float]:
    """Ticks in the largest unit of which the axis spans several."""
    ends = time.dates([low, high])
    for unit in "YMDhms" if ends.dtype.kind == "M" else "hms":
        first, last = ends.astype(f"{ends.dtype.kind}8[{unit}]")
        if not np.isnat(ends).any() and (count := int((last - first).astype(np.int64))) >= 3:
            dates = np.arange(first, last + 1, -(-count // _TICKS)).astype(ends.dtype)
            return time.numbers(dates).values.tolist()
    return [low, high]
