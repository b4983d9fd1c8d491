"""Pictures of a fitted shape: among its points, and with their deviations magnified."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kaiki.messages import Message
from kaiki.models.geometry.fitted import Fitted
from kaiki.models.geometry.placed import Placed
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats
from kaiki.report import density
from kaiki.report.document import Inline, Number
from kaiki.report.figure import Axis, Figure, Layer, Line, Panel, Points, Role, Segments, Surface
from kaiki.report.scatter import MOST_MARKED, along, guide
from kaiki.report.shape import form_label, title

View = Callable[[Floats], Floats]
"""From points in the shape's frame, shaped (3, ...), to a picture's coordinates."""

_SWING = 0.2  # of the shape's size: how far the greatest deviation is drawn


def shape_figures(fitted: Fitted) -> dict[str, Callable[[], Figure]]:
    figures = {"fit": lambda: fit_figure(fitted)}
    if fitted.fits.rss[0] > 0:
        figures |= {"form": lambda: form_figure(fitted), "distances": lambda: distance_figure(fitted)}
    return figures


def fit_figure(fitted: Fitted) -> Figure:
    placed = Placed(fitted)
    inliers, outliers = _sorted(
        fitted, placed.shape.dimension, lambda points: np.array([each.floats() for each in points.columns])
    )
    layers = [*inliers.layers(), _drawn(placed.outline(placed.from_world(inliers.at.T)), placed.world)]
    if len(outliers.at):
        layers += outliers.layers("outlier", Message("shapes.outlier"))
    elif len(inliers.at) <= MOST_MARKED:
        feet = placed.world(placed.nearest(placed.from_world(inliers.at.T))[0])
        layers.append(Segments(inliers.at, feet.T))
    return Figure([Panel([Axis(name) for name in fitted.source.names], layers, equal=True)], title(fitted))


def form_figure(fitted: Fitted) -> Figure:
    placed = Placed(fitted)
    size = Number(fitted.quality()["form_error"][0], 4)
    heading = Message("shapes.form_title", label=form_label(fitted), value=size)
    if fitted.request.shape.flat:
        return Figure([_flat_panel(fitted, placed, heading)], Message("shapes.flat_caption"))
    reach = max(-fitted.form.lowest[0], fitted.form.highest[0])
    factor = _round_down(_SWING * min(placed.least_radius, 1.0) / reach) if reach else 1
    panels = [_round_panel(fitted, placed, factor, heading)]
    if fitted.request.shape.name == "cylinder":
        axes = [Axis(Message("shapes.along_axis")), Axis(Message("shapes.distance"))]
        panels.append(_unrolled(fitted, placed, axes, 2, ""))
    return Figure(panels, Message("shapes.round_caption", factor=factor))


def distance_figure(fitted: Fitted) -> Figure:
    clouds = _sorted(fitted, 2, lambda points: np.array([points.positions() + 1, fitted.distances(points)]))
    ends = np.concatenate([cloud.at[:, 0] for cloud in clouds])
    layers = [*clouds[0].layers(), guide((ends.min(), 0), (ends.max(), 0))]
    if len(clouds[1].at):
        layers += clouds[1].layers("outlier", Message("shapes.outlier"))
    axes = [Axis(Message("shapes.row"), whole=True), Axis(Message("shapes.distance"))]
    return Figure([Panel(axes, layers)], Message("shapes.distances_caption"))


def _collect(fitted: Fitted, placed: Placed, view: View) -> tuple[density.Cloud, density.Cloud]:
    return _sorted(fitted, len(view(np.zeros((3, 1)))), lambda points: view(placed.local(points)))


def _sorted(fitted: Fitted, size: int, show: Callable[[Part], Floats]) -> tuple[density.Cloud, density.Cloud]:
    """The inliers and the outliers, each at the `size` coordinates that `show` gives."""
    clouds = density.Cloud(size), density.Cloud(size)
    for points in fitted.replay():
        with np.errstate(all="ignore"):
            shown, outside = show(points), fitted.is_outlier(points)
        for cloud, members in zip(clouds, (~outside, outside)):
            cloud.add(list(shown[:, members]), points.positions()[members])
    return clouds


def _drawn(outline: Floats, view: View, role: Role = "fit") -> Layer:
    shown, label = np.moveaxis(view(outline), 0, -1), Message("shapes.fit") if role == "fit" else ""
    return Line(shown, role, label) if shown.ndim == 2 else Surface(shown, role, label)


def _flat_panel(fitted: Fitted, placed: Placed, heading: Inline) -> Panel:
    """In the shape's own frame, where the axis of distances has a scale of its own."""
    first, second, distance = (Axis(Message(key)) for key in ("shapes.along", "shapes.across", "shapes.distance"))
    if placed.shape.dimension == 2:
        return _unrolled(fitted, placed, [first, distance], 0, heading)
    if placed.shape.name == "line":
        seen = _collect(fitted, placed, lambda local: local[1:] * placed.scale)[0]
        turn = along(0, 2 * math.pi)
        tube = np.column_stack([np.cos(turn), np.sin(turn)]) * fitted.form.highest[0] * placed.scale
        layers = [
            *seen.layers(),
            Points(np.zeros((1, 2)), "fit", Message("shapes.fit")),
            Line(tube, "guide"),
        ]
        return Panel([second, distance], layers, heading, equal=True)
    stretch = placed.scale * np.array([1, 1, placed.side])

    def view(local: Floats) -> Floats:
        return (local.T * stretch).T

    seen = _collect(fitted, placed, view)[0]
    layers = [*seen.layers(), _drawn(placed.outline((seen.at / stretch).T), view)]
    return Panel([first, second, distance], layers + _stems(seen.at, seen.at * [1, 1, 0]), heading)


