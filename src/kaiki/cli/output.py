"""The options that say what to do with a result, and the doing of it."""

import codecs
import functools
import os
import sys
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from kaiki.errors import UsageError
from kaiki.render.formats import PICTURES, REPORTS, TABLES, suffix_of
from kaiki.tables.output import check_target, write_rows

if TYPE_CHECKING:
    from kaiki.results.base import Result

STANDARD_INPUT = "/dev/stdin"
"""With `kaiki fit - < data.csv`, it is data.csv."""

# For consoles, such as CP932 and ASCII ones, that lack these signs.
_SPELLINGS = {
    **dict(zip("⎡⎢⎣⎤⎥⎦⋮⋱−–×·÷≈∼“”ᵀ∂‖", '[[[]]]:.--**/~~""\'d|')),
    **{sign: f"^{power}" for power, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "\u0304": "bar",
    "\u0302": "hat",
    "Σ": "sum ",
    "√": "sqrt",
    "⋯": "...",
    "β": "beta",
    "χ": "chi",
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "→": "->",
    "⇒": "=>",
    "⁻": "^-",
    "σ": "sigma",
}


class Outputs(NamedTuple):
    json: bool = False
    explain: bool = False
    derivation: bool = False
    plot: str | None = None
    plot_kind: str | None = None
    report: str | None = None
    output: str | None = None
    save: str | None = None
    """Only where the command has `save_option`."""

    def paths(self) -> list[str]:
        return [path for path in (self.plot, self.report, self.output, self.save) if path is not None]


_OPTIONS = (
    click.option("--json", is_flag=True, help="Print the result as JSON, at full precision."),
    click.option("--explain", is_flag=True, help="Show the working, step by step."),
    click.option("--derivation", is_flag=True, help="Show the working, and why its formulas hold."),
    click.option("--plot", metavar="FILE", help="Draw a picture: .png, .svg or .pdf."),
    click.option("--plot-kind", metavar="KIND", help="Which picture. An unknown kind lists those that apply."),
    click.option("--report", metavar="FILE", help="Write a report: .html, .md, .tex or .xlsx."),
    click.option("--output", metavar="FILE", help="Write the table of results: .csv or .parquet."),
)


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, checks them before the work starts, and passes them on as one `outputs` argument."""

    @functools.wraps(command)
    def checked(**arguments: Any) -> None:
        outputs = Outputs(*(arguments.pop(name, None) for name in Outputs._fields))
        _check(outputs)
        command(outputs=outputs, **arguments)

    for option in reversed(_OPTIONS):
        option(checked)
    return checked


def emit(result: "Result", outputs: Outputs) -> None:
    """Writes the files that were asked for, and prints the result."""
    shown = _json(result) if outputs.json else result.summary()
    if outputs.explain or (outputs.derivation and not outputs.report):
        shown += "\n\n" + result.explain(derivation=outputs.derivation)
    for path in outputs.paths():
        check_target(path, result.input_paths())
    if outputs.save is not None and not hasattr(result, "save"):
        raise UsageError("saving.many_fits")
    rows = result.output_rows() if outputs.output else ()  # a refusal comes before any file is written
    if outputs.plot:
        result.plot(outputs.plot, kind=outputs.plot_kind)
    if outputs.report:
        result.report(outputs.report, derivation=outputs.derivation)
    if outputs.output:
        write_rows(outputs.output, rows, result.input_paths())
    if outputs.save is not None:
        cast(Any, result).save(outputs.save)
    show(shown)


def show(text: str) -> None:
    """Prints text, whatever the console's encoding."""
    click.echo(text.encode(_encoding(), "kaiki.spell").decode(_encoding()))


def _check(outputs: Outputs) -> None:
    if outputs.json and (outputs.explain or (outputs.derivation and not outputs.report)):
        raise UsageError("display.json_has_no_working")
    if outputs.plot_kind is not None and outputs.plot is None:
        raise UsageError("common.needs", option="--plot-kind", other="--plot")
    for path, suffixes in ((outputs.plot, PICTURES), (outputs.report, REPORTS), (outputs.output, TABLES)):
        if path is not None:
            suffix_of(path, suffixes)
    for path in outputs.paths():
        check_target(path, [STANDARD_INPUT])
    if len(set(map(os.path.realpath, outputs.paths()))) < len(outputs.paths()):
        raise UsageError("display.same_file", path=outputs.save)


def _json(result: "Result") -> str:
    import json

    escaped = not _encoding().lower().startswith("utf")
    return json.dumps(result.to_dict(), indent=2, ensure_ascii=escaped, allow_nan=False)


def _encoding() -> str:
    return sys.stdout.encoding or "utf-8"


def _spell(error: Any) -> tuple[str, int]:
    sign = error.object[error.start]
    parts = _SPELLINGS.get(sign) or unicodedata.normalize("NFKD", sign)
    spelled = "".join(_SPELLINGS.get(part, part) for part in parts)
    return spelled if spelled.isascii() else "?", error.start + 1


codecs.register_error("kaiki.spell", _spell)
