"""kaiki shape."""

from typing import Any

import click

from kaiki import geometry
from kaiki.cli.options import by_option, kaiki_command, level_option, row_options, weight_options
from kaiki.cli.output import Outputs, emit, output_options
from kaiki.cli.reading import Reading, reading_options
from kaiki.models.geometry.shapes import NAMES


@kaiki_command("shape")
@click.argument("shape", type=click.Choice(NAMES))
@click.argument("file")
@click.option("--columns", metavar="A,B,C", help="The coordinates, by name or position.")
@click.option(
    "--method",
    type=click.Choice(geometry.METHODS),
    default="geometric",
    show_default=True,
    help="Minimise true distances, or fit the textbook's linear form.",
)
@click.option("--robust", is_flag=True, help="Find the shape among up to 50% outliers, and list them.")
@click.option("--threshold", type=float, metavar="D", help="As --robust, with outliers beyond this distance.")
@weight_options
@by_option
@level_option
@row_options
@output_options
@reading_options
def command(shape: str, file: str, by: list[str] | None, reading: Reading, outputs: Outputs, **options: Any) -> None:
    """Fit a line, plane, circle, sphere, ellipse or cylinder.

    FILE is a table, XYZ text or PLY: a path, a glob, or - for standard input. Its coordinates are the columns
    named x, y and z, or else its two or three numeric columns.
    """
    table = reading.open(file)
    if by:
        emit(geometry.fit_groups(shape, table, by=by, **options), outputs)
    else:
        emit(geometry.fit_shape(shape, table, **options), outputs)