def _unrolled(fitted: Fitted, placed: Placed, axes: Sequence[Axis], way: int, heading: Inline) -> Panel:
    """Distances against the position along one of the frame's axes."""
    sign = placed.direction_of(way)
    seen = _collect(fitted, placed, lambda at: np.array([at[way] * sign, placed.nearest(at)[1]]) * placed.scale)[0]
    left, right = seen.at[:, 0].min(), seen.at[:, 0].max()
    limits = [guide((left, y), (right, y)) for y in placed.scale * np.r_[fitted.form.lowest, fitted.form.highest]]
    zero = Line(np.array([[left, 0], [right, 0]]), "fit")
    return Panel(axes, [*seen.layers(), zero, *limits, *_stems(seen.at, seen.at * [1, 0])], heading)


def _round_panel(fitted: Fitted, placed: Placed, factor: int, heading: Inline) -> Panel:
    """A circle in space, or a cylinder, is seen along its axis."""
    end_on = placed.shape.dimension == 3 and placed.shape.name != "sphere"
    view = placed.end_on if end_on else placed.world

    def magnified(local: Floats) -> Floats:
        foot, distance, normal = placed.nearest(local)
        return view(foot + factor * distance * normal)

    seen = _collect(fitted, placed, magnified)[0]
    feet = _collect(fitted, placed, lambda local: placed.nearest(local)[0])[0].at.T
    outline = placed.ring(feet) if end_on else placed.outline(feet)
    layers = [*seen.layers(), _drawn(outline, view), *_stems(seen.at, view(feet).T)]
    if outline.ndim == 2:
        for limit in (fitted.form.lowest[0], fitted.form.highest[0]):
            layers.append(_drawn(outline + factor * limit * placed.nearest(outline)[2], view, "guide"))
    names = [Message("shapes.magnified_axis", name=name) for name in fitted.source.labels]
    names = [Message("shapes.from_axis")] * 2 if end_on else names
    heading = Message("shapes.magnified", heading=heading, factor=factor)
    return Panel([Axis(name) for name in names], layers, heading, equal=True)


def _stems(points: Floats, feet: Floats) -> list[Layer]:
    return [Segments(points, feet)] if len(points) == len(feet) <= MOST_MARKED else []


def _round_down(factor: float) -> int:
    """To 1, 2 or 5 times a power of ten, and at least 1."""
    power = 10 ** max(math.floor(math.log10(factor)), 0)
    return max((k * power for k in (2, 5) if k * power <= factor), default=power)
