"""The search for the lowest minimum, when no start or only part of one is given.

Each round draws many points, solves for their linear parameters, and polishes the best few. After the first,
most draws keep a good fit and redraw one of its terms, which finds the peaks or waves of a sum one by one.
The effort is counted in rounds and the generator is seeded, so the same data always gives the same answer.
"""

import numpy as np

from kaiki.models.curves.descent import by_block
from kaiki.models.curves.model import Guesser, Model, Positions
from kaiki.models.curves.sample import Sample, unit
from kaiki.models.curves.separable import Candidates, Separable
from kaiki.numeric.iteration import normal_matrix
from kaiki.numeric.lanes import Floats

SEARCH_ROWS = 400
FINAL_ROWS = 8000
MOST_ROUNDS = 24
_DRAWS = 200
_POLISHED = 8
_KEPT = 7
_KEPT_UNSETTLED = 3
_SAME = 1e-6


def search(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Floats:
    """Distinct minima, the lowest first. `start` is NaN for each parameter that is to be searched for."""
    random, rows = np.random.default_rng(0), len(sample.y)
    views = []
    # Means over stretches of x lose only what is finer than a stretch. A wave may be, so it gets rows too.
    if len(sample.variables) == 1 and rows > SEARCH_ROWS:
        views.append((sample.binned(SEARCH_ROWS), sample.binned(FINAL_ROWS), SEARCH_ROWS))
    if not views or model.may_oscillate:
        wider = sample.thinned(FINAL_ROWS, random)
        views.append((wider.thinned(SEARCH_ROWS, random), wider, rows))
    found = []
    for few, many, resolution in views:
        best = _explore(Separable(model, few, bounds), model.guesser(few, resolution, random), start, random)
        found += [*_finish(Separable(model, many, bounds), best.points)]
    if rows > SEARCH_ROWS:
        found.sort(key=lambda point: _misfit(model, sample, point))
    return np.array(found[:_KEPT])


def refine(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Floats:
    """The minimum, if there is one, that a start for all the nonlinear parameters leads to."""
    many = sample.thinned(FINAL_ROWS, np.random.default_rng(0))
    return _finish(Separable(model, many, bounds), start[None])


def _finish(problem: Separable, points: Floats) -> Floats:
    return _distinct(problem.polish(points, 1e-9, 200), problem.noise).points


def _misfit(model: Model, sample: Sample, point: Floats) -> float:
    scales = np.array([1 / unit(abs(sample.weigh(sample.y)[:: len(sample.y) // SEARCH_ROWS]).max())])
    return float(np.fmin(np.sum(by_block(normal_matrix, model, sample, point, scales)), np.inf))


def _explore(problem: Separable, guesser: Guesser, start: Floats, random: "np.random.Generator") -> Candidates:
    model = problem.model
    free = tuple(position for position in model.nonlinear if np.isnan(start[position]))
    groups = [part for group in model.groups if (part := tuple(set(group) & set(free))) not in ((), free)]
    best = problem.complete(np.empty((0, len(start))))
    patience, quiet = min(len(free) + 2 * len(groups), 10), 0
    for _ in range(MOST_ROUNDS):
        lowest = best.rss[0] if len(best.rss) else np.inf
        # Two terms can cover for each other's faults, so that neither can be redrawn alone.
        pair = [sum((groups[k] for k in random.permutation(len(groups))[:2]), ())] if len(groups) > 2 else []
        starts = _promising(problem, guesser, best, start, [free, *groups, *pair], random)
        best = _distinct(best.join(problem.polish(starts, 1e-4, 40)), problem.noise)
        improved = not len(best.rss) or best.rss[0] < lowest * (1 - 1e-4)
        quiet = 0 if improved else quiet + 1
        if len(best.rss) and (quiet >= patience or best.rss[0] <= (100 * problem.noise) ** 2):
            break
    return best


def _promising(
    problem: Separable,
    guesser: Guesser,
    best: Candidates,
    start: Floats,
    redrawn: list[Positions],
    random: "np.random.Generator",
) -> Floats:
    """The best few draws for each set of parameters in `redrawn`."""
    sample = problem.sample
    if len(best.rss):
        parent = best.points[0 if random.random() < 0.6 else random.integers(len(best.rss))]
        residuals = sample.y - problem.model.values(parent, sample.variables)
    else:
        parent, residuals, redrawn = start, sample.y - np.median(sample.y), redrawn[:1] * len(redrawn)
    points = np.tile(parent, (len(redrawn), _DRAWS, 1))
    for block, positions in zip(points, redrawn):
        block[:, positions] = np.nan
    points = points.reshape(-1, len(start))
    guesser.fill(points, problem.bounds, residuals)
    scored = problem.complete(points)
    # The very best draws tend to share one valley, so the ranks that are taken thin out.
    ranks = np.arange(_POLISHED) + np.arange(_POLISHED) ** 3 // 8
    order = scored.rss.reshape(-1, _DRAWS).argsort(axis=1, kind="stable")[:, ranks]
    chosen = scored.take((order + _DRAWS * np.arange(len(redrawn))[:, None]).ravel())
    return chosen.points[np.isfinite(chosen.rss)]


def _distinct(candidates: Candidates, noise: float) -> Candidates:
    """The lowest few. Of those that are equally good, the earliest stands for all."""
    rss, kept = candidates.rss.copy(), list[int]()
    while len(kept) < _KEPT and np.isfinite(rss).any():
        equal = rss <= rss.min() * (1 + _SAME) + (100 * noise) ** 2
        kept.append(int(equal.argmax()))
        rss[equal] = np.inf
        if len(kept) == _KEPT_UNSETTLED:  # or stragglers in one endless valley would crowd out every minimum
            rss[~candidates.settled] = np.inf
    return candidates.take(np.array(kept, int))
