"""kaiki describe."""

from typing import Any

import click

import kaiki
from kaiki.cli.options import by_option, kaiki_command, repeated, row_options
from kaiki.cli.output import Outputs, emit, output_options
from kaiki.cli.reading import Reading, reading_options
from kaiki.models.description.summary import QUARTILES


@kaiki_command("describe")
@click.argument("file")
@repeated("-x", metavar="COL", help="A column to describe. Repeat it for several.  [default: all numbers]")
@click.option("--counts", metavar="COL", help="The frequencies, if FILE is a frequency table.")
@by_option
@click.option(
    "--quartiles",
    type=click.Choice(QUARTILES),
    default=QUARTILES[0],
    show_default=True,
    help="As Excel's QUARTILE.INC, as QUARTILE.EXC, or as the medians of the two halves.",
)
@click.option("--scores", is_flag=True, help="Add each row's standard score and T-score (hensachi).")
@click.option("--frequency", is_flag=True, help="Add a frequency table.")
@click.option("--class-width", type=float, metavar="W", help="The width of its classes.")
@click.option("--class-start", type=float, metavar="X", help="Where its first class starts.")
@row_options
@output_options
@reading_options
def command(file: str, x: list[str] | None, reading: Reading, outputs: Outputs, **options: Any) -> None:
    """Means, variances, quartiles and correlations.

    FILE is a path, a glob or - for standard input. In a frequency table, classes may be values or ranges (30-40).
    """
    emit(kaiki.describe(reading.open(file), x, **options), outputs)
