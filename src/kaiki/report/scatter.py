"""The pictures that every fit of y on one x has: its points, curve and bands, and its residuals."""

from collections.abc import Sequence

import numpy as np

from kaiki.messages import Message
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Inline, Number
from kaiki.report.figure import Axis, Band, Layer, Line, Panel, Points, Rectangles, Segments

MOST_MARKED = 300
"""With more points than this, a mark for each residual or deviation would hide the rest."""
_HEIGHT_TO_WIDTH = 0.7

Limits = tuple[Floats, Floats]


def along(low: float, high: float, count: int = 201) -> Floats:
    """Where to evaluate a curve that is to run from `low` to `high`."""
    share = np.linspace(0, 1, count)
    return low * (1 - share) + high * share


def curve_layers(
    x: Floats,
    y: Floats,
    confidence: Limits | None = None,
    prediction: Limits | None = None,
    level: float = 0.95,
) -> list[Layer]:
    """The fitted curve, with each band whose limits are defined."""
    percent = Number(level, style="percent")
    layers: list[Layer] = [Line(np.column_stack([x, y]), "fit", Message("pictures.fit"))]
    if confidence is not None and np.isfinite(confidence).any():
        layers.append(Band(x, *confidence, "confidence", Message("pictures.confidence", level=percent)))
    if prediction is not None and np.isfinite(prediction).any():
        layers.append(Band(x, *prediction, "prediction", Message("pictures.prediction", level=percent)))
    return layers


def residual_segments(points: Floats, fitted: Floats) -> Segments:
    """From each point to the fit, straight up or down. The points may be in 2-D or 3-D."""
    return Segments(points, np.column_stack([points[:, :-1], fitted]), "residual", Message("pictures.residual"))


def squares_panel(axes: Sequence[Axis], points: Floats, fitted: Floats, curve: Sequence[Layer], title: Inline) -> Panel:
    """A square on each residual, in a panel scaled so that they look square whatever the units."""
    width, height = np.ptp(points[:, 0]), np.ptp([*points[:, 1], *fitted])
    stretch = float(_HEIGHT_TO_WIDTH * width / height) if width and height else 1.0
    residuals = points[:, 1] - fitted
    # Each square lies on the side that the fit doesn't cross.
    rising = fitted[points[:, 0].argmax()] >= fitted[points[:, 0].argmin()]
    corners = np.column_stack([points[:, 0] - (1 if rising else -1) * stretch * residuals, fitted])
    squares = Rectangles(points, corners, "residual", Message("pictures.squared_residual"))
    return Panel(axes, [Points(points), *curve, squares], title, equal=True, stretch=stretch)


def guide(start: Sequence[float], end: Sequence[float], label: Inline = "") -> Line:
    """A dashed line, such as a mean or a zero."""
    return Line(np.array([start, end], float), "guide", label)
