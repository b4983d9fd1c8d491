"""One pass that sums each batch and merges the sums."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self, TypeVar

from kaiki.tables.table import Batch, Table


class Mergeable(Protocol):
    def merge(self, later: Self) -> Self: ...


S = TypeVar("S", bound=Mergeable)


def fold(
    table: Table, sum_batch: Callable[[Batch, Table], S], numbers: Sequence[str], labels: Sequence[str] = ()
) -> S | None:
    """None if the table has no rows."""
    total = None
    for batch in table.batches(numbers, list(dict.fromkeys(labels))):
        sums = sum_batch(batch, table)
        total = sums if total is None else total.merge(sums)
    return total
