"""FitTable: one regression a group or a window."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kaiki.errors import DataError
from kaiki.messages import Message
from kaiki.models.grouping import OK, Split, attempt, each_group, split
from kaiki.models.groups import LinearFits
from kaiki.models.inference import Goodness, estimates, goodness
from kaiki.models.linear import fit_linear
from kaiki.models.many import STATUSES
from kaiki.numeric.lanes import Floats
from kaiki.report.document import Document, Heading, Inline, Notice, Paragraph
from kaiki.results.base import Result
from kaiki.results.group_table import MOST_WORKED, GroupTable
from kaiki.results.linear import Fit
from kaiki.results.regression import RegressionResult
from kaiki.tables.table import Batch, Table

if TYPE_CHECKING:
    from kaiki.report.figure import Figure

_REASONS = {
    "redundant": "groups.redundant",
    "constant_x": "groups.constant_x",
    "too_few_rows": "groups.too_few_rows",
    "no_rows": "groups.no_rows",
    "window_not_full": "groups.window_not_full",
    "no_group": "groups.no_group",
}


class FitTable(GroupTable):
    """Arrays have a row a fit. `table[key]` is that group's whole fit."""

    response: str
    names: Sequence[str]
    coefficients: Floats
    std_errors: Floats
    n: np.ndarray
    r_squared: Floats
    residual_sd: Floats

    def title(self) -> Inline:
        return Message("groups.title", y=self.response, by=list(self.by))

    def columns(self) -> dict[str, Any]:
        columns = {"n": self.n, "r_squared": self.r_squared, "residual_sd": self.residual_sd}
        for name, values, errors in zip(self.names, self.coefficients.T, self.std_errors.T):
            while name in columns:
                name += "_"
            columns |= {name: values, f"{name}_std_error": errors}
        return columns

    def shown_columns(self) -> list[tuple[Inline, Any]]:
        columns: list[tuple[Inline, Any]] = [("n", self.n)]
        for name, values, errors in zip(self._labels(), self.coefficients.T, self.std_errors.T):
            columns += [(name, values), (Message("linear.std_error"), errors)]
        return [*columns, ("R²", self.r_squared)]

    def _labels(self) -> list[Inline]:
        return [Message("linear.intercept") if name == "Intercept" else name for name in self.names]

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.group_figures import coefficient_spread

        spread = {"coefficients": lambda: coefficient_spread(self._labels(), self.n, self.coefficients)}
        return super().figures() or spread


class SeparateFits(FitTable):
    """Any kind of regression, fitted to each group's rows in turn."""

    def __init__(self, groups: Split, fit: Callable[[Table], RegressionResult[Any]]) -> None:
        self.results = each_group(groups, fit)
        self.by, self.keys, self.paths = groups.by, groups.keys, groups.source.paths
        fitted = {g: result for g, result in enumerate(self.results) if not isinstance(result, Message)}
        self.response = next((result.record.response for result in fitted.values()), "y")
        self.level = next((result.record.level for result in fitted.values()), self.level)
        self.names = list(dict.fromkeys(name for result in fitted.values() for name in result.names))
        self.coefficients, self.std_errors = np.full((2, len(self.keys), len(self.names)), np.nan)
        self.n, (self.r_squared, self.residual_sd) = (
            np.diff(groups.starts),
            np.full((2, len(self.keys)), np.nan),
        )
        self.status = [result.code if isinstance(result, Message) else OK for result in self.results]
        for group, result in fitted.items():
            places = [self.names.index(name) for name in result.names]
            self.coefficients[group, places], self.std_errors[group, places] = (
                result.coefficients,
                result.std_errors,
            )
            self.n[group], self.r_squared[group], self.residual_sd[group] = (
                result.n,
                result.r_squared,
                result.residual_sd,
            )
            if np.isnan(result.coefficients).any():
                self.status[group] = "redundant"
        skipped = sum(result.record.goodness.rows_skipped for result in fitted.values())
        self.notices = groups.notices() + [Message("groups.rows_skipped", count=skipped)] * (skipped > 0)

    def result(self, group: int) -> Result | Message:
        return self.results[group]

    def blank_entry(self, group: int) -> dict[str, Any]:
        terms = estimates(self.names, self.coefficients[group], self.std_errors[group], 0, self.level)
        return super().blank_entry(group) | {"n": self.n[group], "terms": terms}

    def reason(self, group: int) -> Inline:
        return Message("groups.redundant") if self.status[group] == "redundant" else super().reason(group)

    def summary_document(self) -> Document:
        """With each group's answers and notices, which the table has no room for."""
        document = super().summary_document()
        fitted = (result for result in self.results if not isinstance(result, Message))
        if method := next((result.record.method for result in fitted), None):
            document.insert(1, Paragraph(method))
        for group, result in enumerate(self.results):
            if not isinstance(result, Message) and (len(self) <= MOST_WORKED or result.asked):
                blocks = [*result.answers_document(), *map(Notice, result.notices)]
                blocks = [block for block in blocks if not isinstance(block, Heading)]
                document += [Heading(self.label(group), 2), *blocks] if blocks else []
        return document


