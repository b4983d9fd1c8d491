"""What a sheet's rows of data look like, and how a given row compares."""

import re
from collections.abc import Sequence

from kaiki.tables.cells import cell_kind, commonest_kind
from kaiki.tables.sheet import Row, filled, is_word, main_width, spread, weight

_CELLS_SAMPLED = 2000
# What stands in for a measurement. It is neither a name nor a number.
_STAND_IN = re.compile(
    r"\s*(?:[<>≤≥≦≧＜＞]\s*\S+|n\.?d\.?|n\.?q\.?|bdl|trace|absent|err(?:or)?|overflow|[未不]検出|欠席|エラー)\s*",
    re.IGNORECASE,
)


class Profile:
    def __init__(self, rows: Sequence[Row], is_spaced: bool) -> None:
        sample = spread([row for row in rows if row and not re.match(r"#(?!\d)", str(row[0]))])
        sample = sample if any(map(weight, sample)) else spread(rows)
        self.is_spaced = is_spaced
        self.cell_count = main_width(sample)[0] or main_width(rows)[0]
        """How many cells most rows of data have."""
        body = [row for row in sample if len(row) == self.cell_count and weight(row)]
        body = list(spread(body, max(5, _CELLS_SAMPLED // max(self.cell_count, 1))))
        self.kinds = [commonest_kind(map(cell_kind, cells)) for cells in zip(*body)]
        self.kinds = self.kinds or ["text"] * self.cell_count
        has_hashed_names = 2 * sum(bool(re.match(r"#\w", str(row[0]))) for row in body) > len(body)
        self._hashed_name = re.compile(r"#\w" if has_hashed_names else r"#\d")
        self.valued = [column for column, kind in enumerate(self.kinds) if kind in ("number", "date")]
        """The columns of numbers and dates."""
        self.used = [column for column, kind in enumerate(self.kinds) if kind != "empty"]
        self._usual_values = sorted(map(self.values, body))[len(body) // 2] if body else 0

    def value_cells(self, row: Row) -> Row:
        return [row[column] for column in self.valued if column < len(row)]

    def values(self, row: Row) -> int:
        """How many cells are values of their column's kind."""
        return sum(cell_kind(row[column]) == self.kinds[column] for column in self.valued if column < len(row))

    def strays(self, row: Row) -> int:
        """How many cells hold something else where a value belongs."""
        return sum(cell_kind(cell) != "empty" for cell in self.value_cells(row)) - self.values(row)

    def fits(self, row: Row) -> bool:
        """Whether it is a clean row of data."""
        is_shaped = len(row) == self.cell_count or (len(row) > 1 and not self.is_spaced)
        return is_shaped and 2 * self.values(row) > self._usual_values and not self.strays(row)

    def has_stand_in(self, row: Row) -> bool:
        return any(_STAND_IN.fullmatch(str(cell)) for cell in self.value_cells(row))

    def has_only_stand_ins(self, row: Row) -> bool:
        return all(_STAND_IN.fullmatch(str(cell)) for cell in filled(self.value_cells(row)))

    def has_words(self, row: Row) -> bool:
        return any(map(is_word, self.value_cells(row))) and not self.has_stand_in(row)

    def is_caption(self, row: Row) -> bool:
        """One cell, at the left of a wider table."""
        return len(self.used) > 1 and len(filled(row)) == 1 and not filled(row[self.used[0] + 1 :])

    def is_comment(self, row: Row) -> bool:
        """#3 may be the name of a sample, and #N/A is a missing value."""
        first = str(row[0]).lstrip() if row else ""
        if not first.startswith("#") or cell_kind(first) == "empty":
            return False
        return not (self.kinds[0] == "text" and self._hashed_name.match(first))
