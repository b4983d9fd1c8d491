"""What every result can do: show itself as text, working, pictures and reports."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from kaiki.errors import UsageError
from kaiki.report.document import Document

if TYPE_CHECKING:
    from kaiki.report.figure import Figure


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Strict JSON values at full precision, with None for what is undefined."""

    @abstractmethod
    def summary_document(self) -> Document: ...

    @abstractmethod
    def working_document(self) -> Document: ...

    @abstractmethod
    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        """The pictures that apply, by kind. The first is the default."""

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        """The table that `--output` writes, as batches of named columns."""
        raise UsageError("common.no_rows_to_write")
