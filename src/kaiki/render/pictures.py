"""A Figure as a Matplotlib figure. pyplot is never loaded, and no global setting is changed."""

import io
import threading
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib import dates, ticker

from kaiki.errors import DataError, UsageError
from kaiki.render import layers, text
from kaiki.render.formats import PICTURES, FilePath, suffix_of
from kaiki.render.inline import width
from kaiki.report.density import thinned
from kaiki.report.figure import Axis, Figure, Panel, Points
from kaiki.tables.output import whole_file

_PANELS_ACROSS = 2
_LARGEST = 1e305  # beyond it, the margins overflow
_LETTERS_AN_INCH = 16  # in a legend
_TIMELESS: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_drawing = threading.Lock()  # Matplotlib's font and text caches are shared


class Picture(matplotlib.figure.Figure):
    """A Matplotlib figure that shows itself in Jupyter."""

    def _repr_png_(self) -> bytes:
        return encode(self, "png", dpi=100)


def draw(figure: Figure, lang: str, ax: Any = None) -> Picture:
    """Into a new figure, or into the given Axes, which take the panels in order."""
    targets = _new_axes(figure.panels) if ax is None else np.ravel(np.array(ax, object))
    if not len(targets):
        raise UsageError("display.needs_2d_axes")
    for panel, target in zip(figure.panels, targets):
        if (len(panel.axes) == 3) != (getattr(target, "name", None) == "3d") or not hasattr(target, "scatter"):
            raise UsageError("display.needs_3d_axes" if len(panel.axes) == 3 else "display.needs_2d_axes")
        _draw_panel(target, panel, lang)
    return targets[0].figure.figure


def encode(picture: matplotlib.figure.Figure, kind: str, dpi: int = 150) -> bytes:
    """The contents of a "png", "svg" or "pdf" file."""
    file = io.BytesIO()
    with _drawing, np.errstate(all="ignore"), warnings.catch_warnings():
        # A letter that no font has shows as a box, which says enough.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        picture.savefig(file, format=kind, dpi=dpi, metadata=_TIMELESS.get(kind))
    return file.getvalue()


def save(picture: matplotlib.figure.Figure, path: FilePath, inputs: Sequence[FilePath]) -> None:
    contents = encode(picture, suffix_of(path, PICTURES)[1:])
    with whole_file(path, inputs) as file:
        file.write(contents)


def _new_axes(panels: Sequence[Panel]) -> list[Any]:
    across = min(len(panels), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    size = (6.4, 4.8) if len(panels) == 1 else (4.8 * across, 3.9 * down)
    picture = Picture(size, layout="constrained")
    targets = []
    for position, panel in enumerate(panels, 1):
        ax: Any = picture.add_subplot(down, across, position, projection="3d" if len(panel.axes) == 3 else None)
        if len(panel.axes) == 2:
            ax.spines[["top", "right"]].set_visible(False)
            ax.grid(color="#ebebeb", linewidth=0.7)
            ax.set_axisbelow(True)
        else:
            ax.computed_zorder = False
            ax.tick_params(grid_color="#dddddd", labelsize=8)
        targets.append(ax)
    return targets


@np.errstate(all="ignore")
def _draw_panel(ax: Any, panel: Panel, lang: str) -> None:
    drawn = [part for whole in panel.layers for part in thinned(whole)]
    crowd = sum(len(layer.at) for layer in drawn if isinstance(layer, Points))
    legend = {}
    for layer in drawn:
        handle = layers.draw(ax, layer, lang, crowd)
        if handle is not None and (label := text.inline(getattr(layer, "label", ""), lang)):
            legend[label] = handle
    if _LARGEST < np.abs(ax.dataLim.extents).max() < np.inf:
        raise DataError("display.too_large")
    ax.autoscale_view()
    for name, axis in zip("xyz", panel.axes):
        _label_axis(getattr(ax, f"{name}axis"), axis, lang)
    if len(panel.axes) == 3:
        ax.set_box_aspect(None, zoom=0.92)  # leaves room for the labels
    if panel.equal and ax.dataLim.width and 0 < panel.stretch < np.inf:
        ax.set_aspect("equal" if len(panel.axes) == 3 else panel.stretch, adjustable="datalim")
    _head(ax, text.inline(panel.title, lang), legend)


def _head(ax: Any, title: str, legend: dict[str, Any]) -> None:
    """The title and, between it and the plot, where it can hide no point, the legend."""
    room = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi * _LETTERS_AN_INCH
    rows = 0
    if legend:
        spare = sum(width(label) + 6 for label in legend) <= room
        across = len(legend) if spare else max(1, int(room // (max(map(width, legend)) + 6)))
        rows = -(-len(legend) // across)
        place = {
            "loc": "lower center",
            "bbox_to_anchor": (0.5, 1),
            "borderaxespad": 0.1,
            "columnspacing": 1.2,
        }
        box = ax.legend(legend.values(), [" "] * len(legend), ncols=across, fontsize=9, frameon=False, **place)
        for entry, label in zip(box.get_texts(), legend):  # set late, or a leading _ would hide the entry
            entry.set(text=label, **layers.literal())
    if title:
        size = min(11.0, max(6.0, 9 * room / width(title)))
        ax.set_title(title, fontsize=size, pad=7 + 14.5 * rows, **layers.literal())


def _label_axis(target: Any, axis: Axis, lang: str) -> None:
    target.set_label_text(text.inline(axis.label, lang), **layers.literal())
    if axis.names is not None:
        names = [text.inline(name, lang) for name in axis.names]
        slant = {"rotation": 35, "ha": "right"} if len("".join(names)) > 36 else {}
        target.set_ticks(range(len(names)), names, **slant, **layers.literal())
        if names:
            target.axes.set(**{f"{target.axis_name}lim": (-0.7, len(names) - 0.3)})
        target.grid(False)
    elif axis.whole:
        target.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        target.axes.set(**{f"{target.axis_name}lim": (0, None)})
    elif axis.time is not None:
        target.set_major_formatter(lambda number, _: axis.time.text(number))
        on_calendar = axis.time.origin.dtype.kind == "M"
        target.set_major_locator(_Calendar(axis.time) if on_calendar else ticker.MaxNLocator(5))
        target.set_tick_params(labelsize=8, labelrotation=20 if target.axis_name == "x" else 0)
    elif isinstance(target.get_major_formatter(), ticker.ScalarFormatter):
        target.get_major_formatter().set_powerlimits((-4, 7))


class _Calendar(ticker.Locator):
    """Ticks on round dates, along an axis that counts from its own origin in its own unit."""

    def __init__(self, time: Any) -> None:
        self.time = time

    def __call__(self) -> list[float]:
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        ends = self.time.dates([low, high])
        if not all(isinstance(end, datetime) for end in ends.tolist()):  # beyond the years 1 to 9999
            return [low, high]
        days = dates.date2num(ends)
        ticks = dates.AutoDateLocator(UTC, minticks=3, maxticks=7).tick_values(*dates.num2date(days, UTC))
        moments = [moment.replace(tzinfo=None) for moment in dates.num2date(ticks, UTC)]
        return self.time.numbers(np.array(moments, "M8[us]")).values.tolist()
