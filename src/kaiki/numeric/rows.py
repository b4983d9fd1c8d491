"""Rows as the kernels read them, and the tally of those that they leave out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kaiki.numeric.basis import Basis
from kaiki.numeric.block import INFINITE, KEPT, KINDS, LISTED, MISSING, TALLY_SIZE, Inputs
from kaiki.numeric.lanes import Floats, Integers
from kaiki.numeric.numbers import Numbers

_NO_CODES = np.zeros((0, 0), np.int64)


class Rows(NamedTuple):
    """What the kernels read. A row with a NaN or a negative code is missing."""

    variables: Sequence[Numbers]
    weights: Floats | None = None
    """Not negative. A row of weight 0 is not counted."""
    codes: Integers = _NO_CODES
    """Each row's group, then a line for each term with categories: the column that the row falls in."""
    terms: Integers | None = None
    """See `scatter_products`. By default, every column of the basis."""

    @property
    def size(self) -> int:
        return len(self.variables[0].values)

    def take(self, part: slice) -> "Rows":
        weights = None if self.weights is None else self.weights[part]
        codes = np.ascontiguousarray(self.codes[:, part])
        return Rows([variable.take(part) for variable in self.variables], weights, codes, self.terms)

    def terms_in(self, basis: Basis) -> Integers:
        return basis.terms if self.terms is None else self.terms

    def inputs(
        self, basis: Basis, origins: Floats, exponents: Sequence[int], in_place: bool = False
    ) -> tuple[Inputs, list[Any]]:
        """A kernel's inputs, and the arrays behind their addresses, which must be kept until it returns."""
        arrays = [(variable.values, None) if in_place else variable.exact() for variable in self.variables]
        if self.weights is not None:
            arrays.append((self.weights, None))
        sources, held = [], []
        for high, low in arrays:
            if high.strides[0] <= 0 or not high.flags.aligned:
                high = high.copy()
            if low is not None:
                low = np.ascontiguousarray(low)
            kind, lows = KINDS.index(high.dtype) if in_place else 0, 0 if low is None else low.ctypes.data
            sources.append((high.ctypes.data, high.strides[0], lows, kind))
            held.append((high, low))
        scales = np.array([2.0**-exponent for exponent in exponents])
        origins = origins.reshape(-1, basis.variables) if origins.size else np.zeros((1, basis.variables))
        return (np.array(sources, np.int64), self.codes, origins, scales, basis.recipe), held


class Tally(NamedTuple):
    """The rows that were left out."""

    missing: int = 0
    first_missing: tuple[int, ...] = ()
    weightless: int = 0
    infinite: int | None = None
    """The first row that holds an infinity."""

    def merge(self, later: "Tally") -> "Tally":
        return Tally(
            self.missing + later.missing,
            (self.first_missing + later.first_missing)[: TALLY_SIZE - LISTED],
            self.weightless + later.weightless,
            later.infinite if self.infinite is None else self.infinite,
        )

    def after(self, rows: int) -> "Tally":
        return self._replace(first_missing=tuple(rows + row for row in self.first_missing))

    def renumbered(self, rows: Sequence[int] | Integers) -> "Tally":
        if not self.missing and self.infinite is None:
            return self
        infinite = None if self.infinite is None else int(rows[self.infinite])
        return self._replace(first_missing=tuple(int(rows[row]) for row in self.first_missing), infinite=infinite)


def read_tally(entries: Integers, part: range) -> Tally:
    """From a block's tally of the rows in `part`."""
    values = entries.tolist()
    missing, infinite = values[MISSING], values[INFINITE] - 1 if values[INFINITE] else None
    listed = tuple(values[LISTED : LISTED + missing])
    return Tally(missing, listed, len(part) - values[KEPT] - missing, infinite).renumbered(part)


def usable_rows(rows: Rows) -> np.ndarray:
    usable: Any = (rows.codes >= 0).all(axis=0) if len(rows.codes) else np.ones(rows.size, bool)
    for variable in rows.variables:
        usable &= np.isfinite(variable.values)
    return usable if rows.weights is None else usable & (rows.weights > 0)
