"""Where a file's bytes come from: a path, a glob, a stream or memory, compressed or not."""

import glob
import io
import os
import re
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from kaiki.errors import DataError

_LARGEST_STREAM_IN_MEMORY = 1 << 24


class Source:
    """Bytes that can be read any number of times."""

    def __init__(self, name: str, content: str | bytes) -> None:
        self.name = name
        self.content = content
        """A path, or the bytes themselves."""

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else os.path.getsize(self.content)

    def start(self, count: int) -> bytes:
        with self.open() as (stream, _):
            return stream.read(count)

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The unpacked bytes, and the stored bytes, whose position shows the progress."""
        try:
            content = self.content
            with io.BytesIO(content) if isinstance(content, bytes) else open(content, "rb") as stored:
                is_gzip = stored.read(2) == b"\x1f\x8b"
                stored.seek(0)
                if is_gzip:
                    yield from self._unpack(stored)
                else:
                    yield stored, stored
        except OSError as error:
            raise DataError("tables.cannot_read", file=self.name, reason=error.strerror or error) from None

    def _unpack(self, stored: IO[bytes]) -> Iterator[tuple[Any, IO[bytes]]]:
        import gzip
        import zlib

        try:
            yield gzip.GzipFile(fileobj=stored), stored
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise DataError("tables.damaged", file=self.name) from None


def find_sources(given: Any) -> list[Source]:
    if isinstance(given, bytes):
        return [Source("<data>", given)]
    if hasattr(given, "read"):
        return [_keep(given, str(getattr(given, "name", "<data>")))]
    path = os.fsdecode(given)
    if path == "-":
        return [_keep(sys.stdin.buffer, "<stdin>") if sys.stdin else Source("<stdin>", b"")]
    if os.path.isdir(path):
        raise DataError("tables.is_folder", file=path, pattern=os.path.join(path, "*.csv"))
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe can be read only once
        with open(path, "rb") as stream:
            return [_keep(stream, path)]
    pattern = os.path.expanduser(path)
    matches = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
    matches.sort(key=_natural)
    if not (files := [Source(match, os.path.abspath(match)) for match in matches if os.path.isfile(match)]):
        raise DataError("tables.no_file", file=path[:200])
    return files


def _natural(path: str) -> list[str]:
    """Puts part2 before part10."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", path)]


def _keep(stream: Any, name: str) -> Source:
    """A stream's bytes, in a temporary file if there are many."""

    def pieces() -> Iterator[bytes]:
        while piece := stream.read(1 << 20):
            yield piece.encode() if isinstance(piece, str) else piece

    held, rest = bytearray(), pieces()
    for piece in rest:
        held += piece
        if len(held) > _LARGEST_STREAM_IN_MEMORY:
            break
    else:
        return Source(name, bytes(held))
    from tempfile import mkstemp

    handle, path = mkstemp(prefix="kaiki-")
    source = Source(name, path)
    weakref.finalize(source, os.remove, path)
    with open(handle, "wb") as file:
        file.write(held)
        file.writelines(rest)
    return source
