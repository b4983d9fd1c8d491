"""What the page may ask. A request holds the whole state of the page, so the server keeps none.

Columns are 0-based positions among the table's names, and lines are 0-based lines of its sheet.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0, le=10**9)]
Position = Annotated[int, Meta(ge=0, le=20_000)]


class Reading(Struct):
    """Options of `kaiki.read_table`."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    skip: int | None = None
    header: int | None = None
    footer: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    time_unit: str | None = None
    missing: str | None = None
    sideways: bool | None = None
    skip_invalid: bool | None = None
    keep_totals: bool | None = None


class Model(Struct):
    kind: Literal["line", "polynomial", "several", "trend", "equation", "formula", "shape", "describe"] = "line"
    x: Position | None = None
    y: Position | None = None
    predictors: list[Position] | None = None
    columns: list[Position] | None = None
    degree: int = 2
    intercept: bool = True
    trend: str | None = None
    equation: str = ""
    formula: str = ""
    shape: str = "circle"
    method: str | None = None
    robust: bool = False
    weighting: Literal["weights", "sigma", "counts"] | None = None
    weight: str | None = None
    by: Position | None = None
    level: float | None = None


class Request(Struct):
    lang: Literal["en", "ja"] = "en"
    name: Annotated[str, Meta(max_length=300)] = "data.txt"
    """What messages call the data. It is never opened."""
    origin: Literal["file", "example", "text", "boxes"] = "text"
    reading: Reading = msgspec.field(default_factory=Reading)
    edits: list[tuple[Count, Position, str | float]] = []
    """The line, the position in it and the new value of each cell that was typed in or dragged."""
    excluded: list[Count] = []
    """Lines."""
    model: Model = msgspec.field(default_factory=Model)
    predict: dict[str, str] = {}
    invert: str = ""
    first_line: Count = 0
    view: str | None = None
    switches: list[str] = []
    tab: Literal["result", "working", "diagnostics", "predict", "code"] = "result"
    derivation: bool = False
    download: Literal["html", "xlsx", "png", "svg", "data"] | None = None


def decode(body: bytes) -> tuple[Request, bytes]:
    """A body is one line of JSON and then the data's bytes."""
    line, _, content = body.partition(b"\n")
    return msgspec.json.decode(line, type=Request), content
