"""kaiki curve."""

from typing import Any

import click
from click.core import ParameterSource

import kaiki
from kaiki.cli.options import (
    by_option,
    kaiki_command,
    level_option,
    question_options,
    repeated,
    row_options,
    save_option,
    weight_options,
)
from kaiki.cli.output import Outputs, emit, output_options
from kaiki.cli.reading import Reading, reading_options
from kaiki.errors import UsageError


@kaiki_command("curve")
@click.argument("file", required=False)
@click.argument("model", required=False)
@click.option("--list", "listing", is_flag=True, help="Show the built-in curves.")
@repeated("-x", metavar="COL", help="The column that x stands for. Repeat it for x1, x2 and so on.")
@click.option("-y", metavar="COL", help="The column to predict.")
@repeated("--start", metavar="NAME=VALUE", help="Where to begin for a parameter. None is needed.")
@repeated("--bound", "bounds", metavar="NAME=LOW:HIGH", help="Limits for a parameter. One may be left out.")
@repeated("--fix", metavar="NAME=VALUE", help="Hold a parameter at a value.")
@weight_options
@by_option
@level_option
@question_options
@save_option
@row_options
@output_options
@reading_options
def command(
    file: str | None, model: str | None, listing: bool, reading: Reading, outputs: Outputs, **options: Any
) -> None:
    """Fit any curve from its equation, with no starting values.

    MODEL is an equation such as "a*exp(-b*x) + c", or the name of a built-in curve. In an equation, x and the
    names of columns are variables, and the other names are parameters. Write one that starts with a minus sign
    as "y = -a*x^b".
    """
    if listing:
        _list(outputs)
    elif file is None or model is None:
        raise UsageError("curves.needs_file_and_model")
    else:
        emit(kaiki.fit_curve(model, data=reading.open(file), **options), outputs)


def _list(outputs: Outputs) -> None:
    from kaiki.results.curve import Catalogue

    context = click.get_current_context()
    given = {name for name in context.params if context.get_parameter_source(name) is not ParameterSource.DEFAULT}
    if outputs.save or given - {"listing", "lang", *Outputs._fields}:
        raise UsageError("curves.list_alone")
    emit(Catalogue(), outputs)
