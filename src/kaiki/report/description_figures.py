"""The pictures of a Description: histograms, box plots, variance as squares, and correlation."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from kaiki.messages import Message
from kaiki.models.description.record import Description
from kaiki.models.part import Part
from kaiki.report.density import Cloud
from kaiki.report.description import MOST_GROUPS, group_name, within
from kaiki.report.document import Inline, Math
from kaiki.report.figure import Axis, Figure, Layer, Matrix, Panel, Points, Rectangles, Segments
from kaiki.report.scatter import MOST_MARKED, guide
from kaiki.report.zones import standardised_zones, zones

_MOST_PANELS = 12
_BOX_WIDTH = 0.5


def description_figures(description: Description) -> dict[str, Callable[[], Figure]]:
    width, (first, *others) = len(description.names), description.summaries
    rows = max(summary.rows for summary in description.summaries)

    @cache
    def clouds() -> list[Cloud]:
        return [_cloud(summary.parts) for summary in description.summaries[:MOST_GROUPS]]

    figures: dict[str, Callable[[], Figure]] = {
        "histogram": partial(_each, description, _histogram, Message("pictures.histogram")),
        "box": partial(_boxes, description),
    }
    if rows <= MOST_MARKED:
        figures["variance"] = partial(_each, description, _variance, Message("pictures.variance"))
    if width == 2:
        figures["scatter"] = lambda: _scatter(description, clouds())
    if width == 2 and not others and not np.isnan(first.pairs.r[0, 1]):
        axes = [_axis(description, 0), _axis(description, 1)]
        figures["zones"] = lambda: zones(clouds()[0], first.sums(0, 1), axes)
        figures["standardised"] = lambda: standardised_zones(clouds()[0], first.sums(0, 1), axes)
    if width > 1:
        figures["correlation"] = partial(_correlations, description)
    default = "box" if others else "correlation" if width > 2 else "histogram"
    return {default: figures.pop(default), **figures}


def _figure(panels: list[Panel], wanted: int, caption: Message) -> Figure:
    if wanted > len(panels):
        caption = Message("pictures.first_panels", caption=caption, shown=len(panels), count=wanted)
    return Figure(panels, caption)


def _each(description: Description, panel: Callable[[Description, int, int], Panel], caption: Message) -> Figure:
    """A panel for each column of each group."""
    places = [
        (group, column)
        for column in range(len(description.names))
        for group, summary in enumerate(description.summaries)
        if summary.columns[column].n
    ]
    return _figure([panel(description, *place) for place in places[:_MOST_PANELS]], len(places), caption)


def _axis(description: Description, column: int, group: int | None = None) -> Axis:
    key = () if group is None else description.keys[group]
    return Axis(within(description, key, description.names[column]), description.time_axes[column])


def _histogram(description: Description, group: int, column: int) -> Panel:
    table = description.frequencies(column)[group]
    widths = table.high - table.low
    even = np.allclose(widths, widths[0], rtol=1e-3, atol=0) or not widths.all()
    heights = table.count if even else table.count / widths
    bars = Rectangles(np.column_stack([table.low, 0 * heights]), np.column_stack([table.high, heights]), "data")
    mean = description.summaries[group].columns[column].mean
    marker = guide((mean, 0), (mean, 1.04 * heights.max()), Message("pictures.mean", value=mean))
    upward = Axis(Message("describe.table_count" if even else "pictures.frequency_density"), whole=even)
    return Panel([_axis(description, column, group), upward], [bars, marker])


def _variance(description: Description, group: int, column: int) -> Panel:
    """A square stands on each deviation, and the square of their mean area hangs below."""
    summary = description.summaries[group]
    statistics = summary.columns[column]
    mean, sd = statistics.mean, statistics.population_sd
    values = np.unique(np.concatenate([x[counts > 0] for x, counts in summary.complete([column])], dtype=float))
    feet = np.column_stack([values, 0 * values])
    tops = np.column_stack([np.full_like(values, mean), abs(values - mean)])
    layers: list[Layer] = [
        Points(feet),
        Rectangles(feet, tops, "residual", Message("pictures.squared_deviation")),
        Rectangles(np.array([[mean, 0]]), np.array([[mean + sd, -sd]]), "fit", Message("pictures.mean_square")),
        guide((mean, -sd), (mean, tops[:, 1].max()), Message("pictures.mean", value=mean)),
    ]
    title = Message("pictures.variance_and_sd", variance=statistics.population_variance, sd=sd)
    return Panel([_axis(description, column, group), Axis("", names=())], layers, title, equal=True)


def _boxes(description: Description) -> Figure:
    count = len(description.names)
    panels = [_box_panel(description, column) for column in range(min(count, _MOST_PANELS))]
    groups = len(description.keys)
    caption = Message("pictures.box")
    if groups > MOST_GROUPS:
        caption = Message("pictures.first_panels", caption=caption, shown=MOST_GROUPS, count=groups)
    return _figure(panels, count, caption)


def _box_panel(description: Description, column: int) -> Panel:
    shown = [summary.columns[column] for summary in description.summaries[:MOST_GROUPS]]
    at, half = np.arange(len(shown)), _BOX_WIDTH / 2

    def points(field: str, offset: float = 0) -> np.ndarray:
        return np.column_stack([at + offset, [getattr(statistics, field) for statistics in shown]])

    layers: list[Layer] = [
        Rectangles(points("q1", -half), points("q3", half), "data"),
        *(Segments(points(end), points(hinge), "data") for end, hinge in (("min", "q1"), ("max", "q3"))),
        *(Segments(points(end, -half / 2), points(end, half / 2), "data") for end in ("min", "max")),
        Segments(points("median", -half), points("median", half), "fit"),
        Points(points("mean"), "outlier"),
    ]
    names = [Message("describe.listed", items=list(map(str, key))) for key in description.keys[:MOST_GROUPS]]
    across = Axis(Message("describe.listed", items=list(description.request.by)), names=names)
    return Panel([across, _axis(description, column)], layers)


def _cloud(parts: Iterable[Part]) -> Cloud:
    cloud = Cloud()
    for part in parts:
        cloud.add([column.values for column in part.columns], part.positions())
    return cloud


def _scatter(description: Description, clouds: list[Cloud]) -> Figure:
    axes = [_axis(description, 0), _axis(description, 1)]
    if not description.request.by:
        return Figure([Panel(axes, clouds[0].layers(), Math("r = #r", r=description.summaries[0].pairs.r[0, 1]))])
    labels: list[Inline] = [group_name(description, key) for key in description.keys[:MOST_GROUPS]]
    layers = [layer for at, cloud in enumerate(clouds) for layer in cloud.layers(at, labels[at])]
    return Figure([Panel(axes, layers)])


def _correlations(description: Description) -> Figure:
    panels = [
        Panel([Axis(""), Axis("")], [Matrix(description.names, summary.pairs.r)], group_name(description, key))
        for key, summary in zip(description.keys[:_MOST_PANELS], description.summaries)
    ]
    return _figure(panels, len(description.keys), Message("pictures.correlations"))
