"""Means, variances and correlations from their sums, for all columns at once.

The arithmetic is in double-double, since exact fractions would be too slow for a wide table or many groups.
"""

import numpy as np

from kaiki.models.description.products import Products
from kaiki.numeric.double_double import Pair, add, add_product, divide, multiply, negate
from kaiki.numeric.lanes import Floats


class Centred:
    """The sums about their means. Entries are indexed as those of `Products`, and are in its scaled units."""

    @np.errstate(all="ignore")
    def __init__(self, sums: Products) -> None:
        self.n, self.exponents = np.broadcast_to(sums.n, sums.cross[0].shape), sums.exponents
        lengths = np.sqrt(sums.cross[0].diagonal())
        self.noise = 4 * sums.error * np.outer(lengths, lengths)
        offsets = divide(sums.first, (sums.n, 0.0))
        self.cross = _above(add_product(sums.cross, negate(offsets), _turned(sums.first)), self.noise)
        self.squares = _above(add_product(sums.second, negate(offsets), sums.first), self.noise.diagonal()[:, None])
        self.covariances = divide(self.cross, (np.maximum([self.n, self.n - 1], 0), 0.0))[0]
        high, low = np.broadcast_to(offsets, (2, *self.n.shape)).diagonal(axis1=1, axis2=2)
        means = add((high, low), (np.ldexp(sums.origins, -self.exponents), 0.0))
        self.means = _above(means, 4 * sums.error * lengths / np.sqrt(self.n.diagonal()))

    @np.errstate(all="ignore")
    def columns(self) -> list[list[float]]:
        """For each column: the sum, the mean and its standard error, both variances and both SDs."""
        n, variances = self.n.diagonal(), self.covariances.diagonal(axis1=1, axis2=2)
        scaled = [
            multiply(self.means, (n, 0.0))[0],
            self.means[0],
            np.sqrt(variances[1] / n),
            *variances,
            *np.sqrt(variances),
        ]
        return np.ldexp(scaled, np.outer([1, 1, 1, 2, 2, 1, 1], self.exponents)).T.tolist()

    def mean_lows(self) -> Floats:
        return np.ldexp(self.means[1], self.exponents)

    @np.errstate(all="ignore")
    def pairs(self) -> Floats:
        """The matrices of n, both covariances, and r."""
        slopes = divide(self.cross, self.squares)
        r = np.sign(self.cross[0]) * np.sqrt(np.minimum(multiply(slopes, _turned(slopes))[0], 1))
        return np.array([self.n, *np.ldexp(self.covariances, np.add.outer(self.exponents, self.exponents)), r])

    def doubtful_pairs(self) -> list[list[int]]:
        """Those whose own rows vary so much less than a whole column does that they lost digits."""
        lost = (self.squares[0] < 2.0**53 * self.noise.diagonal()[:, None]) & (self.n > 1)
        return np.argwhere(np.triu(lost | lost.T, 1)).tolist()


def _turned(matrix: Pair) -> Pair:
    return matrix[0].T, matrix[1].T


def _above(value: Pair, noise: Floats) -> Pair:
    """Exactly 0 where it is no more than the sums' error."""
    is_noise = abs(value[0]) <= noise
    return np.where(is_noise, 0.0, value[0]), np.where(is_noise, 0.0, value[1])
