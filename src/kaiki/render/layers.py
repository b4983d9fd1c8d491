"""Draws one layer of a Figure in a Matplotlib Axes."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import collections, colors, font_manager, patches
from matplotlib.artist import Artist

from kaiki.render import text
from kaiki.report.density import MOST_POINTS
from kaiki.report.figure import (
    Band,
    Density,
    Layer,
    Line,
    Matrix,
    Points,
    Rectangles,
    Role,
    Segments,
    Surface,
    Text,
)

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
_BLUE, _VERMILION, _GREEN, _ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
_SERIES = (_BLUE, _VERMILION, _GREEN, "#cc79a7", _ORANGE, "#56b4e9", "#000000", "#8c6d31")
_MARKERS = "os^Dv"
_COLOURS = {
    **dict.fromkeys(("data", "negative"), _BLUE),
    **dict.fromkeys(("fit", "confidence", "prediction", "positive"), _VERMILION),
    "outlier": "#000000",
    "guide": "#666666",
    "residual": _GREEN,
}
_MOST_VECTOR_MARKS = 500  # more are drawn as pixels, to keep SVG and PDF files small
_MOST_LABELLED_CELLS = 12
_MOST_NAMED = 60  # of a matrix's rows: more could not be read
# The fonts that Linux, macOS and Windows have for Chinese, Korean, Thai and Indic scripts.
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans Thai", "Noto Sans Devanagari", "Arial Unicode MS"),
    *("Microsoft YaHei", "Malgun Gothic", "Leelawadee UI", "Nirmala UI"),
)


@cache
def fonts() -> list[str]:
    """The Japanese font is read from its package's folder, since importing the package changes rcParams."""
    package = find_spec("matplotlib_fontja")
    assert package and package.origin
    font_manager.fontManager.addfont(Path(package.origin).parent / "fonts" / "ipaexg.ttf")
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", "IPAexGothic", *(name for name in _OTHER_SCRIPTS if name in installed)]


def literal() -> dict[str, Any]:
    """The properties of text that is shown as typed."""
    return {"fontfamily": fonts(), "parse_math": False, "usetex": False}


def colour(role: Role) -> str:
    return _COLOURS[role] if isinstance(role, str) else _SERIES[role % len(_SERIES)]


def draw(ax: Any, layer: Layer, lang: str, crowd: int) -> Artist | None:
    """Returns what stands for the layer in a legend. The more points the panel has (`crowd`), the lighter marks are."""
    match layer:
        case Points():
            return _points(ax, layer, crowd)
        case Line(through, role):
            style = {"linewidth": 1, "linestyle": "--"} if role == "guide" else {"linewidth": 1.8}
            return ax.plot(*np.transpose(through), color=colour(role), zorder=4, **style)[0]
        case Band(x, low, high, role):
            alpha = 0.08 if role == "prediction" else 0.2
            return ax.fill_between(x, low, high, color=colour(role), alpha=alpha, linewidth=0, zorder=1.5)
        case Segments():
            return _segments(ax, layer)
        case Rectangles():
            return _rectangles(ax, layer, crowd)
        case Surface(mesh, role):
            edges = colors.to_rgba(colour(role), 0.35)
            sheet = {"color": colors.to_rgba(colour(role), 0.15), "edgecolor": edges, "linewidth": 0.3}
            _face(ax, mesh)
            ax.plot_surface(*np.moveaxis(mesh, -1, 0), shade=False, rcount=24, ccount=24, **sheet)
            return patches.Patch(color=edges)
        case Text(at, words, role):
            place = {
                "ha": "center",
                "va": "center",
                "zorder": 5,
                "size": 20 if role in ("positive", "negative") else 10,
            }
            ax.text(*at, text.inline(words, lang), color=colour(role), **place, **literal())
        case Density():
            _density(ax, layer)
        case Matrix():
            _matrix(ax, layer, lang)
    return None


def _points(ax: Any, points: Points, crowd: int) -> Artist:
    role = points.role
    size = 7 if ax.images else float(np.clip(300 / np.sqrt(crowd + 1), 7, 34))
    shape = _MARKERS[role % len(_MARKERS)] if isinstance(role, int) else "X" if role == "outlier" else "o"
    return ax.scatter(
        *np.transpose(points.at),
        s=size,
        marker=shape,
        color=colour(role),
        alpha=1 if crowd < 100 else 0.7,
        linewidths=0,
        zorder=5 if crowd < 100 else 3,
        rasterized=crowd > _MOST_VECTOR_MARKS,
        **({"depthshade": False} if ax.name == "3d" else {}),
    )


