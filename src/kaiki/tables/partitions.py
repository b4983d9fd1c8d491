"""Dask frames: each partition is read as a table in memory."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from kaiki.messages import Message
from kaiki.tables.columns import Chunk, ColumnTable
from kaiki.tables.frames import FrameColumns
from kaiki.tables.memory import MemoryTable
from kaiki.tables.options import Options
from kaiki.tables.table import Kind


class DaskTable(ColumnTable):
    """Its own batches bring one partition at a time to this process. Linear fits go to the partitions instead."""

    def __init__(self, frame: Any, options: Options) -> None:
        super().__init__([str(name) for name in frame.columns], options)
        self.frame = frame

    def kind(self, name: str) -> Kind:
        return "number" if self._column(name).dtype.kind in "fiub" else super().kind(name)

    def categories(self, name: str) -> Sequence[Any] | None:
        column = self._column(name)
        return list(column.cat.categories) if column.dtype == "category" and column.cat.known else None

    def partitions(self, names: Sequence[str]) -> list[Any]:
        """These columns of each partition, not yet computed."""
        return self.frame[[self._column(name).name for name in dict.fromkeys(names)]].to_delayed()

    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for partition in self.partitions([*numbers, *others] or self.names[:1]):
            frame = partition.compute()
            for rows, columns in Partition(frame, self, 0).chunks(numbers, others):
                yield range(start + rows.start, start + rows.stop), columns
            start += len(frame)

    def decisions(self) -> ColumnTable:
        """What a partition must follow, without the frame's graph."""
        bare = copy(self)
        del bare.frame
        return bare

    def _column(self, name: str) -> Any:
        return self.frame[self.frame.columns[self.names.index(name)]]


class Partition(MemoryTable):
    def __init__(self, frame: Any, whole: ColumnTable, number: int) -> None:
        super().__init__(FrameColumns(frame), len(frame), whole.options)
        self.number = number
        self.follow(whole)

    def kind(self, name: str) -> Kind:
        return self._kinds.get(name) or super().kind(name)

    def place(self, row: int) -> Message:
        return Message("cluster.row_of_partition", row=row + 1, partition=self.number)
