"""The six exact numbers from which a line, a covariance and a correlation all follow."""

import math
from fractions import Fraction
from typing import NamedTuple

from kaiki.numeric.moments import Moments


class PairSums(NamedTuple):
    n: Fraction
    """The total weight."""
    mean_x: Fraction
    mean_y: Fraction
    sxx: Fraction
    sxy: Fraction
    syy: Fraction | None

    @classmethod
    def of(cls, moments: Moments, x: int, y: int) -> "PairSums":
        """For two columns of the Moments that are plain variables."""
        centred = (moments.comoment(*pair) for pair in ((x, x), (x, y), (y, y)))
        return cls(moments.weight(), moments.mean(x), moments.mean(y), *centred)

    @property
    def slope(self) -> Fraction:
        return self.sxy / self.sxx

    @property
    def intercept(self) -> Fraction:
        """Exactly 0 where its two terms differ by less than the sums' own error."""
        intercept = self.mean_y - self.slope * self.mean_x
        return intercept if abs(intercept) * 2**90 > abs(self.mean_y) else Fraction(0)

    @property
    def r(self) -> Fraction | None:
        return self.sxy / root(self.sxx * self.syy) if self.sxx and self.syy else None


def root(value: Fraction) -> Fraction:
    """The square root to 120 bits at any magnitude, and exactly where it is rational."""
    return Fraction(math.isqrt(value.numerator * value.denominator << 240), value.denominator << 120)
