"""Files, frames and arrays as tables that yield batches of numbers and labels."""

import os
from collections.abc import Mapping
from typing import Any

from kaiki.errors import UsageError
from kaiki.tables.memory import MemoryTable, from_columns, from_vectors, is_frame, split_columns
from kaiki.tables.options import DEFAULTS, FILE_OPTIONS, Options
from kaiki.tables.table import Table

__all__ = ["Table", "from_columns", "from_vectors", "read_table"]


def read_table(source: Any, **options: Any) -> Table:
    """A table from a path, a glob, "-", a file's bytes, an open file, a frame, a dict of vectors or an array.

    The options settle what would otherwise be decided from the table: `encoding`, `separator`, `sheet`,
    `skip`, `header`, `footer`, `names`, `sideways`, `keep_totals`, `decimal`, `missing`, `skip_invalid`,
    `date_order`, `time_unit` and `time_origin`.
    """
    settings = Options.checked(options) if options else DEFAULTS
    if isinstance(source, Table):
        if settings != DEFAULTS:
            raise UsageError("tables.already_read")
        return source
    if isinstance(source, str | bytes | os.PathLike) or hasattr(type(source), "read"):
        from kaiki.tables.files import read_files

        return read_files(source, settings)
    if options:
        settings.refuse(FILE_OPTIONS)
    if isinstance(source, Mapping):
        return from_columns(source, settings)
    if hasattr(type(source), "npartitions"):
        from kaiki.tables.partitions import DaskTable

        return DaskTable(source, settings)
    if is_frame(source):
        from kaiki.tables.frames import FrameColumns

        return MemoryTable(FrameColumns(source), len(source), settings)
    if hasattr(type(source), "collect_batches"):
        from kaiki.tables.lazy import LazyTable

        return LazyTable(source, settings)
    return from_columns(dict(split_columns(source, "x")), settings)
