"""The four usual plots of a least-squares fit's residuals, from one pass in bounded memory."""

from statistics import NormalDist

import numpy as np

from kaiki.messages import Message
from kaiki.models.diagnostics import influence
from kaiki.models.linear import LinearFit
from kaiki.models.passes import precisions, repeats
from kaiki.numeric.lanes import Floats
from kaiki.report.density import MOST_POINTS, Cloud
from kaiki.report.document import Inline
from kaiki.report.figure import Axis, Figure, Layer, Line, Panel, Points, Text
from kaiki.report.scatter import along, guide

_LABELLED = 3
_STEPS_A_UNIT = 128  # of asinh(residual), to which many residuals are rounded: finer than a picture shows


def diagnostic_figure(fit: LinearFit) -> Figure:
    residuals, spread, leverage = Cloud(), Cloud(), Cloud()
    values, counts = np.empty((2, 0))
    for part in fit.replay(leverage=True):
        rows, measures = part.batch.positions(), influence(fit, part)
        residuals.add([part.fitted, part.residuals * np.sqrt(precisions(fit, part))], rows)
        spread.add([part.fitted, np.sqrt(abs(measures.standardised))], rows)
        leverage.add([measures.leverage, measures.standardised], rows)
        known = np.isfinite(measures.standardised)
        values, counts = _condensed(
            np.append(values, measures.standardised[known]), np.append(counts, repeats(fit, part)[known])
        )
    fitted, scaled = Message("linear.predicted", name=fit.response), Message("diagnostics.standardised")
    weighted = fit.weighting.kind in ("weights", "sigma")
    residual = Message("diagnostics.weighted_residual" if weighted else "pictures.residual")
    zero = guide((residuals.low[0], 0), (residuals.high[0], 0))
    return Figure(
        [
            _panel("diagnostics.plot_residuals", fitted, residual, [*_labelled(residuals), zero]),
            _panel("diagnostics.plot_normal", Message("diagnostics.quantile"), scaled, _normal(values, counts)),
            _panel("diagnostics.plot_spread", fitted, Message("diagnostics.root_standardised"), _labelled(spread)),
            _panel(
                "diagnostics.plot_leverage",
                Message("diagnostics.leverage"),
                scaled,
                [*_labelled(leverage, by_cook=True), *_cook_contours(leverage, fit.rank)],
            ),
        ],
        Message("diagnostics.plots"),
    )


def _panel(title: str, x: Inline, y: Inline, layers: list[Layer]) -> Panel:
    return Panel([Axis(x), Axis(y)], layers, Message(title))


def _labelled(cloud: Cloud, by_cook: bool = False) -> list[Layer]:
    """The points, with the row numbers of the few that stand out most."""
    x, y = cloud.at.T
    far = np.argsort(y * y * x / (1 - x) if by_cook else abs(y))[-_LABELLED:]
    beside = x + np.where(x > x.mean(), -0.05, 0.05) * np.ptp(x)
    return [*cloud.layers(), *(Text((beside[k], y[k]), str(cloud.rows[k] + 1)) for k in far)]


def _condensed(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    if len(values) <= MOST_POINTS:
        return values, counts
    steps, codes = np.unique(np.rint(np.arcsinh(values) * _STEPS_A_UNIT), return_inverse=True)
    return np.sinh(steps / _STEPS_A_UNIT), np.bincount(codes, counts).astype(float)


def _normal(values: Floats, counts: Floats) -> list[Layer]:
    order = values.argsort()
    shares = (counts[order].cumsum() - counts[order] / 2) / counts.sum()
    quantiles = list(map(NormalDist().inv_cdf, shares.tolist()))
    return [
        Points(np.column_stack([quantiles, values[order]])),
        guide([quantiles[0]] * 2, [quantiles[-1]] * 2),
    ]


def _cook_contours(cloud: Cloud, rank: int) -> list[Layer]:
    """Where Cook's distance is 0.5, as far as that is near the points."""
    h = along(cloud.high[0] / 100, min(cloud.high[0] * 1.05, 1)).clip(1e-300)
    residual = np.sqrt(0.5 * rank * (1 - h) / h)
    near = residual < 1.1 * max(cloud.high[1], -cloud.low[1])
    labels: dict[int, Inline] = {1: Message("diagnostics.cook_contour"), -1: ""}
    lines = [Line(np.column_stack([h, sign * residual])[near], "guide", name) for sign, name in labels.items()]
    return [*lines] if near.any() else []
