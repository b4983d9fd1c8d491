"""Finds which points lie on a shape, when up to half of them don't.

Shapes through a few points drawn at random are ranked by their nearest half (least trimmed squares). The best
are refitted to that half, and the winner then takes in every point that its own scatter can account for.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from kaiki.models.geometry.cloud import Cloud, Mask, Units, gather
from kaiki.models.geometry.estimate import distances, refine
from kaiki.models.geometry.shapes import Shape
from kaiki.models.geometry.spread import spread_of
from kaiki.models.geometry.starts import starts
from kaiki.models.geometry.surfaces import offset, to_frame
from kaiki.numeric.distributions import t_critical
from kaiki.numeric.lanes import WIDTH, Floats, Integers
from kaiki.numeric.numbers import Numbers

_SAMPLE = 2000
_SCORED = 400  # points that rank the drawn shapes
_RIVALS = 12
_SHARES = (0.5, 0.25, 0.15)
_LARGER_SHARES = (0.65, 0.8, 1.0)
_FEW = 20  # times the fewest points that determine the shape
_WIDE = 0.05  # of the points' extent
_MOST_DRAWS = 3000
_MOST_ROUNDS = 30
_CROWD = 10  # outliers, beside the band, that are enough to judge their density
_LEAST_REACH = 2.5
_MEDIAN_TO_SD = 1.4826


class Consensus(NamedTuple):
    inliers: Mask
    cutoff: float
    """The greatest distance of an inlier whose weight is 1."""
    pose: Floats


@np.errstate(all="ignore")
def find_inliers(
    shape: Shape, columns: Sequence[Numbers], weights: Floats | None, repeats: bool, threshold: float | None
) -> Consensus:
    """`threshold` limits plain distances. Without one, they are judged against each point's own weight."""
    count = len(columns[0].values)
    rows = _sample_rows(count, weights if repeats else None)
    drawn = [column.take(rows) for column in columns]
    values = np.array([column.floats() for column in drawn])
    middle = np.quantile(values, 0.5, axis=1, method="lower", keepdims=True)
    reaches = abs(values - middle).max(axis=0)
    extent = np.quantile(reaches, 0.5, method="lower") or reaches.max() or 1.0
    units = Units(middle, np.array([extent]))
    sample = gather(drawn, None if weights is None or repeats else weights[rows], np.array([len(rows)]), units)
    search = _Search(shape, sample, weighed=threshold is None)
    if threshold is None:
        rounding = max(column.rounding() for column in columns) * (abs(middle).max() / units.scale[0] + 1)
        found = search.unaided(max(4 * rounding, 1e-12, 1.5 * _last_digit(values, units) / units.scale[0]))
    else:
        found = search.within(threshold / units.scale[0])
    if np.isnan(found.pose).any():  # nothing fits, and the fit of all the points will say why
        return found._replace(inliers=np.ones(count, bool), cutoff=math.nan)
    if count > len(rows) or repeats:
        whole = _Search(shape, gather(columns, weights, np.array([count]), units), search.weighed and not repeats)
        found = whole.settle(found.pose, whole.gaps(found.pose) <= found.cutoff, lambda *_: found.cutoff)
    return found._replace(cutoff=found.cutoff * units.scale[0])


def _sample_rows(count: int, repeats: Floats | None) -> Integers:
    """All the rows, or a seeded sample of them. A row with a count stands for that many."""
    total = count if repeats is None else int(repeats.sum())
    rows = np.arange(total) if total <= _SAMPLE else np.random.default_rng(0).choice(total, _SAMPLE, False)
    return rows if repeats is None else np.searchsorted(repeats.cumsum(), rows, "right")


def _last_digit(values: Floats, units: Units) -> float:
    """The step of the values' last decimal place, if it is fine enough to be a gauge's. Otherwise 0."""
    first = math.floor(math.log10(units.scale[0] / 30))
    for step in 10.0 ** np.arange(first + 2, first - 8, -1):
        if (abs(values / step - np.rint(values / step)) < 1e-3).all():
            return step if step <= 10.0**first else 0.0
    return 0.0


def _unless_remote(poses: Floats) -> Floats:
    """Seen from a wild value such as 1e30, all other points round to one, and would seem to fit exactly."""
    return np.where(abs(poses[:, :3]).max(axis=1, keepdims=True) < 1e8, poses, np.nan)


