"""The search for the lowest minimum, when no start or only part of one is given.

Each round draws many points, solves for their linear parameters, and polishes the best few. After the first,
most draws keep a good fit and redraw one of its terms, which finds the peaks or waves of a sum one by one.
The effort is counted in rounds and the generator is seeded, so the same data always gives the same answer.
"""

import numpy as np

from kaiki.models.curves.model import Guesser, Model, Positions
from kaiki.models.curves.sample import Sample
from kaiki.models.curves.separable import Candidates, Separable
from kaiki.numeric.lanes import Floats

SEARCH_ROWS = 400
FINAL_ROWS = 8000
MOST_ROUNDS = 24
_DRAWS = 200
_POLISHED = 8
_KEPT = 6
_SAME = 1e-6


def search(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Candidates:
    """Distinct minima, the lowest first. `start` is NaN for each parameter that is to be searched for."""
    random = np.random.default_rng(0)
    wider = sample.thinned(FINAL_ROWS, random)
    problem = Separable(model, wider.thinned(SEARCH_ROWS, random), bounds)
    guesser = model.guesser(problem.sample, len(sample.y), random)
    free = tuple(position for position in model.nonlinear if np.isnan(start[position]))
    groups = [part for group in model.groups if (part := tuple(set(group) & set(free))) not in ((), free)]
    best = Candidates(np.empty((0, len(start))), np.empty(0))
    patience, quiet = min(len(free) + 2 * len(groups), 10), 0
    for _ in range(MOST_ROUNDS):
        lowest = best.rss[0] if len(best.rss) else np.inf
        starts = _promising(problem, guesser, best, start, [free, *groups], random)
        best = _distinct(best.join(problem.polish(starts, 1e-4, 40)), problem.noise)
        improved = not len(best.rss) or best.rss[0] < lowest * (1 - 1e-4)
        quiet = 0 if improved else quiet + 1
        if len(best.rss) and (quiet >= patience or best.rss[0] <= (100 * problem.noise) ** 2):
            break
    final = Separable(model, wider, bounds)
    return _distinct(final.polish(best.points, 1e-9, 200), final.noise)


def refine(model: Model, sample: Sample, start: Floats, bounds: Floats) -> Candidates:
    """The minimum, if there is one, that a start for all the nonlinear parameters leads to."""
    problem = Separable(model, sample.thinned(FINAL_ROWS, np.random.default_rng(0)), bounds)
    return _distinct(problem.polish(start[None], 1e-9, 200), problem.noise)


def _promising(
    problem: Separable,
    guesser: Guesser,
    best: Candidates,
    start: Floats,
    redrawn: list[Positions],
    random: np.random.Generator,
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
    rss, kept = candidates.rss.copy(), []
    while len(kept) < _KEPT and np.isfinite(rss).any():
        equal = rss <= rss.min() * (1 + _SAME) + (100 * noise) ** 2
        kept.append(equal.argmax())
        rss[equal] = np.inf
    return candidates.take(np.array(kept, int))
