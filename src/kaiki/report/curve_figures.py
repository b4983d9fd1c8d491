"""The pictures of a curve fit."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.curves.fit import CurveFit
from kaiki.numeric.lanes import Floats
from kaiki.report.curve import curve_equation, curve_title, fitted_right_side
from kaiki.report.document import Inline, Math
from kaiki.report.expression import typeset
from kaiki.report.figure import Axis, Figure, Layer, Panel, Points, Segments
from kaiki.report.scatter import MOST_MARKED, along, curve_layers, guide, residual_segments, squares_panel

_POINTS_ON_CURVE = 1001
_LONGEST_TITLE = 70


def curve_figures(fit: CurveFit) -> dict[str, Callable[[], Figure]]:
    figures: dict[str, Callable[[], Figure]] = {}
    if len(fit.predictors) == 1:
        low, high = fit.ranges[fit.predictors[0]]
        figures["fit"] = partial(_curve, fit, False)
        if 0 < 30 * low < high and not fit.axes:
            figures["log-x"] = partial(_curve, fit, True)
        if fit.source and len(fit.source.rows.sample.y) <= MOST_MARKED:
            figures |= {"residuals": partial(_residuals, fit), "squares": partial(_squares, fit)}
    elif fit.source:
        figures["observed"] = partial(_observed, fit)
    return figures | ({"residual-plot": partial(_residual_plot, fit)} if fit.source else {})


def _curve(fit: CurveFit, logarithmic: bool) -> Figure:
    [(name, ends)] = fit.ranges.items()
    low, high = np.log10(ends) if logarithmic else ends
    across = along(low, high, _POINTS_ON_CURVE)
    at = fit.predict(fit.along(10**across if logarithmic else across))
    layers = curve_layers(across, at.fit, (at.ci_low, at.ci_high), (at.pi_low, at.pi_high), fit.level)
    if fit.source:
        (batch, ([x, *_], y, roots), *_), _ = fit.replay()
        points = np.column_stack([np.log10(x) if logarithmic else x, y])
        if fit.weighting.kind == "sigma" and roots is not None and len(y) <= MOST_MARKED:
            bars = np.outer(1 / roots, [0, 1])
            layers.append(Segments(points - bars, points + bars, "data"))
        layers.append(Points(points, rows=batch.positions()))
    axis = Axis(Math(r"\log_{10} #x", x=name)) if logarithmic else Axis(name, fit.axes.get(name))
    return Figure([Panel([axis, Axis(fit.response)], layers, _title(fit))], curve_title(fit))


def _residuals(fit: CurveFit) -> Figure:
    panel, line, points, fitted = _bare_curve(fit)
    return Figure([panel._replace(layers=[line, residual_segments(points.at, fitted), points])])


def _squares(fit: CurveFit) -> Figure:
    panel, line, points, fitted = _bare_curve(fit)
    return Figure([squares_panel(panel.axes, points.at, fitted, [line], panel.title)])


def _bare_curve(fit: CurveFit) -> tuple[Panel, Layer, Any, Floats]:
    [panel] = _curve(fit, False).panels
    return panel, panel.layers[0], panel.layers[-1], fit.replay()[1]


def _observed(fit: CurveFit) -> Figure:
    rows, fitted = fit.replay()
    layers: list[Layer] = [
        guide([fitted.min()] * 2, [fitted.max()] * 2),
        Points(np.column_stack([fitted, rows.sample.y]), rows=rows.batch.positions()),
    ]
    axes = [Axis(Message("linear.predicted", name=fit.response)), Axis(fit.response)]
    return Figure([Panel(axes, layers, _title(fit))], curve_title(fit))


def _residual_plot(fit: CurveFit) -> Figure:
    rows, across = fit.replay()
    residuals, axis = rows.sample.y - across, Axis(Message("linear.predicted", name=fit.response))
    if len(fit.predictors) == 1:
        across, axis = rows.sample.variables[0], Axis(fit.predictors[0], fit.axes.get(fit.predictors[0]))
    weighted = fit.weighting.kind in ("weights", "sigma")
    points = np.column_stack([across, rows.sample.weigh(residuals) if weighted else residuals])
    layers: list[Layer] = [
        guide([across.min(), 0], [across.max(), 0]),
        Points(points, rows=rows.batch.positions()),
    ]
    label = Message("curves.weighted_residual" if weighted else "pictures.residual")
    return Figure([Panel([axis, Axis(label)], layers)], Message("curves.residuals_caption"))


def _title(fit: CurveFit) -> Inline:
    if fit.axes:  # beside an axis of dates, the equation's numbers would be read as years
        return curve_title(fit)
    if fit.curve.right is None:
        return curve_equation(fit)
    if len(str(fit.curve.right)) > _LONGEST_TITLE:
        return ""
    return Math("#y = #right", y=typeset(fit.curve.left), right=fitted_right_side(fit, 4))
