"""The result of `describe`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.errors import UsageError
from kaiki.messages import Message
from kaiki.models.description.record import Description, Frequencies, hensachi
from kaiki.models.description.summary import Column, Pairs
from kaiki.models.grouping import OK
from kaiki.numeric.lanes import Floats
from kaiki.report.description import description_summary
from kaiki.report.document import Document
from kaiki.report.strict_json import strict
from kaiki.results.base import Result
from kaiki.tables.names import distinct, find_name
from kaiki.tables.table import Labels

if TYPE_CHECKING:
    from kaiki.report.figure import Figure


class Statistics(Result):
    """Each statistic is an attribute: `mean`, `population_variance`, `sample_sd`, `median`, `r` and so on.

    A column's statistic is a number for one column, and an array for several. A pair's is a number for two
    columns, and otherwise a matrix. With `by`, each gains a first axis, in the order of `keys`.
    """

    def __init__(self, record: Description) -> None:
        self.record = record

    def __getattr__(self, name: str) -> Any:
        if name in Column._fields[1:]:
            values = np.array([[getattr(column, name) for column in each.columns] for each in self.record.summaries])
            return self._by_group(values[:, 0] if len(self.names) == 1 else values)
        if name in Pairs._fields:
            values = np.array([getattr(each.pairs, name) for each in self.record.summaries])
            return self._by_group(values[:, 0, 1] if len(self.names) == 2 else values)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *Column._fields[1:], *Pairs._fields]

    def __getitem__(self, column: str | int) -> Any:
        """One column's statistics, by name or 1-based position. With `by`, a dict of them by key."""
        own = [summary.columns[self._position(column)] for summary in self.record.summaries]
        return dict(zip(self.keys, own)) if self.record.request.by else own[0]

    @property
    def names(self) -> list[str]:
        return list(self.record.names)

    @property
    def keys(self) -> list[Any]:
        return [key[0] if len(key) == 1 else key for key in self.record.keys if key]

    @property
    def notices(self) -> list[Message]:
        return list(self.record.notices)

    def standard_scores(self, column: str | int | None = None) -> Floats:
        """(x − mean) / SD for each described row, with the SD that divides by n. Several columns give n×p."""
        scores = np.concatenate([np.transpose(scores) for _, scores in self.record.standard_scores()])
        return scores if column is None and len(self.names) > 1 else scores[:, self._position(column)]

    def hensachi(self, column: str | int | None = None) -> Floats:
        """偏差値, or T-scores: 50 + 10 × the standard score."""
        return hensachi(self.standard_scores(column))

    def frequency_table(self, column: str | int | None = None) -> Any:
        """The classes of a column (by default the first) with their counts. With `by`, a dict of tables by key."""
        tables = self.record.frequencies(self._position(column))
        return dict(zip(self.keys, tables)) if self.record.request.by else tables[0]

    def table(self) -> dict[str, list[Any]]:
        """A row for each column of each group, as a dict of lists that pandas and Polars accept."""
        rows = [
            (*key, *column) for key, each in zip(self.record.keys, self.record.summaries) for column in each.columns
        ]
        return self._named(Column._fields, [list(values) for values in zip(*rows)])

    def to_dict(self) -> dict[str, Any]:
        record, entries = self.record, self._entries()
        whole = {"fits": [{"key": key, "status": OK, **entry} for key, entry in zip(self.keys, entries)]}
        general = {
            "quartiles": record.request.quartiles,
            "rows_skipped": record.rows_skipped,
            "notices": self.notices,
        }
        return strict((whole if record.request.by else entries[0]) | general)

    def summary_document(self) -> Document:
        return description_summary(self.record)

    def working_document(self) -> Document:
        from kaiki.report.working.description import description_working

        return description_working(self.record)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.description_figures import description_figures

        return description_figures(self.record)

    def input_paths(self) -> Sequence[str]:
        return self.record.paths

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        request = self.record.request
        if request.scores and request.frequency:
            raise UsageError("describe.two_tables")
        if request.scores:
            return self._score_rows()
        return self._frequency_rows() if request.frequency else iter([self.table()])

    def _entries(self) -> list[dict[str, Any]]:
        """Each group's JSON."""
        record, names = self.record, self.names
        entries: list[dict[str, Any]] = [
            {
                "columns": [column._asdict() for column in summary.columns],
                "pairs": [_pair(names, summary.pairs, *pair) for pair in combinations(range(len(names)), 2)],
            }
            for summary in record.summaries
        ]
        for column in range(len(names)) if record.request.frequency else ():
            for entry, table in zip(entries, record.frequencies(column)):
                entry["columns"][column]["classes"] = [dict(zip(Frequencies._fields, row)) for row in zip(*table)]
        for part, scores in record.standard_scores() if record.request.scores else ():
            for row, group, *values in zip(part.positions() + 1, part.group_numbers(), *scores):
                entries[group].setdefault("rows", []).append(row)
                for own, z in zip(entries[group]["columns"], values):
                    own.setdefault("standard_scores", []).append(z)
                    own.setdefault("hensachi", []).append(hensachi(z))
        return entries

    def _score_rows(self) -> Iterator[Mapping[str, Any]]:
        names = ["row", *(name + end for name in self.names for end in ("", "_z", "_hensachi"))]
        for part, scores in self.record.standard_scores():
            keys = [Labels(part.group_numbers(), levels) for levels in zip(*self.record.keys)]
            columns = [each for x, z in zip(part.columns, scores) for each in (x.values, z, hensachi(z))]
            yield self._named(names, [*keys, part.positions() + 1, *columns])

    def _frequency_rows(self) -> Iterator[Mapping[str, Any]]:
        for column, name in enumerate(self.names):
            for key, table in zip(self.record.keys, self.record.frequencies(column)):
                labels = [[label] * len(table.low) for label in (*key, name)]
                yield self._named(["name", *Frequencies._fields], [*labels, *table])

    def _named(self, names: Sequence[str], columns: Sequence[Any]) -> dict[str, Any]:
        """The columns of the keys come first."""
        return dict(zip(distinct([*self.record.request.by, *names]), columns))

    def _position(self, column: str | int | None) -> int:
        return 0 if column is None else self.names.index(find_name(column, self.names))

    def _by_group(self, values: np.ndarray) -> Any:
        return values if self.record.request.by else values[0] if values.ndim > 1 else values.item()


def _pair(names: Sequence[str], pairs: Pairs, x: int, y: int) -> dict[str, Any]:
    values = {field: matrix.item(x, y) for field, matrix in zip(Pairs._fields, pairs)}
    return {"x": names[x], "y": names[y], **values, "n": int(values["n"])}
