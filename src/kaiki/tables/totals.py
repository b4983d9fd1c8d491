"""Tells rows of totals and means from data: they have such a label, and the figures to match."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from kaiki.numeric.lanes import Floats
from kaiki.tables.names import loose
from kaiki.tables.sheet import Row

Label = Literal["total", "overall", "statistic"]

_LABELS: dict[Label, re.Pattern[str]] = {
    "total": re.compile(r".*(?:total|合計|総計|小計|平均|集計).*|[年月県国]?計|総数|総?和|総額|summe?|[σ∑]|mean"),
    # These could also name a category, so they count only in the first or last rows.
    "overall": re.compile(
        r".*(?:全国|全体|average|gesamt|mittelwert|durchschnitt|moyenne|promedio).*|.*[^時会設統家度量力圧流重]計|全(?:産業|[県市社校店])"
        r"|all|overall|world|av[eg]\.?|mw|ø|sumof.*|mean(?:of|value).*|totaal|somm[ae]|su?mm?a|media"
    ),
    "statistic": re.compile(
        r"r?s\.?d\.?|s\.?e\.?m?\.?|cv|st(?:d\.?|andard)?(?:dev(?:iation)?|err(?:or)?|abw(?:eichung)?)\.?|std"
        r"|var(?:iance)?|covariance|correlation|median|m(?:ax|in)(?:imum)?|range|count|n"
        r"|標準[偏誤]差|(?:不偏|共)?分散|(?:相関|変動)係数|中央値|最頻値|最[大小高低]値?|範囲|[個件人]数|構成比|前年比"
    ),
}
_TOTAL_WORDS = [word.encode() for word in ("otal", "OTAL", "合計", "小計", "集計")]
_LABEL_CELLS = 4
_MOST_LABELLED_SHARE = 0.5
_MAY_BE_LABEL = re.compile(r"(?=.{1,39}$)(?:.*\D|\D+ \d{4})$").match  # Total 2024, but not Total1


class Candidate(NamedTuple):
    line: int
    row: Row
    label: Label
    rows_before: float
    """How many rows of data lie above it, or infinity for all of them."""
    is_outer: bool
    """Whether no data lies above it, or none below."""


def row_label(row: Row) -> Label | None:
    """What one of the row's first cells says it is."""
    cells = _label_cells(row)
    return _cell_label(cells[0]) if cells else None


def _label_cells(row: Row) -> list[str]:
    cells = row if len(row) <= _LABEL_CELLS else (*row[:_LABEL_CELLS], row[-1])
    return [cell for cell in cells if isinstance(cell, str) and _MAY_BE_LABEL(cell) and _cell_label(cell)]


def mentions_total(text: bytes) -> bool:
    """A quick look through a block of a large file. A single byte is found fastest."""
    return any(word[-1:] in text and word in text for word in _TOTAL_WORDS)


@lru_cache(1024)
def _cell_label(cell: str) -> Label | None:
    text = re.sub(r"\(.*\)|\d{4}$", "", loose(cell)).strip("【】[]<>*:")
    return next((label for label, pattern in _LABELS.items() if pattern.fullmatch(text)), None)


def find_candidates(rows: Sequence[Row], lines: Sequence[int], is_first: bool, is_last: bool) -> list[Candidate]:
    """The labelled rows at the start of a table, at its end, or in the whole of it."""
    labels = {index: label for index, row in enumerate(rows) if (label := row_label(row))}
    if len(labels) > _MOST_LABELLED_SHARE * len(rows) + 2 or set(labels.values()) <= {"statistic"}:
        return []
    data = [index for index in range(len(rows)) if index not in labels] or [0]
    inner = range(data[0] if is_first else 0, data[-1] if is_last else len(rows))
    labels = {index: label for index, label in labels.items() if label != "overall" or index not in inner}
    return [
        Candidate(lines[index], rows[index], label, index - rank if is_first else math.inf, index not in inner)
        for rank, (index, label) in enumerate(labels.items())
    ]


