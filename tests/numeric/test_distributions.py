import math

import mpmath
import pytest
from scipy import stats

from kaiki.numeric.distributions import chi_square_p_value, f_p_value, t_critical, t_p_value

FREEDOMS = [1, 2, 3, 7, 39, 41, 1000, 10**7]


@pytest.mark.parametrize("df", [1, 2, 5, 39, 41, 500])
@pytest.mark.parametrize("t", [1e-9, 0.3, 1.7, 1.8, 4, 30])
def test_t_tail_against_mpmath(t, df):
    with mpmath.workdps(60):
        right = mpmath.betainc(mpmath.mpf(df) / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)
    assert t_p_value(-t, df) == pytest.approx(float(right), rel=2e-13, abs=0)


@pytest.mark.parametrize("df", [*FREEDOMS, math.inf])
def test_critical_values(df):
    for level in (0.01, 0.5, 0.95, 0.999999):
        assert t_critical(level, df) == pytest.approx(stats.t.isf((1 - level) / 2, df), rel=1e-12)


@pytest.mark.parametrize("df", FREEDOMS)
def test_f_and_chi_square(df):
    for f in (0.01, 1, 1.1, 3):
        assert f_p_value(f, 7, df) == pytest.approx(stats.f.sf(f, 7, df), rel=1e-11)
    statistic = df + 2 * math.sqrt(df)
    assert chi_square_p_value(statistic, df) == pytest.approx(
        stats.chi2.sf(statistic, df), rel=1e-6 if df > 1000 else 1e-11
    )


def test_undefined_and_extreme():
    assert all(map(math.isnan, [t_p_value(math.nan, 3), t_p_value(1, 0), t_critical(0.95, 0)]))
    assert (t_p_value(0, 3), t_p_value(1e200, 3)) == (1, 0)
