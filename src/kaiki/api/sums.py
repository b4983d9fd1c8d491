"""kaiki.fit_sums."""

from typing import Any

from kaiki.models.inference import checked_level
from kaiki.models.sums import SumsFit
from kaiki.results.regression import Questions
from kaiki.results.sums import LineFromSums
from kaiki.tables.names import distinct


def fit_sums(
    n: Any,
    mean_x: Any = None,
    mean_y: Any = None,
    sxx: Any = None,
    sxy: Any = None,
    syy: Any = None,
    *,
    sum_x: Any = None,
    sum_y: Any = None,
    sum_xx: Any = None,
    sum_xy: Any = None,
    sum_yy: Any = None,
    x_name: str = "x",
    y_name: str = "y",
    level: float = 0.95,
    predict: Any = None,
    invert: Any = None,
) -> LineFromSums:
    """The least-squares line from n, the means, sxx = Σ(x − x̄)² and sxy = Σ(x − x̄)(y − ȳ).

    Each may be replaced by its raw sum: Σx, Σy, Σx², Σxy. With syy = Σ(y − ȳ)², or Σy², the result also has r, R²,
    standard errors and intervals. Sums that no data could have are refused.
    """
    given = {"n": n, "mean_x": mean_x, "mean_y": mean_y, "sum_x": sum_x, "sum_y": sum_y}
    given |= {"sxx": sxx, "sxy": sxy, "syy": syy, "sum_xx": sum_xx, "sum_xy": sum_xy, "sum_yy": sum_yy}
    x, y = distinct([str(x_name), str(y_name)])
    return LineFromSums(SumsFit(given, (x, y), checked_level(level)), Questions(predict, invert=invert))
