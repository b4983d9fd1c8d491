"""The one grouping mechanism: rows to keys, keys to tables, and a status for each group."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kaiki.errors import FitError, KaikiError, UsageError
from kaiki.messages import Message
from kaiki.models.skipped import skipped_notices, tally_of
from kaiki.numeric.lanes import Integers
from kaiki.numeric.rows import Tally
from kaiki.tables.combine import combine, gather, level_order, recode
from kaiki.tables.table import Batch, Labels, Table
from kaiki.tables.view import View

R = TypeVar("R")
OK = "ok"


def key_columns(table: Table, by: Any) -> list[str]:
    columns = list(by) if isinstance(by, list | tuple) else [by]
    if by is None or not columns:
        raise UsageError("groups.needs_by")
    return list(dict.fromkeys(map(table.find, columns)))


def keys_of(batch: Batch, by: Sequence[str]) -> Labels:
    """Each row's key: a value or, by several columns, a tuple."""
    return batch.labels[by[0]] if len(by) == 1 else combine([batch.labels[name] for name in by])


def key_order(keys: Sequence[Any]) -> Integers:
    """The positions that sort the keys."""
    kinds = set(map(type, keys))
    if kinds <= {int, float}:
        return np.argsort(np.array(keys), kind="stable")
    ranks = keys if kinds == {str} else [tuple(map(level_order, key if type(key) is tuple else [key])) for key in keys]
    return np.array(sorted(range(len(keys)), key=ranks.__getitem__), np.int64)


def number_groups(keys: Labels, numbers: dict[Any, int]) -> Integers:
    """Each row's group, or −1, across the batches of a pass. A key joins `numbers` once it has a row."""
    places = np.full(len(keys.levels), -1)
    met = np.flatnonzero(np.bincount(keys.codes[keys.codes >= 0]))
    places[met] = [numbers.setdefault(keys.levels[code], len(numbers)) for code in met.tolist()]
    return recode(keys, places)


def keyless(batch: Batch, codes: Any) -> Tally:
    """The rows that belong to no group, because a key is blank."""
    return tally_of(np.flatnonzero(codes < 0)).renumbered(batch.rows)


class Split(NamedTuple):
    """A table's rows in memory, sorted by key. Group g has `batch.take(slice(starts[g], starts[g + 1]))`."""

    source: Table
    by: Sequence[str]
    keys: Sequence[Any]
    batch: Batch
    starts: Integers
    keyless: Tally

    def table(self, group: int) -> Table:
        return _Group(self.source, self.batch.take(slice(*self.starts[group : group + 2])))

    def notices(self) -> list[Message]:
        return [*self.source.notices(), *skipped_notices(self.keyless)]


def split(
    table: Table,
    by: Sequence[str],
    numbers: Sequence[str],
    labels: Sequence[str] = (),
    batch: Batch | None = None,
) -> Split:
    """For fits that need each group's rows, which keep their order and numbers. `batch` is the rows, if read."""
    batch = batch or gather(table, list(dict.fromkeys(numbers)), list(dict.fromkeys([*labels, *by])))
    keys = keys_of(batch, by)
    order = key_order(keys.levels)
    ranks = recode(keys, np.argsort(order))
    sizes = np.bincount(ranks + 1, minlength=len(order) + 1)
    if not sizes[1:].any():
        raise FitError("linear.no_rows", skipped=len(ranks))
    tally = keyless(batch, ranks)
    if tally.missing or np.any(ranks[1:] < ranks[:-1]):
        # NumPy sorts 16-bit keys in linear time.
        sortable = ranks.astype(np.int16) if len(order) < 2**15 else ranks
        batch = batch.take(np.argsort(sortable, kind="stable")[sizes[0] :])
    present = sizes[1:] > 0
    starts = np.append(0, np.cumsum(sizes[1:][present]))
    return Split(table, by, [keys.levels[k] for k in order[present].tolist()], batch, starts, tally)


def each_group(groups: Split, fit: Callable[[Table], R]) -> list[R | Message]:
    """Each group's result, or the reason why it has none. One bad group never stops the rest."""
    return [attempt(fit, groups.table(group)) for group in range(len(groups.keys))]


def attempt(fit: Callable[[Table], R], table: Table) -> R | Message:
    try:
        return fit(table)
    except UsageError:
        raise
    except KaikiError as error:
        return error.message


class HeldRows(View):
    """Some or all of a table's rows, held in memory."""

    def __init__(self, source: Table, batch: Batch) -> None:
        super().__init__(source)
        self.batch, self.row_count = batch, len(batch.rows)

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        rows, held, held_labels = self.batch
        if not (set(numbers) <= set(held) and set(labels) <= set(held_labels)):
            whole = gather(self.table, numbers, labels)
            rows, held, held_labels = whole.take(np.searchsorted(whole.positions(), self.batch.positions()))
        yield Batch(rows, {name: held[name] for name in numbers}, {name: _used(held_labels[name]) for name in labels})


class _Group(HeldRows):
    def notices(self) -> list[Message]:
        return []  # they are said once, for all the groups


def _used(labels: Labels) -> Labels:
    """Without the levels of other groups."""
    found, codes = np.unique(np.append(labels.codes, -1), return_inverse=True)
    return Labels(codes[:-1] - 1, [labels.levels[code] for code in found[1:]])
