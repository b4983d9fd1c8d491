"""The result of a line fitted from its sums."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from kaiki.models.sums import SumsFit
from kaiki.report.document import Document
from kaiki.report.sums import sums_figure, sums_summary, sums_working
from kaiki.results.linear import Fit

if TYPE_CHECKING:
    from kaiki.report.figure import Figure


class LineFromSums(Fit):
    record: SumsFit

    @property
    def r(self) -> float:
        r = self.record.pair.r
        return float("nan" if r is None else r)

    def model_document(self) -> Document:
        return sums_summary(self.record)

    def working_document(self) -> Document:
        return sums_working(self.record)

    def derivation_document(self) -> Document:
        return sums_working(self.record, derivation=True)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        return {"fit": lambda: sums_figure(self.record)}
