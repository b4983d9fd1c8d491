"""The options that settle how FILE is read."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple

import click

from kaiki.cli.progress import progress_bar
from kaiki.tables import Table, read_table
from kaiki.tables.options import CHOICES, Options

_COUNT = click.IntRange(min=0)
_OPTIONS: dict[str, dict[str, Any]] = {
    "--encoding": {"metavar": "NAME", "help": "Text encoding, such as utf-8, cp932 or cp1252."},
    "--separator": {"metavar": "CHAR", "help": "What sets cells apart: a character, tab or space."},
    "--sheet": {"metavar": "SHEET", "help": "A workbook's sheet, by name or position."},
    "--skip": {"type": _COUNT, "metavar": "N", "help": "Rows above the header."},
    "--header": {"type": _COUNT, "metavar": "N", "help": "Rows that the header takes; 0 for none."},
    "--footer": {"type": _COUNT, "metavar": "N", "help": "Rows below the data."},
    "--names": {"metavar": "A,B,C", "help": "Names for the columns."},
    "--sideways/--upright": {"default": None, "help": "Whether each variable is a row or a column."},
    "--keep-totals": {"is_flag": True, "help": "Read a row of totals or means as data."},
    "--decimal": {"type": click.Choice(CHOICES["decimal"]), "help": "The decimal mark."},
    "--missing": {
        "multiple": True,
        "metavar": "TEXT",
        "help": "A word or number that means a missing value.",
    },
    "--skip-invalid": {"is_flag": True, "help": "Skip rows with a cell such as <0.5."},
    "--date-order": {
        "type": click.Choice(CHOICES["date_order"]),
        "help": "How to read 01/02/2024; none keeps 20240102 a number.",
    },
    "--time-unit": {"type": click.Choice(CHOICES["time_unit"]), "help": "Unit of dates.  [default: days]"},
    "--time-origin": {"metavar": "DATE", "help": "The date that is 0.  [default: the earliest]"},
}


class Reading(NamedTuple):
    options: Mapping[str, Any]

    def open(self, file: str, **more: Any) -> Table:
        return read_table(file, **self.options, **more)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the reader's options. The command receives them as one argument, `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in Options._fields if name != "axes"}
        with progress_bar():
            command(reading=Reading(options), **arguments)

    for flag, settings in reversed(_OPTIONS.items()):
        gathered = click.option(flag, **settings)(gathered)
    return gathered
