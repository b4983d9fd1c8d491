"""Tells rows of totals and means from data: they have such a label, and the figures to match."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Floats
from kaiki.tables.names import loose
from kaiki.tables.sheet import Row

Label = Literal["total", "overall", "statistic"]

_LABELS: dict[Label, re.Pattern[str]] = {
    "total": re.compile(
        r".*(?:total|合計|総計|小計|平均|集計).*|[年月県国]?計|総数|総?和|総額|summe?|[σ∑]|mean"
    ),
    # These could also name a category, so they count only in the first or last rows.
    "overall": re.compile(r".*(?:全国|全体|average|gesamt|mittelwert|moyenne).*|all|overall|world|avg\.?"),
    "statistic": re.compile(
        r"s\.?d\.?|st(?:d\.?)?dev\.?|std|standarddeviation|var(?:iance)?|median|m(?:ax|in)(?:imum)?|count|n"
        r"|標準偏差|(?:不偏)?分散|中央値|最[大小高低]値?|個数|件数"
    ),
}
_LABEL_CELLS = 4
_MOST_LABELLED_SHARE = 0.5


class Candidate(NamedTuple):
    line: int
    row: Row
    label: Label
    rows_before: float
    """How many rows of data lie above it. Infinite at the end of a large file."""
    is_outer: bool
    """Whether no data lies above it, or none below."""


def row_label(row: Row) -> Label | None:
    """What one of the row's first cells says it is."""
    for cell in row[:_LABEL_CELLS]:
        if (
            isinstance(cell, str)
            and 0 < len(cell) < 40
            and not cell[-1].isdigit()
            and (label := _cell_label(cell))
        ):
            return label
    return None


@lru_cache(1024)
def _cell_label(cell: str) -> Label | None:
    text = re.sub(r"\(.*\)", "", loose(cell)).strip("【】[]<>*:")
    return next((label for label, pattern in _LABELS.items() if pattern.fullmatch(text)), None)


def find_candidates(
    rows: Sequence[Row], lines: Sequence[int], is_first: bool, is_last: bool
) -> list[Candidate]:
    """The labelled rows at the start of a table, at its end, or in the whole of it."""
    labels = {index: label for index, row in enumerate(rows) if (label := row_label(row))}
    if len(labels) > _MOST_LABELLED_SHARE * len(rows) + 2 or set(labels.values()) <= {"statistic"}:
        return []
    leading = next((index for index in range(len(rows)) if index not in labels), 0) if is_first else 0
    trailing = (
        next((index for index in reversed(range(len(rows))) if index not in labels), 0)
        if is_last
        else len(rows)
    )
    labels = {
        index: label
        for index, label in labels.items()
        if label != "overall" or not leading <= index <= trailing
    }
    return [
        Candidate(
            lines[index],
            rows[index],
            label,
            index - rank if is_first else math.inf,
            not leading <= index <= trailing,
        )
        for rank, (index, label) in enumerate(labels.items())
    ]


class Sums:
    """The sum and count of each column, for each run of rows between the candidates."""

    def __init__(
        self, blocks: Iterable[tuple[range, Floats]], candidates: Sequence[Candidate], width: int
    ) -> None:
        self._bounds = np.unique([candidate.rows_before for candidate in candidates])
        self._sums = np.zeros((len(self._bounds) + 1, 2, width))
        lowest, highest = np.full(width, np.inf), np.full(width, -np.inf)
        for rows, values in blocks:
            known = np.abs(values) < 1e290
            runs = np.searchsorted(self._bounds, np.arange(rows.start, rows.stop), "right")
            starts = np.flatnonzero(np.diff(runs, prepend=-1))
            self._sums[runs[starts]] += np.add.reduceat(
                np.stack([np.where(known, values, 0), known], 1), starts
            )
            lowest = np.minimum(lowest, values.min(axis=0, initial=np.inf, where=known))
            highest = np.maximum(highest, values.max(axis=0, initial=-np.inf, where=known))
        self._whole, self._varies = self._sums.sum(axis=0), lowest < highest

    def match(self, candidate: Candidate, figures: Mapping[int, Decimal]) -> bool:
        """Whether its figures, by column, sum up the run of rows above it or below it, or all the rows."""
        run = int(np.searchsorted(self._bounds, candidate.rows_before))
        choices = [*self._sums[run : run + 2], *[self._whole] * candidate.is_outer]
        return any(
            self._agree(figures, sums, counts, 0.5 if candidate.is_outer else 1) for sums, counts in choices
        )

    def _agree(self, figures: Mapping[int, Decimal], sums: Floats, counts: Floats, share: float) -> bool:
        """One sum is proof. A mean could be chance, so it takes a share of the columns."""
        means = []
        for column, figure in figures.items():
            value, total, count = float(figure), float(sums[column]), float(counts[column])
            slack = _last_place(figure) / 2 + 1e-9 * abs(value)
            if (
                count > 1
                and total
                and abs(value - total) <= min(slack * (count + 1), slack + 0.03 * abs(total))
            ):
                return True
            if count > 1 and self._varies[column]:
                means.append(abs(value - total / count) <= 2 * slack)
        return sum(means) >= share * len(means) > 0


def _last_place(figure: Decimal) -> float:
    """125,502,000 was probably rounded to thousands, but 100 not to hundreds."""
    written, significant = (
        float(f"1e{number.as_tuple().exponent}") for number in (figure, figure.normalize())
    )
    return max(written, min(significant, 1e-4 * abs(float(figure))))