def _face(ax: Any, mesh: Any) -> None:
    """Looks at a surface from its low side, so that it is never seen edge on."""
    x, y, z = np.moveaxis(mesh - np.nanmean(mesh, axis=(0, 1)), -1, 0)
    rises_with_x, rises_with_y = (np.nansum(np.sign(each) * z) > 0 for each in (x, y))
    ax.view_init(22, (125 if rises_with_x else 55) * (-1 if rises_with_y else 1))


def _segments(ax: Any, segments: Segments) -> Artist:
    ends = _largest(segments)
    broken = np.concatenate([ends, np.full_like(ends[:, :1], np.nan)], axis=1).reshape(-1, ends.shape[2])
    style = {
        "linewidth": 1.1 if len(ends) < 60 else 0.5,
        "zorder": 2.5,
        "rasterized": len(ends) > _MOST_VECTOR_MARKS,
    }
    return ax.plot(*broken.T, color=colour(segments.role), **style)[0]


def _rectangles(ax: Any, rectangles: Rectangles, crowd: int) -> Artist:
    ends = _largest(rectangles)
    corners = np.stack([ends[:, [0, 1, 1, 0], 0], ends[:, [0, 0, 1, 1], 1]], axis=-1)
    ink = colour(rectangles.role)
    bars = rectangles.role == "data"
    # Overlapping rectangles are the fainter, the more there are.
    alpha = 0.45 if bars else float(np.clip(2 / (crowd + 1), 0.02, 0.18))
    edge = colors.to_rgba(ink, 1 if bars else min(1, 5 * alpha))
    shapes = collections.PolyCollection(list(corners), facecolors=[(ink, alpha)], edgecolors=[edge], linewidths=0.8)
    shapes.set_rasterized(len(ends) > _MOST_VECTOR_MARKS)
    ax.add_collection(shapes)
    return patches.Patch(facecolor=(ink, max(alpha, 0.18)), edgecolor=ink)


def _largest(layer: Segments | Rectangles) -> Any:
    """Both ends of each, or of the largest where there are too many to tell apart."""
    starts, ends = np.asarray(layer.starts, float), np.asarray(layer.ends, float)
    kept = np.argsort(-np.abs(ends - starts).sum(axis=1))[:MOST_POINTS]
    return np.stack([starts[kept], ends[kept]], axis=1)


def _density(ax: Any, density: Density) -> None:
    ink = colour(density.role)
    ends = [colors.to_rgba(ink, alpha) for alpha in (0.22, 1.0)]
    shades = colors.LinearSegmentedColormap.from_list("density", ends, 32)
    image = ax.imshow(
        np.ma.masked_equal(density.counts.T, 0),
        extent=np.transpose([density.start, density.end]).ravel(),
        origin="lower",
        aspect="auto",
        interpolation="none",
        cmap=shades,
        norm=colors.LogNorm(1, max(2, density.counts.max())),
        zorder=2,
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale()


def _matrix(ax: Any, matrix: Matrix, lang: str) -> None:
    count = len(matrix.names)
    image = ax.imshow(matrix.values, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
    ax.figure.colorbar(image, ax=ax, shrink=0.8)
    named = range(0, count, -(-count // _MOST_NAMED))
    names = [text.inline(matrix.names[place], lang) for place in named]
    size = min(10, 250 / len(named))
    ax.set_xticks(named, names, rotation=35, ha="right", rotation_mode="anchor", size=size, **literal())
    ax.set_yticks(named, names, size=size, **literal())
    ax.grid(False)
    if count <= _MOST_LABELLED_CELLS:
        for (row, column), value in np.ndenumerate(matrix.values):
            label = "–" if np.isnan(value) else f"{value:z.2f}".replace("-", "−")
            ink = "white" if abs(value) > 0.6 else "black"
            ax.text(column, row, label, ha="center", va="center", color=ink, size=min(11, 80 / count))
