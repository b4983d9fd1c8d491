"""A page of the editable table: each line, and what the reader and the fit made of it."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.render.text import inline
from kaiki.tables.cells import cell_kind
from kaiki.tables.columns import ColumnTable
from kaiki.tables.grid import GridTable
from kaiki.web.data import File, texts
from kaiki.web.request import Request

PAGE = 200
MOST_COLUMNS = 40


def sheet_page(file: File, request: Request, used: Collection[str]) -> dict[str, Any]:
    """`used` are the columns that the model reads."""
    first = request.first_line
    rows = [texts(row) for row in islice(file.lines(), first, first + PAGE + 1)]
    excluded = set(request.excluded)
    lines = [_line(file, line, cells, used, line in excluded) for line, cells in enumerate(rows[:PAGE], first)]
    width = max(file.positions.values(), default=max([2, *map(len, rows)]) - 1) + 1
    return {
        "first": first,
        "size": PAGE,
        "more": len(rows) > PAGE,
        "width": min(width, MOST_COLUMNS),
        "lines": [line | {"note": inline(line["note"], request.lang)} for line in lines],
        "summary": inline(_summary(file, width), request.lang),
        "sheets": file.sheet.titles if file.sheet else (),
    }


def _line(file: File, line: int, cells: list[str], used: Collection[str], excluded: bool) -> dict[str, Any]:
    shown: dict[str, Any] = {"cells": cells[:MOST_COLUMNS], "state": "used", "note": ""}
    table, row = file.readable, int(np.searchsorted(file.data_lines, line))
    if table is None:
        return shown
    if line not in file.data_lines[row : row + 1]:
        role = table.left_out.get(line, "blank") if isinstance(table, GridTable) else "header"
        return shown | {
            "state": "header" if role == "header" else "skipped",
            "note": Message(f"tables.role_{role}"),
        }
    faults = {
        position: fault
        for name in used
        if (fault := _fault(table, name, "".join(cells[(position := file.positions[name]) : position + 1])))
    }
    shown |= {"row": row + 1, "faults": list(faults)}
    if excluded:
        return shown | {"state": "excluded", "note": Message("web.left_out")}
    return shown | {"state": "skipped", "note": next(iter(faults.values()))} if faults else shown


def _fault(table: ColumnTable, name: str, cell: str) -> Message | None:
    style, kind = table.style(name), table.kind(name)
    if kind == "text":
        return Message("web.missing_value") if style.label(cell, kind, "") is None else None
    if (number := style.number(cell)) is None:
        return None if cell_kind(cell) == kind == "date" else Message("web.unreadable")
    return Message("web.missing_value") if number != number or float(number) in style.missing else None


def _summary(file: File, width: int) -> Message:
    size = Message("web.size", rows=len(file.data_lines), columns=len(file.positions))
    if width > MOST_COLUMNS:
        size = Message("web.first_columns", size=size, shown=MOST_COLUMNS)
    encoding = file.sheet and file.sheet.encoding
    return (
        size if not encoding or encoding.startswith("utf-8") else Message("web.encoded", size=size, encoding=encoding)
    )
