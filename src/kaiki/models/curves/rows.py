"""Reads the rows of a curve's table, and leaves out those that can't be fitted."""

import math
from typing import NamedTuple

import numpy as np

from kaiki.formula.expression import evaluate
from kaiki.models.curves.curve import Curve
from kaiki.models.curves.sample import Sample
from kaiki.models.skipped import refuse_infinite, tally_of
from kaiki.models.weights import Weighting
from kaiki.numeric.numbers import Numbers
from kaiki.numeric.rows import Tally
from kaiki.tables.table import Batch, Table


class Rows(NamedTuple):
    batch: Batch
    """Those that are fitted."""
    sample: Sample
    n: int
    tally: Tally


def columns_of(curve: Curve, weighting: Weighting) -> list[str]:
    return list(dict.fromkeys([*curve.variables.values(), curve.y, *weighting.columns]))


def usable_rows(curve: Curve, weighting: Weighting, batch: Batch, table: Table) -> Rows:
    weights, tally = weighting.read(batch, table), Tally()
    sample = _sample(curve, batch, weights)
    # A sum is the quickest way to see that nothing is blank or infinite.
    all_finite = math.isfinite(sum([np.add.reduce(values) for values in (*sample.variables, sample.y)]))
    if not (all_finite and (weights is None or (weights > 0).all())):
        blank = np.any([np.isnan(column.values) for column in batch.numbers.values()], axis=0)
        kept = ~blank if weights is None else ~blank & (weights > 0)
        tally = tally_of(batch.positions()[blank], int((~blank & ~kept).sum()))
        batch, sample, weights = (
            batch.take(kept),
            sample.take(kept),
            None if weights is None else weights[kept],
        )
        for row in np.flatnonzero(~np.isfinite([*sample.variables, sample.y]).all(axis=0))[:1]:
            transformed = Numbers(np.where(np.isnan(sample.y), np.inf, sample.y))
            refuse_infinite(row, batch, table, {curve.response: transformed})
    n = int(weights.sum()) if weights is not None and weighting.kind == "counts" else len(sample.y)
    return Rows(batch, sample, n, tally)


def _sample(curve: Curve, batch: Batch, weights: np.ndarray | None) -> Sample:
    y = batch.numbers[curve.y].floats()
    return Sample(
        [batch.numbers[column].floats() for column in curve.variables.values()],
        evaluate(curve.left, {curve.y: y}) if curve.left.args else y,
        None if weights is None else np.sqrt(weights),
    )
