"""The fast way through a large text file: Polars reads what is plain, a block at a time.

It decides nothing. A cell that is not plain goes to the rules in `cells`, and a block with a row that is not
plain goes to the csv module, just as a small file does.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from kaiki.numeric.numbers import Numbers
from kaiki.numeric.threads import thread_count
from kaiki.tables.columns import SAMPLE_SIZE, Partial, Raw, cells_of
from kaiki.tables.dates import read_date
from kaiki.tables.labels import of_polars
from kaiki.tables.spelling import OTHER_MARK, grouped_digits

if TYPE_CHECKING:
    from kaiki.tables.grid import GridTable

T = TypeVar("T")
R = TypeVar("R")

_BLOCKS_AHEAD = 12
_DAY_FORMATS = {"ymd": "%Y-%m-%d", "dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y"}
_CLOCK_FORMATS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", "T%H:%M:%S%z", " %H:%M:%S%z")


class BlockReader:
    def __init__(self, table: "GridTable", numbers: Sequence[str], others: Sequence[str]) -> None:
        self._positions = {name: table.positions[name] for name in (*numbers, *others)}
        self._width = table.layout.cell_count
        self._separator = table.sheet.separator or ","
        self._marks = {name: table.style(name).mark for name in numbers}
        cells = {name: list(cells_of(table.head_cells(name), SAMPLE_SIZE)) for name in self._positions}
        self._types = {name: _plain_type(cells[name], self._marks.get(name)) for name in self._positions}
        self._formats = {name: _date_format(cells[name], table.known_order(name)) for name in others}
        self._is_usable = self._separator.isascii() and table.layout.width == self._width
        starts = [re.escape(table.sheet.head[line][0]) for line in table.layout.header]
        gap = re.escape(self._separator)
        self._odd_line = re.compile(
            rf'\n[ "]*(?:#(?![A-Z/0]+[!?A])|//|% |(?:[{gap} \t\r"]|　)*\n'.encode()
            + "".join(rf'|(?:\ufeff)?{start}[ "]*[{gap}\r\n]' for start in starts)
            .replace(r"\ufeff", "\ufeff")
            .encode()
            + b")"
        )

    def read(self, blocks: Iterator[tuple[Any, float]]) -> Iterator[tuple[Any, Any, int, float]]:
        """Each block, or else its columns and its count of rows; and the share of the file that is done."""

        def parse(item: tuple[Any, float]) -> tuple[Any, Any, int, float]:
            block, share = item
            frame = self._frame(block) if self._is_usable and isinstance(block, bytes) else None
            if frame is None:
                return block, None, 0, share
            return (
                None,
                {name: self._raw(name, frame[str(at)]) for name, at in self._positions.items()},
                len(frame),
                share,
            )

        return _ahead(parse, blocks)

    def _frame(self, block: bytes) -> pl.DataFrame | None:
        if self._separator == " ":
            block = _single_spaced(block)
        is_quoted = b'"' in block
        if self._separator == " " and (is_quoted or not block.isascii() or b"(" in block or b"[" in block):
            return None
        frame = self._parse(block, is_quoted, self._types)
        if frame is None and (frame := self._parse(block, is_quoted, {})) is not None:
            self._types = {
                name: kind
                for name, kind in self._types.items()
                if _casts(frame[str(self._positions[name])], kind)
            }
        if frame is None:
            return None
        is_proven = any(column.dtype.is_numeric() and not column.has_nulls() for column in frame)
        if (not is_proven or b"#" in block or b"%" in block or b"/" in block) and self._odd_line.search(
            b"\n" + block
        ):
            return None
        return frame

    def _parse(self, block: bytes, is_quoted: bool, types: dict[str, Any]) -> pl.DataFrame | None:
        schema: dict[str, Any] = dict.fromkeys(map(str, range(self._width)), pl.String)
        schema |= {str(self._positions[name]): kind for name, kind in types.items()}
        used = sorted(set(self._positions.values())) or [0]
        uses_commas = any(self._marks.get(name) == "," and kind == pl.Float64 for name, kind in types.items())
        if uses_commas and (b"." in block or self._separator == ","):
            return self._parse(block, is_quoted, {n: kind for n, kind in types.items() if kind != pl.Float64})
        # Polars notices a long row only when it reads every column, and a short one never.
        must_count = self._separator == " " or (len(used) < self._width and not is_quoted)
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self._separator,
                quote_char='"' if is_quoted else None,
                schema=schema,
                columns=used if must_count else None,
                decimal_comma=uses_commas,
            )
        except pl.exceptions.PolarsError:
            return None
        if must_count and _count(block, self._separator) != len(frame) * (self._width - 1):
            return None
        return None if is_quoted and _count(block, "\n") != len(frame) else frame

    def _raw(self, name: str, column: pl.Series) -> Raw:
        if column.dtype == pl.String:
            if name in self._marks:
                return _numbers_in_text(column, self._marks[name])
            return _dates_in_text(column, self._formats[name])
        if column.dtype == pl.Int64 and column.has_nulls():
            return np.ma.masked_array(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
        return Numbers(column.to_numpy(), typed=True)


def _plain_type(cells: Sequence[str], mark: str | None) -> Any:
    """What Polars can read a column as, to judge by its first cells."""
    text = "\n".join(cells)
    if text.strip() and re.fullmatch(r"(?:(?:0|-?[1-9][0-9]{0,18})?(?:\n|\Z))*+", text):
        return pl.Int64
    return pl.Float64 if mark and re.fullmatch(rf"[-+0-9eE{mark} \n]*", text) else pl.String


def _casts(column: pl.Series, kind: Any) -> bool:
    return column.cast(kind, strict=False).null_count() == column.null_count()


def _numbers_in_text(column: pl.Series, mark: str | None) -> Raw:
    text = column
    if mark:
        other = OTHER_MARK[mark]
        is_plain = text.str.contains(
            rf"^-?(?:{grouped_digits(mark)}|[0-9]+)(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?$"
        )
        text = text.str.replace_all(other, "", literal=True)
        text = (text if mark == "." else text.str.replace(",", ".", literal=True)).set(~is_plain, None)
    values = text.cast(pl.Float64 if mark else pl.Int64, strict=False).cast(pl.Float64)
    is_read = (values.abs() < 2.0**53).fill_null(False)  # longer integers keep their last digits by the rules
    numbers = Numbers(values.to_numpy(), typed=True)
    rest = column.set(is_read, None)
    return numbers if rest.null_count() == len(rest) else Partial(numbers, of_polars(rest))


def _date_format(cells: Sequence[str], order: str | None) -> str | None:
    """A format that reads the first date as the rules do."""
    cell = next(filter(None, cells), "")
    if (meant := read_date(cell, order or "ymd")) is None:
        return None
    for day, mark, clock in product({"ymd", order or "ymd"}, "-/.", _CLOCK_FORMATS):
        form = _DAY_FORMATS[day].replace("-", mark) + clock
        with suppress(ValueError):
            if read_date(datetime.strptime(re.sub(r"(?<=:\d\d)\.\d+", "", cell), form), "") == meant.astype(
                "M8[s]"
            ):
                return form.replace("%S", "%S%.f")
    return None


def _dates_in_text(column: pl.Series, form: str | None) -> Raw:
    if form:
        dates = column.str.to_datetime(form, time_unit="us", strict=False, cache=False)
        if dates.null_count() == column.null_count() and not (dates.dt.year() < 1000).any():
            return dates.to_numpy()
    return of_polars(column)


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _single_spaced(block: bytes) -> bytes:
    codes = np.frombuffer(block.translate(bytes.maketrans(b"\t\r", b"  ")), np.uint8)
    is_kept = codes != 32
    is_kept[1:] |= codes[:-1] > 32  # the first space after a cell
    return codes[is_kept].tobytes().replace(b" \n", b"\n")


def _ahead(function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """`function` of each item, in order, worked out in other threads a little before it is needed."""
    reader, workers = (
        ThreadPoolExecutor(1, "kaiki-read"),
        ThreadPoolExecutor(min(thread_count(), 4), "kaiki-parse"),
    )

    def work() -> "Future[R | None]":
        taken = reader.submit(next, items, None)
        return workers.submit(lambda: None if (item := taken.result()) is None else function(item))

    try:
        pending = deque(work() for _ in range(_BLOCKS_AHEAD))
        while (result := pending.popleft().result()) is not None:
            pending.append(work())
            yield result
    finally:
        reader.shutdown(wait=False, cancel_futures=True)
        workers.shutdown(cancel_futures=True)
