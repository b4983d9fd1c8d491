"""kaiki (回帰): least squares you can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kaiki.errors import DataError, FitError, KaikiError, UsageError

__version__ = "0.1.0"

# Each name loads on first use, so that a small job pays only for what it calls.
_HOMES = {
    "fit": "api.linear",
    "fit_formula": "api.linear",
    "fit_groups": "api.groups",
    "fit_rolling": "api.groups",
    "Accumulator": "api.accumulator",
    "describe": "api.describe",
    "fit_sums": "api.sums",
    "fit_trendline": "api.trendline",
    "fit_curve": "api.curve",
    "load": "api.load",
    "read_table": "tables",
}

if TYPE_CHECKING:
    from kaiki import excel, geometry
    from kaiki.api.accumulator import Accumulator
    from kaiki.api.curve import fit_curve
    from kaiki.api.describe import describe
    from kaiki.api.groups import fit_groups, fit_rolling
    from kaiki.api.linear import fit, fit_formula
    from kaiki.api.load import load
    from kaiki.api.sums import fit_sums
    from kaiki.api.trendline import fit_trendline
    from kaiki.tables import read_table

__all__ = [
    "Accumulator",
    "DataError",
    "FitError",
    "KaikiError",
    "UsageError",
    "describe",
    "excel",
    "fit",
    "fit_curve",
    "fit_formula",
    "fit_groups",
    "fit_rolling",
    "fit_sums",
    "fit_trendline",
    "geometry",
    "load",
    "read_table",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'kaiki' has no attribute {name!r}")
    module = import_module(f"kaiki.{_HOMES.get(name, name)}")
    globals()[name] = getattr(module, name) if name in _HOMES else module
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
