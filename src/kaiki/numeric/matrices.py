"""Matrices in double-double, as arrays of (highs, lows): products, and quadratic forms in an inverse."""

import numpy as np

from kaiki.numeric.basis import plain_basis
from kaiki.numeric.double_double import add, two_sum
from kaiki.numeric.lanes import Floats
from kaiki.numeric.moments import Moments, shear
from kaiki.numeric.solve import solve


def exactly(values: Floats) -> Floats:
    return np.stack([values, np.zeros_like(values)])


def symmetric(triangle: Floats) -> Floats:
    """The whole of a matrix whose lower triangle is given."""
    return np.where(np.tri(triangle.shape[-1], dtype=bool), triangle, triangle.swapaxes(1, 2))


def product(left: Floats, right: Floats) -> Floats:
    """To about 95 bits, by Ozaki's scheme: slices so short that BLAS multiplies and sums them exactly."""
    sizes = np.frexp(abs(right[0]).max(axis=1))[1] - np.frexp(abs(left[0]).max(axis=0))[1]
    balance, bits = np.exp2(sizes // 2), (52 - left.shape[-1].bit_length()) // 2
    a1, a2, a3 = _slices(left * balance, bits, axis=1)
    b1, b2, b3 = _slices(right / balance[:, None], bits, axis=0)
    rest = a1 @ b3 + a2 @ (b2 + b3) + a3 @ (b1 + b2 + b3)
    return np.array(add(two_sum(a1 @ b1, rest), two_sum(a1 @ b2, a2 @ b1)))


def sandwich(bread: Floats, meat: Floats) -> Floats:
    """bread · meat · breadᵀ."""
    return symmetric(product(product(bread, meat), bread.swapaxes(1, 2)))


def _slices(matrix: Floats, bits: int, axis: int) -> tuple[Floats, Floats, Floats]:
    high, low = matrix
    shift = np.ldexp(1.5, np.frexp(abs(high).max(axis=axis, keepdims=True))[1] + 52 - bits)
    first = (high + shift) - shift
    rest, shift = high - first, shift * 2.0**-bits
    second = (rest + shift) - shift
    return first, second, (rest - second) + low


def about_zero(covariance: Floats, moments: Moments) -> Floats:
    """The covariance of the plain coefficients, from that of the coefficients about the Moments' origins."""
    plain, origins = covariance.copy(), np.ldexp(moments.origins, np.negative(moments.exponents[:-1]))
    for lower, higher, variable in moments.basis.steps:
        if higher < plain.shape[-1] and origins[variable]:
            shear((plain[0], plain[1]), lower, higher, (-origins[variable], 0.0))
    return plain


def wald_shares(covariance: Floats, values: Floats, error: float) -> Floats:
    """What each of the values in turn adds to valuesᵀ·covariance⁻¹·values. NaN where that is singular.

    These are the sequential sums of squares of a regression whose cross-products are the covariance.
    """
    size, diagonal = values.shape[-1], covariance[0].diagonal()
    if not (np.all(diagonal > 0) and np.isfinite(covariance).all()):
        return np.full(size, np.nan)
    scales = np.exp2(-(np.frexp(diagonal)[1] // 2))
    matrix = np.zeros((2, size + 2, size + 2))
    matrix[:, 1:-1, 1:-1], matrix[:, -1, 1:-1] = covariance * scales * scales[:, None], values * scales
    matrix[0, 0, 0] = 1.0
    sums, zeros = np.ascontiguousarray(matrix[:, *np.tril_indices(size + 2)].T), np.zeros(size + 1)
    solution = solve(Moments(plain_basis(size + 1), sums, zeros, (0,) * (size + 2), 1, zeros, zeros, error))
    return np.where(solution.variances[1:] > 0, solution.explained[1:], np.nan)
