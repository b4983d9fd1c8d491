"""A Figure: what to draw, as layers of data. Matplotlib and the web page each draw the same layers.

Coordinates are arrays whose last axis is (x, y) or, in a 3-D panel, (x, y, z). A layer's `role` says what it
means, and renderers choose its colour. A layer with a `label` appears in the legend.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from kaiki.numeric.lanes import Floats, Integers
from kaiki.report.document import Inline

# An int is the position of a series among several, such as groups or rival models.
Role: TypeAlias = (
    Literal["data", "outlier", "fit", "guide", "confidence", "prediction", "residual", "positive", "negative"] | int
)


class Points(NamedTuple):
    """Any number of points: renderers pass them through `density.thinned`."""

    at: Floats
    role: Role = "data"
    label: Inline = ""
    rows: Integers | None = None
    """Each point's 0-based row in the table, where it is one."""


class Density(NamedTuple):
    """How many points lie in each cell of a grid, indexed [x, y], between two corners."""

    counts: Floats
    start: Floats
    end: Floats
    role: Role = "data"
    label: Inline = ""


class Line(NamedTuple):
    through: Floats
    role: Role = "fit"
    label: Inline = ""


class Band(NamedTuple):
    x: Floats
    low: Floats
    high: Floats
    role: Role = "confidence"
    label: Inline = ""


class Segments(NamedTuple):
    starts: Floats
    ends: Floats
    role: Role = "residual"
    label: Inline = ""


class Rectangles(NamedTuple):
    """Each given by two opposite corners: squares on deviations, or a histogram's bars."""

    starts: Floats
    ends: Floats
    role: Role = "residual"
    label: Inline = ""


class Surface(NamedTuple):
    mesh: Floats
    """Shaped (rows, columns, 3)."""
    role: Role = "fit"
    label: Inline = ""


class Text(NamedTuple):
    at: Sequence[float]
    text: Inline
    role: Role = "guide"


class Matrix(NamedTuple):
    """Correlations, as coloured cells."""

    names: Sequence[str]
    values: Floats


Layer: TypeAlias = Points | Density | Line | Band | Segments | Rectangles | Surface | Text | Matrix


class Axis(NamedTuple):
    label: Inline
    time: Any = None
    """The column's `TimeAxis`, if its numbers stand for dates."""
    names: Sequence[Inline] | None = None
    """In place of a scale: what 0, 1, 2 and so on stand for."""
    whole: bool = False
    """It counts from 0 in whole numbers."""


class Panel(NamedTuple):
    axes: Sequence[Axis]
    """Two, or three for a 3-D view."""
    layers: Sequence[Layer]
    title: Inline = ""
    equal: bool = False
    """One unit is as long on every axis."""
    stretch: float = 1.0
    """With `equal`, how many times longer a unit of y is drawn than a unit of x."""


class Figure(NamedTuple):
    panels: Sequence[Panel]
    caption: Inline = ""
