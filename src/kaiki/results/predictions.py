"""Tables with a row for each row of the input, a batch at a time: predictions, and a fit's residuals."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kaiki.messages import Message
from kaiki.models.inference import Regression
from kaiki.models.linear import LinearFit, Residuals
from kaiki.numeric.lanes import Floats
from kaiki.tables.names import distinct
from kaiki.tables.table import Batch, Labels, Table


class Predictions:
    """Iterate over it for the batches. `notices` are complete once that has ended."""

    def __init__(self, model: Regression, table: Table, **options: Any) -> None:
        """The options are those of `Regression.predict`."""
        self.model, self.table, self.options = model, table, options
        self.blank = self.outside = self.unweighed = 0

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch, columns in self.parts():
            yield row_table(self.table, batch, columns)

    def parts(self) -> Iterator[tuple[Batch, dict[str, Any]]]:
        model, table = self.model, self.table
        self.blank = self.outside = self.unweighed = 0
        read = [table.find(name) for name in (*model.predictors, *model.levels)]
        for batch in model.points(table, carried=_identifiers(table, read)):
            prediction, outside = model.predict(batch, **self.options), model.outside(batch)
            self.blank += int(np.isnan(prediction.fit).sum())
            self.outside += int(outside.sum())
            self.unweighed += int((np.isnan(prediction.pi_low) & ~np.isnan(prediction.ci_low)).sum())
            yield batch, prediction._asdict() | {"extrapolated": outside}

    def notices(self) -> list[Message]:
        counted = {"saving.blank_predictions": self.blank, "saving.extrapolations": self.outside}
        notices = [Message(key, count=count) for key, count in counted.items() if count]
        return [*self.table.notices(), *notices, *[self.model.weighting.unknown()] * (self.unweighed > 0)]


def residual_rows(fit: LinearFit, table: Table) -> Iterator[dict[str, Any]]:
    """Rows that were skipped keep their place, with blanks."""
    for part in fit.replay(labels=_identifiers(table, fit.model.numbers), leverage=fit.is_least_squares):
        yield row_table(
            table, part.batch, {"fitted": part.fitted, "residual": part.residuals} | _measures(fit, part)
        )


def _measures(fit: LinearFit, part: Residuals) -> dict[str, Any]:
    if fit.is_least_squares:
        from kaiki.models.diagnostics import influence

        return influence(fit.ordinary, part)._asdict()
    from kaiki.models.resistant import PSI, robust_weights

    return (
        {"robust_weight": robust_weights(fit, part)}
        if fit.adjustment and fit.adjustment.method in PSI
        else {}
    )


def row_table(table: Table, batch: Batch, results: Mapping[str, Any]) -> dict[str, Any]:
    """The row's number, its inputs, and the results, whose names an input never takes."""
    inputs: dict[str, Any] = dict(batch.labels)
    for name, column in batch.numbers.items():
        axis = table.time_axis(name) if name in table.names else None
        inputs[name] = _dates(axis, column.floats()) if axis else column.values
    order = sorted(
        inputs, key=lambda name: table.names.index(name) if name in table.names else len(table.names)
    )
    renamed = distinct(["row", *results, *order])[1 + len(results) :]
    return {"row": batch.positions() + 1, **dict(zip(renamed, map(inputs.get, order))), **results}


def _dates(axis: Any, places: Floats) -> Labels:
    found, codes = np.unique(places, return_inverse=True)
    return Labels(np.where(np.isnan(places), -1, codes), [axis.text(x) for x in found.tolist() if x == x])


def _identifiers(table: Table, used: Sequence[str]) -> list[str]:
    """The other columns that say which row is which: the first, and those of text."""
    return [
        name
        for name in table.names
        if name not in used and (name == table.names[0] or table.kind(name) == "text")
    ]
