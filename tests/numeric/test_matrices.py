from fractions import Fraction

import numpy as np

from kaiki.numeric.matrices import exactly, product, wald_shares

exact = np.vectorize(Fraction, otypes=[object])


def test_a_product_holds_90_bits_in_any_units():
    random = np.random.default_rng(0)
    units = 10.0 ** random.integers(-40, 40, 50)
    left, right = random.normal(size=(3, 50)) * units, random.normal(size=(50, 4)) / units[:, None]
    high, low = product(exactly(left), exactly(right))
    assert abs(exact(high) + exact(low) - exact(left) @ exact(right)).max() < 2.0**-90


def test_shares_add_up_to_the_quadratic_form():
    random = np.random.default_rng(1)
    root, values = random.normal(size=(9, 4)), random.normal(size=4)
    shares = wald_shares(exactly(root.T @ root), exactly(values), 1e-30)
    forms = [values[:k] @ np.linalg.solve((root.T @ root)[:k, :k], values[:k]) for k in range(1, 5)]
    np.testing.assert_allclose(shares.cumsum(), forms, rtol=1e-12)


def test_a_singular_covariance_has_no_share():
    assert np.isnan(wald_shares(exactly(np.ones((2, 2))), exactly(np.ones(2)), 1e-30)[1])
