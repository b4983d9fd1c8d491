import numpy as np
import pytest
from scipy import stats

from kaiki import excel

X, Y = [1, 2, 4, 7, 9], [2.5, 3.0, 7.5, 9.0, 15.25]


def test_agrees_with_scipy_and_numpy():
    line = stats.linregress(X, Y)
    residuals = Y - (line.intercept + line.slope * np.array(X))
    assert [excel.slope(Y, X), excel.intercept(Y, X)] == pytest.approx([line.slope, line.intercept], rel=1e-13)
    assert [excel.correl(X, Y), excel.pearson(Y, X)] == pytest.approx([line.rvalue] * 2, rel=1e-13)
    assert excel.rsq(Y, X) == pytest.approx(line.rvalue**2, rel=1e-13)
    assert excel.steyx(Y, X) == pytest.approx(np.sqrt(residuals @ residuals / 3), rel=1e-13)
    assert excel.covariance_s(X, Y) == pytest.approx(np.cov(X, Y)[0, 1], rel=1e-13)
    assert excel.covariance_p(X, Y) == excel.covar(X, Y) == pytest.approx(np.cov(X, Y, ddof=0)[0, 1], rel=1e-13)
    assert excel.forecast(12, Y, X) == pytest.approx(line.intercept + 12 * line.slope, rel=1e-13)


def test_a_pair_goes_if_either_side_is_not_a_number():
    assert excel.slope([*Y, None, "4", 1, 2], [*X, 1, 2, True, np.nan]) == excel.slope(Y, X)


def test_ranges_of_different_shapes_are_paired_row_by_row():
    assert excel.slope([[2, 4], [6, 8]], np.array([[1, 3], [2, 4]]).T) == excel.slope([2, 4, 6, 8], [[1, 2, 3, 4]]) == 2


def test_forecast_takes_what_excel_takes_as_x():
    known = [3, 5, 7], [1, 2, 3]
    assert [excel.forecast_linear(x, *known) for x in (10, "10", True, None, np.float32(10))] == [
        21,
        21,
        3,
        1,
        21,
    ]
    np.testing.assert_array_equal(excel.forecast([4, 5], *known), [[9], [11]])
    np.testing.assert_array_equal(excel.forecast([[4, "a", 5, "#N/A"]], *known), [[9, np.nan, 11, np.nan]])


def test_a_distant_origin_costs_no_digits():
    x = 1e15 + np.arange(5.0)
    assert (excel.slope([1, 4, 7, 10, 13], x), excel.forecast(1e15 + 5, [1, 4, 7, 10, 13], x)) == (3, 16)


@pytest.mark.parametrize(
    ("function", "arguments", "code"),
    [
        (excel.slope, ([1, "#NUM!"], [1, 2, 3]), "#N/A"),
        (excel.slope, ([1, "#NUM!"], [1, None]), "#NUM!"),
        (excel.slope, ([1, 2], [3, 3]), "#DIV/0!"),
        (excel.intercept, (1, 2), "#DIV/0!"),
        (excel.steyx, ([1, 2], [3, 4]), "#DIV/0!"),
        (excel.correl, ([0.1] * 3, [1, 2, 3]), "#DIV/0!"),
        (excel.rsq, ([1, 2, 3], [0.1] * 3), "#DIV/0!"),
        (excel.covariance_p, (["a"], [1]), "#DIV/0!"),
        (excel.covariance_s, ([1], [1]), "#DIV/0!"),
        (excel.forecast, ("ten", Y, X), "#VALUE!"),
        (excel.forecast, ("#REF!", Y, X), "#REF!"),
        (excel.slope, ([0, 1e300], [0, 1e-300]), "#NUM!"),
    ],
)
def test_error_values(function, arguments, code):
    with pytest.raises(excel.ExcelError) as caught:
        function(*arguments)
    assert caught.value.code == code
