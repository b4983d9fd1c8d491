"""kaiki from-sums."""

from typing import Any

import click

import kaiki
from kaiki.cli.options import kaiki_command, level_option, repeated, save_option
from kaiki.cli.output import Outputs, emit, output_options


@kaiki_command("from-sums")
@click.option("--n", metavar="N", required=True, help="The number of points.")
@click.option("--mean-x", metavar="A", help="The mean of x.")
@click.option("--mean-y", metavar="B", help="The mean of y.")
@click.option("--sxx", metavar="C", help="The sum of squared deviations of x.")
@click.option("--sxy", metavar="D", help="The sum of products of deviations.")
@click.option("--syy", metavar="E", help="The sum of squared deviations of y, for r and the standard errors.")
@click.option("--sum-x", metavar="S", help="The sum of x, in place of --mean-x.")
@click.option("--sum-y", metavar="S", help="The sum of y, in place of --mean-y.")
@click.option("--sum-xx", metavar="S", help="The sum of x squared, in place of --sxx.")
@click.option("--sum-xy", metavar="S", help="The sum of x times y, in place of --sxy.")
@click.option("--sum-yy", metavar="S", help="The sum of y squared, in place of --syy.")
@click.option("--x-name", default="x", metavar="NAME", help="What to call x.")
@click.option("--y-name", default="y", metavar="NAME", help="What to call y.")
@level_option
@repeated("--predict", metavar="X", help="Predict y here.")
@repeated("--invert", metavar="Y", help="Find the x that gives this y.")
@save_option
@output_options
def command(outputs: Outputs, **options: Any) -> None:
    """Fit a line from n, means and sums alone."""
    emit(kaiki.fit_sums(**options), outputs)
