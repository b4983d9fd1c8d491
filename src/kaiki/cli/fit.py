"""kaiki fit."""

from typing import Any

import click

from kaiki.api.linear import formula_job, xy_job
from kaiki.cli.options import (
    by_option,
    kaiki_command,
    level_option,
    question_options,
    repeated,
    row_options,
    save_option,
    together,
    weight_options,
)
from kaiki.cli.output import Outputs, emit, output_options
from kaiki.cli.reading import Reading, reading_options
from kaiki.errors import UsageError

_method_options = together(
    click.option("--se", metavar="KIND", help="Standard errors: classical, hc0, hc1, hc2, hc3, cluster or hac."),
    click.option("--cluster", metavar="COL", help="The clusters of --se cluster."),
    click.option("--lags", type=int, metavar="N", help="The lags of --se hac."),
    click.option("--robust", is_flag=True, help="Resist outliers, by Huber's weights."),
    click.option("--bisquare", is_flag=True, help="Resist outliers, by Tukey's bisquare weights."),
    click.option("--sigma-x", metavar="COL", help="Known standard deviations of x: York's line."),
    click.option("--deming", type=float, metavar="RATIO", help="Deming's line: y's error variance over x's."),
)
_analysis_options = together(
    click.option("--anova", metavar="KIND", help="Test each term: sequential or type2."),
    click.option("--compare", metavar="FORMULA", help="Test against this smaller model."),
    repeated("--test", metavar="EQUATIONS", help='Test a hypothesis: "a = 2*b, c = 0".'),
    click.option("--standardised", "--standardized", is_flag=True, help="Show standardised coefficients."),
    click.option("--aic", is_flag=True, help="Show AIC and BIC."),
    click.option("--diagnostics", is_flag=True, help="Show the checks of the residuals, for any number of rows."),
    click.option("--calibration", is_flag=True, help="Show back-calculated standards, LOD, LOQ and lack of fit."),
)


@kaiki_command("fit")
@click.argument("file")
@click.argument("formula", required=False)
@repeated("-x", metavar="COL", help="A predictor, by name or position. Repeat it for several.")
@click.option("-y", metavar="COL", help="The column to predict.")
@click.option("--degree", type=int, metavar="N", help="Fit a polynomial of this degree.")
@click.option("--no-intercept", is_flag=True, help="Fit through the origin.")
@weight_options
@_method_options
@level_option
@question_options
@_analysis_options
@by_option
@click.option("--window", metavar="N", help='A fit for each row, over the last N rows; or "expanding".')
@click.option("--scheduler", metavar="ADDRESS", help="Sum the files on a Dask cluster.")
@row_options
@save_option
@output_options
@reading_options
def command(
    file: str,
    formula: str | None,
    x: list[str] | None,
    y: str | None,
    degree: int | None,
    no_intercept: bool,
    bisquare: bool,
    by: list[str] | None,
    window: str | None,
    reading: Reading,
    outputs: Outputs,
    **options: Any,
) -> None:
    """Fit a line, a polynomial or several predictors.

    FILE is a path, a glob or - for standard input. With two numeric columns, the first is x and the second y.
    FORMULA is a model such as "y ~ a + log(b) + group".
    """
    if bisquare:
        options["robust"] = "bisquare"
    table = reading.open(file)
    if formula is None:
        job = xy_job(x, y, table, 1 if degree is None else degree, not no_intercept, options, by)
    else:
        for option, value in (("-x", x), ("-y", y), ("--degree", degree)):
            if value is not None:
                raise UsageError("common.conflict", first="FORMULA", second=option)
        job = formula_job(formula + " - 1" * no_intercept, table, options, by)
    if window is None and by is None:
        return emit(job.run(job.table), outputs)
    from kaiki.api.groups import grouped, rolling

    if window is None:
        return emit(grouped(job), outputs)
    return emit(rolling(job, int(window) if window.isdecimal() and len(window) < 19 else window), outputs)
