import numpy as np
import pytest
from numpy.testing import assert_allclose

from kaiki.numeric.eigen import eigen


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_against_lapack(size):
    halves = np.random.default_rng(size).normal(size=(50, size, size))
    matrices = halves + halves.swapaxes(1, 2)
    values, vectors = eigen(matrices.T)
    assert_allclose(values.T, np.linalg.eigvalsh(matrices)[:, ::-1], 0, 1e-13)
    assert_allclose(np.einsum("km,kim,kjm->mij", values, vectors, vectors), matrices, 0, 1e-13)


def test_a_tiny_eigenvalue_keeps_its_digits():
    values, _ = eigen(np.array([[1.0, 1e-20], [1e-20, 3e-40]])[..., None])
    assert_allclose(values[:, 0], [1, 2e-40], 1e-15)
