"""Parquet files and Polars lazy frames, read a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any

import polars as pl

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.tables import progress
from kaiki.tables.columns import SAMPLE_SIZE, Chunk, ColumnTable, Raw
from kaiki.tables.frames import series_vector
from kaiki.tables.options import Options
from kaiki.tables.source import Source
from kaiki.tables.table import Kind, Table

_CELLS_IN_BATCH = 1 << 20
_ROWS_IN_WINDOW = 1 << 21


class LazyTable(ColumnTable):
    def __init__(self, frame: pl.LazyFrame, options: Options, name: str = "LazyFrame") -> None:
        self._frame, self._name = frame, name
        with self._errors():
            self._schema = frame.collect_schema()
        super().__init__(self._schema.names(), options)

    def kind(self, name: str) -> Kind:
        return "number" if self._schema[name].is_numeric() else super().kind(name)

    def sample(self, name: str) -> Raw:
        with self._errors():
            return self._select([name]).drop_nulls().head(SAMPLE_SIZE).collect().to_series().to_list()

    def categories(self, name: str) -> Sequence[Any] | None:
        kind = self._schema[name]
        return kind.categories.to_list() if isinstance(kind, pl.Enum) else None

    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        names, start = [*numbers, *others] or self.names[:1], 0
        try:
            with self._errors():
                for frame in self._frames(self._select(names), len(names)):
                    progress.report(start / self.row_count if self.row_count else None)
                    if len(frame):
                        yield (
                            range(start, start + len(frame)),
                            {column.name: _raw(column) for column in frame},
                        )
                    start += len(frame)
        finally:
            progress.report(1)

    def _select(self, names: Sequence[str]) -> pl.LazyFrame:
        """By position, because Polars would take a name such as ^a$ for a pattern."""
        return self._frame.select(pl.nth([self.names.index(name) for name in names]))

    def _frames(self, query: pl.LazyFrame, width: int) -> Iterator[pl.DataFrame]:
        return iter(query.collect_batches(chunk_size=max(_CELLS_IN_BATCH // width, 1024)))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise DataError("tables.cannot_read", file=self._name, reason=str(error).partition("\n")[0]) from None


class ParquetTable(LazyTable):
    row_count: int

    def __init__(self, source: Source, options: Options) -> None:
        self._source, self._first_row = source, 0  # a temporary file lasts as long as its source
        super().__init__(pl.scan_parquet(source.content, glob=False), options, source.name)
        with self._errors():
            self.row_count = self._frame.select(pl.len()).collect().item()

    def place(self, row: int) -> Message:
        return Message("tables.row_of_file", row=self._first_row + row + 1, file=self._name)

    def _frames(self, query: pl.LazyFrame, width: int) -> Iterator[pl.DataFrame]:
        """A window at a time, because Polars would otherwise fetch ever further ahead."""
        for start in range(0, self.row_count, _ROWS_IN_WINDOW):
            yield from super()._frames(query.slice(start, _ROWS_IN_WINDOW), width)

    def parts(self) -> Sequence[Table]:
        return [self._window(start) for start in range(0, self.row_count, _ROWS_IN_WINDOW)] or [self]

    def _window(self, start: int) -> "ParquetTable":
        part = copy(self)
        part._frame, part._first_row = self._frame.slice(start, _ROWS_IN_WINDOW), self._first_row + start
        part.row_count = min(_ROWS_IN_WINDOW, self.row_count - start)
        return part


def _raw(column: pl.Series) -> Raw:
    return series_vector(column.rechunk())[0:]
