"""Text files as sheets: their separator, and their rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from kaiki.errors import DataError, UsageError
from kaiki.tables.encoding import PADDING, Decoder
from kaiki.tables.options import Options
from kaiki.tables.sheet import Block, Row, Sheet, filled, is_value, is_word, main_width, spread
from kaiki.tables.source import Source

LONGEST_LINE = 1 << 24
SMALL_FILE = 1 << 20
"""Up to this size, the csv module is done before Polars could be imported."""
BLOCK_SIZE = 1 << 22
HEAD_LINES = 1000
TAIL_LINES = 100
_NAMING_LINES = 50  # titles and the header, which an even sample would miss

# Commas and spaces also occur within numbers and names, so they count for less. The first wins a tie.
_SEPARATORS = {"\t": 1.6, ";": 1.6, "|": 1.2, ",": 1.0, "，": 1.0, "、": 1.0, " ": 0.9}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|([^\W\d]\S*\s[(\[][^\d\s()\[\]][^\s]*[)\]](?!\S)|\S+)')
_END = "\x00"
_BRACKETED = re.compile(r"\s*(\w+\s*[=:]\s*)?[(\[]([-+\d. ]+(?:,[-+\d. ]+)+)[)\]],?\s*")


class TextSheet(Sheet):
    separator: str

    def __init__(self, source: Source, options: Options, small: int) -> None:
        self.source, self.name = source, source.name
        self._decoder = Decoder(source, options.encoding)
        self._tail_lines = TAIL_LINES + (options.footer or 0)
        start, whole = self._head(small, options.skip or 0)
        self._head_size = len(start)
        text = start.decode().rstrip(PADDING.decode())
        text = _without_brackets(text) if whole else text
        if re.search("[\x00-\x08]", text):
            raise DataError("tables.binary", file=self.name)
        declared = re.match(r'"?sep=(.)"?\1*\r?\n', text, re.IGNORECASE)
        self.separator = _given_separator(options) or (declared and declared[1]) or self._guess(text, options)
        self._width = 0
        if self.separator == " ":
            self._width = main_width(spread(self._rows(text)))[0]
        super().__init__(source.name, self._rows(text), whole)
        if declared:
            self.head[0] = []

    @property
    def encoding(self) -> str:
        return self._decoder.encoding or "utf-8"

    def _head(self, small: int, skip: int) -> tuple[bytes, bool]:
        """The first rows of a large file, or all of a small one, and whether that is all."""
        start = b""
        for block, _ in self._blocks(small + 1):
            start += block
            if len(start) > small and (count := count_byte(start, "\n")) > 2 * self._tail_lines + skip:
                rest = start.split(b"\n", min(HEAD_LINES + skip, count - self._tail_lines))[-1]
                return start[: _record_end(start, len(start) - len(rest))], False
        return start, True

    def rest(self) -> Iterator[Block]:
        skip, held = self._head_size, b""
        for block, share in self._blocks(BLOCK_SIZE):
            block, skip = block[skip:], max(skip - len(block), 0)
            if held and _last_lines(block, self._tail_lines):
                yield Block(held, share)
                held = b""
            held += block
        cut = _record_end(held, _last_lines(held, self._tail_lines))
        if cut:
            yield Block(held[:cut], 1.0)
        yield Block(held[cut:].rstrip(PADDING), 1.0, is_last=True)

    def split(self, text: bytes) -> list[Row]:
        return self._rows(text.decode())

    def _rows(self, text: str) -> list[Row]:
        rows: list[Row] = []
        with suppress(csv.Error):  # a cell too long to be one
            rows.extend(_split(chain(io.StringIO(text, newline=None), [_END]), self.separator, self._width))
        if not rows or rows[-1] != [_END]:
            start = "".join(rows[-1][-1:] if rows else ()).partition("\n")[0][:30]
            raise DataError("tables.open_quote", file=self.name, near=start)
        return rows[:-1]

    def _guess(self, text: str, options: Options) -> str:
        """The separator that yields the most rows of clean values."""
        lines = [line for line in text[:SMALL_FILE].splitlines()[options.skip :] if line.strip()]
        uncommented = [line for line in lines if line[0] != "#"] or lines
        sample = spread(uncommented)
        found = "".join(sample).replace("\t", " ").replace("\u3000", " ") + "\t"
        scores = {separator: _score(sample, separator) for separator in _SEPARATORS if separator in found}
        best = max(scores, key=scores.__getitem__)
        if best == "\t" and len({line.count("\t") for line in sample}) > 1:
            is_aligned = len({len(line.split()) for line in sample}) == 1 < len(sample[0].split())
            return " " if is_aligned else best
        sample = [*uncommented[:_NAMING_LINES], *sample[1:]]
        if (best == "," or best not in "".join(sample)) and _has_commas_only_in_numbers(sample):
            if _is_spaced(sample):
                return " "
            if best == "," and (line := next(filter(_splits_either_way, sample), None)):
                raise DataError("tables.spaces_or_commas", file=self.name, cell=line.strip())
        has_one_name = best == "," and "," not in lines[0] + sample[0]
        if has_one_name and all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in sample[1:]):
            if not options.decimal and all("," in line for line in sample[1:]):
                raise DataError("tables.one_or_two_columns", file=self.name, cell=sample[-1].strip())
            return "\t"
        return best

    def _blocks(self, size: int) -> Iterator[tuple[bytes, float]]:
        """The text as UTF-8, cut between rows, and the share of the file that has been read."""
        held, total = b"", max(self.source.size, 1)
        for piece, position in self._decoder.pieces(size):
            end = piece.rfind(b"\n") + 1
            if len(held) > LONGEST_LINE:
                raise DataError("tables.long_line", file=self.name, limit=LONGEST_LINE >> 20)
            if not end:
                held += piece
                continue
            block = held + piece[:end]
            cut = _record_end(block, len(block))
            held = block[cut:] + piece[end:]
            yield block[:cut], position / total
        yield held, 1.0


def _without_brackets(text: str) -> str:
    """Points typed as (1, 2), one to a line, and lists typed as x = [1, 2, 3]."""
    lines = text.splitlines()
    if not all(_BRACKETED.fullmatch(line) for line in lines if line.strip()):
        return text
    return "\n".join(_BRACKETED.sub(r"\1\2", line) for line in lines)


def _given_separator(options: Options) -> str | None:
    separator = _SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n\x00'):
        raise UsageError("tables.bad_separator", separator=separator)
    return separator


def _split(lines: Iterator[str], separator: str, width: int = 0) -> Iterator[Row]:
    if separator == " ":
        return (_spaced_cells(line, width) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _spaced_cells(line: str, width: int) -> Row:
    """A name may hold a space if it is quoted, ends in a unit, or stands between wider gaps."""
    cells = ["".join(cell) for cell in _SPACED_CELL.findall(line)] if re.search(r'["(\[]', line) else line.split()
    if len(cells) > width > 1 and len(apart := re.split(r"\s\s+", line.strip())) == width:
        return cells if cells[0].endswith((":", "#")) else apart
    return cells


def _score(lines: Row, separator: str) -> float:
    rows: list[Row] = []
    for line in lines:
        with suppress(csv.Error):
            row = next(_split(iter([line]), separator))
            # Spaces in a line that has another separator are more likely part of a name.
            if separator != " " or not re.search("[\t,;]", line) or all(map(is_value, filled(row))):
                rows.append(row)
    width, weight = main_width(rows)
    return weight * (_SEPARATORS[separator] if width > 1 else 0.8)


def _has_commas_only_in_numbers(lines: Row) -> bool:
    cells = [cell for line in lines for cell in line.split() if "," in cell]
    return bool(cells) and all(is_value(cell) and cell[-1] != "," for cell in cells)


def _is_spaced(lines: Row) -> bool:
    """Whether spaces set apart two numbers that hold commas, or a name for each column."""
    rows = [line.split() for line in lines]
    width, _ = main_width(rows)
    has_names = width > 1 and any(len(row) == width and all(map(is_word, row)) for row in rows)
    return has_names or any(sum("," in cell for cell in row) > 1 for row in rows)


def _splits_either_way(line: str) -> bool:
    """Tokyo 1,200 is a label and a number whether the space or the comma sets them apart."""
    return "," in line and len(line.split()) > 1 and not all(map(is_value, line.split(",")))


def count_byte(text: bytes, character: str, end: int | None = None) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8)[:end] == ord(character)))


def _last_lines(block: bytes, count: int) -> int:
    """Where the last `count` lines start, or 0 if there are no more than that."""
    position = len(block)
    for _ in range(count + 1):
        position = block.rfind(b"\n", 0, max(position, 0))
    return position + 1


def _record_end(block: bytes, position: int) -> int:
    """`position`, which starts a line, or the start of the row if that line is within a quoted cell."""
    if b'"' not in block:
        return position
    start, quotes = position, count_byte(block, '"', position)
    while quotes % 2 and start and position - start < 1 << 17:
        end, start = start, block.rfind(b"\n", 0, start - 1) + 1
        quotes -= block.count(b'"', start, end)
    return position if quotes % 2 or not start else start
