"""kaiki.Accumulator."""

from typing import Any, NamedTuple, Self

from kaiki.api.linear import formula_job
from kaiki.errors import FitError, UsageError
from kaiki.messages import Message
from kaiki.models.fold import Counted, added_up
from kaiki.models.inference import checked_level
from kaiki.models.linear import LinearFit
from kaiki.models.linear_model import LinearModel, Sums
from kaiki.results.linear import Fit
from kaiki.tables import Table, read_table
from kaiki.tables.table import Kind
from kaiki.tables.view import View


class Accumulator:
    """A linear fit that takes its rows in pieces, and keeps only their sums. It can be pickled.

    `weights`, `sigma` and `counts` name a column or give an expression, as for `fit`.
    """

    def __init__(
        self,
        formula: str,
        *,
        weights: str | None = None,
        sigma: str | None = None,
        counts: str | None = None,
        level: float = 0.95,
        where: str | None = None,
    ) -> None:
        self.formula = formula
        self._options = {"weights": weights, "sigma": sigma, "counts": counts, "where": where}
        self._level = checked_level(level)
        self._held: _Held | None = None

    def update(self, data: Any) -> Self:
        """Adds the rows of a frame, a dict of vectors, a path or a glob. After an error, none is added."""
        held = self._held
        axes = {"axes": held.axes} if held and held.axes and not isinstance(data, Table) else {}
        counted = Counted(read_table(data, **axes))
        if counted.table.row_count == 0:
            return self
        job = formula_job(
            self.formula, _Like(counted, held) if held else counted, self._options | {"level": self._level}
        )
        model, table = job.model, job.table
        if hasattr(table, "is_whole"):
            table.is_whole = False
        sums = model.sum_table(table)
        dates = {name: axis for name in model.numbers if (axis := table.time_axis(name))}
        orders = [table.categories(name) for name in model.design.categories]
        return self._add(_Held(model, sums, counted.rows, dates, orders, table.notices()))

    def merge(self, other: "Accumulator") -> Self:
        """Adds the rows that another Accumulator of the same model holds. That one is left as it was."""
        if not isinstance(other, Accumulator):
            raise UsageError("cluster.different_models")
        return self if other._held is None else self._add(other._held)

    def fit(self) -> Fit:
        """The fit of the rows so far. More can be added afterwards."""
        if self._held is None:
            raise FitError("linear.no_rows", skipped=0)
        held = self._held
        record = LinearFit(held.model, held.sums, None, held.orders)
        record.axes, record.notices = held.axes, [*held.notices, *record.notices]
        return Fit(record)

    def _add(self, new: "_Held") -> Self:
        old = self._held
        if old is not None:
            if _identity(old.model) != _identity(new.model):
                raise UsageError("cluster.different_models")
            if _axes(old) != _axes(new):
                raise UsageError("cluster.different_axes")
            later = new.sums and new.sums.after(old.rows)
            sums = old.sums.merge(later) if old.sums and later else old.sums or later
            new = old._replace(sums=sums, rows=old.rows + new.rows, notices=added_up(old.notices + new.notices))
        self._held = new
        return self


class _Held(NamedTuple):
    model: LinearModel
    sums: Sums | None
    rows: int
    axes: dict[str, Any]
    orders: list[Any]
    notices: list[Message]


class _Like(View):
    """A later piece, whose columns are categories if and only if they were in the first."""

    def __init__(self, table: Table, held: _Held) -> None:
        super().__init__(table)
        self._model = held.model

    def kind(self, name: str) -> Kind:
        design = self._model.design
        return "number" if name in design.numbers else "text" if name in design.categories else self.table.kind(name)


def _identity(model: LinearModel) -> tuple[Any, ...]:
    design = model.design
    return design.variables, design.categories, design.pieces, design.intercept, model.weighting


def _axes(held: _Held) -> dict[str, Any]:
    return {name: (axis.origin, axis.unit) for name, axis in held.axes.items()}
