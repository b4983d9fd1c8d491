"""Excel's statistical functions, with Excel's arguments, layout and error values, and every digit right.

A range is a list, a list of rows, an array, or a column or table of pandas, Polars or Arrow. In a range, None
and NaN are blank cells, and a string such as "#N/A" is an error cell. A result that Excel shows as an error
raises `ExcelError`. Array functions return 2-D arrays, with NaN in each cell where Excel shows an error.
"""

from kaiki.excel.arrays import growth, linest, logest, trend
from kaiki.excel.cells import ExcelError
from kaiki.excel.pairs import correl, covariance_p, covariance_s, forecast, intercept, rsq, slope, steyx
from kaiki.excel.samples import average, devsq, stdev_p, stdev_s, var_p, var_s

forecast_linear = forecast
pearson = correl
covar = covariance_p
var, varp = var_s, var_p
stdev, stdevp = stdev_s, stdev_p

__all__ = [
    "ExcelError",
    "average",
    "correl",
    "covar",
    "covariance_p",
    "covariance_s",
    "devsq",
    "forecast",
    "forecast_linear",
    "growth",
    "intercept",
    "linest",
    "logest",
    "pearson",
    "rsq",
    "slope",
    "stdev",
    "stdev_p",
    "stdev_s",
    "stdevp",
    "steyx",
    "trend",
    "var",
    "var_p",
    "var_s",
    "varp",
]