class SummedFits(FitTable):
    """Linear fits that were read from each group's Moments, all at once."""

    def __init__(self, record: LinearFits) -> None:
        self.record = record
        self.by, self.keys, self.names, self.notices = record.by, record.keys, record.names, record.notices
        self.coefficients, self.std_errors, self.n = (
            record.fits.coefficients,
            record.fits.std_errors,
            record.fits.n,
        )
        self.response, self.paths = record.model.design.response, record.table.paths
        self.level = record.model.level

    @cached_property
    def status(self) -> Any:  # type: ignore[override]
        return np.array(STATUSES, object)[self.record.fits.status]

    @cached_property
    def r_squared(self) -> Floats:  # type: ignore[override]
        fits = self.record.fits
        with np.errstate(all="ignore"):
            return fits.regression / (fits.regression + fits.rss)

    @cached_property
    def residual_sd(self) -> Floats:  # type: ignore[override]
        df = self.n - np.count_nonzero(~np.isnan(self.coefficients), axis=1)
        return np.sqrt(self.record.fits.rss / np.where(df > 0, df, np.nan)) * self.record.unit

    def reason(self, group: int) -> Inline:
        return Message(_REASONS[self.status[group]])

    def entry(self, group: int) -> dict[str, Any]:
        record, model, values = self.record, self.record.model, self.coefficients[group]
        _, errors, rss, regression, n, status = (column[group] for column in record.fits)
        skipped, rank = int(record.skipped[group]), int(np.count_nonzero(~np.isnan(values)))
        good = goodness(int(n), skipped, rank, float(rss), float(regression), model.design.intercept, record.unit)
        if not rank:
            good = Goodness(int(n), skipped, *[np.nan] * 7)  # type: ignore[arg-type]
        df = np.inf if model.weighting.kind == "sigma" else good.df_residual
        entry: dict[str, Any] = good._asdict()
        if model.design.is_line:
            entry["r"] = np.copysign(good.r_squared**0.5, values[-1]) if model.design.intercept else None
        terms = estimates(self.names, values, errors, df if rank else 0, model.level)
        notices = [self.reason(group)] if status else []
        return entry | {"terms": terms, "predictions": [], "inversions": [], "notices": notices}

    def result(self, group: int) -> Result | Message:
        model, groups = self.record.model, self._groups
        if groups.keys != self.keys:
            raise DataError("linear.data_changed")
        return self._refit(group, groups.table(group), model)

    @np.errstate(all="ignore")
    def _refit(self, group: int, table: Table, model: Any) -> Result | Message:
        fit = attempt(lambda rows: Fit(fit_linear(model, rows)), table)
        if isinstance(fit, Message) or self.status[group] != OK:
            return fit
        change = abs(fit.coefficients - self.coefficients[group])
        if np.any(change > 1e-9 * np.fmax(abs(fit.coefficients), fit.std_errors)):
            raise DataError("linear.data_changed")
        return fit

    @cached_property
    def _groups(self) -> Split:
        model = self.record.model
        return split(self.record.table, self.by, model.numbers, model.design.categories)


class RollingFits(SummedFits):
    """`keys` are the 1-based rows that the windows end at."""

    def __init__(self, record: LinearFits, rows: Batch, window: int | str) -> None:
        super().__init__(record)
        self.window, self._labels_by = window, {name: rows.labels[name] for name in record.by}

    def title(self) -> Inline:
        if isinstance(self.window, str):
            return Message("groups.title_expanding", y=self.response)
        return Message("groups.title_rolling", y=self.response, window=self.window)

    def key_columns(self) -> dict[str, Any]:
        groups = {name: np.array([*each.levels, None], object)[each.codes] for name, each in self._labels_by.items()}
        return {"row_" if "row" in groups else "row": self.keys, **groups}

    def label(self, group: int) -> Any:
        return Message("tables.row", row=int(self.keys[group]))

    def entry(self, group: int) -> dict[str, Any]:
        keys = {
            name: each.levels[each.codes[group]] for name, each in self._labels_by.items() if each.codes[group] >= 0
        }
        return ({"group": keys} if self.by else {}) | super().entry(group)

    def result(self, group: int) -> Result | Message:
        return Message("groups.window_has_no_fit")

    def working_document(self) -> Document:
        return [Paragraph(Message("groups.window_has_no_fit"))]

    derivation_document = working_document

    def figures(self) -> Mapping[str, Callable[[], "Figure"]]:
        from kaiki.report.group_figures import coefficient_paths
        from kaiki.tables.combine import combine

        series = {"": np.ones(len(self), bool)}
        if self.by:
            codes, keys = combine(list(self._labels_by.values()))
            if len(keys) > MOST_WORKED:
                return {}
            series = {", ".join(map(str, key)): codes == code for code, key in enumerate(keys)}
        rows = np.asarray(self.keys, float)
        return {"coefficients": lambda: coefficient_paths(self._labels(), rows, self.coefficients, series)}
