"""Standard errors that don't assume equal variances or independent rows: inverse · meat · inverse.

The meat sums products of scores (weight × residual × columns), in the fit's scaled units and about its origins.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np

from kaiki.errors import FitError
from kaiki.messages import Message
from kaiki.models.adjusted import AdjustedFit, Adjustment
from kaiki.models.grouping import number_groups
from kaiki.models.inference import ratio
from kaiki.models.linear import WHOLE_LEVERAGE, LinearFit, Residuals
from kaiki.models.passes import Resum, inverse, precisions, repeats
from kaiki.numeric.accumulate import accumulate_about
from kaiki.numeric.basis import plain_basis
from kaiki.numeric.double_double import multiply
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.matrices import sandwich
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows

MOST_SCORES = 1 << 26
"""Clusters or lags × coefficients, which are held in memory."""
_CELLS_AT_ONCE = 1 << 17


def unequal_variances(fit: LinearFit, method: str) -> AdjustedFit:
    """HC0 to HC3."""
    power, meat, pinned = {"hc2": 1, "hc3": 2}.get(method, 0), Resum(fit), list[int]()
    for part in fit.replay(leverage=power > 0):
        weights = _pulls(fit, part) ** 2 * repeats(fit, part)
        if power:
            whole = (part.leverage > WHOLE_LEVERAGE) & (weights >= 0)
            pinned += (part.batch.positions()[whole] + 1).tolist()
            weights /= np.where(whole, np.inf, 1 - part.leverage) ** power
        meat.add(part.batch, weights)
    frame = fit.solution.moments
    sums = np.array(meat.moments().moved(frame.origins, (*frame.exponents[:-1], 0)).matrix())[:, :-1, :-1]
    factor = ratio(fit.n, fit.n - fit.rank) if method == "hc1" else 1.0
    notices = [Message("methods.whole_leverage", rows=pinned)] if pinned else []
    return AdjustedFit(fit, Adjustment(method, {}, _covariance(fit, sums, factor), notices=notices))


def clustered(fit: LinearFit, column: str) -> AdjustedFit:
    """CR1."""
    size, sums = len(fit.layout) + 2, np.zeros((0, len(fit.layout) + 2))
    numbers: dict[Any, int] = {}
    for part in fit.replay(labels=[column]):
        used = ~np.isnan(part.residuals)
        starts = number_groups(part.batch.labels[column].take(used), numbers) * size
        _check_size(fit, len(numbers))
        if len(numbers) > len(sums):
            sums = np.vstack([sums, np.zeros((max(len(numbers) - len(sums), len(sums) // 4), size))])
        for columns, scores in _scores(fit, part, used):
            np.add.at(sums.reshape(-1), starts + columns, scores)
    count = len(numbers)
    if count < 2:
        raise FitError("methods.one_cluster", name=column)
    meat = _squares([sums[:count, :-2]])
    factor = count / (count - 1) * ratio(fit.n - 1, fit.n - fit.rank)
    return AdjustedFit(
        fit, Adjustment("cluster", {"cluster": column, "clusters": count}, _covariance(fit, meat, factor))
    )


def autocorrelated(fit: LinearFit, lags: int | None) -> AdjustedFit:
    """Newey–West. With Bartlett's weights, the meat is the mean square of sums over lags + 1 neighbouring rows."""
    lags = min(int(4 * (fit.n / 100) ** (2 / 9)), fit.n - 1) if lags is None else lags
    if lags >= fit.n:
        raise FitError("methods.too_many_lags", lags=lags, n=fit.n)
    _check_size(fit, 4 * lags)

    def windows() -> Iterator[Floats]:
        recent = np.zeros((lags, len(fit.layout)))
        for scores in chain(_dense_scores(fit, max(_rows_at_once(fit), lags)), [recent]):
            joined = np.vstack([np.zeros(len(fit.layout)), recent, scores])
            running, recent = joined.cumsum(axis=0), joined[len(joined) - lags :]
            yield running[lags + 1 :] - running[: -lags - 1]

    covariance = _covariance(fit, _squares(windows()), 1 / (lags + 1))
    return AdjustedFit(fit, Adjustment("hac", {"lags": lags}, covariance))


def _covariance(fit: LinearFit, meat: Floats, factor: float) -> Floats:
    factor = factor if fit.n > fit.rank else np.nan
    return np.array(multiply(tuple(sandwich(inverse(fit.solution), meat)), (factor, 0.0)))


def _pulls(fit: LinearFit, part: Residuals) -> Floats:
    """Weight × residual for one observation, in scaled units."""
    exponents = fit.solution.moments.exponents
    return part.residuals * 2.0 ** -exponents[-2] * (precisions(fit, part) * 2.0 ** -exponents[-1])


def _scores(fit: LinearFit, part: Residuals, rows: Any) -> Iterator[tuple[Integers | int, Floats]]:
    """For each term, the column that each of these rows falls in and its score there.

    A row that falls in none, as a baseline does, has a column past the layout's end.
    """
    moments, pulls = fit.solution.moments, (_pulls(fit, part) * repeats(fit, part))[rows]
    variables = []
    for variable, origin, exponent in zip(part.rows.variables[:-1], moments.origins, moments.exponents):
        high, low = variable.take(rows).exact()
        variables.append((high - origin + (0.0 if low is None else low)) * 2.0**-exponent)
    factors = list(moments.basis.slots)
    for slot, column in part.rows.terms_in(moments.basis)[:-1].tolist():
        scores = pulls
        for variable_number in factors[slot]:
            scores = scores * variables[variable_number]
        yield (column if column >= 0 else part.rows.codes[-column][rows]), scores


def _dense_scores(fit: LinearFit, step: int) -> Iterator[Floats]:
    for part in fit.replay():
        used = np.flatnonzero(~np.isnan(part.residuals))
        terms = [np.broadcast_arrays(*term) for term in _scores(fit, part, used)]
        for start in range(0, len(used), step):
            dense = np.zeros((min(step, len(used) - start), len(fit.layout) + 2))
            for columns, scores in terms:
                dense[np.arange(len(dense)), columns[start : start + step]] = scores[start : start + step]
            yield dense[:, :-2]


def _squares(parts: Iterable[Floats]) -> Floats:
    """The sum of partᵀ·part."""

    def summed(part: Floats) -> Moments:
        size = part.shape[1]
        rows = Rows([Numbers(column) for column in part.T])
        return accumulate_about(rows, plain_basis(size), np.zeros(size), (0,) * (size + 1))[0]

    return np.array(reduce(Moments.plus, map(summed, filter(len, parts))).matrix())[:, 1:, 1:]


def _rows_at_once(fit: LinearFit) -> int:
    return max(_CELLS_AT_ONCE // len(fit.layout), len(fit.layout))


def _check_size(fit: LinearFit, count: int) -> None:
    if count * len(fit.layout) > MOST_SCORES:
        raise FitError("methods.too_many_scores", limit=MOST_SCORES)
