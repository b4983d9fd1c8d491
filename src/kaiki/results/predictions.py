"""Tables with a row for each row of the input, a batch at a time: predictions, and a fit's residuals."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import Regression
from kaiki.models.linear import LinearFit, Residuals
from kaiki.numeric.lanes import Floats
from kaiki.results.regression import at_entry
from kaiki.tables.names import distinct
from kaiki.tables.table import Batch, Labels, Table

_INVERTED_AT_ONCE = 1 << 14


class Predictions:
    """Iterate over it for the batches. `notices` are complete once that has ended."""

    name = "predictions"

    def __init__(self, model: Regression, table: Table, **options: Any) -> None:
        """The options are the level, and the weight or sigma of a new point."""
        self.model, self.table, self.options = model, table, options
        self.counts = Counter[str]()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch, columns in self.parts():
            yield row_table(self.table, batch, columns)

    def parts(self) -> Iterator[tuple[Batch, dict[str, Any]]]:
        model, table = self.model, self.table
        self.counts.clear()
        read = [table.find(name) for name in (*model.predictors, *model.levels)]
        for batch in model.points(table, carried=_identifiers(table, read)):
            prediction, outside = model.predict(batch, **self.options), model.outside(batch)
            self._count(np.isnan(prediction.fit), outside, np.isnan(prediction.pi_low) & ~np.isnan(prediction.ci_low))
            yield batch, prediction._asdict() | {"extrapolated": outside}

    def given(self, batch: Batch, row: int) -> dict[str, Any]:
        """What a row's entry in JSON says was asked."""
        return {"at": at_entry(self.model.point(batch, row))}

    def notices(self) -> list[Message]:
        notices = [Message(key, count=count) for key, count in self.counts.items() if count and key != "unweighed"]
        return [
            *self.table.notices(),
            *notices,
            *[self.model.weighting.unknown()] * (self.counts["unweighed"] > 0),
        ]

    def _count(self, blank: Any, outside: Any, unweighed: Any) -> None:
        masks = {"saving.blank_predictions": blank, "saving.extrapolations": outside, "unweighed": unweighed}
        self.counts.update({key: int(mask.sum()) for key, mask in masks.items()})


class Inversions(Predictions):
    """x for each reading in a column. Of several solutions it gives the first, and says how many there are."""

    name = "inversions"

    def __init__(self, model: Regression, table: Table, column: str, replicates: int | None, **options: Any) -> None:
        super().__init__(model, table, **options)
        self.column, self.replicates = table.find(column), replicates

    def parts(self) -> Iterator[tuple[Batch, dict[str, Any]]]:
        from kaiki.models.inversion import invert, read_readings

        self.counts.clear()
        for whole in self.table.batches([self.column], _identifiers(self.table, [self.column])):
            for start in range(0, len(whole.rows), _INVERTED_AT_ONCE):
                batch = whole.take(slice(start, start + _INVERTED_AT_ONCE))
                readings, _ = read_readings(batch.numbers[self.column].floats(), self.replicates)
                *fields, others = zip(*invert(self.model, readings, **self.options))
                y, x, low, high, _, outside = map(np.array, fields)
                solutions = ~np.isnan(x) + np.array(list(map(len, others)))
                self._count(np.isnan(y), outside, np.isnan(low) & ~np.isnan(x) & (self.model.df > 0))
                self.counts["saving.not_one_solution"] += int(((solutions != 1) & ~np.isnan(y)).sum())
                columns = {"x": x, "low": low, "high": high, "extrapolated": outside, "solutions": solutions}
                places = {"date": x, "date_low": low, "date_high": high} if self.model.axes else {}
                dates = {
                    name: np.array([*map(self.model.estimated_date, each)], object) for name, each in places.items()
                }
                yield batch, columns | dates

    def given(self, batch: Batch, row: int) -> dict[str, Any]:
        return {"y": batch.numbers[self.column].values[row]}


def residual_rows(fit: LinearFit, table: Table) -> Iterator[dict[str, Any]]:
    """Rows that were skipped keep their place, with blanks."""
    for part in fit.replay(labels=_identifiers(table, fit.model.numbers), leverage=fit.is_least_squares):
        yield row_table(table, part.batch, {"fitted": part.fitted, "residual": part.residuals} | _measures(fit, part))


def _measures(fit: LinearFit, part: Residuals) -> dict[str, Any]:
    if fit.is_least_squares:
        from kaiki.models.diagnostics import influence

        return influence(fit.ordinary, part)._asdict()
    from kaiki.models.resistant import PSI, robust_weights

    return {"robust_weight": robust_weights(fit, part)} if fit.adjustment and fit.adjustment.method in PSI else {}


def row_table(table: Table, batch: Batch, results: Mapping[str, Any]) -> dict[str, Any]:
    """The row's number, its inputs, and the results, whose names an input never takes."""
    inputs: dict[str, Any] = dict(batch.labels)
    for name, column in batch.numbers.items():
        axis = table.time_axis(name) if name in table.names else None
        inputs[name] = _dates(axis, column.floats()) if axis else column.values
    order = sorted(inputs, key=lambda name: table.names.index(name) if name in table.names else len(table.names))
    renamed = distinct(["row", *results, *order])[1 + len(results) :]
    return {"row": batch.positions() + 1, **dict(zip(renamed, map(inputs.get, order))), **results}


def _dates(axis: Any, places: Floats) -> Labels:
    found, codes = np.unique(places, return_inverse=True)
    return Labels(np.where(np.isnan(places), -1, codes), [axis.text(x) for x in found.tolist() if x == x])


def _identifiers(table: Table, used: Sequence[str]) -> list[str]:
    """The other columns that say which row is which: the first, and those of text."""
    return [name for name in table.names if name not in used and (name == table.names[0] or table.kind(name) == "text")]
