"""A text file's bytes as UTF-8, with lines that end in LF or CR LF."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from kaiki.errors import DataError, UsageError
from kaiki.tables.source import Source

PADDING = b"\x1a\0"
"""What DOS and some loggers leave at the end of a file."""

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252"]
_KEEP_ASCII = ("utf-8", "utf-8-sig", "cp932", "cp1252")
_LINES_DETECTED = 2000


class Decoder:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source = source
        self.encoding = _checked(encoding) if encoding else None
        """None for as long as the text has been ASCII."""

    def pieces(self, size: int) -> Iterator[tuple[bytes, int]]:
        """About `size` bytes at a time, and the position in the stored file."""
        line_end = None
        for piece, position in self._decoded(size):
            line_end = line_end or re.search(rb"\r+\n?|\n", piece)
            if line_end and line_end[0] not in (b"\n", b"\r\n"):
                # Excel for Mac ends lines with CR, and Python on Windows with CR CR LF.
                piece = piece.replace(b"\r", b"" if b"\n" in line_end[0] else b"\n")
            yield piece, position

    def _decoded(self, size: int) -> Iterator[tuple[bytes, int]]:
        decoder, is_first = None, True
        with self._source.open() as (stream, stored):
            try:
                while piece := stream.read(_to_line_end(stream, size) if stream is stored else size):
                    is_wide = is_first and b"\0" in piece.rstrip(PADDING)
                    if decoder or is_wide or not piece.isascii() or self.encoding not in (None, *_KEEP_ASCII):
                        self.encoding = self.encoding or self._detect(piece if is_wide else _words(piece))
                        decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                        piece = self._as_utf8(piece, decoder)
                    is_first = False
                    yield piece, stored.tell()
                if decoder:
                    decoder.decode(b"", True)
            except UnicodeError as error:
                raise self._bad_bytes(error) from None

    def _as_utf8(self, piece: bytes, decoder: codecs.IncrementalDecoder) -> bytes:
        is_unchanged = self.encoding in _KEEP_ASCII and piece.isascii() and not decoder.getstate()[0]
        # Files that were joined have a byte order mark at each joint.
        return piece if is_unchanged else decoder.decode(piece).replace("\ufeff", "").encode()

    def _detect(self, sample: bytes) -> str:
        import chardet

        found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
        if not found:
            raise DataError("tables.binary", file=self._source.name)
        return codecs.lookup(found).name

    def _bad_bytes(self, error: UnicodeError) -> DataError:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        near = before[-40:].rpartition(b"\n")[2].decode(str(self.encoding), "ignore")
        return DataError("tables.bad_bytes", file=self._source.name, encoding=self.encoding, near=near)


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError("tables.unknown_encoding", encoding=encoding) from None
    name = codecs.lookup(encoding).name
    return "cp932" if name == "shift_jis" else name  # what Windows calls Shift_JIS


def _words(text: bytes) -> bytes:
    """Each word beyond ASCII, once. chardet is made for prose: digits and 男, 女, 男, 女 lead it astray."""
    lines = [line for line in text.splitlines() if not line.isascii()][:_LINES_DETECTED]
    words = re.split(rb"[\x00-\x3f]+", b" ".join(lines))
    return b" ".join(word for word in dict.fromkeys(words) if not word.isascii())


def _to_line_end(stream: IO[bytes], size: int) -> int:
    """A size that ends with a line, which saves copying the block to cut it."""
    start = stream.tell()
    stream.seek(size, io.SEEK_CUR)
    size += len(stream.readline(size))
    stream.seek(start)
    return size
