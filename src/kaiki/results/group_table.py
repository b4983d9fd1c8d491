"""Any table of results with a key and a status for each: groups of fits, of shapes or of curves, and windows."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.errors import FitError, UsageError
from kaiki.messages import Message
from kaiki.models.grouping import OK
from kaiki.models.inference import Goodness
from kaiki.report.document import Document, Grid, Heading, Inline, Notice, Number, Paragraph, abridged
from kaiki.report.strict_json import strict
from kaiki.results.base import Result
from kaiki.tables.names import distinct
from kaiki.tables.output import to_polars

if TYPE_CHECKING:
    from kaiki.report.figure import Figure

MOST_SHOWN = 60
MOST_WORKED = 20
_USUAL_LEVEL = 0.95


class GroupTable(Result):
    """Subclasses set `by`, `keys`, `status`, `notices` and `paths`."""

    by: Sequence[str]
    keys: Sequence[Any]
    """Sorted. By several columns, each is a tuple."""
    status: Sequence[str]
    """"ok", or the code of the error that the group would have raised alone."""
    notices: Sequence[Message]
    paths: Sequence[str] = ()
    level = _USUAL_LEVEL
    """Of the intervals, which only the JSON and each group's whole result hold."""

    @abstractmethod
    def title(self) -> Inline: ...

    @abstractmethod
    def columns(self) -> dict[str, Any]:
        """The results as named arrays, with NaN where there is none."""

    @abstractmethod
    def result(self, group: int) -> Result | Message:
        """The group at a position as a whole result, or why it has none."""

    def shown_columns(self) -> list[tuple[Inline, Any]]:
        """The headings and values of the summary's table."""
        return list(self.columns().items())

    def entry(self, group: int) -> dict[str, Any]:
        """The JSON of one group, apart from its key and status."""
        result = self.result(group)
        return self.blank_entry(group) | {"notices": [result]} if isinstance(result, Message) else result.to_dict()

    def blank_entry(self, group: int) -> dict[str, Any]:
        """A group without a fit has a fit's keys, with nulls."""
        return dict.fromkeys(Goodness._fields) | {"terms": [], "predictions": [], "inversions": []}

    def reason(self, group: int) -> Inline:
        """Why a group's status is not "ok"."""
        result = self.result(group)
        return result if isinstance(result, Message) else self.status[group]

    def key_columns(self) -> dict[str, Any]:
        return dict(zip(self.by, [self.keys] if len(self.by) == 1 else map(list, zip(*self.keys))))

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys)

    def __getitem__(self, key: Any) -> Any:
        """The whole result of the group with this key."""
        if not isinstance(key, Hashable) or key not in self._places:
            raise UsageError("groups.unknown_key", key=str(key), keys=list(map(str, self.keys[:13])))
        result = self.result(self._places[key])
        if isinstance(result, Message):
            raise FitError(result.key, **result.arguments)
        return result

    @cached_property
    def _places(self) -> dict[Any, int]:
        return {key: place for place, key in enumerate(self.keys)}

    def to_dict(self) -> dict[str, Any]:
        fits = [{"key": key, "status": self.status[g], **self.entry(g)} for g, key in enumerate(self.keys)]
        return strict({"by": self.by, "fits": fits, "notices": self.notices})

    def to_polars(self) -> Any:
        return to_polars(self._named_columns())

    def to_pandas(self) -> Any:
        try:
            import pandas
        except ImportError:
            raise UsageError("groups.no_pandas") from None
        return pandas.DataFrame(self._named_columns())

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        yield self._named_columns()

    def _named_columns(self) -> dict[str, Any]:
        columns = [*self.key_columns().items(), ("status", self.status), *self.columns().items()]
        return dict(zip(distinct([name for name, _ in columns]), (values for _, values in columns)))

    def input_paths(self) -> Sequence[str]:
        return self.paths

    def label(self, group: int) -> str:
        key = self.keys[group]
        return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)

    def summary_document(self) -> Document:
        keys, columns, status = self.key_columns(), self.shown_columns(), np.asarray(self.status)

        def row(group: int) -> list[Inline]:
            values = np.array([column[group] for _, column in columns], object).tolist()
            cells = [value.item() if isinstance(value, np.generic) else value for value in values]
            if status[group] != OK:
                cells = ["" if cell != cell else cell for cell in cells]
            return [*("" if (key := each[group]) is None else str(key) for each in keys.values()), *cells]

        grid = Grid([*keys, *(heading for heading, _ in columns)], abridged(len(self), row, MOST_SHOWN, 10))
        cut = [Paragraph(Message("groups.abridged", count=len(self)))] if len(self) > MOST_SHOWN else []
        return [
            Heading(self.title()),
            grid,
            *cut,
            *self._level_note(),
            *map(Notice, [*self._troubles(status), *self.notices]),
        ]

    def _level_note(self) -> Document:
        """Whoever chose a level is looking for intervals."""
        note = Message("groups.intervals_in_json", level=Number(self.level, style="percent"))
        return [Paragraph(note)] * (self.level != _USUAL_LEVEL)

    def _troubles(self, status: np.ndarray) -> Iterator[Message]:
        troubled = np.flatnonzero(status != OK)
        for code in dict.fromkeys(status[troubled]):
            groups = troubled[status[troubled] == code]
            labels: list[Any] = [self.label(group) for group in groups[:8]]
            labels += [Message("common.and_more", count=len(groups) - 8)] * (len(groups) > 8)
            yield Message("groups.trouble", keys=labels, reason=self.reason(groups[0]))

    def working_document(self) -> Document:
        if len(self) > MOST_WORKED:
            return [Paragraph(Message("groups.too_many_to_explain", count=len(self), limit=MOST_WORKED))]
        return self._for_each(lambda result: result.working_document())

    def derivation_document(self) -> Document:
        if len(self) > MOST_WORKED:
            return self.working_document()
        return self._for_each(lambda result: result.derivation_document())

    def _for_each(self, document_of: Callable[[Result], Document]) -> Document:
        document: Document = []
        for group in range(len(self)):
            result = self.result(group)
            document.append(Heading(f"{', '.join(self.by)} = {self.label(group)}"))
            blocks = [Notice(result)] if isinstance(result, Message) else document_of(result)
            document += [Heading(b.text, b.level + 1) if isinstance(b, Heading) else b for b in blocks]
        return document

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        """By default, each group's own first picture, overlaid."""
        if len(self) > MOST_WORKED:
            return {}
        from kaiki.report.group_figures import overlaid

        results = {self.label(group): self.result(group) for group in range(len(self))}
        drawn = {
            label: draw for label, result in results.items() if isinstance(result, Result)
            for draw in list(result.figures().values())[:1]
        }  # fmt: skip
        return {"groups": lambda: overlaid({label: draw() for label, draw in drawn.items()})} if drawn else {}
