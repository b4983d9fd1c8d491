"""ShapeTable: one shape a group."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.geometry.fits import REFUSALS
from kaiki.models.geometry.fitted import Fitted
from kaiki.models.grouping import OK
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Inline, Number
from kaiki.report.shape import digits_for, form_label, labels, title
from kaiki.results.group_table import GroupTable
from kaiki.results.shape import ShapeFit

if TYPE_CHECKING:
    from kaiki.report.figure import Figure

_STATUSES = np.array([OK, *(Message(key).code for key in REFUSALS.values())], object)
_SUFFIXES = {"semi_axes": ("major", "minor"), "coefficients": "abcd"}


class ShapeTable(GroupTable):
    """It has the attributes of `ShapeFit` as arrays, with a row a group. `table[key]` is one group's whole fit."""

    def __init__(self, record: Fitted) -> None:
        self.record, source, readings = record, record.source, record.fits.readings
        self.by, self.keys, self.paths = source.by, source.keys, source.table.paths
        self.shape, self.n, self.level = record.request.shape.name, record.fits.n, record.request.level
        self.status: Any = _STATUSES[record.fits.status]
        self._quality = record.quality()
        vars(self).update({name: reading.value for name, reading in readings.items()}, **self._quality)
        self.std_errors = {name: reading.std_error for name, reading in readings.items()}
        self.outliers: list[int] = np.sort(record.outliers.rows).tolist() if record.outliers else []
        """0-based rows, of all the groups."""

    @property
    def distances(self) -> Floats:
        """Each row's signed distance from its group's shape."""
        return self.record.row_distances()

    @cached_property
    def notices(self) -> list[Message]:  # type: ignore[override]
        doubts = [
            Message("groups.trouble", keys=list(map(self.label, np.flatnonzero(groups).tolist())), reason=doubt)
            for doubt, groups in self.record.doubts().items()
        ]
        return [*self.record.reading_notices(), *doubts]

    def title(self) -> Inline:
        return Message("shapes.title_groups", title=title(self.record), by=list(self.by))

    def result(self, group: int) -> ShapeFit | Message:
        return self.record.refusal(group) or ShapeFit(self.record.one(group))

    def entry(self, group: int) -> dict[str, Any]:
        """A group without a shape has the same keys as the others, with nulls."""
        refusal = self.record.refusal(group)
        entry = ShapeFit(self.record.one(group)).to_dict()
        return entry | {"notices": [refusal]} if refusal else entry

    def columns(self) -> dict[str, Any]:
        columns: dict[str, Any] = {"n": self.n}
        for name, _, values, errors in self._components():
            columns |= {name: values, f"{name}_std_error": errors}
        columns |= {name: self._quality[name] for name in ("rms", "form_error")}
        return columns | {"outliers": np.diff(self.record.outliers.ends)} if self.record.outliers else columns

    def shown_columns(self) -> list[tuple[Inline, Any]]:
        """Of the standard errors, only those of sizes have room."""
        columns: list[tuple[Inline, Any]] = [("n", self.n)]
        digits = digits_for(self.record)
        for name, label, values, errors in self._components():
            columns.append((label, _Rounded(values, digits)))
            if name.startswith(("radius", "semi_axes")):
                columns.append((Message("linear.std_error"), _Rounded(errors, 4)))
        columns.append((Message("shapes.rms"), _Rounded(self._quality["rms"], 4)))
        columns.append((form_label(self.record), _Rounded(self._quality["form_error"], 4)))
        if self.record.outliers:
            columns.append((Message("shapes.outlier_count"), np.diff(self.record.outliers.ends)))
        return columns

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.group_figures import coefficient_spread

        _, names, values, _ = zip(*self._components())
        return super().figures() or {
            "values": lambda: coefficient_spread(names, self.n.astype(float), np.transpose(values))
        }

    def _components(self) -> Iterator[tuple[str, Inline, Floats, Floats]]:
        """The column name, label, values and standard errors of each number that describes a shape."""
        for name, (values, errors) in self.record.fits.readings.items():
            names = [f"{name}_{suffix}" for suffix in _SUFFIXES.get(name, "xyz")] if values.ndim > 1 else [name]
            yield from zip(names, labels(self.record, name), np.atleast_2d(values.T), np.atleast_2d(errors.T))


class _Rounded:
    """A column whose cells are made only when they are shown."""

    def __init__(self, values: Floats, digits: int) -> None:
        self.values, self.digits = values, digits

    def __getitem__(self, group: int) -> Inline:
        value = self.values[group].item()
        return value if value != value else Number(value, self.digits)
