"""A pass that runs on Dask's workers. Each sums its own part, and only sums cross the network."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple

from kaiki.errors import DataError, UsageError
from kaiki.formula.condition import Condition
from kaiki.formula.selection import Selection, select
from kaiki.messages import Message
from kaiki.models.fold import Counted, added_up, fold
from kaiki.tables.table import Batch, Table
from kaiki.tables.view import View

_FAN_IN = 8
_SECONDS_TO_CONNECT = 10


class _Share(NamedTuple):
    """What some consecutive parts come to. `sums` has `merge` and `after`."""

    sums: Any
    rows: int
    notices: list[Message]


class OnCluster(View):
    """A table whose `fold` runs on workers. Any later pass reads it in this process, as usual."""

    def __init__(self, table: Table, scheduler: Any) -> None:
        super().__init__(table)
        self.scheduler, self._notices = scheduler, list[Message]()
        self._source, self._where = (table.table, table.where) if isinstance(table, Selection) else (table, None)

    def notices(self) -> list[Message]:
        return self._notices

    def fold(self, sum_batch: Callable[[Batch, Table], Any], numbers: Sequence[str], labels: Sequence[str]) -> Any:
        with _connected(self.scheduler) as client:
            from dask.delayed import delayed

            job = _Job(sum_batch, numbers, labels, self._where)
            shares = [delayed(job.run)(part) for part in self._parts(numbers, labels)]
            # The tree is fixed by the parts alone, so the answer doesn't depend on which worker ran what.
            while len(shares) > 1:
                shares = [delayed(_merged)(*shares[k : k + _FAN_IN]) for k in range(0, len(shares), _FAN_IN)]
            share = shares[0].compute(scheduler=client)
        self._notices = share.notices
        return share.sums

    def _parts(self, numbers: Sequence[str], labels: Sequence[str]) -> list[Any]:
        from dask.delayed import delayed

        source: Any = self._source
        if self._where is not None:
            condition = Condition(self._where, source)
            numbers, labels = [*numbers, *condition.numbers], [*labels, *condition.labels]
        for name in (*numbers, *labels):
            source.kind(name)
        source.settle(numbers, labels)
        if not hasattr(source, "partitions"):
            return [delayed(part, traverse=False) for part in source.parts()]
        from kaiki.tables.partitions import Partition

        whole, partitions = source.decisions(), source.partitions([*numbers, *labels])
        return [delayed(Partition)(frame, whole, number) for number, frame in enumerate(partitions)]


def on_cluster(table: Table, scheduler: Any) -> Table:
    """For a Dask frame, or for files and a scheduler."""
    source = table.table if isinstance(table, Selection) else table
    numbered = isinstance(table, Selection) and len(table.excluded) > 0
    if numbered or isinstance(source, View) or not (hasattr(source, "partitions") or source.paths):
        if scheduler is None:
            return table  # a Dask frame can still be read here, a partition at a time
        raise UsageError("cluster.no_row_numbers" if numbered else "cluster.needs_files")
    return OnCluster(table, scheduler)


class _Job:
    def __init__(self, sum_batch: Any, numbers: Sequence[str], labels: Sequence[str], where: str | None) -> None:
        self.sum_batch, self.numbers, self.labels, self.where = sum_batch, numbers, labels, where

    def run(self, part: Table) -> _Share:
        counted = Counted(part)
        chosen = select(counted, self.where)
        if isinstance(chosen, Selection):
            chosen.is_whole = False
        sums = fold(chosen, self.sum_batch, self.numbers, self.labels)
        return _Share(sums, counted.rows, chosen.notices())


def _merged(*shares: _Share) -> _Share:
    sums, rows = None, 0
    for share in shares:
        if share.sums is not None:
            # Dask may use an input again after a worker dies, so none is changed.
            later = deepcopy(share.sums).after(rows)
            sums = later if sums is None else sums.merge(later)
        rows += share.rows
    return _Share(sums, rows, added_up([notice for share in shares for notice in share.notices]))


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    """The client for an address, or whatever was given: a client, or None for Dask's current default."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        if scheduler is None:
            yield None
            return
        raise UsageError("cluster.no_dask") from None
    try:
        client = (
            Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            if isinstance(scheduler, str)
            else scheduler
        )
    except (OSError, ValueError) as error:
        raise DataError("cluster.cannot_connect", address=scheduler, reason=str(error)) from None
    try:
        yield client
    except (KilledWorker, ImportError, CancelledError) as error:
        raise DataError("cluster.failed", reason=str(error)[:300]) from None
    finally:
        if client is not scheduler:
            client.close()
