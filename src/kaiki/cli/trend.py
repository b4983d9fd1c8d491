"""kaiki trend."""

from typing import Any

import click

from kaiki.api.trendline import fit_trendline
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
from kaiki.models.trendlines.design import KINDS


@kaiki_command("trend")
@click.argument("file")
@repeated("-x", metavar="COL", help="The column along the chart, by name or position.")
@click.option("-y", metavar="COL", help="The column to predict.")
@click.option("--kind", type=click.Choice(KINDS), help="One trendline.  [default: compare all that apply]")
@click.option("--degree", "--order", type=int, metavar="N", help="The polynomial's degree.  [default: 2]")
@click.option("--intercept", type=float, metavar="Y", help="Set the value at x = 0.")
@click.option("--forward", type=float, default=0, metavar="DX", help="Draw the curve this far past the data.")
@click.option("--backward", type=float, default=0, metavar="DX", help="Draw it this far before the data.")
@weight_options
@by_option
@level_option
@question_options
@row_options
@save_option
@output_options
@reading_options
def command(file: str, reading: Reading, outputs: Outputs, **options: Any) -> None:
    """Fit one of Excel's trendlines, or compare them all.

    Exponential and power trendlines are fitted on logarithms, as in Excel. The comparison ranks each kind by
    the AICc of its least-squares fit in y.
    """
    for option in ("forward", "backward"):
        if options[option] and not (outputs.plot or outputs.report):
            raise UsageError("common.needs", option=f"--{option}", other="--plot")
    if outputs.save is not None and options["kind"] is None:
        raise UsageError("common.needs", option="--save", other="--kind")
    emit(fit_trendline(data=reading.open(file), **options), outputs)
