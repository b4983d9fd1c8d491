"""Every kind of trendline on the same data, ranked; and one such ranking for each group."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kaiki.errors import FitError
from kaiki.messages import Message
from kaiki.models.grouping import OK, Split, each_group
from kaiki.models.trendlines.ranking import FitInY
from kaiki.render.text import inline
from kaiki.report.document import Document, Grid, Heading, Inline, Notice, Paragraph
from kaiki.report.estimates import weighting_note
from kaiki.report.trendline import growth_equation, kind_name, trend_equation
from kaiki.results.base import Result
from kaiki.results.group_table import MOST_WORKED, GroupTable
from kaiki.results.trendline import TrendResult
from kaiki.tables.table import Table

if TYPE_CHECKING:
    from kaiki.report.figure import Figure, Panel


class Rival(NamedTuple):
    trendline: TrendResult
    in_y: FitInY

    @property
    def name(self) -> Message:
        form = self.trendline.record.form
        return kind_name(form.kind, form.degree)

    def equation_in_y(self) -> Inline:
        record = self.trendline.record
        a, b = self.in_y.coefficients[:2]
        if self.in_y.curve is record:
            return trend_equation(record)
        return growth_equation(record.form, a, b) if 0 < abs(a) < math.inf else f"b = {b:.7g}"


class TrendComparison(GroupTable):
    """`keys` are the kinds, best first, and then those that don't apply. `comparison["power"]` is that trendline."""

    by = ("kind",)

    def __init__(self, outcomes: Mapping[str, Rival | Message]) -> None:
        self.reasons = {kind: reason for kind, reason in outcomes.items() if isinstance(reason, Message)}
        self.rivals = sorted(
            (rival for rival in outcomes.values() if isinstance(rival, Rival)),
            key=lambda rival: rival.in_y.standing(),
        )
        if not self.rivals:
            first = next(iter(self.reasons.values()))
            raise FitError(first.key, **first.arguments)
        self.kinds, self.keys = (
            list(outcomes),
            [*(rival.trendline.kind for rival in self.rivals), *self.reasons],
        )
        self.status = [OK] * len(self.rivals) + [reason.code for reason in self.reasons.values()]
        self.paths, self.level = self.best.input_paths(), self.best.record.level
        self.notices = self._notices()

    @property
    def best(self) -> TrendResult:
        return self.rivals[0].trendline

    def title(self) -> Inline:
        form = self.best.record.form
        return Message("trend.compared", x=form.x, y=form.y)

    def result(self, group: int) -> Result | Message:
        return self.rivals[group].trendline if group < len(self.rivals) else self.reasons[self.keys[group]]

    def label(self, group: int) -> Any:
        return self.rivals[group].name if group < len(self.rivals) else kind_name(self.keys[group])

    def columns(self) -> dict[str, Any]:
        def column(value: Callable[[Rival], Any], blank: Any = np.nan) -> list[Any]:
            return [*map(value, self.rivals), *[blank] * len(self.reasons)]

        return {
            "aicc": column(lambda rival: rival.in_y.aicc),
            "r_squared_in_y": column(lambda rival: rival.in_y.r_squared),
            "rss_in_y": column(lambda rival: rival.in_y.curve.goodness.rss),
            "equation_in_y": column(lambda rival: inline(rival.equation_in_y(), "en"), None),
            "trendline": column(lambda rival: rival.trendline.equation, None),
            "trendline_r_squared": column(lambda rival: rival.trendline.r_squared),
        }

    def entry(self, group: int) -> dict[str, Any]:
        if group >= len(self.rivals):
            return super().entry(group)
        trendline, in_y = self.rivals[group]
        fit_in_y = {
            "coefficients": dict(zip(trendline.names, in_y.coefficients)),
            "rss": in_y.curve.goodness.rss,
            "r_squared": in_y.r_squared,
        }
        return {"rank": group + 1, "aicc": in_y.aicc, "fit_in_y": fit_in_y, **super().entry(group)}

    def summary_document(self) -> Document:
        return [
            Heading(self.title()),
            *weighting_note(self.best.record),
            self._ranking(),
            Paragraph(Message("trend.how_ranked")),
            *self._on_logs(),
            *(self._answers() or self._level_note()),
            *self._left_out(),
            *map(Notice, self.notices),
        ]

    def _for_each(self, document_of: Callable[[Result], Document]) -> Document:
        return [block for rival in self.rivals for block in [Heading(rival.name), *document_of(rival.trendline)[1:]]]

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.figure import Figure

        return {"fit": lambda: Figure([self.panel()], Message("trend.rivals_caption"))}

    def panel(self) -> "Panel":
        """Each kind keeps its colour, whatever its rank."""
        from kaiki.report.trend_figures import rivals_panel

        curves = {
            self.kinds.index(rival.trendline.kind) + 1: (
                Message("trend.ranked", rank=rank, kind=rival.name),
                rival.in_y.curve,
            )
            for rank, rival in enumerate(self.rivals, 1)
        }
        return rivals_panel(self.best.record, curves, self.best.reach)

    def write_sheets(self, workbook: Any, lang: str) -> None:
        self.best.write_sheets(workbook, lang)

    def _ranking(self) -> Grid:
        header: list[Inline] = ["", Message("trend.kind"), Message("trend.fit_in_y"), "R²", "AICc"]
        rows: list[Sequence[Inline]] = [
            [rank, rival.name, rival.equation_in_y(), rival.in_y.r_squared, rival.in_y.aicc]
            for rank, rival in enumerate(self.rivals, 1)
        ]
        return Grid(header, rows)

    def _on_logs(self) -> Document:
        rows: list[Sequence[Inline]] = [
            [rival.name, trend_equation(record), record.goodness.r_squared, record.in_y.r_squared]
            for rival in self.rivals
            if (record := rival.trendline.record).form.log_y
        ]
        header = [
            Message("trend.kind"),
            Message("trend.excel_fit"),
            Message("trend.r_squared_log"),
            Message("trend.r_squared_original"),
        ]
        return [Paragraph(Message("trend.excel_on_logs")), Grid(header, rows)] if rows else []

    def _answers(self) -> Document:
        document: Document = []
        for rival in self.rivals:
            blocks = [block for block in rival.trendline.answers_document() if not isinstance(block, Heading)]
            heading = Message("trend.answers", kind=rival.name, equation=trend_equation(rival.trendline.record))
            document += [Heading(heading, 2), *blocks] if blocks else []
        return document

    def _left_out(self) -> Document:
        return [
            Notice(Message("trend.left_out", kind=kind_name(kind), reason=reason))
            for kind, reason in self.reasons.items()
        ]

    def _notices(self) -> list[Message]:
        """Each is said once, with the kinds that it is about unless those are all."""
        kinds: dict[Message, list[Message]] = {}
        for rival in self.rivals:
            for notice in rival.trendline.notices:
                kinds.setdefault(notice, []).append(rival.name)
        notices = [
            notice if len(names) == len(self.rivals) else Message("trend.about_kinds", kinds=names, notice=notice)
            for notice, names in kinds.items()
        ]
        if unranked := [rival.name for rival in self.rivals if math.isnan(rival.in_y.aicc)]:
            notices.append(Message("trend.no_aicc", kinds=unranked))
        return notices


