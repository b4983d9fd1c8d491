"""Sets of points in coordinates of their own, and the two passes over them that every fit is made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaiki.models.geometry.surfaces import ONE, POWERS, offset, terms, to_frame
from kaiki.numeric.kernel import InPlaceKernel
from kaiki.numeric.lanes import WIDTH, Floats, Integers, Lanes, each, load, spread, step, store, total, where
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.threads import map_threads

_PIECE = 1024  # points whose terms stay in cache together
_TASK = 100_000  # points that are worth a thread
_COUNTING = np.arange(float(_PIECE))
_UNWEIGHTED = np.empty(0)


Mask: TypeAlias = NDArray[np.bool_]


class Units(NamedTuple):
    """Each set's own coordinates are (x − base) / scale, which keeps the digits of far-off points."""

    base: Floats
    """Shaped (dimension, sets)."""
    scale: Floats

    def take(self, sets: Any) -> "Units":
        return Units(self.base[:, sets], self.scale[sets])


class Cloud(NamedTuple):
    coordinates: Floats
    """A row an axis, with `WIDTH` spare places at the end."""
    roots: Floats
    """The square roots of the weights, or empty."""
    starts: Integers
    sizes: Integers
    """Set i is the `sizes[i]` points from `starts[i]` on. Sets may share points."""
    units: Units

    def select(self, sets: Any) -> "Cloud":
        return Cloud(self.coordinates, self.roots, self.starts[sets], self.sizes[sets], self.units.take(sets))

    def thinned(self, most: int) -> "Cloud":
        """At most `most` points of each set, drawn evenly along it, the same on every run."""
        if self.sizes.max() <= most:
            return self
        sizes = np.minimum(self.sizes, most)
        owners, ranks = _enumerate(sizes)
        stride = (self.sizes / sizes)[owners]
        jitter = np.random.default_rng(0).random(len(owners)) * (stride - 1)
        return self.picked(self.starts[owners] + (ranks * stride + jitter).astype(int), sizes, self.units)

    def picked(self, places: Integers, sizes: Integers, units: Units) -> "Cloud":
        """New sets, which are consecutive runs of the points at `places`."""
        places = np.concatenate([places, np.zeros(WIDTH, int)])
        roots = self.roots[places] if len(self.roots) else self.roots
        return Cloud(self.coordinates.take(places, axis=1), roots, sizes.cumsum() - sizes, sizes, units)

    def products(self, surface: int, poses: Floats, chosen: Sequence[int]) -> Floats:
        """For each set, the weighted cross-products of the `chosen` terms at its pose."""
        pieces, firsts = _pieces(self.starts, self.sizes)
        sums, picks = np.empty((len(pieces), len(chosen), len(chosen))), np.array(chosen)
        kernel = _products.pick(_seconds(pieces) * len(chosen) / 2)

        def run(part: slice) -> None:
            block = np.empty(len(chosen) * _PIECE)
            kernel(
                surface,
                self.coordinates,
                self.roots,
                pieces[part],
                poses,
                picks,
                _COUNTING,
                block,
                sums[part],
            )

        _share(run, pieces)
        return sums if len(sums) == len(firsts) else np.add.reduceat(sums, firsts)

    def moments(self, poses: Floats, powers: tuple[int, ...]) -> tuple[Floats, Floats, Floats]:
        """The total weights (m), and the means (k, m) and covariances (k, k, m) of monomials in each frame."""
        sums = np.ascontiguousarray(self.products(POWERS, poses, (ONE, *powers)).transpose(1, 2, 0))
        weight = sums[0, 0]
        means = sums[0, 1:] / weight
        return weight, means, sums[1:, 1:] / weight - means[:, None] * means

    def distances(self, surface: int, poses: Floats) -> Floats:
        """The signed distances of the first set's points, then the second's, and so on."""
        pieces, _ = _pieces(self.starts, self.sizes)
        ends = pieces[:, 1].cumsum()
        places, found = ends - pieces[:, 1], np.empty(ends[-1])
        kernel = _distances.pick(_seconds(pieces))

        def run(part: slice) -> None:
            kernel(surface, self.coordinates, pieces[part], poses, places[part], np.empty(_PIECE), found)

        _share(run, pieces)
        return found


@np.errstate(all="ignore")
def gather(columns: Sequence[Numbers], weights: Floats | None, sizes: Integers, units: Units | None = None) -> Cloud:
    """The cloud whose sets are consecutive runs of `sizes` rows. By default, each set gets units that suit it."""
    count, starts = len(columns[0].values), sizes.cumsum() - sizes
    highs, lows = zip(*(column.exact() for column in columns))
    coordinates = np.empty((len(columns), count + WIDTH))
    coordinates[:, count:] = 0.0
    base = units.base if units else np.array([high[starts.clip(max=count - 1)] for high in highs])
    scale = units.scale if units else np.ones(len(sizes))
    pieces, _ = _pieces(starts, sizes)
    shift, offsets = (
        _shift.pick(_seconds(pieces) / 4),
        np.column_stack([base[0], base[1], base[-1], 1 / scale]),
    )
    _share(lambda part: shift(highs[0], highs[1], highs[-1], pieces[part], offsets, coordinates), pieces)
    for axis, low in zip(coordinates[:, :count], lows):
        if low is not None:
            axis += low / each_point(scale, sizes)
    if units is None:
        highest, lowest = (extreme.reduceat(coordinates, starts, axis=1) for extreme in (np.maximum, np.minimum))
        scale = power_of_two(np.maximum(highest, -lowest).max(axis=0))
        coordinates[:, :count] *= each_point(1 / scale, sizes)
    roots = _UNWEIGHTED if weights is None else np.sqrt(np.pad(weights, (0, WIDTH)))
    return Cloud(coordinates, roots, starts, sizes, Units(base, scale))


