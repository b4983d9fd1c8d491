"""The X box and the Y box as one table."""

import re

from kaiki.errors import DataError
from kaiki.tables.sheet import is_word

# The first that occurs sets the values apart, so that 1,200 on a line of its own stays whole.
_SEPARATORS = (r"[ ,、，;]*\r?\n", r"\t", r"\s*[、，;]\s*|,\s+", r"\s+", ",")


def joined(content: bytes) -> bytes:
    """The boxes arrive with a form feed between them. Each may begin with a name."""
    x, _, y = content.decode(errors="replace").partition("\f")
    xs, ys = _column(x, "x"), _column(y, "y")
    if len(xs) != len(ys):
        raise DataError("web.unequal_boxes", x=len(xs) - 1, y=len(ys) - 1)
    return "\n".join(map("\t".join, zip(xs, ys))).encode("utf-8-sig")


def _column(text: str, name: str) -> list[str]:
    # A blank first line is a missing value, and dropping it would pair the wrong rows.
    text = text.rstrip().rstrip(",、，;").lstrip(" ")
    separator = next((pattern for pattern in _SEPARATORS if re.search(pattern, text)), ",")
    values = re.split(separator, text) if text else []
    if any("\t" in value for value in values):
        raise DataError("web.table_in_box")
    return values if values and is_word(values[0]) else [name, *values]
