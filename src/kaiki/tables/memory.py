"""Tables that are already in memory: lists, arrays, and the columns of frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.errors import DataError
from kaiki.numeric.numbers import Numbers
from kaiki.tables.columns import SAMPLE_SIZE, Chunk, ColumnTable, Raw, native_numbers
from kaiki.tables.names import distinct
from kaiki.tables.options import DEFAULTS, Options
from kaiki.tables.table import Batch, Kind

_CELLS_CONVERTED_AT_ONCE = 1 << 21
_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow", "narwhals")
_FLOAT = np.dtype(float)


class MemoryTable(ColumnTable):
    """Each column is anything whose slices are `Raw`."""

    row_count: int

    def __init__(self, columns: Mapping[str, Any], row_count: int, options: Options = DEFAULTS) -> None:
        super().__init__(list(columns), options)
        self.columns = columns
        self.row_count = row_count

    def kind(self, name: str) -> Kind:
        column = self.columns[name]
        if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
            return "number"
        if isinstance(column, list | tuple) and column and isinstance(column[0], float | int):
            return "number" if native_numbers(column[:SAMPLE_SIZE]) else super().kind(name)
        return super().kind(name)

    def sample(self, name: str) -> Raw:
        start = self.columns[name][:SAMPLE_SIZE]
        return start if self.has_values(start) else super().sample(name)

    def categories(self, name: str) -> Sequence[Any] | None:
        return getattr(self.columns[name], "categories", None)

    def first_cell(self, name: str) -> Any:
        column = self.columns[name]
        return column.first_cell() if hasattr(column, "first_cell") else super().first_cell(name)

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        ready = {}
        for name in numbers:
            column = self.columns[name]
            if type(column) is not np.ndarray or column.dtype.kind not in "fiu":
                return super().batches(numbers, labels)
            ready[name] = Numbers(column)
        if labels or self.options.missing or not self.row_count:
            return super().batches(numbers, labels)
        return iter([Batch(range(self.row_count), ready, {})])

    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        columns = {name: self.columns[name] for name in (*numbers, *others)}
        converted = len(others) + sum(type(columns[name]) is not np.ndarray for name in numbers)
        size = max(1024, _CELLS_CONVERTED_AT_ONCE >> max(converted - 1, 0).bit_length())
        for start in range(0, self.row_count, size):
            stop = min(start + size, self.row_count)
            yield range(start, stop), {name: column[start:stop] for name, column in columns.items()}


def from_columns(columns: Mapping[Any, Any], options: Options = DEFAULTS) -> MemoryTable:
    """A table of named vectors: lists, arrays, or columns of pandas, Polars or Arrow."""
    vectors: dict[str, Any] = {}
    count = -1
    for name, values in columns.items():
        if type(values) is not np.ndarray or values.ndim != 1 or values.dtype is not _FLOAT:
            values = as_vector(values, name)
        if len(values) != count and vectors:
            first = next(iter(vectors))
            raise DataError("tables.unequal_lengths", first=first, rows=count, second=name, other=len(values))
        vectors[str(name)], count = values, len(values)
    return MemoryTable(vectors, max(count, 0), options)


def from_vectors(x: Any, **others: Any) -> tuple[MemoryTable, list[str], dict[str, str]]:
    """The table of a call such as `fit(x, y)`, the names of x's columns, and the name of each other vector.

    A vector keeps its own name if it has one. Those that are None are left out.
    """
    columns = split_columns(x, "x")
    width = len(columns)
    roles = [role for role, values in others.items() if values is not None]
    columns += [(_own_name(others[role]) or role, others[role]) for role in roles]
    names = distinct([name for name, _ in columns])
    table = from_columns({name: values for name, (_, values) in zip(names, columns)})
    return table, names[:width], dict(zip(roles, names[width:]))


def split_columns(values: Any, stem: str) -> list[tuple[str, Any]]:
    """The named columns of a vector, an n×p array, a list of rows, a dict or a frame."""
    if type(values) is np.ndarray and values.ndim == 1 and not values.dtype.names:
        return [(stem, values)]
    if isinstance(values, Mapping):
        return [(str(name), column) for name, column in values.items()]
    if is_frame(values):
        from kaiki.tables.frames import FrameColumns

        return list(FrameColumns(values).items())
    if not _is_from_frame_library(values):
        values = _as_sequence(values, stem)
    if isinstance(values, np.ndarray) and values.dtype.names:
        return [(name, values[name]) for name in values.dtype.names]
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return _numbered(list(values.T), stem)
    if isinstance(values, list | tuple) and values and all(isinstance(record, Mapping) for record in values):
        names = dict.fromkeys(name for record in values for name in record)
        return [(str(name), [record.get(name) for record in values]) for name in names]
    if isinstance(values, list | tuple) and values and _is_row(values[0]):
        for row, cells in enumerate(values):
            if not _is_row(cells) or len(cells) != len(values[0]):
                raise DataError("tables.ragged_rows", name=stem, row=row + 1, width=len(values[0]))
        return _numbered(list(zip(*values)), stem)
    return [(_own_name(values) or stem, values)]


def as_vector(values: Any, name: Any) -> Any:
    """One column, in a form whose slices are `Raw`."""
    if _is_from_frame_library(values) and not is_frame(values):
        if not hasattr(values, "__len__") or not hasattr(values, "to_numpy"):
            raise DataError("tables.not_a_vector", name=name, type=type(values).__name__)
        from kaiki.tables.frames import series_vector

        return series_vector(values)
    if type(values).__name__ == "SeriesVector":
        return values
    columns = split_columns(values, name)
    if len(columns) != 1:
        raise DataError("tables.not_one_column", name=name, count=len(columns))
    vector = columns[0][1]
    if isinstance(values, Mapping):
        return as_vector(vector, name)
    if isinstance(vector, np.ndarray) and vector.ndim != 1:
        raise DataError("tables.not_a_vector", name=name, type=f"{vector.ndim}-D array")
    if isinstance(vector, np.ndarray) and vector.dtype.kind == "S":
        return np.char.decode(vector, "utf-8", "replace")
    return vector


def is_frame(values: Any) -> bool:
    return _is_from_frame_library(values) and len(getattr(values, "shape", ())) == 2


def _is_from_frame_library(values: Any) -> bool:
    return any(base.__module__.startswith(_FRAME_LIBRARIES) for base in type(values).__mro__[:3])


def _as_sequence(values: Any, name: str) -> Any:
    if isinstance(values, list | tuple) or hasattr(values, "mask"):
        return values
    if hasattr(values, "__array__") and np.ndim(values):
        return np.asarray(values)
    if isinstance(values, str | bytes | set | frozenset | np.ndarray) or not isinstance(values, Iterable):
        raise DataError("tables.not_a_vector", name=name, type=type(values).__name__)
    return list(values)


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or bool(getattr(value, "shape", None))


def _numbered(columns: list[Any], stem: str) -> list[tuple[str, Any]]:
    if len(columns) == 1:
        return [(stem, columns[0])]
    return [(f"{stem}{position}", column) for position, column in enumerate(columns, 1)]


def _own_name(values: Any) -> str | None:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else None