class GroupComparisons(GroupTable):
    """`table[key]` is that group's comparison."""

    def __init__(self, groups: Split, compare: Callable[[Table], TrendComparison]) -> None:
        self.results = each_group(groups, compare)
        self.by, self.keys, self.paths, self.notices = (
            groups.by,
            groups.keys,
            groups.source.paths,
            groups.notices(),
        )
        self.status = [result.code if isinstance(result, Message) else OK for result in self.results]

    def title(self) -> Inline:
        return Message("trend.best_by", by=list(self.by))

    def result(self, group: int) -> Result | Message:
        return self.results[group]

    def columns(self) -> dict[str, Any]:
        """The best kind of each group."""
        rows = [{} if isinstance(each, Message) else {"best": each.keys, **each.columns()} for each in self.results]
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [row[name][0] if row else None for row in rows] for name in names}

    def shown_columns(self) -> list[tuple[Inline, Any]]:
        best = [None if isinstance(each, Message) else each.rivals[0] for each in self.results]
        return [
            (Message("linear.n"), [rival.trendline.n if rival else "" for rival in best]),
            (Message("trend.kind"), [rival.name if rival else "" for rival in best]),
            (Message("trend.fit_in_y"), [rival.equation_in_y() if rival else "" for rival in best]),
            ("R²", [rival.in_y.r_squared if rival else "" for rival in best]),
        ]

    def summary_document(self) -> Document:
        if len(self) > MOST_WORKED:
            return [*super().summary_document(), Paragraph(Message("trend.rankings_in_json"))]
        return [*super().summary_document(), *self._for_each(lambda result: result.summary_document()[1:])]

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.figure import Figure
        from kaiki.report.group_figures import MOST_PANELS

        drawn = [(self.label(g), each) for g, each in enumerate(self.results) if not isinstance(each, Message)]
        caption = Message("trend.rivals_caption")
        if len(drawn) > MOST_PANELS:
            caption = Message("pictures.first_panels", caption=caption, shown=MOST_PANELS, count=len(drawn))

        def draw() -> Figure:
            return Figure([each.panel()._replace(title=label) for label, each in drawn[:MOST_PANELS]], caption)

        return {"groups": draw} if drawn else {}
