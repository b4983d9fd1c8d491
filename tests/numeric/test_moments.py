from fractions import Fraction
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from exact import digits, least_squares, powers
from hypothesis import given
from hypothesis import strategies as st

from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.basis import Column, basis_of
from kaiki.numeric.decimals import decimal_remainders
from kaiki.numeric.moments import Moments
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Rows
from kaiki.numeric.solve import solve

CUBIC = basis_of(2, (Column(), Column((0,)), Column((0, 0)), Column((0, 0, 0)), Column((1,))))
seeds = st.integers(0, 2**32)


def exact_product(a, b, weights):
    return sum(Fraction(w) * Fraction(p) * Fraction(q) for w, p, q in zip(weights, a, b))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [1, 7, 8, 513, 4500])
def test_sums_hold_their_error_bound(each_form, rows, weighted):
    rng = np.random.default_rng(rows)
    columns = [rng.normal(size=rows), rng.lognormal(0, 8, rows), np.full(rows, 0.1), rng.normal(1e9, 1, rows)]
    weights = rng.lognormal(0, 2, rows) if weighted else np.ones(rows)
    moments, _ = accumulate(Rows([Numbers(c) for c in columns], weights if weighted else None))
    shifted = [[1] * rows] + [[Fraction(v) - Fraction(o) for v in c] for c, o in zip(columns, moments.origins)]
    squares = [exact_product(c, c, weights) for c in shifted]
    for i, a in enumerate(shifted):
        for j, b in enumerate(shifted[: i + 1]):
            error = moments.product(i, j) - exact_product(a, b, weights)
            assert error**2 <= Fraction(moments.error) ** 2 * squares[i] * squares[j]


@given(seeds, st.sampled_from([0, 2000, 1.7e9]), st.integers(1, 6))
def test_merged_pieces_give_the_exact_fit(seed, offset, pieces):
    rng = np.random.default_rng(seed)
    x, y = np.sort(rng.integers(0, 1000, 24)) + offset, rng.normal(size=24)
    rows, cuts = Rows([Numbers(x), Numbers(y)]), [0, *sorted(rng.integers(0, 25, pieces)), 24]
    parts = [accumulate(rows.take(slice(a, b)), CUBIC)[0] for a, b in pairwise(cuts)]
    merged = reduce(Moments.merge, parts)
    assert merged.count == 24
    assert digits(solve(merged).coefficients, least_squares(powers(x.tolist(), 3), y).coefficients) > 14.5


def test_merge_reconciles_scales(each_form):
    tiny, huge = np.array([1, 2, 4.0]) * 1e-200, np.array([3, 5, 6.0]) * 1e200
    parts = [accumulate(Rows([Numbers(values)]))[0] for values in (tiny, huge)]
    assert float(parts[0].mean(1)) == pytest.approx(7e-200 / 3, rel=1e-15, abs=0)
    assert float(parts[0].merge(parts[1]).mean(1)) == pytest.approx(14e200 / 6, rel=1e-15)


def test_a_misleading_sample_costs_nothing(each_form):
    x = np.full(6000, 1e12) + np.arange(6000) % 7
    x[:: 6000 // 256 | 1] = np.nan  # exactly the rows that are sampled
    moments, tally = accumulate(Rows([Numbers(x)]))
    kept = [Fraction(value) for value in x[~np.isnan(x)]]
    mean = sum(kept) / len(kept)
    assert tally.missing == 6000 - len(kept)
    assert digits([moments.comoment(1, 1)], [sum((value - mean) ** 2 for value in kept)]) > 15.5


def test_tally_names_the_rows(each_form):
    x, weights = np.arange(2000.0), np.ones(2000)
    x[[3, 700]], x[1500], x[9], weights[[9, 10]] = np.nan, np.inf, np.inf, 0
    _, tally = accumulate(Rows([Numbers(x)], weights))
    assert (tally.missing, tally.first_missing, tally.infinite) == (2, (3, 700), 1500)


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(-250, 250))
def test_the_typed_decimal_is_recovered(mantissa, exponent):
    typed = Fraction(mantissa) * Fraction(10) ** exponent
    value = float(typed)
    (low,) = decimal_remainders(np.array([value]))
    assert abs(Fraction(value) + Fraction(low) - typed) <= abs(typed) / 2**100


def test_a_float_that_no_short_decimal_gives_means_itself(each_form):
    assert not decimal_remainders(np.array([0.1 + 0.2, np.pi, np.nan, np.inf, 1.7e308, 5e-324, 0.0])).any()


def test_long_columns_of_decimals(each_form):
    rng = np.random.default_rng(0)
    typed = [f"{value:.3f}" for value in rng.normal(0, 100, 9000)]
    typed[700], typed[8500] = "1.23456789012345e-9", "9.87654321e21"
    values = np.array(typed, float)
    for text, value, low in zip(typed, values, decimal_remainders(values)):
        assert abs(Fraction(value) + Fraction(low) - Fraction(text)) <= abs(Fraction(text)) / 2**100


@pytest.mark.parametrize("kind", ["f4", "i4", "i8", "u2"])
@pytest.mark.parametrize("order", "CF")
def test_long_columns_of_any_type_sum_as_their_floats_do(kind, order):
    table = np.random.default_rng(0).uniform(0, 60_000, (500_003, 3)).astype(kind, order=order)
    if kind == "f4":
        table[400_000, 1] = np.nan
    weights = np.arange(len(table)) % 3.0 if order == "C" else None
    own, floats = (accumulate(Rows([*map(Numbers, each.T)], weights)) for each in (table, table.astype(float)))
    assert (own[0].sums.tolist(), own[1]) == (floats[0].sums.tolist(), floats[1])


def test_one_long_integer_among_many_keeps_its_low_bits():
    x = np.ones(1_000_000, np.int64)
    x[777_777] = 2**60 + 1
    moments, _ = accumulate(Rows([Numbers(x), Numbers(np.arange(1e6))]))
    assert sum(map(int, moments.sums[1])) + len(x) * int(moments.origins[0]) == 2**60 + len(x)
