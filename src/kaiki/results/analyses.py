"""The further analyses that a linear fit was asked for, each as an entry of its JSON and a part of its summary."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from kaiki.messages import Message
from kaiki.report import analyses
from kaiki.report.document import Document

if TYPE_CHECKING:
    from kaiki.results.linear import Fit


class Section(NamedTuple):
    entries: dict[str, Any]
    document: Document
    notices: tuple[Message, ...] = ()


def sections(fit: "Fit") -> Iterator[Section]:
    asked, record = fit.requests, fit.record
    if record.adjustment and "rows_downweighted" in record.adjustment.settings:
        rows = record.adjustment.downweighted
        yield Section({"downweighted": rows}, analyses.downweighted_section(record.adjustment))
    if asked.anova:
        from kaiki.models.hypotheses import anova_kind

        kind, terms = anova_kind(asked.anova), fit.anova(asked.anova)
        yield Section({"anova_kind": kind, "anova_terms": terms}, analyses.anova_section(record, kind, terms))
    if asked.compare is not None:
        test = fit.compare(asked.compare)
        yield Section({"comparison": test}, analyses.comparison_section(record, test))
    if asked.test is not None:
        tests = list(map(fit.test, asked.test if isinstance(asked.test, list | tuple) else [asked.test]))
        yield Section({"tests": tests}, analyses.hypotheses_section(record, tests))
    if asked.standardised:
        yield Section({"standardised": fit.standardised}, analyses.standardised_section(fit.standardised))
    if asked.aic:
        yield Section(fit.criteria._asdict(), analyses.criteria_section(fit.criteria))
    if asked.calibration or _is_calibration(fit):
        found = fit.calibration()
        yield Section({"calibration": found}, analyses.calibration_section(record, found), (*found.notices(),))


def _is_calibration(fit: "Fit") -> bool:
    """Whoever inverts a fit of a few standards wants to see the rest of the calibration."""
    if fit.questions.invert is None or fit.record.axes or fit.record.table is None:
        return False
    return fit.record.solution.moments.count <= analyses.MOST_STANDARDS_SHOWN
