"""One pass that sums each batch and merges the sums."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, Self, TypeVar

from kaiki.messages import Message
from kaiki.tables.table import Batch, Table
from kaiki.tables.view import View


class Mergeable(Protocol):
    def merge(self, later: Self) -> Self: ...


S = TypeVar("S", bound=Mergeable)


def fold(
    table: Table, sum_batch: Callable[[Batch, Table], S], numbers: Sequence[str], labels: Sequence[str] = ()
) -> S | None:
    """None if the table has no rows."""
    if hasattr(table, "fold"):  # it has workers of its own
        return table.fold(sum_batch, numbers, labels)
    total = None
    for batch in table.batches(numbers, list(dict.fromkeys(labels))):
        sums = sum_batch(batch, table)
        total = sums if total is None else total.merge(sums)
    return total


class Counted(View):
    """Counts the rows of a piece, so that those of the next can be numbered on from it."""

    rows = 0

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        self.rows = 0
        for batch in self.table.batches(numbers, labels):
            self.rows += len(batch.rows)
            yield batch


def added_up(notices: Sequence[Message]) -> list[Message]:
    """The notices of several pieces, each once. Those that differ only in their count become one."""
    joined: dict[Any, Message] = {}
    for notice in notices:
        rest = {name: value for name, value in notice.arguments.items() if name != "count"}
        identity = notice.key, repr(rest)
        if identity in joined and "count" in notice.arguments:
            notice = Message(notice.key, **rest, count=notice.arguments["count"] + joined[identity].arguments["count"])
        joined[identity] = notice
    return list(joined.values())
