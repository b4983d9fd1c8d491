"""A Description: the statistics of a table, whole or by groups, and the tables that follow from its rows."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.messages import Message
from kaiki.models.description.classes import Class
from kaiki.models.description.summary import Summary
from kaiki.models.part import Part
from kaiki.numeric.lanes import Floats, Integers

MOST_CLASSES = 1000
_MOST_CLASS_VALUES = 50


class Request(NamedTuple):
    counts: str | None = None
    by: Sequence[str] = ()
    quartiles: str = "inclusive"
    scores: bool = False
    frequency: bool = False
    class_width: float | None = None
    class_start: float | None = None


class Frequencies(NamedTuple):
    """A frequency table, as columns."""

    low: Floats
    high: Floats
    value: Floats
    count: Any
    relative: Floats
    cumulative: Any
    cumulative_relative: Floats


class Description(NamedTuple):
    names: Sequence[str]
    request: Request
    keys: Sequence[tuple[Any, ...]]
    """One a group, in the order of `summaries`. Without groups, the one key is empty."""
    summaries: Sequence[Summary]
    parts: Iterable[Part]
    places: Integers
    """Where each group, as `parts` number them, is in `keys`."""
    typed_classes: Mapping[int, Sequence[Class]]
    """For each column that was given as ranges."""
    rows_skipped: int
    notices: Sequence[Message]
    paths: Sequence[str]
    time_axes: Sequence[Any]

    def frequencies(self, column: int) -> list[Frequencies]:
        """A table for each group, all with the same classes."""
        classes = self.typed_classes.get(column) or self._classes(column)
        low, high, value = (np.array([float(getattr(c, end)) for c in classes]) for end in ("low", "high", "value"))
        cuts = value if column in self.typed_classes else low
        counts = np.zeros(len(self.keys) * len(classes))
        for part in self._placed_parts():
            values = part.columns[column].floats()
            cells = part.group_numbers() * len(classes) + cuts.searchsorted(values, "right") - 1
            known = ~np.isnan(values) if part.weights is None else ~np.isnan(values) & (part.weights > 0)
            counts += np.bincount(cells[known], None if part.weights is None else part.weights[known], len(counts))
        return [
            Frequencies(low, high, value, own, own / total, own.cumsum(), own.cumsum() / total)
            for own in counts.astype(np.int64).reshape(len(self.keys), len(classes))
            for total in [own.sum() or np.nan]
        ]

    def standard_scores(self) -> Iterator[tuple[Part, list[Floats]]]:
        """(x − mean) / SD for each column, within each row's group. The SD is the one that divides by n."""
        frames = np.array([[_frame(summary, at) for summary in self.summaries] for at in range(len(self.names))])
        for part in self._placed_parts():
            scores = []
            for column, frame in zip(part.columns, frames):
                mean, mean_low, sd = frame[0 if part.groups is None else part.groups].T
                high, low = column.exact()
                scores.append(((high - mean) + ((0 if low is None else low) - mean_low)) / sd)
            yield part, scores

    def _placed_parts(self) -> Iterator[Part]:
        """With each row's group as its place in `keys`."""
        for part in self.parts:
            yield part if part.groups is None else part._replace(groups=self.places[part.groups])

    def _classes(self, column: int) -> list[Class]:
        own = [summary.columns[column] for summary in self.summaries if summary.columns[column].n]
        if not own:
            return []
        least, greatest = Fraction(repr(min(c.min for c in own))), Fraction(repr(max(c.max for c in own)))
        width, start = (
            None if given is None else Fraction(repr(float(given)))
            for given in (self.request.class_width, self.request.class_start)
        )
        if width is None and start is None and (width := self._class_value_spacing(column)):
            start = least - width / 2
        width = width or _round_width((greatest - least) or abs(least) or Fraction(1), max(c.n for c in own))
        start = least // width * width if start is None else start
        if start > least:
            raise UsageError(
                "describe.start_too_high", start=float(start), column=self.names[column], least=float(least)
            )
        count = (greatest - start) // width + 1
        if count > MOST_CLASSES:
            raise UsageError("describe.too_many_classes", column=self.names[column], most=MOST_CLASSES)
        if max(-start, start + count * width) > 1e308:
            raise DataError("display.too_large")
        return [Class(start + k * width, start + (k + 1) * width) for k in range(count)]

    def _class_value_spacing(self, column: int) -> Fraction | None:
        """The step between values that come with counts, where they lie on a short, even scale."""
        seen: set[float] = set()
        for part in self.parts if self.request.counts else ():
            seen.update(np.unique(part.complete([column])[0][0].astype(float))[: _MOST_CLASS_VALUES + 1].tolist())
            if len(seen) > _MOST_CLASS_VALUES:
                return None
        gaps = [b - a for a, b in pairwise(sorted(Fraction(repr(value)) for value in seen))]
        even = gaps and all(gap % min(gaps) == 0 for gap in gaps) and sum(gaps) / min(gaps) < _MOST_CLASS_VALUES
        return min(gaps) if even else None


def hensachi(standard_scores: Any) -> Any:
    """偏差値, or T-scores: a mean of 50 and an SD of 10."""
    return 50 + 10 * standard_scores


def _frame(summary: Summary, column: int) -> tuple[float, float, float]:
    own = summary.columns[column]
    return own.mean, summary.mean_lows[column], own.population_sd or math.nan


def _round_width(span: Fraction, n: int) -> Fraction:
    """1, 2 or 5 times a power of ten, for about as many classes as Sturges' rule or, for a large n, Rice's."""
    ideal = span / math.ceil(min(max(1 + math.log2(n), 2 * n ** (1 / 3)), 80))
    power = Fraction(10) ** math.floor(math.log10(ideal.numerator) - math.log10(ideal.denominator))
    return min((power * factor for factor in (1, 2, 5, 10)), key=lambda width: max(width / ideal, ideal / width))
