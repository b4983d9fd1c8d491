"""One call of the library, which can be run, or written out as a command or as Python."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

import kaiki
from kaiki.results.base import Result
from kaiki.tables import Table

_COMMANDS = {
    "fit": "fit",
    "fit_formula": "fit",
    "fit_groups": "fit",
    "fit_trendline": "trend",
    "fit_curve": "curve",
    "geometry.fit_shape": "shape",
    "geometry.fit_groups": "shape",
    "describe": "describe",
}
_LINE_WIDTH = 72


class Recipe(NamedTuple):
    function: str
    options: Mapping[str, Any]
    subject: str | None = None
    """What comes before the data: a formula, an equation or a shape."""

    @property
    def is_shape(self) -> bool:
        return _COMMANDS[self.function] == "shape"

    def adding(self, **options: Any) -> "Recipe":
        given = {name: value for name, value in options.items() if value is not None}
        return self._replace(options={**self.options, **given})

    def run(self, table: Table) -> Result:
        subject = [] if self.subject is None else [self.subject]
        return attrgetter(self.function)(kaiki)(*subject, **{self._data_argument: table}, **self.options)

    def python(self, file: str, reading: Mapping[str, Any]) -> str:
        subject = [] if self.subject is None else [_literal(self.subject)]
        read = _call("data = kaiki.read_table", [_literal(file)], reading)
        fit = _call(f"result = kaiki.{self.function}", [*subject, f"{self._data_argument}=data"], self.options)
        return f"import kaiki\n\n{read}\n{fit}\nprint(result)"

    def command(self, file: str, reading: Mapping[str, Any]) -> str:
        """Quoted for the shell of this machine, which is the user's."""
        places = [os.path.join(".", file) if file.startswith("-") else file]
        if self.subject is not None:
            places.insert(not self.is_shape, " " * self.subject.startswith("-") + self.subject)
        flags = [word for name, value in {**self.options, **reading}.items() for word in self._flags(name, value)]
        words = ["kaiki", _COMMANDS[self.function], *places, *flags]
        if os.name == "nt":
            return subprocess.list2cmdline(words)
        return " ".join(word if word.isalnum() else shlex.quote(word) for word in words)

    @property
    def _data_argument(self) -> str:
        return "points" if self.is_shape else "data"

    def _flags(self, name: str, value: Any) -> Iterator[str]:
        if name == "columns":
            name, value = (name, ",".join(map(str, value))) if self.is_shape else ("x", value)
        flag = f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")
        if isinstance(value, bool):
            yield flag if value else "--upright" if name == "sideways" else f"--no-{name}"
            return
        for item in value if isinstance(value, list) else [] if value is None else [value]:
            yield from (flag, str(item))


def _call(start: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    arguments = [*arguments, *(f"{name}={_literal(value)}" for name, value in options.items())]
    line = f"{start}({', '.join(arguments)})"
    return line if len(line) <= _LINE_WIDTH else f"{start}(\n" + "".join(f"    {a},\n" for a in arguments) + ")"


def _literal(value: Any) -> str:
    return repr(value) if isinstance(value, bool | None) else json.dumps(value, ensure_ascii=False)
