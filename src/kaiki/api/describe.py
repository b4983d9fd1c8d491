"""kaiki.describe."""

import math
from typing import Any

import numpy as np

from kaiki.api.inputs import chosen_rows, read_data, take_weighting
from kaiki.errors import UsageError
from kaiki.models.description.reading import describe_table
from kaiki.models.description.record import Request
from kaiki.models.description.summary import QUARTILES
from kaiki.models.grouping import key_columns
from kaiki.numeric.numbers import finite
from kaiki.results.description import Statistics


def describe(
    data: Any,
    columns: Any = None,
    *,
    counts: Any = None,
    by: Any = None,
    quartiles: str = "inclusive",
    scores: bool = False,
    frequency: bool = False,
    class_width: float | None = None,
    class_start: float | None = None,
    where: str | None = None,
    exclude: Any = None,
) -> Statistics:
    """Means, variances and quartiles of each column, and the covariance and correlation of each pair.

    `data` is a vector, an n×p array, a dict, a frame, a path or a glob. `columns` are names or 1-based positions;
    by default, all that hold numbers. With blanks, each column uses its own values and each pair its complete pairs.

    `counts` (a column or a vector) makes the table a frequency table, whose classes may be ranges such as "30-40".
    `quartiles` is "inclusive" (Excel's QUARTILE.INC), "exclusive" (QUARTILE.EXC) or "halves" (Japanese schools').
    `scores` adds standard scores and 偏差値 to the summary. `frequency`, `class_width` or `class_start` adds a
    frequency table.
    """
    if quartiles not in QUARTILES:
        raise UsageError("common.bad_choice", option="quartiles", value=str(quartiles), choices=QUARTILES)
    for value, least, key in (
        (class_width, 0, "describe.bad_width"),
        (class_start, -math.inf, "describe.bad_start"),
    ):
        if value is not None and not finite(value) > least:
            raise UsageError(key, value=str(value))
    table, roles = read_data(data, {"counts": counts, "by": by})
    keys = key_columns(table, roles["by"]) if "by" in roles else []
    weighting = take_weighting(table, roles)
    frequency = bool(frequency) or class_width is not None or class_start is not None
    request = Request(weighting.label or None, keys, quartiles, bool(scores), frequency, class_width, class_start)
    chosen = columns if columns is None or (np.iterable(columns) and not isinstance(columns, str)) else [columns]
    return Statistics(describe_table(chosen_rows(table, where, exclude), chosen, weighting, request))
