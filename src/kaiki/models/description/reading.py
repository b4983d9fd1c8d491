"""From a table to its Description: chooses the columns, reads the rows once, and summarises each group."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.models.description.classes import Class, is_class, read_class
from kaiki.models.description.products import Infinite
from kaiki.models.description.record import Description, Request
from kaiki.models.description.rows import Members, Spool, rows_by_group
from kaiki.models.description.summary import Summary, summarise
from kaiki.models.grouping import key_order, keyless, keys_of, number_groups
from kaiki.models.part import Part
from kaiki.models.skipped import skipped_notices
from kaiki.models.weights import Weighting
from kaiki.numeric.lanes import Integers
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Tally
from kaiki.tables.memory import MemoryTable
from kaiki.tables.table import Batch, Labels, Table

MOST_COLUMNS = 2500
_MOST_COUNTED = 2**53


def describe_table(table: Table, chosen: Iterable[Any] | None, counts: Weighting, request: Request) -> Description:
    names, notices = _columns(table, chosen, counts, request.by)
    reader = _Reader(table, names, counts, request.by)
    if reader.classes and (request.class_width, request.class_start) != (None, None):
        raise UsageError("describe.already_classes", column=names[min(reader.classes)])
    keys, parts = list(reader.numbers) or [()], reader.spool
    try:
        summaries = list(_summaries(reader, request.quartiles))
    except Infinite as found:
        row, column = found.args
        raise DataError("linear.infinite", name=names[column], place=table.place(row)) from None
    if not any(column.n for summary in summaries for column in summary.columns):
        raise DataError("describe.no_values")
    if any(column.missing for summary in summaries for column in summary.columns):
        notices.append(Message("describe.blanks"))
    notices += [Message("describe.class_values", column=names[column]) for column in reader.classes]
    order = key_order(keys)
    return Description(
        names,
        request,
        [keys[group] if len(request.by) != 1 else (keys[group],) for group in order],
        [summaries[group] for group in order],
        parts,
        np.argsort(order),
        {column: sorted(found, key=lambda each: each.value) for column, found in reader.classes.items()},
        reader.tally.missing,
        [*table.notices(), *skipped_notices(reader.tally), *notices],
        table.paths,
        [None if column in reader.classes else table.time_axis(name) for column, name in enumerate(names)],
    )


def _summaries(reader: "_Reader", quartiles: str) -> Iterator[Summary]:
    """A group's summary lets go of its gathered rows, so that memory holds only a few groups at a time."""
    if not reader.by:
        yield summarise(reader.names, reader.spool, quartiles)
        return
    for group, parts in enumerate(rows_by_group(reader.spool, reader.sizes, len(reader.names) + 1)):
        members = Members(reader.spool, range(group, group + 1))
        yield summarise(reader.names, parts, quartiles)._replace(parts=members)


def _columns(
    table: Table, chosen: Iterable[Any] | None, counts: Weighting, by: Sequence[str]
) -> tuple[list[str], list[Message]]:
    """Those asked for, or else every column of numbers and, in a frequency table, of classes."""
    if chosen is not None:
        names, others = list(dict.fromkeys(map(table.find, chosen))), []
    else:
        free = [name for name in table.names if name not in (*counts.columns, *by)]
        names = [name for name in free if table.kind(name) == "number" or (counts.kind and _holds_classes(table, name))]
        others = [name for name in free if name not in names]
    if not names:
        raise DataError("describe.no_columns", names=list(table.names))
    if len(names) > MOST_COLUMNS:
        raise UsageError("describe.too_many_columns", count=len(names), most=MOST_COLUMNS)
    notices = [Message("describe.left_out", names=others)] if others else []
    if others and _holds_classes(table, others[0]):
        notices.append(Message("describe.looks_like_classes", column=others[0]))
    return names, notices


def _holds_classes(table: Table, name: str) -> bool:
    if table.kind(name) != "text":
        return False
    levels = next((batch.labels[name].levels for batch in table.batches((), [name])), ())
    return 2 * sum(map(is_class, levels)) > len(levels)


class _Reader:
    """Makes the one pass over the table. Groups are numbered as they are met."""

    def __init__(self, table: Table, names: Sequence[str], counts: Weighting, by: Sequence[str]) -> None:
        self.table, self.names, self.counts, self.by = table, names, counts, by
        self.classes: dict[int, set[Class]] = {
            at: set() for at, name in enumerate(names) if _holds_classes(table, name)
        }
        self.numbers: dict[Any, int] = {}
        self.sizes = np.zeros(0, np.int64)
        self.spool, self.tally = Spool(spill=not isinstance(table, MemoryTable)), Tally()
        ranges = [names[column] for column in self.classes]
        numbers = [name for name in dict.fromkeys([*names, *counts.columns]) if name not in ranges]
        total = 0.0
        for batch in table.batches(numbers, list(dict.fromkeys([*ranges, *by]))):
            part = self._part(batch)
            total += len(part.rows) if part.weights is None else part.weights.sum()
            if len(part.rows):
                self.spool.append(part)
            if part.groups is not None:
                self._count_groups(part.groups)
        if not 0 < total < _MOST_COUNTED:
            raise DataError("describe.too_many_counted" if total else "describe.no_values")

    def _part(self, batch: Batch) -> Part:
        """The rows that have their count and their key."""
        own = batch._replace(numbers={name: batch.numbers[name] for name in self.counts.columns})
        columns = [
            self._class_values(batch, at) if at in self.classes else batch.numbers[name]
            for at, name in enumerate(self.names)
        ]
        part = Part(batch.rows, columns, self.counts.read(own, self.table))
        keys = keys_of(batch, self.by) if self.by else None
        if keys is None and part.weights is None:
            return part
        codes = np.zeros(len(batch.rows), int) if keys is None else keys.codes
        codes = codes if part.weights is None else np.where(np.isnan(part.weights), -1, codes)
        self.tally = self.tally.merge(keyless(batch, codes))
        if keys is not None:
            part = part._replace(groups=number_groups(Labels(codes, keys.levels), self.numbers))
        return part if (codes >= 0).all() else part.take(np.flatnonzero(codes >= 0))

    def _count_groups(self, groups: Integers) -> None:
        sizes = np.bincount(groups, minlength=len(self.numbers))
        sizes[: len(self.sizes)] += self.sizes
        self.sizes = sizes

    def _class_values(self, batch: Batch, column: int) -> Numbers:
        name = self.names[column]
        codes, cells = batch.labels[name]
        values = np.full(len(cells) + 1, np.nan)
        for code, row in zip(*np.unique(codes, return_index=True)):
            if code >= 0:
                found = read_class(cells[code])
                if found is None:
                    key = "describe.open_class" if is_class(cells[code]) else "describe.not_a_class"
                    raise DataError(
                        key, column=name, cell=str(cells[code]), place=self.table.place(int(batch.rows[row]))
                    )
                self.classes[column].add(found)
                values[code] = found.value
        return Numbers(values[codes], typed=True)
