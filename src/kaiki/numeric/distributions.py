"""Tail areas and critical values of t, F, chi-square and the normal, from one incomplete beta function.

scipy.special would double the start-up time, and mpmath slows to a halt at large degrees of freedom.
Infinite degrees of freedom are allowed: t is then the normal, and F is chi-square ÷ its degrees of freedom.
"""

import math
from functools import lru_cache

_AS_GOOD_AS_INFINITE = 1e24


def t_p_value(t: float, df: float) -> float:
    """Two-sided."""
    return f_p_value(t * t, 1, df)


def chi_square_p_value(statistic: float, df: float) -> float:
    return f_p_value(statistic / df, df, math.inf) if df > 0 else math.nan


def f_p_value(f: float, df_numerator: float, df_denominator: float) -> float:
    """The upper tail. NaN where the statistic or its distribution is undefined."""
    if not (f >= 0 and df_numerator > 0 and df_denominator > 0):
        return math.nan
    a, b = min(df_denominator, _AS_GOOD_AS_INFINITE) / 2, df_numerator / 2
    odds = float(f) * b / a
    if odds == 0 or odds == math.inf:
        return float(odds == 0)
    x, y = 1 / (1 + odds), odds / (1 + odds)
    front = math.exp(-a * math.log1p(odds) - b * math.log1p(1 / odds) - _log_beta(a, b))
    if y * (a + b + 1) > b + 0.5:
        return front / _continued_fraction(a, b, x, y)
    return 1 - front / _continued_fraction(b, a, y, x)


@lru_cache(maxsize=4096)
def t_critical(level: float, df: float) -> float:
    """The t that `level` of the distribution lies within, on both sides."""
    if not df > 0:
        return math.nan
    df = min(df, _AS_GOOD_AS_INFINITE)
    log_scale = math.log(2) - math.log(df) / 2 - _log_beta(df / 2, 0.5)
    # Newton's method on log p against log t. That curve is concave, so from above it never overshoots.
    t = math.sqrt(df * math.expm1(-2 * math.log1p(-level) / max(df - 0.5, df / 2))) + 1
    for _ in range(100):
        p = t_p_value(t, df)
        density = math.exp(log_scale - (df + 1) / 2 * math.log1p(t * t / df))
        change = math.log(p / (1 - level)) * p / (density * t)
        t *= math.exp(change)
        if abs(change) < 1e-9:
            break
    return t


def _continued_fraction(a: float, b: float, x: float, y: float) -> float:
    """xᵃyᵇ/B(a, b) ÷ Iₓ(a, b), in DiDonato and Morris's form, where nothing cancels when x is near 1."""
    gap = a * y - b * x + 1
    value = a * gap / (a + 1)
    upper, lower = value, 0.0
    for m in range(1, 100_000):
        numerator = (a + m - 1) * (a + b + m - 1) * m * (b - m) * x * x / (a + 2 * m - 1) ** 2
        denominator = m + m * (b - m) * x / (a + 2 * m - 1) + (a + m) * (gap + m * (1 + y)) / (a + 2 * m + 1)
        lower = 1 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        value *= upper * lower
        if abs(upper * lower - 1) < 3e-16:
            break
    return value


def _log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 20:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    # lgamma(large + small) − lgamma(large) would cancel, so take the difference within Stirling's series.
    rise = (large - 0.5) * math.log1p(small / large) + small * (math.log(large + small) - 1)
    return math.lgamma(small) - rise - (_stirling_rest(large + small) - _stirling_rest(large))


def _stirling_rest(z: float) -> float:
    w = 1 / (z * z)
    return (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w * (1 / 1680 - w / 1188)))) / z
