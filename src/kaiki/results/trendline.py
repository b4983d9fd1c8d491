"""The result of one trendline."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kaiki.models.trendlines.fit import Trendline
from kaiki.render.text import inline
from kaiki.report.document import Document
from kaiki.report.trendline import trend_equation, trend_summary, trend_working
from kaiki.results.regression import Questions, RegressionResult

if TYPE_CHECKING:
    from kaiki.models.saving import Fields
    from kaiki.report.figure import Figure


class TrendResult(RegressionResult[Trendline]):
    """For an exponential or a power, `r_squared`, `rss` and `residual_sd` are those of the fit on logs."""

    saved_as = "trendline"

    def __init__(
        self,
        record: Trendline,
        questions: Questions = Questions(),  # noqa: B008
        reach: tuple[float, float] = (0, 0),
    ) -> None:
        super().__init__(record, questions)
        self.reach = reach

    @property
    def kind(self) -> str:
        return self.record.form.kind

    @property
    def equation(self) -> str:
        return inline(trend_equation(self.record), "en")

    @property
    def r_squared_log_scale(self) -> float:
        """Of the line through ln y. NaN for the kinds that are fitted to y itself."""
        return self.r_squared if self.record.form.log_y else np.nan

    @property
    def r_squared_original_scale(self) -> float:
        """1 − Σ(y − ŷ)² / Σ(y − ȳ)²."""
        return self.record.in_y.r_squared

    @property
    def slope(self) -> float:
        return float(self._line("slope").coefficients[1])

    @property
    def intercept(self) -> float:
        return float(self._line("intercept").coefficients[0])

    @property
    def r(self) -> float:
        return self._line("r").line.r

    def own_entries(self) -> dict[str, Any]:
        form = self.record.form
        return ({"r": self.r} if form.kind == "linear" else {}) | {
            "kind": form.kind,
            "equation": self.equation,
            "set_intercept": form.intercept,
            "fitted_on_logs": form.log_y,
            "r_squared_log_scale": self.r_squared_log_scale,
            "r_squared_original_scale": self.r_squared_original_scale,
            "squared_correlation": self.record.in_y.squared_correlation,
        }

    def model_document(self) -> Document:
        return trend_summary(self.record)

    def working_document(self) -> Document:
        return trend_working(self.record)

    def derivation_document(self) -> Document:
        return trend_working(self.record, derivation=True)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.trend_figures import trend_figures

        return trend_figures(self.record, self.reach)

    def write_sheets(self, workbook: Any, lang: str) -> None:
        from kaiki.render.toolpak import write_trendline

        write_trendline(workbook, self.record, self.reach, lang)

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        from kaiki.results.predictions import row_table

        table = self.record.rows_again()
        for part in self.record.replay():
            yield row_table(table, part.batch, {"fitted": part.fitted, "residual": part.residuals})

    def encode(self) -> dict[str, Any]:
        from kaiki.models.trendlines.file import encode_trendline

        return encode_trendline(self.record)

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        from kaiki.models.trendlines.file import decode_trendline

        return cls(decode_trendline(saved))

    def _line(self, attribute: str) -> Trendline:
        if self.kind != "linear":
            raise AttributeError(f"Only a linear trendline has .{attribute}. See .coefficients.")
        return self.record
