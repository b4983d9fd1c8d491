"""One linear fit a group, from one pass that keeps only each group's Moments."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.messages import Message
from kaiki.models.fold import fold
from kaiki.models.grouping import key_order, keys_of
from kaiki.models.linear import residual_unit
from kaiki.models.linear_model import LinearModel
from kaiki.models.many import ManyFits, read_many
from kaiki.models.skipped import skipped_notices
from kaiki.numeric.accumulate import accumulate
from kaiki.numeric.lanes import Integers
from kaiki.numeric.moments import Moments
from kaiki.numeric.rows import Tally, usable_rows
from kaiki.numeric.threads import cut, map_threads
from kaiki.tables.table import Batch, Table

MOST_SUMS = 500_000_000  # 8 GB


class LinearFits(NamedTuple):
    model: LinearModel
    table: Table
    by: Sequence[str]
    keys: Any
    """Each group's key or, for windows, the number of each one's last row."""
    names: Sequence[str]
    fits: ManyFits
    unit: float
    """What the sums of squares are in units of, squared."""
    skipped: Integers
    notices: Sequence[Message]


class GroupSums:
    """Moments by key. A merge touches only the groups that the newcomer has, and changes this in place."""

    def __init__(self, keys: Sequence[Any], moments: Moments, skipped: Integers, tally: Tally) -> None:
        self.keys, self.moments, self.skipped, self.tally = list(keys), moments, skipped, tally
        self._places: dict[Any, int] = {}

    def merge(self, later: "GroupSums") -> "GroupSums":
        places = self._places = self._places or {key: place for place, key in enumerate(self.keys)}
        touched = np.array([places.setdefault(key, len(places)) for key in later.keys], np.int64)
        new = np.flatnonzero(touched >= len(self.keys)).tolist()
        self.keys += [later.keys[place] for place in new]
        self._make_room(len(places))
        merged = self.moments.group(touched).merge(later._filled())
        whole = self.moments.select(merged.basis.columns)
        whole = whole.moved(whole.origins, merged.exponents)
        whole.sums[touched], whole.origins[touched] = merged.sums, merged.origins
        whole.count[touched] = merged.count
        self.moments = merged._replace(sums=whole.sums, origins=whole.origins, count=whole.count)
        self.skipped[touched] += later.skipped[: len(touched)]
        self.tally = self.tally.merge(later.tally)
        return self

    def after(self, rows: int) -> "GroupSums":
        return GroupSums(self.keys, self._filled(), self.skipped[: len(self.keys)], self.tally.after(rows))

    def _filled(self) -> Moments:
        """Without the spare room."""
        return self.moments.group(slice(len(self.keys)))

    def _make_room(self, groups: int) -> None:
        if groups > len(self.skipped):
            _check_size(groups, self.moments.basis.products)
            more = max(groups - len(self.skipped), len(self.skipped) // 2)
            arrays: Any = self.moments.sums, self.moments.origins, self.moments.count, self.skipped
            sums, origins, count, self.skipped = (np.pad(a, [(0, more)] + [(0, 0)] * (a.ndim - 1)) for a in arrays)
            self.moments = self.moments._replace(sums=sums, origins=origins, count=count)


def fit_linear_groups(model: LinearModel, table: Table, by: Sequence[str]) -> LinearFits:
    sums = fold(table, partial(_sum_batch, model, by), model.numbers, [*model.design.categories, *by])
    if sums is None or not len(sums.keys):
        raise FitError("linear.no_rows", skipped=sums.tally.missing if sums else 0)
    keys, moments, design = list(sums.keys), sums.moments, model.design
    order = key_order(keys)
    order = order[(moments.count + sums.skipped)[order] > 0]
    layout = design.coefficients(model.levels(moments, [table.categories(name) for name in design.categories]))
    names = [coefficient.name for coefficient in layout[not design.intercept :]]
    fits = ManyFits.blank(len(order), len(names))

    def solve_some(part: range) -> None:
        some = slice(part.start, part.stop)
        fits.put(some, read_many(model, layout, moments.group(order[some])))

    map_threads(solve_some, cut(len(order), len(order) * moments.basis.products >> 16))
    notices = [*table.notices(), *skipped_notices(sums.tally)]
    keys = [keys[place] for place in order.tolist()]
    return LinearFits(model, table, by, keys, names, fits, residual_unit(moments), sums.skipped[order], notices)


def _sum_batch(model: LinearModel, by: Sequence[str], batch: Batch, table: Table) -> GroupSums:
    keys = keys_of(batch, by)
    rows, basis = model.rows(batch, table)
    groups, codes = len(keys.levels), np.asarray(keys.codes, np.int64)[None]
    _check_size(groups, basis.products)
    rows = rows._replace(codes=np.vstack([codes, rows.codes[1:]]) if len(rows.codes) else codes)
    moments, tally = accumulate(rows, basis, groups)
    skipped = np.zeros(groups, np.int64)
    if tally.missing:
        blank = ~usable_rows(rows._replace(weights=None)) | (rows.weights is not None and np.isnan(rows.weights))
        skipped = np.bincount(codes[0, blank] + 1, minlength=groups + 1)[1:]
    return GroupSums(keys.levels, moments, skipped, model.checked(tally, rows, batch, table))


def _check_size(groups: int, products: int) -> None:
    if groups * products > MOST_SUMS:
        raise FitError("groups.too_many", groups=groups, limit=MOST_SUMS // products)
