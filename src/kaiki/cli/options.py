"""Options that several commands share, and the turning of errors into one sentence and an exit code."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

import click

from kaiki.errors import KaikiError, UsageError
from kaiki.messages import LANGUAGES, Message, default_language, speaking

Command = Callable[..., None]


def kaiki_command(name: str) -> Callable[[Command], click.Command]:
    """`click.command`, with --lang and the handling of errors. It goes above every other decorator."""

    def decorate(function: Command) -> click.Command:
        @wraps(function)
        def guarded(lang: str | None, **arguments: Any) -> None:
            with speaking(lang):
                try:
                    function(**arguments)
                    click.echo(nl=False)  # flushes, so that a full disk is reported here
                except KaikiError as error:
                    _stop(error.message, 2 if isinstance(error, UsageError) else 1)
                except MemoryError:
                    _stop(Message("common.out_of_memory"), 1)
                except BrokenPipeError:
                    raise  # click ends quietly
                except (OSError, UnicodeError) as error:
                    _stop(Message("common.system_error", reason=str(error)), 1)
                except KeyboardInterrupt:
                    _stop(Message("common.interrupted"), 130)

        help_text = "The language of the output.  [default: the locale's]"
        return click.command(name)(click.option("--lang", type=click.Choice(LANGUAGES), help=help_text)(guarded))

    return decorate


def _stop(reason: Message, code: int) -> NoReturn:
    from kaiki.render.text import inline

    click.echo(inline(Message("common.error", reason=reason), default_language()), err=True)
    sys.exit(code)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _none_if_empty(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return list(values) or None


def repeated(*names: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that may be given several times. Its value is a list, or None."""
    return click.option(*names, multiple=True, callback=_none_if_empty, **settings)


# Each option's name is that of the Python argument, so that a command can pass them on as they are.
weight_options = together(
    click.option("--weights", metavar="EXPR", help="Weights proportional to 1/variance: a column, or 1/x^2."),
    click.option("--sigma", metavar="COL", help="The known standard deviation of each measurement."),
    click.option("--counts", metavar="COL", help="How many times each row occurs."),
)
row_options = together(
    click.option("--where", metavar="CONDITION", help='Use only the rows where this holds: "year >= 2000".'),
    click.option(
        "--exclude",
        metavar="ROWS",
        multiple=True,
        callback=lambda _, __, rows: ",".join(rows) or None,
        help="Leave out data rows by number: 3,7-9.",
    ),
)
by_option = repeated("--by", metavar="COL", help="A separate result for each value of this column.")
level_option = click.option("--level", type=float, default=0.95, show_default=True, help="Confidence level.")
new_point_options = together(
    click.option("--new-weight", type=float, metavar="W", help="The weight of a new point."),
    click.option("--new-sigma", type=float, metavar="S", help="The standard deviation of a new point."),
)
question_options = together(
    repeated("--predict", metavar="X", help="Predict y here. With several predictors: a=1,b=2."),
    repeated("--invert", metavar="Y", help='Find the x that gives this y. For replicates: "3.0 3.1 2.9".'),
    click.option("--replicates", type=int, metavar="M", help="Each Y is the mean of M measurements."),
    new_point_options,
)
save_option = click.option("--save", metavar="MODEL.json", help="Save the model, for `kaiki predict`.")
