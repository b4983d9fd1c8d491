"""Chooses a result's picture, and lays over it what the page's switches ask for."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from kaiki.messages import Message
from kaiki.report.document import series
from kaiki.report.figure import Band, Density, Figure, Layer, Line, Panel, Points, Rectangles
from kaiki.report.shape import equations
from kaiki.results.base import Result
from kaiki.results.shape import ShapeFit
from kaiki.tables import Table
from kaiki.tables.combine import gather

_OVERLAYS = ("residuals", "squares", "zones")
_MAGNIFIED = "form"


class Picture(NamedTuple):
    figure: Figure
    view: str
    views: list[str]
    switches: list[str]
    """Those that apply to this view."""

    @property
    def shows_data(self) -> bool:
        """Whether a point's place on an axis that names a column is its value in that column."""
        return self.view != _MAGNIFIED


def picture_of(result: Result, view: str | None, switched_on: Collection[str]) -> Picture | None:
    figures = result.figures()
    overlays = [kind for kind in _OVERLAYS if kind in figures and "fit" in figures]
    views = sorted((kind for kind in figures if kind not in overlays), key=lambda kind: kind != "scatter")
    if not views:
        return None
    view = view if view in views else views[0]
    figure = figures[view]()
    if isinstance(result, ShapeFit) and view == "fit":
        title = series(equations(result.record), r",\quad")
        figure = figure._replace(panels=[panel._replace(title=title) for panel in figure.panels])
    switches = ["bands"] if any(isinstance(layer, Band) for layer in figure.panels[0].layers) else []
    switches += overlays if view == "fit" else []
    for switch in switches:
        if switch == "bands" and switch not in switched_on:
            figure = Figure([_without_bands(panel) for panel in figure.panels], figure.caption)
        elif switch != "bands" and switch in switched_on:
            figure = _overlaid(figure, figures[switch]())
    return Picture(figure, view, views, switches)


def _without_bands(panel: Panel) -> Panel:
    return panel._replace(layers=[layer for layer in panel.layers if not isinstance(layer, Band)])


def _overlaid(figure: Figure, over: Figure) -> Figure:
    """The other figure's own marks, with its title as their label and its caption."""
    panel, other = figure.panels[0], over.panels[0]
    marks = [layer for layer in other.layers if not _is_shared(layer)]
    if other.equal:
        marks = [m._replace(label=other.title) if isinstance(m, Rectangles) else m for m in marks]
        panel = panel._replace(equal=True, stretch=other.stretch)
    return Figure([panel._replace(layers=[*marks, *panel.layers])], over.caption)


def _is_shared(layer: Layer) -> bool:
    return isinstance(layer, Points | Density) or (isinstance(layer, Line) and layer.role == "fit")


def with_excluded(figure: Figure, table: Table, rows: Collection[int]) -> Figure:
    """Rows that were left out stay in sight, so that a click can bring them back."""

    def marked(panel: Panel) -> Panel:
        names = axis_columns(panel, table)
        if None in names or not any(isinstance(layer, Points) for layer in panel.layers):
            return panel
        columns = [name for name in names if name]
        batch = gather(table, list(dict.fromkeys(columns))).take(np.array(sorted(rows)))
        at = np.column_stack([batch.numbers[name].floats() for name in columns])
        known = np.isfinite(at).all(axis=1)
        ghosts = Points(at[known], "guide", Message("web.left_out"), batch.positions()[known])
        return panel._replace(layers=[*panel.layers, ghosts])

    return figure._replace(panels=[marked(panel) for panel in figure.panels]) if rows else figure


def with_answers(figure: Figure, result: dict[str, Any]) -> Figure:
    """Marks the predictions and the inversions of a result's JSON on its curve."""
    panel = figure.panels[0]
    time = panel.axes[0].time
    found = [(each["at"], each["fit"]) for each in result["predictions"]]
    found += [(each["x"], each["y"]) for each in result["inversions"]]
    at = [(time.number(x) if time else x, y) for x, y in found if None not in (x, y)]
    marks = [Points(np.array(at, float), "outlier", Message("web.answer"))] if at else []
    return figure._replace(panels=[panel._replace(layers=[*panel.layers, *marks])])


def axis_columns(panel: Panel, table: Table) -> list[str | None]:
    return [axis.label if isinstance(axis.label, str) and axis.label in table.names else None for axis in panel.axes]
