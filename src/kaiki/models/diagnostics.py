"""One pass over the residuals of a least-squares fit, and what it finds that would mislead a reader."""

import math
from typing import Any, NamedTuple

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import ratio
from kaiki.models.linear import WHOLE_LEVERAGE, LinearFit, Residuals, residual_unit
from kaiki.models.measures import variance_inflation
from kaiki.models.passes import Resum, precisions, repeats
from kaiki.models.skipped import some_of
from kaiki.numeric.distributions import chi_square_p_value, f_p_value, t_critical, t_p_value
from kaiki.numeric.lanes import Floats
from kaiki.numeric.solve import solve

RARE = 0.001
"""How often each test may speak up about well-behaved data."""
_LEAST_SHARE = 0.01  # of the variation that a pattern must explain: in many rows, trifles are significant
_LEAST_CORRELATION = 0.2
_HIGH_LEVERAGE = 0.9
_HIGH_VIF = 10
_MOST_LISTED = 12


class Influence(NamedTuple):
    """An entry a row. With counts, each is for one of the row's repeats."""

    leverage: Floats
    standardised: Floats
    studentised: Floats
    """Scaled by the residual SD of the fit without the row."""
    cooks_distance: Floats


class Extreme(NamedTuple):
    row: int | None = None
    """1-based."""
    value: float = math.nan


class Test(NamedTuple):
    statistic: float
    df: int
    p: float
    share: float
    """Of the variation, how much the pattern explains."""


class Diagnostics(NamedTuple):
    durbin_watson: float
    breusch_pagan: Test
    """Koenker's form: n·R² of the squared residuals on the model's columns."""
    curvature: Test
    """F for one more term: the next power of a lone predictor, or else the square of the fitted value."""
    leverage: Extreme
    studentised: Extreme
    outlier_p: float
    """Bonferroni's, for the largest studentised residual."""
    cooks_distance: Extreme
    vif: dict[str, float]
    findings: list[Message]


def influence(fit: LinearFit, part: Residuals) -> Influence:
    df, leverage = fit.n - fit.rank, np.where(np.isnan(part.residuals), np.nan, part.leverage)
    with np.errstate(all="ignore"):
        free = np.where(leverage > WHOLE_LEVERAGE, np.nan, 1 - leverage)
        inner = _scaled(fit, part) / np.sqrt(free)
        outer = inner * np.sqrt((df - 1 if df > 1 else np.nan) / np.maximum(df - inner * inner, 0))
        return Influence(leverage, inner, outer, inner * inner * leverage / (free * fit.rank))


def diagnose(fit: LinearFit) -> Diagnostics:
    """Findings that the fit's own standard errors already allow for are left out."""
    scan = _Scan(fit.ordinary)
    for part in fit.ordinary.replay(leverage=True):
        scan.add(part)
    leverage, studentised, cook = scan.extremes
    df = fit.n - fit.rank
    outlier_p = float(np.minimum(fit.n * t_p_value(studentised.value, df - 1), 1))
    durbin_watson = scan.steps / df if df and fit.solution.rss else math.nan
    spread, curvature, vif = scan.spread_test(), scan.curvature_test(), variance_inflation(fit)
    found = Diagnostics(durbin_watson, spread, curvature, leverage, studentised, outlier_p, cook, vif, [])
    return found._replace(findings=[*_patterns(fit, found, scan), *_weaknesses(fit, found, scan)])


def _scaled(fit: LinearFit, part: Residuals) -> Floats:
    """Weighted residuals, in residual standard deviations."""
    return part.residuals * np.sqrt(precisions(fit, part)) / (fit.goodness.residual_sd or math.nan)


class _Rows:
    """Counts rows, and keeps the first few."""

    def __init__(self) -> None:
        self.count, self.first = 0, list[int]()

    def add(self, rows: Any) -> None:
        self.count += len(rows)
        self.first += rows[: _MOST_LISTED - 1 - len(self.first)].tolist()

    def listed(self) -> list[Any]:
        return some_of(self.first, self.count)


