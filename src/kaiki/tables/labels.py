"""Turns a column into codes and levels."""

import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaiki.tables.table import Labels

_WORTH_POLARS = 200_000
_forked_with_polars: list[bool] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forked_with_polars.append("polars" in sys.modules))


def can_use_polars() -> bool:
    """Polars hangs in a process that was forked after it had started its threads."""
    return not any(_forked_with_polars)


def factorize(cells: Any) -> Labels:
    """The distinct values of an array or a list, as they are."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iub" and len(cells):
        return _of_integers(cells)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f" and len(cells) and _are_whole(cells):
        return _of_integers(cells.astype(np.int64))
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fMm":
        levels, codes = np.unique(cells, return_inverse=True)
        return Labels(codes, levels.tolist() if cells.dtype.char in "dg" else list(levels))
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    if len(cells) > _WORTH_POLARS and can_use_polars() and set(map(type, cells)) <= {str, type(None)}:
        import polars as pl

        return of_polars(pl.Series(cells, dtype=pl.String))
    try:
        positions = {cell: position for position, cell in enumerate(dict.fromkeys(cells))}
    except TypeError:  # cells that hold lists or the like
        return factorize([cell if cell.__hash__ else str(cell) for cell in cells])
    return Labels(np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), list(positions))


def of_polars(series: Any) -> Labels:
    """The distinct values of a Polars column of text."""
    import polars as pl

    is_coded = isinstance(series.dtype, pl.Categorical | pl.Enum)
    coded = series if is_coded else series.cast(pl.Categorical(pl.Categories.random()))
    codes = coded.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    codes, used = _of_integers(codes)
    if coded.has_nulls():
        codes, used = codes - 1, used[1:]
    examples = np.zeros(len(used) + 1, np.int64)  # a row with each level, and one for the blanks
    examples[codes] = np.arange(len(codes))
    return Labels(codes, coded.gather(examples[:-1]).cast(pl.String).to_list())


def _are_whole(values: NDArray[Any]) -> bool:
    return bool(float(np.abs(values).max()) < 2**53 and (values == np.floor(values)).all())


def _of_integers(values: NDArray[Any]) -> Labels:
    lowest, highest = (int(values.min()), int(values.max())) if len(values) else (0, 0)
    if highest - lowest > 4 * len(values) or highest >= 2**63:
        levels, inverse = np.unique(values, return_inverse=True)
        return Labels(inverse, levels.tolist())
    offsets: NDArray[Any] = values.astype(np.int64, copy=False)
    offsets = offsets - lowest if lowest else offsets
    present = np.zeros(highest - lowest + 1, bool)
    present[offsets] = True
    codes = offsets if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[offsets]
    return Labels(codes, (np.flatnonzero(present) + lowest).astype(values.dtype).tolist())


def relabel(labels: Labels, rename: Callable[[Any], Any]) -> Labels:
    """Each level renamed. Those that become None are blank, and those that become equal are merged."""
    renamed = list(map(rename, labels.levels))
    levels = [level for level in dict.fromkeys(renamed) if level is not None]
    if len(levels) == len(renamed):
        return Labels(labels.codes, renamed)
    positions = {level: position for position, level in enumerate(levels)}
    codes = np.array([*(positions.get(level, -1) for level in renamed), -1], np.int32)
    return Labels(codes[labels.codes], levels)
