"""The pictures of a curve fit."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kaiki.messages import Message
from kaiki.models.curves.fit import CurveFit
from kaiki.numeric.numbers import Numbers
from kaiki.report.curve import curve_equation, curve_title, fitted_right_side
from kaiki.report.document import Inline, Math
from kaiki.report.expression import typeset
from kaiki.report.figure import Axis, Figure, Layer, Panel, Points, Segments
from kaiki.report.scatter import MOST_MARKED, along, curve_layers, guide
from kaiki.tables.table import Batch

_POINTS_ON_CURVE = 1001
_LONGEST_TITLE = 70


def curve_figures(fit: CurveFit) -> dict[str, Callable[[], Figure]]:
    figures: dict[str, Callable[[], Figure]] = {}
    if len(fit.predictors) == 1:
        low, high = fit.ranges[fit.predictors[0]]
        figures["fit"] = partial(_curve, fit, False)
        if 0 < 30 * low < high and not fit.axes:
            figures["log-x"] = partial(_curve, fit, True)
    elif fit.source:
        figures["fit"] = partial(_observed, fit)
    return figures | ({"residuals": partial(_residuals, fit)} if fit.source else {})


def _curve(fit: CurveFit, logarithmic: bool) -> Figure:
    [(name, ends)] = fit.ranges.items()
    across = along(*(np.log10(ends) if logarithmic else ends), _POINTS_ON_CURVE)
    at = fit.predict(Batch(range(len(across)), {name: Numbers(10**across if logarithmic else across)}, {}))
    layers = curve_layers(across, at.fit, (at.ci_low, at.ci_high), (at.pi_low, at.pi_high), fit.level)
    if fit.source:
        (batch, sample, *_), _ = fit.replay()
        points = np.column_stack(
            [np.log10(sample.variables[0]) if logarithmic else sample.variables[0], sample.y]
        )
        if fit.weighting.kind == "sigma" and sample.roots is not None and len(points) <= MOST_MARKED:
            bars = np.outer(1 / sample.roots, [0, 1])
            layers.append(Segments(points - bars, points + bars, "data"))
        layers.append(Points(points, rows=batch.positions()))
    axis = Axis(Math(r"\log_{10} #x", x=name)) if logarithmic else Axis(name, fit.axes.get(name))
    return Figure([Panel([axis, Axis(fit.response)], layers, _title(fit))], curve_title(fit))


def _observed(fit: CurveFit) -> Figure:
    rows, fitted = fit.replay()
    layers: list[Layer] = [
        guide([fitted.min()] * 2, [fitted.max()] * 2),
        Points(np.column_stack([fitted, rows.sample.y]), rows=rows.batch.positions()),
    ]
    axes = [Axis(Message("linear.predicted", name=fit.response)), Axis(fit.response)]
    return Figure([Panel(axes, layers, _title(fit))], curve_title(fit))


def _residuals(fit: CurveFit) -> Figure:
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
    if fit.curve.right is None:
        return curve_equation(fit)
    if len(str(fit.curve.right)) > _LONGEST_TITLE:
        return ""
    return Math("#y = #right", y=typeset(fit.curve.left), right=fitted_right_side(fit, 4))
