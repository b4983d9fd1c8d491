"""One linear fit a row, over the window of rows that ends there."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.models.grouping import split
from kaiki.models.groups import LinearFits
from kaiki.models.linear import residual_unit
from kaiki.models.linear_model import LinearModel
from kaiki.models.many import NO_GROUP, NOT_FULL, SAFE_DEGREE, ManyFits, read_many
from kaiki.models.skipped import skipped_notices
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.moments import exponents_for
from kaiki.numeric.rows import Tally, usable_rows
from kaiki.numeric.threads import cut, map_threads
from kaiki.numeric.windows import window_moments
from kaiki.tables.combine import gather
from kaiki.tables.table import Batch, Table

EXPANDING = "expanding"


def fit_windows(model: LinearModel, table: Table, window: Any, by: Sequence[str] = ()) -> tuple[LinearFits, Batch]:
    """The fits in the table's order, and the rows that they end at. A window counts rows, blank or not."""
    if window != EXPANDING and (not isinstance(window, Integral) or int(window) < 1):
        raise UsageError("groups.bad_window", window=str(window))
    design = model.design
    if design.degree > SAFE_DEGREE:
        raise UsageError("groups.degree_of_windows", limit=SAFE_DEGREE)
    in_order = gather(table, model.numbers, list(dict.fromkeys([*design.categories, *by])))
    batch, firsts, keyless = in_order, np.zeros(1, np.int64), Tally()
    if by:
        groups = split(table, by, model.numbers, design.categories, in_order)
        batch, firsts, keyless = (
            groups.batch,
            np.repeat(groups.starts[:-1], np.diff(groups.starts)),
            groups.keyless,
        )
    rows, basis = model.rows(batch, table)
    whole, tally = accumulate(rows, basis)
    tally = model.checked(tally, rows, batch, table)
    if not whole.count:
        raise FitError("linear.no_rows", skipped=tally.missing + tally.weightless)
    layout = design.coefficients(model.levels(whole, [table.categories(name) for name in design.categories]))
    names = [coefficient.name for coefficient in layout[not design.intercept :]]
    if window != EXPANDING and window < len(names) and model.weighting.kind != "counts":
        raise UsageError("groups.short_window", window=window, needed=len(names))

    ends = np.arange(rows.size)
    length = rows.size + 1 if window == EXPANDING else min(window, rows.size + 1)
    starts = np.maximum(ends - (length - 1), firsts)
    sizes = ends - starts + 1
    counts, newest, skipped = sizes, ends, np.zeros(rows.size, np.int64)
    if whole.count < rows.size:
        usable = usable_rows(rows)
        counts, newest = _within(usable, starts), np.maximum.accumulate(np.where(usable, ends, -1))
        skipped = sizes - counts - (0 if rows.weights is None else _within(rows.weights == 0, starts))
    fits = ManyFits.blank(len(in_order.rows), len(names))
    places = np.searchsorted(in_order.positions(), batch.positions()) if by else None

    def fit_some(part: range) -> None:
        for some, moments in window_moments(rows, whole, starts, newest, part):
            solved = read_many(model, layout, moments._replace(count=counts[some]))
            if window != EXPANDING and (short := sizes[some] < window).any():
                solved.refuse(short, NOT_FULL)
            fits.put(some if places is None else places[some], solved)

    if keyless.missing:
        fits.refuse(np.arange(len(fits.n)), NO_GROUP)
        fits.n[:] = 0
    # Each part first sums the window before it, so a part is several windows long.
    map_threads(fit_some, cut(rows.size, min(rows.size >> 16, rows.size // int(sizes.max()) // 2 + 1)))
    if places is not None:
        skipped = np.bincount(places, skipped, len(fits.n)).astype(np.int64)
    notices = [*table.notices(), *skipped_notices(keyless.merge(tally))]
    unit = residual_unit(whole._replace(exponents=exponents_for(basis, whole.ranges, whole.origins[None])))
    return LinearFits(model, table, by, in_order.positions() + 1, names, fits, unit, skipped, notices), in_order


def _within(marked: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How many marked rows each window holds."""
    before = np.append(0, np.cumsum(marked))
    return before[1:] - before[starts]
