"""The picture of covariance: the plane cut into four zones at the means, with each product as a rectangle."""

from collections.abc import Sequence

import numpy as np

from kaiki.messages import Message
from kaiki.models.pair_sums import PairSums, root
from kaiki.report.density import Cloud
from kaiki.report.document import Math, Number
from kaiki.report.figure import Axis, Density, Figure, Layer, Panel, Points, Rectangles, Text
from kaiki.report.scatter import MOST_MARKED, guide

_MARGIN = 0.12


def zones(cloud: Cloud, sums: PairSums, axes: Sequence[Axis]) -> Figure:
    title = Math("#name = #value", name=Message("pictures.covariance"), value=Number(sums.sxy / sums.n))
    layers = _zoned(cloud.layers(), cloud.at, np.array([float(sums.mean_x), float(sums.mean_y)]))
    return Figure([Panel(axes, layers, title)], Message("pictures.zones"))


def standardised_zones(cloud: Cloud, sums: PairSums, axes: Sequence[Axis]) -> Figure:
    """The same in standard scores, where the mean of the signed areas is r."""
    assert sums.syy
    means = np.array([float(sums.mean_x), float(sums.mean_y)])
    sds = np.array([float(root(squares / sums.n)) for squares in (sums.sxx, sums.syy)])
    points: list[Layer] = []
    for layer in cloud.layers():
        if isinstance(layer, Density):
            points.append(layer._replace(start=(layer.start - means) / sds, end=(layer.end - means) / sds))
        elif isinstance(layer, Points):
            points.append(layer._replace(at=(layer.at - means) / sds))
    scores = [Axis(Message("pictures.standardised", name=axis.label)) for axis in axes]
    title = Math("#name \\, r = #value", name=Message("pictures.correlation"), value=Number(sums.r))
    panel = Panel(scores, _zoned(points, (cloud.at - means) / sds, np.zeros(2)), title, equal=True)
    return Figure([panel], Message("pictures.standardised_zones"))


def _zoned(points: list[Layer], at: np.ndarray, centre: np.ndarray) -> list[Layer]:
    low, high = at.min(axis=0), at.max(axis=0)
    low, high = low - _MARGIN * (high - low), high + _MARGIN * (high - low)
    layers = [
        *points,
        guide((low[0], centre[1]), (high[0], centre[1]), Message("pictures.means")),
        guide((centre[0], low[1]), (centre[0], high[1])),
    ]
    for x, y, positive in ((*low, True), (*high, True), (low[0], high[1], False), (high[0], low[1], False)):
        layers.append(Text((x, y), "+" if positive else "−", "positive" if positive else "negative"))
    if len(points) == 1 and len(at) <= MOST_MARKED:
        signs = np.sign(at - centre).prod(axis=1)
        for corners, role, label in (
            (at[signs > 0], "positive", Message("pictures.positive_product")),
            (at[signs < 0], "negative", Message("pictures.negative_product")),
        ):
            if len(corners):
                layers.append(Rectangles(corners, np.broadcast_to(centre, corners.shape), role, label))  # type: ignore[arg-type]
    return layers
