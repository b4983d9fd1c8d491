"""A record of how a table was read, for people to check."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.tables.cells import cell_text
from kaiki.tables.columns import ColumnTable
from kaiki.tables.grid import GridTable
from kaiki.tables.layout import Role
from kaiki.tables.sheet import Sheet
from kaiki.tables.table import Batch, Kind, Table

_FIRST_VALUES = 5


class ColumnSurvey(NamedTuple):
    name: str
    kind: Kind
    decimal: str | None
    missing: int | None
    """None if the column can't be read. The notices say why."""
    values: Sequence[Any]
    """The first few, as they were understood."""


class Line(NamedTuple):
    line: int
    """Counted from 1, as a spreadsheet does."""
    role: Role | None
    """None for a row of data."""
    cells: Sequence[str]


class Survey(NamedTuple):
    file: str
    file_count: int
    encoding: str | None
    separator: str | None
    sheet: str | None
    sheets: Sequence[str]
    sideways: bool
    rows: int | None
    columns: Sequence[ColumnSurvey]
    lines: Sequence[Line]
    """Of the first file: its first and last rows of data, and the first rows that were left out."""
    notices: Sequence[Message]


def survey(table: Table, data_lines: int = 5) -> Survey:
    """Reads every row. What would stop a fit becomes a notice."""
    faults: dict[Message, None] = {}
    rows, columns = _survey_columns(table, list(table.names), faults)
    grid = getattr(table, "first", table)
    sheet = grid.sheet if isinstance(grid, GridTable) else Sheet(next(iter(table.paths), ""), [])
    return Survey(
        file=sheet.name,
        file_count=max(len(table.paths), 1),
        encoding=sheet.encoding,
        separator=sheet.separator,
        sheet=sheet.title,
        sheets=sheet.titles,
        sideways=isinstance(grid, GridTable) and grid.is_sideways,
        rows=rows,
        columns=columns,
        lines=_lines(grid, data_lines) if isinstance(grid, GridTable) else (),
        notices=[*faults, *table.notices()],
    )


def _survey_columns(
    table: Table, names: list[str], faults: dict[Message, None]
) -> tuple[int | None, list[ColumnSurvey]]:
    """In one pass, unless a column has a fault: then the others are read without it."""
    columns = {name: ColumnSurvey(name, table.kind(name), _decimal(table, name), None, ()) for name in names}
    while True:
        numbers = [name for name in names if columns[name].kind in ("number", "date")]
        rows, missing = 0, dict.fromkeys(names, 0)
        values: dict[str, list[Any]] = {}
        try:
            for batch in table.batches(numbers, [name for name in names if name not in numbers]):
                for name in names:
                    missing[name] += int(np.count_nonzero(_blanks(batch, name)))
                    values.setdefault(name, _values(table, batch.take(slice(_FIRST_VALUES)), name))
                rows += len(batch.rows)
        except DataError as error:
            faults[error.message] = None
            if (column := error.message.arguments.get("column")) not in names:
                return None, list(columns.values())
            names.remove(column)
        else:
            columns |= {name: columns[name]._replace(missing=missing[name], values=values[name]) for name in values}
            return rows, list(columns.values())


def _decimal(table: Table, name: str) -> str | None:
    return table.style(name).mark if isinstance(table, ColumnTable) and table.kind(name) == "number" else None


def _blanks(batch: Batch, name: str) -> Any:
    return np.isnan(batch.numbers[name].values) if name in batch.numbers else batch.labels[name].codes < 0


def _values(table: Table, batch: Batch, name: str) -> list[Any]:
    if name in batch.labels:
        codes, levels = batch.labels[name]
        return [levels[code] if code >= 0 else None for code in codes]
    axis, values = table.time_axis(name), batch.numbers[name].values.tolist()
    return [None if value != value else axis.text(value) if axis else value for value in values]


def _lines(table: GridTable, count: int) -> list[Line]:
    head, left_out = table.sheet.head, table.left_out
    data = [line for line in range(len(head)) if line not in left_out]
    shown = {*data[:count], *(data[-2:] if table.sheet.whole else ()), *table.layout.header}
    shown |= {*sorted(left_out)[: 4 * count], *sorted(left_out)[-2 * count :]}
    return [
        Line(
            line + 1,
            left_out.get(line),
            [cell_text(cell) for cell in (head[line] if line < len(head) else ())],
        )
        for line in sorted(shown)
    ]
