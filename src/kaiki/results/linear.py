"""The result of a linear fit. What needs more than its sums is imported, and worked out, on first use."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.models.linear import LinearFit
from kaiki.numeric.lanes import Floats
from kaiki.render.text import inline
from kaiki.report.document import Document, Notice, Paragraph
from kaiki.report.linear import anova_entries, linear_equation, linear_summary
from kaiki.results.regression import NO_QUESTIONS, Questions, RegressionResult

if TYPE_CHECKING:
    from kaiki.models.calibration import Calibration
    from kaiki.models.diagnostics import Diagnostics
    from kaiki.models.hypotheses import FTest
    from kaiki.models.measures import Criteria
    from kaiki.models.saving import Fields
    from kaiki.report.figure import Figure
    from kaiki.results.analyses import Section

MOST_ROWS_CHECKED = 100_000
"""Above this, diagnostics run only on request."""


class Requests(NamedTuple):
    """The analyses that the summary and the JSON are to hold. Each is a method or property of Fit too."""

    anova: Any = None
    compare: Any = None
    test: Any = None
    standardised: bool = False
    aic: bool = False
    diagnostics: bool = False
    calibration: bool = False


NO_REQUESTS = Requests()


class Fit(RegressionResult[LinearFit]):
    saved_as = "linear"

    def __init__(
        self, record: LinearFit, questions: Questions = NO_QUESTIONS, requests: Requests = NO_REQUESTS
    ) -> None:
        self.record, self.questions, self.requests = record, questions, requests

    @property
    def n(self) -> int:
        return self.record.n

    @property
    def r_squared(self) -> float:
        return self.record.r_squared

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

    @property
    def fitted(self) -> Floats:
        """An entry for each row that was read, and NaN for one that was skipped."""
        return self._by_row[0]

    @property
    def residuals(self) -> Floats:
        """y − fitted, unweighted."""
        return self._by_row[1]

    @property
    def covariance(self) -> Floats:
        """Of the coefficients, by the fit's kind of standard error."""
        from kaiki.models.measures import covariance

        return covariance(self.record)

    @property
    def standardised(self) -> dict[str, float]:
        """Each coefficient but the intercept, in standard deviations of its column and of y."""
        from kaiki.models.measures import standardised

        return standardised(self.record)

    @cached_property
    def criteria(self) -> "Criteria":
        """`log_likelihood`, `aic` and `bic`, as statsmodels counts them."""
        from kaiki.models.measures import criteria

        return criteria(self.record)

    @property
    def aic(self) -> float:
        return self.criteria.aic

    @property
    def bic(self) -> float:
        return self.criteria.bic

    def anova(self, kind: str | int = "sequential") -> list["FTest"]:
        """The F test of each term: after those before it or, with "type2", after all that don't contain it."""
        from kaiki.models.hypotheses import anova

        return anova(self.record, kind)

    def compare(self, other: "Fit | str") -> "FTest":
        """The F test against a nested fit of the same rows, or against the formula of a smaller model."""
        from kaiki.models.hypotheses import compare

        return compare(self.record, other.record if isinstance(other, Fit) else other)

    def test(self, hypothesis: str) -> "FTest":
        """The F test of linear equations in the coefficients' names, such as "a = 2*b, c = 0"."""
        from kaiki.models.hypotheses import linear_test

        return linear_test(self.record, hypothesis)

    def calibration(self) -> "Calibration":
        """The back-calculated standards, the limits of detection and quantitation, and the lack of fit."""
        from kaiki.models.calibration import calibrate

        return calibrate(self.record)

    def diagnostics(self) -> "Diagnostics":
        """Tests of the residuals, the most extreme rows and each VIF, for any number of rows."""
        return self._diagnostics

    def influence(self) -> dict[str, Floats]:
        """Each row's `leverage`, `standardised` and `studentised` residual, and `cooks_distance`."""
        from kaiki.models.diagnostics import Influence, influence

        fit = self._least_squares()
        return dict(zip(Influence._fields, np.hstack([influence(fit, part) for part in fit.replay(leverage=True)])))

    @property
    def asked(self) -> bool:
        return super().asked or self.requests != NO_REQUESTS

    def findings(self) -> list[Message]:
        return [*self._checks[1], *(notice for section in self._sections for notice in section.notices)]

    def own_entries(self) -> dict[str, Any]:
        record, adjustment = self.record, self.record.adjustment
        entries = ({"r": self.r} if record.design.is_line else {}) | {
            "equation": self.equation,
            "method": adjustment and {"name": adjustment.method, **adjustment.settings},
            "anova": anova_entries(record) if record.is_least_squares else None,
            "diagnostics": self._checks[0],
        }
        return entries | {key: value for section in self._sections for key, value in section.entries.items()}

    def model_document(self) -> Document:
        return linear_summary(self.record)

    def answers_document(self) -> Document:
        document = [
            *super().answers_document(),
            *(block for each in self._sections for block in each.document),
        ]
        if self.requests.diagnostics and self._checks[0]:
            from kaiki.report.analyses import diagnostics_section

            document += diagnostics_section(self._diagnostics)
        return document

    def summary_document(self) -> Document:
        unchecked = self._can_be_checked() and self._checks == (None, [])
        note = Paragraph(Message("diagnostics.on_request", limit=MOST_ROWS_CHECKED))
        return [*super().summary_document(), *[note] * unchecked]

    def diagnostics_document(self) -> Document:
        from kaiki.report.analyses import diagnostics_section

        if not self.record.is_least_squares:
            return [Paragraph(Message("diagnostics.needs_least_squares"))]
        found, draw = self._diagnostics, self.figures().get("diagnostics")
        return [*diagnostics_section(found), *map(Notice, found.findings), *([draw()] if draw else [])]

    def working_document(self, derivation: bool = False) -> Document:
        if self.record.adjustment:
            from kaiki.report.working.adjusted import adjusted_working

            return adjusted_working(self.record, self.record.adjustment, derivation)
        from kaiki.report.working.linear import linear_working

        return linear_working(self.record, derivation)

    def derivation_document(self) -> Document:
        return self.working_document(True) if self.record.is_least_squares else super().derivation_document()

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.adjusted_figures import adjusted_figures
        from kaiki.report.diagnostic_figures import diagnostic_figure
        from kaiki.report.linear_figures import linear_figures

        record = self.record
        if record.adjustment and not record.is_least_squares:
            return adjusted_figures(record, record.adjustment)
        figures = linear_figures(record)
        drawable = record.table is not None and record.solution.rss and record.n > record.rank
        return figures | ({"diagnostics": lambda: diagnostic_figure(record.ordinary)} if drawable else {})

    def output_rows(self) -> Iterator[Mapping[str, Any]]:
        from kaiki.results.predictions import residual_rows

        return residual_rows(self.record, self.record.rows_again())

    def write_sheets(self, workbook: Any, lang: str) -> None:
        from kaiki.render.toolpak import write_regression

        write_regression(workbook, self.record, lang)

    def encode(self) -> dict[str, Any]:
        from kaiki.models.linear_file import encode_linear

        return encode_linear(self.record)

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        from kaiki.models.linear_file import decode_linear

        return cls(decode_linear(saved))

    @cached_property
    def _by_row(self) -> Floats:
        return np.hstack([(part.fitted, part.residuals) for part in self.record.replay()])

    @cached_property
    def _diagnostics(self) -> "Diagnostics":
        from kaiki.models.diagnostics import diagnose

        self._least_squares()
        return diagnose(self.record)

    @cached_property
    def _checks(self) -> tuple["Diagnostics | None", list[Message]]:
        """The diagnostics if they are due, and what they add to the notices."""
        if self.requests.diagnostics:
            return self._diagnostics, self._diagnostics.findings
        if not self._can_be_checked() or self.record.solution.moments.count > MOST_ROWS_CHECKED:
            return None, []
        try:
            return self._diagnostics, self._diagnostics.findings
        except (DataError, UsageError):  # the rows were read well once, so they have changed or gone
            return None, [Message("diagnostics.left_out")]

    @cached_property
    def _sections(self) -> list["Section"]:
        if not (self.asked or self.record.adjustment):
            return []
        from kaiki.results.analyses import sections

        return list(sections(self))

    def _can_be_checked(self) -> bool:
        return self.record.table is not None and self.record.is_least_squares

    def _least_squares(self) -> LinearFit:
        if not self.record.is_least_squares:
            raise UsageError("diagnostics.needs_least_squares")
        return self.record.ordinary

    def _line(self, attribute: str) -> LinearFit:
        if not self.record.design.is_line:
            raise AttributeError(f"Only a straight line has .{attribute}. See .coefficients and .r_squared.")
        return self.record
