"""The pictures of a linear fit. One pass over the rows, made when the first is drawn, serves them all."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.models.pair_sums import PairSums
from kaiki.numeric.lanes import Floats
from kaiki.numeric.numbers import Numbers
from kaiki.report.density import Cloud
from kaiki.report.document import Inline, Math, Number
from kaiki.report.figure import Axis, Band, Figure, Layer, Line, Panel, Segments, Surface
from kaiki.report.linear import linear_equation
from kaiki.report.scatter import MOST_MARKED, along, curve_layers, guide, residual_segments, squares_panel
from kaiki.report.zones import standardised_zones, zones
from kaiki.tables.table import Batch, Labels

_MOST_LEVELS, _MOST_BANDED_LEVELS = 16, 4
_MESH = 13


def linear_figures(fit: LinearFit) -> dict[str, Callable[[], Figure]]:
    pictures, figures = _Pictures(fit), {}
    if fit.table is None:  # only the sums are left
        drawable = len(fit.predictors) == 1 and not fit.levels and fit.ranges
        return {"fit": pictures.curve_alone} if drawable else {}
    if pictures.by_level:
        figures["fit"] = pictures.levels
    elif len(fit.predictors) == 2 and not fit.levels:
        figures["fit"] = pictures.surface
    elif len(fit.predictors) == 1 and not fit.levels:
        figures["fit"] = pictures.curve
        if pictures.marked:
            figures |= {"residuals": pictures.segments, "squares": pictures.squares}
        if fit.design.is_line and fit.design.variables[0].op == "name" and not np.isnan(fit.r):
            figures |= {
                "zones": lambda: pictures.zoned(zones),
                "standardised": lambda: pictures.zoned(standardised_zones),
            }
    if len(fit.predictors) != 1 or fit.levels:
        figures["observed"] = pictures.observed
    return figures | {"residual-plot": pictures.residual_plot}


def fitted_curve(fit: LinearFit, low: float, high: float) -> list[Layer]:
    """The curve and its bands, for a fit with one predictor."""
    x = along(low, high)
    y, *limits = fit.predict(_batch(fit, [x]))
    return curve_layers(x, y, (limits[0], limits[1]), (limits[2], limits[3]), fit.level)


def fit_title(fit: LinearFit) -> Inline:
    r_squared = fit.goodness.r_squared
    score = Math("R^2 = #value", value=Number(r_squared, 4))
    if fit.levels or len(fit.names) > 6:
        return score
    equation = linear_equation(fit, 4)
    return equation if np.isnan(r_squared) else Math(r"#equation \quad (#score)", equation=equation, score=score)


def _batch(fit: LinearFit, columns: Sequence[Floats], levels: Mapping[str, Any] = {}) -> Batch:
    """New points, blank where a transform such as 1/x is undefined."""
    size = len(columns[0])
    labels = {name: Labels(np.zeros(size, np.int64), [level]) for name, level in levels.items()}
    batch = Batch(range(size), dict(zip(fit.predictors, map(Numbers, columns))), labels)
    undefined = np.any([np.isinf(variable.values) for variable in fit.design.values(batch, response=False)], axis=0)
    blanked = [Numbers(np.where(undefined, np.nan, column)) for column in columns]
    return batch._replace(numbers=dict(zip(fit.predictors, blanked)))


class _Rows:
    """What the pictures need of the rows, thinned."""

    def __init__(self, fit: LinearFit, by_level: bool, marked: bool) -> None:
        spatial = by_level or (len(fit.predictors) in (1, 2) and not fit.levels)
        levels = next(iter(fit.levels.values())) if by_level else [None]
        self.data = {level: Cloud(len(fit.predictors) + 1) for level in levels if spatial}
        self.observed, self.residuals = Cloud(), Cloud()
        self.fitted, self.weights = np.empty(0), np.empty(0)
        for part in fit.replay():
            used = ~np.isnan(part.residuals)
            rows, y = part.batch.positions(), np.where(used, part.rows.variables[-1].values, np.nan)
            self.residuals.add([part.fitted, part.residuals], rows)
            if len(fit.predictors) != 1 or fit.levels:
                self.observed.add([part.fitted, y], rows)
            for level, cloud in self.data.items():
                own = _rows_of(part.batch, level) if by_level else slice(None)
                cloud.add([*(part.batch.numbers[name].values[own] for name in fit.predictors), y[own]], rows[own])
            if marked:
                self.fitted = np.append(self.fitted, part.fitted[used])
                self.weights = np.append(self.weights, () if part.rows.weights is None else part.rows.weights[used])


def _rows_of(batch: Batch, level: Any) -> Any:
    ((codes, levels),) = batch.labels.values()
    return np.flatnonzero(codes == (levels.index(level) if level in levels else len(levels)))


class _Pictures:
    def __init__(self, fit: LinearFit) -> None:
        self.fit = fit
        self.marked = fit.solution.moments.count <= MOST_MARKED
        sizes = [len(levels) for levels in fit.levels.values()]
        self.by_level = len(fit.predictors) == len(sizes) == 1 and sizes[0] <= _MOST_LEVELS
        self.axes = [*(Axis(name, fit.axes.get(name)) for name in fit.predictors), Axis(fit.response)]
        self.predicted = Axis(Message("linear.predicted", name=fit.response))

    @cached_property
    def rows(self) -> _Rows:
        return _Rows(self.fit, self.by_level, self.marked)

    @property
    def cloud(self) -> Cloud:
        return self.rows.data[None]

    def curve(self) -> Figure:
        layers = [*self.cloud.layers(), *self._curve()]
        if self.fit.weighting.kind == "sigma" and self.marked:
            reach = np.outer(self.rows.weights**-0.5, (0, 1))
            layers.append(Segments(self.cloud.at - reach, self.cloud.at + reach, "data", Math(r"\pm\sigma")))
        return Figure([Panel(self.axes, layers, fit_title(self.fit))], Message("pictures.curve"))

    def curve_alone(self) -> Figure:
        layers = fitted_curve(self.fit, *self.fit.ranges[self.fit.predictors[0]])
        return Figure([Panel(self.axes, layers, fit_title(self.fit))], Message("pictures.curve_alone"))

    def segments(self) -> Figure:
        layers = [*self.cloud.layers(), self._curve()[0], residual_segments(self.cloud.at, self.rows.fitted)]
        return Figure([Panel(self.axes, layers, fit_title(self.fit))], Message("pictures.segments"))

    def squares(self) -> Figure:
        weighted = self.fit.weighting.kind is not None
        title = Message("pictures.weighted_rss" if weighted else "pictures.rss", value=self.fit.goodness.rss)
        panel = squares_panel(self.axes, self.cloud.at, self.rows.fitted, self._curve()[:1], title)
        return Figure([panel], Message("pictures.squares"))

    def zoned(self, draw: Callable[[Cloud, PairSums, Sequence[Axis]], Figure]) -> Figure:
        return draw(self.cloud, PairSums.of(self.fit.sums.moments, 1, 2), self.axes)

    def levels(self) -> Figure:
        layers: list[Layer] = []
        (category,) = self.fit.levels
        for series, (level, cloud) in enumerate(self.rows.data.items()):
            x = along(cloud.low[0], cloud.high[0])
            y, low, high, _, _ = self.fit.predict(_batch(self.fit, [x], {category: level}))
            layers += [*cloud.layers(series, f"{category} = {level}"), Line(np.column_stack([x, y]), series)]
            if len(self.rows.data) <= _MOST_BANDED_LEVELS:
                layers.append(Band(x, low, high, series))
        return Figure([Panel(self.axes, layers, fit_title(self.fit))], Message("pictures.levels", name=category))

    def surface(self) -> Figure:
        across, deep = np.meshgrid(*(along(self.cloud.low[k], self.cloud.high[k], _MESH) for k in (0, 1)))
        heights, _ = self.fit.mean_at(_batch(self.fit, [across.ravel(), deep.ravel()]), errors=False)
        layers = [
            *self.cloud.layers(),
            Surface(np.stack([across, deep, heights.reshape(across.shape)], axis=-1)),
        ]
        if self.marked:
            layers.append(residual_segments(self.cloud.at, self.rows.fitted))
        return Figure([Panel(self.axes, layers, fit_title(self.fit))], Message("pictures.surface"))

    def observed(self) -> Figure:
        cloud = self.rows.observed
        low, high = cloud.low.min(), cloud.high.max()
        layers = [*cloud.layers(), Line(np.array([[low, low], [high, high]]), "fit", Math(r"y = \hat y"))]
        panel = Panel([self.predicted, self.axes[-1]], layers, fit_title(self.fit))
        return Figure([panel], Message("pictures.observed"))

    def residual_plot(self) -> Figure:
        cloud = self.rows.residuals
        layers = [*cloud.layers(), guide((cloud.low[0], 0), (cloud.high[0], 0))]
        panel = Panel([self.predicted, Axis(Message("pictures.residual"))], layers)
        return Figure([panel], Message("pictures.residual_plot"))

    def _curve(self) -> list[Layer]:
        return fitted_curve(self.fit, self.cloud.low[0], self.cloud.high[0])
