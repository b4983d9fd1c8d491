"""`kaiki preview`."""

import click

from kaiki.cli.options import kaiki_command
from kaiki.cli.output import Outputs, emit
from kaiki.cli.reading import Reading, reading_options
from kaiki.results.preview import Preview
from kaiki.tables.survey import survey


@kaiki_command("preview")
@click.argument("file")
@click.option("--json", is_flag=True, help="Print it as JSON.")
@reading_options
def command(file: str, json: bool, reading: Reading) -> None:
    """Show how FILE is read: its encoding, columns and skipped rows."""
    emit(Preview(survey(reading.open(file))), Outputs(json=json))