def confirm(candidates: Sequence[Candidate], matches: Callable[[Candidate], bool]) -> list[Candidate] | None:
    """Those that are not data. None if only some inner ones match: then their label is just a category."""
    totals = {row.line: row for row in candidates if row.label != "statistic" and matches(row)}
    if any(row.label == "total" and not row.is_outer and row.line not in totals for row in candidates):
        return None
    # A standard deviation or a maximum goes with the total beside it.
    places = {total.rows_before for total in totals.values()}
    return [row for row in candidates if row.line in totals or (row.label == "statistic" and row.rows_before in places)]


def outer_only(candidates: Sequence[Candidate]) -> list[Candidate]:
    """What may still be a total once the inner rows are known to be data."""
    categories = {cell for row in candidates if not row.is_outer for cell in _label_cells(row.row)}
    outer = [row for row in candidates if row.is_outer and categories.isdisjoint(_label_cells(row.row))]
    return [row._replace(rows_before=row.rows_before and math.inf) for row in outer]


def summing_row(columns: Iterable[Floats]) -> int | None:
    """The first row (0) or the last (−1), if it is the sum of four or more others in each of several columns."""
    agreeing = {0: 0, -1: 0}
    for values in columns:
        with np.errstate(all="ignore"):
            half = np.nansum(values) / 2 if np.count_nonzero(values) > 4 else 0
        for end in list(agreeing):
            if half and math.isclose(values[end], half):
                agreeing[end] += 1
            elif not np.isnan(values[end]):
                del agreeing[end]
        if not agreeing:
            break
    return next((end for end, count in agreeing.items() if count > 1), None)


class Sums:
    """The sum and count of each column, for each run of rows between the candidates."""

    def __init__(self, blocks: Iterable[tuple[range, Floats]], candidates: Sequence[Candidate], width: int) -> None:
        self._bounds = np.unique([candidate.rows_before for candidate in candidates])
        self._sums = np.zeros((len(self._bounds) + 1, 2, width))
        lowest, highest = np.full(width, np.inf), np.full(width, -np.inf)
        for rows, values in blocks:
            known = np.abs(values) < 1e290
            runs = np.searchsorted(self._bounds, np.arange(rows.start, rows.stop), "right")
            starts = np.flatnonzero(np.diff(runs, prepend=-1))
            self._sums[runs[starts]] += np.add.reduceat(np.stack([np.where(known, values, 0), known], 1), starts)
            lowest = np.minimum(lowest, values.min(axis=0, initial=np.inf, where=known))
            highest = np.maximum(highest, values.max(axis=0, initial=-np.inf, where=known))
        self._whole, self._varies = self._sums.sum(axis=0), lowest < highest

    def match(self, candidate: Candidate, figures: Mapping[int, Decimal]) -> bool:
        """Whether its figures, by column, sum up the run of rows above it or below it, or all the rows."""
        run = int(np.searchsorted(self._bounds, candidate.rows_before))
        choices = [*self._sums[run : run + 2], self._whole]
        return any(self._agree(figures, sums, counts, candidate.is_outer) for sums, counts in choices)

    def _agree(self, figures: Mapping[int, Decimal], sums: Floats, counts: Floats, is_outer: bool) -> bool:
        """One sum is proof. A mean could be chance, so it takes half the columns, or all in an inner row."""
        means = []
        for column, figure in figures.items():
            value, total, count = float(figure), float(sums[column]), float(counts[column])
            slack = _last_place(figure) / 2 + 1e-9 * abs(value)
            is_sum = abs(value - total) <= slack + min(slack * count, 0.03 * abs(total))
            if is_sum and total and (count > 1 or self._varies[column]):
                return True
            if count > 1 and self._varies[column]:
                means.append(abs(value - total / count) <= 1.99 * slack)  # it may have been cut, not rounded
        return sum(means) >= len(means) / (1 + is_outer) > 0


def _last_place(figure: Decimal) -> float:
    """125,502,000 was probably rounded to thousands, but 100 not to hundreds."""
    written, significant = (float(f"1e{number.as_tuple().exponent}") for number in (figure, figure.normalize()))
    return max(written, min(significant, 1e-4 * abs(float(figure))))
