"""The result of fitting one shape."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.geometry.fitted import Fitted
from kaiki.numeric.distributions import chi_square_p_value
from kaiki.numeric.lanes import Floats
from kaiki.render.text import inline
from kaiki.report.document import Document, series
from kaiki.report.shape import equations, shape_summary
from kaiki.report.strict_json import strict
from kaiki.results.base import Result
from kaiki.tables.names import distinct

if TYPE_CHECKING:
    from kaiki.report.figure import Figure


class ShapeFit(Result):
    """Of the attributes from `center` to `coefficients`, a shape has those that apply to it."""

    center: Floats
    radius: float
    point: Floats
    """The centroid of a line's or a plane's points, or the point of a cylinder's axis that is nearest it."""
    normal: Floats
    direction: Floats
    """Like `normal`, a unit vector whose largest component is positive."""
    semi_axes: Floats
    angle: float
    """From the x axis to the major axis, in radians, above −π/2 and at most π/2."""
    coefficients: Floats
    """Of the textbook's linear form, in its order."""
    rms: float
    form_error: float
    """From the highest peak to the deepest valley: flatness, roundness and so on."""
    rss: float
    residual_sd: float
    df_residual: int

    def __init__(self, record: Fitted) -> None:
        self.record = record
        readings = record.fits.readings
        self._values = {name: _first(reading.value) for name, reading in readings.items()}
        self._quality = {name: _first(values) for name, values in record.quality().items()}
        vars(self).update(self._values, **self._quality)
        self.shape, self.n = record.request.shape.name, int(record.fits.n[0])
        self.std_errors = {name: _first(reading.std_error) for name, reading in readings.items()}
        self.threshold = float(record.outliers.cutoffs[0]) if record.outliers else None

    @cached_property
    def outliers(self) -> list[int]:
        """0-based rows."""
        return self.record.outliers.rows.tolist() if self.record.outliers else []

    @property
    @np.errstate(all="ignore")
    def intervals(self) -> dict[str, tuple[Any, Any]]:
        """The lower and upper confidence limits of each attribute."""
        margins = {name: self.record.critical().item() * error for name, error in self.std_errors.items()}
        return {name: (value - margins[name], value + margins[name]) for name, value in self._values.items()}

    @property
    def distances(self) -> Floats:
        """Each row's signed distance from the shape, outliers included. NaN for a row that was left out."""
        return self.record.row_distances()

    @property
    def equation(self) -> str:
        return inline(series(equations(self.record), r",\;"), "en")

    @property
    def notices(self) -> list[Message]:
        return [*self.record.reading_notices(), *self.record.doubts()]

    def to_dict(self) -> dict[str, Any]:
        record, intervals = self.record, self.intervals
        entries = {
            "shape": self.shape,
            "method": "algebraic" if record.request.algebraic else "geometric",
            "columns": record.source.names,
            "n": self.n,
            "rows_skipped": record.census.skipped[0],
            **self._values,
            **self._quality,
        }
        if record.request.known_sigma:
            entries |= {
                "chi_square": self.rss,
                "chi_square_p": chi_square_p_value(self.rss, self.df_residual),
            }
        entries |= {"equation": self.equation, "std_errors": self.std_errors, "level": record.request.level}
        for side, key in enumerate(("ci_low", "ci_high")):
            entries[key] = {name: limits[side] for name, limits in intervals.items()}
        return strict(entries | {"threshold": self.threshold, "outliers": self.outliers, "notices": self.notices})

    def summary_document(self) -> Document:
        return shape_summary(self.record)

    def working_document(self) -> Document:
        from kaiki.report.working.shape import shape_working

        return shape_working(self.record)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.shape_pictures import shape_figures

        return shape_figures(self.record)

    def input_paths(self) -> Sequence[str]:
        return self.record.source.table.paths

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        record = self.record
        names = distinct([*record.source.names, "row", "distance", "outlier"])
        row, distance, outlier = names[-3:]
        for points in record.replay():
            columns: dict[str, Any] = {row: points.positions() + 1}
            columns |= {name: column.values for name, column in zip(names, points.columns)}
            columns[distance] = record.distances(points)
            yield columns | {outlier: record.is_outlier(points)} if record.request.robust else columns


def _first(values: np.ndarray) -> Any:
    return values[0].copy() if values.ndim > 1 else values[0].item()
