"""The result of a line fitted from its sums."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from kaiki.messages import Message
from kaiki.models.sums import GIVEN, SumsFit
from kaiki.report.document import Document
from kaiki.report.sums import sums_figure, sums_summary, sums_working
from kaiki.results.linear import Fit

if TYPE_CHECKING:
    from kaiki.models.saving import Fields
    from kaiki.report.figure import Figure


class LineFromSums(Fit):
    record: SumsFit
    saved_as = "sums"

    @property
    def r(self) -> float:
        r = self.record.pair.r
        return float("nan" if r is None else r)

    @property
    def notices(self) -> list[Message]:
        """Intervals that are undefined for want of Syy have nothing to do with weights."""
        return [notice for notice in super().notices if notice.code != "new_weight_unknown"]

    def model_document(self) -> Document:
        return sums_summary(self.record)

    def working_document(self, derivation: bool = False) -> Document:
        return sums_working(self.record, derivation)

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        return {"fit": lambda: sums_figure(self.record)}

    def encode(self) -> dict[str, Any]:
        return {"given": {name: value.as_integer_ratio() for name, value in self.record.given.items()}}

    @classmethod
    def decode(cls, saved: "Fields") -> Self:
        ratios, (x, y) = saved.part("given"), saved.listed("columns", str)
        given = {name: Fraction(*ratios.listed(name, int)) for name in GIVEN if name in ratios.values}
        return cls(SumsFit(given, (x, y), saved.level()))
