"""kaiki predict."""

import json
import sys
from typing import Any

import click

from kaiki.api.inputs import chosen_rows
from kaiki.api.load import load
from kaiki.cli.options import kaiki_command, new_point_options, row_options
from kaiki.cli.output import STANDARD_INPUT
from kaiki.cli.reading import Reading, reading_options
from kaiki.errors import UsageError
from kaiki.messages import Message, default_language
from kaiki.render.text import inline
from kaiki.report.strict_json import strict
from kaiki.results.predictions import Inversions, Predictions
from kaiki.tables.output import write_csv, write_rows


@kaiki_command("predict")
@click.argument("model", metavar="MODEL.json")
@click.argument("file")
@click.option("--output", metavar="FILE", help="Write the table here: .csv or .parquet.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of CSV.")
@click.option("--invert", metavar="COL", help="Find x from the readings of y in this column.")
@click.option("--replicates", type=int, metavar="M", help="Each reading is the mean of M measurements.")
@click.option("--level", type=float, help="Confidence level.  [default: the model's]")
@new_point_options
@row_options
@reading_options
def command(
    model: str,
    file: str,
    output: str | None,
    as_json: bool,
    invert: str | None,
    replicates: int | None,
    where: str | None,
    exclude: str | None,
    reading: Reading,
    **options: Any,
) -> None:
    """Predict each row of FILE from a saved model, with intervals."""
    record = load(model).record
    table = chosen_rows(reading.open(file, **({"axes": record.axes} if record.axes else {})), where, exclude)
    if invert is None and replicates is not None:
        raise UsageError("common.needs", option="--replicates", other="--invert")
    predictions = (
        Predictions(record, table, **options)
        if invert is None
        else Inversions(record, table, invert, replicates, **options)
    )
    if output is not None:
        write_rows(output, predictions, [model, *table.paths, STANDARD_INPUT])
    elif not as_json:
        write_csv(sys.stdout.buffer, iter(predictions), mark=False)
    if as_json:
        _print_json(predictions)
    for notice in () if as_json else predictions.notices():
        click.echo(inline(Message("saving.note", notice=notice), default_language()), err=True)


def _print_json(predictions: Predictions) -> None:
    """A batch at a time, so that no file is too long."""
    opening = separator = f'{{"{predictions.name}": [\n'
    for batch, columns in predictions.parts():
        rows = zip((batch.positions() + 1).tolist(), *(values.tolist() for values in columns.values()))
        for place, (row, *values) in enumerate(rows):
            entry = {"row": row, **predictions.given(batch, place), **dict(zip(columns, values))}
            sys.stdout.write(separator + json.dumps(strict(entry)))
            separator = ",\n"
    notices = json.dumps(strict(predictions.notices()))
    sys.stdout.write(f'{opening * (separator is opening)}\n], "notices": {notices}}}\n')
