import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal

from kaiki import excel

nan = np.nan
RNG = np.random.default_rng(5)
X = RNG.normal(size=(12, 3)) * [1, 100, 0.01]
Y = 5 + X @ [1, 0.01, 30] + RNG.normal(size=12) / 3


def block_of(model, const):
    coefficients, errors = (list(values[::-1]) for values in (model.params, model.bse))
    pairs = [(model.rsquared, model.mse_resid**0.5), (model.fvalue, model.df_resid), (model.ess, model.ssr)]
    return [
        coefficients + [0] * (not const),
        errors + [nan] * (not const),
        *([*pair, nan, nan] for pair in pairs),
    ]


@pytest.mark.parametrize("const", [True, False])
def test_the_block_agrees_with_statsmodels(const):
    design = sm.add_constant(X) if const else X
    assert_allclose(excel.linest(Y, X, const, True), block_of(sm.OLS(Y, design).fit(), const), rtol=1e-10)
    on_logs = sm.OLS(np.log(Y), design).fit()
    first, *rest = block_of(on_logs, const)
    assert_allclose(excel.logest(Y, X, const, True), [np.exp(first), *rest], rtol=1e-10)
    assert_allclose(excel.growth(Y, X, const=const), np.exp(on_logs.fittedvalues)[:, None], rtol=1e-12)


def test_a_row_of_y_makes_rows_the_predictors():
    assert_array_equal(excel.linest([Y], X.T), excel.linest(Y, X))
    assert_array_equal(excel.linest(Y, X.T), excel.linest(Y, X))
    assert_array_equal(excel.trend([Y], X.T, X[:2].T), excel.trend(Y, X, X[:2]).T)
    assert_array_equal(excel.trend(Y, X, X[0]), excel.trend(Y, X)[:1])


def test_with_one_predictor_the_result_has_the_shape_of_new_x():
    assert_array_equal(excel.trend([[2, 4], [6, 8]]), [[2, 4], [6, 8]])
    assert_array_equal(excel.trend([2, 4, 6], None, [[4, 5], [6, 7]]), [[8, 10], [12, 14]])
    assert_array_equal(excel.trend([2, 4, 6], [1, 2, 3], [4, 5]), [[8], [10]])
    assert_array_equal(excel.trend([[2, 4, 6]], [1, 2, 3], [4, 5]), [[8, 10]])
    assert_array_equal(excel.trend([2, 4, 6], [1, 2, 3], 4), [[8]])


@pytest.mark.parametrize("scale", [1, 1e-150, 1e150])
def test_of_dependent_columns_the_one_with_more_variation_stays(scale):
    x = np.array([1, 3, 4, 6, 9.0])
    y = [1, 2, 4, 4, 7]
    (slope, intercept), (error, _), _, (_, df), _ = excel.linest(y, x * scale, True, True)
    block = excel.linest(y, np.column_stack([x, 4 * x, 2 * x]) * scale, True, True)
    assert_allclose(block[0], [0, slope / 4, 0, intercept], rtol=1e-14)
    assert_allclose(block[1, :3], [0, error / 4, 0], rtol=1e-14)
    assert block[3, 1] == df


def test_of_equal_columns_the_leftmost_stays():
    x = np.array([0.1, 0.3, 0.4, 0.7])
    assert_allclose(excel.linest(2 * x, np.column_stack([x, x + 1, 5 - x])), [[0, 0, 2, 0]], rtol=1e-14)
    assert_allclose(excel.logest(2**x, np.column_stack([x, x])), [[1, 2, 1]], rtol=1e-14)


def test_the_variation_that_is_left_decides_and_not_the_first_size():
    a, b = np.array([8, -8, 0, 0, 0.0]), np.array([0, 0, 1, -1, 0.0])
    # 3a is taken first. Of what then remains, 2b is more than the b in a + b, though a + b began larger.
    assert_allclose(excel.linest(3 * a + 2 * b, np.column_stack([a + b, 2 * b, 3 * a])), [[1, 1, 0, 0]])


def test_degenerate_fits():
    assert_array_equal(excel.linest([3, 5, 7], None, True, True), [[2, 1], [0, 0], [1, 0], [nan, 1], [8, 0]])
    assert_array_equal(excel.linest([3, 5], None, True, True), [[2, 1], [0, 0], [1, 0], [nan, 0], [2, 0]])
    assert_allclose(excel.linest([1, 3], [4, 4], True, True), [[0, 2], [0, 1], [0, 2**0.5], [nan, 1], [0, 2]])
    assert_array_equal(excel.linest([1, 3], [[1, 5, 2], [2, 9, 2]]), [[0, 0.5, 0, -1.5]])
    assert_array_equal(excel.linest([1, 3], [0, 0], False), [[0, 0]])
    assert_array_equal(excel.trend(7, 2, 100), [[7]])


def test_a_constant_that_is_exactly_zero_is_not_rounding_noise():
    x = np.arange(1, 8) / 10
    assert excel.linest(3 * x * x + x, np.column_stack([x, x * x]))[0, 2] == 0


def test_a_cell_that_overflows_is_an_error_cell():
    assert_allclose(excel.growth([1, 10, 100], None, [4, 400]), [[1000], [nan]])


def test_switches_take_numbers_and_words():
    assert_array_equal(excel.linest(Y, X, 0, "true"), excel.linest(Y, X, False, True))
    assert_array_equal(excel.linest(Y, X, None, None), excel.linest(Y, X))


@pytest.mark.parametrize(
    ("function", "arguments", "code", "words"),
    [
        (excel.linest, ([1, None, 3],), "#VALUE!", "known_y has no number at row 2"),
        (excel.linest, ([1, 2], [[1, 2], [3, "4"]]), "#VALUE!", "known_x has no number at row 2, column 2"),
        (excel.linest, ([1, "#N/A", 3],), "#VALUE!", "row 2"),
        (excel.linest, (np.array([True, False]),), "#VALUE!", "row 1"),
        (excel.linest, ([],), "#VALUE!", "at least 1"),
        (excel.linest, ([1, 2], [1, 2], "#N/A"), "#VALUE!", "const"),
        (excel.linest, ([1, None, 3], [1, 2]), "#REF!", "3×1"),
        (excel.linest, ([[1], [2]], [[1, 2]]), "#REF!", "1×2"),
        (excel.linest, ([1], np.ones((1, 3000))), "#REF!", "limit"),
        (excel.trend, ([1, None], [[1, 2], [3, 4]], [1, 2, 3]), "#REF!", "2 predictors"),
        (excel.trend, ([1, 2], [1, 2], [3, None]), "#VALUE!", "new_x"),
        (excel.logest, ([1, 0, 2, -1],), "#NUM!", "row 2, 4"),
        (excel.growth, ([1, 0, None],), "#VALUE!", "row 3"),
        (excel.linest, ([1, np.inf],), "#NUM!", "infinity"),
    ],
)
def test_error_values_name_their_cause(function, arguments, code, words):
    with pytest.raises(excel.ExcelError, match=words) as caught:
        function(*arguments)
    assert caught.value.code == code