def each_point(values: Floats, sizes: Integers) -> Floats:
    """A value for each set, in a form that broadcasts over the sets' points."""
    return values.repeat(sizes) if len(sizes) > 1 else values


def power_of_two(sizes: Floats) -> Floats:
    return np.ldexp(1.0, np.frexp(sizes)[1].clip(-1022, 1023))


def _pieces(starts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """Rows of (start, size, set), and each set's first row."""
    if sizes.max() <= _PIECE:
        sets = np.arange(len(sizes))
        return np.column_stack([starts, sizes, sets]), sets
    counts = np.maximum((sizes + (_PIECE - 1)) // _PIECE, 1)
    sets, ranks = _enumerate(counts)
    lengths = np.minimum(sizes[sets] - ranks * _PIECE, _PIECE)
    return np.column_stack([starts[sets] + ranks * _PIECE, lengths, sets]), counts.cumsum() - counts


def _enumerate(counts: Integers) -> tuple[Integers, Integers]:
    """For counts [2, 1]: the owners [0, 0, 1] and the ranks [0, 1, 0]."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]


def _seconds(pieces: Integers) -> float:
    return len(pieces) * 5e-5 + pieces[:, 1].sum() * 3e-8


def _share(run: Callable[[slice], None], pieces: Integers) -> None:
    length = max(1, _TASK * len(pieces) // (1 + pieces[:, 1].sum()))
    map_threads(run, [slice(first, first + length) for first in range(0, len(pieces), length)])


def _padded(size: int) -> int:
    return max(WIDTH, (size + WIDTH - 1) // WIDTH * WIDTH)


def _load_points(x: Floats, y: Floats, z: Floats, solid: bool, at: int, count: int) -> tuple[Lanes, ...]:
    return load(x, at, count), load(y, at, count), load(z, at, count) if solid else spread(0.0)


@InPlaceKernel
def _shift(xs: Floats, ys: Floats, zs: Floats, pieces: Integers, offsets: Floats, coordinates: Floats) -> None:
    """All axes at once, so that an n×3 array is read only once. In 2-D, z is y again."""
    for piece in range(len(pieces)):
        start, size, own = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        x0, y0, z0, factor = offsets[own, 0], offsets[own, 1], offsets[own, 2], offsets[own, 3]
        x, y, z = xs[start:], ys[start:], zs[start:]
        new_x, new_y, new_z = coordinates[0, start:], coordinates[1, start:], coordinates[-1, start:]
        for k in each(size):
            new_x[k], new_y[k], new_z[k] = (x[k] - x0) * factor, (y[k] - y0) * factor, (z[k] - z0) * factor


@InPlaceKernel
def _products(
    surface: int,
    coordinates: Floats,
    roots: Floats,
    pieces: Integers,
    poses: Floats,
    chosen: Integers,
    counting: Floats,
    block: Floats,
    sums: Floats,
) -> None:
    xs, ys, zs, solid = coordinates[0], coordinates[1], coordinates[-1], len(coordinates) == 3
    for piece in range(len(pieces)):
        start, size, pose = pieces[piece, 0], pieces[piece, 1], poses[pieces[piece, 2]]
        padded = _padded(size)
        count = step(padded)
        for at in range(0, padded, count):
            x, y, z = _load_points(xs, ys, zs, solid, start + at, count)
            u, v, w = to_frame(pose, x, y, z)
            row = terms(surface, pose, u, v, w)
            root = load(roots, start + at, count) if len(roots) else spread(1.0)
            belongs = (load(counting, at, count) < size) & (root > 0.0)
            for i in range(len(chosen)):
                store(block, i * _PIECE + at, count, where(belongs, row[chosen[i]] * root, 0.0))
        for i in range(len(chosen)):
            for j in range(i + 1):
                running = spread(0.0)
                for at in range(0, padded, count):
                    running = running + load(block, i * _PIECE + at, count) * load(block, j * _PIECE + at, count)
                sums[piece, i, j] = sums[piece, j, i] = total(running)


@InPlaceKernel
def _distances(
    surface: int,
    coordinates: Floats,
    pieces: Integers,
    poses: Floats,
    places: Integers,
    block: Floats,
    found: Floats,
) -> None:
    xs, ys, zs, solid = coordinates[0], coordinates[1], coordinates[-1], len(coordinates) == 3
    for piece in range(len(pieces)):
        start, size, pose = pieces[piece, 0], pieces[piece, 1], poses[pieces[piece, 2]]
        padded = _padded(size)
        count = step(padded)
        for at in range(0, padded, count):
            x, y, z = _load_points(xs, ys, zs, solid, start + at, count)
            u, v, w = to_frame(pose, x, y, z)
            store(block, at, count, offset(surface, pose, u, v, w)[0])
        target = found[places[piece] :]
        for k in each(size):
            target[k] = block[k]
