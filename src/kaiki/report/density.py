"""Any number of points, a batch at a time, reduced to what a picture can show: a density and lone points."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kaiki.numeric.lanes import Floats, Integers
from kaiki.report.document import Inline
from kaiki.report.figure import Density, Layer, Points, Role

MOST_POINTS = 5000
_CELLS = {2: 320, 3: 32}  # along an axis, by the number of axes
_CHUNK = 1 << 18
_REACH = 2  # a cell is lone if few of the cells within this reach are occupied
_FEW_NEIGHBOURS = 5


class Cloud:
    """Holds every point until there are too many, and from then on one real point and a count for each cell.

    Cells are powers of two wide, so when the grid must widen, each old cell falls whole into a new one.
    """

    def __init__(self, dimensions: int = 2) -> None:
        self.at: Floats = np.empty((0, dimensions))
        self.rows: Integers = np.empty(0, np.int64)
        self.counts: Floats = np.empty(0)
        self.whole = True
        self.low, self.high = np.full(dimensions, np.inf), np.full(dimensions, -np.inf)

    def add(self, columns: list[Floats], rows: Integers | None = None) -> None:
        """Takes one vector for each axis. Points that are not finite are passed over."""
        for start in range(0, len(columns[0]), _CHUNK):
            part = slice(start, start + _CHUNK)
            axes = np.array([column[part] for column in columns], np.float64)
            places = np.arange(start, start + axes.shape[1]) if rows is None else rows[part]
            finite = np.isfinite(axes).all(axis=0)
            if not finite.all():
                axes, places = axes[:, finite], places[finite]
            if len(places):
                self._take(axes, places)

    def layers(self, role: Role = "data", label: Inline = "") -> list[Layer]:
        """In 3-D, a point for each occupied cell stands for the density."""
        if self.whole or self.at.shape[1] == 3:
            return [Points(self.at, role, label, self.rows)]
        size, first, shape = self._grid()
        cells = tuple((np.floor(self.at / size) - first).astype(np.int64).T)
        counts = np.zeros(shape)
        counts[cells] = self.counts
        side = 2 * _REACH + 1
        neighbours = sliding_window_view(np.pad(counts > 0, _REACH), (side, side))[cells].sum(axis=(1, 2))
        lone = np.argsort(neighbours, kind="stable")[: min(MOST_POINTS, (neighbours <= _FEW_NEIGHBOURS).sum())]
        density = Density(counts, first * size, (first + shape) * size, role)
        return [density, Points(self.at[lone], role, label, self.rows[lone])]

    def _take(self, axes: Floats, rows: Integers) -> None:
        self.low = np.minimum(self.low, axes.min(axis=1))
        self.high = np.maximum(self.high, axes.max(axis=1))
        axes, rows = np.hstack([self.at.T, axes]), np.concatenate([self.rows, rows])
        counts = np.concatenate([self.counts, np.ones(len(rows) - len(self.counts))])
        self.whole = self.whole and len(rows) <= MOST_POINTS
        if self.whole:
            self.at, self.rows, self.counts = axes.T, rows, counts
            return
        cells = np.zeros(len(rows), np.int64)
        for axis, size, first, count in zip(axes, *self._grid()):
            cells = cells * count + (np.floor(axis / size) - first).astype(np.int64)
        totals = np.bincount(cells, counts).astype(np.float64)
        examples = np.empty(len(totals), np.int64)
        examples[cells] = np.arange(len(cells))
        kept = examples[totals > 0]
        self.at, self.rows, self.counts = axes.T[kept], rows[kept], totals[totals > 0]

    def _grid(self) -> tuple[Floats, Floats, Integers]:
        """For each axis: the width of a cell, the number of the first, and how many there are."""
        cells = _CELLS[len(self.low)]
        finest = np.maximum(np.spacing(np.maximum(-self.low, self.high)), np.finfo(float).tiny)
        size = np.exp2(np.ceil(np.log2(np.maximum(self.high / cells - self.low / cells, finest))))
        first = np.floor(self.low / size)
        return size, first, (np.floor(self.high / size) - first).astype(np.int64) + 1


def thinned(layer: Layer) -> list[Layer]:
    """The layer as it can be drawn: itself, unless it holds too many points."""
    if not isinstance(layer, Points) or len(layer.at) <= MOST_POINTS:
        return [layer]
    cloud = Cloud(layer.at.shape[1])
    cloud.add(list(layer.at.T), layer.rows)
    return cloud.layers(layer.role, layer.label)
