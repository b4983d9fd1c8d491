"""Tells rows of totals and means from data: they have such a label, and the figures to match."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

import numpy as np

from kaiki.numeric.lanes import Floats
from kaiki.tables.names import loose
from kaiki.tables.sheet import Row

_TOTAL = re.compile(
    r"(?:grand|sub-?|overall)?(?:totals?|totale|sum|summe|gesamt|insgesamt|all|overall|world|σ|∑"
    r"|average|avg\.?|mean|mittelwert|moyenne)(?:\(.*\))?:?"
    r"|.{0,8}(?:合計|総計|小計|平均値?|集計)(?:\(.*\))?:?|計|[年月県国]計|総数|総和|和|全国計?|全体|総額"
)
_STATISTIC = re.compile(
    r"s\.?d\.?|st(?:d\.?)?dev\.?|std|standarddeviation|var(?:iance)?|median|m(?:ax|in)(?:imum)?|count|n"
    r"|標準偏差|(?:不偏)?分散|中央値|最[大小高低]値?|個数|件数"
)
_LABEL_CELLS = 4


def summary_label(row: Row) -> str | None:
    """ "total" or "statistic", if one of the row's first cells names it so."""
    for cell in row[:_LABEL_CELLS]:
        if isinstance(cell, str) and len(cell) < 30 and not cell[-1:].isdigit():
            label = loose(cell).strip("【】[]<>*")
            if _TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label):
                return "total" if _TOTAL.fullmatch(label) else "statistic"
    return None


class Sums:
    """The sum and count of each column, for each run of rows between the labelled ones."""

    def __init__(self, blocks: Iterable[tuple[range, Floats]], bounds: Sequence[float], width: int) -> None:
        self._bounds = np.unique(bounds)
        self._sums = np.zeros((len(self._bounds) + 1, 2, width))
        lowest, highest = np.full(width, np.inf), np.full(width, -np.inf)
        for rows, values in blocks:
            known = np.isfinite(values)
            runs = np.searchsorted(self._bounds, np.arange(rows.start, rows.stop), "right")
            np.add.at(self._sums, runs, np.stack([np.where(known, values, 0), known], axis=1))
            lowest = np.minimum(lowest, values.min(axis=0, initial=np.inf, where=known))
            highest = np.maximum(highest, values.max(axis=0, initial=-np.inf, where=known))
        self._varies = lowest < highest

    def match(self, figures: Mapping[int, Decimal], bound: float) -> bool:
        """Whether the figures, by column, sum up all the rows, or the run just above or below them."""
        run = int(np.searchsorted(self._bounds, bound))
        return any(
            self._agree(figures, *sums) for sums in (self._sums.sum(axis=0), *self._sums[run : run + 2])
        )

    def _agree(self, figures: Mapping[int, Decimal], sums: Floats, counts: Floats) -> bool:
        means = []
        for column, figure in figures.items():
            value, total, count = float(figure), float(sums[column]), float(counts[column])
            if count < 2:
                continue
            slack = _last_place(figure) / 2 + 1e-9 * abs(value)
            if total and abs(value - total) <= min(slack * (count + 1), slack + 0.02 * abs(total)):
                return True
            if self._varies[column]:
                means.append(abs(value - total / count) <= 2 * slack)
        return 2 * sum(means) >= len(means) > 0


def _last_place(figure: Decimal) -> float:
    """125,502,000 was probably rounded to thousands, but 100 not to hundreds."""
    written, significant = (
        float(f"1e{number.as_tuple().exponent}") for number in (figure, figure.normalize())
    )
    return max(written, min(significant, 1e-4 * abs(float(figure))))
