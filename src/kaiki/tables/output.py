"""Writes files whole or not at all, and never over an input."""

import csv
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.tables.labels import can_use_polars, factorize
from kaiki.tables.table import Labels

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = "str | os.PathLike[str]"
Columns: TypeAlias = Mapping[str, Any]
"""Arrays, lists or `Labels` of one length. NaN and None are written as blanks."""

_CELLS_WORTH_POLARS = 100_000
_FORMULA = r"^[\s]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^(?:[-+]?[0-9.,]*(?:[eE][-+]?[0-9]+)?%?)$"


def check_target(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raises if the file could not, or must not, be written. Call it before long work."""
    if os.path.exists(path):
        if any(os.path.exists(source) and os.path.samefile(path, source) for source in inputs):
            raise UsageError("tables.over_input", path=os.fspath(path))
        if not os.path.isfile(path):
            raise DataError("tables.not_a_file", path=os.fspath(path))
    elif not os.path.isdir(os.path.dirname(path) or "."):
        raise DataError("tables.no_folder", path=os.fspath(path))


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only if the block ends well."""
    check_target(path, inputs)
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".kaiki-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                open(target, "ab").close()  # a read-only file stays as it is
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield file
        os.replace(draft, target)
    except OSError as error:
        raise DataError("tables.cannot_write", path=os.fspath(path), reason=error.strerror or error) from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def write_rows(path: Path, batches: Iterable[Columns], inputs: Iterable[Path] = ()) -> None:
    """Streams batches of named columns to a .csv or .parquet file."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in (".csv", ".parquet"):
        raise UsageError("tables.bad_output", path=os.fspath(path))
    with whole_file(path, inputs) as file:
        (write_csv if suffix == ".csv" else _write_parquet)(file, iter(batches))


def write_csv(file: IO[bytes], batches: Iterator[Columns], mark: bool = True) -> None:
    """Excel needs a byte-order mark to read UTF-8. Other programs are better off without one."""
    first = next(batches, {})
    has_text = any(isinstance(cells, Labels) or np.asarray(cells[:1]).dtype.kind in "OUT" for cells in first.values())
    if mark and (has_text or not "".join(first).isascii()):
        file.write("\ufeff".encode())
    _write_lines(file, [[_inert(name) for name in first]])
    for batch in chain([first], batches):
        columns = {name: _safe(cells) for name, cells in batch.items()}
        if sum(map(_length, columns.values())) > _CELLS_WORTH_POLARS and can_use_polars():
            to_polars(columns).write_csv(file, include_header=False)
        else:
            _write_lines(file, zip(*map(_listed, columns.values())))


def _write_lines(file: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    file.write(text.getvalue().encode())


def _write_parquet(file: IO[bytes], batches: Iterator[Columns]) -> None:
    """Batches wait on disk, because a column's type isn't known until all of them have been seen."""
    from tempfile import TemporaryDirectory

    import polars as pl

    with TemporaryDirectory(prefix="kaiki-") as folder:
        parts = []
        try:
            for number, batch in enumerate(batches):
                to_polars(batch).write_parquet(part := os.path.join(folder, str(number)), compression="lz4")
                parts.append(pl.scan_parquet(part, glob=False))
            pl.concat(parts or [pl.LazyFrame()], how="vertical_relaxed").sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error).partition("\n")[0]) from None


def to_polars(columns: Columns) -> "pl.DataFrame":
    import polars as pl

    def series(name: str, cells: Any) -> pl.Series:
        if isinstance(cells, Labels):
            return series(name, [*cells.levels, None]).gather(cells.codes)
        is_native = isinstance(cells, np.ndarray) and cells.dtype.kind != "O"
        made = pl.Series(name, cells if is_native else list(cells), strict=False)
        return made.fill_nan(None) if made.dtype.is_float() else made

    return pl.DataFrame([series(name, cells) for name, cells in columns.items()])


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and re.search(_FORMULA, cell) and not re.fullmatch(_HARMLESS, cell)
    return "'" + cell if is_formula else cell


def _safe(cells: Any) -> Any:
    if isinstance(cells, np.ndarray) and cells.dtype.kind not in "OUT":
        return cells
    if not isinstance(cells, Labels) and str not in set(map(type, _listed(cells))):
        return cells
    codes, levels = cells if isinstance(cells, Labels) else factorize(cells)
    return Labels(codes, [_inert(level) for level in levels])


def _length(cells: Any) -> int:
    return len(cells.codes if isinstance(cells, Labels) else cells)


def _listed(cells: Any) -> list[Any]:
    if isinstance(cells, Labels):
        levels = [*cells.levels, None]
        cells = [levels[code] for code in cells.codes]
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return [str(cell).lower() if isinstance(cell, bool) else cell if cell == cell else None for cell in cells]
