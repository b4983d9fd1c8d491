"""The result of a curve fit."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from kaiki.models.curves.catalogue import BUILT_INS
from kaiki.models.curves.fit import CurveFit
from kaiki.models.inference import Estimate
from kaiki.numeric.lanes import Floats
from kaiki.report.curve import catalogue_document, curve_summary
from kaiki.report.document import Document
from kaiki.results.base import Result
from kaiki.results.regression import RegressionResult
from kaiki.tables.names import distinct

if TYPE_CHECKING:
    from kaiki.models.saving import Fields
    from kaiki.report.figure import Figure


class Curve(RegressionResult[CurveFit]):
    saved_as = "curve"

    @property
    def parameters(self) -> dict[str, float]:
        """Each parameter's value, by name."""
        return self.record.values

    @property
    def variables(self) -> dict[str, str]:
        """The column that each variable of the equation stands for."""
        return dict(self.record.curve.variables)

    @property
    def derived(self) -> dict[str, Estimate]:
        """A built-in's further values, such as "half_life", each with its standard error and interval."""
        return {value.name: value for value in self.record.derived}

    @property
    def covariance(self) -> Floats:
        return self.record.covariance

    @property
    def equation(self) -> str | None:
        """None for a function that does more than arithmetic."""
        curve = self.record.curve
        return curve.right and f"{curve.left} = {curve.right}"

    def own_entries(self) -> dict[str, Any]:
        curve = self.record.curve
        return {
            "model": curve.built_in,
            "equation": self.equation,
            "variables": self.variables,
            "parameters": self.names,
            "fixed": list(curve.fixed),
            "derived": self.record.derived,
        }

    def encode(self) -> dict[str, Any]:
        from kaiki.models.curves.file import encode_curve

        return encode_curve(self.record)

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        from kaiki.models.curves.file import decode_curve

        return cls(decode_curve(saved))

    def model_document(self) -> Document:
        return curve_summary(self.record)

    def working_document(self) -> Document:
        from kaiki.report.working.curve import curve_working

        return curve_working(self.record)

    def derivation_document(self) -> Document:
        from kaiki.report.working.curve import curve_working

        return curve_working(self.record, derivation=True)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.curve_figures import curve_figures

        return curve_figures(self.record)

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        rows, fitted = self.record.replay()
        axes, given = self.record.axes, {name: column.values for name, column in rows.batch.numbers.items()}
        given |= {name: axis.dates(given[name]) for name, axis in axes.items()}
        row, *added = distinct([*given, "row", "fitted", "residual"])[len(given) :]
        yield {row: rows.batch.positions() + 1, **given, **dict(zip(added, [fitted, rows.sample.y - fitted]))}


class Catalogue(Result):
    """The built-in curves."""

    def to_dict(self) -> dict[str, Any]:
        entries = BUILT_INS.items()
        return {
            "curves": [{"name": name, "equation": each.equation, "derived": each.derived} for name, each in entries]
        }

    def summary_document(self) -> Document:
        return catalogue_document()

    def working_document(self) -> Document:
        return []

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        return {}