class _Scan:
    def __init__(self, fit: LinearFit) -> None:
        self.fit, self.spread, self.bend = fit, Resum(fit), Resum(fit)
        self.extremes, self.outliers, self.levers = [Extreme()] * 3, _Rows(), _Rows()
        self.steps, self.pull, self.last = 0.0, 0.0, np.empty(0)
        self.outlying = t_critical(1 - max(RARE / fit.n, 1e-15), fit.n - fit.rank - 1)

    def add(self, part: Residuals) -> None:
        fit, rows, used = self.fit, part.batch.positions() + 1, ~np.isnan(part.residuals)
        leverage, _, studentised, cook = influence(fit, part)
        for place, values in enumerate((leverage, studentised, cook)):
            top = np.nan_to_num(abs(values), nan=-1.0).argmax()
            if values[top] == values[top] and not abs(values[top]) <= abs(self.extremes[place].value):
                self.extremes[place] = Extreme(int(rows[top]), float(values[top]))
        self.outliers.add(rows[abs(studentised) > self.outlying])
        self.levers.add(rows[leverage > max(_HIGH_LEVERAGE, 3 * fit.rank / fit.n)])
        scaled, counts, probe = _scaled(fit, part), repeats(fit, part), self._probe(part)
        series = np.append(self.last, scaled[used])
        self.steps, self.last = self.steps + float(np.square(np.diff(series)).sum()), series[-1:]
        self.pull += float((scaled * np.sqrt(precisions(fit, part)) * probe * counts)[used].sum())
        self.spread.add(part.batch, counts if fit.weighting.kind else None, {-1: scaled * scaled})
        self.bend.add(part.batch, part.rows.weights, {-1: probe})

    def _probe(self, part: Residuals) -> Floats:
        moments = self.fit.solution.moments
        lone = moments.basis.variables == 2 and not self.fit.levels
        values = part.rows.variables[0].floats() if lone else part.fitted
        low, high = moments.ranges[:, 0 if lone else moments.basis.variables - 1] / 2
        centred = np.where(np.isnan(part.residuals), np.nan, values - (low + high)) / (high - low or 1.0)
        return centred ** (moments.basis.degrees[0] + 1 if lone else 2)

    def spread_test(self) -> Test:
        solution = solve(self.spread.moments())
        df = max(int(np.count_nonzero(solution.variances)) - 1, 0)
        share = ratio(solution.regression, solution.regression + solution.rss)
        return Test(self.fit.n * share, df, chi_square_p_value(self.fit.n * share, df), share)

    def curvature_test(self) -> Test:
        solution, df = self.bend.solve(), self.fit.n - self.fit.rank
        length = math.sqrt(solution.rss) * residual_unit(solution.moments)
        share = float(np.minimum(ratio(ratio(self.pull, length) ** 2, df), 1))
        f = math.inf if share == 1 and df > 1 else ratio(share * (df - 1), 1 - share) if df > 1 else math.nan
        return Test(f, 1, f_p_value(f, 1, df - 1), share)


def _patterns(fit: LinearFit, found: Diagnostics, scan: _Scan) -> list[Message]:
    """A curve, an outlier and a funnel each set off the others' tests, so only the strongest is named."""
    method, suspects = fit.adjustment.method if fit.adjustment else None, []
    if found.curvature.p < RARE and found.curvature.share > _LEAST_SHARE:
        suspects.append((found.curvature.p, Message("diagnostics.curved")))
    if scan.outliers.count:
        suspects.append((found.outlier_p, Message("diagnostics.outlier", rows=scan.outliers.listed())))
    if found.breusch_pagan.p < RARE and found.breusch_pagan.share > _LEAST_SHARE:
        suspects.append((found.breusch_pagan.p, Message("diagnostics.unequal_spread")))
    named = [message for _, message in sorted(suspects, key=lambda each: each[0])[:1]]
    correlation = 1 - found.durbin_watson / 2
    serial = correlation > max(_LEAST_CORRELATION, t_critical(1 - RARE, math.inf) / math.sqrt(fit.n))
    if serial and fit.weighting.kind != "counts" and Message("diagnostics.curved") not in named:
        named.append(Message("diagnostics.autocorrelated", value=round(found.durbin_watson, 2)))
    allowed = ["unequal_spread"] * bool(method) + ["autocorrelated"] * (method in ("hac", "cluster"))
    return [message for message in named if message.code not in allowed]


def _weaknesses(fit: LinearFit, found: Diagnostics, scan: _Scan) -> list[Message]:
    """Of the predictors. Powers and interactions overlap by their nature, so their VIF is not held against them."""
    uses = fit.solution.moments.basis.powers.sum(axis=0)
    alone = [c.name for c in fit.layout if len(c.column.factors) == 1 and uses[c.column.factors[0]] == 1]
    inflated = [name for name in alone if found.vif[name] > _HIGH_VIF]
    messages = [Message("diagnostics.high_leverage", rows=scan.levers.listed())] * (scan.levers.count > 0)
    if inflated and fit.design.intercept and fit.n >= 2 * fit.rank + 2:
        messages.append(Message("diagnostics.collinear", names=inflated, limit=_HIGH_VIF))
    return messages
