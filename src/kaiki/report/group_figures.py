"""Pictures of many fits at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from kaiki.messages import Message
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Inline
from kaiki.report.figure import Axis, Figure, Layer, Line, Panel, Points

MOST_PANELS = 6
_MOST_VERTICES = 4000


def overlaid(figures: Mapping[str, Figure]) -> Figure:
    """The data and the fit of each figure's first panel, in a colour of their own."""
    panels = [figure.panels[0] for figure in figures.values()]
    layers: list[Layer] = []
    for series, (label, panel) in enumerate(zip(figures, panels)):
        own = [layer for layer in panel.layers if getattr(layer, "role", None) in ("data", "outlier", "fit")]
        layers += [
            layer._replace(role=series, label="" if place else label)  # type: ignore[call-arg]
            for place, layer in enumerate(own)
        ]
    return Figure([panels[0]._replace(layers=layers, title="")])


def coefficient_paths(
    names: Sequence[Inline], rows: Floats, values: Floats, series: Mapping[str, np.ndarray]
) -> Figure:
    """Each coefficient against the window's last row. `series` picks each group's windows."""
    panels = []
    for name, column in list(zip(names, values.T))[:MOST_PANELS]:
        layers = [
            Line(_thinned(rows[picked], column[picked]), role, label)
            for role, (label, picked) in enumerate(series.items())
        ]
        panels.append(Panel([Axis(Message("groups.row")), Axis(name)], layers))
    return Figure(panels)


def coefficient_spread(names: Sequence[Inline], n: Floats, values: Floats) -> Figure:
    """Each coefficient against the size of its group, for more groups than can be told apart."""
    return Figure(
        [
            Panel(
                [Axis(Message("linear.n")), Axis(name)],
                [Points(np.column_stack([n, column])[~np.isnan(column)])],
            )
            for name, column in list(zip(names, values.T))[:MOST_PANELS]
        ]
    )


def _thinned(x: Floats, y: Floats) -> Floats:
    """Keeps the lowest and highest point of each stretch, so that spikes stay visible."""
    points = np.column_stack([x, y])[~np.isnan(y)]
    if len(points) <= _MOST_VERTICES:
        return points
    stretches = np.array_split(points, _MOST_VERTICES // 2)
    return np.concatenate([each[sorted((each[:, 1].argmin(), each[:, 1].argmax()))] for each in stretches])
