"""The result of a linear fit."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from kaiki.models.linear import LinearFit
from kaiki.render.text import inline
from kaiki.report.document import Document
from kaiki.report.linear import anova_entries, linear_equation, linear_summary
from kaiki.results.regression import RegressionResult

if TYPE_CHECKING:
    from kaiki.models.saving import Fields
    from kaiki.report.figure import Figure


class Fit(RegressionResult[LinearFit]):
    saved_as = "linear"

    @property
    def slope(self) -> float:
        return float(self._line("slope").coefficients[-1])

    @property
    def intercept(self) -> float:
        return float(self.coefficients[0]) if self.record.design.intercept else 0.0

    @property
    def r(self) -> float:
        """A straight line's correlation coefficient."""
        return self._line("r").r

    @property
    def equation(self) -> str:
        return inline(linear_equation(self.record, most=len(self.names)), "en")

    def own_entries(self) -> dict[str, Any]:
        line = {"r": self.r} if self.record.design.is_line else {}
        return line | {"equation": self.equation, "anova": anova_entries(self.record)}

    def model_document(self) -> Document:
        return linear_summary(self.record)

    def working_document(self) -> Document:
        from kaiki.report.working import linear_working

        return linear_working(self.record)

    def derivation_document(self) -> Document:
        from kaiki.report.working import linear_working

        return linear_working(self.record, derivation=True)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.linear_figures import linear_figures

        return linear_figures(self.record)

    def encode(self) -> dict[str, Any]:
        from kaiki.models.linear_file import encode_linear

        return encode_linear(self.record)

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        from kaiki.models.linear_file import decode_linear

        return cls(decode_linear(saved))

    def _line(self, attribute: str) -> LinearFit:
        if not self.record.design.is_line:
            raise AttributeError(f"Only a straight line has .{attribute}. See .coefficients and .r_squared.")
        return self.record
