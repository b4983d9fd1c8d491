"""Tells the user about the rows that a pass left out."""

from collections.abc import Mapping

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Tally
from kaiki.tables.table import Batch, Table


def skipped_notices(tally: Tally) -> list[Message]:
    notices = []
    if tally.missing:
        rows: list[int | Message] = [row + 1 for row in tally.first_missing]
        if tally.missing > len(rows):
            rows.append(Message("common.and_more", count=tally.missing - len(rows)))
        notices.append(Message("common.rows_skipped", count=tally.missing, rows=rows))
    if tally.weightless:
        notices.append(Message("linear.zero_weights", count=tally.weightless))
    return notices


def refuse_infinite(
    row: int, batch: Batch, table: Table | None, transforms: Mapping[str, Numbers] = {}
) -> None:
    """Names the column that is infinite in a batch's row, or else the transform that is undefined there."""
    position = int(batch.rows[row])
    place = table.place(position) if table else Message("tables.row", row=position + 1)
    for name, column in batch.numbers.items():
        if np.isinf(column.floats()[row]):
            raise DataError("linear.infinite", name=name, place=place)
    for name, column in transforms.items():
        if np.isinf(column.values[row]):
            rows = (batch.positions()[np.isinf(column.values)] + 1).tolist()
            raise DataError("linear.undefined_transform", name=name, rows=rows)
