"""Opens a file by what is in it, whatever its name, and the files of a glob as one table."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.numeric.kernel import Kernel
from kaiki.tables import progress, text
from kaiki.tables.columns import Chunk, ColumnTable, Raw
from kaiki.tables.grid import GridTable
from kaiki.tables.memory import from_columns
from kaiki.tables.options import FILE_OPTIONS, TEXT_OPTIONS, Options
from kaiki.tables.source import Source, find_sources
from kaiki.tables.table import Batch, Kind, Strays, Table

_WORKBOOK_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SMALL_AMONG_MANY = 1 << 16
_KERNEL_SECONDS_A_BYTE = 1.5e-8


def read_files(given: Any, options: Options) -> Table:
    sources = find_sources(given)
    Kernel.expect(sum(source.size for source in sources) * _KERNEL_SECONDS_A_BYTE)
    table = open_source(sources[0], options) if len(sources) == 1 else FilesTable(sources, options)
    table.paths = [source.name for source in sources if not source.name.startswith("<")]
    return table


def open_source(source: Source, options: Options, small: int | None = None) -> ColumnTable:
    start = source.start(4)
    if not start:
        raise DataError("tables.empty", file=source.name)
    if start == b"PAR1" and source.start(5)[4:] < b" ":
        from kaiki.tables.lazy import ParquetTable

        options.refuse(FILE_OPTIONS)
        return ParquetTable(source, options)
    if start in (b"ply\n", b"ply\r"):
        from kaiki.tables.ply import read_ply

        options.refuse(FILE_OPTIONS)
        return from_columns(read_ply(source.start(-1), source.name), options)
    if start in _WORKBOOK_SIGNS:
        from kaiki.tables.workbook import read_sheet

        options.refuse(TEXT_OPTIONS)
        return GridTable(read_sheet(source, options), options)
    options.refuse(["sheet"])
    small = text.LONGEST_LINE if options.sideways else small or text.SMALL_FILE
    return GridTable(text.TextSheet(source, options, small), options)


class FilesTable(ColumnTable):
    """Each file has its own encoding, layout and decimal mark. Only one is open at a time."""

    def __init__(self, sources: Sequence[Source], options: Options) -> None:
        self._sources = sources
        is_large = sum(source.size for source in sources) > text.SMALL_FILE
        self._small = _SMALL_AMONG_MANY if is_large else None
        self._model_name = sources[0].name
        self._starts: list[int] = []
        self._notices: dict[str, list[Message]] = {}
        self.options = options
        super().__init__(self.first.names, options)

    @cached_property
    def first(self) -> ColumnTable:
        return open_source(self._sources[0], self.options, self._small)

    def find(self, column: str | int) -> str:
        return column if column in self.names else self.first.find(column)  # type: ignore[return-value]

    def kind(self, name: str) -> Kind:
        if name not in self._kinds:
            kinds = (table.kind(name) for table in self._tables())
            self._kinds[name] = next((kind for kind in kinds if kind != "empty"), "empty")
        return self._kinds[name]

    def sample(self, name: str) -> Raw:
        return self.first.sample(name)

    def first_cell(self, name: str) -> Any:
        return self.first.first_cell(name)

    def categories(self, name: str) -> Sequence[Any] | None:
        return self.first.categories(name)

    def chunks(self, numbers: Sequence[str], others: Sequence[str]) -> Iterator[Chunk]:
        return self._joined(lambda table: table.chunks(numbers, others))

    def lenient_batches(
        self, numbers: Sequence[str], labels: Sequence[str] = ()
    ) -> Iterator[tuple[Batch, Sequence[Strays]]]:
        def read(table: Table) -> Iterator[tuple[Any, ...]]:
            return ((*batch, strays) for batch, strays in table.lenient_batches(numbers, labels))

        self.settle(numbers, labels)
        return ((Batch(*parts), strays) for *parts, strays in self._joined(read))

    def notices(self) -> list[Message]:
        shared = super().notices()
        own = [notice for notices in self._notices.values() for notice in notices if notice not in shared]
        return own[:5] + [Message("tables.more_notices", count=len(own) - 5)] * (len(own) > 5) + shared

    def place(self, row: int) -> Message:
        index = max(bisect_right(self._starts, row) - 1, 0)
        start = self._starts[index] if self._starts else 0
        return Message("tables.row_of_file", row=row - start + 1, file=self._sources[index].name)

    def parts(self) -> Sequence[Table]:
        return [self._part(source) for source in self._sources]

    def _part(self, source: Source) -> "FilesTable":
        """It opens its file only when it is read, which may be in another process."""
        part = copy(self)
        part._sources, part._starts, part._notices, part.paths = [source], [], {}, [source.name]
        del part.first
        return part

    def _tables(self) -> Iterator[ColumnTable]:
        for index, source in enumerate(self._sources):
            table = open_source(source, self.options, self._small) if index else self.first
            if set(table.names) != set(self.names):
                names, expected = list(table.names), list(self.names)
                first, file = self._model_name, source.name
                raise DataError("tables.files_differ", file=file, names=names, first=first, expected=expected)
            table.follow(self)
            yield table

    def _joined(self, read: Any) -> Iterator[Any]:
        """What `read` yields for each file, with rows counted through all of them."""
        start = end = 0
        try:
            for index, table in enumerate(self._tables()):
                self._starts[index : index + 1] = [start := end]
                for rows, *columns in progress.within(read(table), index, len(self._sources)):
                    end = start + rows.stop
                    yield range(start + rows.start, end), *columns
                self._notices[self._sources[index].name] = table.notices()
        finally:
            progress.report(1)
