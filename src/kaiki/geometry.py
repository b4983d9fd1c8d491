"""Lines, planes, circles, spheres, ellipses and cylinders through points, with their uncertainties.

Every function takes `points`: an n×2 or n×3 array, a list of points, a frame, a dict of columns, or a path.
"""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from kaiki.api.inputs import chosen_rows, named_columns, read_data, take_weighting
from kaiki.errors import FitError, UsageError
from kaiki.models.geometry.columns import choose_columns
from kaiki.models.geometry.fits import Request
from kaiki.models.geometry.fitted import Fitted, fit_shapes
from kaiki.models.geometry.shapes import NAMES, SHAPES, noun
from kaiki.models.geometry.source import Source
from kaiki.models.grouping import key_columns
from kaiki.models.inference import checked_level
from kaiki.numeric.numbers import finite
from kaiki.results.shape import ShapeFit
from kaiki.results.shape_table import ShapeTable
from kaiki.tables import Table, from_columns, read_table
from kaiki.tables.memory import MemoryTable

__all__ = [
    "fit_circle",
    "fit_cylinder",
    "fit_ellipse",
    "fit_groups",
    "fit_line",
    "fit_plane",
    "fit_shape",
    "fit_sphere",
]
METHODS = ("geometric", "algebraic")


class Options(TypedDict, total=False):
    columns: Sequence[str | int] | str | None
    """The coordinates, by name or 1-based position."""
    method: str
    """"geometric" minimises orthogonal distances. "algebraic" is the textbook's linear form."""
    robust: bool
    """Finds the shape among up to 50% outliers."""
    threshold: float | None
    """The greatest distance of an inlier. It implies `robust`."""
    weights: Any
    sigma: Any
    counts: Any
    level: float
    where: str | None
    exclude: Any


def fit_line(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """A line in 2-D or 3-D: `.point` and `.direction`, and in 2-D `.normal`."""
    return fit_shape("line", points, **options)


def fit_plane(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """A plane: `.point` and `.normal`."""
    return fit_shape("plane", points, **options)


def fit_circle(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """A circle in 2-D or 3-D: `.center` and `.radius`, and in 3-D `.normal`."""
    return fit_shape("circle", points, **options)


def fit_sphere(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """A sphere: `.center` and `.radius`."""
    return fit_shape("sphere", points, **options)


def fit_ellipse(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """An ellipse in 2-D: `.center`, `.semi_axes` and `.angle`."""
    return fit_shape("ellipse", points, **options)


def fit_cylinder(points: Any, **options: Unpack[Options]) -> ShapeFit:
    """A cylinder: `.point`, `.direction` and `.radius`."""
    return fit_shape("cylinder", points, **options)


def fit_shape(shape: str, points: Any, **options: Unpack[Options]) -> ShapeFit:
    """The shape of this name. `Options` lists the keywords."""
    fitted = _fit(shape, points, None, **options)
    if refusal := fitted.refusal(0):
        raise FitError(refusal.key, **refusal.arguments)
    return ShapeFit(fitted)


def fit_groups(shape: str, points: Any, by: Any, **options: Unpack[Options]) -> ShapeTable:
    """One shape for each value of `by`: a vector of labels, a column, or several columns.

    A group that has no shape gets a status and NaNs, and never stops the rest.
    """
    if by is None:
        raise UsageError("groups.needs_by")
    return ShapeTable(_fit(shape, points, by, **options))


def _fit(
    shape: str,
    points: Any,
    by: Any,
    *,
    columns: Any = None,
    method: str = "geometric",
    robust: bool = False,
    threshold: float | None = None,
    weights: Any = None,
    sigma: Any = None,
    counts: Any = None,
    level: float = 0.95,
    where: str | None = None,
    exclude: Any = None,
    **unknown: Any,
) -> Fitted:
    for name in unknown:
        raise UsageError("linear.unknown_option", name=name, known=list(Options.__annotations__))
    for option, value, choices in (("shape", shape, NAMES), ("method", method, METHODS)):
        if not isinstance(value, str) or value not in choices:
            raise UsageError("common.bad_choice", option=option, value=str(value), choices=choices)
    if threshold is not None and not finite(threshold) > 0:
        raise UsageError("shapes.bad_threshold", value=str(threshold))
    table = _table(points)
    if isinstance(by, list | tuple) and len(by) == table.row_count:
        by = np.array(by, object)  # labels, though they might be taken for a few columns
    table, roles = read_data(table, {"weights": weights, "sigma": sigma, "counts": counts, "by": by})
    names, notices = choose_columns(table, shape, columns, named_columns(table, roles))
    weighting = take_weighting(table, roles, dict(zip("xyz", names)))
    request = Request(
        SHAPES[shape, len(names)],
        algebraic=method == "algebraic",
        known_sigma=weighting.kind == "sigma",
        repeats=weighting.kind == "counts",
        robust=bool(robust) or threshold is not None,
        threshold=threshold,
        level=checked_level(level),
    )
    if request.algebraic and not request.shape.has_linear_form:
        raise UsageError("shapes.no_linear_form", shape=noun(shape))
    keys = key_columns(table, roles["by"]) if "by" in roles else []
    return fit_shapes(request, Source(chosen_rows(table, where, exclude), names, weighting, notices, keys))


def _table(points: Any) -> Table:
    """The columns of a bare array are called x, y and z."""
    is_contour = isinstance(points, np.ndarray) and points.ndim == 3 and points.shape[1] == 1  # as OpenCV gives
    table = read_table(points[:, 0] if is_contour else points)
    if not isinstance(table, MemoryTable) or hasattr(points, "keys") or hasattr(points, "columns"):
        return table
    numbered = ",".join(table.names) in ("x1,x2", "x1,x2,x3")
    return from_columns(dict(zip("xyz", table.columns.values()))) if numbered else table
