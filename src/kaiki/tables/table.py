"""What every source of rows looks like to the models: a Table that yields Batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaiki.messages import Message
from kaiki.numeric.lanes import Integers
from kaiki.numeric.numbers import Numbers
from kaiki.tables.names import find_name

if TYPE_CHECKING:
    from kaiki.tables.time_axis import TimeAxis

Kind: TypeAlias = Literal["number", "date", "text", "empty"]


class Labels(NamedTuple):
    """A column read as categories or group keys."""

    codes: NDArray[np.integer[Any]]
    """Each row's position in `levels`, or −1 where the cell is blank."""
    levels: Sequence[Any]
    """Distinct str, int, float or bool values (dates as ISO text). Their order may differ between batches."""

    def take(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.levels)


class Batch(NamedTuple):
    """Some consecutive rows of the columns that were asked for."""

    rows: range | Integers
    """Each row's 0-based position among the table's data rows. Users see these numbers plus one."""
    numbers: dict[str, Numbers]
    labels: dict[str, Labels]

    def positions(self) -> Integers:
        rows = self.rows
        return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows

    def take(self, rows: Any) -> "Batch":
        """The rows picked by a slice, a mask or positions within the batch."""
        return Batch(
            self.rows[rows] if isinstance(rows, slice) else self.positions()[rows],
            {name: column.take(rows) for name, column in self.numbers.items()},
            {name: column.take(rows) for name, column in self.labels.items()},
        )


class Strays(NamedTuple):
    """The cells of a column in one batch that are neither numbers nor blank."""

    column: str
    positions: Integers
    """Within the batch."""
    error: Callable[[int], Exception]
    """Names the cell at one of the positions."""


class Table(ABC):
    """Named columns that can be read in batches, any number of times."""

    names: Sequence[str]
    """Distinct, and as the user wrote them."""
    paths: Sequence[str] = ()
    """The files that it reads, which no output may replace."""
    unnamed: Sequence[str] = ()
    """Columns that the header leaves blank, such as an index from pandas. They are the last to be chosen."""
    row_count: int | None = None
    """How many data rows there are, where that is known without a pass."""

    @abstractmethod
    def kind(self, name: str) -> Kind:
        """What the column mostly holds. A number column with a stray word in it is still "number"."""

    @abstractmethod
    def batches(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Batch]:
        """The named columns of every data row, in order. Dates come as numbers on their time axis.

        Blanks are NaN and infinities are passed on. Text in one of `numbers` raises DataError.
        """

    def lenient_batches(
        self, numbers: Sequence[str], labels: Sequence[str] = ()
    ) -> Iterator[tuple[Batch, Sequence[Strays]]]:
        """For a caller that drops rows: text in `numbers` may come as NaN, and the error is then the caller's."""
        return ((batch, ()) for batch in self.batches(numbers, labels))

    def find(self, column: str | int) -> str:
        """The name that the user means by a name, however loosely typed, or by a 1-based position."""
        return column if column in self.names else find_name(column, self.names)  # type: ignore[return-value]

    def time_axis(self, name: str) -> "TimeAxis | None":
        """How a column of dates becomes numbers."""
        return None

    def categories(self, name: str) -> Sequence[Any] | None:
        """The order of levels that a categorical column declares. Some may never occur."""
        return None

    def settle(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> None:
        """Decides what takes the whole table to decide about these columns, such as their time axes."""
        for name in numbers:
            self.time_axis(name)

    def parts(self) -> Sequence["Table"]:
        """Picklable tables that share these rows, each counting its own from 0. Call `settle` first."""
        return [self]

    def notices(self) -> list[Message]:
        """What the user should know about how the rows were read. Complete once a pass has ended."""
        return []

    def place(self, row: int) -> Message:
        """Where the user finds the data row at a 0-based position."""
        return Message("tables.row", row=row + 1)
