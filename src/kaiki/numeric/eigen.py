"""Eigenvalues of many small symmetric matrices at once, by Jacobi's rotations.

Unlike LAPACK's method, this keeps the digits of a tiny eigenvalue whose matrix is nearly diagonal.
"""

from itertools import combinations

import numpy as np

from kaiki.numeric.lanes import Floats

_MOST_SWEEPS = 20
_NEGLIGIBLE = 2.0**-106


def eigen(matrices: Floats) -> tuple[Floats, Floats]:
    """For (k, k, m) matrices: the values (k, m), largest first, and the vectors (k, k, m) as rows."""
    size = len(matrices)
    work = np.array(matrices, order="C")
    vectors = np.zeros_like(work)
    vectors[range(size), range(size)] = 1.0
    pairs = list(combinations(range(size), 2))
    for _ in range(_MOST_SWEEPS):
        if not any([_rotate(work, vectors, p, q) for p, q in pairs]):  # noqa: C419  # a sweep rotates all
            break
    values = work[range(size), range(size)]
    for p, q in pairs:
        swap = values[p] < values[q]
        for array in (values, vectors) if swap.any() else ():
            array[p], array[q] = np.where(swap, array[q], array[p]), np.where(swap, array[p], array[q])
    return values, vectors


def _rotate(work: Floats, vectors: Floats, p: int, q: int) -> bool:
    """Makes entry (p, q) zero, and says whether it mattered."""
    entry = work[p, q]
    matters = entry * entry > _NEGLIGIBLE * abs(work[p, p] * work[q, q])
    if not matters.any():
        return False
    half = 0.5 * (work[q, q] - work[p, p])
    root = half + np.copysign(np.sqrt(half * half + entry * entry), half)
    tangent = np.divide(entry, root, out=np.zeros_like(root), where=matters)
    cosine = 1.0 / np.sqrt(1.0 + tangent * tangent)
    sine = tangent * cosine
    work[p, p] -= tangent * entry
    work[q, q] += tangent * entry
    work[p, q] = work[q, p] = 0.0
    for r in set(range(len(work))) - {p, q}:
        first, second = cosine * work[p, r] - sine * work[q, r], sine * work[p, r] + cosine * work[q, r]
        work[p, r] = work[r, p] = first
        work[q, r] = work[r, q] = second
    vectors[p], vectors[q] = cosine * vectors[p] - sine * vectors[q], sine * vectors[p] + cosine * vectors[q]
    return True
