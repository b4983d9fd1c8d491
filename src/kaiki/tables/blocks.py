"""The fast way through a large text file: Polars reads what is plain, a block at a time.

It decides nothing. A cell that is not plain goes to the rules in `cells`, and a block with a row that is not
plain goes to the csv module, just as a small file does.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from kaiki.numeric.numbers import Numbers
from kaiki.numeric.threads import thread_count
from kaiki.tables.columns import Raw
from kaiki.tables.sheet import Block, Row
from kaiki.tables.spelling import ABSENT
from kaiki.tables.text import count_byte
from kaiki.tables.vectorised import date_format, dates_in_text, numbers_in_text

T = TypeVar("T")
R = TypeVar("R")

_BLOCKS_AHEAD = 24


class Wanted(NamedTuple):
    """A column to read."""

    position: int
    first_cells: Sequence[str]
    mark: str | None
    order: str | None


class _Plan(NamedTuple):
    """The types that Polars is asked for, by position, and the spellings of a blank that have been met."""

    types: Mapping[int, Any] = {}
    blanks: frozenset[str] = frozenset()


class BlockReader:
    def __init__(
        self,
        wanted: Mapping[str, Wanted],
        numbers: Sequence[str],
        width: int,
        separator: str,
        header: Sequence[Row],
    ) -> None:
        self._wanted, self._numbers, self._width, self._separator = wanted, numbers, width, separator
        self._formats = {name: date_format(it.first_cells, it.order) for name, it in wanted.items()}
        self._plan = self._planned({it.position: it.first_cells for it in wanted.values()}, _Plan())
        self._odd_line = _odd_line(separator, header)

    def read(self, blocks: Iterator[Block], keeps_text: Callable[[bytes], bool]) -> Iterator[Block]:
        """The blocks, each with its columns if it was plain."""

        def with_columns(block: Block) -> Block:
            frame = None if block.is_last else self._frame(block.text)
            if frame is None:
                return block
            columns = {name: self._raw(name, frame[str(it.position)]) for name, it in self._wanted.items()}
            if self._has_odd_line(block.text, columns.values()):
                return block
            text = block.text if keeps_text(block.text) else b""
            return block._replace(text=text, columns=columns, row_count=len(frame))

        return _ahead(with_columns, blocks)

    def _frame(self, text: bytes) -> pl.DataFrame | None:
        if self._separator == " ":
            if not text.isascii() or any(sign in text for sign in b'"(['):
                return None
            text = _single_spaced(text)
        elif b'"' in text and b" " in text and f'{self._separator} "'.encode() in text:
            return None  # Polars would not see a quote after a space
        frame = self._parse(text, self._plan)
        if frame is None:
            if (frame := self._parse(text, _Plan())) is None:
                return None
            cells = {at: frame[str(at)].drop_nulls().to_list() for at in self._plan.types}
            self._plan = self._planned(cells, self._plan)
        return frame

    def _has_odd_line(self, text: bytes, columns: Iterable[Raw]) -> bool:
        """The search is slow, and a number in every row shows that none is blank or a header."""
        is_proven = any(isinstance(raw, Numbers) and not np.isnan(raw.values).any() for raw in columns)
        return (not is_proven or b"#" in text) and bool(self._odd_line.search(b"\n" + text))

    def _planned(self, cells: Mapping[int, Sequence[str]], old: _Plan) -> _Plan:
        """A plan that would have read these cells."""
        types: dict[int, Any] = {}
        blanks = set(old.blanks)
        for column in self._wanted.values():
            if column.position in cells:
                text = "\n".join(cell for cell in cells[column.position] if cell not in ABSENT)
                blanks |= ABSENT.intersection(cells[column.position]) - {""}
                is_whole = text and re.fullmatch(r"(?:(?:0|-?[1-9][0-9]{0,18})(?:\n|\Z))++", text)
                if is_whole and old.types.get(column.position) != pl.Float64:
                    types[column.position] = pl.Int64
                elif column.mark and re.fullmatch(rf"(?: *[-+0-9eE{column.mark}]*+(?:\n|\Z))*+", text):
                    types[column.position] = pl.Float64
        return _Plan(types, frozenset(blanks))

    def _parse(self, text: bytes, plan: _Plan) -> pl.DataFrame | None:
        marks = {it.mark for it in self._wanted.values() if plan.types.get(it.position) == pl.Float64}
        could_mix_marks = "." in marks or self._separator == "," or b"." in text
        if "," in marks and could_mix_marks:  # Polars would take either
            plan, marks = _Plan(), set()
        last = self._width - 1
        used = sorted({last, *(column.position for column in self._wanted.values())})
        is_quoted = b'"' in text
        # Polars notices a long row only when it reads every column, and a short one never.
        must_count = self._separator == " " or (len(used) < self._width and not is_quoted)
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                separator=self._separator,
                quote_char='"' if is_quoted else None,
                schema={str(at): plan.types.get(at, pl.String) for at in range(self._width)},
                columns=used if must_count else None,
                null_values=sorted(plan.blanks) or None,
                decimal_comma="," in marks,
            )
        except pl.exceptions.PolarsError:
            return None
        if must_count and not self._is_even(text, frame[str(last)]):
            return None
        return None if is_quoted and count_byte(text, "\n") != len(frame) else frame

    def _is_even(self, text: bytes, last_column: pl.Series) -> bool:
        """Whether every line has all its cells. A count is enough, unless a short line could hide a long one."""
        line = (self._separator * (self._width - 1) + "\n").encode()
        if last_column.has_nulls():
            return text.translate(None, bytes(set(range(256)) - set(line))) == line * len(last_column)
        return count_byte(text, self._separator) == (self._width - 1) * len(last_column)

    def _raw(self, name: str, column: pl.Series) -> Raw:
        if column.dtype == pl.String:
            if name in self._numbers:
                return numbers_in_text(column, self._wanted[name].mark)
            return dates_in_text(column, self._formats[name])
        if column.dtype == pl.Int64 and column.has_nulls():
            return np.ma.masked_array(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
        return Numbers(column.to_numpy(), typed=True)


def _odd_line(separator: str, header: Sequence[Row]) -> re.Pattern[bytes]:
    """Finds a line that may not be data, with the line end before it."""
    gap = re.escape(separator)
    comment, blank = "#(?![A-Z/0]+[!?A])", rf'(?:[{gap} \t\r"]|　)*\n'
    repeats = [rf'{re.escape(row[0])}[ "]*[{gap}\r\n]' for row in header]
    starts = "|".join([comment, blank, *repeats])
    return re.compile(f'\n[ "]*(?:{starts})'.encode())


def _single_spaced(text: bytes) -> bytes:
    codes = np.frombuffer(text.translate(bytes.maketrans(b"\t\r", b"  ")), np.uint8)
    is_kept = codes != ord(" ")
    is_kept[1:] |= codes[:-1] > ord(" ")  # the first space after a cell
    return (text if is_kept.all() and b"\t" not in text else codes[is_kept].tobytes()).replace(b" \n", b"\n")


def _ahead(function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """`function` of each item, in order, worked out in other threads a little before it is needed."""
    lock, numbers = threading.Lock(), count()
    results: dict[int, Future[R | None]] = {}

    def work() -> None:
        try:
            with lock:
                result = results.setdefault(next(numbers), Future())
                item = next(items, None)
            result.set_result(None if item is None else function(item))
        except BaseException as error:
            result.set_exception(error)

    workers = ThreadPoolExecutor(min(thread_count() + 1, 4), "kaiki-read")
    try:
        for _ in range(_BLOCKS_AHEAD):
            workers.submit(work)
        for number in count():
            if (result := results.setdefault(number, Future()).result()) is None:
                return
            del results[number]
            workers.submit(work)
            yield result
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
