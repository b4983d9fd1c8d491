"""Which file a suffix means, and the writing of it. Each format is loaded only when it is asked for."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from kaiki.errors import UsageError

FilePath: TypeAlias = str | PathLike[str]

PICTURES = (".png", ".svg", ".pdf")
REPORTS = (".html", ".md", ".tex", ".xlsx")
TABLES = (".csv", ".parquet")


def checked_path(path: object) -> FilePath:
    if not isinstance(path, str | PathLike):
        raise UsageError("display.bad_path", value=repr(path))
    return path


def suffix_of(path: FilePath, allowed: Sequence[str]) -> str:
    suffix = Path(checked_path(path)).suffix.lower()
    if suffix not in allowed:
        raise UsageError("display.bad_suffix", path=str(path), suffixes=list(allowed))
    return suffix