class _Search:
    """Works on a cloud of one set."""

    def __init__(self, shape: Shape, cloud: Cloud, weighed: bool) -> None:
        self.shape, self.cloud, self.weighed = shape, cloud, weighed
        self.count = int(cloud.sizes[0])
        self.roots = cloud.roots[: self.count] if weighed and len(cloud.roots) else None
        self.typical = 1.0 if self.roots is None else float(np.median(self.roots[:_SAMPLE]))
        self.random = np.random.default_rng(0)

    def unaided(self, finest: float) -> Consensus:
        """`finest` is the distance below which the coordinates can't tell."""
        poses = self._draw(_SHARES[0])
        best = self._grow(_SHARES[0], poses, finest)
        if self.distinct.sum() < _FEW * self.shape.fewest:
            # Half of a few points can fit closely by chance, so larger shares compete.
            rivals = [best, *(self._grow(share, poses, finest) for share in _LARGER_SHARES)]
            return min(rivals, key=lambda found: self._chance(found, finest))
        for share in _SHARES[1:]:
            # A band this wide is no surface. The shape may hold less than half, as a box's face does.
            if not best.cutoff < _WIDE * self.typical and share * self.count >= _FEW * self.shape.fewest:
                found = self._grow(share, self._draw(share), finest)
                best = found if found.cutoff < best.cutoff / 4 else best
        return best

    def within(self, threshold: float) -> Consensus:
        def cost(found: Consensus) -> float:
            return np.fmin(self.gaps(found.pose), threshold).sum()

        results = []
        for share in _SHARES:
            poses = self._draw(share)
            costs = np.fmin(self._rough_gaps(poses), threshold).sum(axis=1)
            for pose in poses[costs.argsort()[:3], None]:
                results.append(self.settle(pose, self.gaps(pose) <= threshold, lambda *_: threshold))
            if min(results, key=cost).inliers.mean() >= share:
                break
        return min(results, key=cost)

    def settle(self, pose: Floats, inliers: Mask, cutoff_for: Callable[..., float]) -> Consensus:
        """Refits and reclassifies until nothing changes. `cutoff_for` is given the distances and the mask."""
        for _ in range(_MOST_ROUNDS):
            roots = np.pad(inliers, (0, WIDTH)).astype(float)
            members = self.cloud._replace(roots=roots * self.cloud.roots if len(self.cloud.roots) else roots)
            pose = self._refit(members, pose)
            gaps = self.gaps(pose)
            cutoff, before = cutoff_for(gaps, inliers), inliers
            inliers = gaps <= cutoff
            if np.array_equal(inliers, before):
                break
        return Consensus(inliers, cutoff, pose)

    def gaps(self, poses: Floats) -> Floats:
        """The unsigned distances from the first pose, then from the second, and so on."""
        found = distances(self.shape, self.cloud.select(np.zeros(len(poses), int)), poses)[0]
        np.abs(found, out=found)
        return found if self.roots is None else found * np.tile(self.roots, len(poses))

    def _grow(self, share: float, poses: Floats, finest: float) -> Consensus:
        pose = self._trimmed(share, poses)
        gaps = self.gaps(pose)
        core = gaps <= np.sort(gaps)[self._kept(share, self.count) - 1]
        found = Consensus(core, math.nan, pose)
        # A band that is still growing would take its own tails for a crowd of outliers.
        for grown in (False, True):
            rule = partial(self._cutoff, least=finest * self.typical, heed_crowd=grown)
            found = self.settle(found.pose, found.inliers, rule)
        return found

    def _chance(self, found: Consensus, finest: float) -> float:
        """The logarithm of how often so many scattered points would lie so near a shape."""
        df, sd = self._scatter(self.gaps(found.pose)[found.inliers] / self.typical, found.inliers)
        if df < 1:
            return math.inf
        choices = math.comb(self.distinct.sum(), df + self.shape.freedoms)
        return math.log(choices) + df * math.log(max(3 * sd, finest))

    def _scatter(self, inside: Floats, inliers: Mask) -> tuple[int, float]:
        """The inliers' degrees of freedom, to which a repeated point adds nothing, and their SD."""
        count = int(np.count_nonzero(inliers & self.distinct))
        df = count - self.shape.freedoms
        return df, math.sqrt(inside @ inside / len(inside) * count / df) if df > 0 else math.inf

    @cached_property
    def distinct(self) -> Mask:
        """A mask of one of each set of equal points."""
        points = self.cloud.coordinates[:, : self.count]
        order = np.lexsort(points)
        return np.r_[True, np.diff(points[:, order]).any(axis=0)][order.argsort()]

    def _draw(self, share: float) -> Floats:
        """Shapes through so many random subsets that some are all but sure to hold only inliers."""
        size = self.shape.fewest
        draws = min(math.ceil(20 / share**size), _MOST_DRAWS)
        decks = np.tile(np.arange(self.count), (-(-draws // (self.count // size)), 1))
        hands = self.random.permuted(decks, axis=1)[:, : self.count // size * size].reshape(-1, size)[:draws]
        subsets = self._subsets(hands)
        return _unless_remote(starts(self.shape, subsets, spread_of(subsets))[:, 0])

    def _rough_gaps(self, poses: Floats) -> Floats:
        """From each pose (down) to some of the points (across): too many small jobs for a kernel."""
        some = self.random.permutation(self.count)[:_SCORED]
        x, y, z = np.pad(self.cloud.coordinates[:, some], ((0, 3 - self.shape.dimension), (0, 0)))
        squares = np.empty((len(poses), len(some)))
        for first in range(0, len(poses), 32):
            pose = poses[first : first + 32].T[..., None]
            place = to_frame(pose, x, y, z)
            squares[first : first + 32] = sum(offset(each, pose, *place)[0] ** 2 for each in self.shape.surfaces)
        return np.sqrt(squares) * (1.0 if self.roots is None else self.roots[some])

    def _trimmed(self, share: float, poses: Floats) -> Floats:
        """The pose whose nearest `share` of the points is nearest."""
        gaps = self._rough_gaps(poses)
        for rivals in (_RIVALS, _RIVALS, _RIVALS // 2, _RIVALS // 4):
            poses = poses[self._nearest(gaps, share)[1].argsort()[:rivals]]
            gaps = self.gaps(poses).reshape(len(poses), -1)
            poses = self._refit(self._subsets(self._nearest(gaps, share)[0]), poses)
            gaps = self.gaps(poses).reshape(len(poses), -1)
        return poses[self._nearest(gaps, share)[1].argsort()[:1]]

    def _nearest(self, gaps: Floats, share: float) -> tuple[Integers, Floats]:
        """For each row of distances, the nearest points and their sum of squares."""
        kept = self._kept(share, gaps.shape[1])
        nearest = np.argpartition(gaps, kept - 1, axis=1)[:, :kept]
        return nearest, (np.take_along_axis(gaps, nearest, axis=1) ** 2).sum(axis=1)

    def _kept(self, share: float, count: int) -> int:
        return min(max(math.ceil(share * count), self.shape.fewest + 1), count)

    def _subsets(self, places: Integers) -> Cloud:
        sets, size = places.shape
        return self.cloud.picked(places.ravel(), np.full(sets, size), self.cloud.units.take(np.zeros(sets, int)))

    def _refit(self, cloud: Cloud, poses: Floats) -> Floats:
        if self.shape.flat:
            return _unless_remote(spread_of(cloud).poses)
        return refine(self.shape, cloud, poses, cloud.sizes.astype(float), limit=10).parameters

    def _cutoff(self, gaps: Floats, inliers: Mask, least: float, heed_crowd: bool) -> float:
        """So wide that clean data seldom loses a point, but not beyond where outliers become the commoner."""
        inside = gaps[inliers]
        df, sd = self._scatter(inside, inliers)
        if df < 1:
            return math.inf
        # The median resists the outliers that lie within the band, but is too rough for a few points.
        rough = _MEDIAN_TO_SD * float(np.median(inside)) * (1 + 5 / math.sqrt(df))
        sd = min(sd, rough)
        reach = t_critical(1 - max(0.01 / self.count, 1e-4), df)
        crowd = np.count_nonzero((gaps > reach * sd) & (gaps <= 2 * reach * sd))
        if heed_crowd and crowd >= _CROWD:
            odds = len(inside) * math.sqrt(2 / math.pi) / (crowd / reach)
            reach = min(reach, max(math.sqrt(2 * math.log(max(odds, 1))), _LEAST_REACH))
        return max(reach * sd, least)
