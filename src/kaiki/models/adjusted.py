"""A linear fit whose errors, or whose estimates too, were found by more passes after the ordinary fit."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kaiki.messages import Message
from kaiki.models.hypotheses import wald_test
from kaiki.models.inference import Goodness
from kaiki.models.linear import LinearFit
from kaiki.numeric.lanes import Floats
from kaiki.numeric.matrices import about_zero
from kaiki.numeric.moments import Moments
from kaiki.numeric.solve import solve

_DESCRIPTIONS = {
    **dict.fromkeys(("hc0", "hc1", "hc2", "hc3"), "methods.hc"),
    "cluster": "methods.cluster",
    "hac": "methods.hac",
    "huber": "methods.huber",
    "bisquare": "methods.bisquare",
    "york": "methods.york",
    "deming": "methods.deming",
}


class Downweighted(NamedTuple):
    row: int
    """1-based."""
    weight: float


class Adjustment(NamedTuple):
    method: str
    settings: Mapping[str, Any]
    """What defines the method in this fit, such as its lags. They go into the JSON and the description."""
    covariance: Floats
    """(highs, lows), in the scaled units of the ordinary fit's Moments and about their origins."""
    moments: Moments | None = None
    """Where the estimates change too: the reweighted sums that give them. `rss` and `scatter` go with these."""
    rss: float = math.nan
    scatter: float = math.nan
    notices: Sequence[Message] = ()
    downweighted: Sequence[Downweighted] = ()

    def description(self) -> Message:
        return Message(_DESCRIPTIONS[self.method], name=self.method.upper(), **self.settings)


class AdjustedFit(LinearFit):
    adjustment: Adjustment

    def __init__(self, ordinary: LinearFit, adjustment: Adjustment) -> None:
        self._ordinary, self.adjustment, self.method = ordinary, adjustment, adjustment.description()
        for name in ("model", "sums", "table", "design", "weighting", "level", "response", "predictors"):
            setattr(self, name, getattr(ordinary, name))
        self.levels, self.axes, self.layout = ordinary.levels, ordinary.axes, ordinary.layout
        self.first, self.n, self.rank = ordinary.first, ordinary.n, ordinary.rank
        self.solution = ordinary.solution
        if adjustment.moments is not None:
            self.is_least_squares = False
            self.solution = solve(adjustment.moments, self.design.intercept)
        swept, plain = self.solution.swept.copy(), self.solution.plain.copy()
        swept[:, :-1, :-1] = -adjustment.covariance
        plain[:, :-1, :-1] = -about_zero(adjustment.covariance, self.solution.moments)
        self.errors = self.solution._replace(swept=swept, plain=plain, variances=abs(plain[0].diagonal()[:-1]))

    @property
    def ordinary(self) -> LinearFit:
        return self._ordinary

    @property
    def scaled_scatter(self) -> float:
        return 1.0

    @property
    def df(self) -> float:
        if "clusters" in self.adjustment.settings:
            return self.adjustment.settings["clusters"] - 1
        return self.ordinary.df

    @cached_property
    def goodness(self) -> Goodness:  # type: ignore[override]
        """F is Wald's. R² has no meaning for estimates that don't minimise the sum of squares."""
        test = wald_test(self, np.flatnonzero(self.solution.variances[1:]) + 1)
        goodness = self.ordinary.goodness._replace(f=test.f, f_p=test.p)
        if self.is_least_squares:
            return goodness
        rss, scatter = self.adjustment.rss, self.adjustment.scatter
        return goodness._replace(rss=rss, residual_sd=scatter, r_squared=math.nan, adjusted_r_squared=math.nan)

    @cached_property
    def r(self) -> float:
        return self.ordinary.r

    @cached_property
    def notices(self) -> list[Message]:  # type: ignore[override]
        return [*self.ordinary.notices, *self.adjustment.notices]
