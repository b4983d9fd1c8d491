"""The pictures of a trendline, and of several compared."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import Regression
from kaiki.models.linear import LinearFit
from kaiki.models.trendlines.fit import Trendline
from kaiki.numeric.lanes import Floats
from kaiki.report.density import Cloud
from kaiki.report.document import Inline, Math, Number
from kaiki.report.figure import Axis, Figure, Layer, Line, Panel
from kaiki.report.linear_figures import fit_title
from kaiki.report.scatter import MOST_MARKED, along, curve_layers, guide, residual_segments, squares_panel
from kaiki.report.trendline import named_scores, trend_equation

Reach = tuple[float, float]
"""How far a curve is drawn backward and forward of the data, in units of x."""


class _Clouds(NamedTuple):
    data: Cloud
    residuals: Cloud


def trend_figures(trend: Trendline, reach: Reach) -> dict[str, Callable[[], Figure]]:
    clouds = cache(lambda: _clouds(trend))
    if trend.table is None:
        return {"fit": lambda: _curve(trend, reach, [], Message("pictures.curve_alone"))}
    figures = {"fit": lambda: _curve(trend, reach, clouds().data.layers(), Message("pictures.curve"))}
    if trend.line.sums.moments.count <= MOST_MARKED:
        figures["residuals"] = lambda: _segments(trend, clouds().data)
        if not trend.form.log_y:  # there, it is not these squares that are smallest
            figures["squares"] = lambda: _squares(trend, clouds().data)
    if trend.form.log_y:
        figures["logs"] = lambda: _on_logs(trend)
    return figures | {"residual-plot": lambda: _residual_plot(trend, clouds().residuals)}


def rivals_panel(first: Trendline, curves: Mapping[int, tuple[Inline, Regression]], reach: Reach) -> Panel:
    """The data of `first`, under each labelled curve in the colour of its key."""
    x = _span(first, reach)
    layers: list[Layer] = [
        Line(np.column_stack([x, _values(curve, x)]), series, label) for series, (label, curve) in curves.items()
    ]
    return Panel(_axes(first), [*_clouds(first).data.layers(), *layers])


def drawn_curve(fit: Regression, reach: Reach = (0, 0)) -> tuple[Floats, Floats]:
    x = _span(fit, reach)
    return x, _values(fit, x)


def _span(fit: Regression, reach: Reach) -> Floats:
    """Evenly spaced and, where the data spans decades, close enough near 0 for a power or a logarithm."""
    ((low, high),) = fit.ranges.values()
    decades = np.geomspace(low, high, 60) if 0 < low * 100 < high else ()
    return np.unique([*along(low - reach[0], high + reach[1]), low, high, *decades])


def _values(fit: Regression, x: Floats) -> Floats:
    return fit.mean_at(fit.along(x), errors=False)[0]


def _axes(trend: Trendline) -> Sequence[Axis]:
    return [Axis(trend.form.x, trend.axes.get(trend.form.x)), Axis(trend.response)]


def _clouds(fit: Trendline | LinearFit) -> _Clouds:
    clouds = _Clouds(Cloud(), Cloud())
    for part in fit.replay():
        x, y = (column.values for column in part.rows.variables)
        clouds.data.add([x, np.where(np.isnan(part.residuals), np.nan, y)], part.batch.positions())
        clouds.residuals.add([part.fitted, part.residuals], part.batch.positions())
    return clouds


def _title(trend: Trendline) -> Inline:
    name, score = named_scores(trend)[0]
    equation = trend_equation(trend, 4)
    if np.isnan(score):
        return equation
    return Math(r"#equation \quad (#name = #score)", equation=equation, name=name, score=Number(score, 4))


def _curve(trend: Trendline, reach: Reach, data: list[Layer], caption: Message) -> Figure:
    x, ((low, high),) = _span(trend, reach), trend.ranges.values()
    y, *limits = trend.predict(trend.along(x))
    curve = np.column_stack([x, y])
    beyond = [curve[side] for side, length in zip((x <= low, x >= high), reach) if length]
    forecasts = [Line(part, "guide", "" if k else Message("trend.forecast")) for k, part in enumerate(beyond)]
    layers = [
        *data,
        *curve_layers(x, y, (limits[0], limits[1]), (limits[2], limits[3]), trend.level),
        *forecasts,
    ]
    return Figure([Panel(_axes(trend), layers, _title(trend))], caption)


def _segments(trend: Trendline, data: Cloud) -> Figure:
    segments = residual_segments(data.at, _values(trend, data.at[:, 0]))
    layers = [*data.layers(), *curve_layers(*drawn_curve(trend)), segments]
    return Figure([Panel(_axes(trend), layers, _title(trend))], Message("pictures.segments"))


def _squares(trend: Trendline, data: Cloud) -> Figure:
    key = "pictures.weighted_rss" if trend.weighting.kind else "pictures.rss"
    fitted, curve = _values(trend, data.at[:, 0]), curve_layers(*drawn_curve(trend))
    panel = squares_panel(_axes(trend), data.at, fitted, curve, Message(key, value=trend.goodness.rss))
    return Figure([panel], Message("pictures.squares"))


def _on_logs(trend: Trendline) -> Figure:
    line, cloud = trend.line, _clouds(trend.line).data
    ends = _values(line, np.array(trend.ranges[trend.form.x]))
    axes = [Axis(line.names[-1]) if trend.form.log_x else _axes(trend)[0], Axis(line.response)]
    layers = [*cloud.layers(), *curve_layers(np.array([cloud.low[0], cloud.high[0]]), ends)]
    return Figure([Panel(axes, layers, fit_title(line))], Message("trend.logs_caption"))


def _residual_plot(trend: Trendline, cloud: Cloud) -> Figure:
    axes = [Axis(Message("linear.predicted", name=trend.response)), Axis(Message("pictures.residual"))]
    layers = [*cloud.layers(), guide((cloud.low[0], 0), (cloud.high[0], 0))]
    return Figure([Panel(axes, layers)], Message("pictures.residual_plot"))
