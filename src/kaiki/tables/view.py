"""The base of tables that show another table's rows in some changed way."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from kaiki.messages import Message
from kaiki.tables.table import Batch, Kind, Table

if TYPE_CHECKING:
    from kaiki.tables.time_axis import TimeAxis


class View(Table):
    def __init__(self, table: Table) -> None:
        self.table, self.names, self.paths = table, table.names, table.paths

    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        return self.table.batches(numbers, labels)

    def home(self, name: str) -> Table:
        """The table that holds a column."""
        return self.table

    def find(self, column: str | int) -> str:
        return str(column) if column in self.names else self.table.find(column)

    def kind(self, name: str) -> Kind:
        return self.home(name).kind(name)

    def time_axis(self, name: str) -> "TimeAxis | None":
        return self.home(name).time_axis(name)

    def categories(self, name: str) -> Sequence[Any] | None:
        return self.home(name).categories(name)

    def notices(self) -> list[Message]:
        return self.table.notices()

    def place(self, row: int) -> Message:
        return self.table.place(row)
