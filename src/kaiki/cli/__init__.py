"""The `kaiki` command. Each subcommand is the `command` of its own module, loaded only when it is run."""

from importlib import import_module

import click

import kaiki

_COMMANDS = ("fit", "describe", "from-sums", "trend", "curve", "shape", "predict", "preview", "serve")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return import_module(f"kaiki.cli.{cmd_name.replace('-', '_')}").command


@click.group("kaiki", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(kaiki.__version__, prog_name="kaiki")
def main() -> None:
    """Least squares you can trust: lines, curves and shapes through a table of numbers."""
