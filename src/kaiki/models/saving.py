"""The file of a saved model: versioned JSON, with a checksum, that is read as data and never evaluated."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from kaiki.errors import DataError
from kaiki.formula.expression import arithmetic
from kaiki.formula.syntax import Node, parse
from kaiki.models.inference import Goodness, Regression, checked_level
from kaiki.models.weights import UNWEIGHTED, Weighting
from kaiki.numeric.lanes import Floats
from kaiki.tables.output import Path, whole_file

T = TypeVar("T")

FORMAT, VERSION = "kaiki-model", 1
MOST_BYTES = 1 << 29


class Fields:
    """A JSON object whose values are checked as they are taken. Within `opened`, a failure is a clear error."""

    def __init__(self, values: Any) -> None:
        self.values = checked(values, dict)

    def get(self, name: str, kind: type[T]) -> T:
        return checked(self.values[name], kind)

    def listed(self, name: str, kind: type[T]) -> list[T]:
        return [checked(item, kind) for item in self.get(name, list)]

    def part(self, name: str) -> "Fields":
        return Fields(self.values[name])

    def array(self, name: str, *shape: int) -> Floats:
        """null is NaN. A length of −1 may be any."""
        array = np.array(self.values[name], np.float64)
        if array.ndim != len(shape) or any(want not in (-1, got) for want, got in zip(shape, array.shape)):
            raise ValueError(name)
        return array

    def tree(self, name: str) -> Node:
        return read_tree(self.get(name, str), self.listed("columns", str))

    def level(self) -> float:
        return checked_level(self.get("level", float))

    def weighting(self) -> Weighting:
        for kind in ("weights", "sigma", "counts"):
            if kind in self.values:
                return Weighting(kind, self.tree(kind))
        return UNWEIGHTED

    def axes(self) -> dict[str, Any]:
        from kaiki.tables.time_axis import TimeAxis

        return {name: TimeAxis.from_dict(axis) for name, axis in self.get("axes", dict).items()}

    def goodness(self) -> Goodness:
        saved, kinds = self.part("goodness"), Goodness.__annotations__
        return Goodness(*(saved.get(name, kind) for name, kind in kinds.items()))


def checked(value: Any, kind: type[T]) -> T:
    if kind is float and (value is None or type(value) is int):
        value = float("nan" if value is None else value)
    if type(value) is not kind:
        raise TypeError(kind)
    return value


def read_tree(text: str, columns: Iterable[str]) -> Node:
    """`columns` are the names that stay names, even if they are pi or e."""
    return arithmetic(parse(text), columns)


def shared_entries(model: Regression) -> dict[str, Any]:
    """What every kind of file holds. `terms` is there for people and other programs to read."""
    kind, tree = model.weighting
    return {
        "terms": [{"name": t.name, "estimate": t.estimate, "std_error": t.std_error} for t in model.terms()],
        "goodness": model.goodness,
        "columns": list(dict.fromkeys([*model.predictors, model.response, *model.weighting.columns])),
        "level": model.level,
        "axes": model.axes,
    } | ({kind: str(tree)} if kind else {})


def write_model(path: Path, kind: str, entries: Mapping[str, Any], inputs: Any = ()) -> None:
    """`entries` are strict JSON values."""
    content = {"format": FORMAT, "version": VERSION, "kind": kind, **entries}
    lines = [
        f'  "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}'
        for key, value in (content | {"checksum": checksum(content)}).items()
    ]
    with whole_file(path, inputs) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def checksum(content: Mapping[str, Any]) -> str:
    """Of the values and not their layout, so that it survives reformatting."""
    values = json.loads(json.dumps(content), parse_int=float)
    return f"{zlib.crc32(json.dumps(values, sort_keys=True).encode()):08x}"


@contextmanager
def opened(path: Path) -> Iterator[Fields]:
    """The file's fields. Whatever goes wrong while they are being decoded is reported as damage."""
    name, content = os.fspath(path), _content(path)
    try:
        fields = Fields(json.loads(content))
        if fields.values.get("format") != FORMAT:
            raise DataError("saving.not_a_model", path=name)
        if fields.get("version", int) > VERSION:
            raise DataError("saving.newer", path=name, version=fields.get("version", int), known=VERSION)
        if fields.values.pop("checksum") != checksum(fields.values):
            raise ValueError("checksum")
        with np.errstate(all="ignore"):
            yield fields
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
        if isinstance(error, DataError) and error.message.key.startswith("saving."):
            raise
        key = "saving.damaged" if FORMAT.encode() in content[:4096] else "saving.not_a_model"
        raise DataError(key, path=name) from None


def _content(path: Path) -> bytes:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MOST_BYTES:
                raise DataError("saving.not_a_model", path=os.fspath(path))
            return file.read(MOST_BYTES)
    except OSError as error:
        raise DataError("saving.cannot_read", path=os.fspath(path), reason=error.strerror) from None
